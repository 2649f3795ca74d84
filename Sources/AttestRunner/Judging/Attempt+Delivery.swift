import AttestScenario

/// A publish of a check, kept until the pushes are judged.
struct JudgedPublication: Sendable {
    let publication: Publication
    /// Nil for a publish whose pushes the check says nothing about.
    let focus: Delivery.Focus?
    /// What the reply claimed: -1 if it claimed nothing, and nil if it did not have to.
    let recipients: Int?
    let evidence: LazyEvidence
}

extension Attempt {
    /// More JWTs than this, in one run, are not "a few" (D3).
    private static let providerTokenLimit = 8

    /// The result with the pushes judged. `blindness` says why the sink sees none, if it does not.
    func finalResult(on stage: Stage, blindness: (status: CheckResult.Status, reason: String)?) -> CheckResult {
        guard !publications.isEmpty, !result.isFailure else { return result }
        var result = result
        var doubt: CheckResult.Evidence?
        for (judged, match) in zip(
            publications, Publication.match(inbox?.pushes ?? [], to: publications.map(\.publication)))
        {
            guard let focus = judged.focus, let problem = problem(judged, focus, blindness == nil ? match : nil, stage)
            else { continue }
            var evidence = judged.evidence.value
            let required = judged.publication.required.map(\.description).sorted()
            evidence.expected =
                required.isEmpty
                ? "no push"
                : "a push to \(required.prefix(4).joined(separator: ", "))\(required.count > 4 ? " and more" : ""), as the rule says"
            evidence.got = stage.redacted(problem.text)
            if problem.isFailure {
                (result.status, result.reason, result.evidence) = (.fail, nil, evidence)
                return result
            }
            doubt = doubt ?? evidence
        }
        guard result.status == .pass else { return result }
        if let blindness { (result.status, result.reason) = blindness }
        if let doubt, blindness == nil {
            (result.status, result.reason, result.evidence) = (
                .inconclusive, "a push that the check rests on did not arrive", doubt
            )
        }
        return result
    }

    private func problem(
        _ judged: JudgedPublication, _ focus: Delivery.Focus, _ match: Publication.Match?, _ stage: Stage
    ) -> (text: String, isFailure: Bool)? {
        let count = judged.publication.required.count
        let miscount = judged.recipients.flatMap {
            $0 == count ? nil : "a reply with \($0 < 0 ? "no count of" : String($0)) recipients, not \(count)"
        }
        let tokens = Set(judged.publication.required.map(\.token))
        let stray = match?.strays.first { focus != .scope || !tokens.contains($0.target.token) }.map {
            "a push to \($0.target)"
        }
        let missing = match?.missing.first { target in
            [.destination, .everything, .arrivals].contains(focus)
                || match?.pushes.contains { $0.target.token == target.token } != true
        }.map { "no push to \($0)" }
        var failure: String?
        switch focus {
        case .scope: failure = stray ?? (judged.recipients ?? 0 > count ? miscount : nil)
        // If the server did not even count the recipient, the fault is in resolving, not in routing.
        case .destination: failure = stray ?? (judged.recipients ?? count < count ? nil : missing)
        case .everything, .arrivals:
            failure =
                stray ?? missing ?? match?.duplicate.map { "more than one push to \($0)" }
                ?? (focus == .everything ? miscount : nil)
        case .tokenReuse:
            let seen = stage.sink?.providerTokenCount ?? 0
            failure = seen > Self.providerTokenLimit ? "\(seen) or more different JWTs in this run" : nil
        default: failure = match?.pushes.lazy.compactMap { judged.publication.flaw(focus, in: $0, stage: stage) }.first
        }
        return failure.map { ($0, true) } ?? missing.map { ($0, false) }
    }
}
