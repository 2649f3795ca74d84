import AttestCoding
import AttestProfile
import AttestRules
import AttestScenario
import AttestSystem

/// What the plain flows showed, before any check ran.
package struct Preflight: Sendable {
    package enum State: Sendable {
        case works
        /// The server does not have this part.
        case absent(String)
        case broken(String, lockout: Lockout?)
        /// Its first request was refused just as an unknown path is: either absent or broken, as the other parts show.
        case unrouted(seen: String, cause: String)

        /// The state of an area that rests on this one. Nil if that can be tried.
        fileprivate var inherited: State? {
            switch self {
            case .works: nil
            case .broken(let cause, _): .broken(cause, lockout: nil)
            case .absent, .unrouted: self
            }
        }
    }

    /// A server that was shown to accept only what no real device sends.
    package struct Lockout: Sendable {
        package let explanation: Explanation
        /// The valid request that it refused.
        package let evidence: CheckResult.Evidence
    }

    /// Why the sink sees no pushes.
    package struct Blindness: Sendable {
        package let reason: String
        /// Whether the user has said that it need not.
        let isExpected: Bool

        /// What that makes of a check that is about pushes.
        package func result(of check: Check) -> CheckResult {
            let ending: Ending =
                isExpected ? .skipped(.byServer(reason)) : .undecided(.problem("\(PlayError.publishingStopped)"))
            return CheckResult(check, ending: ending)
        }
    }

    private let profile: Profile
    package private(set) var states: [Area: State] = [:]
    /// Nil if the sink sees pushes.
    package private(set) var blindness: Blindness?
    package private(set) var sight = Sight()
    /// What was learnt of how the server refuses, of the values that it ignores, and of its clock.
    package private(set) var lessons: [String] = []

    package init(_ stage: Stage, asking questions: Questions, seed: UInt64) {
        profile = stage.config.profile
        states = Self.states(of: questions.areas, on: stage, seed: seed, diagnoses: !questions.isFirstLook)
        let hasAnyPart = states.keys.contains(where: works)
        states = states.mapValues { state in
            guard case .unrouted(let seen, let cause) = state else { return state }
            return hasAnyPart ? .absent(seen) : .broken(cause, lockout: nil)
        }
        // With nothing there at all, the URL is more likely wrong than every part left out.
        if !hasAnyPart,
            states.values.allSatisfy({ if case .absent = $0 { true } else { false } })
        {
            states = states.mapValues { state in
                guard case .absent(let cause) = state else { return state }
                return .broken(
                    "No route was found: \(cause). Is the URL right, path prefix included? \(stage.routeHint)",
                    lockout: nil)
            }
        }
        let triesPushes = questions.needsPushes && works(.requests)
        if triesPushes { lookForPushes(on: stage) }
        calibrate(for: questions, on: stage, seesPushes: triesPushes && blindness == nil, seed: seed)
        guard !questions.isFirstLook else { return }
        for area in Area.all(of: profile) where questions.timedAreas.contains(area) && works(area) {
            guard let offset = ClockProbe(area: area, stage: stage, seed: seed).offset() else { continue }
            stage.hiddenClockOffsets.with { $0[area] = offset }
            lessons.append(
                "\(area.subject): the server's clock is about \(abs(offset)) s \(offset > 0 ? "ahead of" : "behind") this machine's, so timestamps were moved to match."
            )
        }
        guard hasAnyPart else { return }
        let traces = questions.traces.filter {
            switch $0 {
            case .roomSecret, .socket: works(.rooms)
            case .key, .challenge, .counter: works(.enrolment)
            case .address, .deletion, .token, .gameSecret, .push: works(.requests)
            case .grant, .mark, .ownEffect: true
            }
        }
        sight = Sight(of: traces, on: stage, seesPushes: triesPushes && blindness == nil, seed: seed)
    }

    private mutating func lookForPushes(on stage: Stage) {
        let isExpected = stage.target.allowsUnseenPushes
        func learn(_ environment: String) {
            if !stage.config.profile.namesEnvironment { stage.calibration.with { $0.soleEnvironment = environment } }
        }
        switch stage.pushGate.finding(on: stage) {
        case .refused: break
        case .seen(let environment): learn(environment)
        case .unseen(_, let environment?) where isExpected: learn(environment)
        case .unseen(let reason, _): blindness = Blindness(reason: reason, isExpected: isExpected)
        }
    }

    private mutating func calibrate(for questions: Questions, on stage: Stage, seesPushes: Bool, seed: UInt64) {
        let routes = profile.routes.filter {
            works(Area(of: $0.action)) && questions.routes?.contains($0.name) != false
        }
        lessons = RefusalProbe(stage: stage, seesPushes: seesPushes, seed: seed).learn(from: routes)
        // What looked like the acceptance of a valid request may have been a refusal.
        if !lessons.isEmpty {
            let again = Self.states(
                of: Set(states.keys.filter(works)), on: stage, seed: seed, diagnoses: !questions.isFirstLook)
            states.merge(again) { $1 }
        }
        guard !questions.isFirstLook else { return }
        if works(.requests) { lessons += AddressProbe(stage: stage, seed: seed).learn() }
        lessons += IdleValueProbe(stage: stage, seed: seed).learn(from: routes.filter { works(Area(of: $0.action)) })
    }

    /// Tries each area once those that it rests on are known. It shares the fate of one of them that does not work.
    private static func states(of areas: Set<Area>, on stage: Stage, seed: UInt64, diagnoses: Bool) -> [Area: State] {
        var prerequisites: [Area: [Area]] = [:]
        var unexplored = Array(areas)
        while let area = unexplored.popLast() {
            guard prerequisites[area] == nil else { continue }
            prerequisites[area] = area.prerequisites(on: stage)
            unexplored += prerequisites[area] ?? []
        }
        var states: [Area: State] = [:]
        while case let open = prerequisites.filter({ states[$0.key] == nil }), !open.isEmpty {
            // A ticket's route rests on a room's registration, and the room's connect on that route.
            let ready = open.filter { $0.value.allSatisfy { states[$0] != nil } }
            let found = Threads.map((ready.isEmpty ? open : ready).map { ($0, $1) }, jobs: 4) {
                [states] area, earlier in
                let inherited = earlier.lazy.compactMap { states[$0]?.inherited }.first
                return (area, inherited ?? PlainFlow(area: area, stage: stage, seed: seed).state(diagnoses: diagnoses))
            }
            states.merge(found) { $1 }
        }
        return states
    }

    package func works(_ area: Area) -> Bool { if case .works = states[area] { true } else { false } }

    /// Whether a plain flow fails, and the server was not shown to be at fault.
    var isMisconfigured: Bool {
        let lockouts = states.values.compactMap { if case .broken(_, let lockout) = $0 { lockout != nil } else { nil } }
        return !lockouts.isEmpty && !lockouts.contains(true)
    }

    /// Each different cause, once.
    package var notes: [String] {
        let causes = Area.all(of: profile).compactMap { area -> String? in
            if case .broken(let cause, _) = states[area] { cause } else { nil }
        }
        return causes.enumerated().filter { !causes[..<$0.offset].contains($0.element) }.map(\.element)
    }

    /// The result of a check that cannot usefully run.
    package func verdict(on check: Check) -> CheckResult? {
        let areas = Area.all(in: check.steps, profile)
        for area in areas {
            switch states[area] {
            case .absent(let cause):
                return Skip(
                    reason: "the server seems not to have this part: \(cause)",
                    bearing: check.needs.contains(.pushHalf) && area != .rooms ? .none : .runGap
                ).result(check)
            case .broken(_, let lockout?) where check.isBaseline && area == areas.last:
                var result = CheckResult(check, ending: .breach(.wrongRefusal, lockout.evidence))
                result.diagnosis = lockout.explanation
                result.failedStep = check.steps.count - 1
                return result
            case .broken where Interrupt.isRequested: return CheckResult(check, ending: .undecided(.interrupted))
            // Challenges can be judged before anything enrols, and one that repeats may be why nothing does.
            case .broken(_, nil) where check.judgesChallengesFirst: return nil
            case .broken:
                let cause = "the plain, valid flow of \(area) was not accepted; the notes say why"
                return CheckResult(check, ending: .undecided(.problem(cause)))
            default: continue
            }
        }
        return nil
    }

    static func attempt(_ steps: [Step], on stage: Stage, seed: UInt64, seesPushes: Bool = false, sight: Sight? = nil)
        -> Attempt
    {
        Attempt.play(
            Check(id: "probe", rule: .g1, sentence: "", steps: stage.planning(steps)), on: stage, seed: seed,
            means: Judge.Means(seesPushes: seesPushes, sight: sight))
    }
}
