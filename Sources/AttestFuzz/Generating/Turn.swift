import AttestCoding
import AttestScenario

/// One scenario of a run, and how it is to be played.
struct Turn {
    var steps: [Step] = []
    /// The hash of what its steps send.
    var digest = Bytes()
    var isWitnessed = false
    var isStored = false
    /// The agenda's ideas that are among its steps.
    var tries: [(idea: Agenda.Idea, step: Step)] = []

    /// The ideas that a play ended too early to send. The first never comes back, so that the agenda shrinks.
    func ideas(after play: Play) -> [Agenda.Idea] {
        guard !tries.isEmpty, let end = play.blindAt ?? play.failure?.stepIndex else { return [] }
        let unplayed = Set(steps.dropFirst(end + 1))
        return tries.dropFirst().filter { unplayed.contains($0.step) }.map(\.idea)
    }
}
