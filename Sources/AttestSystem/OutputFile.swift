import AttestCoding
import AttestPlatform

/// A file that a command writes. It is written whole or not at all, keeps its mode, and never takes the place of a
/// file that is not ours.
package struct OutputFile: Sendable {
    private static let longestChainOfLinks = 40

    package let path: String
    private let kind: String
    private let isSecret: Bool
    private let isOurs: @Sendable (Bytes) -> Bool

    /// - Parameters:
    ///   - kind: What the file is, as in "it is no report".
    ///   - isSecret: Whether a new file is for its owner alone.
    ///   - isOurs: Recognises the content of an earlier file of this kind. An empty file is always ours.
    package init(_ path: String, kind: String, isSecret: Bool = false, isOurs: @escaping @Sendable (Bytes) -> Bool) {
        self.path = path
        self.kind = kind
        self.isSecret = isSecret
        self.isOurs = isOurs
    }

    /// Fails now, before any work is done, if `write` would be refused.
    package func check() throws {
        guard !Files.isFolder(path) else { throw failure("it is a folder") }
        guard !isStream else { return }
        let file = try target
        try Files.makeFolder(Files.folder(of: file))
        guard access(Files.folder(of: file), W_OK) == 0, !Files.exists(file) || access(file, W_OK) == 0 else {
            throw failure(lastSystemError())
        }
        guard Files.exists(file) else { return }
        guard let content = try? Files.read(file, limit: 256 << 20).withoutByteOrderMark,
            content.allSatisfy(\.isSpace) || isOurs(content)
        else {
            throw InputError(
                "\(path) is no \(kind) of attestcheck's, so it is not overwritten: move it, or choose another place")
        }
    }

    package func write(_ bytes: Bytes) throws {
        try check()
        guard !isStream else { return try append(bytes) }
        let file = try target
        var old = stat()
        let isReplacing = stat(file, &old) == 0
        let temporary = "\(Files.folder(of: file))/.attestcheck-\(UUID().uuidString.prefix(8)).tmp"
        let descriptor = open(
            temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, isSecret || isReplacing ? 0o600 : 0o666)
        guard descriptor >= 0 else { throw failure(lastSystemError()) }
        defer { close(descriptor) }
        // Only root may give a file away, and only root's would otherwise change hands.
        if isReplacing { _ = fchown(descriptor, old.st_uid, old.st_gid) }
        guard !isReplacing || fchmod(descriptor, old.st_mode & 0o777) == 0, Files.write(bytes, to: descriptor),
            fsync(descriptor) == 0, rename(temporary, file) == 0
        else {
            defer { unlink(temporary) }
            throw failure(lastSystemError())
        }
    }

    /// Whether the two paths lead to one file, by whatever links. A stream can take several outputs.
    package func isSame(as other: String) -> Bool {
        guard !isStream else { return false }
        var own = stat()
        var others = stat()
        guard stat(path, &own) == 0, stat(other, &others) == 0 else {
            return Files.absolute(path) == Files.absolute(other)
        }
        return own.st_dev == others.st_dev && own.st_ino == others.st_ino
    }

    /// A device, a pipe, or one of this process's descriptors, whatever that leads to.
    private var isStream: Bool {
        var status = stat()
        return ["/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/"].contains(where: path.hasPrefix)
            || (stat(path, &status) == 0 && status.st_mode & S_IFMT != S_IFREG)
    }

    /// The file behind any links. It need not exist.
    private var target: String {
        get throws {
            var file = path
            for _ in 0..<Self.longestChainOfLinks {
                guard let next = Files.destination(ofLink: file) else { return file }
                file = Files.resolve(next, beside: file)
            }
            throw failure("its links go in a circle")
        }
    }

    private func append(_ bytes: Bytes) throws {
        let descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC)
        defer { close(descriptor) }
        guard descriptor >= 0, Files.write(bytes, to: descriptor) else { throw failure(lastSystemError()) }
    }

    private func failure(_ cause: String) -> InputError { InputError("cannot write \(path): \(cause)") }
}
