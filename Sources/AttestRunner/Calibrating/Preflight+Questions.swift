import AttestProfile
import AttestScenario

extension Preflight {
    /// What the probes are to find out.
    package struct Questions: Sendable {
        var areas = Set<Area>()
        /// The areas whose windows will be tried.
        var timedAreas = Set<Area>()
        var traces = Set<Trace>()
        var needsPushes = false
        /// Whether to go on past a lockout, with what the server accepts. The fuzzer's model knows only real devices.
        var carriesOn = false
        /// For a first look, the only routes of which to learn how they refuse.
        var routes: Set<String>?

        var isFirstLook: Bool { routes != nil }

        init(firstLookAt checks: [Check], in profile: Profile) {
            areas = Set(checks.flatMap { Area.all(in: $0.steps, profile) })
            routes = Set(checks.flatMap(\.steps).compactMap { profile.route(of: $0)?.name })
        }

        /// All that the profile allows.
        package init(everythingIn profile: Profile) {
            areas = Set(Area.all(of: profile))
            timedAreas = areas.subtracting([.enrolment, .games])
            traces = Set(Trace.allCases)
            needsPushes = profile.has(.publish)
        }

        init(for checks: [Check], on deployment: Deployment) {
            let profile = deployment.config.profile
            let steps = checks.flatMap(\.steps)
            carriesOn = true
            areas = Set(checks.flatMap { Area.all(in: $0.steps, profile) })
            timedAreas = Set(steps.filter { $0.values[.timestamp] != nil }.map { Area(of: $0.action) })
            for check in checks {
                for step in check.steps where step.expectation?.verdict.isWitnessed == true {
                    let replayed = check.steps.filter { $0.label != nil && $0.label == step.values[.step] }
                    let requests = [step].flattened + replayed
                    traces.formUnion(requests.flatMap { Trace.all(of: $0.action, in: profile) })
                }
            }
            needsPushes = checks.contains(where: \.expectsPushes)
            guard !traces.isDisjoint(with: [.address, .deletion, .token, .push]),
                profile.has(.publish), deployment.sink != nil || deployment.target.allowsUnseenPushes
            else { return }
            // The witness publishes, and keeps its addresses in a game if it must.
            needsPushes = true
            areas.insert(.games)
        }
    }
}
