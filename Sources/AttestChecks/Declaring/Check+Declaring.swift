import AttestFaults
import AttestProfile
import AttestRules
import AttestRunner
import AttestScenario

extension Check {
    /// - Parameter vector: Makes the check's cases golden vectors too: the reason for each refusal, or `valid`.
    init(
        _ id: String, _ rule: Rule, for defect: Defect? = nil, _ sentence: String, detects faults: Fault...,
        vector: String? = nil,
        @Steps steps: () -> [Step]
    ) {
        let declared = steps()
        self.init(id, rule, defect, sentence, faults: faults, vector: vector) { _ in declared }
    }

    /// A check that asks its question in another way of another design.
    init(
        _ id: String, _ rule: Rule, for defect: Defect? = nil, _ sentence: String, detects faults: Fault...,
        vector: String? = nil,
        @Steps steps: @escaping @Sendable (Profile) -> [Step]
    ) {
        self.init(id, rule, defect, sentence, faults: faults, vector: vector, declared: steps)
    }

    init(
        _ id: String, _ rule: Rule, _ defect: Defect?, _ sentence: String, faults: [Fault], vector: String?,
        declared: @escaping @Sendable (Profile) -> [Step]
    ) {
        self.init(
            id: id, rule: rule, defect: defect, sentence: sentence,
            steps: Self.plan(declared(.builtIn), of: rule, for: .builtIn))
        declaration = Declaration { profile in
            let lists = profile.views.map { ($0.route(.connect)?.name, Self.plan(declared($0), of: rule, for: $0)) }
            let hasRoles = lists[0].1.flattened.contains { $0.values[.role] != nil }
            return hasRoles ? lists : [(nil, lists[0].1)]
        }
        self.faults = faults
        vectorReasons = vector.map { $0 == "valid" ? [] : $0.split(separator: " ").map(String.init) }
    }

    /// A check that is played apart on each route that has some guard, so that one failure hides no other.
    init(
        _ id: String, _ rule: Rule, for defect: Defect? = nil, _ sentence: String, detects faults: Fault...,
        onEach choice: RouteChoice,
        @Steps steps: @escaping @Sendable (Call) -> [Step]
    ) {
        self.init(id, rule, defect, sentence, faults: faults, onEach: choice, steps: steps)
    }

    init(
        _ id: String, _ rule: Rule, _ defect: Defect?, _ sentence: String, faults: [Fault], onEach choice: RouteChoice,
        steps: @escaping @Sendable (Call) -> [Step]
    ) {
        let needs: [Need] = [.routes] + ([.challenging: [.requestChallenge], .logins: [.logins]][choice.example] ?? [])
        let example = choice.example.profile
        let declared = choice.calls(example).filter(choice.isExample).flatMap(steps)
        self = Check(
            id: id, rule: rule, defect: defect, sentence: sentence, steps: Self.plan(declared, of: rule, for: example)
        )
        .needing(needs)
        declaration = Declaration(absence: "no route of the profile \(choice.trait)") { profile in
            choice.calls(profile).map { call in
                let view = profile.views.first { $0.route(.connect) === call.route } ?? profile
                return (call.route.name, Self.plan(steps(call), of: rule, for: view))
            }
        }
        self.faults = faults
    }

    var baseline: Check {
        var check = self
        check.isBaseline = true
        return check
    }

    var urgent: Check {
        var check = self
        check.isUrgent = true
        return check
    }

    var alsoWithoutEnrolment: Check {
        var check = self
        check.needsNoEnrolment = true
        return check
    }

    func breaking(_ finding: Finding) -> Check {
        var check = self
        check.alsoBreaks = finding
        return check
    }

    func witnessing(only trace: Trace) -> Check {
        var check = self
        check.witnessed = [trace]
        return check
    }

    /// Its games only stand for some scope, so a design without games plays it in its only one.
    var inAnyScope: Check {
        rewriting { step, profile in
            guard !profile.hasGames else { return step }
            var plain = step
            var seen = Set<String>()
            plain.values[.credID] = nil
            plain.addresses = step.addresses.map(\.address).filter { seen.insert($0).inserted }.map { Address($0) }
            return step.action == .registerGame ? nil : plain
        }
    }

    /// Another design may make sense of these requests. It must not crash on one, or apply one that it refuses.
    var refusedByConvention: Check {
        rewriting { step, profile in
            profile.keeps(.wire) || step.expectation?.verdict != .refused ? step : step.expecting(.unapplied)
        }
    }

    private func rewriting(_ change: @escaping @Sendable (Step, Profile) -> Step?) -> Check {
        guard let declaration else { return self }
        var check = self
        check.declaration = Declaration(absence: declaration.absence) { profile in
            declaration.lists(profile).map { route, steps in (route, steps.compactMap { change($0, profile) }) }
        }
        return check
    }

    private static func plan(_ declared: [Step], of rule: Rule, for profile: Profile) -> [Step] {
        SetUpPlanner.plan(Adapter.adapt(declared, of: rule, to: profile), for: profile) { prerequisite in
            switch prerequisite {
            case .enrolment(let actor): actor != stranger
            case .secret(let scope), .opener(let scope):
                [game, otherGame, room, otherRoom, Profile.accountGame].contains(scope.term)
            case .grant: true
            }
        }
    }
}
