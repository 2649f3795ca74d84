import AttestApple
import AttestCoding
import AttestCrypto
import AttestNet
import AttestSystem

/// Where the server under test is, or how to start it.
package struct Target: Sendable {
    package var url: ServerURL?
    package var roomURL: ServerURL?
    package var launcher: (any Launcher)?
    package var wait = 30.0
    /// Whether a started server, too, gets the config's ports for the sink, and not any that are free.
    package var fixesSinkPorts = false
    /// The port of a started server that does not read `$PORT`.
    package var port: Int?
    /// Set if a started server's connections to outside hosts are led to the sink.
    package var intercepted: Upstreams?
    /// Whether its processes run the preloads of `--intercept`.
    package var hasPreloads = false
    /// Set if it runs in a patched copy of its folder.
    package var folder: (any ServerFolder)?
    /// False where only forgeries may go to a route that writes.
    package var allowsWrites = true
    /// Whether to publish though no push has reached the sink.
    package var allowsUnseenPushes = false
    /// Set by `--ca`. A started server is then reached over TLS.
    package var trust: TLSTrust?

    package init(url: ServerURL? = nil, roomURL: ServerURL? = nil, launcher: (any Launcher)? = nil) {
        self.url = url
        self.roomURL = roomURL
        self.launcher = launcher
    }

    var replacesRoot: Bool { hasPreloads || folder != nil }

    /// Whether two of the server can run side by side.
    var allowsSecondServer: Bool { launcher?.allowsCopies == true && port == nil }

    /// A command of the user's, made to run where the server does.
    package func placing(_ command: String) -> String {
        folder == nil ? command : "cd \"$\(ServerCopy.variable)\" || exit; " + command
    }
}

/// The server under test, with the sink and the connections that all plays against it share.
package final class Deployment: Sendable {
    /// A head and its body may come in two packets, however short the grace is.
    private static let shortestStall = 0.25

    package let keys: Keys
    package let target: Target
    /// What is known before anything has been sent.
    package let facts: Facts
    package let server: StartedServer?
    package let sink: Sink?
    /// Starts every identifier of the run.
    package let prefix: String
    package let pacer: Pacer
    package let pushGate: PushGate
    package let secrets: SecretKeeper
    let client: HTTPClient
    let transport: any Transport
    let session = Locked(Session())
    let clock: @Sendable () -> Double
    /// Sees every exchange, for `--verbose` and `--dry-run`.
    let observer: (@Sendable (Exchange) -> Void)?

    /// Listens for pushes, but starts and sends nothing until `open`. With a `standIn` for the network, such as a
    /// `Rehearsal`, it never does.
    package init(
        _ target: Target, config: Config, keys: Keys, standIn: (any Transport)? = nil, prefix: String? = nil,
        pushGate: PushGate? = nil, clock: @escaping @Sendable () -> Double = unixTime,
        observer: (@Sendable (Exchange) -> Void)? = nil
    ) throws {
        let client = HTTPClient(trust: target.trust ?? .system, stall: max(config.grace, Self.shortestStall))
        let launcher = standIn == nil ? target.launcher : nil
        let isFixed = standIn == nil && config.profile.has(.publish) && (target.url != nil || target.fixesSinkPorts)
        // A server that sends no push may still ask for receipts.
        let ports = (isFixed ? config.sinkPorts : nil) ?? launcher.map { _ in [0, 0] }
        let sink = try ports.map { try Sink(config, keys: keys, ports: $0, upstreams: target.intercepted) }
        let server = try launcher.map {
            try StartedServer(
                $0, for: target, config: config, keys: keys, sinkPorts: sink?.standIn.ports, client: client)
        }
        var reach = Facts.Reach(
            url: server?.url ?? target.url, roomURL: server?.roomURL ?? target.roomURL ?? target.url)
        reach.controlsServer = server != nil || standIn != nil
        reach.allowsWrites = target.allowsWrites
        reach.mayKnowRoot = server != nil || keys.rootFile != nil
        let isLocal = [reach.url, reach.roomURL].allSatisfy { $0?.isLoopback != false }

        self.keys = keys
        self.target = target
        self.server = server
        self.sink = sink
        self.client = client
        self.clock = clock
        self.observer = observer
        self.prefix = prefix ?? "ac" + Seed.random().alphanumerics(4)
        self.pushGate = pushGate ?? PushGate(for: target, isRehearsal: standIn != nil)
        facts = Facts(config, reach: reach)
        pacer = Pacer(rate: standIn == nil ? config.rate ?? (isLocal ? nil : 20) : nil)
        secrets = SecretKeeper(config, keys: keys)
        transport = standIn ?? Network(client: client)
    }

    package var config: Config { facts.config }

    /// Nil for a server that runs by itself.
    package var watch: ServerWatch? { server?.watch }

    /// The push half's, and the rooms' if that is another.
    package var urls: [ServerURL] {
        let both = [facts.reach.url, facts.reach.roomURL].compactMap { $0 }
        return Array(both.prefix(Set(both).count))
    }

    /// Starts the server if that is ours to do, makes sure that it answers, and runs the profile's set-up.
    package func open() throws -> Testbed {
        try server?.start()
        let habits = Habits(clockDifference: try transport.greet(self))
        let testbed = Testbed(deployment: self, facts: facts.knowing(habits))
        try testbed.logIn()
        return testbed
    }

    /// Returns a warning if a server that was started could not be ended.
    @discardableResult
    package func close() -> String? {
        defer {
            sink?.standIn.stop()
            closeKeptConnections()
        }
        return server?.stop()
    }

    /// What a report says of how the server reached the sink. It is asked before `close`.
    package var standInRemarks: [String] {
        guard let sink else { return [] }
        return (server?.standIns.summary(of: sink.standIn.traffic) ?? []) + sink.remarks
    }

    /// The URL that reports give as their target.
    package var name: String { secrets.hiding(in: urls.first?.description ?? "") }

    package func closeKeptConnections() { client.closeKeptConnections() }
}
