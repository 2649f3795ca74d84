import AttestReference
import AttestRules
import AttestScenario

extension Check {
    /// - Parameter vector: Makes the check's cases golden vectors too: the reason for each refusal, or `valid`.
    init(
        _ id: String, _ rule: Rule, _ sentence: String, detects faults: Fault..., vector: String? = nil,
        @Steps steps: () -> [Step]
    ) {
        self.init(id: id, rule: rule, sentence: sentence, steps: Self.withImpliedSetUp(steps()))
        self.faults = faults.map(\.name)
        vectorReasons = vector.map { $0 == "valid" ? [] : $0.split(separator: " ").map(String.init) }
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

    private static func withImpliedSetUp(_ declared: [Step]) -> [Step] {
        var (steps, introduced) = ([Step](), Set([stranger]))
        for outer in declared {
            for step in [outer].flattened {
                if step.action == .enrol { introduced.insert(step.actor) }
                if step.action.isSigned, introduced.insert(step.actor).inserted {
                    steps.append(Enrol(step.actor).expecting(.setUp))
                }
                guard let id = step.values[.credID] ?? step.values[.roomID],
                    [game, otherGame, room, otherRoom].contains(id), introduced.insert(id).inserted
                else { continue }
                if step.action == .publish { steps.append(RegisterGame(step.actor, id).expecting(.setUp)) }
                if step.action == .connect { steps.append(RegisterRoom(id).expecting(.setUp)) }
            }
            steps.append(outer)
        }
        return steps
    }
}
