import AttestScenario
import AttestSystem

/// A check's steps, or some that confirm its result, and how they are judged.
struct Trial: Sendable {
    let check: Check
    var manner: Play.Manner
    let hasControls: Bool
}

/// Plays trials against one server, and tells the trial that brought it down from those that then found it down.
final class TrialRunner: Sendable {
    /// How many of the latest trials are suspected of a death. It may come a while after its cause.
    private static let suspectLimit = 24

    let testbed: Testbed
    let supervisor: Supervisor
    private let notebook: Notebook
    /// Set when the plain flows stop working, so that the rest do not each wait for a time-out.
    private let isDown = Locked(false)
    let hasGivenUp = Locked(false)
    private let latest = Locked<[Trial]>([])
    /// Each death of the process, as the result of the check that it was traced to, or else of `Check.survival`.
    let deaths = Locked<[(check: Check, result: CheckResult)]>([])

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
        if testbed.deployment.watch?.hasDied() == true { isDown.with { $0 = true } }
        guard !isDown.current else {
            var unplayed = Attempt(.undecided(.serverDown))
            unplayed.lostContact = true
            return unplayed
        }
        var attempt = play(trial)
        latest.with { $0 = [trial] + $0.prefix(Self.suspectLimit - 1) }
        // A second signal kills the server under the checks that are running.
        if Interrupt.isHurried { return Attempt(.undecided(.interrupted)) }
        // A socket that fails may be a server that has died.
        let usesSockets = !attempt.ending.isPass && check.steps.contains { $0.action == .send }
        let wasRefusal = attempt.ending.breach == .wrongRefusal
        if case .unavailable = attempt.ending.doubt { attempt.lostContact = true }
        guard attempt.lostContact || wasRefusal || usesSockets, !Interrupt.isRequested, !attempt.ending.isProof,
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

    private func play(_ trial: Trial, awaitingDeath: Bool = false) -> Attempt {
        var manner = trial.manner
        manner.awaitsDeath = awaitingDeath
        return testbed.attempt(trial.check, manner, hasControls: trial.hasControls)
    }

    /// A crash is charged only if it happens again with nothing else going on, on a server that was well just before.
    func attemptAlone(_ trial: Trial, after first: Attempt?, tries: Int = 3) -> Attempt {
        traceDeath()
        if isFatal(trial) { return Attempt(.undecided(.serverDown)) }
        guard !Interrupt.isRequested, !isDown.current || revive(for: trial) else {
            return Attempt(.undecided(Interrupt.isRequested ? .interrupted : .serverDown, first?.ending.evidence))
        }
        var alone = trial
        alone.manner.stopsAtCrash = first?.ending.breach?.isCrash == true && first?.lostContact == false
        var attempt = attempt(alone)
        attempt.quoteOutput(of: testbed.deployment)
        // It may only have met the end that an earlier one brought about.
        if isDown.current, traceDeath(within: Play.aftermath, suspecting: trial), !attempt.ending.isProof {
            return tries > 1 ? attemptAlone(trial, after: first, tries: tries - 1) : Attempt(.undecided(.serverDown))
        }
        if isDown.current, case .undecided(.controlRefused, let evidence?) = attempt.ending {
            attempt.ending = trial.check.crash(evidence, reason: "the server answered, and then stopped answering")
        }
        if first?.ending.breach?.isCrash == true, attempt.ending.isPass, deaths.current.isEmpty {
            notebook.add("\(trial.check.id) crashed once among other checks, and passed alone.")
        }
        return attempt
    }

    private func isFatal(_ trial: Trial) -> Bool { deaths.current.contains { $0.check.isSame(as: trial.check) } }

    /// If the process has ended, finds the trials that end it again, and leaves it running. Returns whether it had.
    @discardableResult
    func traceDeath(within seconds: Double = 0, suspecting likely: Trial? = nil) -> Bool {
        guard let death = testbed.deployment.watch?.takeDeath(within: seconds) else { return false }
        let suspects = latest.with { latest in
            defer { latest = [] }
            return latest
        }
        func isGuilty(_ trial: Trial, isLikely: Bool) -> Bool {
            guard let fatal = supervisor.inquest(isLikely: isLikely, { play(trial, awaitingDeath: $0) }) else {
                return false
            }
            deaths.with { $0.append((trial.check, fatal.result(of: trial.check))) }
            return true
        }
        let isUp = supervisor.restart()
        isDown.with { $0 = !isUp }
        if isUp, let likely, isGuilty(likely, isLikely: true) { return true }
        // Several of those that were played side by side may each end it.
        if isUp, suspects.count(where: { !Interrupt.isRequested && isGuilty($0, isLikely: false) }) > 0 { return true }
        let failure = Failure(death, hiding: testbed.deployment.secrets)
        deaths.with { $0.append((.survival, CheckResult(.survival, ending: .failed(failure)))) }
        return true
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
    /// Whether the two are one check at one site.
    func isSame(as other: Check) -> Bool { id == other.id && route == other.route }

    fileprivate func crash(_ evidence: CheckResult.Evidence, reason: String? = nil) -> Ending {
        var failure = Failure(rule, .crash, steps[steps.count - 1], evidence: evidence)
        failure.reason = reason
        return .failed(failure)
    }
}
