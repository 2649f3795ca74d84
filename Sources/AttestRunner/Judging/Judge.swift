import AttestCoding
import AttestScenario
import AttestSystem

/// Walks a check's steps until one is not as expected.
final class Judge {
    /// What a judge has to work with.
    struct Means: Sendable {
        var seesPushes = false
        /// False where no device can enrol, so that no valid request is accepted.
        var hasControls = true
        /// Nil if refusals are not witnessed at all.
        var sight: Sight?
    }

    struct Ending: Error {
        let status: CheckResult.Status
        var reason: String?
        var evidence: CheckResult.Evidence?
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
    private var stepIndex = 0
    /// Whether any refusal's effect has been looked for.
    var hasLooked = false

    init(_ check: Check, _ player: Player, means: Means, isPatient: Bool) {
        self.check = check
        self.player = player
        self.means = means
        self.isPatient = isPatient
        witness = Witness(player.stage, sight: means.sight ?? Sight())
        attempt = Attempt(CheckResult(check, .pass))
    }

    func run() throws -> Attempt {
        // Without controls, the steps that must be refused are all that can be played.
        let steps = means.hasControls ? check.steps : check.steps.filter { $0.expectation?.verdict == .refused }
        do {
            for index in steps.indices {
                guard !Interrupt.isRequested else { throw Ending(status: .inconclusive, reason: "interrupted") }
                stepIndex = index
                try play(steps[index], before: steps[index...])
            }
            guard means.hasControls else {
                throw Ending(
                    status: .unconfirmed, reason: "refused, but with --apple-root-only no control can be accepted")
            }
            try finishWitnessing()
        } catch let ending as Ending {
            attempt.result = CheckResult(
                check, ending.status, reason: ending.reason.map(player.stage.redacted), evidence: ending.evidence)
        }
        attempt.result.unseen = witness.unseen
        if attempt.result.isFailure { attempt.result.failedStep = stepIndex }
        if attempt.publications.contains(where: { $0.focus != nil }) {
            attempt.inbox = player.inbox
        } else {
            attempt.publications = []
        }
        return attempt
    }

    /// `later` starts with the step itself.
    private func play(_ step: Step, before later: ArraySlice<Step>) throws {
        switch step.action {
        case .wait, .restart, .answerPush: try player.arrange(step)
        case .send, .close, .drop: player.transmit(step)
        case .receive, .awaitClose, .hearNothing: if !player.stage.isOffline { try listen(step) }
        default: return try request(step, before: later)
        }
        witness.observe(step)
    }

    private func request(_ step: Step, before later: ArraySlice<Step>) throws {
        let expectation = step.expectation ?? Expectation(.setUp)
        let isWitnessed = means.sight != nil && expectation.verdict.isWitnessed
        let sent = isWitnessed ? try aimed(step, before: later) : step
        let exchanges = try player.exchange(sent)
        guard !player.stage.isOffline else { return }
        guard !exchanges.isEmpty else {
            throw Ending(status: .inconclusive, reason: "the step '\(step.summary)' has nothing to send")
        }
        if isPatient, step.action == .connect { Deadline(in: 0.1).sleep() }
        let refusals = exchanges.filter { isWitnessed && $0.outcome == .refused }.map {
            Refusal($0, rule: check.rule, isRaced: step.action == .together)
        }
        witness.observe(sent, exchanges, refusals: refusals)
        for exchange in exchanges {
            try judge(exchange, of: step, expectation, next: later.dropFirst().first)
            if exchange.prepared.step.action == .publish, !refusals.contains(where: { $0.exchange === exchange }) {
                record(exchange, expectation.delivery) { exchange.evidence(of: step, expected: "") }
            }
        }
        let accepted = exchanges.filter { $0.outcome == .accepted }
        if expectation.verdict == .atMostOne, accepted.count > 1 {
            let got = "\(accepted.count) of \(exchanges.count) accepted"
            throw Ending(
                status: .fail, evidence: accepted[1].evidence(of: step, expected: "one accepted at most", got: got))
        }
        try look(after: refusals, of: step, before: later.dropFirst())
    }

    /// Keeps a publish until the pushes are judged, and waits for those that it must bring.
    func record(
        _ exchange: Exchange, _ delivery: Delivery?, suspicion: Suspicion? = nil,
        evidence: @escaping () -> CheckResult.Evidence
    ) {
        let isAccepted = exchange.outcome == .accepted
        let required = Set(delivery?.installs.compactMap(player.target) ?? [])
        let holders = delivery == nil && isAccepted ? witness.holders(reachedBy: exchange.prepared.step) : []
        let publication = Publication(exchange, required: required, allowed: Set(holders.compactMap(player.target)))
        let isCounted = isAccepted && exchange.prepared.composer.template.capturedNames.contains("recipients")
        attempt.publications.append(
            JudgedPublication(
                stepIndex: stepIndex, publication: publication, focus: delivery?.focus,
                recipients: isCounted ? exchange.recipients ?? -1 : nil,
                suspicion: suspicion, evidence: LazyEvidence(evidence)))
        if means.seesPushes, !required.isEmpty {
            player.inbox.awaitLast(of: attempt.publications.map(\.publication), until: Deadline(in: player.timeout))
        }
    }

    /// A barrier that does not come leaves the check inconclusive. A message that comes before it fails the check.
    private func listen(_ step: Step) throws {
        guard player.sockets[step.actor] != nil else {
            throw Ending(status: .inconclusive, reason: "\(step.actor) has no socket")
        }
        let sends = check.steps.filter { $0.action == .send }.prefix(4).map(\.summary).joined(separator: "; ")
        func ending(_ status: CheckResult.Status, _ expected: String, _ got: Any) -> Ending {
            Ending(
                status: status, reason: status == .fail ? nil : "a message that the check rests on did not arrive",
                evidence: CheckResult.Evidence(sent: sends, expected: expected, got: "\(got)"))
        }
        if step.action == .hearNothing {
            if player.overheard(by: step.actor) {
                throw ending(.fail, "nothing for the refused caller", "the room's message")
            }
            return
        }
        let isJudged = step.expectation?.verdict != .either
        let wanted = player.message(of: step)
        let arrival = player.next(on: step.actor, until: Deadline(in: isJudged ? player.timeout : 0.05))
        guard isJudged else { return }
        switch (step.action, arrival) {
        case (.awaitClose, .closed): return
        case (.awaitClose, _): throw ending(.fail, "the server to close \(step.actor)'s socket", arrival)
        case (_, .message(let frame)):
            if frame != wanted { throw ending(.fail, "\(wanted.summary) next at \(step.actor)", arrival) }
        default:
            if case .nothing(nil) = arrival { attempt.missedMessage = true }
            let isBarrier = step.expectation?.verdict != .accepted
            throw ending(isBarrier ? .inconclusive : .fail, "\(wanted.summary) at \(step.actor)", arrival)
        }
    }
}
