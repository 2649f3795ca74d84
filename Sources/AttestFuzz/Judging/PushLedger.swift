import AttestRules
import AttestRunner
import AttestScenario
import AttestSystem

/// A play's publishes, held against the pushes that reach the sink.
struct PushLedger: Sendable {
    private struct Entry: Sendable {
        let publication: Publication
        let step: Step
        let silenced: Set<PushTarget>
        /// Set if the publish was refused: the rule that its push would break.
        let refusal: Rule?
        let reply: String
        /// Set if the publish is the witness's.
        let blame: Blame?
    }

    let inbox: Inbox
    private let stage: Stage
    private var entries: [Entry] = []
    /// How many pushes the model has been told of.
    var noted = 0

    init(inbox: Inbox, stage: Stage) { (self.inbox, self.stage) = (inbox, stage) }

    var isEmpty: Bool { entries.isEmpty }

    /// After a request that the model cannot follow, a push that comes could be anyone's.
    mutating func forget() { entries = [] }

    mutating func add(
        _ publication: Publication, of seen: Observation, silenced: Set<PushTarget>, breach: Rule?, blame: Blame?,
        _ player: Player
    ) throws {
        let refusal: Rule? = seen.isAccepted ? nil : breach ?? .p2
        entries.append(
            Entry(
                publication: publication, step: seen.step, silenced: silenced, refusal: refusal,
                reply: seen.exchange.reply.map { "a \($0.status)" } ?? "no reply", blame: blame))
        guard !publication.required.isEmpty else { return }
        inbox.awaitLast(of: entries.map(\.publication), until: Deadline(in: player.timeout))
        try audit(isFinal: false)
    }

    /// Throws the first push that is wrong or missing. Until the end, only the last publish is looked at.
    func audit(isFinal: Bool) throws {
        for (entry, match) in zip(entries, Publication.match(inbox.pushes, to: entries.map(\.publication))).suffix(
            isFinal ? entries.count : 1)
        {
            func failure(_ rule: Rule, _ kind: Failure.Kind, _ cause: String, _ got: String) -> Failure {
                let expected = entry.publication.required.map(\.description).sorted().joined(separator: ", ")
                let evidence = CheckResult.Evidence(
                    sent: entry.step.summary, expected: expected.isEmpty ? "no push" : "a push to \(expected)",
                    got: stage.redacted("\(got), after \(entry.reply)"))
                let plain = Failure(rule, kind, entry.step, cause: cause, evidence: evidence)
                return entry.blame?.charging(plain) ?? plain
            }
            if let stray = match.strays.first {
                let isMisrouted =
                    !match.missing.isEmpty || entry.publication.allowed.contains { $0.token == stray.target.token }
                throw failure(
                    entry.refusal ?? (entry.silenced.contains(stray.target) ? .d4 : isMisrouted ? .e2 : .p3),
                    .wrongDelivery, "stray-push", "a push to \(stray.target)")
            }
            if let missing = match.missing.first {
                throw failure(
                    match.pushes.contains { $0.status != 200 } ? .d5 : .p4, .missingDelivery, "missing-push",
                    "no push to \(missing)")
            }
            if let twice = match.duplicate {
                throw failure(.p4, .wrongDelivery, "duplicate-push", "two pushes to \(twice)")
            }
            guard !isFinal, let push = match.pushes.first else { continue }
            for (focus, rule) in [
                (Delivery.Focus.signature, Rule.d1), (.claims, .d1), (.topic, .d1), (.content, .d2), (.pushType, .d2),
            ] {
                if let flaw = entry.publication.flaw(focus, in: push, stage: stage) {
                    throw failure(rule, .wrongDelivery, focus.rawValue, flaw)
                }
            }
        }
    }
}
