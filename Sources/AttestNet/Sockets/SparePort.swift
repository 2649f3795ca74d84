import AttestCoding
import AttestPlatform
import AttestSystem

/// A loopback port for another process to listen on. While this object lives, no other attestcheck is given it.
package final class SparePort: Sendable {
    /// Below the range that the system hands to outgoing connections, so that none of those can take it first.
    private static let range = 20000..<32768
    private static let lastGiven = Locked(Int.random(in: range))

    package let number: Int
    /// A UDP socket serves as the lock, since the system frees it however this process ends. It has another number
    /// than the port, which a server may want for HTTP/3.
    private let lock: Int32

    package init() throws {
        for _ in 0..<100 {
            let candidate = Self.lastGiven.with { last in
                last = Self.range.contains(last + 1) ? last + 1 : Self.range.lowerBound
                return last
            }
            guard let lock = try? SocketAddress.bound(host: "127.0.0.1", port: candidate - Self.range.count, over: .udp)
            else { continue }
            guard Self.isFree(candidate) else {
                close(lock)
                continue
            }
            number = candidate
            self.lock = lock
            return
        }
        throw InputError("no free port was found on 127.0.0.1")
    }

    deinit { close(lock) }

    private static func isFree(_ port: Int) -> Bool {
        guard let descriptor = try? SocketAddress.bound(host: "127.0.0.1", port: port, over: .tcp) else { return false }
        close(descriptor)
        return (try? Connection.open(ServerURL(loopbackPort: port), until: Deadline(in: 1))) == nil
    }
}
