import AttestRunner
import AttestScenario

/// One of the things that a check judges. A check stops at its first failure, so its later cases need proofs of their own.
package struct CheckCase: Sendable {
    package let check: Check
    package let index: Int
    /// The check's ID, and the case's number in it.
    package let name: String

    package var step: Step { check.steps[index] }

    package static func all(in check: Check) -> [CheckCase] {
        // A step that is repeated to build up state is one case, at its last repetition. A run of the same
        // publish, which is there to come round to each of a server's workers, is one case at its first.
        let indices = check.steps.indices.filter { index in
            let step = check.steps[index]
            let isInRun = step.expectation?.delivery?.focus == .arrivals && check.steps[..<index].last == step
            return step.isJudged && !isInRun
                && (step.expectation?.verdict != .accepted || !check.steps[(index + 1)...].contains(step))
        }
        return indices.enumerated().map { CheckCase(check: check, index: $1, name: "\(check.id)#\($0 + 1)") }
    }

    /// A check that ends in this case, and can fail at no earlier one. Those are played unjudged, or else left out.
    package func alone(keepingEarlierCases: Bool) -> Check {
        let earlier = check.steps[..<index].compactMap { step -> Step? in
            // A message that is left unread would be taken for the case's.
            if step.action == .receive { return self.step.action == .receive ? step.expecting(.either) : nil }
            guard step.isJudged else { return step }
            if step.action == .awaitClose { return nil }
            return keepingEarlierCases || step.expectation?.verdict == .setUp ? step.expecting(.either) : nil
        }
        var alone = check.replacingSteps(earlier + [step])
        alone.id = name
        alone.needsNoEnrolment = check.isForProduction
        return alone
    }
}

extension Step {
    /// Whether it can fail its check by itself. Set-up, premises, controls and barriers cannot.
    fileprivate var isJudged: Bool {
        guard let expectation else { return action == .awaitClose }
        if expectation.isPremise { return false }
        return expectation.isDiscreet || expectation.delivery != nil
            || ![.setUp, .control, .either].contains(expectation.verdict)
    }
}
