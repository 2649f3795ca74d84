import AttestScenario
import AttestSystem

/// A check's steps, or some that confirm its result, and how they are judged.
struct Trial: Sendable {
    let check: Check
    let manner: Play.Manner
    let hasControls: Bool
}

/// Plays trials against one server, and tells the trial that brought it down from those that then found it down.
final class TrialRunner: Sendable {
    let testbed: Testbed
    let supervisor: Supervisor
    private let notebook: Notebook
    /// Set when the plain flows stop working, so that the rest do not each wait for a time-out.
    private let isDown = Locked(false)
    let hasGivenUp = Locked(false)

    init(_ testbed: Testbed, notebook: Notebook) {
        self.testbed = testbed
        self.notebook = notebook
        supervisor = Supervisor(testbed, notebook: notebook)
    }

    /// The part of the server whose plain flow shows whether a trial can be played.
    private func vitalAreas(for trial: Trial) -> [Area] {
        trial.hasControls ? Area.all(in: trial.check.steps, testbed.profile).suffix(1) : []
    }

    func attempt(_ trial: Trial) -> Attempt {
        let check = trial.check
        guard !isDown.current else {
            var unplayed = Attempt(.undecided(.serverDown))
            unplayed.lostContact = true
            return unplayed
        }
        var attempt = testbed.attempt(check, trial.manner, hasControls: trial.hasControls)
        // A second signal kills the server under the checks that are running.
        if Interrupt.isHurried { return Attempt(.undecided(.interrupted)) }
        // A socket that fails may be a server that has died.
        let usesSockets = !attempt.ending.isPass && check.steps.contains { $0.action == .send }
        let wasRefusal = attempt.ending.breach == .wrongRefusal
        guard attempt.lostContact || wasRefusal || usesSockets, !Interrupt.isRequested,
            supervisor.symptom(in: vitalAreas(for: trial)) != nil
        else { return attempt }
        if wasRefusal { attempt.ending = .undecided(.plainFlowRefused, attempt.ending.evidence) }
        if attempt.lostContact || usesSockets {
            isDown.with { $0 = true }
            attempt.lostContact = true
            if usesSockets, let failure = attempt.ending.failure { attempt.ending = check.crash(failure.evidence) }
        }
        return attempt
    }

    /// A crash is charged only if it happens again with nothing else going on, on a server that was well just before.
    func attemptAlone(_ trial: Trial, after first: Attempt?) -> Attempt {
        guard !Interrupt.isRequested, !isDown.current || revive(for: trial) else {
            return Attempt(.undecided(Interrupt.isRequested ? .interrupted : .serverDown, first?.ending.evidence))
        }
        var attempt = attempt(trial)
        if isDown.current, case .undecided(.controlRefused, let evidence?) = attempt.ending {
            attempt.ending = trial.check.crash(evidence, reason: "the server answered, and then stopped answering")
        }
        if first?.ending.breach?.isCrash == true, attempt.ending.isPass {
            notebook.add("\(trial.check.id) crashed once among other checks, and passed alone.")
        }
        return attempt
    }

    private func revive(for trial: Trial) -> Bool {
        if hasGivenUp.current { return false }
        let areas = vitalAreas(for: trial)
        let symptom = supervisor.symptom(in: areas)
        let isUp = symptom == nil || supervisor.restore(areas)
        if let symptom, !isUp {
            let hint =
                testbed.deployment.server == nil
                ? " With --start it is started again, and the check that ends it is named." : ""
            notebook.add(
                "The server stopped working during the run, and did not come back. \(symptom) Its log should say why.\(hint)"
            )
        }
        isDown.with { $0 = !isUp }
        hasGivenUp.with { $0 = !isUp }
        return isUp
    }
}

extension Check {
    fileprivate func crash(_ evidence: CheckResult.Evidence, reason: String? = nil) -> Ending {
        var failure = Failure(rule, .crash, steps[steps.count - 1], evidence: evidence)
        failure.reason = reason
        return .failed(failure)
    }
}
