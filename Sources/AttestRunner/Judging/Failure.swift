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
    /// A 5xx or no answer, from a server that lives on.
    case crash, hang
    /// The same for a request that had to be accepted.
    case validCrash
    /// The started process has ended.
    case death

    package var isCrash: Bool { [.crash, .hang, .validCrash, .death].contains(self) }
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
    package var defect: Defect?
    private let source: LazyEvidence
    package var lostContact = false
    /// Set if a refusal seems to have had an effect.
    package var blame: Blame?
    package var diagnosis: Explanation?
    /// What a report adds to the evidence.
    var reason: String?
    /// For a 5xx or no answer: how much a started server had printed before the request, and what it printed next.
    package var printedBefore: Int?
    var output: String?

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

    package var evidence: CheckResult.Evidence {
        var evidence = source.value
        evidence.output = output
        return evidence
    }

    /// What the very request or push says of the mistake, beyond the defect of its check or its rule.
    var tellingDefect: Defect? {
        if breach == .wrongDelivery, defect == .holderOfSeveralAddresses, blame == nil { return defect }
        guard breach == .wrongAcceptance, blame == nil else { return nil }
        if step.changes.deviations.edits(of: .credentialLength).isEmpty == false { return .nearCredentialID }
        if step.changes.has(framing: .noFirstMessage) { return .silentSocket }
        return step.changes.detour != nil ? .detour : step.changes.has(.bundleOnly) ? .teamlessApp : nil
    }
}
