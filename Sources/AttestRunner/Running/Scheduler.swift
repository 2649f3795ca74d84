import AttestScenario
import AttestSystem

/// Plays plans in rounds, side by side where they allow that, until the result of each is confirmed.
struct Scheduler: Sendable {
    let main: TrialRunner
    /// On a second server, for the checks that wait out a window.
    var copy: TrialRunner?
    let preflight: Preflight
    var options: RunOptions
    let notebook: Notebook
    var progress = Locked((done: 0, total: 0))

    private var seesPushes: Bool { preflight.blindness == nil }

    private func runner(for check: Check) -> TrialRunner { check.waitsOutWindow ? copy ?? main : main }

    /// In the order of the plans.
    func results(of plans: [Plan]) -> [CheckResult] {
        var results = plans.map {
            $0.skip?.result($0.check) ?? ($0.hasControls ? preflight.verdict(on: $0.check) : nil)
        }
        // A server that mixes up two requests at one moment would fail any check that runs beside another.
        var careful = self
        for index in plans.indices where results[index] == nil && plans[index].check.rule == .s12 {
            results[index] = inquire(into: [plans[index]])[0]
            if results[index]?.status == .fail { careful.options.jobs = 1 }
        }
        let calm = plans.indices.filter { results[$0] == nil && !plans[$0].check.steps.troublesDelivery }
        for (index, result) in zip(calm, careful.inquire(into: calm.map { plans[$0] })) { results[index] = result }
        let takesWord = zip(plans, results).contains { lacksControl($0.check, $1) } && refusesUnknownPaths
        // Trouble with APNs may leave a faulty server silent for good, so those checks come last, and one at a time.
        let played = zip(plans, results).map { plan, known in
            let result = known ?? preflight.blindness?.result(of: plan.check) ?? inquire(into: [plan])[0]
            if known == nil, result.isFailure { main.supervisor.restart() }
            let forged = takesWord && lacksControl(plan.check, result) ? acceptedForgery(of: plan.check) : nil
            return (forged ?? tryingVariants(of: plan.check, after: result)).noting(leftOut: plan.leftOut)
        }
        main.traceDeath(within: Play.aftermath)
        return zip(plans, confirmingExpiries(played, of: plans)).map { plan, result in
            let death = deaths.first { $0.check.isSame(as: plan.check) }
            return result.breach == .wrongAcceptance ? result : death?.result ?? result
        }
    }

    var deaths: [(check: Check, result: CheckResult)] { main.deaths.current + (copy?.deaths.current ?? []) }

    /// Most servers ignore the settings that shorten the copy's windows, so what fails there waits out the real ones.
    private func confirmingExpiries(_ results: [CheckResult], of plans: [Plan]) -> [CheckResult] {
        let doubted = plans.indices.filter { plans[$0].check.waitsOutWindow && results[$0].isFailure }
        guard let copy, !doubted.isEmpty,
            !preflight.states.keys.contains(where: {
                preflight.works($0) && ClockProbe(area: $0, testbed: copy.testbed).keepsWindow
            })
        else { return results }
        options.alert("The server may ignore the settings for short windows, so its real ones are waited out.")
        var real = self
        real.copy = nil
        var confirmed = results
        for (index, result) in zip(doubted, real.inquire(into: doubted.map { plans[$0] })) { confirmed[index] = result }
        return confirmed
    }

    private func inquire(into plans: [Plan]) -> [CheckResult] {
        var cases = plans.map { Proceedings($0, sight: preflight.sight) }
        while case let open = cases.indices.filter({ cases[$0].result == nil }), !open.isEmpty {
            let attempts = round(of: open.map { cases[$0].trial(seesPushes: seesPushes) })
            for (index, attempt) in zip(open, attempts) { cases[index].advance(after: attempt) }
        }
        let lucky = cases.filter(\.wasChance).map(\.plan.check.id)
        if !lucky.isEmpty {
            notebook.add("Something valid was refused or lost once, and not when played again: \(lucky.listed()).")
        }
        return zip(plans, cases).compactMap { plan, proceedings in
            let isBlind = proceedings.result?.status == .pass && plan.check.expectsPushes
            return (isBlind ? preflight.blindness?.result(of: plan.check) : nil) ?? proceedings.result
        }
    }

    /// Plays in parallel, then alone whatever crashed or restarts the server, and then judges the pushes.
    private func round(of trials: [Trial]) -> [Attempt] {
        progress.with { $0.total += trials.count }
        let played = Threads.map(lanes(of: trials), jobs: 2) { lane, jobs in
            Threads.map(lane, jobs: jobs) { index in
                defer { advance() }
                return (index, runner(for: trials[index].check).attempt(trials[index]))
            }
        }
        var attempts: [Int: Attempt] = [:]
        for (index, first) in played.joined() {
            let isSuspect = !first.ending.isProof && (first.lostContact || first.ending.breach?.isCrash == true)
            attempts[index] =
                isSuspect ? runner(for: trials[index].check).attemptAlone(trials[index], after: first) : first
        }
        for index in trials.indices where attempts[index] == nil {
            attempts[index] = main.attemptAlone(trials[index], after: nil)
            advance()
        }
        // Absence is judged once a round: an effect that should not exist has had this long to show.
        let isAwaited = attempts.contains { index, attempt in
            attempt.lateLook != nil
                || (seesPushes && attempt.pushes != nil && !trials[index].check.steps.troublesDelivery)
        }
        if isAwaited { Deadline(in: main.testbed.config.grace).sleepUnlessHurried() }
        return Threads.map(trials.indices.compactMap { attempts[$0] }, jobs: options.jobs) { played in
            guard !Interrupt.isHurried || !played.ending.isPass || !played.awaitsLateEffects else {
                return Attempt(.undecided(.interrupted))
            }
            var attempt = played
            attempt.auditLateEffects()
            return attempt
        }
    }

