import AttestCoding
import AttestRules
import AttestRunner
import AttestScenario

/// Something that a server did, and that no state of the model allows.
package struct Failure: Error, Sendable {
    package enum Kind: String, Sendable {
        case wrongAcceptance = "wrong-acceptance"
        case wrongRefusal = "wrong-refusal"
        case wrongDelivery = "wrong-delivery"
        case missingDelivery = "missing-delivery"
        case leak, crash, hang
    }

    package let rule: Rule
    package let kind: Kind
    package let action: Action
    /// How the rule was broken, where the model can say.
    let cause: String?
    /// What is unusual about the step. Where there is no cause, these stand for it.
    let traits: [String]
    package let evidence: CheckResult.Evidence
    /// The step at which it showed.
    var stepIndex = 0
    var lostContact = false
    /// Whether it shows only after the grace period.
    var isLate = false

    init(_ rule: Rule, _ kind: Kind, _ step: Step, cause: String?, evidence: CheckResult.Evidence) {
        (self.rule, self.kind, action, self.cause, self.evidence) = (rule, kind, step.action, cause, evidence)
        traits = Set(
            step.deviations.map(\.name) + step.values.keys.filter { $0 != .roomID && $0 != .credID }.map(\.rawValue)
        ).sorted()
    }

    /// What shrinking must keep.
    var family: String { "\(Baseline.fuzzPrefix)\(rule.id)/\(action.rawValue)/\(cause ?? kind.rawValue)" }

    /// Rule, operation and deviation. It does not depend on the seed.
    package var signature: String { ([family] + (cause == nil ? traits : [])).joined(separator: "+") }

    /// Whether this is that failure again, perhaps with more deviations that do not matter.
    func repeats(_ known: Glob) -> Bool {
        let parts = known.text.split(separator: "+").map(String.init)
        return known.matches(signature) || (parts.first == family && parts.dropFirst().allSatisfy(traits.contains))
    }
}
