import AttestCoding
import AttestRules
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

    package init() {}
}

/// Plays checks against a stage: in parallel, then alone whatever crashed or restarts the server, then judges the pushes.
package final class Runner: Sendable {
    private let stage: Stage
    private let options: RunOptions
    /// Set when the plain flows stop working, so that the rest do not each wait for a time-out.
    private let isDown = Locked(false)
    private let isMisconfigured = Locked(false)
    private let hasGivenUp = Locked(false)
    private let notes = Locked<[String]>([])
    private let progress = Locked((done: 0, total: 0))

    package init(_ stage: Stage, options: RunOptions) { (self.stage, self.options) = (stage, options) }

    /// Opens the stage, and closes it again. While it is open, `judge` plays the `others` in its own way.
    package func run(
        _ checks: [Check], deselected: [Check] = [], then others: [Check] = [],
        judge: ([Check]) -> (results: [CheckResult], notes: [String]) = { _ in ([], []) }
    ) -> RunReport {
        let start = Deadline(in: 0)
        var report = RunReport(seed: options.seed, target: stage.name, checks: [])
        stage.config.profile.remarks.forEach(note)
        do {
            try stage.open()
            report.checks = play(checks)
            if !others.isEmpty, case let judged = judge(others) {
                report.checks += judged.results
                judged.notes.forEach(note)
            }
        } catch {
            note("\(error)")
            report.checks = (checks + others).map {
                skip($0)?.result($0)
                    ?? CheckResult($0, .inconclusive, reason: "the server could not be used; the notes say why")
            }
            report.wasUnreachable = true
        }
        stage.close().map(note)
        report.wasCutShort = isMisconfigured.current || hasGivenUp.current
        report.deselected = deselected.filter { skip($0)?.isGap ?? !$0.isSlow }
        (report.notes, report.prefix, report.seconds) = (notes.current, stage.prefix, start.elapsed)
        return report
    }

    private func note(_ text: String) { notes.with { if !$0.contains(text) { $0.append(stage.redacted(text)) } } }

    private func lacksControls(_ check: Check) -> Bool {
        options.isAppleRootOnly && Area.all(in: check.steps).contains(.enrolment)
    }

    private func skip(_ check: Check) -> Skip? {
        if lacksControls(check), !check.needsNoEnrolment {
            return Skip(
                reason: "it needs an enrolled device, which --apple-root-only rules out",
                isGap: !check.isSlow && !check.needs.contains(.pushHalf))
        }
        if check.isForProduction, !options.isAppleRootOnly {
            return Skip(reason: "it is for a production deployment: add --apple-root-only", isGap: false)
        }
        if check.isForProduction, stage.server == nil, stage.keys.rootFile == nil {
            return Skip(
                reason:
                    "there is no test root here to try: run it beside the \(Workspace.defaultFolder) of your staging server"
            )
        }
        return stage.skip(check, isSlowRun: options.isSlow)
    }

    private func play(_ checks: [Check]) -> [CheckResult] {
        let copy = options.isSlow && checks.contains(where: \.waitsOutWindow) ? shortWindowCopy() : nil
        defer { copy?.stage.close() }
        var results: [String: CheckResult] = [:]
        for check in checks {
            results[check.id] = (check.waitsOutWindow ? copy ?? self : self).skip(check)?.result(check)
        }
        let applicable = checks.filter { results[$0.id] == nil }
        if stage.isOffline { return checks.map { results[$0.id] ?? attempt($0, seesPushes: false).result } }

        if applicable.contains(where: lacksControls) { noteWhatWasClaimed() }
        let areas = Set(applicable.filter { !lacksControls($0) }.flatMap { Area.all(in: $0.steps) })
        let needsPushes = applicable.contains { $0.steps.contains { $0.expectation?.delivery != nil } }
        let preflight = Preflight(stage, areas: areas, needsPushes: needsPushes, seed: options.seed)
        preflight.notes.forEach(note)
        isMisconfigured.with { $0 = preflight.isMisconfigured }
        if let blindness = preflight.blindness, blindness.status != .skip { note("Delivery: \(blindness.reason)") }
        for check in applicable where !lacksControls(check) { results[check.id] = preflight.verdict(on: check) }

        let attempts = attempt(
            applicable.filter { results[$0.id] == nil }, copy: copy, seesPushes: preflight.blindness == nil)
        // Absence is judged once: a push that should not exist has had this long to arrive.
        if preflight.blindness == nil, attempts.values.contains(where: { !$0.publications.isEmpty }) {
            Deadline(in: stage.config.grace).sleep()
        }
        return checks.compactMap {
            results[$0.id] ?? attempts[$0.id]?.finalResult(on: stage, blindness: preflight.blindness)
        }
    }

    /// Without controls, nothing shows that a fake device was refused for its root, and not for a mistake in the config.
    private func noteWhatWasClaimed() {
        note(
            "The fake devices claimed the App ID \(stage.config.appID). If that is not the server's, it refuses them whatever roots it trusts."
        )
        guard stage.server == nil else { return }
        note(
            stage.keys.rootFile.map { "The test root that was tried is \($0)." }
                ?? "No test root of yours was tried: there is no \(Workspace.defaultFolder) here, and no --config with keys."
        )
    }

    /// A second copy of a started server, whose windows take seconds to wait out.
    private func shortWindowCopy() -> Runner? {
        guard stage.target.launcher?.allowsCopies == true, let windows = stage.config.shortWindows, !stage.isOffline
        else { return nil }
        var config = stage.config
        config.windows = windows
        do {
            var target = stage.target
            target.fixesSinkPorts = false
            let copy = try Stage(
                target, config: config, keys: stage.keys, prefix: stage.prefix, observer: stage.observer)
            try copy.open()
            return Runner(copy, options: options)
        } catch {
            note("A second copy with short windows did not start, so --slow waits out the real ones. \(error)")
            return nil
        }
    }

    private func attempt(_ checks: [Check], copy: Runner?, seesPushes: Bool) -> [String: Attempt] {
        progress.with { $0.total = checks.count }
        // Those that mostly sleep get a thread each. The rest go longest first, so that no job ends long after the others.
        let sleepers = checks.filter { $0.steps.contains { $0.action == .wait } && !$0.restarts }
        let workers = checks.filter { check in !check.restarts && !sleepers.contains { $0.id == check.id } }.sorted {
            $0.steps.count > $1.steps.count
        }
        let lanes =
            options.jobs == 1
            ? [(workers + sleepers.filter { !$0.waitsOutWindow }, 1), (sleepers.filter(\.waitsOutWindow), 64)]
            : [(workers, options.jobs), (sleepers, 64)]
        let played = Threads.map(lanes, jobs: 2) { lane, jobs in
            Threads.map(lane, jobs: jobs) { check in
                defer { self.advance() }
                return (check, (check.waitsOutWindow ? copy ?? self : self).attempt(check, seesPushes: seesPushes))
            }
        }
        var attempts: [String: Attempt] = [:]
        for (check, first) in played.joined() {
            let runner = check.waitsOutWindow ? copy ?? self : self
            attempts[check.id] =
                first.lostContact || first.result.status == .crash
                ? runner.attemptAlone(check, after: first, seesPushes: seesPushes) : first
        }
        for check in checks where check.restarts {
            attempts[check.id] = attemptAlone(check, after: nil, seesPushes: seesPushes)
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

    private func attempt(_ check: Check, seesPushes: Bool) -> Attempt {
        guard !isDown.current else {
            var skipped = Attempt(CheckResult(check, .inconclusive, reason: "the server stopped answering"))
            skipped.lostContact = true
            return skipped
        }
        var attempt = Attempt.play(
            check, on: stage, seed: options.seed, seesPushes: seesPushes, hasControls: !lacksControls(check))
        // A socket that fails may be a server that has died.
        let usesSockets = attempt.result.status != .pass && check.steps.contains { $0.action == .send }
        guard attempt.lostContact || attempt.wasRefusal || usesSockets, !Interrupt.isRequested,
            symptom(for: check) != nil
        else { return attempt }
        if attempt.wasRefusal {
            (attempt.result.status, attempt.result.reason) = (.inconclusive, "the plain, valid request was refused too")
        }
        if attempt.lostContact || usesSockets {
            isDown.with { $0 = true }
            attempt.lostContact = true
            if usesSockets, attempt.result.status == .fail { attempt.result.status = .crash }
        }
        return attempt
    }

    /// A crash is charged only if it happens again with nothing else going on, on a server that was well just before.
    private func attemptAlone(_ check: Check, after first: Attempt?, seesPushes: Bool) -> Attempt {
        guard !Interrupt.isRequested, !isDown.current || revive(for: check) else {
            let reason =
                Interrupt.isRequested
                ? "interrupted" : "the server stopped answering, so this could not be tried again alone"
            return Attempt(CheckResult(check, .inconclusive, reason: reason, evidence: first?.result.evidence))
        }
        var attempt = attempt(check, seesPushes: seesPushes)
        if isDown.current, attempt.result.status == .inconclusive,
            attempt.result.reason == "the control was not accepted"
        {
            (attempt.result.status, attempt.result.reason) = (.crash, "the server answered, and then stopped answering")
        }
        if first?.result.status == .crash, attempt.result.status == .pass {
            note("\(check.id) crashed once among other checks, and passed alone.")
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
