import AttestProfile
import AttestScenario

/// A plain forgery that a probe sent, and that the server accepted. One sighting is proof, so the check that sends
/// the same one fails, whatever it then meets itself.
package struct AcceptedForgery: Sendable {
    package let route: Route
    let change: Change
    let evidence: LazyEvidence

    /// The first of the plans that demands its refusal, with that step's index. There is none for a value that has
    /// turned out to guard nothing.
    package func failure(among plans: [Plan], on facts: Facts) -> (plan: Int, step: Int, failure: Failure)? {
        for (index, plan) in plans.enumerated() where plan.skip == nil {
            let check = plan.check
            guard let step = check.steps.firstIndex(where: { isSent(by: $0, on: facts) }) else { continue }
            let failure = Failure(
                check.rule, .wrongAcceptance, check.steps[step], defect: check.defect, evidence: evidence.value)
            return (index, step, failure)
        }
        return nil
    }

    private func isSent(by step: Step, on facts: Facts) -> Bool {
        guard step.expectation?.verdict == .refused, step.expectation?.isPremise == false,
            facts.profile.route(of: step) === route
        else { return false }
        guard case .field(let field, .set(let term)) = change else { return step.changes == [change] }
        return step.changes.isEmpty && step.values[field] == term
    }
}
