import AttestCoding
import AttestRunner
import AttestScenario
import AttestSystem

package struct Pruning {
    package let stored: Int
    /// How many scenarios are left. Nil if not all could be played: a part would pass for the whole.
    package let kept: Int?
    /// What the scenarios showed that the baseline does not list, each once. They are all kept.
    package let failures: [Failure]
    package let notes: [String]
}

extension Fuzzer {
    private struct Entry {
        let steps: [Step]
        var features: Set<Coverage.Feature>
        /// Whether it was played whole, and nothing went wrong. If not, its features are not all that it can reach.
        var wasPlayedOut: Bool
    }

    /// Keeps the few of the corpus's scenarios that reach each operation and reply that all of them reach. One that
    /// could not be played out stays too, and so does any file that the fuzzer did not name.
    package func prune(_ corpus: String) throws -> Pruning {
        let folder = CorpusFolder(path: corpus)
        let stored = try folder.load(report: note)
        var played: [Entry]?
        var failures: [Failure] = []
        do {
            played = try playEach(stored, on: deployment.open()) { failures.append($0) }
        } catch {
            note("\(error)")
        }
        deployment.watch?.takeDeath(within: Play.aftermath).map {
            failures.append(Failure($0, hiding: deployment.secrets))
        }
        deployment.close().map(note)
        var seen = Set<String>()
        let new = failures.filter {
            !options.baseline.fuzzSignatures.contains(where: $0.repeats) && seen.insert($0.signature).inserted
        }
        let kept = played.map { played in
            let needed = Self.cover(played) + played.filter { !$0.wasPlayedOut }.map(\.steps)
            let spare = Set(played.map { folder.file(for: $0.steps) }).subtracting(needed.map(folder.file))
            return played.count - spare.count(where: Files.remove)
        }
        return Pruning(stored: stored.count, kept: kept, failures: new, notes: notebook.notes)
    }

    private func playEach(_ scenarios: [[Step]], on testbed: Testbed, report: (Failure) -> Void) throws -> [Entry] {
        let bench = Bench(testbed, resetCommand: options.resetCommand, notebook: notebook)
        (bench.notes + bench.limits).forEach(note)
        guard bench.notes.isEmpty, !bench.areas.isEmpty else { throw InputError("No scenario was played.") }
        let abilities = bench.abilities(allowingRaces: options.allowsRaces)
        var entries: [Entry] = []
        var ledgers: [Int: Attempt] = [:]
        for (index, steps) in scenarios.enumerated() {
            let playableSteps = playable(steps, with: abilities)
            let play = bench.play(playableSteps, isWitnessed: true)
            let isClean = play.failure == nil && play.problem == nil
            guard isClean || bench.isHealthy || bench.restore(), !Interrupt.isRequested else {
                let cause = Interrupt.isRequested ? "Interrupted" : "The server stopped working"
                throw InputError("\(cause) after \(index) of \(scenarios.count) scenarios.")
            }
            if play.failure != nil { bench.confirm(play)?.failure.map(report) }
            let wasPlayedOut = isClean && playableSteps.count >= steps.count
            entries.append(Entry(steps: steps, features: play.record.coverage.outline, wasPlayedOut: wasPlayedOut))
            ledgers[index] = isClean && play.attempt.awaitsLateEffects ? play.attempt : nil
        }
        // What should not come may still be on its way.
        if !ledgers.isEmpty { Deadline(in: deployment.config.grace).sleep() }
        for (index, var attempt) in ledgers {
            attempt.auditLateEffects()
            guard let failure = attempt.ending.failure else { continue }
            entries[index].wasPlayedOut = false
            report(failure)
        }
        return entries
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
