import AttestRules
import AttestScenario

/// The way in which a server broke a rule.
package enum Breach: Sendable {
    case wrongAcceptance, wrongRefusal
    /// The verdict was right, and the reply was not.
    case wrongReply
    /// A push or a message that should not have come, or not in that form.
    case wrongDelivery
    case missingPush, missingMessage
    /// A secret or a room's messages reached someone who has no right to them.
    case leak
    case crash, hang

    package var isCrash: Bool { self == .crash || self == .hang }
}

/// Something that a server did against a rule.
package struct Failure: Error, Sendable {
    /// A check reports it under its own rule.
    package let rule: Rule
    package let breach: Breach
    package let step: Step
    /// A stable name for how the rule was broken, where that is known.
    package let cause: String?
    /// What the mistake is found from. A check has its own.
    package let defect: Defect?
    private let source: LazyEvidence
    package var lostContact = false
    /// Set if a refusal seems to have had an effect.
    package var blame: Blame?
    package var diagnosis: Explanation?
    /// What a report adds to the evidence.
    var reason: String?

    package init(
        _ rule: Rule, _ breach: Breach, _ step: Step, cause: String? = nil, defect: Defect? = nil,
        evidence: @autoclosure @escaping () -> CheckResult.Evidence
    ) {
        self.rule = rule
        self.breach = breach
        self.step = step
        self.cause = cause
        self.defect = defect
        source = LazyEvidence(evidence)
    }

    package var evidence: CheckResult.Evidence { source.value }
}
