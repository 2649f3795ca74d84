import AttestCoding
import AttestMint
import AttestPlatform
import AttestRunner
import AttestSystem

/// The folder of `--copy`, whose files are patched as they are copied.
package struct PatchedFolder: ServerFolder {
    private static let blockSize = 4 << 20
    private static let secondsInSilence = 2.0

    package let path: String
    private let inventory: Inventory
    private let showProgress: @Sendable (String) -> Void

    /// Refuses a folder that is over the limits.
    package init(_ path: String, showProgress: @escaping @Sendable (String) -> Void = { _ in }) throws {
        self.path = path
        self.showProgress = showProgress
        inventory = try Inventory(of: path)
    }

    package func copy(to destination: String, trusting authority: TestAuthority, leading hosts: [String: Int]) throws
        -> [String: Set<String>]
    {
        let silence = Deadline(in: Self.secondsInSilence)
        let patcher = Patcher(trusting: authority, leading: hosts)
        try Files.makeFolder(destination)
        for name in inventory.folders { try Files.makeFolder(destination + "/" + name) }
        let state = Locked<(bytes: Int, changes: [String: Set<String>], problem: String?)>((0, [:], nil))
        let jobs = min(8, Threads.cores)
        _ = Threads.map(inventory.files, jobs: jobs) { file in
            guard state.with(\.problem) == nil, !Interrupt.isRequested else { return }
            let name = String(file.name.dropFirst("./".count))
            do {
                let changes = try Self.copy(file.source, to: destination + "/" + name, patcher) { count in
                    let done = state.with {
                        $0.bytes += count
                        return $0.bytes
                    }
                    if silence.hasPassed {
                        showProgress("copying \(path): \(done >> 20) of \(inventory.bytes >> 20) MiB")
                    }
                }
                for (entry, subjects) in changes { state.with { $0.changes[name + entry] = subjects } }
            } catch {
                state.with { $0.problem = "--copy cannot copy \(file.source): \(error)" }
            }
        }
        if Interrupt.isRequested { throw InputError("Interrupted while \(path) was copied.") }
        if let problem = state.with(\.problem) { throw InputError(problem) }
        // Last, so that nothing is written through one.
        for (name, target) in inventory.links where symlink(target, destination + "/" + name) != 0 {
            throw InputError("--copy cannot make the link \(name): \(lastSystemError())")
        }
        return state.with(\.changes)
    }

    /// Returns what was replaced, under "" for the file itself, and under `!/NAME` for an entry of an archive.
    private static func copy(
        _ source: String, to destination: String, _ patcher: Patcher, noting noteRead: (Int) -> Void
    )
        throws -> [String: Set<String>]
    {
        var status = stat()
        let input = open(source, O_RDONLY | O_CLOEXEC)
        defer { close(input) }
        guard input >= 0, fstat(input, &status) == 0 else { throw InputError(lastSystemError()) }
        let output = open(destination, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode & 0o777 | 0o600)
        defer { close(output) }
        guard output >= 0 else { throw InputError(lastSystemError()) }

        var (pending, subjects, left) = (Bytes(), Set<String>(), Int(status.st_size))
        var isArchive: Bool?
        while left > 0, !Interrupt.isRequested {
            let block = try read(min(left, blockSize), from: input)
            left = block.isEmpty ? 0 : left - block.count
            pending = pending.isEmpty ? block : pending + block
            noteRead(block.count)
            isArchive = isArchive ?? Archive.begins(pending)
            // What may be the start of a root waits for the next block.
            let spared = left == 0 ? 0 : min(pending.count, 2 * Patcher.reach)
            if isArchive == false { subjects.formUnion(patcher.patch(&pending, sparing: spared)) }
            let held = Array(pending.suffix(2 * spared))
            pending.removeLast(held.count)
            guard Files.write(pending, to: output) else { throw InputError(lastSystemError()) }
            pending = held
        }
        // A file that has not changed keeps its date, so that a build need not make it again.
        if subjects.isEmpty { futimens(output, [status.modified, status.modified]) }
        guard isArchive == true else { return subjects.isEmpty ? [:] : ["": subjects] }
        var archive = Archive(patcher: patcher)
        return Dictionary(uniqueKeysWithValues: try archive.patch(fileAt: destination).map { ("!/" + $0, $1) })
    }

    private static func read(_ count: Int, from descriptor: Int32) throws -> Bytes {
        try Bytes(unsafeUninitializedCapacity: count) { buffer, length in
            let result = AttestPlatform.read(descriptor, buffer.baseAddress, count)
            guard result >= 0 else { throw InputError(lastSystemError()) }
            length = result
        }
    }
}
