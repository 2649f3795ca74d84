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
        // Read first: the work may go on to call a command off once its processes are dead.
        let commands = lastCommands.current.values
        ChildProcess.killAll()
        TemporaryFolder.removeAll()
        let started = commands.map {
            try? ChildProcess(shell: "exec >/dev/null 2>&1\n" + $0.command, environment: $0.environment)
        }
        withExtendedLifetime(started) { _exit(exitCode) }
    }

    /// Makes a write to a closed pipe or socket an error, and no longer the end of the process.
    package static let ignoreBrokenPipes: Void = { signal(SIGPIPE, SIG_IGN) }()
}
