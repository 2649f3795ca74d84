import AttestProfile
import AttestRules

/// A guard as reports name it. A `secret` is sent as it is, and a `mac` is computed from one.
package enum GuardKind: String, CaseIterable, Sendable {
    case attestation, assertion, mac, secret, credential, challenge, timestamp, nonce
}

extension Route {
    /// The one that keeps a stranger out comes first.
    package var guardKinds: [GuardKind] {
        let kinds: [(GuardKind, Bool)] = [
            (.attestation, has(.attestation)), (.assertion, has(.assertion)), (.mac, has(.mac)),
            (.secret, has(.secret) && !has(.mac)), (.credential, !credentials.isEmpty), (.challenge, has(.challenge)),
            (.timestamp, has(.timestamp)), (.nonce, has(.nonce)),
        ]
        return kinds.filter(\.1).map(\.0)
    }
}

extension CheckResult {
    /// The guard that its check forges on this route. Nil for a check that is about something else.
    func forgedGuard(at route: Route) -> GuardKind? {
        switch (defect, rule) {
        case (.unissuedChallenge, _), (.nearChallenge, _), (.spentChallenge, _), (_, .a1): .challenge
        case (.missingTimestamp, _), (_, .s6), (_, .r5), (_, .m5): .timestamp
        case (.missingNonce, _), (.racedNonce, _), (_, .s7), (_, .r6), (_, .m3): .nonce
        case (_, let rule) where [.a3, .a5, .a6, .a7, .a8, .a9].contains(rule): .attestation
        case (_, .a18): route.isSigned ? .assertion : nil
        case (_, let rule) where [.s1, .s2, .s3, .s4, .s5, .s8, .s9, .s12].contains(rule): .assertion
        case (_, .p2), (_, .r2), (_, .r3), (_, .r4), (_, .m1): route.has(.mac) ? .mac : .secret
        case (_, .k1), (_, .k3), (_, .k4), (_, .k5): .credential
        default: nil
        }
    }

    /// Whether it shows that a forgery got past this guard, or had an effect in spite of it.
    package func breaks(_ kind: GuardKind, at route: Route) -> Bool {
        guard isMust, sites[route.name] == .fail else { return false }
        guard breach == .wrongAcceptance || breach == .leak || evidence?.trace != nil else { return false }
        let goesRound = [.g6, .k2, .a13, .a17].contains(rule) || [.refusedCaller, .silentSocket].contains(defect)
        return kind == (goesRound ? route.guardKinds.first : forgedGuard(at: route))
    }
}