    /// Those that mostly sleep get a thread each. The rest go worst first, and then longest first, so that no job ends
    /// long after the others.
    private func lanes(of trials: [Trial]) -> [(indices: [Int], jobs: Int)] {
        let checks = trials.map(\.check)
        let parallel = checks.indices.filter { !checks[$0].restarts }
        let sleepers = parallel.filter { index in
            guard options.jobs > 1 else { return checks[index].waitsOutWindow }
            return checks[index].steps.contains { $0.action == .wait } || trials[index].manner.pausesBefore != nil
        }
        let workers = parallel.filter { !sleepers.contains($0) }.sorted {
            (checks[$0].rank, -checks[$0].steps.count) < (checks[$1].rank, -checks[$1].steps.count)
        }
        return [(workers, options.jobs), (sleepers, 64)]
    }

    private func advance() {
        progress.with {
            $0.done += 1
            options.progress($0.done, $0.total)
        }
    }

    private func lacksControl(_ check: Check, _ result: CheckResult?) -> Bool {
        result?.status == .inconclusive && check.needsNoEnrolment && preflight.isBroken(for: check)
    }

    /// If it does not, a 200 may be a page for any path.
    private var refusesUnknownPaths: Bool {
        let testbed = main.testbed
        return testbed.replyToUnknownPath(beside: testbed.facts.reach.url == nil ? .connect : .enrol)?.status ?? 0
            >= 400
    }

    /// A forgery that is accepted needs no control, so some are sent though no valid request gets through.
    private func acceptedForgery(of check: Check) -> CheckResult? {
        let plain = check.replacingSteps(check.forgeries(on: main.testbed.profile))
        let attempt = main.testbed.attempt(plain, hasControls: false)
        // Nothing has shown how this server refuses, so a 200 might be an error.
        let isCalm = attempt.last?.reply.map { ReplyShape.Reply($0).alarms.isEmpty } == true
        return attempt.ending.breach == .wrongAcceptance && isCalm ? attempt.result(of: plain) : nil
    }

    /// With no control, a fake enrolment may have been refused only for a slip in the profile. So it is sent in each
    /// usual variant too.
    private func tryingVariants(of check: Check, after result: CheckResult) -> CheckResult {
        let setUp = Array(check.steps.prefix { $0.expectation?.verdict == .setUp })
        guard result.status == .unconfirmed, let fake = check.steps.dropFirst(setUp.count).first, fake.action == .enrol
        else { return result }
        for variant in Diagnosis.variants(of: fake, at: "", given: main.testbed.facts) {
            let varied = check.replacingSteps(setUp + [fake.applying(variant.flatMap(\.changes))])
            let attempt = main.testbed.attempt(varied, hasControls: false)
            if attempt.ending.breach == .wrongAcceptance { return attempt.result(of: varied) }
            // What else goes wrong says nothing of the root, but what could not be sent has not been tried.
            if let doubt = attempt.ending.doubt, attempt.last == nil {
                return CheckResult(check, ending: .undecided(doubt))
            }
        }
        return result
    }
}

/// One plan, on its way to a result.
private struct Proceedings {
    let plan: Plan
    private var sight: Sight
    private var inquiry: Inquiry
    private(set) var result: CheckResult?
    private(set) var wasChance = false

    init(_ plan: Plan, sight: Sight) {
        self.plan = plan
        self.sight = sight
        self.sight.visible.formIntersection(plan.check.witnessed ?? sight.visible)
        inquiry = Inquiry(into: plan.check.steps)
    }

    func trial(seesPushes: Bool) -> Trial {
        let next = inquiry.trial
        var manner = Play.Manner(seesPushes: seesPushes, sight: plan.hasControls && !next.isControl ? sight : nil)
        manner.isPatient = next.isRepetition
        manner.pausesBefore = next.hastyStep
        return Trial(check: plan.check.replacingSteps(next.steps), manner: manner, hasControls: plan.hasControls)
    }

    mutating func advance(after attempt: Attempt) {
        inquiry.advance(after: attempt)
        switch inquiry.verdict {
        case nil: break
        case .settled(let attempt): result = attempt.result(of: plan.check)
        case .chance(let first, let attempt):
            // A message that comes after a pause was only waiting for its socket to join.
            wasChance = !first.missedMessage
            result = attempt.result(of: plan.check)
        case .doubted(let accused, let control, _):
            guard control.ending.failure != nil, let trace = accused.blame?.trace, sight.visible.remove(trace) != nil
            else {
                result = CheckResult(plan.check, ending: .undecided(.unconfirmedEffect, accused.evidence))
                return
            }
            // The look goes wrong whatever came before it, so this server has another fault, or another design.
            inquiry = Inquiry(into: plan.check.steps)
        }
    }
}

extension Check {
    /// Lower is played sooner: forgeries before other musts, and those before hardening.
    fileprivate var rank: Int {
        if isUrgent { return 0 }
        if rule.finding != nil || [.k1, .k2, .k3, .k4, .m1].contains(rule) { return 1 }
        return rule.level == .must ? 2 : 3
    }
}

extension CheckResult {
    fileprivate func noting(leftOut: Skip?) -> CheckResult {
        guard status == .pass, let leftOut else { return self }
        var result = self
        result.skip = leftOut
        result.reason = "some cases were left out, since \(leftOut.reason)"
        return result
    }
}
