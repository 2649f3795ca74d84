import AttestScenario
import AttestSystem

/// A check's steps, or some that confirm its result, and how they are judged.
struct Trial: Sendable {
    let number: Int
    let check: Check
    let means: Judge.Means
}

// One round of plays: in parallel, and then alone whatever crashed or restarts the server.

extension Runner {
    /// Returns the attempts by their trials' numbers. `copy` plays those that wait out a window.
    func attempt(_ trials: [Trial], copy: Runner?) -> [Int: Attempt] {
        progress.with { $0.total += trials.count }
        @Sendable func runner(for trial: Trial) -> Runner { trial.check.waitsOutWindow ? copy ?? self : self }
        func sleeps(_ trial: Trial) -> Bool { trial.check.steps.contains { $0.action == .wait } }
        // Those that mostly sleep get a thread each. The rest go worst first, and then longest first, so that no
        // job ends long after the others.
        let parallel = trials.filter { !$0.check.restarts }
        let sleepers = parallel.filter(sleeps)
        let workers = parallel.filter { !sleeps($0) }.sorted {
            ($0.check.rank, -$0.check.steps.count) < ($1.check.rank, -$1.check.steps.count)
        }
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
        var attempts: [Int: Attempt] = [:]
        for (trial, first) in played.joined() {
            let isSuspect = first.lostContact || first.ending.isCrash
            attempts[trial.number] = isSuspect ? runner(for: trial).attemptAlone(trial, after: first) : first
        }
        for trial in trials where trial.check.restarts {
            attempts[trial.number] = attemptAlone(trial, after: nil)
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

    /// The part of the server whose plain flow shows whether a check can be played.
    private func vitalAreas(for check: Check) -> [Area] {
        lacksControls(check) ? [] : Area.all(in: check.steps, stage.config.profile).suffix(1)
    }

    private func attempt(_ trial: Trial) -> Attempt {
        let check = trial.check
        guard !isDown.current else {
            var unplayed = Attempt(check, .undecided(.serverDown))
            unplayed.lostContact = true
            return unplayed
        }
        var attempt = Attempt.play(check, on: stage, seed: options.seed, means: trial.means)
        // A second signal kills the server under the checks that are running.
        if Interrupt.isHurried { return Attempt(check, .undecided(.interrupted)) }
        // A socket that fails may be a server that has died.
        let usesSockets = !attempt.ending.isPass && check.steps.contains { $0.action == .send }
        let wasRefusal = attempt.ending.breach == .wrongRefusal
        guard attempt.lostContact || wasRefusal || usesSockets, !Interrupt.isRequested,
            supervisor.symptom(in: vitalAreas(for: check)) != nil
        else { return attempt }
        if wasRefusal {
            attempt.suspicion = nil
            attempt.ending = .undecided(.plainFlowRefused, attempt.ending.evidence)
        }
        if attempt.lostContact || usesSockets {
            isDown.with { $0 = true }
            attempt.lostContact = true
            if usesSockets, case .breach(_, let evidence) = attempt.ending { attempt.ending = .crash(evidence) }
        }
        return attempt
    }

    /// A crash is charged only if it happens again with nothing else going on, on a server that was well just before.
    private func attemptAlone(_ trial: Trial, after first: Attempt?) -> Attempt {
        guard !Interrupt.isRequested, !isDown.current || revive(for: trial.check) else {
            return Attempt(
                trial.check, .undecided(Interrupt.isRequested ? .interrupted : .serverDown, first?.ending.evidence))
        }
        var attempt = attempt(trial)
        if isDown.current, case .undecided(.controlRefused, let evidence) = attempt.ending {
            attempt.ending = .crash(evidence, reason: "the server answered, and then stopped answering")
        }
        if first?.ending.isCrash == true, attempt.ending.isPass {
            note("\(trial.check.id) crashed once among other checks, and passed alone.")
        }
        return attempt
    }

    private func revive(for check: Check) -> Bool {
        if hasGivenUp.current { return false }
        let areas = vitalAreas(for: check)
        let symptom = supervisor.symptom(in: areas)
        let isUp = symptom == nil || supervisor.restore(areas)
        if let symptom, !isUp {
            let hint =
                stage.server == nil ? " With --start it is started again, and the check that ends it is named." : ""
            note(
                "The server stopped working during the run, and did not come back. \(symptom) Its log should say why.\(hint)"
            )
        }
        isDown.with { $0 = !isUp }
        hasGivenUp.with { $0 = !isUp }
        return isUp
    }
}
