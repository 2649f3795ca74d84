import AttestCoding
import AttestRules
import AttestRunner
import AttestScenario

// The names by which the fuzzer tells its failures apart.

extension Failure {
    /// Its breach, as reports and signatures name it.
    var kind: String {
        switch breach {
        case .wrongAcceptance: "wrong-acceptance"
        case .wrongRefusal, .wrongReply: "wrong-refusal"
        case .wrongDelivery: "wrong-delivery"
        case .missingPush, .missingMessage: "missing-delivery"
        case .leak: "leak"
        case .crash, .validCrash, .death: "crash"
        case .hang: "hang"
        }
    }

    /// Where there is no cause: what is unusual about the step.
    private var traits: [String] {
        guard cause == nil else { return [] }
        let fields = step.values.keys.filter { $0 != .roomID && $0 != .credID }
        return Set(step.changes.map(\.name) + fields.map(\.rawValue)).sorted()
    }

    /// What shrinking must keep.
    var family: String { "\(Baseline.fuzzPrefix)\(rule.id)/\(step.action)/\(cause ?? kind)" }

    /// Rule, operation and deviation. It does not depend on the seed.
    package var signature: String { traits.reduce(family) { $0 + "+" + $1 } }

    /// Two accepted forgeries may have one signature, and yet show different mistakes.
    var forgery: Defect? { breach == .wrongAcceptance ? defect : nil }

    /// Whether this is that failure again, perhaps with more deviations that do not matter.
    func repeats(_ known: Glob) -> Bool {
        let (knownFamily, knownTraits) = known.text.cut(at: "+")
        if knownFamily == family {
            return (knownTraits ?? "").split(separator: "+").allSatisfy { traits.contains(String($0)) }
        }
        return known.matches(signature)
    }

    /// The failure as that of a check.
    func result(id: String, sentence: String, reason: String) -> CheckResult {
        var result = CheckResult(
            Check(id: id, rule: rule, defect: defect, sentence: sentence, steps: []), ending: .failed(self))
        result.reason = reason
        return result
    }
}
