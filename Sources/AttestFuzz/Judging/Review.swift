import AttestRunner
import AttestScenario

/// One play of a scenario under the model.
struct Review {
    let steps: [Step]
    let isWitnessed: Bool
    /// The index of the step at which it ended. It is past the last if all were played.
    let end: Int
    var attempt: Attempt
    let record: ModelJudge.Record
    /// Whether its failure shows only after the grace period.
    var isLate = false

    var failure: Failure? { attempt.ending.failure }

    /// Why it could not be played to its end, if that was not the model's choice.
    var problem: String? { [nil, .unfollowed].contains(attempt.ending.doubt) ? nil : attempt.ending.reason }

    /// The index of the step after which the model could say no more.
    var blindAt: Int? { attempt.ending.doubt == .unfollowed && end < steps.count ? end : nil }

    /// The steps that were not played or not judged, counted from 1.
    var unjudged: [Int] { (record.idleSteps + steps.indices.dropFirst((blindAt ?? steps.count) + 1)).map { $0 + 1 } }

    /// Those that it takes to come to its ending.
    var playedSteps: [Step] { Array(steps.prefix(end + 1)) }

    /// The step that failed by what it was itself, and not by what came before it.
    var failedStep: Step? {
        guard let failure, failure.blame == nil, failure.breach == .wrongAcceptance || failure.breach.isCrash else {
            return nil
        }
        return steps.dropFirst(end).first
    }

    /// Is called once what should not come has had its time.
    mutating func auditLateEffects() {
        attempt.auditLateEffects()
        isLate = true
    }
}
