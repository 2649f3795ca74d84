import AttestApple
import AttestCoding
import AttestCrypto
import AttestNet
import AttestPlatform
import AttestScenario
import AttestSystem

/// Where the server under test is, or how to start it.
package struct Target: Sendable {
    package var url: ServerURL?
    package var roomURL: ServerURL?
    package var launcher: (any Launcher)?
    package var wait = 30.0
    /// Whether a started server, too, gets the config's ports for the sink, and not any that are free.
    package var fixesSinkPorts = false
    /// Set if Apple's root and every outside host are replaced inside a started server.
    package var intercepted: Upstreams?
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
}

/// One server, and all that plays against it share.
package final class Stage: Sendable {
    /// What the profile's set-up requests left.
    struct Session: Sendable {
        var cookies = CookieJar()
        var captures: [String: Bytes] = [:]

        /// A short cookie is a preference, such as a language.
        var secrets: [Bytes] {
            captures.isEmpty && cookies.isEmpty
                ? [] : captures.values + cookies.live.map(\.value.bytes).filter { $0.count >= 8 }
        }
    }

    /// What differs between a live stage and a rehearsal.
    private struct Means {
        let transport: any Transport
        let client: HTTPClient
        var sink: Sink?
        var server: StartedServer?
        let controlsServer: Bool
        let pushGate: PushGate
        var rate: Double?
    }

    /// A head and its body may come in two packets, however short the grace is.
    private static let shortestStall = 0.25

    package let config: Config
    package let keys: Keys
    package let target: Target
    /// Nil if there is no such half.
    package let url: ServerURL?
    package let roomURL: ServerURL?
    package let server: StartedServer?
    package let sink: Sink?
    /// Starts every identifier of the run.
    package let prefix: String
    package let pacer: Pacer
    let client: HTTPClient
    let session = Locked(Session())
    /// What the user gave in variables, options and the profile.
    let givenSecrets: Secrets
    /// Those, and what plays have come by.
    let secrets: Locked<Secrets>
    /// The server's clock minus ours, as its Date header shows.
    let clockDifference = Locked(0)
    /// By how much the clock that checks an area's timestamps is ahead of ours, where `Date` does not show that.
    let hiddenClockOffsets = Locked([Area: Int]())
    /// What the probes before the checks have shown.
    package let calibration = Locked(Calibration())
    let sentAlike = Locked([SketchedPair: Bool]())
    package let pushGate: PushGate
    let transport: any Transport
    /// Whether the server can be restarted, and given a decoy root.
    let controlsServer: Bool
    package let clock: @Sendable () -> Double
    /// Sees every exchange, for `--verbose` and `--dry-run`.
    let observer: (@Sendable (Exchange) -> Void)?

    /// Listens for pushes, but starts and sends nothing until `open`.
    package convenience init(
        _ target: Target, config: Config, keys: Keys, prefix: String? = nil, pushGate: PushGate? = nil,
        clock: @escaping @Sendable () -> Double = unixTime, observer: (@Sendable (Exchange) -> Void)? = nil
    ) throws {
        let client = HTTPClient(trust: target.trust ?? .system, stall: max(config.grace, Self.shortestStall))
        let isFixed = config.profile.has(.publish) && (target.url != nil || target.fixesSinkPorts)
        // A server that sends no push may still ask for receipts.
        let ports = (isFixed ? config.sinkPorts : nil) ?? target.launcher.map { _ in [0, 0] }
        let sink = try ports.map { try Sink(config, keys: keys, ports: $0, upstreams: target.intercepted) }
        let server = try target.launcher.map {
            try StartedServer(
                $0, for: target, config: config, keys: keys, sinkPorts: sink?.standIn.ports, client: client)
        }
        let isLocal = server != nil || [target.url, target.roomURL].allSatisfy { $0?.isLoopback != false }
        let means = Means(
            transport: Network(client: client), client: client, sink: sink, server: server,
            controlsServer: server != nil, pushGate: pushGate ?? PushGate(for: target),
            rate: config.rate ?? (isLocal ? nil : 20))
        self.init(target, means, config: config, keys: keys, prefix: prefix, clock: clock, observer: observer)
    }

    /// A stage that starts and sends nothing, and takes every reply to be as expected.
    package convenience init(
        rehearsing target: Target, config: Config, keys: Keys, prefix: String? = nil,
        clock: @escaping @Sendable () -> Double = unixTime, observer: (@Sendable (Exchange) -> Void)? = nil
    ) {
        var target = target
        target.allowsUnseenPushes = true
        let means = Means(
            transport: Rehearsal(), client: HTTPClient(), controlsServer: true, pushGate: PushGate(for: target))
        self.init(target, means, config: config, keys: keys, prefix: prefix, clock: clock, observer: observer)
    }

    private init(
        _ target: Target, _ means: Means, config: Config, keys: Keys, prefix: String?,
        clock: @escaping @Sendable () -> Double, observer: (@Sendable (Exchange) -> Void)?
    ) {
        self.target = target
        self.config = config
        self.keys = keys
        self.clock = clock
        self.observer = observer
        self.prefix = prefix ?? "ac" + Seed.random().alphanumerics(4)
        let options = [config.leakedBearer, config.leakedKey, config.messageKey ?? keys.messageKey]
        let variables = config.profile.variables.map { ProcessInfo.processInfo.environment[$0] }
        givenSecrets = Secrets(
            (options + variables).compactMap { $0 == "none" ? nil : $0?.bytes } + config.profile.literalSecrets)
        secrets = Locked(givenSecrets)
        transport = means.transport
        client = means.client
        sink = means.sink
        server = means.server
        controlsServer = means.controlsServer
        pushGate = means.pushGate
        url = server?.url ?? target.url
        roomURL = server?.roomURL ?? target.roomURL ?? target.url
        pacer = Pacer(rate: means.rate)
    }

    /// Starts the server if that is ours to do, makes sure that it answers, and runs the profile's set-up.
    package func open() throws {
        try server?.start()
        try transport.greet(self)
        try runSetUp()
    }

    package func runSetUp() throws {
        let player = Player(self, seed: .random())
        let left = try Pacer.retrying(on: pacer) { _ in
            try player.setUp(config.profile.runSetUp, from: Session(), as: "run")
        }
        session.with { $0 = left }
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
        return (server?.interception?.summary(of: sink.standIn.traffic) ?? []) + sink.remarks
    }

    /// The URL that reports give as their target.
    package var name: String { redacted((url ?? roomURL)?.description ?? "") }

    package func closeKeptConnections() { client.closeKeptConnections() }

    func url(for action: Action) -> ServerURL? {
        switch action {
        case .registerRoom, .connect, .send: roomURL
        case .message, .setUp, .route: url ?? roomURL
        default: url
        }
    }

    /// The time by which the server judges this action's timestamp, as far as that is known.
    package func serverTime(for action: Action) -> Int {
        Int(clock()) + hiddenClockOffsets.with { $0.isEmpty ? 0 : $0[Area(of: action)] ?? 0 }
    }

    /// How far inside or outside a window's edge a time must be for the protocol to decide it.
    /// A Date that is further off than the window is not the server's own clock, or no valid request would pass.
    package var margin: Int {
        let difference = abs(clockDifference.current)
        return 5 + (difference < config.windows.maxSkew ? difference : 0)
    }

    /// How far ahead of the server's time `{newest}` is, the latest timestamp that must be accepted.
    var newestLead: Int { max(0, config.windows.future - margin) }

    /// Hides every secret that the run has met. Private keys are never sent, so they need no hiding.
    package var censor: Censor { Censor(secrets.current) }

    package func redacted(_ text: String) -> String { censor.hiding(in: text) }

    func keepSecret(_ values: [Bytes]) {
        guard !values.isEmpty else { return }
        secrets.with {
            $0.add(values)
            $0.keep(oldest: 64, newest: 256)
        }
    }
}
