import AttestCoding
import AttestScenario

/// Why a valid request is refused. The usual differences are tried one by one, and the commonest in pairs.
struct Diagnosis {
    /// What the server accepts in the request's place. Empty if nothing was found.
    let differences: [Difference]
    /// Whether the request is accepted as it is, when it is sent again.
    let wasPassing: Bool
    /// Those that the server refused too, each alone.
    private let refused: [Difference]

    /// Varies the last step, until the server accepts it.
    init(of steps: [Step], at path: String, on testbed: Testbed) {
        let last = steps[steps.count - 1]
        func play(_ differences: [Difference]) -> Attempt {
            let varied = last.applying(differences.flatMap(\.changes))
            return testbed.probe(steps.dropLast() + [varied])
        }
        var refused: [Difference] = []
        let accepted = Self.variants(of: last, at: path, given: testbed.facts).first { differences in
            let played = play(differences)
            if differences.count == 1, played.last?.action == last.action, played.last?.reply != nil {
                refused += differences
            }
            return played.ending.isPass
        }
        // A server that was still warming up accepts whichever trial comes next.
        wasPassing = accepted != nil && (play([]).ending.isPass || play([]).ending.isPass)
        differences = wasPassing ? [] : accepted ?? []
        self.refused = refused
    }

    /// Each difference that the profile can play, and then the commonest in pairs.
    static func variants(of step: Step, at path: String, given facts: Facts) -> [[Difference]] {
        let singles = Difference.all(for: step.action, at: path, given: facts).filter {
            facts.skip(step.applying($0.changes)) == nil
        }
        let common = singles.filter(\.isCommon)
        let pairs = common.indices.flatMap { index in
            common[..<index].filter { $0.subject != common[index].subject }.map { [$0, common[index]] }
        }
        return singles.map { [$0] } + pairs
    }

    /// Set if the server accepts only what no device sends.
    var lockout: Explanation? {
        let faults = differences.filter(\.refusesRealDevices)
        guard !faults.isEmpty else { return nil }
        return Explanation(
            title:
                "Every real device is refused: the server accepts \(faults.map(\.what).joined(separator: ", and ")).",
            fix: faults.map(\.advice).joined(separator: " "))
    }

    /// The changes with which a run can go on past the lockout. Nil if the profile may be wrong too.
    var variant: [Change]? { differences.allSatisfy(\.refusesRealDevices) ? differences.flatMap(\.changes) : nil }

    /// What was found, with a lockout before any advice on the profile. Nil if nothing was.
    var finding: String? {
        let ordered = differences.filter(\.refusesRealDevices) + differences.filter { !$0.refusesRealDevices }
        return ordered.isEmpty ? nil : ordered.map(\.sentences).joined(separator: " ")
    }

    /// What was tried in vain. Empty if nothing could be.
    var tried: String {
        var seen = Set<Difference.Subject>()
        let subjects = refused.map(\.subject).filter { seen.insert($0).inserted }.map(\.rawValue)
        return subjects.isEmpty ? "" : "Also tried, and refused: \(subjects.joined(separator: "; ")). "
    }
}
