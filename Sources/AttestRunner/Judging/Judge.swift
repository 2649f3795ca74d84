import AttestCoding
import AttestScenario
import AttestSystem

/// Walks a check's steps until one is not as expected.
final class Judge {
    /// What a judge has to work with.
    struct Means: Sendable {
        var seesPushes = false
        var probesPushes = false
        /// False where no device can enrol, or no valid request may be sent.
        var hasControls = true
        /// Nil if refusals are not witnessed at all.
        var sight: Sight?
    }

    let check: Check
    let player: Player
    let means: Means
    let witness: Witness
    /// Whether to pause after each connect.
    private let isPatient: Bool
    var attempt: Attempt
    /// Each challenge that the server has issued, with the actor that may be given it again.
    var challenges: [Bytes: String?] = [:]
    /// For each nonce that a step has named, the moment at which the timestamp that it came with goes stale.
    var nonceEnds: [String: Deadline] = [:]
    private var pushes: PushLedger<PublishExpectation>
    /// Whether any refusal's effect has been looked for.
    var hasLooked = false
    /// The first request, since the server's last reply, that it refused by closing the connection.
    var unanswered: CheckResult.Evidence?
    /// How many of the steps that were to be refused turned out to have no defect.
    private var soundCases = 0

    init(_ check: Check, _ player: Player, means: Means, isPatient: Bool) {
        self.check = check
        self.player = player
        self.means = means
        self.isPatient = isPatient
        witness = Witness(of: player, sight: means.sight ?? Sight())
        attempt = Attempt(check, .pass)
        pushes = PushLedger(inbox: player.inbox)
    }

    func run() throws -> Attempt {
        let steps = check.steps
        defer {
            if check.restarts, let server = player.testbed.deployment.server, server.lacksRoot { try? server.restart() }
        }
        do {
            for index in steps.indices {
                guard !Interrupt.isRequested else { throw Ending.undecided(.interrupted) }
                attempt.stepIndex = index
                try play(steps[index], before: steps[index...])
                // Each further push of a server that has fallen silent would cost a time-out.
                if means.seesPushes, pushes.isSilentAfterTrouble { break }
            }
            if soundCases > 0, soundCases == steps.count(where: { $0.expectation?.verdict.isAboutRefusal == true }) {
                throw Ending.skipped(Skip(reason: "these changes leave the credential as it is", bearing: .none))
            }
            guard means.hasControls else { throw Ending.unconfirmed }
            try finishWitnessing()
        } catch let ending as Ending {
            attempt.ending = ending
        }
        attempt.unseen = witness.unseen.intersection(check.witnessed ?? witness.unseen)
        if pushes.notes.contains(where: { $0.focus != nil }) { attempt.pushes = pushes }
        if attempt.last?.action == .publish { attempt.inbox = player.inbox }
        return attempt
    }

    /// `later` starts with the step itself.
    private func play(_ step: Step, before later: ArraySlice<Step>) throws {
        switch step.action {
        case .wait, .restart, .answerPush: try Surroundings(of: player).arrange(step)
        case .send, .close, .drop: try Speaker(for: player).transmit(step)
        case .receive, .awaitClose, .hearNothing: try listen(step)
        // A check with a premise varies a refusal whose effects another check looks for.
        default: return try request(step, before: later, witnessing: !check.hasPremise)
        }
        witness.observe(step)
    }

    private func request(_ step: Step, before later: ArraySlice<Step>, witnessing: Bool) throws {
        let expectation = step.expectation ?? Expectation(.setUp)
        let isWitnessed = witnessing && means.sight != nil && expectation.verdict.isWitnessed
        let sent = isWitnessed ? try aimed(step, before: later) : step
        let exchanges = try player.exchange(sent, Handling(step.expectation))
        guard !exchanges.isEmpty else {
            throw Ending.undecided(.problem("the step '\(step.summary)' has nothing to send"))
        }
        // Where the reply says nothing, only the request's effect can.
        if !witnessing, exchanges.contains(where: { $0.basis == .catchAll }) {
            return try request(step, before: later, witnessing: true)
        }
        if expectation.verdict.isAboutRefusal, exchanges.allSatisfy(\.sent.isSoundAfterAll) {
            soundCases += 1
            return witness.observe(sent, exchanges)
        }
        if isPatient, step.action == .connect { Deadline(in: 0.1).sleep() }
        let refusals = exchanges.filter { isWitnessed && $0.outcome == .refused }.map {
            Refusal($0, rule: check.rule, isRaced: step.action == .together)
        }
        witness.observe(sent, exchanges, refusals: refusals)
        for exchange in exchanges {
            try judge(exchange, of: step, expectation, next: later.dropFirst().first)
            if exchange.sent.step.action == .publish, !refusals.contains(where: { $0.exchange === exchange }) {
                record(exchange, expectation.delivery) { exchange.evidence(of: step, expected: "") }
            }
        }
        let accepted = exchanges.filter { $0.outcome == .accepted }
        if expectation.verdict == .atMostOne, accepted.count > 1 {
            let got = "\(accepted.count) of \(exchanges.count) accepted"
            throw Ending.breach(
                .wrongAcceptance, accepted[1].evidence(of: step, expected: "one accepted at most", got: got))
        }
        try look(after: refusals, of: step, before: later.dropFirst())
    }

