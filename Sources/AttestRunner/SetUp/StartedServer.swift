import AttestCoding
import AttestNet
import AttestSystem

/// A way to start a server with the protocol's settings.
package protocol Launcher: Sendable {
    /// Whether two copies can run side by side.
    var allowsCopies: Bool { get }

    func launch(settings: [String: String]) throws -> any RunningServer
}

package protocol RunningServer: Sendable {
    /// How it ended, or nil while it may still come up.
    var ending: String? { get }
    var output: String { get }

    func end(gracefully: Bool)
}

/// Starts a command through `sh -c`, in a process group of its own.
package struct ShellLauncher: Launcher {
    private let start: String
    private let stop: String?

    /// `stop` ends what lives outside the group, such as containers.
    package init(start: String, stop: String? = nil) { (self.start, self.stop) = (start, stop) }

    package var allowsCopies: Bool { stop == nil }

    package func launch(settings: [String: String]) throws -> any RunningServer {
        Running(
            process: try ChildProcess(shell: start, environment: settings), stop: stop, settings: settings,
            callOffAbort: stop.map { Interrupt.onAbort(start: $0, environment: settings) })
    }

    private struct Running: RunningServer {
        let process: ChildProcess
        let stop: String?
        let settings: [String: String]
        let callOffAbort: (@Sendable () -> Void)?

        var ending: String? {
            guard let code = process.exitCode, code != 0 || (stop == nil && !process.isActive) else { return nil }
            return "exited with \(code)"
        }

        var output: String { process.log }

        func end(gracefully: Bool) {
            process.end(gracefully: gracefully)
            if let stop { (try? ChildProcess(shell: stop, environment: settings))?.finish(until: Deadline(in: 60)) }
            callOffAbort?()
        }
    }
}

/// A server that the runner started, and can kill and start again on the same port and state.
package final class StartedServer: Sendable {
    package let url: ServerURL
    package let roomURL: ServerURL
    package let rootFile: String
    package let settings: [String: String]
    private let launcher: any Launcher
    private let folder: TemporaryFolder
    private let running = Locked<(any RunningServer)?>(nil)
    private let client: HTTPClient
    private let wait: Double

    init(
        _ launcher: any Launcher, config: Config, keys: Keys, sinkPorts: [Int]?, wait: Double, isSecure: Bool,
        client: HTTPClient
    ) throws {
        (self.launcher, self.wait, self.client, folder) = (launcher, wait, client, try TemporaryFolder())
        url = ServerURL(loopbackPort: try Listener.freePort(), isSecure: isSecure)
        roomURL = config.hasRoomPort ? ServerURL(loopbackPort: try Listener.freePort(), isSecure: isSecure) : url
        rootFile = try folder.file("root.pem", keys.authority.rootPEM)
        try Files.makeFolder(folder.path + "/state")

        var settings = keys.settings(config, sinkPorts: sinkPorts)
        settings["PORT"] = String(url.port)
        settings["ROOM_PORT"] = config.hasRoomPort ? String(roomURL.port) : nil
        settings["STATE_DIR"] = folder.path + "/state"
        settings["APP_ATTEST_ROOT_CERT_FILE"] = rootFile
        settings["APP_ATTEST_RECEIPT_ROOT_CERT_FILE"] = try folder.file(
            "receipt-root.pem", keys.authority.receiptRootPEM)
        settings["SSL_CERT_FILE"] = try keys.systemRootsWithDecoy(in: folder)
        self.settings = settings
    }

    deinit { stop() }

    /// The end of what the server printed, to add to a message.
    package var lastOutput: String {
        guard let output = running.current?.output, !output.isEmpty else { return "" }
        return " Its last output:\n"
            + output.inertLines.split(separator: "\n").suffix(15).map { "    " + $0 }.joined(separator: "\n")
    }

    /// Starts the server, and waits for an HTTP answer.
    func start() throws {
        let (server, deadline) = (try launcher.launch(settings: settings), Deadline(in: wait))
        running.with { $0 = server }
        for url in Set([url, roomURL]) {
            while true {
                let problem: any Error
                do {
                    _ = try client.ping(url, until: min(deadline, Deadline(in: 5)))
                    break
                } catch {
                    problem = error
                }
                if let ending = server.ending {
                    throw InputError("The start command \(ending) before it answered on port \(url.port).\(lastOutput)")
                }
                if case NetError.tls(let cause) = problem, !cause.hasPrefix("no handshake") {
                    throw InputError("\(url): \(problem).")
                }
                guard !deadline.hasPassed, !Interrupt.isRequested else {
                    throw InputError(
                        "The start command gave no HTTP answer at \(url) within \(Int(wait)) s (\("\(problem)".shortened(to: 160))). It must listen on $PORT; --wait allows longer.\(lastOutput)"
                    )
                }
                Deadline(in: 0.02).sleep()
            }
        }
    }

    /// Kills the server with SIGKILL and starts it again. It counts only if the port closed in between.
    package func restart() throws {
        running.current?.end(gracefully: false)
        client.closeKeptConnections()
        let deadline = Deadline(in: 3)
        while let url = [url, roomURL].first(where: {
            (try? client.line(to: $0, reusing: false, until: Deadline(in: 1))) != nil
        }) {
            guard !deadline.hasPassed else {
                throw InputError(
                    "port \(url.port) stayed open after SIGKILL, so the server lives outside the start command's process group: give --stop"
                )
            }
            Deadline(in: 0.02).sleep()
        }
        try start()
    }

    func stop() {
        running.with { server in
            server?.end(gracefully: true)
            server = nil
        }
        folder.remove()
    }
}

extension HTTPClient {
    /// Any HTTP answer shows that a server is there.
    func ping(_ url: ServerURL, path: String = "/", until deadline: Deadline) throws -> HTTPResponse {
        let request = HTTPRequest(
            "GET", url.prefix + path,
            headers: ["Host": url.authority, "User-Agent": "attestcheck", "Connection": "close"])
        return try send(request.serialized(), method: "GET", to: url, reusing: false, until: deadline)
    }
}
