import AttestMint
import AttestRules
import AttestRunner
import AttestScenario

/// One chain that a server may present to a pinning client.
package struct PinningCase: Sendable {
    package let chain: TLSAuthority.Chain
    package let check: Check
    /// Why a client that checks names refuses it; nil if it is valid.
    let reason: String?

    private init(_ chain: TLSAuthority.Chain, _ rule: Rule, _ reason: String?, _ sentence: String) {
        let defect: Defect? =
            switch chain {
            case .otherCA, .sameName, .selfSigned, .appended: .otherCA
            case .expired, .notYetValid: .outdatedServerCertificate
            case .leafAsIssuer, .missingIntermediate: .brokenServerChain
            case .systemRoot: .systemRoot
            case .valid, .throughIntermediate, .wrongHost: nil
            }
        self.chain = chain
        self.reason = reason
        check = Check(id: "tls/" + chain.rawValue, rule: rule, defect: defect, sentence: sentence, steps: [])
    }

    package func isAccepted(checkingName: Bool) -> Bool { reason == nil || (chain == .wrongHost && !checkingName) }

    /// The first is the control of the others.
    package static let all = [
        PinningCase(.valid, .c2, nil, "A certificate from the pinned CA is accepted."),
        PinningCase(.throughIntermediate, .c2, nil, "A certificate from an intermediate of the pinned CA is accepted."),
        PinningCase(.otherCA, .c1, "untrusted-root", "A chain under another CA is refused."),
        PinningCase(
            .sameName, .c1, "untrusted-root", "A chain under another CA with the pinned one's name is refused."),
        PinningCase(.selfSigned, .c1, "untrusted-root", "A self-signed certificate is refused."),
        PinningCase(
            .appended, .c1, "untrusted-root", "A foreign chain is refused though the pinned CA is appended to it."),
        PinningCase(.expired, .c1, "leaf-expired", "A certificate that has expired is refused."),
        PinningCase(.notYetValid, .c1, "leaf-not-yet-valid", "A certificate that is not valid yet is refused."),
        PinningCase(
            .leafAsIssuer, .c1, "issuer-not-ca", "A certificate that another server's certificate signed is refused."),
        PinningCase(.missingIntermediate, .c1, "untrusted-root", "A chain without its intermediate is refused."),
        PinningCase(
            .wrongHost, .c3, "wrong-host", "A certificate for another host is refused, where names are checked."),
        PinningCase(
            .systemRoot, .c1, "untrusted-root",
            "A chain under a system root is refused: the CA is pinned, not added. This case sees only clients that honour SSL_CERT_FILE."
        ),
    ]
}
