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
    /// Is told what the user should not have to wait for the report to hear.
    package var alert: @Sendable (String) -> Void = { _ in }

    package init() {}
}

/// Plays checks against a stage, and confirms each result before it is reported.
package final class Runner: Sendable {
    let stage: Stage
    let options: RunOptions
    /// Set when the plain flows stop working, so that the rest do not each wait for a time-out.
    let isDown = Locked(false)
    private let isMisconfigured = Locked(false)
    let hasGivenUp = Locked(false)
    let notes = Locked<[String]>([])
    let progress = Locked((done: 0, total: 0))

    let supervisor: Supervisor

    package init(_ stage: Stage, options: RunOptions) {
        self.stage = stage
        self.options = options
        supervisor = Supervisor(stage, seed: options.seed) { [notes] text in
            notes.with { if !$0.contains(text) { $0.append(stage.redacted(text)) } }
        }
    }

    /// Plays the requests of checks on a stage that sends nothing, so that its observer sees them.
    package func rehearse(_ checks: [Check]) throws -> RunReport {
        try stage.open()
        let results = checks.map { check in
            CheckResult(check, merging: check.variants(on: stage.config.profile).map { ($0, rehearse($0)) })
        }
        var report = RunReport(seed: options.seed, target: stage.name, checks: results)
        report.notes = stage.config.profile.remarks
        return report
    }

    private func rehearse(_ variant: Check) -> CheckResult {
        if let skip = skip(variant: variant) { return skip.result(variant) }
        let player = Player(stage, seed: .random())
        do {
            let playable = stage.reachingWire(variant)
            let steps = lacksControls(variant) ? playable?.forgeries(on: stage.config.profile) : playable?.steps
            for step in steps ?? [] where step.action.sendsRequests {
                _ = try player.exchange(step)
            }
            return CheckResult(variant, .pass)
        } catch {
            return CheckResult(variant, ending: .undecided(.problem(stage.redacted("\(error)"))))
        }
    }

    /// Opens the stage, and closes it again. While it is open, `judge` plays the `others` in its own way.
    package func run(
        _ checks: [Check], deselected: [Check] = [], then others: [Check] = [],
        judge: ([Check]) -> (results: [CheckResult], notes: [String]) = { _ in ([], []) }
    ) -> RunReport {
        let start = Deadline(in: 0)
        var report = RunReport(seed: options.seed, target: stage.name, checks: [])
        stage.config.profile.remarks.forEach(note)
        stage.pacer.tell(options.alert)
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
        // With no sink nothing has escaped, and a run whose checks do not publish has lost nothing.
        let publishes = zip(checks + others, report.checks).contains { check, result in
            result.status != .skip && check.steps.flattened.contains { $0.action == .publish }
        }
        if let ban = stage.pushGate.ban, stage.sink != nil || publishes {
            note(ban)
            report.stoppedPublishing = true
        }
        Trace.caveat(for: report.checks.flatMap(\.unseen)).map { note("Some \($0).") }
        stage.pacer.remark.map(note)
        stage.standInRemarks.forEach(note)
        stage.close().map(note)
        report.wasCutShort = isMisconfigured.current || stage.pacer.shutOut != nil || hasGivenUp.current
        report.deselected = deselected.map { check in
            let unselected = Skip(
                reason: "not selected; run without --only and --skip", bearing: check.isSlow ? .assumption : .runGap)
            return (skip(check).flatMap { $0.bearing.isGap ? nil : $0 } ?? unselected).result(check)
        }
        report.profile = stage.config.profile
        report.notes = notes.current
        report.prefix = stage.prefix
        report.seconds = start.elapsed
        return report
    }

    func note(_ text: String) { notes.with { if !$0.contains(text) { $0.append(stage.redacted(text)) } } }

    private func skip(_ check: Check) -> Skip? {
        check.skip(among: check.variants(on: stage.config.profile).map(skip(variant:)))
    }

    private func skip(variant check: Check) -> Skip? {
        skipForDeployment(check) ?? stage.skip(check, isSlowRun: options.isSlow)
    }

    private func play(_ checks: [Check]) -> [CheckResult] {
        let variants = checks.map { $0.variants(on: stage.config.profile) }
        var results = play(variants: variants.flatMap { $0 })[...]
        return zip(checks, variants).map { check, own in
            defer { results.removeFirst(own.count) }
            var result = CheckResult(check, merging: Array(zip(own, results)))
            if result.status == .pass, result.omission != nil, let reason = stage.exemptionOfOmission(in: check) {
                result.omission = nil
                result.bearing = .assumption
                result.reason = "the config declares some of its cases inapplicable: \(reason)"
            }
            return result
        }
    }

    private func play(variants checks: [Check]) -> [CheckResult] {
        let copy = options.isSlow && checks.contains(where: \.waitsOutWindow) ? shortWindowCopy() : nil
        defer { copy?.stage.close() }
        var results = checks.map { ($0.waitsOutWindow ? copy ?? self : self).skip(variant: $0)?.result($0) }
        let applicable = zip(checks, results).filter { $1 == nil }.map { check, _ in stage.reachingWire(check) ?? check
        }
        noteWhatWasClaimed(by: applicable)
        let controlled = applicable.filter { !lacksControls($0) }
        let early = firstLook(at: controlled)
        let preflight = Preflight(
            stage, asking: Preflight.Questions(for: controlled, on: stage), seed: options.seed)
        (preflight.notes + preflight.lessons).forEach(note)
        isMisconfigured.with { $0 = preflight.isMisconfigured }
        copy?.stage.calibration.with { $0 = stage.calibration.current }
        copy?.stage.hiddenClockOffsets.with { $0 = stage.hiddenClockOffsets.current }
        // Calibration may have shown that a value guards nothing.
        let trimmed = zip(checks, results).map { $1 == nil ? stage.reachingWire($0) ?? $0 : $0 }
        for (index, check) in checks.enumerated() where results[index] == nil && !lacksControls(check) {
            let skip = (check.waitsOutWindow ? copy ?? self : self).skip(variant: check)
            results[index] = skip?.result(check) ?? preflight.verdict(on: trimmed[index])
        }

        let open = checks.indices.filter { results[$0] == nil }
        // Trouble with APNs may leave a faulty server silent for good, so those checks come last.
        let calm = open.filter { !checks[$0].steps.troublesDelivery }
        let troubling = open.filter { checks[$0].steps.troublesDelivery }
        let decided =
            inquire(into: calm.map { trimmed[$0] }, preflight: preflight, copy: copy)
            + troubling.flatMap { inquireAlone(into: trimmed[$0], preflight: preflight) }
        for (index, var result) in zip(calm + troubling, decided) {
            if result.status == .pass, trimmed[index].steps.count < checks[index].steps.count {
                result.omission = stage.omission(in: checks[index])
                if result.omission == nil { result.bearing = .none }
                let reason = result.omission?.reason ?? "they are no defect with this profile and config"
                result.reason = "some cases were left out, since \(reason)"
            }
            results[index] = tryingVariants(of: trimmed[index], after: result)
        }
        return results.compactMap { result in
            result.map { $0.status == .inconclusive ? early[$0.id] ?? $0 : $0 }
        }
    }

    private func inquireAlone(into check: Check, preflight: Preflight) -> [CheckResult] {
        if let blindness = preflight.blindness { return [blindness.result(of: check)] }
        let results = inquire(into: [check], preflight: preflight, copy: nil)
        if results.contains(where: \.isFailure) { supervisor.mendDelivery() }
        return results
    }

    /// Plays in rounds, until each check's result is confirmed.
    private func inquire(into checks: [Check], preflight: Preflight, copy: Runner?) -> [CheckResult] {
        let seesPushes = preflight.blindness == nil
        var inquiries = checks.map { Inquiry($0, sight: preflight.sight) }
        while case let open = inquiries.indices.filter({ inquiries[$0].result == nil }), !open.isEmpty {
            let trials = open.map { index in
                let (check, sight) = inquiries[index].trial
                let hasControls = !lacksControls(inquiries[index].check)
                let means = Judge.Means(
                    seesPushes: seesPushes, hasControls: hasControls, sight: hasControls ? sight : nil)
                return Trial(number: index, check: check, means: means)
            }
            let attempts = attempt(trials, copy: copy)
            // Absence is judged once a round: a push that should not exist has had this long to arrive.
            if seesPushes, attempts.values.contains(where: { $0.pushes != nil && !$0.check.steps.troublesDelivery }) {
                Deadline(in: stage.config.grace).sleep()
            }
            for index in open {
                guard var attempt = attempts[index] else { continue }
                let runner = inquiries[index].check.waitsOutWindow ? copy ?? self : self
                attempt.judgePushes(on: runner.stage, seesPushes: seesPushes)
                // Its pushes have not had their time.
                if Interrupt.isRequested, attempt.ending.isPass, attempt.pushes != nil {
                    attempt.ending = .undecided(.interrupted)
                }
                inquiries[index].advance(after: attempt)
            }
        }
        let lucky = inquiries.filter(\.wasChance).map(\.check.id)
        if !lucky.isEmpty {
            note("Something valid was refused or lost once, and not when played again: \(lucky.listed()).")
        }
        return inquiries.compactMap { inquiry in
            guard let blindness = preflight.blindness, inquiry.result?.status == .pass, inquiry.check.expectsPushes
            else { return inquiry.result }
            return blindness.result(of: inquiry.check)
        }
    }

    /// A second copy of a started server, whose windows take seconds to wait out.
    private func shortWindowCopy() -> Runner? {
        guard stage.target.launcher?.allowsCopies == true, let windows = stage.config.shortWindows
        else { return nil }
        var config = stage.config
        config.windows = windows
        do {
            var target = stage.target
            target.fixesSinkPorts = false
            let copy = try Stage(
                target, config: config, keys: stage.keys, prefix: stage.prefix, pushGate: stage.pushGate,
                observer: stage.observer)
            try copy.open()
            return Runner(copy, options: options)
        } catch {
            note("A second copy with short windows did not start, so --slow waits out the real ones. \(error)")
            return nil
        }
    }
}
