import AttestRules
import AttestRunner
import AttestScenario

/// What the model knew when a publish was sent.
struct PublishNote: Sendable {
    let step: Step
    let silenced: Set<PushTarget>
    /// Set if the publish was refused: the rule that its push would break.
    let refusal: Rule?
    let status: Int?
    /// Set if the publish is the witness's.
    let blame: Blame?
}

/// The rule that a missing push breaks, where it follows an unusual answer from APNs.
struct Loss {
    let rule: Rule
    let cause: String

    init?(after push: Push) {
        switch push.answer {
        case .success: return nil
        case .goAway, .close, .stall: (rule, cause) = (.d8, "after-\(push.answer)")
        case .refusal(_, .expiredProviderToken): (rule, cause) = (.d11, "after-expired-jwt")
        case .refusal(429, _), .refusal(500..., _): (rule, cause) = (.d11, "after-passing-error")
        case .refusal(410, _): (rule, cause) = (.d9, push.isLate ? "after-late-410" : "after-410")
        case .refusal: (rule, cause) = (.d9, "after-error")
        }
    }
}

/// Which of a play's publishes an audit looks at.
enum AuditScope {
    /// Those of the latest step. The form of their pushes is judged too.
    case last(Int)
    case all
}

extension PushLedger<PublishNote> {
    private static let formRules: [(Delivery.Focus, Rule)] = [
        (.signature, .d1), (.claims, .d1), (.topic, .d1), (.content, .d2), (.pushType, .d2), (.headers, .d7),
    ]

    /// Throws the first push that is wrong or missing.
    func audit(_ scope: AuditScope, on testbed: Testbed) throws {
        guard !isEmpty else { return }
        let count = if case .last(let count) = scope { count } else { Int.max }
        for account in accounts.suffix(count) {
            let note = account.note
            func failure(_ rule: Rule, _ kind: Failure.Kind, _ cause: String, _ got: String) -> Failure {
                let expected = account.publication.required.map(\.description).sorted().joined(separator: ", ")
                let evidence = CheckResult.Evidence(
                    sent: note.step.words, expected: expected.isEmpty ? "no push" : "a push to \(expected)",
                    got: testbed.deployment.secrets.hiding(
                        in: "\(got), after \(note.status.map { "a \($0)" } ?? "no reply")"))
                let plain = Failure(rule, kind, note.step, cause: cause, evidence: evidence)
                return note.blame?.charging(plain) ?? plain
            }
            if let stray = account.strays.first?.target {
                let isMisrouted =
                    !account.missing.isEmpty || account.publication.allowed.contains { $0.token == stray.token }
                let rule = note.refusal ?? (note.silenced.contains(stray) ? .d4 : isMisrouted ? .e2 : .p3)
                throw failure(rule, .wrongDelivery, "stray-push", "a push to \(stray)")
            }
            if let missing = account.missing.first {
                let isStopped = account.pushes.contains { $0.answer.error != nil && !$0.answer.isTrouble }
                guard !isStopped, let earlier = inbox.likelyCause(ofMissing: missing), let loss = Loss(after: earlier)
                else {
                    throw failure(isStopped ? .d5 : .p4, .missingDelivery, "missing-push", account.loss(of: missing))
                }
                throw failure(
                    loss.rule, .missingDelivery, loss.cause, "\(account.loss(of: missing)) since \(earlier.fate)")
            }
            if let twice = account.duplicate {
                throw failure(.p4, .wrongDelivery, "duplicate-push", "two pushes to \(twice)")
            }
            guard case .last = scope, let push = account.pushes.first else { continue }
            for (focus, rule) in Self.formRules {
                guard let flaw = account.publication.flaw(focus, in: push, testbed: testbed) else { continue }
                throw failure(rule, .wrongDelivery, focus.rawValue, flaw)
            }
        }
    }
}
