import AttestCoding
import AttestCrypto
import AttestMint
import AttestNet
import AttestProfile
import AttestScenario
import AttestSystem

/// The interpreter: plays one scenario's steps against a stage, with one cast. It judges nothing.
package final class Player {
    /// What a device remembers.
    struct Install {
        var device: FakeDevice
        /// The term of the deviceID under which it enrolled.
        var deviceID: String
        var session: Stage.Session?
        /// Where it last registered for pushes.
        var target: PushTarget?
    }

    package let stage: Stage
    package let cast: Cast
    package var timeout: Double
    /// Makes every request on a connection of its own.
    package var mayReuseConnections = true
    /// Where this play's pushes arrive.
    package private(set) lazy var inbox = Inbox(tag: cast.seed["tag"].alphanumerics(12), sink: stage.sink)

    var installs: [String: Install] = [:]
    var challenges: [String: [String: Bytes]] = [:]
    var sockets: [String: RoomSocket] = [:]
    var sentMessages = Set<Bytes>()
    var serial = 0
    /// The secret that the server last accepted for each game and room.
    var acknowledged: [String: Bytes] = [:]
    private var labelled: [String: Prepared] = [:]
    /// The secrets that the server acknowledged, and the tokens with the install of each.
    private var confidences: [(value: Bytes, owner: String?)] = []

    package init(_ stage: Stage, seed: Seed) {
        (self.stage, cast, timeout) = (stage, Cast(seed: seed, prefix: stage.prefix), stage.config.timeout)
    }

    var profile: Profile { stage.config.profile }

    /// Plays a request, a replay or a race. A challenge that is refused ends its step, and is that step's exchange.
    package func exchange(_ step: Step) throws -> [Exchange] {
        if step.action == .replay {
            guard let earlier = labelled[step.values[.step] ?? ""] else { return [] }
            try takeTurn()
            return [try send(earlier, as: step)]
        }
        if step.action == .together { return try exchange(racing: step.steps) }
        let (challenge, fetch) = try challenge(for: step)
        if step.action == .challenge || fetch?.outcome ?? .accepted != .accepted { return fetch.map { [$0] } ?? [] }
        try takeTurn()
        return [try send(labelling(prepare(step, challenge: challenge, fetch: fetch)), as: step)]
    }

    private func exchange(racing steps: [Step]) throws -> [Exchange] {
        var challenges: [(values: [String: Bytes], fetch: Exchange?)] = []
        for step in steps {
            let (challenge, fetch) = try challenge(for: step)
            if step.action == .challenge || fetch?.outcome ?? .accepted != .accepted { return fetch.map { [$0] } ?? [] }
            challenges.append((challenge, fetch))
        }
        for _ in steps { try takeTurn() }
        return try race(
            zip(steps, challenges).map { labelling(try prepare($0, challenge: $1.values, fetch: $1.fetch)) })
    }

    /// Keeps a labelled request, for a replay.
    private func labelling(_ prepared: Prepared) -> Prepared {
        if let label = prepared.step.label { labelled[label] = prepared }
        return prepared
    }

    /// Comes before a request is signed, so that its timestamp does not age in the queue.
    private func takeTurn() throws {
        stage.pacer.wait()
        guard stage.pacer.isShutOut else { return }
        throw PlayError.inconclusive(
            "the server asked, with Retry-After, for a wait of over \(Int(Pacer.longestWait)) s")
    }

    /// A labelled challenge is fetched once, and held.
    private func challenge(for step: Step) throws -> (values: [String: Bytes], fetch: Exchange?) {
        guard let name = profile.challengeOperation(before: step.action), let template = profile.operations[name] else {
            return ([:], nil)
        }
        if let held = step.values[.challenge].flatMap({ challenges[$0] }), step.action != .challenge {
            return (held, nil)
        }
        var request = Step(.challenge, step.actor, step.values.keeping(.deviceID))
        request.deviations = step.deviations.filter {
            step.action == .challenge || $0.name == Setting.key.rawValue || $0.verb == .spelling
        }
        if step.action == .challenge { request.expectation = step.expectation }
        try takeTurn()
        let fetch = try send(prepare(request, template: template), as: request)
        guard fetch.outcome == .accepted else { return ([:], fetch) }
        if let label = step.values[.challenge] { challenges[label] = fetch.captures }
        return (fetch.captures, fetch)
    }

    /// Runs a profile's set-up requests. A redirect counts as success, as after a login.
    func setUp(_ templates: [RequestTemplate], from start: Stage.Session, as actor: String) throws -> Stage.Session {
        guard !templates.isEmpty else { return start }
        installs[actor] = try install(Step(.challenge, actor), settingUp: false)
        installs[actor]?.session = start
        for template in templates {
            let step = Step(.setUp, actor)
            try takeTurn()
            let exchange = try send(prepare(step, template: template), as: step)
            guard exchange.outcome == .accepted || exchange.outcome == .unclear else {
                throw PlayError.inconclusive(
                    "the profile's set-up request \(exchange.prepared.request.http.path) got: \(exchange.answer)")
            }
            installs[actor]?.session?.captures.merge(exchange.captures) { $1 }
        }
        return installs[actor]?.session ?? start
    }

    private func send(_ prepared: Prepared, as step: Step) throws -> Exchange {
        if stage.isOffline { return try pretend(prepared, refused: step.expectation?.verdict == .refused) }
        return try conclude(prepared, actor: step.actor) {
            let deadline = Deadline(in: timeout)
            // A server that does not know chunks leaves them unread, and the next request would get the blame.
            let isOrdinary =
                prepared.step.action != .connect && !prepared.mayClose
                && !prepared.step.deviations.has(framing: .chunked)
            let line = try stage.client.begin(
                prepared.request.bytes, to: prepared.request.url, reusing: mayReuseConnections && isOrdinary,
                until: deadline)
            return try reply(on: line, to: prepared, actor: step.actor, until: deadline)
        }
    }

    /// Every request goes out but for its last byte, on a new connection; then the last bytes go together. Kept
    /// connections would tie up a server's workers afterwards, and a crash on one would pass for a stale connection.
    private func race(_ ready: [Prepared]) throws -> [Exchange] {
        if stage.isOffline { return try ready.enumerated().map { try pretend($1, refused: $0 > 0) } }
        let lines = ready.map { prepared in
            Result {
                try stage.client.begin(
                    prepared.request.bytes.dropLast(), to: prepared.request.url, reusing: false,
                    until: Deadline(in: timeout))
            }
        }
        let deadline = Deadline(in: timeout)
        for (prepared, line) in zip(ready, lines) {
            try? line.get().connection.write(prepared.request.bytes.suffix(1), until: deadline)
        }
        return try zip(ready, lines).map { prepared, line in
            try conclude(prepared, actor: prepared.step.actor) {
                try reply(
                    on: line.get(), to: prepared, actor: prepared.step.actor, until: max(deadline, Deadline(in: 0.01)))
            }
        }
    }

    private func reply(on line: HTTPClient.Line, to prepared: Prepared, actor: String, until deadline: Deadline) throws
        -> HTTPResponse
    {
        // A mangled request may be incomplete, and the server would rightly wait for the rest.
        if prepared.isMangled { line.connection.finishSending() }
        let reply = try stage.client.reply(on: line, to: prepared.request.http.method, until: deadline)
        if prepared.step.action == .connect {
            sockets[actor] = RoomSocket(line.connection, isUpgraded: reply.status == 101)
        }
        return reply
    }

    private func conclude(_ prepared: Prepared, actor: String, _ transfer: () throws -> HTTPResponse) throws -> Exchange
    {
        let exchange = Exchange(prepared, outcome: .crashed, stage: stage)
        do {
            let reply = try transfer()
            exchange.reply = reply
            exchange.outcome = profile.outcome(
                of: reply, to: prepared.composer.template, isUpgrade: prepared.step.action == .connect)
            // A proxy says 502 when the server closes on it; 501 and 505 are HTTP's own refusals of odd requests.
            if prepared.mayClose, [501, 502, 505].contains(reply.status) { exchange.outcome = .refused }
        } catch is HTTPClient.StaleConnection {
            throw PlayError.staleConnection
        } catch let failure as NetError {
            exchange.failure = failure
            switch failure {
            case .closed, .malformed: if prepared.mayClose { exchange.outcome = .refused }
            case .brokenBody(let status, _): if prepared.mayClose, status / 100 == 4 { exchange.outcome = .refused }
            case .timedOut: if prepared.isMangled { exchange.outcome = .refused }
            default: break
            }
        }
        stage.observer?(exchange)
        if exchange.outcome == .throttled {
            if let seconds = exchange.reply?.retryAfter { stage.pacer.hold(for: seconds) }
            throw PlayError.throttled(retryAfter: exchange.reply?.retryAfter)
        }
        try readCaptures(exchange)
        remember(exchange)
        return exchange
    }

    private func pretend(_ prepared: Prepared, refused: Bool) throws -> Exchange {
        let exchange = Exchange(prepared, outcome: refused ? .refused : .accepted, stage: stage)
        for name in prepared.composer.template.capturedNames {
            exchange.captures[name] = (profile.isProtocol ? TextEncoding.base64url : .hex).encode(
                cast.seed[name].bytes(32))
        }
        stage.observer?(exchange)
        remember(exchange)
        return exchange
    }

    private func readCaptures(_ exchange: Exchange) throws {
        let keepsCookies = !profile.runSetUp.isEmpty || !profile.installSetUp.isEmpty
        guard keepsCookies || exchange.prepared.composer.template.hasCaptures, let reply = exchange.reply else {
            return
        }
        let (step, composer) = (exchange.prepared.step, exchange.prepared.composer)
        for cookie in keepsCookies ? reply.headers.all("Set-Cookie") : [] {
            let (name, value) = cookie.cut(at: ";").head.cut(at: "=")
            installs[step.actor]?.session?.cookies[name.trimmed] = value?.trimmed
        }
        guard exchange.outcome == .accepted || (step.action == .setUp && exchange.outcome == .unclear),
            composer.template.hasCaptures
        else { return }
        exchange.captures = try composer.captures(from: reply, cookies: installs[step.actor]?.session?.cookies ?? [:])
        if step.action != .publish, !exchange.prepared.mayClose,
            let missing = composer.template.capturedNames.first(where: { exchange.captures[$0] == nil })
        {
            throw PlayError.inconclusive(
                "the reply to \(exchange.prepared.request.http.path) holds no '\(missing)' where the profile looks for it. Is this the right server? It was: \(exchange.answer)"
            )
        }
    }

    /// Updates what the actors know, as real ones would from the reply.
    private func remember(_ exchange: Exchange) {
        guard exchange.outcome == .accepted else { return }
        var step: Step { exchange.prepared.step }
        if step.action.isSigned, let counter = installs[step.actor]?.device.counter {
            installs[step.actor]?.device.counter = max(counter, exchange.prepared.counter)
        }
        switch step.action {
        case .enrol:
            if let term = step.values[.deviceID] { installs[step.actor]?.deviceID = term }
            installs[step.actor]?.session?.captures.merge(exchange.captures) { $1 }
        case .register:
            let target = PushTarget(
                environment: exchange.value(.environment)?.text ?? "", token: exchange.value(.token)?.text ?? "")
            installs[step.actor]?.target = target
            confidences.append((target.token.bytes, step.actor))
        case .registerGame, .registerRoom:
            if let scope = step.scope { acknowledged[scope] = exchange.value(.secret) }
            confidences += TextEncoding.allCases.map { ($0.encode(exchange.value(.secret) ?? []), nil) }
        default: break
        }
    }

    /// What a reply gives away (G5): a stored secret, or another install's token. Quoting the request is no leak.
    package func leak(in exchange: Exchange) -> String? {
        guard !confidences.isEmpty, let reply = exchange.reply else { return nil }
        let text = reply.body + reply.headers.fields.flatMap(\.value.bytes)
        let found = confidences.first { value, owner in
            owner != exchange.prepared.step.actor && value.count >= 32 && text.find(value) != nil
                && exchange.prepared.request.bytes.find(value) == nil
                && value != installs[exchange.prepared.step.actor]?.target?.token.bytes
        }
        return found.map { $0.owner == nil ? "a stored secret" : "another install's device token" }
    }

    /// Where an install last registered for pushes.
    package func target(of actor: String) -> PushTarget? { installs[actor]?.target }

    /// Plays a step that changes the world around the server.
    package func arrange(_ step: Step) throws {
        guard !stage.isOffline else { return }
        switch step.action {
        case .wait: idle(until: Deadline(in: seconds(step.values[.seconds] ?? "")))
        case .answerPush:
            installs[step.actor]?.target.map { inbox.answer($0, with: Int(step.values[.status] ?? "") ?? 200) }
        default:
            guard let server = stage.server else {
                throw PlayError.inconclusive("only a server from --start can be restarted")
            }
            try server.restart()
        }
    }

    private func seconds(_ text: String) -> Double {
        let windows = stage.config.windows
        return switch Pause(rawValue: text) {
        case .afterGone: 1.2
        case .challengeAgeing: Double(windows.challengeLifetime - 5)
        case .challengeExpired: Double(windows.challengeLifetime + 3)
        case .challengeRemainder: 5 + 3
        case .nonceRetention: Double(2 * (windows.maxSkew - stage.margin))
        case .roomNearlyIdle: Double(windows.roomIdle - 3)
        case .roomIdle: Double(windows.roomIdle + 3)
        case nil: Double(UInt16(text) ?? 0)
        }
    }
}
