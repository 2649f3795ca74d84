import AttestCoding
import AttestProfile
import AttestScenario
import AttestSystem

/// What to run, and how.
package struct RunOptions: Sendable {
    package var seed = UInt64.random(in: 1..<1_000_000)
    package var jobs = 8
    package var isSlow = false
    /// For a deployment that trusts only Apple: no device can enrol.
    package var isAppleRootOnly = false
    /// Is told how many checks are done, and of how many.
    package var progress: @Sendable (Int, Int) -> Void = { _, _ in }
    /// Is told what the user should not have to wait for the report to hear.
    package var alert: @Sendable (String) -> Void = { _ in }

    package init() {}
}

/// Takes checks from their plans to a report: opens the deployment, probes it, has the plans played, and closes it.
package final class Runner {
    private let deployment: Deployment
    private let options: RunOptions
    private let notebook: Notebook
    private var wasCutShort = false
    private var stoppedServing = false
    /// Set if the process ended, and no check is to blame.
    private var death: CheckResult?
    /// With all that the probes have shown.
    private var facts: Facts

    package init(_ deployment: Deployment, options: RunOptions) {
        self.deployment = deployment
        self.options = options
        notebook = Notebook(hiding: deployment.secrets)
        facts = deployment.facts
    }

    private var profile: Profile { deployment.config.profile }

    private func planner(_ facts: Facts) -> CheckPlanner {
        CheckPlanner(facts, isSlowRun: options.isSlow, isAppleRootOnly: options.isAppleRootOnly)
    }

    /// Plays the requests of checks on a deployment that sends nothing, so that its observer sees them.
    package func rehearse(_ checks: [Check]) throws -> RunReport {
        let testbed = try deployment.open()
        func rehearse(_ check: Check) -> CheckResult {
            let player = Player(testbed, seed: .random())
            do {
                for step in check.steps where step.action.sendsRequests { _ = try player.exchange(step) }
                return CheckResult(check, .pass)
            } catch {
                return CheckResult(check, ending: .undecided(.problem(deployment.secrets.hiding(in: "\(error)"))))
            }
        }
        let results = checks.map { check in
            let plans = planner(testbed.facts).plans(for: check)
            return CheckResult(
                check, merging: plans.map { ($0.check, $0.skip?.result($0.check) ?? rehearse($0.check)) })
        }
        var report = RunReport(seed: options.seed, target: deployment.name, checks: results)
        report.notes = profile.remarks
        return report
    }

    /// While the deployment is open, `judge` plays the `others` in its own way. With `deselected`, the rest of the
    /// catalogue, the report accounts for each guard.
    package func run(
        _ checks: [Check], deselected: [Check]? = nil, then others: [Check] = [],
        judge: (Testbed, Notebook) -> [CheckResult] = { _, _ in [] }
    ) -> RunReport {
        let start = Deadline(in: 0)
        let planner = planner(deployment.facts)
        var report = RunReport(seed: options.seed, target: deployment.name, checks: [])
        profile.remarks.forEach(notebook.add)
        deployment.pacer.tell(options.alert)
        do {
            let testbed = try deployment.open()
            report.checks = play(checks, on: testbed) + (others.isEmpty ? [] : judge(testbed, notebook))
        } catch {
            notebook.add("\(error)")
            report.checks = (checks + others).map {
                planner.skip($0)?.result($0)
                    ?? CheckResult($0, .inconclusive, reason: "the server could not be used; the notes say why")
            }
            report.wasUnreachable = true
        }
        // With no sink nothing has escaped, and a run whose checks do not publish has lost nothing.
        let publishes = zip(checks + others, report.checks).contains { check, result in
            result.status != .skip && check.steps.flattened.contains { $0.action == .publish }
        }
        if let ban = deployment.pushGate.ban, deployment.sink != nil || publishes {
            notebook.add(ban)
            report.stoppedPublishing = true
        }
        Trace.caveat(for: report.checks.flatMap(\.unseen)).map { notebook.add("Some \($0).") }
        deployment.pacer.remark.map(notebook.add)
        deployment.standInRemarks.forEach(notebook.add)
        let lateDeath = deployment.watch?.takeDeath().map { Failure($0, hiding: deployment.secrets) }
        deployment.close().map(notebook.add)
        report.wasCutShort = wasCutShort || stoppedServing || deployment.pacer.shutOut != nil
        report.stoppedServing = stoppedServing
        report.deselected = (deselected ?? []).map { check in
            let reason = "not selected; run without --only and --skip"
            let unselected = Skip(reason: reason, bearing: check.isSlow ? .assumption : .gap, isWaived: true)
            return (planner.skip(check).flatMap { $0.bearing == .gap ? nil : $0 } ?? unselected).result(check)
        }
        if let deselected {
            let results = Array(zip(checks + deselected, report.checks + (report.deselected ?? [])))
            report.guards = GuardResult.all(in: results, given: facts)
        }
        if let death = death ?? lateDeath.map({ CheckResult(.survival, ending: .failed($0)) }) {
            report.checks.append(death)
        }
        report.profile = profile
        report.refusesSecondKey = facts.habits.refusesSecondKey
        report.notes = notebook.notes
        report.prefix = deployment.prefix
        report.seconds = start.elapsed
        return report
    }

    private func play(_ checks: [Check], on opened: Testbed) -> [CheckResult] {
        let copy = options.isSlow && checks.contains(where: \.waitsOutWindow) ? shortWindowCopy() : nil
        defer { copy?.deployment.close() }
        func plans(knowing habits: Habits) -> [[Plan]] {
            checks.map { planner(($0.waitsOutWindow ? copy ?? opened : opened).facts.knowing(habits)).plans(for: $0) }
        }
        // What would be played on a server with no habits decides which probes are needed.
        let foreseen = plans(knowing: opened.facts.habits).joined().filter { $0.skip == nil }
        if options.isAppleRootOnly, foreseen.contains(where: { $0.check.needsEnrolment(on: profile) }) { noteClaims() }
        let controlled = foreseen.filter(\.hasControls).map(\.check)
        let early = FirstLook(testbed: opened, alert: options.alert).sightings(among: controlled)
        let preflight = Preflight(opened, asking: Preflight.Questions(for: controlled, on: deployment))
        (preflight.notes + preflight.lessons).forEach(notebook.add)

        facts = preflight.testbed.facts
        let habits = facts.habits
        let scheduler = Scheduler(
            main: TrialRunner(preflight.testbed, notebook: notebook),
            copy: copy.map { TrialRunner($0.knowing(habits), notebook: notebook) }, preflight: preflight,
            options: options, notebook: notebook)
        let planned = plans(knowing: habits)
        let all = planned.flatMap { $0 }
        var results = scheduler.results(of: all).map { $0.status == .fail ? $0 : early.failures[$0.id] ?? $0 }[...]
        for forgery in early.forgeries + preflight.acceptedForgeries {
            guard let (index, step, failure) = forgery.failure(among: all, on: facts), results[index].status != .fail
            else {
                continue
            }
            results[index] = CheckResult(all[index].check, ending: .failed(failure))
            results[index].failedStep = step
        }
        wasCutShort = preflight.isMisconfigured
        stoppedServing =
            scheduler.main.hasGivenUp.current
            || (scheduler.main.supervisor.hasLapsed && !results.contains { $0.status == .crash })
        death = scheduler.deaths.first { $0.check.isSame(as: .survival) }?.result
        return zip(checks, planned).map { check, own in
            defer { results.removeFirst(own.count) }
            return CheckResult(check, merging: Array(zip(own.map(\.check), results)))
        }
    }

    /// Without controls, nothing shows that a fake device was refused for its root, and not for a mistake in the config.
    private func noteClaims() {
        notebook.add(
            "The fake devices claimed the App ID \(deployment.config.appID). If that is not the server's, it refuses them whatever roots it trusts. So it does if the profile has a slip. \(Profile.captureHint)"
        )
        guard deployment.server == nil else { return }
        notebook.add(
            deployment.keys.rootFile.map { "The test root that was tried is \($0)." }
                ?? "No test root of yours was tried: there is no \(Workspace.defaultFolder) here, and no --config with keys."
        )
    }

    /// A second copy of a started server, whose windows take seconds to wait out.
    private func shortWindowCopy() -> Testbed? {
        var config = deployment.config
        var target = deployment.target
        guard target.allowsSecondServer, let windows = config.shortWindows else { return nil }
        config.windows = windows
        target.fixesSinkPorts = false
        do {
            return try Deployment(
                target, config: config, keys: deployment.keys, prefix: deployment.prefix, pushGate: deployment.pushGate,
                observer: deployment.observer
            ).open()
        } catch {
            notebook.add("A second copy with short windows did not start, so --slow waits out the real ones. \(error)")
            return nil
        }
    }
}
