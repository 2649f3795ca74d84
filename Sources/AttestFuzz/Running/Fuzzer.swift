import AttestCoding
import AttestCrypto
import AttestRunner
import AttestScenario
import AttestSystem

/// The fuzzing loop: generates scenarios, plays them on several threads, and keeps what is new or wrong.
package final class Fuzzer: Sendable {
    struct State {
        var report: FuzzReport
        var corpus: [[Step]] = []
        var features = Set<Coverage.Feature>()
        /// Which of the report's failures each signature was counted with.
        var groups: [String: Int] = [:]
        /// The routes that have been sent their blunt forgeries.
        var bluntlyTried = Set<String>()
        /// Stored scenarios that this shard has yet to play.
        var backlog: [[Step]] = []
        /// The latest scenarios, newest first. One of them is to blame if the process ends.
        var latest: [(steps: [Step], isWitnessed: Bool)] = []
        /// The routes that have yet to accept a valid request.
        var closedRoutes = Set<String>()
        var claimed = 0
        var playing = 0
        /// While a failure is looked into, or APNs gives trouble, nothing else is played.
        var isExclusive = false
        var isOver = false
    }

    /// Past this, a new scenario takes an old one's place in memory.
    private static let corpusLimit = 1500
    /// A death may come a while after its cause.
    private static let suspectLimit = 24

    let deployment: Deployment
    let options: FuzzOptions
    let notebook: Notebook
    private let seed: Seed
    let state: Locked<State>
    let start = Deadline(in: 0)

    package init(_ deployment: Deployment, options: FuzzOptions) {
        self.deployment = deployment
        self.options = options
        seed = Seed(options.seed)
        notebook = Notebook(hiding: deployment.secrets)
        state = Locked(
            State(report: FuzzReport(seed: options.seed, target: deployment.name, isStrict: options.isStrict)))
    }

    func note(_ text: String) { notebook.add(text) }

    /// Opens the deployment, and closes it again. Throws only if the corpus folder cannot be used.
    package func run() throws -> FuzzReport {
        defer { deployment.close() }
        let stored = try options.corpusFolder.map { try CorpusFolder(path: $0).load(report: note) } ?? []
        state.with { state in
            state.backlog = stored.indices.filter { $0 % options.shard.count == options.shard.index - 1 }.reversed().map
            { stored[$0] }
            state.corpus = stored
        }
        do {
            let bench = Bench(try deployment.open(), resetCommand: options.resetCommand, notebook: notebook)
            (bench.notes + bench.limits).forEach(note)
            state.with { $0.closedRoutes = Set(bench.preflight.closedRoutes) }
            recordRefusedDevices(bench)
            recordProbedForgeries(on: bench)
            if !bench.areas.isEmpty {
                let abilities = bench.abilities(allowingRaces: options.allowsRaces)
                let agenda = Agenda(options.dictionary, for: abilities, seed: seed["shard \(options.shard.index)"])
                let deadline = options.seconds.map(Deadline.init(in:)) ?? .never
                _ = Threads.map(Array(0..<options.jobs), jobs: options.jobs) { _ in
                    self.work(on: bench, with: abilities, agenda, until: deadline)
                }
                judgeWholeRun(on: bench)
            }
            conclude(on: bench)
        } catch {
            note("\(error)")
            state.with { $0.report.lostControls = true }
        }
        deployment.standInRemarks.forEach(note)
        deployment.close().map(note)
        explainCrashes()
        let failures = state.current.report.failures
        for entry in options.baseline.fuzzSignatures where !failures.contains(where: { $0.failure.repeats(entry) }) {
            note("The baseline's \(entry.text) did not show in this run.")
        }
        return snapshot
    }

    /// The model says of a crash only that it breaks G1. The checks know what is wrong with its input.
    private func explainCrashes() {
        state.with { state in
            for (index, found) in state.report.failures.enumerated()
            where [.crash, .hang].contains(found.failure.breach) {
                state.report.failures[index].failure.defect =
                    found.failure.defect ?? options.dictionary.defect(like: found.failure.step)
            }
        }
    }

    /// Exit 0 takes a server that is still serving, and a valid request that each route has accepted.
    private func conclude(on bench: Bench) {
        if !traceDeath(within: Play.aftermath, on: bench) { recover(from: nil, on: bench) }
        let (closed, failures) = state.with { ($0.closedRoutes.sorted(), $0.report.failures) }
        let doubts = bench.notes + (closed.isEmpty ? [] : ["No valid request to \(closed.listed()) was accepted."])
        doubts.forEach(note)
        let hasLapsed = bench.supervisor.hasLapsed && !failures.contains(where: \.failure.breach.isCrash)
        if !doubts.isEmpty || bench.areas.isEmpty || hasLapsed { state.with { $0.report.lostControls = true } }
    }

    private var snapshot: FuzzReport {
        var report = state.with { state in
            state.report.corpus = state.corpus.count
            return state.report
        }
        report.seconds = start.elapsed
        report.requests = deployment.pacer.sent
        report.notes = notebook.notes
        return report
    }

    private func work(on bench: Bench, with abilities: Abilities, _ agenda: Agenda, until deadline: Deadline) {
        // Each reply wakes a worker, which would otherwise push a local server off its core.
        Threads.stopPreempting()
        var waiting: [(due: Deadline, review: Review)] = []
        var nextProgress = Deadline(in: 0)
        func auditDueEffects() {
            while waiting.first?.due.hasPassed == true {
                var review = waiting.removeFirst().review
                review.auditLateEffects()
                triage(review, on: bench)
            }
        }
        func take(_ turn: Turn) {
            let review =
                turn.steps.troublesDelivery
                ? playTrouble(turn.steps, on: bench) : bench.play(turn.steps, isWitnessed: turn.isWitnessed)
            if review.record.hadUnreadableReply {
                note("Some replies were compressed or cut short, and were not searched for secrets.")
            }
            keep(review, of: turn)
            agenda.takeBack(turn.ideas(after: review))
            review.failedStep.map(abilities.tally.noteFailure)
            let mayHaveDied = review.problem != nil || review.failure?.lostContact == true
            if traceDeath(within: mayHaveDied ? Play.aftermath / 4 : 0, on: bench), !review.attempt.ending.isProof {
                return
            }
            triage(review, on: bench)
            if let problem = review.problem { recover(from: problem, on: bench) }
            if review.attempt.ending.isPass, review.attempt.awaitsLateEffects {
                waiting.append((Deadline(in: deployment.config.grace), review))
            }
            auditDueEffects()
            if nextProgress.hasPassed {
                options.progress(snapshot)
                nextProgress = Deadline(in: 0.25)
            }
        }
        while let turn = claimCase(with: abilities, agenda), beginPlay(until: deadline) {
            Threads.releasingTemporaries { take(turn) }
        }
        guard !state.current.isOver else { return }
        waiting.last?.due.sleepUnlessHurried()
        auditDueEffects()
    }

    /// Trouble with a connection would cost the other jobs their pushes.
    private func playTrouble(_ steps: [Step], on bench: Bench) -> Review {
        var review = Review(
            steps: steps, isWitnessed: false, end: 0, attempt: Attempt(.pass), record: ModelJudge.Record())
        state.with { $0.playing -= 1 }
        alone {
            review = bench.play(steps)
            // This also ends a stall.
            review.attempt.pushes = nil
            if review.failure != nil { bench.supervisor.restart() }
        }
        state.with { $0.playing += 1 }
        return review
    }

    /// Nil once every case of the run is claimed.
    private func claimCase(with abilities: Abilities, _ agenda: Agenda) -> Turn? {
        let claim: (number: Int, stored: [Step]?, corpus: [[Step]])? = state.with { state in
            guard state.claimed < options.cases ?? .max else { return nil }
            state.claimed += 1
            return (state.claimed, state.backlog.popLast(), state.corpus)
        }
        guard let (number, stored, corpus) = claim else { return nil }
        let seed = seed["shard \(options.shard.index), case \(number)"]
        guard let stored else { return Turn(number: number, abilities, agenda, corpus: corpus, seed: seed) }
        return Turn(steps: playable(stored, with: abilities), isWitnessed: true, isStored: true)
    }

    /// Waits while another thread has the server to itself. Returns false if the run is over.
    private func beginPlay(until deadline: Deadline) -> Bool {
        while true {
            state.wait(until: .never) { !$0.isExclusive }
            let isSpent = deadline.hasPassed || deployment.pacer.sent >= options.maximumRequests ?? .max
            let mayPlay: Bool? = state.with { state in
                guard !state.isOver, !isSpent, !Interrupt.isRequested else { return false }
                guard !state.isExclusive else { return nil }
                state.playing += 1
                return true
            }
            if let mayPlay { return mayPlay }
        }
    }

    /// A stored scenario without the steps that this target cannot play.
    func playable(_ stored: [Step], with abilities: Abilities) -> [Step] {
        let generator = Generator(script: Script(abilities, seed: seed, isCalm: true))
        generator.script.steps = stored
        let steps = generator.finished()
        if steps.count < stored.count {
            note(
                "Some of the corpus's steps were left out: the target cannot play them, or they come after step \(Generator.maximumSteps)."
            )
        }
        return steps
    }

    private func keep(_ review: Review, of turn: Turn) {
        let play = review.record
        let steps = turn.steps
        let text = JSON.array(steps.map(\.json)).compact
        let isNew = state.with { state in
            (state.playing, state.report.cases) = (state.playing - 1, state.report.cases + 1)
            state.latest = [(steps, turn.isWitnessed)] + state.latest.prefix(Self.suspectLimit - 1)
            state.closedRoutes.subtract(review.attempt.acceptingRoutes)
            state.report.protected += play.protected
            state.report.authenticated += play.authenticated
            state.report.digest = sha256(state.report.digest + text)
            guard review.failure == nil, !state.features.isSuperset(of: play.coverage.features) else { return false }
            state.features.formUnion(play.coverage.features)
            // A scenario that waits would slow down all that are made from it.
            guard !turn.isStored, !steps.troublesDelivery, !steps.contains(where: { $0.action == .wait }) else {
                return false
            }
            if state.corpus.count < Self.corpusLimit {
                state.corpus.append(steps)
            } else {
                state.corpus[Int(state.report.digest.prefix(4).bigEndian) % state.corpus.count] = steps
            }
            return true
        }
        guard isNew, let folder = options.corpusFolder else { return }
        do { try CorpusFolder(path: folder).add(steps) } catch {
            note("A corpus entry was not saved in \(folder): \("\(error)".cut(at: ":").tail?.trimmed ?? "")")
        }
    }
}
