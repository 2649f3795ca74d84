import AttestCoding
import AttestNet
import AttestProfile
import AttestRules
import AttestScenario
import AttestSystem

/// Holds each step of a check to its expectation.
final class ExpectationJudge: Judge {
    private let play: Play
    private let rule: Rule
    /// False where no device can enrol, or no valid request may be sent.
    private let hasControls: Bool
    /// Each challenge that the server has issued, with the actor that may be given it again.
    private var challenges: [Bytes: String?] = [:]
    /// For each nonce that a step has named, the moment at which the timestamp that it came with goes stale.
    private var nonceEnds: [String: Deadline] = [:]
    /// The first request, since the server's last reply, that it refused by closing the connection.
    private var unanswered: CheckResult.Evidence?
    /// How many of the steps that were to be refused turned out to have no defect.
    private var soundCases = 0
    /// Why a refusal that was played shows nothing.
    private var blindSpot: String?
    /// The first forgery that got a 5xx, and its step. The play goes on past it.
    fileprivate var firstCrash: (failure: Failure, index: Int)?

    init(_ play: Play, rule: Rule, hasControls: Bool) {
        self.play = play
        self.rule = rule
        self.hasControls = hasControls
    }

    private var player: Player { play.player }

    func handling(of step: Step) -> Handling { Handling(step.expectation) }

    func foreseesRefusal(of step: Step) -> Bool { step.expectation?.verdict.isWitnessed == true }

    func note(_ step: Step) {}

    func judge(_ exchanges: [Exchange], of step: Step) throws -> [Refusal] {
        let expectation = step.expectation ?? Expectation(.setUp)
        guard !exchanges.isEmpty else {
            throw Ending.undecided(.problem("the step '\(step.summary)' has nothing to send"))
        }
        if expectation.verdict.isAboutRefusal, exchanges.allSatisfy(\.sent.isSoundAfterAll) {
            soundCases += 1
            guard soundCases == play.steps.count(where: { $0.expectation?.verdict.isAboutRefusal == true }) else {
                return []
            }
            // Its control would be the same request again, which an enrolment does not survive.
            throw Ending.skipped(Skip(reason: "these changes leave the credential as it is"))
        }
        for exchange in exchanges {
            try judge(exchange, of: step, expectation)
            if exchange.sent.step.action == .publish { record(exchange, of: step, expectation.delivery) }
        }
        let accepted = exchanges.filter { $0.outcome == .accepted }
        if expectation.verdict == .atMostOne, accepted.count > 1 {
            let got = "\(accepted.count) of \(exchanges.count) accepted"
            throw failure(.wrongAcceptance, accepted[1].evidence(of: step, expected: "one accepted at most", got: got))
        }
        return exchanges.filter { expectation.verdict.isWitnessed && $0.outcome == .refused }.map {
            Refusal($0, rule: rule, isRaced: step.action == .together)
        }
    }

    func judge(aside exchanges: [Exchange], of step: Step, blame: Blame?) throws {
        for exchange in exchanges where exchange.sent.step.action == step.action {
            let outcome = exchange.outcome
            // On a relay every publish brings a push, which must not be taken for a refused one's.
            if exchange.sent.route.effect == .publish {
                record(exchange, of: step, outcome == .accepted ? step.expectation?.delivery : nil, blame: blame)
            }
            switch (step.expectation?.verdict, outcome) {
            case (.refused, .accepted):
                throw failure(.wrongAcceptance, exchange.evidence(of: step, expected: "a refusal"))
            case (.accepted, .refused):
                throw failure(.wrongRefusal, exchange.evidence(of: step, expected: "acceptance"))
            default: break
            }
        }
    }

