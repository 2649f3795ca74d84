import AttestApple
import AttestCoding
import AttestMint
import AttestNet
import AttestPlatform
import AttestScenario
import AttestSystem

/// A server that the runner started, and can kill and start again on the same port and state.
package final class StartedServer: Sendable {
    package let url: ServerURL
    package let roomURL: ServerURL
    package let rootFile: String
    package let settings: [String: String]
    package let watch: ServerWatch
    let standIns: StandIns
    private let launcher: any Launcher
    private let folder: TemporaryFolder
    /// The ports that were chosen for it.
    private let spares: [SparePort]
    private let running = Locked<(any RunningServer)?>(nil)
    private let missingRoot = Locked<MissingRoot?>(nil)
    private let client: HTTPClient
    private let wait: Double

    init(
        _ launcher: any Launcher, for target: Target, config: Config, keys: Keys, sinkPorts: [Int]?, client: HTTPClient
    ) throws {
        self.launcher = launcher
        self.client = client
        wait = target.wait
        folder = try TemporaryFolder()
        spares = try (target.port == nil ? [SparePort()] : []) + (config.hasRoomPort ? [SparePort()] : [])
        let ports = [target.port].compactMap { $0 } + spares.map(\.number)
        let urls = ports.map { ServerURL(loopbackPort: $0, isSecure: target.trust != nil) }
        url = urls[0]
        watch = ServerWatch { Self.isOpen(urls[0].port) }
        roomURL = urls[urls.count - 1]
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
        settings["APNS_CA_FILE"] = try folder.file("tls-ca.pem", TLSAuthority(keys.authority).root.pem)
        standIns = try StandIns(
            for: target, config: config, keys: keys, sinkPorts: sinkPorts, settings: settings, in: folder)
        self.settings = settings.merging(standIns.variables) { $1 }
        self.settings["SSL_CERT_FILE"].map(Files.forgetReads)
    }

    deinit { stop() }

    /// Whether it can know the decoy root. Most runtimes bring their own roots, or read the system's only to use them.
    var hasReadSystemRoots: Bool {
        running.current?.process == nil || settings["SSL_CERT_FILE"].map(Files.wasRead) == true
    }

    /// Whether it is running without an App Attest root.
    var lacksRoot: Bool { missingRoot.current != nil }

    private func currentSettings() throws -> [String: String] {
        guard let lack = missingRoot.current else { return settings }
        var changed = settings
        changed["APP_ATTEST_ROOT_CERT_PEM"] = lack == .empty ? "" : nil
        changed["APP_ATTEST_ROOT_CERT_FILE"] =
            switch lack {
            case .unset: nil
            case .empty: ""
            case .blankFile: try folder.file("blank-root.pem", "\n")
            case .noFile: folder.path + "/no-root.pem"
            }
        return changed
    }

    /// Starts the server, and waits until it accepts connections.
    func start() throws {
        if let port = openPort { throw Self.taken(port) }
        try standIns.copy?.make()
        let server = try launcher.launch(settings: currentSettings(), folder: folder)
        let deadline = Deadline(in: wait)
        running.with { $0 = server }
        watch.follow(server)
        for url in Set([url, roomURL]) {
            while let problem = try obstacle(to: server, at: url, until: deadline) {
                if let ending = server.ending {
                    let blame = standIns.preloads?.blame(for: server.process?.log ?? "").map { " " + $0 } ?? ""
                    throw InputError(
                        "The start command \(ending) before it answered on port \(url.port).\(blame)\(watch.lastOutput)"
                    )
                }
                guard !deadline.hasPassed, !Interrupt.isRequested else {
                    throw InputError(
                        "The start command gave no HTTP answer at \(url) within \(Int(wait)) s (\(problem)). It must listen on $PORT, or where --port says; --wait allows longer.\(watch.lastOutput)"
                    )
                }
                Deadline(in: 0.02).sleep()
            }
        }
        // A server without its root may fail in any way.
        if !lacksRoot { watch.expectLife() }
    }

    /// Nil once the server is up. Throws what waiting would not mend.
    private func obstacle(to server: any RunningServer, at url: ServerURL, until deadline: Deadline) throws -> NetError?
    {
        do {
            let connection = try Connection.open(ServerURL(loopbackPort: url.port), until: deadline)
            switch server.holder(of: url.port) {
            case .command: break
            case .stranger: throw Self.taken(url.port)
            // A proxy listens before the container behind it does, and until then closes each connection.
            case .unknown: if connection.hasInput(until: Deadline(in: 0.2)) { return .closed }
            }
        } catch let problem as NetError {
            return problem
        }
        // A server's workers may load long after its port has opened. What else is wrong, the first request will say.
        _ = try? client.isAttended(url, until: deadline)
        return nil
    }

    private static func taken(_ port: Int) -> InputError {
        InputError(
            "Port \(port) is held by a process that the start command did not start, so nothing was sent to it. "
                + "If that is your server, in a container or as a daemon, give --stop. Otherwise end that process if --port names its port, or else run again."
        )
    }

    /// Kills the server with SIGKILL and starts it again. It counts only if the port closed in between.
    /// One that does not start without its root, as it need not, is given the root back.
    package func restart(with lack: MissingRoot? = nil) throws {
        watch.expectEnd()
        running.current?.end(gracefully: false)
        if let port = portThatStaysOpen() {
            throw InputError(
                "port \(port) stayed open after SIGKILL, so the server lives outside the start command's process group: give --stop"
            )
        }
        missingRoot.with { $0 = lack }
        do {
            try start()
        } catch  where lack != nil {
            try restart()
        }
    }

    /// Ends the server. Returns a warning if it still listens.
    @discardableResult
    func stop() -> String? {
        defer {
            // A stop command that runs on in the background needs the copy, and its watchdog removes that.
            if !Interrupt.isHurried { standIns.copy?.remove() }
            folder.remove()
        }
        guard let server = running.with({ $0.take() }) else { return nil }
        watch.expectEnd()
        server.end(gracefully: true)
        guard !Interrupt.isHurried, let port = portThatStaysOpen() else { return nil }
        return
            "The server still listens on port \(port), and trusts the test root. It left the start command's process group: end it now, and give --stop next time."
    }

    /// Gives the ports of a server that was ended three seconds to close.
    private func portThatStaysOpen() -> Int? {
        client.closeKeptConnections()
        let deadline = Deadline(in: 3)
        while let port = openPort {
            if deadline.hasPassed { return port }
            Deadline(in: 0.02).sleep()
        }
        return nil
    }

    private var openPort: Int? { [url.port, roomURL.port].first(where: Self.isOpen) }

    private static func isOpen(_ port: Int) -> Bool {
        (try? Connection.open(ServerURL(loopbackPort: port), until: Deadline(in: 1))) != nil
    }
}