    /// Keeps a publish until the pushes are judged, and waits for those that it must bring.
    func record(
        _ exchange: Exchange, _ delivery: Delivery?, suspicion: Suspicion? = nil,
        evidence: @escaping () -> CheckResult.Evidence
    ) {
        let publication = publication(of: exchange, delivery)
        let expectation = PublishExpectation(
            stepIndex: attempt.stepIndex, focus: delivery?.focus,
            recipients: exchange.countsRecipients ? exchange.recipients ?? -1 : nil,
            suspicion: suspicion, evidence: LazyEvidence(evidence))
        pushes.add(publication, note: expectation)
        if means.seesPushes { pushes.awaitLast(until: Deadline(in: player.timeout)) }
    }

    private func publication(of exchange: Exchange, _ delivery: Delivery?) -> Publication {
        let isFree = delivery == nil && exchange.outcome == .accepted
        guard !exchange.sent.route.namesDevice else {
            let required: Set = delivery?.installs.isEmpty == false ? [exchange.target] : []
            return Publication(exchange, required: required, allowed: isFree ? [exchange.target] : [])
        }
        func targets(_ installs: [String]) -> Set<PushTarget> {
            Set(installs.compactMap { player.ledger.installs[$0]?.target })
        }
        let step = exchange.sent.step
        var publication = Publication(
            exchange, required: targets(delivery?.installs ?? []),
            allowed: isFree ? targets(player.ledger.holders(reachedBy: step)) : [])
        for (term, sent) in zip(step.addresses, exchange.sent.addresses) {
            guard let payload = exchange.sent.composer.payloads[sent.address] else { continue }
            let holders = player.ledger.holders(reachedBy: Step(.publish, "", step.values, to: [term]))
            for target in targets(holders) { publication.payloads[target, default: []].append(payload.text) }
        }
        return publication
    }

    /// A barrier that does not come leaves the check inconclusive. A message that comes before it fails the check.
    private func listen(_ step: Step) throws {
        guard player.sockets[step.actor] != nil else { throw Ending.undecided(.problem("\(step.actor) has no socket")) }
        func evidence(_ expected: String, _ got: Any) -> CheckResult.Evidence {
            let sends = check.steps.filter { $0.action == .send }
            let telling = sends.first { !$0.changes.isEmpty } ?? sends.first ?? step
            return CheckResult.Evidence(sent: telling.words, expected: expected, got: "\(got)")
        }
        if step.action == .hearNothing {
            guard player.sockets.hasOverheard(step.actor) else { return }
            throw Ending.breach(.wrongDelivery, evidence("nothing for the refused caller", "the room's message"))
        }
        let isJudged = step.expectation?.verdict != .either
        let wanted = Speaker(for: player).message(of: step)
        let arrival = player.sockets.next(
            at: step.actor, wanted: wanted, until: Deadline(in: isJudged ? player.timeout : 0.05))
        guard isJudged else { return }
        if step.expectation?.isStrict == true {
            if let flaw = player.sockets.flaw(at: step.actor) {
                throw Ending.breach(.wrongReply, evidence("frames that RFC 6455 allows a server to send", flaw))
            }
            // Whether the right message comes is another check's business.
            if case .message = arrival { return }
        }
        switch (step.action, arrival) {
        case (.awaitClose, .closed), (.receive, .message(wanted)): return
        case (.awaitClose, _):
            throw Ending.breach(.wrongAcceptance, evidence("the server to close \(step.actor)'s socket", arrival))
        case (_, .message):
            throw Ending.breach(.wrongDelivery, evidence("\(wanted.summary) next at \(step.actor)", arrival))
        default:
            let missing = evidence("\(wanted.summary) at \(step.actor)", arrival)
            let isBarrier = step.expectation?.verdict != .accepted || step.expectation?.isStrict == true
            throw isBarrier ? Ending.undecided(.missingMessage, missing) : .breach(.missingMessage, missing)
        }
    }
}
