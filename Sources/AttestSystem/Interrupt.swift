import Foundation

/// Ctrl-C and SIGTERM. The first asks the work to wind up and keep its results; a second ends the process at once.
package enum Interrupt {
    package static let exitCode: Int32 = 130
    static let requested = Locked(false)
    private static let sources = Locked<[any DispatchSourceSignal]>([])

    package static var isRequested: Bool { requested.current }

    package static func watch() {
        for number in [SIGINT, SIGTERM, SIGHUP] {
            signal(number) { _ in }
            let source = DispatchSource.makeSignalSource(signal: number, queue: .global())
            source.setEventHandler { @Sendable in
                if isRequested {
                    ChildProcess.killAll()
                    TemporaryFolder.removeAll()
                    _exit(exitCode)
                }
                requested.with { $0 = true }
            }
            source.resume()
            sources.with { $0.append(source) }
        }
    }

    /// Makes a write to a closed pipe or socket an error, and no longer the end of the process.
    package static let ignoreBrokenPipes: Void = { signal(SIGPIPE, SIG_IGN) }()
}
