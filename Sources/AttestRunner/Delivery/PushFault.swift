import AttestRules
import AttestScenario

/// One way in which the pushes of a publish can be wrong.
package struct PushFault {
    package let rule: Rule
    package let cause: String?
    package let defect: Defect?

    package init(_ rule: Rule, _ cause: String?, _ defect: Defect? = nil) {
        self.rule = rule
        self.cause = cause
        self.defect = defect
    }
}

extension Push {
    /// What is wrong if a later push is missing because of this one's answer.
    package var laterLoss: PushFault? {
        switch answer {
        case .success: nil
        case .goAway, .close: PushFault(.d8, "after-\(answer)", .endedConnection)
        case .stall: PushFault(.d8, "after-\(answer)", .stalledPush)
        case .refusal(_, .expiredProviderToken): PushFault(.d11, "after-expired-jwt", .expiredJWT)
        case .refusal(429, _), .refusal(500..., _): PushFault(.d11, "after-passing-error", .passingError)
        case .refusal(410, _):
            isLate ? PushFault(.d9, "after-late-410", .lateGone) : PushFault(.d9, "after-410", .pushAfterGone)
        case .refusal: PushFault(.d9, "after-error", .errorOfRequest)
        }
    }
}
