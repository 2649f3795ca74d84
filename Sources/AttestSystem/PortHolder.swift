import AttestCoding
import AttestPlatform

/// Who listens on a TCP port, as far as Linux's /proc shows.
package enum PortHolder: Sendable {
    case command, stranger, unknown

    /// The command's processes are those of its group, and those that have left it but still have the environment
    /// variable `marker`, which is given as `NAME=value`.
    package init(of port: Int, group: Int32, marker: String) {
        var sockets = Set(["tcp", "tcp6"].flatMap { Self.listeners(on: port, in: "/proc/net/" + $0) })
        guard !sockets.isEmpty else {
            self = .unknown
            return
        }
        var isAllSeen = true
        let processes = (try? FileManager.default.contentsOfDirectory(atPath: "/proc"))?.compactMap(Int32.init) ?? []
        // The newest process is the likeliest.
        for process in processes.reversed() where !sockets.isEmpty {
            guard getpgid(process) == group || (try? Files.read("/proc/\(process)/environ"))?.find(marker.bytes) != nil
            else { continue }
            let folder = "/proc/\(process)/fd/"
            guard let descriptors = try? FileManager.default.contentsOfDirectory(atPath: folder) else {
                // It has ended, or runs as another user.
                isAllSeen = isAllSeen && !Files.exists("/proc/\(process)")
                continue
            }
            sockets.subtract(descriptors.compactMap { Files.destination(ofLink: folder + $0) })
        }
        self = sockets.isEmpty ? .command : isAllSeen ? .stranger : .unknown
    }

    /// The listening sockets, by the names that a process's descriptors give them.
    private static func listeners(on port: Int, in table: String) -> [String] {
        let suffix = ":" + Bytes(bigEndian: port, count: 2).hex.uppercased()
        let rows = ((try? Files.read(table, limit: 64 << 20)) ?? []).split(separator: 10)
        return rows.compactMap { row in
            let columns = row.split(separator: 32)
            guard columns.count > 9, columns[3].text == "0A", columns[1].text.hasSuffix(suffix) else { return nil }
            return "socket:[\(columns[9].text)]"
        }
    }
}