    /// A barrier that does not come leaves the check inconclusive. A message that comes before it fails the check.
    func converse(_ step: Step) throws {
        guard [.receive, .awaitClose, .hearNothing].contains(step.action) else {
            try Speaker(for: player).transmit(step)
            return try RoomJudge(player, after: step).requireTrueAuthor()
        }
        guard player.sockets[step.actor] != nil else { throw Ending.undecided(.problem("\(step.actor) has no socket")) }
        let sends = play.steps.filter { $0.action == .send }
        let rooms = RoomJudge(player, after: sends.first { !$0.changes.isEmpty } ?? sends.first ?? step)
        let wanted = Speaker(for: player).message(of: step)
        let isStrict = step.expectation?.isStrict == true
        if step.action == .hearNothing {
            return try step.values[.text] == nil
                ? rooms.requireUnheard(by: step.actor) : rooms.require(wanted, unheardBy: step.actor)
        }
        if step.expectation?.verdict == .either {
            _ = player.sockets.next(at: step.actor, wanted: wanted, until: Deadline(in: 0.05))
            return
        }
        if step.action == .awaitClose { return try rooms.expectClose(of: step.actor) }
        do {
            try rooms.expect(wanted, at: step.actor, rule: rule, isStrict: isStrict)
        } catch let failure as Failure {
            let isBarrier = step.expectation?.verdict != .accepted || isStrict
            if failure.breach == .missingMessage, isBarrier {
                throw Ending.undecided(.missingMessage, failure.evidence)
            }
            // Beside a strict client, whether the right message comes is another check's business.
            if !isStrict || player.sockets.flaw(at: step.actor) != nil { throw failure }
        }
    }

    func finish() throws {
        let verdicts = play.steps.compactMap(\.expectation?.verdict)
        if let blindSpot = blindSpot ?? play.trespasses.blindSpot {
            throw Ending.skipped(Skip(reason: blindSpot, bearing: .assumption))
        }
        guard hasControls else { throw Ending.unconfirmed }
        guard let witness = play.witness, !witness.hasLooked, verdicts.contains(.unapplied) else { return }
        let reason = Trace.caveat(for: witness.unseen) ?? "the server refused none of the requests that it is about"
        throw Ending.skipped(.byServer(reason))
    }

    // MARK: Replies

    private func failure(_ breach: Breach, _ evidence: CheckResult.Evidence, reason: String? = nil) -> Failure {
        var failure = Failure(rule, breach, play.steps[min(play.index, play.steps.count - 1)], evidence: evidence)
        failure.reason = reason
        return failure
    }

