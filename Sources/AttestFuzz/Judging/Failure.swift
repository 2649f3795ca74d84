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
    /// Where there is no cause: what is unusual about the step.
    let traits: [String]
    private let source: LazyEvidence
    /// The step at which it showed.
    var stepIndex = 0
    var lostContact = false
    /// Whether it shows only after the grace period.
    var isLate = false
    /// Whether the play looked into its refusals, as one that reproduces it must.
    var wasWitnessed = false
    /// For a refusal that seems to have had an effect: steps that must not fail, if the refusal is to blame.
    var control: [Step]?
    var diagnosis: Explanation?

    init(
        _ rule: Rule, _ kind: Kind, _ step: Step, cause: String?,
        evidence: @autoclosure @escaping () -> CheckResult.Evidence
    ) {
        (self.rule, self.kind, action, self.cause, source) = (rule, kind, step.action, cause, LazyEvidence(evidence))
        traits =
            cause != nil
            ? []
            : Set(
                step.changes.map(\.name) + step.values.keys.filter { $0 != .roomID && $0 != .credID }.map(\.rawValue)
            ).sorted()
    }

    package var evidence: CheckResult.Evidence { source.value }

    /// The failure as that of a check.
    func result(of check: Check, reason: String) -> CheckResult {
        var result = CheckResult(
            check, [.crash, .hang].contains(kind) ? .crash : .fail, reason: reason, evidence: evidence)
        result.signature = signature
        result.diagnosis = diagnosis
        result.breach =
            switch kind {
            case .wrongAcceptance: .wrongAcceptance
            case .wrongRefusal: .wrongRefusal
            case .wrongDelivery: .wrongDelivery
            case .missingDelivery: action == .publish ? .missingPush : .missingMessage
            case .leak: .wrongReply
            case .crash, .hang: nil
            }
        return result
    }

    /// What shrinking must keep.
    var family: String { "\(Baseline.fuzzPrefix)\(rule.id)/\(action)/\(cause ?? kind.rawValue)" }

    /// Rule, operation and deviation. It does not depend on the seed.
    package var signature: String { traits.reduce(family) { $0 + "+" + $1 } }

    /// Whether this is that failure again, perhaps with more deviations that do not matter.
    func repeats(_ known: Glob) -> Bool {
        let (knownFamily, knownTraits) = known.text.cut(at: "+")
        if knownFamily == family {
            return (knownTraits ?? "").split(separator: "+").allSatisfy { traits.contains(String($0)) }
        }
        return known.matches(signature)
    }
}
