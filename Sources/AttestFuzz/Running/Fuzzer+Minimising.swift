import AttestCoding
import AttestRunner
import AttestScenario
import AttestSystem

package struct Minimisation {
    package let stored: Int
    /// How many scenarios were written. Nil if not all could be played: a part would pass for the whole.
    package let kept: Int?
    package let notes: [String]
}

extension Fuzzer {
    private typealias Entry = (steps: [Step], features: Set<Coverage.Feature>)

    /// Writes to `folder` the few of the corpus's scenarios that reach each operation and reply that all of them reach.
    package func minimise(_ corpus: String, into folder: String) throws -> Minimisation {
        let stored = try CorpusFolder(path: corpus).load(report: note)
        var played: [Entry]?
        do {
            try stage.open()
            played = try playEach(stored)
        } catch {
            note("\(error)")
        }
        stage.close().map(note)
        let kept = played.map(Self.cover)
        for steps in kept ?? [] { try CorpusFolder(path: folder).add(steps) }
        return Minimisation(stored: stored.count, kept: kept?.count, notes: state.current.report.notes)
    }

    private func playEach(_ scenarios: [[Step]]) throws -> [Entry] {
        let bench = Bench(stage, seed: options.seed, resetCommand: options.resetCommand, note: note)
        (bench.notes + bench.limits).forEach(note)
        guard bench.notes.isEmpty, !bench.areas.isEmpty else { throw InputError("No scenario was played.") }
        let abilities = Abilities(stage, areas: bench.areas, seesPushes: bench.seesPushes, allowsRaces: true)
        return try scenarios.enumerated().map { index, steps in
            let play = bench.play(playable(steps, with: abilities))
            let isWell = (play.failure == nil && play.problem == nil) || bench.isHealthy || bench.restore()
            guard isWell, !Interrupt.isRequested else {
                let cause = Interrupt.isRequested ? "Interrupted" : "The server stopped working"
                throw InputError("\(cause) after \(index) of \(scenarios.count) scenarios.")
            }
            return (steps, play.coverage.outline)
        }
    }

    /// A greedy choice, which prefers short scenarios.
    private static func cover(_ all: [Entry]) -> [[Step]] {
        func worth(_ entry: Entry) -> Double { Double(entry.features.count) / Double(entry.steps.count + 10) }
        var entries = all
        var kept: [[Step]] = []
        while let best = entries.max(by: { worth($0) < worth($1) }), !best.features.isEmpty {
            kept.append(best.steps)
            for index in entries.indices { entries[index].features.subtract(best.features) }
        }
        return kept
    }
}
