import AttestSystem

/// A way to start a server with the protocol's settings.
package protocol Launcher: Sendable {
    /// Whether two copies can run side by side.
    var allowsCopies: Bool { get }

    /// `folder` holds the files that the settings name.
    func launch(settings: [String: String], folder: TemporaryFolder) throws -> any RunningServer
}

package protocol RunningServer: Sendable {
    /// Nil for a server that runs inside this process.
    var process: ChildProcess? { get }
    /// How it ended, or nil while it may still come up.
    var ending: String? { get }

    func holder(of port: Int) -> PortHolder

    func end(gracefully: Bool)
}

/// Starts a command through `sh -c`, in a process group of its own that does not outlive this process.
package struct ShellLauncher: Launcher {
    private let start: String
    private let stop: String?

    /// `stop` ends what lives outside the group, such as containers.
    package init(start: String, stop: String? = nil) {
        self.start = start
        self.stop = stop
    }

    package var allowsCopies: Bool { stop == nil }

    package func launch(settings: [String: String], folder: TemporaryFolder) throws -> any RunningServer {
        let watchdog = try Watchdog(command: start, stop: stop, environment: settings, folder: folder)
        return Running(watchdog: watchdog, stop: stop, settings: settings)
    }

    private struct Running: RunningServer {
        let watchdog: Watchdog
        let stop: String?
        let settings: [String: String]

        var ending: String? {
            let shell = watchdog.process
            guard let code = shell.exitCode, code != 0 || (stop == nil && !shell.isActive) else { return nil }
            return "exited with \(code)"
        }

        var process: ChildProcess? { watchdog.process }

        /// A server that needs a stop command lives elsewhere, and a container's port is held by its engine.
        func holder(of port: Int) -> PortHolder {
            let marker = "STATE_DIR=" + (settings["STATE_DIR"] ?? "")
            var holder: PortHolder { PortHolder(of: port, group: watchdog.process.pid, marker: marker) }
            let first = holder
            guard first == .stranger else { return first }
            // Processes come and go while they are looked at, so a stranger must be seen twice.
            return stop == nil ? holder : .unknown
        }

        func end(gracefully: Bool) {
            watchdog.process.end(gracefully: gracefully)
            guard let stop else { return watchdog.dismiss() }
            if !Interrupt.isHurried {
                (try? ChildProcess(shell: stop, environment: settings))?.finish(until: Deadline(in: 60))
            }
            // A second signal cuts the stop command short, so it is run again in the background.
            Interrupt.isHurried ? watchdog.handOver() : watchdog.dismiss()
        }
    }
}
