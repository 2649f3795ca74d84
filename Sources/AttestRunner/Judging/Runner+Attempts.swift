import AttestScenario
import AttestSystem

/// A check's steps, or some that confirm its result, and how they are judged.
struct Trial: Sendable {
    let check: Check
    let means: Judge.Means
}

// One round of plays: in parallel, and then alone whatever crashed or restarts the server.

extension Runner {
    /// `copy` plays those that wait out a window.
    func attempt(_ trials: [Trial], copy: Runner?) -> [String: Attempt] {
        progress.with { $0.total += trials.count }
        @Sendable func runner(for trial: Trial) -> Runner { trial.check.waitsOutWindow ? copy ?? self : self }
        func sleeps(_ trial: Trial) -> Bool { trial.check.steps.contains { $0.action == .wait } }
        // Those that mostly sleep get a thread each. The rest go longest first, so that no job ends long after the others.
        let parallel = trials.filter { !$0.check.restarts }
        let sleepers = parallel.filter(sleeps)
        let workers = parallel.filter { !sleeps($0) }.sorted { $0.check.steps.count > $1.check.steps.count }
        let lanes =
            options.jobs == 1
            ? [
                (workers + sleepers.filter { !$0.check.waitsOutWindow }, 1),
                (sleepers.filter(\.check.waitsOutWindow), 64),
            ]
            : [(workers, options.jobs), (sleepers, 64)]
        let played = Threads.map(lanes, jobs: 2) { lane, jobs in
            Threads.map(lane, jobs: jobs) { trial in
                defer { self.advance() }
                return (trial, runner(for: trial).attempt(trial))
            }
        }
        var attempts: [String: Attempt] = [:]
        for (trial, first) in played.joined() {
            let isSuspect = first.lostContact || first.result.status == .crash
            attempts[trial.check.id] = isSuspect ? runner(for: trial).attemptAlone(trial, after: first) : first
        }
        for trial in trials where trial.check.restarts {
            attempts[trial.check.id] = attemptAlone(trial, after: nil)
            advance()
        }
        copy?.notes.current.forEach(note)
        return attempts
    }

    private func advance() {
        progress.with {
            $0.done += 1
            options.progress($0.done, $0.total)
        }
    }

    /// Nil if the part of the server that a check needs is well.
    private func symptom(for check: Check) -> String? {
        guard lacksControls(check) else {
            return Preflight.symptom(on: stage, areas: Area.all(in: check.steps).suffix(1), seed: options.seed)
        }
        let reply = stage.url.flatMap { try? stage.client.ping($0, until: Deadline(in: stage.config.timeout)) }
        return reply == nil ? "It gives no HTTP answer." : nil
    }

    func attempt(_ trial: Trial) -> Attempt {
        let check = trial.check
        guard !isDown.current else {
            var skipped = Attempt(CheckResult(check, .inconclusive, reason: "the server stopped answering"))
            skipped.lostContact = true
            return skipped
        }
        var attempt = Attempt.play(check, on: stage, seed: options.seed, means: trial.means)
        // A second signal kills the server under the checks that are running.
        if Interrupt.isHurried { return Attempt(CheckResult(check, .inconclusive, reason: "interrupted")) }
        // A socket that fails may be a server that has died.
        let usesSockets = attempt.result.status != .pass && check.steps.contains { $0.action == .send }
        guard attempt.lostContact || attempt.wasRefusal || usesSockets, !Interrupt.isRequested,
            symptom(for: check) != nil
        else { return attempt }
        if attempt.wasRefusal {
            attempt.suspicion = nil
            attempt.result.status = .inconclusive
            attempt.result.reason = "the plain, valid request was refused too"
        }
        if attempt.lostContact || usesSockets {
            isDown.with { $0 = true }
            attempt.lostContact = true
            if usesSockets, attempt.result.status == .fail { attempt.result.status = .crash }
        }
        return attempt
    }

    /// A crash is charged only if it happens again with nothing else going on, on a server that was well just before.
    private func attemptAlone(_ trial: Trial, after first: Attempt?) -> Attempt {
        guard !Interrupt.isRequested, !isDown.current || revive(for: trial.check) else {
            let reason =
                Interrupt.isRequested
                ? "interrupted" : "the server stopped answering, so this could not be tried again alone"
            return Attempt(CheckResult(trial.check, .inconclusive, reason: reason, evidence: first?.result.evidence))
        }
        var attempt = attempt(trial)
        if isDown.current, attempt.lackedControl {
            attempt.lackedControl = false
            attempt.result.status = .crash
            attempt.result.reason = "the server answered, and then stopped answering"
        }
        if first?.result.status == .crash, attempt.result.status == .pass {
            note("\(trial.check.id) crashed once among other checks, and passed alone.")
        }
        return attempt
    }

    private func revive(for check: Check) -> Bool {
        if hasGivenUp.current { return false }
        guard let seen = symptom(for: check) else {
            isDown.with { $0 = false }
            return true
        }
        var isUp = false
        if let server = stage.server {
            note("The server died or hung during the run, and was started again." + server.lastOutput)
            isUp = (try? server.restart()) != nil && (try? stage.runSetUp()) != nil && symptom(for: check) == nil
        }
        if !isUp {
            let hint =
                stage.server == nil ? " With --start it is started again, and the check that ends it is named." : ""
            note(
                "The server stopped working during the run, and did not come back. \(seen) Its log should say why.\(hint)"
            )
        }
        isDown.with { $0 = !isUp }
        hasGivenUp.with { $0 = !isUp }
        return isUp
    }
}
