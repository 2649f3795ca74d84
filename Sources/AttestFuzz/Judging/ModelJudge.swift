import AttestCoding
import AttestMint
import AttestProfile
import AttestRules
import AttestRunner
import AttestScenario
import AttestSystem

/// Holds every reply against all the states that a correct server could be in.
final class ModelJudge: Judge {
    /// What a play has shown, beside its ending.
    struct Record {
        var coverage = Coverage()
        var protected = 0
        var authenticated = 0
        /// The indices of the steps with nothing to act on: a socket that is not open, or a label that no request had.
        var idleSteps: [Int] = []
        /// What the model said of each request, by the index of its step.
        var rulings: [Int: [Ruling]] = [:]
        /// Whether a reply could not be searched for secrets.
        var hadUnreadableReply = false
    }

    /// A state that explains the replies to a step, and what each of its requests did there.
    private final class Fit {
        var world: World
        var effects: [Int: World.Effect] = [:]

        init(_ world: World) { self.world = world }
    }

    private static let maximumWorlds = 32
    private static let unfollowed = Ending.undecided(.unfollowed)
    private static let sidesOfPush: [Delivery.Focus] = [
        .arrivals, .signature, .claims, .topic, .content, .pushType, .headers, .priority,
    ]

    private let play: Play
    private var worlds = [World()]
    /// How many pushes the model has been told of.
    private var notedPushes = 0
    /// Nonces that came with a forged request, and for each key the highest counter that did.
    private var forgedNonces = Set<Bytes>()
    private var forgedCounters: [Bytes?: UInt32] = [:]
    /// The sockets whose credentials have been revoked, with when that was.
    private var loggedOut: [String: Deadline] = [:]
    private(set) var record = Record()

    init(_ play: Play) { self.play = play }

    private var player: Player { play.player }
    private var testbed: Testbed { player.testbed }
    private var rooms: RoomModel { RoomModel(player: player) }

    func handling(of step: Step) -> Handling {
        var handling = Handling(step.expectation)
        handling.doubtsSocket = { [self] sent in
            guard let refused = try? Exchange(Observation(sent, .assumed(.refused), Handling()), on: testbed) else {
                return true
            }
            var world = worlds[0]
            return !world.apply(SeenRequest(refused, testbed: testbed), inRace: false).ruling.mustAccept
                || step.action == .together
        }
        return handling
    }

    func foreseesRefusal(of step: Step) -> Bool { false }

    func judge(_ exchanges: [Exchange], of step: Step) throws -> [Refusal] {
        let rulings = try rule(on: exchanges, of: step)
        record.rulings[play.index] = rulings
        if exchanges.isEmpty { record.idleSteps.append(play.index) }
        return zip(exchanges, rulings).compactMap { exchange, ruling in
            guard exchange.outcome == .refused, let rule = ruling.gravestRule,
                testbed.config.exemption(for: rule) == nil
            else { return nil }
            return Refusal(exchange, rule: rule, isRaced: step.action == .together)
        }
    }

    /// A refused request changes no state of the model, so a look that meets a changed server breaks a rule.
    func judge(aside exchanges: [Exchange], of step: Step, blame: Blame?) throws {
        try rule(on: exchanges, of: step, blame: blame)
    }

    func converse(_ step: Step) throws {
        // The model listens by itself.
        guard [.send, .close, .drop].contains(step.action) else { throw Self.unfollowed }
        record.coverage.add(step, state: rooms.state(of: step.actor))
        guard player.sockets.room(of: step.actor) != nil else { return record.idleSteps.append(play.index) }
        try rooms.transmit(step)
        guard step.isMessage else { return }
        for (socket, time) in loggedOut where time.elapsed > 1 {
            try RoomJudge(player, after: step).require(Speaker(for: player).message(of: step), unheardBy: socket)
        }
    }

    func note(_ step: Step) {
        for index in worlds.indices {
            if step.action == .restart { worlds[index].restart() }
            if step.values[.seconds] == Pause.afterGone.rawValue { worlds[index].settleSilences() }
        }
    }

    func finish() throws { try rooms.confirmSilence() }

