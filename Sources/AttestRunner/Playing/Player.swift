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
        let app: (id: String, environment: AttestEnvironment)
        /// The term of the deviceID under which it enrolled.
        var deviceID: String
        /// Where it last registered for pushes.
        var target: PushTarget? { didSet { formerTarget = oldValue } }
        private(set) var formerTarget: PushTarget?
        var addresses = Set<Address>()
    }

    /// What the reply to a challenge request gave.
    struct Challenge {
        var captures: [String: Bytes] = [:]
        var cookies = CookieJar()
        /// The request, unless the challenge was held from an earlier step.
        var fetch: Exchange?

        /// The exchanges of a step that goes no further than its challenge. Nil if it goes on.
        func ending(of step: Step) -> [Exchange]? {
            guard step.action == .challenge || fetch?.outcome ?? .accepted != .accepted else { return nil }
            return fetch.map { [$0] } ?? []
        }
    }

    package let stage: Stage
    package let cast: Cast
    package var timeout: Double
    /// Makes every request on a connection of its own.
    package var mayReuseConnections = true
    /// Whether its publishes are those that find out if any others may follow.
    var probesPushes = false
    /// Where this play's pushes arrive.
    package private(set) lazy var inbox = Inbox(tag: cast.seed["tag"].alphanumerics(12), sink: stage.sink)

    var installs: [String: Install] = [:]
    var sessions: [String: Stage.Session] = [:]
    private var heldChallenges: [String: Challenge] = [:]
    package let sockets: SocketLedger
    /// The connections of publishes whose replies wait for APNs. Closing one might cancel its work.
    var unansweredLines: [HTTPClient.Line] = []
    var serial = 0
    /// The secret that the server last accepted for each game and room.
    var acknowledged: [Scope: Bytes] = [:]
    /// The IDs and secrets that the server chose, by the terms that stand for them.
    var assigned: [String: Bytes] = [:]
    var wallet = Wallet()
    /// The last reply of each outcome that each route gave at its usual path.
    var usualReplies: [Answer: HTTPResponse] = [:]
    /// Knows what has been set up so far.
    var planner: Planner
    private var labelled: [String: Sent] = [:]
    /// The secrets that the server acknowledged, and the tokens with the install of each.
    var confidences: [(value: Bytes, owner: String?)] = []

    package init(_ stage: Stage, seed: Seed) {
        self.stage = stage
        cast = Cast(seed: seed, prefix: stage.prefix)
        timeout = stage.config.timeout
        sockets = SocketLedger(stage: stage)
        planner = Planner(stage.config.profile)
    }

    var profile: Profile { stage.config.profile }

    /// Plays a request, a replay or a race. A challenge that is refused ends its step, and is that step's exchange.
    package func exchange(_ step: Step) throws -> [Exchange] {
        if step.action == .replay {
            guard let earlier = labelled[step.values[.step] ?? ""] else { return [] }
            try takeTurn()
            return [try send(earlier, as: step)]
        }
        guard step.action != .together else { return try race(step) }
        let challenge = try challenge(for: step)
        if let ending = challenge.ending(of: step) { return ending }
        try takeTurn()
        return [try send(labelling(prepare(step, challenge: challenge)), as: step)]
    }

    private func race(_ step: Step) throws -> [Exchange] {
        var challenges: [Challenge] = []
        for request in step.steps {
            let challenge = try challenge(for: request)
            if let ending = challenge.ending(of: request) { return ending }
            challenges.append(challenge)
        }
        for _ in step.steps { try takeTurn() }
        let ready = try zip(step.steps, challenges).map { labelling(try prepare($0, challenge: $1)) }
        return try send(ready, as: step) { try stage.transport.race(ready, by: self) }
    }

    private func send(_ sent: Sent, as step: Step) throws -> Exchange {
        // A forgery that has changed nothing would be a valid write. Its judge passes over it.
        if !stage.target.allowsWrites, sent.route.writes, sent.isSoundAfterAll {
            return Exchange(sent, outcome: .unclear, stage: stage)
        }
        return try send([sent], as: step) { [try stage.transport.exchange(sent, as: step, by: self)] }[0]
    }

    /// Every request that could do harm is stopped here.
    private func send(_ requests: [Sent], as step: Step, by transmit: () throws -> [Exchange]) throws -> [Exchange] {
        if !stage.target.allowsWrites, let write = requests.first(where: { $0.route.writes && !$0.isForgery }) {
            throw PlayError.inconclusive(
                "a valid \(write.request.http.method) to the profile's '\(write.route.name)' would write to production: give --allow-writes"
            )
        }
        var start = 0.0
        let exchanges = try stage.pushGate.passing(requests, of: self) {
            start = unixTime()
            return try transmit()
        }
        return try exchanges.map { try learn(from: $0, in: step, sentAt: start) }
    }

    /// Keeps a labelled request, for a replay.
    private func labelling(_ sent: Sent) -> Sent {
        if let label = sent.step.label { labelled[label] = sent }
        return sent
    }

    /// Comes before a request is signed, so that its timestamp does not age in the queue.
    private func takeTurn() throws {
        stage.pacer.wait()
        if let error = stage.pacer.shutOut { throw error }
    }

    /// Logs in where that is due, and fetches a step's challenge. A labelled one is fetched once, and held.
    private func challenge(for step: Step) throws -> Challenge {
        try renewLogins(for: step)
        let own = profile.route(step.action)
        guard let route = step.action == .challenge ? own : own?.challenge else { return Challenge() }
        let label = step.values[.challenge]
        if let held = label.flatMap({ heldChallenges[$0] }), step.action != .challenge { return held }
        var request = Step(.challenge, step.actor, step.values.keeping(.deviceID, .appID, .appEnvironment))
        request.changes = step.changes.filter {
            step.action == .challenge || $0.shapesKey || $0.verb == .spelling
                || step.changes.has(framing: .claimed) && $0.isAboutApp
        }
        if step.action == .challenge { request.expectation = step.expectation }
        try takeTurn()
        let fetch = try send(prepare(request, on: route), as: request)
        var challenge = Challenge(
            captures: fetch.captures, cookies: fetch.newCookies)
        if let label, fetch.outcome == .accepted { heldChallenges[label] = challenge }
        challenge.fetch = fetch
        return challenge
    }

    /// An actor's cookies and captures. At first use, the profile's set-up for an install is run.
    func session(of actor: String) throws -> Stage.Session {
        try sessions[actor] ?? setUp(profile.installSetUp, from: stage.session.current, as: actor)
    }

    /// Runs a profile's set-up requests.
    func setUp(_ routes: [Route], from start: Stage.Session, as actor: String) throws -> Stage.Session {
        sessions[actor] = start
        for route in routes { try logIn(on: route, as: actor) }
        return sessions[actor] ?? start
    }

    /// A redirect counts as success, as after a login.
    private func logIn(on route: Route, as actor: String) throws {
        let step = Step(.setUp, actor)
        try takeTurn()
        let exchange = try send(prepare(step, on: route), as: step)
        guard exchange.outcome == .accepted || exchange.outcome == .unclear else {
            throw PlayError.inconclusive("the profile's set-up request \(exchange.requestLine) got: \(exchange.answer)")
        }
        sessions[actor]?.captures.merge(exchange.captures) { $1 }
    }

    /// Repeats each set-up request whose grant works once, if the step needs a new one.
    private func renewLogins(for step: Step) throws {
        for grant in profile.route(step.action)?.needs ?? [] where grant.isOnce && grant.source.action == .setUp {
            _ = try session(of: step.actor)
            if wallet.hasUnused(Claim(grant, by: step)) || step.changes.change(ofCredential: grant.name) == .again {
                continue
            }
            try logIn(on: grant.source, as: step.actor)
        }
    }

    /// What must be played before a step that the witness adds. Of the scenario's own actors it enrols none.
    package func setUp(for step: Step) -> [Step] {
        planner.setUp(for: step) { prerequisite in
            switch prerequisite {
            case .enrolment(let actor): Witness.actors.contains(actor)
            case .secret(let scope): scope.term == Witness.game || step.action.isOwnRoute
            case .grant: true
            }
        }
    }

    /// Where an install last registered for pushes.
    package func target(of actor: String) -> PushTarget? { installs[actor]?.target }

    /// Plays a step that changes the world around the server.
    package func arrange(_ step: Step) throws {
        planner.note(step, succeeded: true)
        switch step.action {
        case .wait: sockets.idle(until: Deadline(in: seconds(step.values[.seconds] ?? "")))
        case .answerPush:
            let named = PushTarget(
                environment: step.values[.environment] ?? stage.calibration.with(\.soleEnvironment),
                token: cast.expand(step.values[.token] ?? "{\(step.actor)}", as: .token).text)
            let install = installs[step.actor]
            let target = install?.target ?? named
            let delay = Double(step.values[.seconds] ?? "") ?? 0
            inbox.answer(target, with: step.pushAnswer ?? .success, after: delay, former: install?.formerTarget)
        default:
            guard let server = stage.server else {
                throw PlayError.inconclusive("only a server from --start can be restarted")
            }
            try server.restart(with: step.values[.root].flatMap(MissingRoot.init))
            sockets.forgetAll()
        }
    }

    private func seconds(_ text: String) -> Double {
        let windows = stage.config.windows
        return switch Pause(rawValue: text) {
        case .afterGone: 1.2
        case .challengeAgeing: Double(windows.challengeLifetime - 5)
        case .challengeExpired: Double(windows.challengeLifetime + 3)
        case .challengeRemainder: 5 + 3
        case .nonceRetention: Double(windows.maxSkew - stage.margin + stage.newestLead)
        case .roomNearlyIdle: Double(windows.roomIdle - 3)
        case .roomIdle: Double(windows.roomIdle + 3)
        case nil: Double(text) ?? 0
        }
    }
}
