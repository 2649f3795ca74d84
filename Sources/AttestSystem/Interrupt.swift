import Foundation

/// Ctrl-C and SIGTERM. The first asks the work to wind up and keep its results; a second ends the process at once.
package enum Interrupt {
    package static let exitCode: Int32 = 130
    static let requested = Locked(false)
    private static let sources = Locked<[any DispatchSourceSignal]>([])

    private static let lastCommands = Locked<[UUID: (command: String, environment: [String: String])]>([:])

    /// Has a second interrupt start this command, and leave it running. Returns a way to call that off.
    package static func onAbort(start command: String, environment: [String: String]) -> @Sendable () -> Void {
        let key = UUID()
        lastCommands.with { $0[key] = (command, environment) }
        return { lastCommands.with { $0[key] = nil } }
    }

    package static var isRequested: Bool { requested.current }

    package static func watch() {
        for number in [SIGINT, SIGTERM, SIGHUP] {
            signal(number) { _ in }
            let source = DispatchSource.makeSignalSource(signal: number, queue: .global())
            source.setEventHandler { @Sendable in
                if isRequested { abort() }
                requested.with { $0 = true }
            }
            source.resume()
            sources.with { $0.append(source) }
        }
    }

    private static func abort() {
        // A last command may need the temporary folders, so its shell removes them.
        let script = #"exec >/dev/null 2>&1; sh -c "$1"; shift; rm -rf -- "$@""#
        let started = lastCommands.current.values.compactMap {
            try? ChildProcess(
                ["/bin/sh", "-c", script, "sh", $0.command] + TemporaryFolder.paths, environment: $0.environment)
        }
        ChildProcess.killAll(but: started)
        if started.isEmpty { TemporaryFolder.removeAll() }
        withExtendedLifetime(started) { _exit(exitCode) }
    }

    /// Makes a write to a closed pipe or socket an error, and no longer the end of the process.
    package static let ignoreBrokenPipes: Void = { signal(SIGPIPE, SIG_IGN) }()
}