    /// Returns the ruling on each exchange.
    @discardableResult
    private func rule(on exchanges: [Exchange], of step: Step, blame: Blame? = nil) throws -> [Ruling] {
        let seen = exchanges.map { SeenRequest($0, testbed: testbed) }
        for one in seen {
            try noteChallenge(of: one, step)
            try requireAnswer(one, step)
        }
        // A race that ended at a refused challenge fetched others, which the model has not seen.
        guard seen.count < Self.orders.count, step.action != .together || seen.count == step.steps.count else {
            throw Self.unfollowed
        }
        guard !seen.isEmpty else { return [] }

        var fitting: [Fit] = []
        var firstMisfit: (any Error)?
        for start in worlds {
            for order in Self.orders[seen.count] {
                let fit = Fit(start)
                do {
                    for index in order {
                        let effect = fit.world.apply(seen[index], inRace: seen.count > 1)
                        try requireFit(effect.ruling, seen[index], step)
                        fit.effects[index] = effect
                    }
                    if !fitting.contains(where: { $0.world == fit.world }) { fitting.append(fit) }
                } catch {
                    firstMisfit = firstMisfit as? Ending ?? (error is Ending ? error : firstMisfit ?? error)
                }
            }
        }
        for (index, one) in seen.enumerated()
        where !one.route.guards.isEmpty && one.route.effect != .enrol {
            record.protected += 1
            if one.isAccepted || fitting.first?.effects[index]?.isAuthenticated == true { record.authenticated += 1 }
        }
        if let firstMisfit, fitting.isEmpty { throw firstMisfit }
        if blame == nil { record.coverage.add(step, seen[0], ruling: fitting[0].effects[0]?.ruling, before: worlds[0]) }
        worlds = fitting.map(\.world)

        let isTangled = seen.count > 1 && Self.isTangled(seen)
        let isOpaque = fitting.contains {
            $0.effects.contains {
                $1.ruling.isOpaque
                    && (seen[$0].isAccepted || seen[$0].exchange.sent.mayClose || seen[$0].route.isSigned)
            }
        }
        if isTangled || isOpaque || worlds.count > Self.maximumWorlds { throw Self.unfollowed }
        let effects = seen.indices.compactMap { fitting[0].effects[$0] }
        let deadline = Deadline(in: player.timeout)
        let publishes = seen.count { $0.step.action == .publish }
        if publishes > 0 { play.pushes.announce(exchanges) }
        for (one, effect) in zip(seen, effects) { try follow(one, step, effect, blame: blame, until: deadline) }
        // A push without a mark can be matched only when the ledger has every publish of the race.
        if publishes > 0, play.pushes.expectsPushes(ofLast: publishes) {
            if publishes > 1 { play.pushes.awaitLast(publishes, until: deadline) }
            let sides = (testbed.profile.keeps(.payloads) ? [] : [.size]) + Self.sidesOfPush
            try PushAudit(play.pushes).require(sides, ofLast: publishes)
        }
        return effects.map(\.ruling)
    }

    private func noteChallenge(of seen: SeenRequest, _ step: Step) throws {
        let fetched =
            seen.step.action == .challenge
            ? seen.exchange.captures["challenge"] : step.action == .replay ? nil : seen.exchange.sent.fetched
        guard let fetched else { return }
        // The challenge was fetched with the step's own deviceID, before any deviation.
        let isBound = testbed.profile.usage(of: .challenge)?.uses(.deviceID) == true
        let issued = World.Challenge(
            device: isBound ? seen.sent.intended(.deviceID) : nil, caller: seen.step.actor, issued: seen.now,
            isDoubtful: seen.isLiteral(.deviceID))
        if worlds[0].challenges[fetched]?.mayBeReissued(as: issued) == false {
            throw failure(
                .a1, .wrongAcceptance, seen, step, cause: "challenge-repeats", .repeatedChallenge,
                expected: "a new challenge")
        }
        for index in worlds.indices { worlds[index].issue(fetched, as: issued) }
    }

    /// Concurrent changes to addresses may take effect in another order than they were authenticated in. That does
    /// not matter where each is another install's.
    private static func isTangled(_ race: [SeenRequest]) -> Bool {
        let accepted = race.filter { $0.isAccepted && $0.step.action != .registerGame }
        let changes = race.filter { [.hold, .release].contains($0.route.effect) }
        let isApart =
            changes.count == race.count && race[0].keeps(.addresses) && Set(race.map { $0[.keyID] }).count == race.count
        return !changes.isEmpty && accepted.count > 1 && !isApart
    }

