import AttestCoding
import AttestRunner
import AttestScenario

/// What one play of a scenario came to.
struct Play {
    var failure: Failure?
    var coverage = Coverage()
    var protected = 0
    var authenticated = 0
    /// Its pushes, to look at again after the grace period.
    var pushes: PushLedger<PublishNote>?
    /// Why it could not be played to its end, if that was not the model's choice.
    var problem: String?
    /// The steps that were not played or not judged, counted from 1.
    var unjudged: [Int] = []
    /// The index of the step after which the model could say no more.
    var blindAt: Int?
    /// What the model said of each request, by the index of its step.
    var rulings: [Int: [Ruling]] = [:]
    /// Whether a reply could not be searched for secrets.
    var hadUnreadableReply = false

    /// The step that failed by what it was itself, and not by what came before it.
    func failedStep(among steps: [Step]) -> Step? {
        guard let failure, failure.control == nil, [.wrongAcceptance, .crash, .hang].contains(failure.kind) else {
            return nil
        }
        return steps.dropFirst(failure.stepIndex).first
    }
}
