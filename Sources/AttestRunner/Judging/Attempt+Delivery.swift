import AttestCoding
import AttestScenario

/// What a check says of one of its publishes.
struct PublishExpectation: Sendable {
    let stepIndex: Int
    /// Nil for a publish whose pushes the check says nothing about.
    let focus: Delivery.Focus?
    /// What the reply claimed: -1 if it claimed nothing, and nil if it did not have to.
    let recipients: Int?
    /// Set if the publish is a refused one, or the witness's.
    let suspicion: Suspicion?
    let evidence: LazyEvidence
}

extension Attempt {
    /// Is called once the pushes that should not come have had their time.
    mutating func judgePushes(on testbed: Testbed, seesPushes: Bool) {
        guard !ending.isFailure, let accounts = pushes?.accounts else { return }
        var doubt: CheckResult.Evidence?
        for account in accounts {
            guard let focus = account.note.focus, let problem = problem(account, focus, seesPushes, testbed) else {
                continue
            }
            var evidence = account.note.evidence.value
            let text = testbed.deployment.secrets.hiding(in: problem.text)
            if account.note.suspicion == nil {
                let required = account.publication.required.map(\.description).sorted()
                evidence.expected =
                    required.isEmpty ? "no push" : "a push to \(required.listed(atMost: 4)), as the rule says"
                evidence.got = text
                if let cause = account.missing.first.flatMap({ pushes?.inbox.likelyCause(ofMissing: $0) }) {
                    evidence.sent += ", after \(cause.fate)"
                }
            } else {
                evidence.got += ": " + text
            }
            guard problem.isFailure else {
                doubt = doubt ?? evidence
                continue
            }
            if check.steps[account.note.stepIndex].expectation?.isPremise == true {
                ending = .skipped(.failedPremise)
                return
            }
            let isMissing = seesPushes && account.strays.isEmpty && !account.missing.isEmpty
            suspicion = account.note.suspicion
            stepIndex = account.note.stepIndex
            ending = .breach(isMissing ? .missingPush : .wrongDelivery, evidence)
            return
        }
        if let doubt, ending.isPass { ending = .undecided(.missingPush, doubt) }
    }

    private func problem(
        _ account: PushLedger<PublishExpectation>.Account, _ focus: Delivery.Focus, _ seesPushes: Bool,
        _ testbed: Testbed
    ) -> (text: String, isFailure: Bool)? {
        let seen = seesPushes ? account : nil
        let count = account.publication.required.count
        let recipients = account.note.recipients
        let miscount = recipients.flatMap {
            $0 == count ? nil : "a reply with \($0 < 0 ? "no count of" : String($0)) recipients, not \(count)"
        }
        let tokens = Set(account.publication.required.map(\.token))
        let stray = seen?.strays.first { focus != .scope || !tokens.contains($0.target.token) }.map {
            "a push to \($0.target)"
        }
        let missing = seen?.missing.first { target in
            [.destination, .everything, .arrivals].contains(focus)
                || !account.pushes.contains { $0.target.token == target.token }
        }.map(account.loss)
        var failure: String?
        switch focus {
        case .scope: failure = stray ?? (recipients ?? 0 > count ? miscount : nil)
        // If the server did not even count the recipient, the fault is in resolving, not in routing.
        case .destination: failure = stray ?? (recipients ?? count < count ? nil : missing)
        case .everything, .arrivals:
            let duplicate = seen?.duplicate.map { "more than one push to \($0)" }
            failure = stray ?? missing ?? duplicate ?? (focus == .everything ? miscount : nil)
        case .tokenReuse:
            let all = pushes?.inbox.pushes ?? []
            let tokens = Set(all.map { $0.request.headers["authorization"] }).count
            failure =
                testbed.deployment.sink?.providerTokens.renewalComplaint
                ?? (tokens > Sink.workerLimit ? "\(tokens) different JWTs for \(all.count) pushes" : nil)
        case .connectionReuse:
            let all = pushes?.inbox.pushes ?? []
            let open = Set(all.map(\.visit.link).filter(\.isOpen).map(ObjectIdentifier.init)).count
            failure = open > Sink.workerLimit ? "\(open) connections still open after \(all.count) pushes" : nil
        case .signature, .claims, .topic, .content, .pushType, .headers:
            failure = seen?.pushes.lazy.compactMap { account.publication.flaw(focus, in: $0, testbed: testbed) }.first
        }
        return failure.map { ($0, true) } ?? missing.map { ($0, false) }
    }
}
