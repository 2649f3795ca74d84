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
            if [.signature, .claims].contains(focus), account.pushes.contains(where: { $0.token?.isForeign == true }) {
                let reason = "the server signs with an APNs key of its own. Give it APNS_KEY_PEM and APNS_KEY_ID"
                return (.skipped(.byServer(reason)), publication.stepIndex)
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
                ?? account.duplicate.map {
                    failure(
                        PushFault(.p4, "duplicate-push", .holderOfSeveralAddresses), "more than one push to \($0)",
                        in: account)
                }
        case .tokenReuse:
            let tokens = Set(ledger.inbox.pushes.map { $0.request.headers["authorization"] })
            let complaint = ledger.testbed.deployment.sink?.complaint(ofProviderTokens: tokens.count)
            return complaint.map { failure(PushFault(.d3, "provider-tokens"), $0, in: account) }
        case .connectionReuse:
            let open = Set(ledger.inbox.pushes.map(\.visit.link).filter(\.isOpen).map(ObjectIdentifier.init))
            return Sink.complaint(ofConnections: open.count, toHosts: 1).map {
                failure(PushFault(.d10, "connections"), $0, in: account)
            }
        case .signature: return flaw(focus, .d1, .jwtSignature, in: account)
        case .claims: return flaw(focus, .d1, .jwtClaims, in: account)
        case .topic: return flaw(focus, .d1, .topic, in: account)
        case .content: return flaw(focus, .d2, .payload, in: account)
        case .size: return flaw(focus, .d2, .oversizedPush, in: account)
        case .priority: return flaw(focus, .d12, .backgroundPriority, in: account)
        case .pushType: return flaw(focus, .d2, .pushType, in: account)
        case .headers: return flaw(focus, .d7, .pushHeaders, in: account)
        }
    }

    private func flaw(_ focus: Delivery.Focus, _ rule: Rule, _ defect: Defect, in account: Account) -> Failure? {
        let flaws = account.pushes.lazy.compactMap { account.publication.flaw(focus, in: $0, testbed: ledger.testbed) }
        return flaws.first.map { failure(PushFault(rule, focus.rawValue, defect), $0, in: account) }
    }

    private func stray(_ push: Push?, in account: Account) -> Failure? {
        guard let target = push?.target else { return nil }
        let publication = account.publication
        let isMisrouted = !account.missing.isEmpty || publication.allowed.contains { $0.token == target.token }
        let fault =
            if let refusal = publication.refusal {
                PushFault(refusal, "stray-push")
            } else if publication.silenced.contains(target) {
                PushFault(.d4, "stray-push", .goneToken)
            } else if isMisrouted { PushFault(.e2, "stray-push", .eachEnvironment) } else {
                PushFault(.p3, "stray-push", .addressOfOtherScope)
            }
        return failure(fault, "a push to \(target)", in: account)
    }

    private func loss(of target: PushTarget?, in account: Account) -> Failure? {
        guard ledger.seesPushes, let target else { return nil }
        let isStopped = account.pushes.contains { $0.answer.error != nil && !$0.answer.isTrouble }
        let earlier = ledger.inbox.likelyCause(ofMissing: target)
        let fault =
            isStopped
            ? PushFault(.d5, "missing-push") : earlier?.laterLoss ?? PushFault(.p4, "missing-push", .severalAddresses)
        return failure(fault, account.loss(of: target), in: account, .missingPush, after: earlier)
    }

    private func miscount(in account: Account) -> Failure? {
        account.publication.recipients.map { claimed in
            let got = "a reply with \(claimed < 0 ? "no count of" : String(claimed)) recipients"
            return failure(PushFault(.p4, nil), "\(got), not \(account.publication.required.count)", in: account)
        }
    }

    private func failure(
        _ fault: PushFault, _ got: String, in account: Account, _ breach: Breach = .wrongDelivery,
        after earlier: Push? = nil
    ) -> Failure {
        let publication = account.publication
        let required = publication.required.map(\.description).sorted()
        var evidence = publication.evidence.value
        evidence.expected = required.isEmpty ? "no push" : "a push to \(required.listed(atMost: 4)), as the rule says"
        evidence.got = ledger.testbed.deployment.secrets.hiding(in: got)
        if let earlier { evidence.sent += ", after \(earlier.fate)" }
        if publication.refusal != nil { evidence.trace = .push }
        let failure = Failure(
            fault.rule, breach, publication.step, cause: fault.cause, defect: fault.defect, evidence: evidence)
        return publication.blame?.charging(failure) ?? failure
    }
}
