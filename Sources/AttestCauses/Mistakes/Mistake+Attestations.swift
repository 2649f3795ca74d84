import AttestCoding
import AttestVerify

// What a verifier can leave out of an attestation's checks.

extension Mistake {
    static let attestations = [
        bypass(
            "Anyone can enrol a fake device: the attestation is not verified.",
            fix: """
                Verify the chain, the nonce and the App ID before storing a key, and refuse on any error or false \
                result.
                """,
            shownBy: [.foreignRoot],
            and: [.otherAttestationNonce],
            unlessPassed: [.forgedLeaf, .otherApp, .otherKeyID, .otherEnvironment],
            explains: [.malformedAttestation, .badAttestationMember, .emptyChain, .notACertificate],
            .rules(.a3, .a4, .a5, .a6, .a7, .a8, .a9, .a10, .a14, .a15, .a16, .a11)),
        bypass(
            "Anyone can enrol a fake device: the certificate chain is not checked.",
            fix: """
                Verify the leaf under the intermediate, and the intermediate under the App Attest root. Use both \
                results.
                """,
            shownBy: [.foreignRoot],
            and: [.forgedLeaf],
            explains: [.emptyChain, .notACertificate, .twoChains], .rules(.a3, .a4)),
        bypass(
            "Anyone can enrol a fake device: the chain is not tied to the App Attest root.",
            fix: """
                Verify the intermediate's signature under the App Attest root, and under no root that the object \
                brings or only names.
                """,
            shownBy: [.foreignRoot, .publicTestRoot, .borrowedRoot],
            explains: [.foreignRoot, .otherTrustedRoot, .publicTestRoot, .loneLeaf]),
        bypass(
            "Whoever has a certificate under another trusted root can enrol a fake device.",
            fix: """
                Verify against a store that holds the App Attest root alone: not the system's roots, nor the root of \
                receipts. Some libraries add the root that you give them to the system's.
                """,
            shownBy: [.otherTrustedRoot]),
        bypass(
            "Anyone can enrol a fake device: the leaf's signature is not checked.",
            fix: """
                Verify the first certificate of x5c under the second, and take the key and the nonce from that same \
                certificate.
                """,
            shownBy: [.forgedLeaf, .chainBehindForgedLeaf],
            explains: [.loneLeaf, .twoChains]),
        hardening(
            "A chain in the wrong order is accepted.",
            fix: "Take the first certificate of x5c for the leaf, and the second for its issuer.",
            shownBy: [.reversedChain]),
        bypass(
            "Anyone can enrol a fake device by leaving the intermediate out.",
            fix: "Require two certificates in x5c, so that a loop over the chain cannot end without verifying one.",
            shownBy: [.loneLeaf],
            explains: [.emptyChain]),
        bypass(
            "An attestation is accepted outside its certificates' dates.",
            fix: """
                Require the present time to lie between notBefore and notAfter, for the leaf and for the \
                intermediate.
                """,
            shownBy: [.outdatedCertificate]),
        hardening("A certificate that is no CA can issue leaves.", shownBy: .rules(.a4)),
        bypass(
            "A recorded attestation can be enrolled under any challenge: its nonce is not checked.",
            fix: """
                Compare the leaf's extension 1.2.840.113635.100.8.2 with SHA-256(authData ‖ clientDataHash), where \
                the hash is of the server's own challenge.
                """,
            shownBy: [.otherAttestationNonce],
            explains: .rules(.a5)),
        bypass(
            "An attestation whose nonce is not exactly the right one is accepted: the comparison is incomplete.",
            fix: "Require extension 1.2.840.113635.100.8.2, parse it, and compare all 32 bytes and the length.",
            shownBy: .rules(.a5)),
        bypass(
            "A forger can enrol a key under any ID: the IDs are not compared with the key.",
            shownBy: [.otherKeyID],
            and: [.otherCredentialID, .otherLeafKey],
            explains: .rules(.a6)),
        bypass(
            "A forger can enrol a key under another's key ID.",
            fix: "Compare the key ID with the SHA-256 of the leaf's 65-byte point.",
            shownBy: [.otherKeyID],
            explains: [.nearKeyID]),
        bypass(
            "An attestation whose credential ID is not its key ID is accepted.",
            fix: "Compare the credential ID in authData with the key ID.",
            shownBy: [.otherCredentialID],
            explains: [.nearCredentialID]),
        bypass(
            "A key ID or credential ID that is only partly right is accepted.",
            fix: "Compare all 32 bytes, and the length.",
            shownBy: [.nearKeyID, .nearCredentialID],
            explains: [.otherLeafKey]),
        bypass(
            "A forger can enrol an ID that is not that of the key which Apple certified.",
            fix: "Require the leaf's key to be on P-256, and compare the SHA-256 of its point with the key ID.",
            shownBy: [.otherLeafKey, .otherCurve]),
        bypass(
            "Another app is served, by naming itself in the request.",
            fix: "Take the App ID from the server's settings, and never from the request.",
            shownBy: [.claimedApp]),
        bypass(
            "Any other app on a real device can enrol: the App ID is not checked.",
            shownBy: [.otherApp],
            explains: [.twoAppsInAttestation], .rules(.a7)),
        bypass(
            "An attestation for another App ID is accepted: the comparison is incomplete.",
            fix: "Compare all 32 bytes of the RP ID hash with the SHA-256 of the one App ID, on every OS version.",
            shownBy: .rules(.a7)),
        bypass("An attestation whose counter is not 0 is accepted.", shownBy: .rules(.a8)),
        bypass(
            "A build of the other App Attest environment can enrol, by naming that environment.",
            fix: "Take the environment from the server's settings, and never from the request.",
            shownBy: [.claimedEnvironment]),
        bypass(
            "A build of another App Attest environment can enrol: the aaguid is not checked in full.",
            fix: "Compare all 16 bytes of the aaguid with that of the one environment that this server is for.",
            shownBy: [.otherEnvironment, .unknownAaguid],
            explains: .rules(.a9)),
        hardening(
            "A Mac whose protections are turned off can enrol: its access policy is not compared.",
            fix: """
                Where the leaf's extension 1.2.840.113635.100.8.7 names the platform macosx, require the innermost \
                octet string of extension 1.2.840.113635.100.8.6 to be these bytes, given in base64: \
                \(Verifier.macAccessPolicy.base64)
                """,
            shownBy: .rules(.a16)),
        hardening(
            "An object of another format is taken for an attestation.",
            fix: "Require fmt to be exactly apple-appattest.",
            shownBy: [.otherFormat],
            explains: [.badAttestationMember]),
        hardening(
            "The key in authData may differ from the one that Apple certified.",
            fix: "Take the public key from the leaf, and require the COSE key to equal it.",
            shownBy: [.otherCOSEKey]),
        hardening(
            "CBOR that two parsers would read differently is accepted.",
            fix: "Decode strictly: refuse a repeated map key, and bytes after the object.",
            shownBy: [.repeatedMapKey, .trailingBytes]),
        bypass(
            "A build of a category that is not allowed is served.",
            shownBy: [.forbiddenCategory],
            explains: [.forbiddenVersionInAssertion]),
        bypass(
            "A build of a version that is not allowed is served.",
            fix: "Compare the bundle version in the extensions map, in attestations and assertions, when it is there.",
            shownBy: [.forbiddenVersion, .forbiddenVersionInAssertion]),
        bypass(
            "A Mac can enrol, though the config says that none may.",
            fix: "Read the platform from the leaf, and refuse macOS.",
            shownBy: [.refusedMac]),
        bypass(
            "Anyone can forge a receipt: its signature or chain is not checked.",
            fix: "Require the receipt, and verify its CMS signature and its chain under Apple Root CA - G3.",
            shownBy: [.tamperedReceipt, .receiptUnderOtherRoot, .unreadableReceipt],
            explains: [.receiptOfOtherSigner]),
        bypass(
            "Whoever has any certificate under Apple Root CA - G3 can forge a receipt.",
            fix: "Require the extension 1.2.840.113635.100.12.15 in the receipt's signer.",
            shownBy: [.receiptOfOtherSigner]),
        bypass(
            "Another app's or another key's receipt is accepted.",
            fix: "Compare the receipt's field 2 with the App ID, and field 3 with the leaf.",
            shownBy: [.receiptOfOtherApp, .receiptOfOtherKey]),
        bypass(
            "An old receipt is accepted.",
            fix: "Require the receipt's creation time, field 12, to be within five minutes.",
            shownBy: [.staleReceipt]),
        bypass(
            "Anyone can forge a receipt: it is not verified at all.",
            shownBy: [.tamperedReceipt],
            and: [.receiptOfOtherApp],
            unlessPassed: [.staleReceipt, .receiptUnderOtherRoot],
            explains: .rules(.a15)),
    ]
}
