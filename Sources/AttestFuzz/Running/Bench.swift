import AttestCoding
import AttestCrypto
import AttestRules
import AttestRunner
import AttestScenario
import AttestSystem

/// A server whose plain flows have been tried, on which scenarios are played under the model.
package struct Bench: Sendable {
    let preflight: Preflight
    let supervisor: Supervisor

    package init(_ opened: Testbed, resetCommand: String? = nil, notebook: Notebook) {
        preflight = Preflight(opened, asking: Preflight.Questions(everythingIn: opened.profile))
        supervisor = Supervisor(preflight.testbed, resetCommand: resetCommand, notebook: notebook)
    }

    var testbed: Testbed { preflight.testbed }
    var areas: [Area] { Area.all(of: testbed.profile).filter(preflight.works) }
    var seesPushes: Bool { preflight.works(.requests) && preflight.blindness == nil && testbed.deployment.sink != nil }
    var symptom: String? { supervisor.symptom(in: areas) }
    var isHealthy: Bool { symptom == nil }

    func abilities(allowingRaces: Bool) -> Abilities {
        Abilities(testbed, areas: areas, seesPushes: seesPushes, allowsRaces: allowingRaces)
    }

    /// Returns whether valid requests work once more.
    func restore() -> Bool { supervisor.restore(areas) }

    package var notes: [String] { preflight.notes + [testbed.deployment.pushGate.ban].compactMap { $0 } }

    /// What the profile or the config describes, and a fuzzer cannot reach or obey.
    var limits: [String] {
        let absent = Area.all(of: testbed.profile).compactMap { area -> String? in
            guard case .absent(let cause) = preflight.states[area], area.isDescribed(by: testbed.profile),
                area.prerequisites(given: testbed.facts).allSatisfy(preflight.works)
            else { return nil }
            return "\(area.subject) were not fuzzed: \(cause)."
        }
        let profile = testbed.profile
        let played = profile.routes.map(\.action).filter { preflight.works(Area(of: $0)) }
        let unseen = played.flatMap { Trace.all(of: $0, in: profile) }.filter { !preflight.sight.sees($0) }
        let globs = testbed.config.inapplicable.map(\.pattern).filter { Rule(id: $0) == nil }
        return testbed.profile.remarks + preflight.lessons + absent
            + [
                testbed.deployment.pushGate.ban == nil
                    ? preflight.blindness.map { "Pushes are judged by `recipients` alone: \($0.reason)" } : nil,
                Trace.caveat(for: unseen).map { "Some \($0)." },
                globs.isEmpty
                    ? nil : "The fuzzer obeys only the rules under `inapplicable`, and not \(globs.listed()).",
            ].compactMap { $0 }
    }

    /// With `grace` it waits that long for effects that should not come.
    func play(
        _ steps: [Step], isWitnessed: Bool = false, grace: Double = 0,
        adjusting adjust: (inout Play.Manner) -> Void = { _ in }
    ) -> Review {
        var manner = Play.Manner(seesPushes: seesPushes, sight: isWitnessed ? preflight.sight : nil)
        adjust(&manner)
        let (attempt, judge) = Play.run(steps, on: testbed, manner, judgedBy: ModelJudge.init)
        var review = Review(
            steps: steps, isWitnessed: isWitnessed, end: attempt.stepIndex, attempt: attempt,
            record: judge?.record ?? ModelJudge.Record(), isLate: grace > 0)
        guard attempt.ending.isPass, attempt.awaitsLateEffects else { return review }
        Deadline(in: grace).sleep()
        grace > 0 ? review.attempt.auditLateEffects() : review.attempt.auditPushes()
        return review
    }

    /// The same with no connection that an earlier scenario has used, so that the result is this one's alone.
    func playAlone(
        _ steps: [Step], isWitnessed: Bool, grace: Double = 0, adjusting adjust: (inout Play.Manner) -> Void = { _ in }
    ) -> Review {
        testbed.deployment.closeKeptConnections()
        var review = play(steps, isWitnessed: isWitnessed, grace: grace, adjusting: adjust)
        review.attempt.quoteOutput(of: testbed.deployment)
        // Even a play that passes may leave a faulty server silent for the next.
        if steps.troublesDelivery || review.failure?.breach == .death { supervisor.restart() }
        return review
    }

    /// The play whose failure stands: this one, or a later one that went wrong in another way. Nil if none does.
    func confirm(_ review: Review) -> Review? {
        var inquiry = Inquiry(into: review.playedSteps)
        var last = review
        while true {
            inquiry.advance(after: last.attempt)
            switch inquiry.verdict {
            case .settled(let attempt) where attempt.ending.failure?.family == review.failure?.family: return review
            case .settled(let attempt): return attempt.ending.mayBeChance || last.failure == nil ? nil : last
            case .chance: return nil
            case .doubted: return last.failure == nil ? nil : last
            case nil:
                // A control may be saved as a reproducer, which the model must judge.
                last = playAlone(
                    inquiry.trial.steps.map(\.withoutExpectation),
                    isWitnessed: review.isWitnessed && !inquiry.trial.isControl,
                    grace: review.isLate ? testbed.config.grace : 0
                ) { $0.pausesBefore = inquiry.trial.hastyStep }
            }
        }
    }

    /// Plays a saved scenario as a check: as it stands, and then with the witness. A race gets several tries.
    package func replay(_ file: ScenarioFile, id: String) -> CheckResult {
        let steps = file.steps.map(testbed.profile.binding)
        let sentence =
            file.signature.map { "The scenario that showed \($0) must break no rule." }
            ?? "The scenario must break no rule."
        let check = Check(id: id, rule: file.rule ?? .g1, sentence: sentence, steps: steps)
        if let skip = steps.flattened.lazy.compactMap(testbed.facts.skip).first {
            return CheckResult(check, .skip, reason: skip.reason)
        }
        if testbed.deployment.pushGate.ban != nil, steps.flattened.contains(where: { $0.action == .publish }) {
            return CheckResult(check, .inconclusive, reason: "\(PlayError.publishingStopped)")
        }
        if let verdict = preflight.verdict(on: check) { return verdict }
        var unjudged: [Int] = []
        let rounds = steps.contains { $0.action == .together } && file.signature != nil ? 10 : 1
        for isWitnessed in repeatElement([false, true], count: rounds).joined() {
            let played = playAlone(
                steps, isWitnessed: isWitnessed, grace: file.signature == nil ? 0 : testbed.config.grace
            ) { $0.awaitsDeath = file.rule == .g1 }
            if let problem = played.problem { return CheckResult(check, .inconclusive, reason: problem) }
            if !isWitnessed { unjudged = played.unjudged }
            guard played.failure != nil,
                let failure = (played.failure?.lostContact == true ? played : confirm(played))?.failure
            else { continue }
            let reason = "\(failure.signature), at step \(min(played.end + 1, steps.count))"
            let result = failure.result(id: id, sentence: sentence, reason: reason)
            if failure.lostContact, !isHealthy { _ = restore() }
            return result
        }
        // A reproducer that ends in a publish may have failed by its pushes.
        let needsSink = file.signature != nil && steps.flattened.last?.action == .publish
        if let blindness = preflight.blindness, needsSink {
            return blindness.result(of: check)
        }
        guard !Interrupt.isRequested else { return CheckResult(check, .inconclusive, reason: "interrupted") }
        let remark = "the model did not judge step \(unjudged.map(String.init).listed())"
        return CheckResult(check, .pass, reason: unjudged.isEmpty ? nil : remark)
    }
}
