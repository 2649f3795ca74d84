import AttestScenario

/// The plays that it takes to be sure of how a scenario ends, for checks and the fuzzer alike. Most need one.
package struct Inquiry: Sendable {
    package enum Verdict: Sendable {
        case settled(Attempt)
        /// Something valid was refused or lost, and not when it was played again.
        case chance(Ending, then: Attempt)
        /// The witness saw a trace, but the same steps without the refusals went wrong too.
        case doubted(Failure, control: Attempt, steps: [Step])
    }

    /// What to play next.
    package struct Trial: Sendable {
        package let steps: [Step]
        /// A control has no refusals to witness.
        package let isControl: Bool
        let isRepetition: Bool
        /// The step of a repetition that may only have come too soon after an earlier one.
        package var hastyStep: Int?
    }

    private enum Purpose {
        case first
        case repetition(of: Attempt, left: Int)
        case control(of: Attempt)
    }

    private let steps: [Step]
    private var purpose = Purpose.first
    /// Nil while another play is needed.
    package private(set) var verdict: Verdict?

    package init(into steps: [Step]) { self.steps = steps }

    package var trial: Trial {
        switch purpose {
        case .first: Trial(steps: steps, isControl: false, isRepetition: false)
        case .repetition(let first, _):
            Trial(
                steps: steps, isControl: false, isRepetition: true,
                hastyStep: first.stepIndex == 0 || first.ending.missedMessage ? nil : first.stepIndex)
        case .control(let accused):
            Trial(steps: accused.ending.failure?.blame?.control ?? [], isControl: true, isRepetition: false)
        }
    }

    package mutating func advance(after attempt: Attempt) {
        let ending = attempt.ending
        switch purpose {
        case .control(let accused):
            let doubted = accused.ending.failure.map { Verdict.doubted($0, control: attempt, steps: trial.steps) }
            verdict = ending.isPass ? .settled(accused) : doubted
        // A race goes the same way only now and then.
        case .first where ending.mayBeChance:
            purpose = .repetition(of: attempt, left: steps.contains { $0.action == .together } ? 5 : 0)
        case .repetition(let first, let left) where ending.isPass:
            if left > 0 {
                purpose = .repetition(of: first, left: left - 1)
            } else {
                verdict = .chance(first.ending, then: attempt)
            }
        // The server has been silent ever since the first play's trouble.
        case .repetition(let first, _) where steps.troublesDelivery && first.ending.breach == .missingPush:
            verdict = .settled(first)
        case .first, .repetition:
            if ending.failure?.blame == nil { verdict = .settled(attempt) } else { purpose = .control(of: attempt) }
        }
    }
}
