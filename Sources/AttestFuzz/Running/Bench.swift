import AttestCoding
import AttestCrypto
import AttestRules
import AttestRunner
import AttestScenario
import AttestSystem

/// A server whose plain flows have been tried, on which scenarios are played under the oracle.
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

    /// Every play has a fresh salt, so it never meets its own past on the server.
    func play(_ steps: [Step], isWitnessed: Bool = false, timeout: Double? = nil, grace: Double = 0) -> Play {
        do {
            return try Pacer.retrying(on: testbed.deployment.pacer) { mayReuse in
                let player = Player(testbed, seed: .random())
                player.mayReuseConnections = mayReuse
                if let timeout { player.timeout = timeout }
                return try Oracle(player, seesPushes: seesPushes, sight: isWitnessed ? preflight.sight : nil).run(
                    steps, grace: grace)
            }
        } catch {
            return Play(problem: "\(error)")
        }
    }

    /// The same with no connection that an earlier scenario has used, so that the result is this one's alone.
    func playAlone(_ steps: [Step], isWitnessed: Bool, timeout: Double? = nil, grace: Double = 0) -> Play {
        testbed.deployment.closeKeptConnections()
        // Even a play that passes may leave a faulty server silent for the next.
        defer { if steps.troublesDelivery { supervisor.mendDelivery() } }
        return play(steps, isWitnessed: isWitnessed, timeout: timeout, grace: grace)
    }

    /// A refusal is charged only if the same steps without it do not fail. If they do, that is the failure.
    func confirmingBlame(_ failure: Failure, in steps: [Step]) -> (failure: Failure, steps: [Step]) {
        guard let control = failure.control,
            let plain = play(control, grace: failure.isLate ? testbed.config.grace : 0).failure
        else { return (failure, steps) }
        return (plain, control)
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
                steps, isWitnessed: isWitnessed, grace: file.signature == nil ? 0 : testbed.config.grace)
            if let problem = played.problem {
                return CheckResult(check, .inconclusive, reason: testbed.deployment.secrets.hiding(in: problem))
            }
            if !isWitnessed { unjudged = played.unjudged }
            guard let found = played.failure else { continue }
            let failure = confirmingBlame(found, in: steps).failure
            let result = failure.result(
                of: Check(id: id, rule: failure.rule, sentence: sentence, steps: []),
                reason: "\(failure.signature), at step \(min(found.stepIndex + 1, steps.count))")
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
