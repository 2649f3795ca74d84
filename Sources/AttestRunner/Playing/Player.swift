import AttestCoding
import AttestCrypto
import AttestNet
import AttestProfile
import AttestScenario
import AttestSystem

/// Sends the steps of one scenario, with the logins and challenges that they imply. It judges nothing, and sees no
/// expectation.
package final class Player {
    package let testbed: Testbed
    package let ledger: Ledger
    package let sockets: SocketLedger
    let terms: Terms
    package var timeout: Double
    /// False makes every request on a connection of its own.
    package var mayReuseConnections = true
    /// Whether its publishes are those that find out if any others may follow.
    var probesPushes = false
    /// Whether its steps are so many, and matter so little, that a rate limit ends them.
    var yieldsToLimit = false
    /// The last request that the server may have read.
    private(set) var lastSent: Exchange?
    /// Where this play's pushes arrive.
    package private(set) lazy var inbox = Inbox(tag: terms.tag, sink: deployment.sink)

    private var heldChallenges: [String: Challenge] = [:]
    private var labelled: [String: Sent] = [:]
    /// The connections of publishes whose replies wait for APNs. Closing one might cancel its work.
    private var unansweredLines: [HTTPClient.Line] = []

    package init(_ testbed: Testbed, seed: Seed) {
        self.testbed = testbed
        timeout = testbed.config.timeout
        ledger = Ledger(testbed.profile)
        sockets = SocketLedger(testbed: testbed)
        terms = Terms(
            cast: Cast(seed: seed, prefix: testbed.deployment.prefix), facts: testbed.facts, ledger: ledger,
            messageKey: testbed.config.messageKey ?? testbed.deployment.keys.messageKey)
    }

    private var deployment: Deployment { testbed.deployment }
    private var maker: RequestMaker { RequestMaker(testbed: testbed, terms: terms) }
    var profile: Profile { testbed.profile }

    /// Plays a request, a replay or a race. A challenge that is refused ends its step, and is that step's exchange.
    package func exchange(_ expected: Step, _ handling: Handling = Handling()) throws -> [Exchange] {
        let step = expected.withoutExpectation
        if step.action == .replay {
            guard let earlier = labelled[step.values[.step] ?? ""] else { return [] }
            try takeTurn()
            return try send([earlier], as: step, handling)
        }
        let requests = step.action == .together ? step.steps : [step]
        var challenges: [Challenge] = []
        for request in requests {
            let isRacedFetch = step.action == .together && request.action == .challenge
            let challenge = isRacedFetch ? Challenge() : try challenge(for: request, handling)
            if !isRacedFetch, let ending = challenge.ending(of: request) { return ending }
            challenges.append(challenge)
        }
        for _ in requests { try takeTurn() }
        let ready = try zip(requests, challenges).map { try prepare($0, challenge: $1, mayClose: handling.mayClose) }
        return try send(ready, as: step, handling)
    }

    /// `route` is for those that no step can name.
    func prepare(_ step: Step, on route: Route? = nil, challenge: Challenge = Challenge(), mayClose: Bool = false)
        throws
        -> Sent
    {
        // A held challenge serves a new request, which is like the one that it was fetched for.
        let announced = challenge.fetch == nil ? nil : challenge.subject
        let draft = try announced ?? draft(step, on: route, mark: challenge.subject?.mark)
        let sent = try maker.sign(draft, answering: challenge, mayClose: mayClose)
        if sent.route.givesTarget, let token = sent.intended(.token) { inbox.watch(token: token.text) }
        sent.listedTokens.forEach(inbox.watch)
        if let label = step.label { labelled[label] = sent }
        return sent
    }

    private func draft(_ step: Step, on route: Route? = nil, mark: String? = nil) throws -> RequestMaker.Draft {
        try maker.draft(step, on: route, mark: mark) { try session(of: step.actor) }
    }

    /// Every request that could do harm is stopped here. `step` is the request's own, or its race or replay.
    private func send(_ requests: [Sent], as step: Step, _ handling: Handling) throws -> [Exchange] {
        if !testbed.facts.reach.allowsWrites, let write = requests.first(where: { $0.route.writes && !$0.isForgery }) {
            // A forgery that has changed nothing is passed over by its judge.
            guard !write.isSoundAfterAll else {
                return [try Exchange(Observation(write, .assumed(.unclear), handling), on: testbed)]
            }
            throw PlayError.inconclusive(
                "a valid \(write.request.http.method) to the profile's '\(write.route.name)' would write to production: give --allow-writes"
            )
        }
        for request in requests { sockets.vacateRole(for: request) }
        // What works once must do so across connections, and so across a server's workers.
        let isSecondUse = step.action == .replay || (handling.soundness == .defective && step.mayReuseValue)
        let dispatch = Dispatch(
            timeout: timeout, mayReuseConnections: mayReuseConnections && !isSecondUse,
            isDefective: handling.soundness == .defective,
            inbox: inbox, seed: terms.cast.seed)
        let printed = deployment.watch?.printed ?? 0
        let exchanges = try deployment.pushGate.passing(requests, of: self) {
            let start = unixTime()
            let responses =
                step.action == .together
                ? try deployment.transport.race(requests, dispatch)
                : [try deployment.transport.send(requests[0], dispatch)]
            for case .awaitingAPNs(let line) in responses { unansweredLines.append(line) }
            return try zip(requests, responses).map {
                try Exchange(Observer(player: self).observe($0, $1, handling, since: start), on: testbed)
            }
        }
        for exchange in exchanges {
            exchange.printedBefore = printed
            try learn(from: exchange, as: step.action == .together ? exchange.sent.step.actor : step.actor)
        }
        let lags = exchanges.filter { $0.outcome == .accepted }.map { testbed.facts.habits.lag(after: $0.sent.route) }
        if let lag = lags.max(), lag > 0 { Deadline(in: lag).sleep() }
        return exchanges
    }

    private func learn(from exchange: Exchange, as actor: String) throws {
        deployment.observer?(exchange)
        let route = exchange.sent.route
        if exchange.reply != nil { deployment.watch?.noteAnswer(toRequestAt: exchange.printedBefore) }
        if !exchange.wasUnsent { lastSent = exchange }
        if exchange.outcome == .throttled {
            if yieldsToLimit, exchange.reply?.status == 429, exchange.reply?.retryAfter ?? .infinity > 2 {
                throw PlayError.stretched
            }
            throw deployment.pacer.noteThrottling(exchange.reply, quoted: exchange.answer, on: route.name)
        }
        deployment.pacer.noteAnswer(on: route.name)
        if let missing = exchange.missingCapture {
            throw PlayError.inconclusive(
                "the reply to \(exchange.requestLine) holds no '\(missing)' where the profile looks for it. Is this the right server? It was: \(exchange.answer)"
            )
        }
        deployment.secrets.keep(route.template.grantedNames.compactMap { exchange.captures[$0] })
        sockets.add(exchange, as: actor)
        ledger.record(exchange)
    }

    /// Comes before a request is signed, so that its timestamp does not age in the queue.
    private func takeTurn() throws {
        if yieldsToLimit, deployment.pacer.isSlowedByLimit { throw PlayError.stretched }
        deployment.pacer.wait()
        if let error = deployment.pacer.shutOut { throw error }
    }

    /// Logs in where that is due, and fetches a step's challenge. A labelled one is fetched once, and held.
    private func challenge(for step: Step, _ handling: Handling) throws -> Challenge {
        try renewLogins(for: step)
        let own = profile.route(of: step)
        guard let route = step.action == .challenge ? own : own?.challenge else { return Challenge() }
        let label = step.values[.challenge]
        if let held = label.flatMap({ heldChallenges[$0] }), step.action != .challenge { return held }
        var request = Step(.challenge, step.actor, step.values.keeping(.deviceID, .appID, .appEnvironment))
        request.changes = step.changes.filter {
            step.action == .challenge || $0.shapesKey || $0.verb == .spelling
                || step.changes.has(framing: .claimed) && $0.isAboutApp
        }
        let subject = own?.isAnnounced == true ? try draft(step) : nil
        let fetch = try sendImplied(
            request, on: route, step.action == .challenge ? handling : Handling(),
            telling: subject.map(maker.announcement) ?? [:])
        var challenge = Challenge(captures: fetch.captures, cookies: fetch.newCookies, subject: subject)
        if let label, fetch.outcome == .accepted { heldChallenges[label] = challenge }
        challenge.fetch = fetch
        return challenge
    }

    private func sendImplied(
        _ step: Step, on route: Route, _ handling: Handling = Handling(), telling values: [String: Bytes] = [:]
    ) throws -> Exchange {
        try takeTurn()
        let sent = try prepare(step, on: route, challenge: Challenge(captures: values), mayClose: handling.mayClose)
        return try send([sent], as: step, handling)[0]
    }

    /// An actor's cookies and captures. At first use, the profile's set-up for an install is run.
    private func session(of actor: String) throws -> Session {
        if let known = ledger.sessions[actor] { return known }
        ledger.sessions[actor] = deployment.session.current
        return try logIn(on: profile.installSetUp, as: actor)
    }

    /// Sends a profile's set-up requests, and returns what they leave.
    @discardableResult
    func logIn(on routes: [Route], as actor: String) throws -> Session {
        ledger.sessions[actor] = ledger.sessions[actor] ?? Session()
        for route in routes {
            let exchange = try sendImplied(Step(.setUp, actor), on: route)
            guard exchange.isSuccess else {
                throw PlayError.inconclusive(
                    "the profile's set-up request \(exchange.requestLine) got: \(exchange.answer)")
            }
        }
        return ledger.sessions[actor] ?? Session()
    }

    /// Repeats each set-up request whose grant is spent or revoked, if the step needs a new one.
    private func renewLogins(for step: Step) throws {
        if let owner = step.borrowing?.owner { _ = try session(of: owner) }
        for grant in profile.route(of: step)?.needs ?? [] where grant.source.action == .setUp {
            let claim = Claim(grant, by: step)
            if grant.isOnce { _ = try session(of: step.actor) }
            let isGone = ledger.wallet.isRevoked(claim) || (grant.isOnce && !ledger.wallet.hasUnused(claim))
            if isGone, step.changes.change(ofCredential: grant.name)?.sendsEarlier != true {
                try logIn(on: [grant.source], as: step.actor)
            }
        }
    }
}
