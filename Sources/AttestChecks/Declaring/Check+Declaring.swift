import AttestProfile
import AttestReference
import AttestRules
import AttestRunner
import AttestScenario

extension Check {
    /// - Parameter vector: Makes the check's cases golden vectors too: the reason for each refusal, or `valid`.
    init(
        _ id: String, _ rule: Rule, _ sentence: String, detects faults: Fault..., vector: String? = nil,
        @Steps steps: () -> [Step]
    ) {
        let declared = steps()
        self.init(id: id, rule: rule, sentence: sentence, steps: Self.plan(declared, for: .builtIn))
        declaration = Declaration { [(nil, Self.plan(declared, for: $0))] }
        self.faults = faults.map(\.name)
        vectorReasons = vector.map { $0 == "valid" ? [] : $0.split(separator: " ").map(String.init) }
    }

    /// A check that is played apart on each route that has some guard, so that one failure hides no other.
    init(
        _ id: String, _ rule: Rule, _ sentence: String, detects faults: Fault..., onEach choice: RouteChoice,
        @Steps steps: @escaping @Sendable (Call) -> [Step]
    ) {
        let needs: [Need] = choice.answersChallenge ? [.routes, .requestChallenge] : [.routes]
        let example = (choice.answersChallenge ? ReferenceSetting.challenging : .sessions).profile
        let declared = choice.calls(example).filter(choice.isExample).flatMap(steps)
        self = Check(id: id, rule: rule, sentence: sentence, steps: Self.plan(declared, for: example)).needing(needs)
        declaration = Declaration(absence: "no route of the profile \(choice.trait)") { profile in
            choice.calls(profile).map { ($0.route.name, Self.plan(steps($0), for: profile)) }
        }
        self.faults = faults.map(\.name)
    }

    var baseline: Check {
        var check = self
        check.isBaseline = true
        return check
    }

    var alsoWithoutEnrolment: Check {
        var check = self
        check.needsNoEnrolment = true
        return check
    }

    func witnessing(only trace: Trace) -> Check {
        var check = self
        check.witnessed = [trace]
        return check
    }

    private static func plan(_ declared: [Step], for profile: Profile) -> [Step] {
        Planner.plan(declared, for: profile) { prerequisite in
            switch prerequisite {
            case .enrolment(let actor): actor != stranger
            case .secret(let scope): [game, otherGame, room, otherRoom].contains(scope.term)
            case .grant: true
            }
        }
    }
}
