import AttestCoding
import AttestMint
import AttestProfile
import AttestRules
import AttestRunner
import AttestScenario
import AttestSystem

/// Plays a scenario, and holds every reply against all the states that a correct server could be in.
final class Oracle {
    /// The model can say no more about this scenario.
    struct Blind: Error {}

    /// A state that explains the replies to a step, and what each of its requests did there.
    private final class Fit {
        var world: World
        var effects: [Int: World.Effect] = [:]

        init(_ world: World) { self.world = world }
    }

    private static let maximumWorlds = 32

    let player: Player
    private let seesPushes: Bool
    /// Nil if refusals are not looked into.
    let witness: Witness?
    private var worlds = [World()]
    private var pushes: PushLedger<PublishNote>
    /// How many pushes the model has been told of.
    private var notedPushes = 0
    var play = Play()
    private var index = 0
    /// Nonces that came with a forged connect or message.
    private var forgedNonces = Set<Bytes>()

    var testbed: Testbed { player.testbed }

    init(_ player: Player, seesPushes: Bool, sight: Sight?) {
        self.player = player
        self.seesPushes = seesPushes
        witness = sight.map { Witness(of: player, sight: $0) }
        pushes = PushLedger(inbox: player.inbox)
    }

    /// Throws only what makes the scenario start over. With `grace` it waits that long for pushes that should not come.
    func run(_ steps: [Step], grace: Double = 0) throws -> Play {
        defer { sockets.forgetAll() }
        do {
            for step in steps where !Interrupt.isRequested {
                if try !perform(step) { play.unjudged.append(index + 1) }
                index += 1
            }
            try confirmSilence()
            try finishWitnessing()
            if grace > 0, !pushes.isEmpty { Deadline(in: grace).sleep() }
            try pushes.audit(.all, on: testbed)
        } catch var failure as Failure {
            failure.stepIndex = index
            failure.isLate = grace > 0
            failure.wasWitnessed = witness != nil
            play.failure = failure
        } catch PlayError.inconclusive(let cause) {
            play.problem = cause
        } catch is Blind {
            // What was judged so far stands, but a push that comes now could be anyone's.
            pushes = PushLedger(inbox: player.inbox)
            play.blindAt = index < steps.count ? index : nil
            play.unjudged += steps.indices.dropFirst(index + 1).map { $0 + 1 }
        }
        if !pushes.isEmpty, play.failure == nil, play.problem == nil { play.pushes = pushes }
        return play
    }

    /// Returns false for a step with nothing to act on: a socket that is not open, or a label that no request had.
    func perform(_ step: Step) throws -> Bool {
        switch step.action {
        case .send, .close, .drop:
            play.coverage.add(step, state: state(of: step.actor))
            guard sockets.room(of: step.actor) != nil else { return false }
            try transmit(step)
        case .answerPush, .wait:
            try Surroundings(of: player).arrange(step)
            if step.values[.seconds] == Pause.afterGone.rawValue {
                for index in worlds.indices { worlds[index].settleSilences() }
            }
        case .restart:
            try Surroundings(of: player).arrange(step)
            for index in worlds.indices { worlds[index].restart() }
        case .receive, .awaitClose, .hearNothing: throw Blind()
        default:
            let exchanges = try player.exchange(step)
            let rulings = try judge(exchanges, of: step)
            play.rulings[index] = rulings
            try look(after: step, exchanges, rulings)
            return !exchanges.isEmpty
        }
        witness?.observe(step)
        return true
    }

