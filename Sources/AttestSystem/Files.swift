import AttestCoding
import AttestPlatform

package func lastSystemError() -> String { String(cString: strerror(errno)) }

extension stat {
    #if os(Linux)
        var accessed: timespec { st_atim }
        package var modified: timespec { st_mtim }
    #else
        var accessed: timespec { st_atimespec }
        package var modified: timespec { st_mtimespec }
    #endif
}

/// Paths, folders, and reading within a limit. `OutputFile` writes.
package enum Files {
    package static func exists(_ path: String) -> Bool { access(path, F_OK) == 0 }

    package static func isFolder(_ path: String) -> Bool { exists(path + "/.") }

    /// Dates a file back to 1970, so that its next read shows even where not every read is recorded.
    package static func forgetReads(of path: String) { utimes(path, [timeval(), timeval()]) }

    /// Since `forgetReads`. Always false on a file system that records no reads.
    package static func wasRead(_ path: String) -> Bool {
        var status = stat()
        stat(path, &status)
        return status.accessed.tv_sec > 0
    }

    /// Not `deletingLastPathComponent`, which traps on Linux for a path of one character.
    package static func folder(of path: String) -> String {
        let folder = (path.hasPrefix("/") ? "/" : "") + path.split(separator: "/").dropLast().joined(separator: "/")
        return folder.isEmpty ? "." : folder
    }

    /// A path that a file names is relative to that file's folder.
    package static func resolve(_ path: String, beside file: String) -> String {
        path.hasPrefix("/") ? path : folder(of: file) + "/" + path
    }

    package static func absolute(_ path: String) -> String { URL(fileURLWithPath: path).standardized.path }

    /// Nil if the path is no symbolic link.
    package static func destination(ofLink path: String) -> String? {
        try? FileManager.default.destinationOfSymbolicLink(atPath: path)
    }

    /// `-` is standard input.
    package static func read(_ path: String, limit: Int = 16 << 20) throws -> Bytes {
        let descriptor = path == "-" ? dup(0) : open(path, O_RDONLY | O_CLOEXEC)
        guard descriptor >= 0 else { throw InputError("cannot read \(path): \(lastSystemError())") }
        defer { close(descriptor) }
        let size = limit < 1 << 20 ? "\(limit >> 10) KiB" : "\(limit >> 20) MiB"
        let tooLarge = InputError("\(path == "-" ? "the input" : path) is too large: the limit is \(size)")
        var status = stat()
        guard fstat(descriptor, &status) != 0 || status.st_size <= limit else { throw tooLarge }
        var (content, buffer) = (Bytes(), Bytes(repeating: 0, count: 16384))
        content.reserveCapacity(Int(status.st_size))
        while case let count = AttestPlatform.read(descriptor, &buffer, 16384), count != 0 {
            if count < 0, errno == EINTR { continue }
            guard count > 0 else { throw InputError("cannot read \(path): \(lastSystemError())") }
            content += buffer[..<count]
            guard content.count <= limit else { throw tooLarge }
        }
        return content
    }

    /// Passes on each line as it arrives. One that is over the limit is dropped, and passed on as nil.
    package static func forEachLine(of descriptor: Int32, limit: Int, _ body: (Bytes?) -> Void) throws {
        var (line, buffer) = (Bytes(), Bytes(repeating: 0, count: 65536))
        while case let count = AttestPlatform.read(descriptor, &buffer, 65536), count != 0 {
            if count < 0, errno == EINTR { continue }
            guard count > 0 else { throw InputError("cannot read the input: \(lastSystemError())") }
            for (index, piece) in buffer[..<count].split(separator: 10, omittingEmptySubsequences: false).enumerated() {
                if index > 0 { body(line.count > limit ? nil : line) }
                if index > 0 { line = [] }
                if line.count <= limit { line += piece }
            }
        }
        if !line.isEmpty { body(line.count > limit ? nil : line) }
    }

    package static func document(_ path: String) throws -> Document { try Document(parsing: read(path), file: path) }

    /// Raises the limit on open descriptors, which is often 256 or 1,024, to what a listener's connections need.
    package static func allowManyDescriptors() {
        #if os(Linux)
            let resource = __rlimit_resource_t(RLIMIT_NOFILE.rawValue)
        #else
            let resource = RLIMIT_NOFILE
        #endif
        var limit = rlimit()
        getrlimit(resource, &limit)
        limit.rlim_cur = max(limit.rlim_cur, min(limit.rlim_max, 10240))
        setrlimit(resource, &limit)
    }

    @discardableResult
    package static func write(_ bytes: Bytes, to descriptor: Int32) -> Bool {
        var rest = bytes[...]
        while !rest.isEmpty {
            let count = rest.withUnsafeBytes { AttestPlatform.write(descriptor, $0.baseAddress, $0.count) }
            if count < 0, errno != EINTR { return false }
            rest = rest.dropFirst(max(0, count))
        }
        return true
    }

    /// Returns whether the file was there, and is gone.
    package static func remove(_ path: String) -> Bool { unlink(path) == 0 }

    /// Renames a file to a name that is not taken, and returns that.
    package static func moveAside(_ path: String, suffix: String) -> String? {
        let free = (1...).lazy.map { path + suffix + ($0 == 1 ? "" : "-\($0)") }.first { !exists($0) }
        return free.flatMap { rename(path, $0) == 0 ? $0 : nil }
    }

    package static func makeFolder(_ path: String) throws {
        if isFolder(path) { return }
        if folder(of: path) != path, !exists(folder(of: path)) { try makeFolder(folder(of: path)) }
        guard mkdir(path, 0o777) == 0 || (errno == EEXIST && isFolder(path)) else {
            throw InputError("cannot make the folder \(path): \(lastSystemError())")
        }
    }

    /// Makes the folder if need be.
    package static func requireWritableFolder(_ path: String) throws {
        try makeFolder(path)
        guard access(path, W_OK) == 0 else { throw InputError("cannot write to \(path): \(lastSystemError())") }
    }

    /// The paths of the files below a folder that end in `suffix`, sorted.
    package static func list(_ folder: String, suffix: String) -> [String] {
        let names = (try? FileManager.default.subpathsOfDirectory(atPath: folder)) ?? []
        return names.filter { $0.hasSuffix(suffix) }.sorted().map { folder + (folder.hasSuffix("/") ? "" : "/") + $0 }
    }

    /// Runs `body` while no other process holds the lock on this folder.
    package static func locking<Result>(_ folder: String, _ body: () throws -> Result) throws -> Result {
        try makeFolder(folder)
        let descriptor = open(folder, O_RDONLY | O_CLOEXEC)
        defer { close(descriptor) }
        guard descriptor >= 0, flock(descriptor, LOCK_EX) == 0 else {
            throw InputError("cannot lock \(folder): \(lastSystemError())")
        }
        return try body()
    }
}
