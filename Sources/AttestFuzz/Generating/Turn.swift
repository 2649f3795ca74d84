import AttestCrypto
import AttestScenario

/// One scenario of a run, and how it is to be played.
struct Turn {
    var steps: [Step] = []
    var isWitnessed = false
    var isStored = false
    /// The agenda's ideas that are among its steps.
    var tries: [(idea: Agenda.Idea, step: Step)] = []

    /// The ideas that a play ended too early to send. The first never comes back, so that the agenda shrinks.
    func ideas(after review: Review) -> [Agenda.Idea] {
        guard !tries.isEmpty, review.blindAt != nil || review.failure != nil else { return [] }
        let unplayed = Set(steps.dropFirst(review.end + 1))
        return tries.dropFirst().filter { unplayed.contains($0.step) }.map(\.idea)
    }
}

extension Turn {
    /// The scenario for a case of the run. Every second one works through the agenda, while that lasts. The rest are
    /// new, or made from the corpus.
    init(number: Int, _ abilities: Abilities, _ agenda: Agenda, corpus: [[Step]], seed: Seed) {
        let calm = Script(abilities, seed: seed, isCalm: true)
        if let scheduled = APNsWriter(script: calm).scheduled(forCase: number) {
            steps = scheduled
        } else if number.isMultiple(of: 2), let ideas = agenda.deal() {
            (steps, tries) = IdeaWriter(script: calm).trying(ideas)
            isWitnessed = true
        } else {
            let generator = Generator(script: Script(abilities, seed: seed))
            // The witness's requests come between the scenario's, and would hide a fault that needs two of those in a row.
            isWitnessed = generator.dice.chance(35)
            // Each opening has an early turn, and comes up now and then after that.
            if number % 4 == 1, !agenda.openings.isEmpty,
                let opening = agenda.dealOpening()
                    ?? (generator.dice.chance(10) ? generator.dice.pick(agenda.openings) : nil)
            {
                generator.script.steps = opening
                generator.invent()
            } else if !corpus.isEmpty, generator.dice.chance(12) {
                generator.mutator.mutate(generator.dice.pick(corpus), splicing: generator.dice.pick(corpus))
            } else {
                generator.invent()
            }
            steps = generator.finished()
        }
    }
}