    /// What follows from a reply that fits: sockets, and play.pushes.
    private func follow(
        _ seen: SeenRequest, _ step: Step, _ effect: World.Effect, blame: Blame?, until deadline: Deadline
    ) throws {
        if seen.isAccepted, !seen.route.template.revoked.isEmpty { noteLogout(seen) }
        if seen.step.action == .connect {
            loggedOut[step.action == .replay ? step.actor : seen.step.actor] = nil
            try rooms.connected(
                seen, as: step.action == .replay ? step.actor : seen.step.actor, isRace: step.action == .together)
        }
        if effect.ruling.breaks(.r3, .r4, .m1, .s1, .s2, .s5), let nonce = seen[.nonce] { forgedNonces.insert(nonce) }
        if effect.ruling.breaks(.s1, .s2, .s5) {
            forgedCounters[seen[.keyID]] = max(forgedCounters[seen[.keyID]] ?? 0, seen.counter)
        }
        guard seen.step.action == .publish else { return }
        let options = worlds.map { world in
            seen.route.namesDevice
                ? world.recipients(named: seen.isAccepted ? seen.exchange.target : nil)
                : world.recipients(of: seen.isAccepted ? effect.published ?? [] : [])
        }
        let required = options.dropFirst().reduce(options[0].required) { $0.intersection($1.required) }
        let counted = Set(options.flatMap(\.counted))
        if seen.exchange.countsRecipients {
            let (count, expected) = (seen.exchange.recipients ?? -1, "\(required.count) recipients")
            if count > counted.count {
                throw failure(
                    .p3, .wrongDelivery, seen, step, cause: "too-many-recipients", .addressOfOtherScope,
                    expected: expected)
            }
            if count < required.count {
                let loss = required.lazy.compactMap(play.pushes.inbox.likelyCause).first?.laterLoss
                throw failure(
                    loss?.rule ?? .p4, .missingPush, seen, step, cause: loss?.cause ?? "too-few-recipients",
                    loss?.defect ?? .severalAddresses,
                    expected: expected)
            }
        }
        guard play.manner.seesPushes else { return }
        var publication = Publication(
            seen.exchange, of: step, at: play.index, required: required, allowed: Set(options.flatMap(\.allowed)))
        publication.focus = .arrivals
        publication.silenced = counted.subtracting(publication.allowed)
        publication.refusal = seen.isAccepted ? nil : effect.ruling.gravestRule ?? .p2
        publication.blame = blame
        play.pushes.add(publication)
        play.pushes.awaitLast(until: deadline)
        let arrived = play.pushes.inbox.pushes
        for index in worlds.indices {
            worlds[index].notePublish(to: counted)
            for push in arrived.dropFirst(notedPushes) { worlds[index].noteAnswer(to: push) }
        }
        notedPushes = arrived.count
    }

    /// The socket of the same actor is due nothing more. If it was opened with the revoked grant, it must get nothing.
    private func noteLogout(_ seen: SeenRequest) {
        let socket = seen.step.actor
        guard player.sockets.room(of: socket) != nil else { return }
        player.sockets.expel(socket)
        let opening = player.sockets.grants(of: socket)
        if seen.step.changes.isEmpty,
            seen.sent.grants.contains(where: {
                seen.route.template.revoked.contains($0.grant.name) && opening.contains($0.value)
            })
        {
            loggedOut[socket] = Deadline(in: 0)
        }
    }

    private func requireAnswer(_ seen: SeenRequest, _ step: Step) throws {
        if let leak = player.ledger.leak(in: seen.exchange) {
            throw failure(.g5, .leak, seen, step, cause: "leak", expected: "a reply without \(leak)")
        }
        if !seen.exchange.isReadable { record.hadUnreadableReply = true }
        if seen.exchange.outcome == .unclear {
            // An odd path may well be redirected. Anything else could be a server that has stopped serving.
            if seen.exchange.sent.mayClose || seen.step.changes.has(framing: .noUpgrade) { throw Self.unfollowed }
            throw PlayError.inconclusive("a \(seen.exchange.reply?.status ?? 0) is neither acceptance nor refusal")
        }
        guard seen.exchange.outcome == .crashed else { return }
        var world = worlds[0]
        let isValid = step.action != .together && world.apply(seen, inRace: false).ruling.mustAccept
        var crash = failure(
            .g1, seen.exchange.failure == .timedOut ? .hang : isValid ? .validCrash : .crash, seen, step, cause: nil,
            isValid ? seen.peculiarity : nil,
            expected: "an answer below 500")
        crash.lostContact = seen.exchange.lostContact
        crash.printedBefore = seen.exchange.printedBefore
        throw crash
    }

