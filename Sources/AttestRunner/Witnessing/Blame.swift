import AttestRules
import AttestScenario

/// The refusal that is charged if the witness's look goes wrong.
package struct Blame: Sendable {
    let rule: Rule
    let step: Step
    let trace: Trace
    /// The same play without its refusals. If that goes wrong too, the refusal is not to blame.
    let control: [Step]
    let evidence: LazyEvidence

    /// The look's failure, as the refusal's.
    func charging(_ failure: Failure) -> Failure {
        guard !failure.breach.isCrash, failure.breach != .leak, failure.blame == nil else { return failure }
        func combined() -> CheckResult.Evidence {
            var combined = evidence.value
            if failure.step.action == .publish { combined.got += ": " + failure.evidence.got }
            return combined
        }
        var charged = Failure(rule, failure.breach, step, cause: trace.cause, evidence: combined())
        charged.blame = self
        return charged
    }
}

extension Trace {
    /// Its name in the failure of a refusal that has left it.
    var cause: String { "applied-" + rawValue }
}

extension Refusal {
    /// `step` is the scenario's, and `seen` is what the witness then saw.
    func evidence(of step: Step, leaving trace: Trace, sign: String, seen: Exchange?) -> CheckResult.Evidence {
        var evidence = exchange.evidence(of: step, expected: "a refusal, with no effect")
        evidence.trace = trace
        evidence.got += ", and yet \(sign)"
        guard let seen else { return evidence }
        if seen.sent.step.action != .publish || seen.outcome != .accepted {
            evidence.got += ": \(seen.requestLine) got \(seen.answer)"
        }
        evidence.exchange = evidence.exchange.map { $0 + "\n\nThen:\n" + seen.transcript(width: 1000) }
        return evidence
    }
}
