import AttestCoding
import AttestProfile
import AttestRunner
import AttestScenario

/// What the model knows of the credentials that a server has issued (K1 to K5, and K7).
struct GrantBook: Hashable {
    /// A server may revoke a credential when it issues the next.
    private var latest: [Claim: Bytes] = [:]
    /// Whether one that the model did not see issued may have been revoked.
    private var doubtsUnseen = false
    /// Those that work once and have been sent, with whether that use was accepted.
    private var used: [Bytes: Bool] = [:]

    /// The grants that a logout or the like may have ended, and that have not been issued again.
    private var ended = Set<Claim>()
    /// For one that lasts until the next: the one that was given for it.
    private var successors: [Bytes: Bytes] = [:]

    /// Those that it never sees issued are the set-up's logins, which outlast another enrolment.
    mutating func doubtAll(unseenToo: Bool = true) {
        ended.formUnion(latest.keys)
        latest = [:]
        doubtsUnseen = doubtsUnseen || unseenToo
    }

    mutating func judge(_ seen: SeenRequest, _ ruling: inout Ruling) {
        for name in seen.route.credentials where seen.sent.isForged(name) {
            switch seen.step.changes.change(ofCredential: name) {
            case .forged(let forgery): ruling.refuse(.k1, "credential-" + forgery.rawValue, forgery.defect)
            case .guessed: ruling.refuse(.k1, "credential-guessed", .jwtUnderGuessedKey)
            default: ruling.refuse(.k1, "credential-never-issued", .unissuedCredential)
            }
        }
        for presented in seen.sent.grants where !seen.sent.isForged(presented.grant.name) {
            if seen.route.has(.credential(presented.grant.name)) {
                judge(presented, in: seen, &ruling)
            } else if case .granted(let claim) = presented.origin {
                ruling.open(if: isDoubtful(presented.value, as: claim) || claim != Claim(claim.grant, by: seen.step))
                if seen.isAccepted, seen.route.removes(claim.grant) { latest[claim] = [] }
            } else {
                ruling.obscure()
            }
        }
    }

    /// Is called after `judge`, since a request may be granted the successor of what it sent.
    mutating func noteGrants(of seen: SeenRequest) {
        if seen.isAccepted, !seen.route.template.revoked.isEmpty {
            // Its install's other sessions may live or die.
            ended.formUnion(latest.keys.filter { $0.grant.isCredential && $0.isHeld(by: seen.step) })
            for claim in ended { latest[claim] = nil }
        }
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
            ended.remove(granted)
            for sent in seen.sent.grants where sent.grant.name == grant.name && successors[sent.value] == nil {
                successors[sent.value] = value
            }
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
            } else if claim.actor != own.actor {
                judge(borrowed: claim.grant, in: seen, &ruling)
            } else if claim != own {
                let isNamed = seen.usage.uses(own.scope?.kind.field ?? .address)
                isNamed && !presented.isUsual ? ruling.refuse(.k3, "credential-of-other-scope") : ruling.obscure()
            }
            ruling.open(if: isDoubtful(presented.value, as: claim) || used[presented.value] != nil)
            if let seconds = presented.secondsRevoked {
                ruling.open()
                // A second logout may be answered like the first.
                ruling.refuse(
                    .k5, "credential-revoked", .revokedCredential,
                    if: seconds > 1 && seen.route.template.revoked.isEmpty)
            }
            guard claim.grant.isOnce else { return }
            let spender = claim.grant.lastsUntilNext ? successors[presented.value] : presented.value
            let isSpent = spender.flatMap { used[$0] } == true
            ruling.refuseReuse(
                .k4, "credential-spent", claim.grant.lastsUntilNext ? .supersededCredential : nil,
                if: isSpent && !seen.route.onlyRevokes(presented.grant.name))
            // A server may take a second use for theft, and revoke the rest.
            if isSpent { doubtAll() }
            used[presented.value] = used[presented.value] == true || seen.isAccepted
        }
    }

    /// Another install's credential. An enrolment is judged by whether its key is known, and a logout by its effect.
    private mutating func judge(borrowed grant: Grant, in seen: SeenRequest, _ ruling: inout Ruling) {
        if seen.route.effect == .enrol || seen.route.guardsProperty(grant.name) {
            ruling.open()
        } else if seen.route.isSigned, grant.isPersonal, seen.config.profile.hasSeveralUsers {
            ruling.refuse(.k7, "credential-of-other-install", .credentialOfOtherUser)
        } else {
            ruling.obscure()
        }
    }

    private func isDoubtful(_ value: Bytes, as claim: Claim) -> Bool {
        latest[claim].map { $0 != value } ?? (doubtsUnseen || ended.contains(claim))
    }
}
