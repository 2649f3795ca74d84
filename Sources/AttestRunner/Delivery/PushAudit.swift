import AttestCoding
import AttestRules
import AttestScenario

/// Holds the pushes that have come against what each publish demands, for checks and the model alike.
package struct PushAudit {
    private typealias Account = PushLedger.Account

    private let ledger: PushLedger

    package init(_ ledger: PushLedger) { self.ledger = ledger }

    /// The first that is wrong by its publish's own focus, with the index of that step. Failing that, a doubt where a
    /// push that the focus rests on is missing.
    func ending() -> (Ending, Int)? {
        var doubt: (Ending, Int)?
        for account in ledger.accounts {
            let publication = account.publication
            guard let focus = publication.focus else { continue }
            if let failure = failure(of: account, focus) {
                return (publication.isPremise ? .skipped(.failedPremise) : .failed(failure), publication.stepIndex)
            }
            let unreached = account.missing.filter { target in
                !account.pushes.contains { $0.target.token == target.token }
            }
            doubt =
                doubt
                ?? loss(of: unreached.first, in: account).map {
                    (.undecided(.missingPush, $0.evidence), publication.stepIndex)
                }
        }
        return doubt
    }

    /// Throws the first of these sides that is wrong in one of the latest publishes.
    package func require(_ sides: [Delivery.Focus], ofLast count: Int) throws {
        for account in ledger.accounts.suffix(count) {
            if let failure = sides.lazy.compactMap({ failure(of: account, $0) }).first { throw failure }
        }
    }

    private func failure(of account: Account, _ focus: Delivery.Focus) -> Failure? {
        let publication = account.publication
        let surplus = publication.recipients.map { $0 - publication.required.count } ?? 0
        var loss: Failure? { self.loss(of: account.missing.first, in: account) }
        switch focus {
        case .scope:
            let tokens = Set(publication.required.map(\.token))
            let stranger = account.strays.first { !tokens.contains($0.target.token) }
            return stray(stranger, in: account) ?? (surplus > 0 ? miscount(in: account) : nil)
        // If the server did not even count the recipient, the fault is in resolving, not in routing.
        case .destination: return stray(account.strays.first, in: account) ?? (surplus < 0 ? nil : loss)
        case .everything: return failure(of: account, .arrivals) ?? (surplus != 0 ? miscount(in: account) : nil)
        case .arrivals:
            return stray(account.strays.first, in: account) ?? loss
                ?? account.duplicate.map { failure(.p4, "duplicate-push", "more than one push to \($0)", in: account) }
        case .tokenReuse:
            let tokens = Set(ledger.inbox.pushes.map { $0.request.headers["authorization"] })
            let complaint = ledger.testbed.deployment.sink?.complaint(ofProviderTokens: tokens.count)
            return complaint.map { failure(.d3, "provider-tokens", $0, in: account) }
        case .connectionReuse:
            let open = Set(ledger.inbox.pushes.map(\.visit.link).filter(\.isOpen).map(ObjectIdentifier.init))
            return Sink.complaint(ofConnections: open.count, toHosts: 1).map {
                failure(.d10, "connections", $0, in: account)
            }
        case .signature, .claims, .topic: return flaw(focus, breaking: .d1, in: account)
        case .content, .pushType: return flaw(focus, breaking: .d2, in: account)
        case .headers: return flaw(focus, breaking: .d7, in: account)
        }
    }

    private func flaw(_ focus: Delivery.Focus, breaking rule: Rule, in account: Account) -> Failure? {
        let flaws = account.pushes.lazy.compactMap { account.publication.flaw(focus, in: $0, testbed: ledger.testbed) }
        return flaws.first.map { failure(rule, focus.rawValue, $0, in: account) }
    }

    private func stray(_ push: Push?, in account: Account) -> Failure? {
        guard let target = push?.target else { return nil }
        let publication = account.publication
        let isMisrouted = !account.missing.isEmpty || publication.allowed.contains { $0.token == target.token }
        let rule = publication.refusal ?? (publication.silenced.contains(target) ? .d4 : isMisrouted ? .e2 : .p3)
        return failure(rule, "stray-push", "a push to \(target)", in: account)
    }

    private func loss(of target: PushTarget?, in account: Account) -> Failure? {
        guard ledger.seesPushes, let target else { return nil }
        let isStopped = account.pushes.contains { $0.answer.error != nil && !$0.answer.isTrouble }
        let earlier = ledger.inbox.likelyCause(ofMissing: target)
        let loss = (isStopped ? nil : earlier?.laterLoss) ?? (isStopped ? .d5 : .p4, "missing-push")
        return failure(loss.rule, loss.cause, account.loss(of: target), in: account, .missingPush, after: earlier)
    }

    private func miscount(in account: Account) -> Failure? {
        account.publication.recipients.map { claimed in
            let got = "a reply with \(claimed < 0 ? "no count of" : String(claimed)) recipients"
            return failure(.p4, nil, "\(got), not \(account.publication.required.count)", in: account)
        }
    }

    private func failure(
        _ rule: Rule, _ cause: String?, _ got: String, in account: Account, _ breach: Breach = .wrongDelivery,
        after earlier: Push? = nil
    ) -> Failure {
        let publication = account.publication
        let required = publication.required.map(\.description).sorted()
        var evidence = publication.evidence.value
        evidence.expected = required.isEmpty ? "no push" : "a push to \(required.listed(atMost: 4)), as the rule says"
        evidence.got = ledger.testbed.deployment.secrets.hiding(in: got)
        if let earlier { evidence.sent += ", after \(earlier.fate)" }
        let failure = Failure(rule, breach, publication.step, cause: cause, evidence: evidence)
        return publication.blame?.charging(failure) ?? failure
    }
}

extension Push {
    /// The rule that is broken if a later push is missing because of this one's answer.
    package var laterLoss: (rule: Rule, cause: String)? {
        switch answer {
        case .success: nil
        case .goAway, .close, .stall: (.d8, "after-\(answer)")
        case .refusal(_, .expiredProviderToken): (.d11, "after-expired-jwt")
        case .refusal(429, _), .refusal(500..., _): (.d11, "after-passing-error")
        case .refusal(410, _): (.d9, isLate ? "after-late-410" : "after-410")
        case .refusal: (.d9, "after-error")
        }
    }
}
