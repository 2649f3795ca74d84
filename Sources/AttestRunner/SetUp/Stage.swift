import AttestCoding
import AttestCrypto
import AttestNet
import AttestScenario
import AttestSystem
import Foundation

/// Where the server under test is, or how to start it.
package struct Target: Sendable {
    package var url: ServerURL?
    package var roomURL: ServerURL?
    package var launcher: (any Launcher)?
    package var wait = 30.0
    /// Whether a started server, too, gets the config's ports for the sink, and not any that are free.
    package var fixesSinkPorts = false
    /// Set by `--ca`. A started server is then reached over TLS.
    package var trust: TLSTrust?

    package init(url: ServerURL? = nil, roomURL: ServerURL? = nil, launcher: (any Launcher)? = nil) {
        (self.url, self.roomURL, self.launcher) = (url, roomURL, launcher)
    }
}

/// One server, and all that plays against it share.
package final class Stage: Sendable {
    /// What the profile's set-up requests left.
    struct Session: Sendable {
        var cookies: [String: String] = [:]
        var captures: [String: Bytes] = [:]

        /// A short cookie is a preference, such as a language.
        var secrets: [Bytes] { captures.values + cookies.values.map(\.bytes).filter { $0.count >= 8 } }
    }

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
    /// What the user gave in variables and options.
    let givenSecrets: Secrets
    /// Those, and what plays have come by.
    let secrets: Locked<Secrets>
    /// The server's clock minus ours, as its Date header shows.
    let clockDifference = Locked(0)
    /// By how much the clock that checks an area's timestamps is ahead of ours, where `Date` does not show that.
    let hiddenClockOffsets = Locked([Area: Int]())
    /// Sends nothing, and takes every reply to be as expected.
    let isOffline: Bool
    package let clock: @Sendable () -> Double
    /// Sees every exchange, for `--verbose` and `--dry-run`.
    let observer: (@Sendable (Exchange) -> Void)?

    /// Listens for pushes, but starts and sends nothing until `open`.
    package init(
        _ target: Target, config: Config, keys: Keys, isOffline: Bool = false, prefix: String? = nil,
        clock: @escaping @Sendable () -> Double = unixTime, observer: (@Sendable (Exchange) -> Void)? = nil
    ) throws {
        (self.target, self.config, self.keys, self.isOffline, self.clock, self.observer) = (
            target, config, keys, isOffline, clock, observer
        )
        self.prefix = prefix ?? "ac" + Seed.random().alphanumerics(4)
        let options = [config.leakedBearer, config.leakedKey, config.messageKey ?? keys.messageKey]
        let variables = config.profile.variables.map { ProcessInfo.processInfo.environment[$0] }
        givenSecrets = Secrets((options + variables).compactMap { $0 == "none" ? nil : $0?.bytes })
        secrets = Locked(givenSecrets)
        let client = HTTPClient(trust: target.trust ?? .system)
        let hasPushes = config.profile.operation(for: .publish) != nil && !isOffline
        let fixedPorts = target.url != nil || target.fixesSinkPorts ? config.sinkPorts : nil
        let ports = fixedPorts ?? (target.launcher == nil ? nil : [0, 0])
        let sink = hasPushes ? try ports.map { try Sink(host: config.sinkListen, ports: $0) } : nil
        server =
            isOffline
            ? nil
            : try target.launcher.map {
                try StartedServer(
                    $0, config: config, keys: keys, sinkPorts: sink?.ports, wait: target.wait,
                    isSecure: target.trust != nil, client: client)
            }
        (self.client, self.sink) = (client, sink)
        (url, roomURL) = (server?.url ?? target.url, server?.roomURL ?? target.roomURL ?? target.url)
        pacer = Pacer(
            rate: isOffline ? nil : config.rate ?? ([url, roomURL].allSatisfy { $0?.isLoopback != false } ? nil : 20))
    }

    /// Starts the server if that is ours to do, makes sure that it answers, and runs the profile's set-up.
    package func open() throws {
        try server?.start()
        for url in isOffline ? [] : Set([url, roomURL].compactMap { $0 }) {
            do {
                pacer.wait()
                let reply = try client.ping(url, until: Deadline(in: config.timeout))
                if let date = reply.headers["Date"].flatMap(CivilTime.seconds(httpDate:)) {
                    clockDifference.with { $0 = date - Int(clock()) }
                }
                if let seconds = reply.retryAfter { pacer.hold(for: min(seconds, Pacer.longestWait)) }
            } catch NetError.unreachable(let cause) {
                throw InputError("Cannot connect to \(url): \(cause). Is the server running, and is the port right?")
            } catch NetError.timedOut {
                throw InputError(
                    "\(url) took the connection, but gave no complete answer within \(config.timeout) s. Is the server hung? --timeout allows longer."
                )
            } catch NetError.tls(let cause) {
                throw InputError(
                    "TLS to \(url) failed, so nothing was sent: \(cause)\(cause.hasSuffix("?") ? "" : ".")")
            } catch {
                // The root path is none of the protocol's. The first real request will say what is wrong.
            }
        }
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
            sink?.stop()
            closeKeptConnections()
        }
        return server?.stop()
    }

    /// The URL that reports give as their target.
    package var name: String { redacted((url ?? roomURL)?.description ?? "") }

    package func closeKeptConnections() { client.closeKeptConnections() }

    func url(for action: Action?) -> ServerURL? {
        action == .registerRoom || action == .connect
            ? roomURL : action == .message || action == nil ? url ?? roomURL : url
    }

    /// The time by which the server judges this action's timestamp, as far as that is known.
    package func serverTime(for action: Action) -> Int {
        Int(clock()) + hiddenClockOffsets.with { $0.isEmpty ? 0 : $0[Area(timing: action)] ?? 0 }
    }

    /// How far inside or outside a window's edge a time must be for the protocol to decide it.
    /// A Date that is further off than the window is not the server's own clock, or no valid request would pass.
    package var margin: Int {
        let difference = abs(clockDifference.current)
        return 5 + (difference < config.windows.maxSkew ? difference : 0)
    }

    /// Hides every secret that the run has met. Private keys are never sent, so they need no hiding.
    package func redacted(_ text: String) -> String { secrets.current.hiding(in: text) }

    func keepSecret(_ values: [Bytes]) {
        guard !values.isEmpty else { return }
        secrets.with {
            $0.add(values)
            $0.keep(oldest: 64, newest: 256)
        }
    }
}
