import AttestCoding
import AttestScenario

/// A publish of a check, kept until the pushes are judged.
struct JudgedPublication: Sendable {
    let stepIndex: Int
    let publication: Publication
    /// Nil for a publish whose pushes the check says nothing about.
    let focus: Delivery.Focus?
    /// What the reply claimed: -1 if it claimed nothing, and nil if it did not have to.
    let recipients: Int?
    /// Set if the publish is a refused one, or the witness's.
    let suspicion: Suspicion?
    let evidence: LazyEvidence
}

extension Attempt {
    /// A server may have this many workers, each with a JWT of its own (D3).
    private static let workerLimit = 64

    /// Is called once the pushes that should not come have had their time.
    mutating func judgePushes(on stage: Stage, seesPushes: Bool) {
        guard !result.isFailure else { return }
        let matches = Publication.match(inbox?.pushes ?? [], to: publications.map(\.publication))
        var doubt: CheckResult.Evidence?
        for (judged, match) in zip(publications, matches) {
            guard let focus = judged.focus, let problem = problem(judged, focus, seesPushes ? match : nil, stage)
            else { continue }
            var evidence = judged.evidence.value
            let text = stage.redacted(problem.text)
            if judged.suspicion == nil {
                let required = judged.publication.required.map(\.description).sorted()
                evidence.expected =
                    required.isEmpty ? "no push" : "a push to \(required.listed(atMost: 4)), as the rule says"
                evidence.got = text
            } else {
                evidence.got += ": " + text
            }
            missedPush = seesPushes && match.strays.isEmpty && !match.missing.isEmpty
            guard problem.isFailure else {
                doubt = doubt ?? evidence
                continue
            }
            suspicion = judged.suspicion
            result.failedStep = judged.stepIndex
            return result.settle(.fail, evidence: evidence)
        }
        if let doubt, result.status == .pass {
            result.settle(.inconclusive, reason: "a push that the check rests on did not arrive", evidence: doubt)
        }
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
            let tokens = Set(inbox?.pushes.map { $0.request.headers["authorization"] } ?? []).count
            failure =
                stage.sink?.renewalComplaint
                ?? (tokens > Self.workerLimit ? "\(tokens) different JWTs for \(publications.count) pushes" : nil)
        default: failure = match?.pushes.lazy.compactMap { judged.publication.flaw(focus, in: $0, stage: stage) }.first
        }
        return failure.map { ($0, true) } ?? missing.map { ($0, false) }
    }
}
