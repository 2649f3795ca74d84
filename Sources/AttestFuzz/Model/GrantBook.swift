import AttestCoding
import AttestProfile
import AttestRunner
import AttestScenario

/// What the model knows of the credentials that a server has issued (K1 to K4).
struct GrantBook: Hashable {
    /// A server may revoke a credential when it issues the next.
    private var latest: [Claim: Bytes] = [:]
    /// Whether one that the model did not see issued may have been revoked.
    private var doubtsUnseen = false
    /// Those that work once and have been sent, with whether that use was accepted.
    private var used: [Bytes: Bool] = [:]

    mutating func doubtAll() {
        latest = [:]
        doubtsUnseen = true
    }

    mutating func judge(_ seen: SeenRequest, _ ruling: inout Ruling) {
        for name in seen.route.credentials where seen.sent.isForged(name) {
            let forgery: Forgery =
                if case .forged(let own) = seen.step.changes.change(ofCredential: name) { own } else { .neverIssued }
            ruling.refuse(.k1, "credential-" + forgery.rawValue, forgery.defect)
        }
        for presented in seen.sent.grants where !seen.sent.isForged(presented.grant.name) {
            if seen.route.has(.credential(presented.grant.name)) {
                judge(presented, in: seen, &ruling)
            } else if case .granted(let claim) = presented.origin {
                ruling.open(if: isDoubtful(presented.value, as: claim))
                if seen.route.removes(claim.grant) { latest[claim] = [] }
            } else {
                ruling.obscure()
            }
        }
    }

    /// Is called after `judge`, since a request may be granted the successor of what it sent.
    mutating func noteGrants(of seen: SeenRequest) {
        for granted in Claim.all(grantedTo: seen.step, on: seen.route, seen.config.profile) {
            let grant = granted.grant
            guard let value = seen.exchange.captures[grant.name] else { continue }
            if latest.updateValue(value, forKey: granted) != nil {
                // What was obtained with the earlier one may be revoked with it.
                for claim in latest.keys where claim.grant.source !== seen.route && claim.grant.isObtained(with: grant)
                {
                    latest[claim] = []
                }
            }
            used[value] = nil
        }
    }

    private mutating func judge(_ presented: Presented, in seen: SeenRequest, _ ruling: inout Ruling) {
        switch presented.origin {
        case .nowhere: ruling.refuse(.k1, "credential-never-issued", .unissuedCredential)
        case .refusal: presented.isUsual ? ruling.open() : ruling.refuse(.k2, "credential-from-refusal")
        case .granted(let claim):
            let own = Claim(presented.grant, by: seen.step)
            if claim.grant.name != own.grant.name {
                presented.isUsual ? ruling.open() : ruling.refuse(.k1, "credential-swapped", .swappedCredential)
            } else if claim != own {
                let isNamed = seen.usage.uses(own.scope?.kind.field ?? .address)
                isNamed && !presented.isUsual ? ruling.refuse(.k3, "credential-of-other-scope") : ruling.obscure()
            }
            ruling.open(if: isDoubtful(presented.value, as: claim) || used[presented.value] != nil)
            guard claim.grant.isOnce else { return }
            let isSpent = used[presented.value] == true
            ruling.refuseReuse(.k4, "credential-spent", if: isSpent)
            // A server may take a second use for theft, and revoke the rest.
            if isSpent { doubtAll() }
            used[presented.value] = isSpent || seen.isAccepted
        }
    }

    private func isDoubtful(_ value: Bytes, as claim: Claim) -> Bool {
        latest[claim].map { $0 != value } ?? doubtsUnseen
    }
}
