import AttestScenario

/// The plays that it takes to be sure of one check's result. Most checks need one.
struct Inquiry: Sendable {
    private enum Purpose {
        case first
        /// Something valid was refused or lost, which a sound server may do once.
        case repetition(of: Attempt)
        /// The witness saw a trace. The same steps without the refusals must not leave it.
        case control(of: Attempt, trace: Trace)
    }

    let check: Check
    private var sight: Sight
    private var purpose = Purpose.first
    /// Nil while another play is needed.
    private(set) var result: CheckResult?
    /// Whether a failure did not come again.
    private(set) var wasChance = false

    init(_ check: Check, sight: Sight) {
        self.check = check
        self.sight = sight
        self.sight.visible.formIntersection(check.witnessed ?? sight.visible)
    }

    /// What to play next, and how its refusals are witnessed.
    var trial: (check: Check, sight: Sight?) {
        guard case .control(let accused, _) = purpose else { return (check, sight) }
        return (check.replacingSteps(accused.suspicion?.withoutRefusals ?? []), nil)
    }

    mutating func advance(after attempt: Attempt) {
        switch purpose {
        case .control(let accused, let trace):
            if attempt.ending.isPass {
                result = accused.result
            } else if attempt.ending.isFailure, sight.visible.remove(trace) != nil {
                // The look goes wrong whatever came before it, so this server has another fault, or another design.
                purpose = .first
            } else {
                result = CheckResult(check, ending: .undecided(.unconfirmedEffect, accused.ending.evidence))
            }
        case .first where attempt.ending.mayBeChance: purpose = .repetition(of: attempt)
        // The server has been silent ever since the first play's trouble.
        case .repetition(let first)
        where check.steps.troublesDelivery && first.ending.breach == .missingPush && !attempt.ending.isPass:
            result = first.result
        case .first, .repetition:
            if let suspicion = attempt.suspicion {
                purpose = .control(of: attempt, trace: suspicion.trace)
                return
            }
            if case .repetition = purpose { wasChance = attempt.ending.isPass }
            result = attempt.result
        }
    }
}
