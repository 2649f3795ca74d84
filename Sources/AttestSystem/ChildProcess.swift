import AttestCoding
import AttestPlatform

/// A command in a process group of its own, which is ended as a whole. `Foundation.Process` cannot promise that.
package final class ChildProcess: Sendable {
    private struct State {
        /// Standard output that has not been taken yet.
        var output = Bytes()
        /// The end of both outputs, for reports and error messages.
        var log = Bytes()
        /// How many bytes both outputs have had.
        var printed = 0
        /// The end of standard error alone.
        var errors = Bytes()
        var openPipes = 2
        var exitCode: Int32?
    }

    package static let maximumOutput = 1 << 20
    private static let logLimit = 4000
    /// The groups that are still to be ended, each with whether `killAll` ends it.
    private static let groups = Locked([pid_t: Bool]())

    package let pid: pid_t
    private let input: Locked<Int32>
    private let state = Locked(State())

    package init(_ arguments: [String], environment: [String: String] = [:]) throws {
        Interrupt.ignoreBrokenPipes
        let variables = ProcessInfo.processInfo.environment.merging(environment) { $1 }.map { "\($0)=\($1)" }
        // One at a time, so that no child inherits another's pipes.
        let (pid, pipes) = try Self.groups.with { groups in
            let started = try Self.spawn(arguments, variables)
            groups[started.pid] = true
            return started
        }
        (self.pid, input) = (pid, Locked(pipes[0]))
        _ = fcntl(pipes[0], F_SETFL, O_NONBLOCK)
        for (descriptor, isOutput) in [(pipes[1], true), (pipes[2], false)] {
            Threads.start { [state] in Self.collect(descriptor, isOutput: isOutput, into: state) }
        }
        Threads.start { [state] in
            var status: Int32 = 0
            while waitpid(pid, &status, 0) < 0, errno == EINTR {}
            state.with { $0.exitCode = status & 0x7f == 0 ? status >> 8 & 0xff : 128 + status & 0x7f }
        }
    }

    package convenience init(shell command: String, environment: [String: String] = [:]) throws {
        try self.init(["/bin/sh", "-c", command], environment: environment)
    }

    deinit { end(gracefully: false) }

    package var exitCode: Int32? { state.with { $0.exitCode } }

    /// Whether the command, or anything that it left in the background, still holds its output open.
    package var isActive: Bool { state.with { $0.exitCode == nil || $0.openPipes > 0 } }

    /// The last few kilobytes that the command printed, without its secrets.
    package var log: String { Self.censored(state.with { Array($0.log.suffix(2 * Self.logLimit)) }) }

    /// How many bytes it has printed.
    package var printed: Int { state.with(\.printed) }

    /// The first few kilobytes that came after so many bytes, without their secrets. Empty if they are long gone.
    package func log(after offset: Int) -> String {
        let later = state.with { state in
            state.printed - offset > state.log.count
                ? [] : Array(state.log.suffix(state.printed - offset).prefix(2 * Self.logLimit))
        }
        let text = Censor(.inherited).hiding(in: later.text.withoutEscapeCodes).bytes
        return text.prefix(later.count < 2 * Self.logLimit ? .max : text.count / 2).text
    }

    /// Waits until the command has exited, and all that it printed has been read.
    package func awaitEnd(until deadline: Deadline) {
        state.wait(until: deadline) { $0.exitCode != nil && $0.openPipes == 0 }
    }

    /// The same for standard error alone.
    package var errors: String { Self.censored(state.with { $0.errors }) }

    /// Twice as much is kept as is shown, so that a secret at the start of what is shown is seen whole.
    private static func censored(_ log: Bytes) -> String {
        let text = Censor(.inherited).hiding(in: log.text.withoutEscapeCodes).bytes
        let start = max(log.count < 2 * logLimit ? 0 : text.count / 2, text.count - logLimit)
        return (start == 0 ? text[...] : text[start...].drop { !$0.isSpace }).text.trimmed
    }

    /// Returns false if the command has not taken the bytes by the deadline.
    package func send(_ bytes: Bytes, until deadline: Deadline) -> Bool {
        input.with { descriptor in
            var rest = bytes[...]
            while !rest.isEmpty, !deadline.hasPassed {
                let count = rest.withUnsafeBytes { write(descriptor, $0.baseAddress, $0.count) }
                if count < 0, errno != EAGAIN, errno != EINTR { return false }
                if count < 0 { usleep(1000) } else { rest = rest.dropFirst(count) }
            }
            return rest.isEmpty
        }
    }

    package func closeInput() {
        input.with {
            if $0 >= 0 { close($0) }
            $0 = -1
        }
    }

    /// The next line of standard output, or nil if the command ends or stalls first.
    package func line(until deadline: Deadline) -> Bytes? {
        state.wait(until: deadline) { $0.output.contains(10) || $0.openPipes == 0 }
        return state.with { state in
            guard let end = state.output.firstIndex(of: 10) else { return nil }
            defer { state.output.removeFirst(end + 1) }
            return Array(state.output[..<end])
        }
    }

    /// Waits for the command to exit, ends what it left running, and returns its output. Nil if it took too long.
    @discardableResult
    package func finish(until deadline: Deadline) -> (exitCode: Int32, output: Bytes)? {
        closeInput()
        let exited = state.wait(until: deadline) { $0.exitCode != nil }
        end(gracefully: false)
        return exited ? state.with { ($0.exitCode ?? 0, $0.output) } : nil
    }

    /// Ends the whole group: with SIGKILL, after SIGTERM and up to two seconds if `gracefully`.
    package func end(gracefully: Bool) {
        guard Self.groups.current[pid] != nil else { return }
        if gracefully {
            kill(-pid, SIGTERM)
            awaitEnd(until: Deadline(in: 2))
        }
        kill(-pid, SIGKILL)
        Self.groups.with { $0[pid] = nil }
        closeInput()
        awaitEnd(until: Deadline(in: 1))
    }

    static func killAll() {
        for (group, isIncluded) in groups.current where isIncluded { kill(-group, SIGKILL) }
    }

    package func exemptFromKillAll() { Self.groups.with { $0[pid] = false } }

    /// Closes the command's input, and leaves it running.
    func disown() {
        Self.groups.with { $0[pid] = nil }
        closeInput()
    }

    private static func collect(_ descriptor: Int32, isOutput: Bool, into state: Locked<State>) {
        var buffer = Bytes(repeating: 0, count: 16384)
        while case let count = read(descriptor, &buffer, 16384), count > 0 || (count < 0 && errno == EINTR) {
            let chunk = buffer.prefix(max(0, count))
            state.with {
                if isOutput, $0.output.count < maximumOutput { $0.output += chunk }
                if $0.log.count > 2 * maximumOutput { $0.log.removeFirst(maximumOutput) }
                $0.log += chunk
                $0.printed += chunk.count
                if !isOutput { $0.errors = Array(($0.errors + chunk).suffix(2 * logLimit)) }
            }
        }
        close(descriptor)
        state.with { $0.openPipes -= 1 }
    }

    /// Returns this side's ends of the child's standard input, output and error.
    private static func spawn(_ arguments: [String], _ variables: [String]) throws -> (pid: pid_t, pipes: [Int32]) {
        #if os(Linux)
            var actions = posix_spawn_file_actions_t()
            var attributes = posix_spawnattr_t()
            let ownFlags: Int32 = 0
        #else
            var actions: posix_spawn_file_actions_t?
            var attributes: posix_spawnattr_t?
            // macOS cannot make a socket and mark it close-on-exec in one step, so a child could inherit it.
            let ownFlags = POSIX_SPAWN_CLOEXEC_DEFAULT
        #endif
        posix_spawn_file_actions_init(&actions)
        posix_spawnattr_init(&attributes)
        let (argv, envp) = (arguments.map { strdup($0) } + [nil], variables.map { strdup($0) } + [nil])
        var (ours, theirs) = ([Int32](), [Int32]())
        defer {
            for descriptor in theirs { close(descriptor) }
            for pointer in argv + envp { free(pointer) }
            posix_spawn_file_actions_destroy(&actions)
            posix_spawnattr_destroy(&attributes)
        }
        for stream: Int32 in 0...2 {
            let ends = try makePipe()
            let childsEnd = stream == 0 ? ends.reading : ends.writing
            ours.append(stream == 0 ? ends.writing : ends.reading)
            theirs.append(childsEnd)
            posix_spawn_file_actions_adddup2(&actions, childsEnd, stream)
        }
        var (all, none) = (sigset_t(), sigset_t())
        sigfillset(&all)
        sigemptyset(&none)
        posix_spawnattr_setsigdefault(&attributes, &all)
        posix_spawnattr_setsigmask(&attributes, &none)
        posix_spawnattr_setflags(
            &attributes, Int16(POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | ownFlags))
        var pid: pid_t = 0
        let status = posix_spawnp(&pid, arguments.first ?? "", &actions, &attributes, argv, envp)
        guard status == 0 else {
            theirs += ours
            throw InputError("cannot run \(arguments.first ?? ""): \(String(cString: strerror(status)))")
        }
        return (pid, ours)
    }
}