    /// Returns the ruling on each exchange. `blame` is set for the witness's look.
    @discardableResult
    func judge(_ exchanges: [Exchange], of step: Step, blame: Blame? = nil) throws -> [Ruling] {
        let seen = exchanges.map { SeenRequest($0, testbed: testbed) }
        for one in seen {
            try requireAnswer(one, step)
            let fetched =
                one.step.action == .challenge
                ? one.exchange.captures["challenge"] : step.action == .replay ? nil : one.exchange.sent.fetched
            guard let fetched else { continue }
            // The challenge was fetched with the step's own deviceID, before any deviation.
            let isBound = testbed.profile.usage(of: .challenge)?.uses(.deviceID) == true
            let issued = World.Challenge(
                device: isBound ? one.sent.intended(.deviceID) : nil, caller: one.step.actor, issued: one.now,
                isDoubtful: one.isLiteral(.deviceID))
            if worlds[0].challenges[fetched]?.mayBeReissued(as: issued) == false {
                throw failure(.a1, .wrongAcceptance, one, step, cause: "challenge-repeats", expected: "a new challenge")
            }
            for index in worlds.indices { worlds[index].issue(fetched, as: issued) }
        }
        // A race that ended at a refused challenge fetched others, which the model has not seen.
        guard seen.count < Self.orders.count, step.action != .together || seen.count == step.steps.count else {
            throw Blind()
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
                    firstMisfit = firstMisfit as? Blind ?? (error is Blind ? error : firstMisfit ?? error)
                }
            }
        }
        for (index, one) in seen.enumerated()
        where !one.route.guards.isEmpty && one.route.effect != .enrol {
            play.protected += 1
            if one.isAccepted || fitting.first?.effects[index]?.isAuthenticated == true { play.authenticated += 1 }
        }
        if let firstMisfit, fitting.isEmpty { throw firstMisfit }
        if blame == nil { play.coverage.add(step, seen[0], ruling: fitting[0].effects[0]?.ruling, before: worlds[0]) }
        worlds = fitting.map(\.world)

        let isTangled = seen.count > 1 && Self.isTangled(seen)
        let isOpaque = fitting.contains {
            $0.effects.contains {
                $1.ruling.isOpaque
                    && (seen[$0].isAccepted || seen[$0].exchange.sent.mayClose || seen[$0].route.isSigned)
            }
        }
        if isTangled || isOpaque || worlds.count > Self.maximumWorlds { throw Blind() }
        let effects = seen.indices.compactMap { fitting[0].effects[$0] }
        let deadline = Deadline(in: player.timeout)
        let publishes = seen.count { $0.step.action == .publish }
        if publishes > 0 { pushes.announce(exchanges) }
        for (one, effect) in zip(seen, effects) { try follow(one, step, effect, blame: blame, until: deadline) }
        // A push without a mark can be matched only when the ledger has every publish of the race.
        if publishes > 0, pushes.expectsPushes(ofLast: publishes) {
            if publishes > 1 { pushes.awaitLast(publishes, until: deadline) }
            try pushes.audit(.last(publishes), on: testbed)
        }
        return effects.map(\.ruling)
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

    /// What follows from a reply that fits: sockets, and pushes.
    private func follow(
        _ seen: SeenRequest, _ step: Step, _ effect: World.Effect, blame: Blame?, until deadline: Deadline
    ) throws {
        if seen.step.action == .connect {
            try connected(
                seen, as: step.action == .replay ? step.actor : seen.step.actor, isRace: step.action == .together)
        }
        if effect.ruling.breaks(.r3, .r4, .m1), let nonce = seen[.nonce] { forgedNonces.insert(nonce) }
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
                throw failure(.p3, .wrongDelivery, seen, step, cause: "too-many-recipients", expected: expected)
            }
            if count < required.count {
                let loss = required.lazy.compactMap(pushes.inbox.likelyCause).first.flatMap(Loss.init)
                throw failure(
                    loss?.rule ?? .p4, .missingDelivery, seen, step, cause: loss?.cause ?? "too-few-recipients",
                    expected: expected)
            }
        }
        guard seesPushes else { return }
        let publication = Publication(seen.exchange, required: required, allowed: Set(options.flatMap(\.allowed)))
        let note = PublishNote(
            step: seen.step, silenced: counted.subtracting(publication.allowed),
            refusal: seen.isAccepted ? nil : effect.ruling.gravestRule ?? .p2, status: seen.exchange.reply?.status,
            blame: blame)
        pushes.add(publication, note: note)
        pushes.awaitLast(until: deadline)
        let arrived = pushes.inbox.pushes
        for index in worlds.indices {
            worlds[index].notePublish(to: counted)
            for push in arrived.dropFirst(notedPushes) { worlds[index].noteAnswer(to: push) }
        }
        notedPushes = arrived.count
    }

    private func requireAnswer(_ seen: SeenRequest, _ step: Step) throws {
        if let leak = player.ledger.leak(in: seen.exchange) {
            throw failure(.g5, .leak, seen, step, cause: "leak", expected: "a reply without \(leak)")
        }
        if !seen.exchange.isReadable { play.hadUnreadableReply = true }
        if seen.exchange.outcome == .unclear {
            // An odd path may well be redirected. Anything else could be a server that has stopped serving.
            if seen.exchange.sent.mayClose || seen.step.changes.has(framing: .noUpgrade) { throw Blind() }
            throw PlayError.inconclusive("a \(seen.exchange.reply?.status ?? 0) is neither acceptance nor refusal")
        }
        guard seen.exchange.outcome == .crashed else { return }
        var crash = failure(
            .g1, seen.exchange.failure == .timedOut ? .hang : .crash, seen, step, cause: nil,
            expected: "an answer below 500")
        crash.lostContact = seen.exchange.lostContact
        throw crash
    }

    private func requireFit(_ ruling: Ruling, _ seen: SeenRequest, _ step: Step) throws {
        var config: Config { testbed.config }
        // If the model cannot tell what was sent, its other findings may be about values that never left.
        guard !ruling.isOpaque else { return }
        guard seen.isAccepted else {
            if let status = ruling.status, seen.exchange.isRefused(otherwiseThanBy: status) {
                throw failure(.r1, .wrongRefusal, seen, step, cause: "status", expected: "a \(status)")
            }
            guard ruling.mustAccept else { return }
            let rules: [Action: Rule] = [
                .enrol: .a11, .challenge: .a1, .registerRoom: .r1, .connect: .r3, .message: .m2,
            ]
            let afterForgery: [Action: Rule] =
                seen[.nonce].map(forgedNonces.contains) == true ? [.connect: .r7, .message: .m4] : [:]
            let rule =
                afterForgery[seen.step.action] ?? rules[seen.step.action]
                ?? (seen.route.isSigned ? .s10 : seen.route.has(.mac) ? .m2 : .k1)
            if config.exemption(for: rule) != nil { throw Blind() }
            throw failure(rule, .wrongRefusal, seen, step, cause: nil, expected: "acceptance")
        }
        guard !ruling.breaches.isEmpty else { return }
        let binding = ruling.breaches.filter { config.exemption(for: $0.rule) == nil }
        guard let breach = binding.first(where: { $0.rule.level == .must }) ?? binding.first else { throw Blind() }
        let isRace =
            step.action == .together && breach.isReuse
        let cause = step.action == .replay ? "replay" : breach.cause + (isRace ? "-race" : "")
        throw failure(
            isRace && [.s4, .s7].contains(breach.rule) ? .s9 : breach.rule, .wrongAcceptance, seen, step, cause: cause,
            expected: "a refusal (\(breach.cause))")
    }

    private func failure(
        _ rule: Rule, _ kind: Failure.Kind, _ seen: SeenRequest, _ step: Step, cause: String?, expected: String
    ) -> Failure {
        Failure(rule, kind, seen.step, cause: cause, evidence: seen.exchange.evidence(of: step, expected: expected))
    }

    /// Every order in which a server may have taken up to four requests.
    private static let orders = (0...4).map { orders(of: Array(0..<$0)) }

    private static func orders(of items: [Int]) -> [[Int]] {
        items.count < 2
            ? [items] : items.flatMap { first in orders(of: items.filter { $0 != first }).map { [first] + $0 } }
    }
}