    private func judge(_ exchange: Exchange, of step: Step, _ expectation: Expectation) throws {
        // A refused challenge stands for its step only where it carried what the check is about.
        let carriedDefect =
            step.values[.deviceID] != nil || step.changes.has(framing: .claimed)
            || player.testbed.deployment.server?.lacksRoot == true
            || (player.profile.route(of: step)?.isAnnounced == true && step.changes.contains { $0.verb == .signedOver })
        let isFetch =
            exchange.sent.step.action == .challenge && !carriedDefect
            && ![step].flattened.contains { $0.action == .challenge }
        let verdict = isFetch ? .setUp : expectation.verdict
        func evidence(expected: String? = nil, got: String? = nil) -> CheckResult.Evidence {
            exchange.evidence(of: step, expected: expected ?? verdict.demand, got: got)
        }
        // After trouble with APNs, a publish that hangs or fails has lost its push like any other (D8).
        if expectation.delivery != nil, exchange.outcome == .crashed,
            let trouble = player.inbox.pushes.first(where: \.answer.isTrouble)
        {
            var loss = evidence(expected: "acceptance, and a push")
            loss.sent += ", after \(trouble.fate)"
            play.attempt.lostContact = false
            throw failure(.missingPush, loss)
        }
        if exchange.wasUnsent, let unanswered {
            throw failure(.crash, unanswered, reason: "the server closed the connection, and then could not be reached")
        }
        unanswered = exchange.reply == nil ? unanswered ?? evidence(expected: "a server that stays up") : nil
        if exchange.reply?.status == 411, step.changes.has(framing: .chunked) {
            throw Ending.skipped(.byServer("the server answers 411 to a body in chunks, as HTTP allows"))
        }
        if verdict == .setUp, exchange.outcome == .refused, step.changes.contains(where: { $0.place == .member }) {
            throw Ending.skipped(.byServer("the server refuses an unknown field, as the protocol allows"))
        }
        if verdict == .setUp, exchange.outcome == .refused, expectation.isPremise, step.action == .connect {
            throw Ending.skipped(.byServer("the room takes no second socket of one author"))
        }
        if verdict == .setUp, exchange.outcome != .accepted, expectation.isPremise, step.action == .enrol {
            throw Ending.skipped(.failedPremise)
        }
        // A route that crashes on its control too says nothing about the defect.
        if verdict == .control, exchange.outcome == .crashed, exchange.reply != nil, firstCrash.take() != nil {
            throw Ending.undecided(.controlCrashed, evidence())
        }
        if verdict == .setUp || verdict == .control, exchange.outcome != .accepted {
            throw Ending.undecided(verdict == .setUp ? .setUpRefused : .controlRefused, evidence())
        }
        if expectation.isPremise, exchange.outcome == .crashed || (verdict == .refused && exchange.outcome == .accepted)
        {
            throw Ending.skipped(.failedPremise)
        }
        switch exchange.outcome {
        case .crashed:
            if exchange.wasUnsent { throw Ending.undecided(.unreachable, evidence()) }
            let isValid = verdict == .accepted || verdict == .unseen
            var crash = failure(isValid ? .validCrash : .crash, evidence())
            crash.printedBefore = exchange.printedBefore
            // One of the later cases may be accepted, which is worse.
            guard verdict.isAboutRefusal, exchange.reply != nil, !play.manner.stopsAtCrash else { throw crash }
            firstCrash = firstCrash ?? (crash, play.index)
        case .unclear where verdict == .either || verdict == .unapplied: break
        case .unclear, .throttled: throw Ending.undecided(.unclearReply, evidence())
        case .accepted:
            if verdict == .refused, hasOutlivedNonce(exchange.sent) { throw Ending.undecided(.nonceOutlived) }
            if verdict == .refused { throw failure(.wrongAcceptance, evidence()) }
            noteNonce(of: exchange.sent)
            if try isReissued(in: exchange, mustBeNew: verdict == .unseen), verdict == .unseen {
                let got = "one that was spent, or that another caller has"
                throw failure(.wrongReply, evidence(expected: "a new challenge", got: got))
            }
            let rooms = RoomJudge(player, after: step)
            if expectation.isStrict {
                try rooms.requireValidUpgrade(exchange)
            } else if step.action == .connect, rule == .l4, verdict == .accepted {
                try rooms.requireAcceptValue(exchange)
            }
        case .refused:
            blindSpot = blindSpot ?? blindSpot(in: exchange)
            if !hasControls, seemsUnrouted(exchange) { throw Ending.undecided(.unrouted, evidence()) }
            if verdict == .accepted || verdict == .unseen { throw failure(.wrongRefusal, evidence()) }
            if let status = expectation.status, player.profile.keeps(.registrations),
                exchange.isRefused(otherwiseThanBy: status)
            {
                throw failure(.wrongReply, evidence(expected: "a \(status)"))
            }
        }
        guard expectation.isDiscreet else { return }
        let discretion = "a reply that gives nothing away"
        if let leak = player.ledger.leak(in: exchange) {
            throw failure(.leak, evidence(expected: discretion, got: "\(leak), in \(exchange.answer)"))
        }
        if !exchange.isReadable { throw Ending.undecided(.unreadableReply, evidence(expected: discretion)) }
    }

    private func blindSpot(in refusal: Exchange) -> String? {
        if refusal.sent.changes.has(.systemRoot), player.testbed.deployment.server?.hasReadSystemRoots == false {
            return "the server has not read SSL_CERT_FILE, where the decoy root is"
        }
        guard refusal.basis == .catchAll(mayBeRoute: true) else { return nil }
        let effects = Trace.all(of: refusal.sent.step.action, in: player.profile).filter(\.isEffect)
        return effects.contains { play.manner.sight?.sees($0) == true }
            ? nil : "a path that does not exist is answered as the route is, and the route has no witness"
    }

    /// Whether a nonce came again, with a new timestamp, after its first timestamp had gone stale. A server need not
    /// remember it for longer, and many steps over a slow link can take that long.
    private func hasOutlivedNonce(_ sent: Sent) -> Bool {
        guard let nonce = sent.step.values[.nonce], sent[.timestamp] != nil else { return false }
        return nonceEnds[nonce]?.hasPassed == true && sent.step.values[.timestamp] == nil
    }

