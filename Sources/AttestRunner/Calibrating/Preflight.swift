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
        /// With a failure, if the server was shown to accept only what no real device sends.
        case broken(String, lockout: Failure?)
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

    /// With all that the probes have shown.
    package private(set) var testbed: Testbed
    package private(set) var states: [Area: State] = [:]
    /// Nil if the sink sees pushes.
    package private(set) var blindness: Blindness?
    package private(set) var sight = Sight()
    /// What was learnt of how the server refuses, of the values that it ignores, and of its clock.
    package private(set) var lessons: [String] = []

    package private(set) var acceptedForgeries: [AcceptedForgery] = []
    /// The routes of working areas that took no valid request.
    package private(set) var closedRoutes: [String] = []
    /// The areas that work only with a variant which no real device sends.
    private var lockouts: [Area: (note: String, failure: Failure)] = [:]

    private var profile: Profile { testbed.profile }

    package init(_ opened: Testbed, asking questions: Questions) {
        testbed = opened
        explore(questions.areas, asking: questions)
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
                    "No route was found: \(cause). Is the URL right, path prefix included? \(testbed.profile.routeHint)",
                    lockout: nil)
            }
        }
        let triesPushes = questions.needsPushes && works(.requests)
        if triesPushes { lookForPushes() }
        calibrate(for: questions, seesPushes: triesPushes && blindness == nil)
        guard !questions.isFirstLook else { return }
        for area in Area.all(of: profile) where questions.timedAreas.contains(area) && works(area) {
            ClockProbe(area: area, testbed: testbed).learn().map { adopt($0) }
        }
        guard hasAnyPart else { return }
        let traces = questions.traces.filter {
            switch $0 {
            case .roomSecret, .socket: works(.rooms)
            case .key, .challenge, .counter: works(.enrolment)
            case .address, .deletion, .token, .gameSecret, .push: works(.requests)
            case .grant, .data, .mark, .ownEffect: true
            }
        }
        sight = Sight(of: traces, on: testbed, seesPushes: triesPushes && blindness == nil)
    }

    private mutating func adopt(_ lesson: Lesson) {
        testbed = testbed.knowing(lesson.habits)
        lessons += lesson.notes
    }

    private mutating func lookForPushes() {
        let isExpected = testbed.deployment.target.allowsUnseenPushes
        guard case .unseen(let reason, let sawOthers) = testbed.deployment.pushGate.finding(on: testbed),
            !(sawOthers && isExpected)
        else { return }
        blindness = Blindness(reason: reason, isExpected: isExpected)
    }

    private mutating func calibrate(for questions: Questions, seesPushes: Bool) {
        let routes = profile.routes.filter {
            works(Area(of: $0.action)) && questions.routes?.contains($0.name) != false
        }
        if works(.rooms), profile.hasRooms, !profile.keeps(.verbatimRooms), testbed.facts.reach.allowsWrites {
            adopt(RoomProbe(testbed: testbed).learn())
        }
        let found = RefusalProbe(testbed: testbed, seesPushes: seesPushes).learn(from: routes)
        adopt(found.lesson)
        acceptedForgeries = found.forgeries
        closedRoutes = found.closedRoutes
        // What looked like the acceptance of a valid request may have been a refusal.
        if !found.lesson.notes.isEmpty { explore(Set(states.keys.filter(works)), asking: questions) }
        guard !questions.isFirstLook else { return }
        if works(.enrolment), profile.leavesNameUnproved { trySecondKey() }
        if works(.requests) { adopt(AddressProbe(testbed: testbed).learn()) }
        adopt(IdleValueProbe(testbed: testbed).learn(from: routes.filter { works(Area(of: $0.action)) }))
    }

    private mutating func trySecondKey() {
        let second = Step(.enrol, "second", [.deviceID: "{first}"]).expecting(.refused)
        var habits = testbed.facts.habits
        habits.refusesSecondKey = testbed.probe([Step(.enrol, "first"), second]).ending.isPass
        adopt(Lesson(habits: habits))
    }

    /// Tries each area once those that it rests on are known. It shares the fate of one of them that does not work.
    private mutating func explore(_ areas: Set<Area>, asking questions: Questions) {
        var prerequisites: [Area: [Area]] = [:]
        var unexplored = Array(areas)
        while let area = unexplored.popLast() {
            guard prerequisites[area] == nil else { continue }
            prerequisites[area] = area.prerequisites(given: testbed.facts)
            unexplored += prerequisites[area] ?? []
        }
        for area in prerequisites.keys { states[area] = nil }
        while case let open = prerequisites.filter({ states[$0.key] == nil }), !open.isEmpty {
            // A ticket's route rests on a room's registration, and the room's connect on that route.
            let ready = open.filter { $0.value.allSatisfy { states[$0] != nil } }
            let wave = (ready.isEmpty ? open : ready).map { ($0, $1) }
            // A store that lags unevenly lets a flow through now and then.
            let tries = questions.isFirstLook ? 1 : max(1, 3 / wave.count)
            let found = Threads.map(wave, jobs: 4) { [states, testbed] area, earlier in
                let inherited = earlier.lazy.compactMap { states[$0]?.inherited }.first
                let flow = PlainFlow(area: area, testbed: testbed)
                let finding =
                    inherited.map { PlainFlow.Finding($0) }
                    ?? flow.play(times: tries, diagnoses: !questions.isFirstLook)
                return (flow, finding, mayBeSpoilt: inherited == nil && finding.hadTrouble)
            }
            for (flow, finding, mayBeSpoilt) in found {
                // A server that mixes up simultaneous requests spoils flows that are played side by side.
                let worksAlone = mayBeSpoilt && wave.count > 1 && !questions.isFirstLook && flow.works(times: 3)
                adopt(worksAlone ? PlainFlow.Finding(.works) : finding, of: flow.area, carryingOn: questions.carriesOn)
            }
        }
    }

    private mutating func adopt(_ finding: PlainFlow.Finding, of area: Area, carryingOn: Bool) {
        var lesson = Lesson(habits: testbed.facts.habits)
        states[area] = finding.state
        if let lags = finding.lags {
            lesson.habits.lag = max(lesson.habits.lag, lags.write)
            lesson.habits.challengeLag = max(lesson.habits.challengeLag, lags.challenge)
            lesson.notes = ["The server's store lags behind its replies, so requests waited for it."]
        }
        if carryingOn, let variant = finding.variant, case .broken(let note, let failure?) = finding.state {
            lesson.habits.variants[area] = variant
            lockouts[area] = (note + " The other checks were played with that variant.", failure)
            states[area] = .works
        }
        adopt(lesson)
    }

    package func works(_ area: Area) -> Bool { if case .works = states[area] { true } else { false } }

    /// Whether a check lacks its control because a plain flow fails.
    func isBroken(for check: Check) -> Bool {
        Area.all(in: check.steps, profile).contains { if case .broken = states[$0] { true } else { false } }
    }

    /// Whether a plain flow fails, and the server was not shown to be at fault.
    var isMisconfigured: Bool {
        let faults = states.values.compactMap { if case .broken(_, let lockout) = $0 { lockout != nil } else { nil } }
        return !faults.isEmpty && !faults.contains(true)
    }

    /// Each different cause, once.
    package var notes: [String] {
        let areas = Area.all(of: profile)
        // One lockout of assertions shows on every route.
        let carriedOn = [Rule.a11, .s10].compactMap { lockout(under: $0)?.note }
        let causes = carriedOn + areas.compactMap { if case .broken(let cause, _) = states[$0] { cause } else { nil } }
        return causes.enumerated().filter { !causes[..<$0.offset].contains($0.element) }.map(\.element)
    }

    private func lockout(under rule: Rule) -> (note: String, failure: Failure)? {
        Area.all(of: profile).lazy.compactMap { lockouts[$0] }.first { $0.failure.rule == rule }
    }

    /// The result of a check that cannot usefully run.
    package func verdict(on check: Check) -> CheckResult? {
        let areas = Area.all(in: check.steps, profile)
        func failed(_ lockout: Failure) -> CheckResult {
            var result = CheckResult(check, ending: .failed(lockout))
            result.failedStep = check.steps.count - 1
            return result
        }
        if !testbed.facts.habits.relaysAnything, check.needsMessage, areas.allSatisfy(works) {
            return CheckResult(check, ending: .undecided(.problem("no message was ever relayed; the notes say more")))
        }
        if check.isBaseline, let lockout = lockout(under: areas.last == .enrolment ? .a11 : .s10) {
            return failed(lockout.failure)
        }
        for area in areas {
            switch states[area] {
            case .absent(let cause):
                return Skip(
                    reason: "the server seems not to have this part: \(cause)",
                    bearing: check.needs.contains(.pushHalf) && area != .rooms ? .none : .gap, isWaived: true
                ).result(check)
            case .broken(_, let lockout?) where check.isBaseline && area == areas.last: return failed(lockout)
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
}
