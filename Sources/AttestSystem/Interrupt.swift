import AttestPlatform

/// Ctrl-C, SIGTERM and SIGHUP. The first asks the work to wind up. A second ends every wait and every child process.
/// Either way the results so far are reported.
package enum Interrupt {
    package static let exitCode: Int32 = 130
    /// After a second signal, the process ends within this time, whatever it is doing.
    private static let secondsToReport = 5.0

    static let requested = Locked(false)
    static let hurried = Locked(false)
    private static let sources = Locked<[any DispatchSourceSignal]>([])

    package static var isRequested: Bool { requested.current }
    package static var isHurried: Bool { hurried.current }

    package static func watch() {
        for number in [SIGINT, SIGTERM, SIGHUP] {
            let previous = signal(number) { _ in }
            // `nohup` has asked that a hang-up be ignored.
            if number == SIGHUP, unsafeBitCast(previous, to: Int.self) == unsafeBitCast(SIG_IGN, to: Int.self) {
                signal(number, SIG_IGN)
                continue
            }
            let source = DispatchSource.makeSignalSource(signal: number, queue: .global())
            source.setEventHandler { @Sendable in
                if isRequested { hurry() }
                requested.with { $0 = true }
            }
            source.resume()
            sources.with { $0.append(source) }
        }
    }

    private static func hurry() {
        hurried.with { $0 = true }
        ChildProcess.killAll()
        DispatchQueue.global().asyncAfter(deadline: .now() + secondsToReport) {
            TemporaryFolder.removeAll()
            _exit(exitCode)
        }
    }

    /// Makes a write to a closed pipe or socket an error, and no longer the end of the process.
    package static let ignoreBrokenPipes: Void = { signal(SIGPIPE, SIG_IGN) }()
}