    /// Notes when the timestamp that first came with a named nonce goes stale.
    private func noteNonce(of sent: Sent) {
        guard let nonce = sent.step.values[.nonce], sent[.timestamp] != nil, nonceEnds[nonce] == nil else { return }
        let facts = player.testbed.facts
        let lead = sent.step.values[.timestamp] == "{newest}" ? facts.newestLead : 0
        nonceEnds[nonce] = Deadline(in: Double(facts.config.windows.maxSkew + lead))
    }

    /// Whether the exchange got a challenge that is spent, or is another caller's.
    private func isReissued(in exchange: Exchange, mustBeNew: Bool) throws -> Bool {
        let step = exchange.sent.step
        if step.action == .enrol, let spent = exchange.value(.challenge) { challenges[spent] = .some(nil) }
        guard step.action == .challenge, let challenge = exchange.captures["challenge"] else { return false }
        guard let caller = challenges.updateValue(step.actor, forKey: challenge) else { return false }
        if caller == step.actor, !mustBeNew {
            throw Ending.skipped(.byServer("the server gives a caller its unspent challenge again, as it may"))
        }
        return caller != step.actor
    }

    /// With no control to show that the route is there, a mistyped path would pass for a refusal.
    private func seemsUnrouted(_ exchange: Exchange) -> Bool {
        let step = exchange.sent.step
        let isAnonymous = step.changes.contains { change in
            if case .credential(_, .forged(.missing)) = change { true } else { change == .unsigned }
        }
        guard step.action == .enrol || isAnonymous, let reply = exchange.reply else { return false }
        return [404, 405].contains(reply.status)
            && player.profile.declaredOutcome(of: reply, to: exchange.sent.route.template) == nil
    }

    // MARK: Pushes

    /// Keeps a publish until the pushes are audited, and waits for those that it must bring.
    private func record(_ exchange: Exchange, of step: Step, _ delivery: Delivery?, blame: Blame? = nil) {
        let ledger = player.ledger
        let sent = exchange.sent
        func targets(_ installs: [String]) -> Set<PushTarget> {
            guard sent.route.namesDevice else { return Set(installs.compactMap { ledger.installs[$0]?.target }) }
            return installs.isEmpty ? [] : Set(exchange.targets)
        }
        let holders = sent.route.namesDevice ? [sent.step.actor] : ledger.holders(reachedBy: sent.step)
        let isFree = (delivery == nil || delivery?.focus == .size) && exchange.outcome == .accepted
        var publication = Publication(
            exchange, of: step, at: play.index, required: targets(delivery?.installs ?? []),
            allowed: isFree ? targets(holders) : [])
        publication.focus = delivery?.focus
        publication.blame = blame
        for (term, address) in zip(sent.step.addresses, sent.addresses) {
            guard let payload = sent.composer.payloads[address.address] else { continue }
            let holders = ledger.holders(reachedBy: Step(.publish, "", sent.step.values, to: [term]))
            for target in targets(holders) { publication.payloads[target, default: []].append(payload.text) }
        }
        play.pushes.add(publication)
        play.pushes.awaitLast(until: Deadline(in: player.timeout))
    }
}

extension Expectation.Verdict {
    /// What a report gives as expected.
    fileprivate var demand: String {
        switch self {
        case .refused, .atMostOne: "a refusal"
        case .either, .unapplied: "an answer below 500"
        case .setUp, .control, .accepted, .unseen: "acceptance"
        }
    }
}

extension Testbed {
    /// Plays a check's steps once, judged by their expectations.
    func attempt(_ check: Check, _ given: Play.Manner = Play.Manner(), hasControls: Bool = true) -> Attempt {
        var manner = given
        // A check with a premise varies a refusal whose effects another check looks for.
        manner.witnessesSparingly = check.hasPremise
        manner.looksLate = [.foreignRoot, .forgedAssertion, .wrongKey, .unissuedCredential].contains(check.defect)
        manner.yieldsToLimit =
            check.steps.count > 40 && (check.rule.level == .should || check.rule == .g1 && check.steps.count > 80)
        var (attempt, judge) = Play.run(check.steps, on: self, manner) {
            ExpectationJudge($0, rule: check.rule, hasControls: hasControls)
        }
        if let (crash, index) = judge.take()?.firstCrash, attempt.ending.failure == nil || attempt.ending.mayBeChance {
            attempt.ending = .failed(crash)
            attempt.stepIndex = index
        }
        return attempt
    }
}
