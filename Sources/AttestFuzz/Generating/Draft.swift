import AttestCoding
import AttestCrypto
import AttestScenario

/// A job's next scenario. It is made in short pieces, while the job waits for the replies to its present one.
///
/// Only the first piece reads what the plays so far have taught, and the first wait always does that piece. So the
/// server's speed does not change the scenario.
final class Draft {
    enum Origin {
        case stored([Step])
        /// With the number of its case in the run.
        case new(number: Int, Agenda, corpus: [[Step]])
    }

    private enum Phase {
        case blank(Origin)
        case growing(Generator.Room)
        case ending, taming, hashing, done
    }

    private let seed: Seed
    private var generator: Generator
    private var phase: Phase
    private var turn = Turn()

    init(_ origin: Origin, _ abilities: Abilities, seed: Seed) {
        self.seed = seed
        generator = Generator(abilities, seed: seed, isCalm: true)
        phase = .blank(origin)
    }

    /// Does the next piece of the work, and returns whether any is left.
    func advance() -> Bool {
        switch phase {
        case .blank(.stored(let steps)):
            turn = Turn(steps: steps, isWitnessed: true, isStored: true)
            phase = .hashing
        case .blank(.new(let number, let agenda, let corpus)):
            phase = begin(number, agenda, corpus: corpus)
        case .growing(var room):
            phase = generator.grow(in: &room) ? .growing(room) : .ending
        case .ending:
            generator.end()
            phase = .taming
        case .taming:
            turn.steps = generator.finished()
            phase = .hashing
        case .hashing:
            var identity = Bytes()
            identity.reserveCapacity(4096)
            turn.steps.identify(in: &identity)
            turn.digest = sha256(identity)
            phase = .done
        case .done: return false
        }
        return true
    }

    func finish() -> Turn {
        while advance() {}
        return turn
    }

    /// Every second scenario works through the agenda, while that lasts. The rest are new, or made from the corpus.
    private func begin(_ number: Int, _ agenda: Agenda, corpus: [[Step]]) -> Phase {
        if let scheduled = generator.scheduled(forCase: number) {
            turn.steps = scheduled
            return .hashing
        }
        if number.isMultiple(of: 2), let ideas = agenda.deal() {
            let (steps, tries) = generator.trying(ideas)
            turn = Turn(steps: steps, isWitnessed: true, tries: tries)
            return .hashing
        }
        generator = Generator(generator.abilities, seed: seed)
        // The witness's requests come between the scenario's, and would hide a fault that needs two of those in a row.
        turn.isWitnessed = generator.dice.chance(35)
        guard !corpus.isEmpty, generator.dice.chance(12) else { return .growing(generator.begin()) }
        generator.mutate(generator.dice.pick(corpus), splicing: generator.dice.pick(corpus))
        return .taming
    }
}