    private func requireFit(_ ruling: Ruling, _ seen: SeenRequest, _ step: Step) throws {
        var config: Config { testbed.config }
        // If the model cannot tell what was sent, its other findings may be about values that never left.
        guard !ruling.isOpaque else { return }
        guard seen.isAccepted else {
            if let status = ruling.status, seen.exchange.isRefused(otherwiseThanBy: status) {
                throw failure(.r1, .wrongReply, seen, step, cause: "status", .secondSecret, expected: "a \(status)")
            }
            guard ruling.mustAccept else { return }
            let rules: [Action: Rule] = [
                .enrol: .a11, .challenge: .a1, .registerRoom: .r1, .connect: .r3, .message: .m2,
            ]
            let hasForgedNonce = seen[.nonce].map(forgedNonces.contains) == true
            let hasOwnMAC = seen.route.has(.mac) && !seen.route.has(.secret) && !seen.route.hasProof
            let afterForgery: Rule? = !hasForgedNonce ? nil : seen.step.action == .connect ? .r7 : hasOwnMAC ? .m4 : nil
            let mayBeSpent =
                seen.route.isSigned && (hasForgedNonce || seen.counter <= forgedCounters[seen[.keyID]] ?? 0)
            let racers = worlds[0].racers
            let mayBeMixed =
                seen.route.isSigned && seen.step.changes.isEmpty && racers.count > 1
                && racers.contains(seen[.keyID] ?? [])
            let defect = seen.peculiarity ?? (mayBeMixed ? .mixedCounters : mayBeSpent ? .spendingForgery : nil)
            let rule =
                mayBeMixed
                ? .s12
                : afterForgery ?? rules[seen.step.action]
                    ?? (seen.route.isSigned ? .s10 : seen.route.has(.mac) ? .m2 : .k1)
            if config.exemption(for: rule) != nil || (seen.route.role != nil && rooms.mayHaveEnded) {
                throw Self.unfollowed
            }
            throw failure(rule, .wrongRefusal, seen, step, cause: nil, defect, expected: "acceptance")
        }
        guard !ruling.breaches.isEmpty else { return }
        let binding = ruling.breaches.filter { config.exemption(for: $0.rule) == nil }
        guard let breach = binding.first(where: { $0.rule.level == .must }) ?? binding.first else {
            throw Self.unfollowed
        }
        let isRace =
            step.action == .together && breach.isReuse
        let cause = step.action == .replay ? "replay" : breach.cause + (isRace ? "-race" : "")
        // A race's slower request may have stored its lower counter last.
        let followsRace = breach.rule == .s4 && worlds[0].racers.contains(seen[.keyID] ?? [])
        throw failure(
            isRace && [.s4, .s7].contains(breach.rule) ? .s9 : breach.rule, .wrongAcceptance, seen, step, cause: cause,
            isRace || followsRace ? breach.defect?.raced : breach.defect, expected: "a refusal (\(breach.cause))")
    }

    private func failure(
        _ rule: Rule, _ breach: Breach, _ seen: SeenRequest, _ step: Step, cause: String?, _ defect: Defect? = nil,
        expected: String
    ) -> Failure {
        Failure(
            rule, breach, seen.step, cause: cause, defect: defect,
            evidence: seen.exchange.evidence(of: step, expected: expected))
    }

    /// Every order in which a server may have taken up to four requests.
    private static let orders = (0...4).map { orders(of: Array(0..<$0)) }

    private static func orders(of items: [Int]) -> [[Int]] {
        items.count < 2
            ? [items] : items.flatMap { first in orders(of: items.filter { $0 != first }).map { [first] + $0 } }
    }
}
