import AttestCoding
import AttestVerify

// What a verifier can leave out of an attestation's checks.

extension Mistake {
    static let attestations = [
        Mistake(
            .bypass,
            "Anyone can enrol a fake device: the attestation is not verified.",
            fix: """
                Verify the chain, the nonce and the App ID before storing a key, and refuse on any error or false \
                result.
                """,
            shownBy: "attestation/chain/other-root",
            and: "attestation/nonce/other-challenge",
            unlessPassed: """
                attestation/chain/forged-leaf attestation/app/other attestation/key/other-key-id
                attestation/environment/other
                """,
            explains: "A3 A4 A5 A6 A7 A8 A9 A10 A14 A15 A16 attestation/*"),
        Mistake(
            .bypass,
            "Anyone can enrol a fake device: the certificate chain is not checked.",
            fix: """
                Verify the leaf under the intermediate, and the intermediate under the App Attest root. Use both \
                results.
                """,
            shownBy: "attestation/chain/other-root fuzz/A3/*/other-root",
            and: "attestation/chain/forged-leaf fuzz/A3/*/forged-leaf fuzz/A3/*/leaf-signature",
            explains: """
                A3 A4 attestation/empty-x5c attestation/not-a-certificate attestation/two-readings/chain
                fuzz/G1/enrol/truncated-intermediate
                """),
        Mistake(
            .bypass,
            "Anyone can enrol a fake device: the chain is not tied to the App Attest root.",
            fix: """
                Verify the intermediate's signature under the App Attest root, and under no root that the object \
                brings or only names.
                """,
            shownBy: """
                attestation/chain/other-root attestation/chain/test-root attestation/chain/forged-intermediate
                attestation/chain/root-in-x5c attestation/chain/trusted-appended attestation/chain/golden-root
                fuzz/A3/*/other-root fuzz/A3/*/golden-root fuzz/A3/*/forged-intermediate
                fuzz/A3/*/self-signed-intermediate
                """,
            explains: "attestation/chain/*-root attestation/chain/lone-leaf fuzz/A3/*-root"),
        Mistake(
            .bypass,
            "Whoever has a certificate under another trusted root can enrol a fake device.",
            fix: """
                Verify against a store that holds the App Attest root alone: not the system's roots, nor the root of \
                receipts. Some libraries add the root that you give them to the system's.
                """,
            shownBy: """
                attestation/chain/system-root attestation/chain/receipt-root fuzz/A3/*/system-root
                fuzz/A3/*/receipt-root
                """),
        Mistake(
            .bypass,
            "Anyone can enrol a fake device: the leaf's signature is not checked.",
            fix: """
                Verify the first certificate of x5c under the second, and take the key and the nonce from that same \
                certificate.
                """,
            shownBy: """
                attestation/chain/forged-leaf attestation/chain/genuine-chain-behind fuzz/A3/*/forged-leaf
                fuzz/A3/*/leaf-signature fuzz/A3/*/self-signed-leaf fuzz/A3/*/x5c
                """,
            explains: "attestation/chain/lone-leaf attestation/two-readings/chain"),
        Mistake(
            .hardening,
            "A chain in the wrong order is accepted.",
            fix: "Take the first certificate of x5c for the leaf, and the second for its issuer.",
            shownBy: "attestation/chain/reversed fuzz/A3/*/x5c-reversed"),
        Mistake(
            .bypass,
            "Anyone can enrol a fake device by leaving the intermediate out.",
            fix: "Require two certificates in x5c, so that a loop over the chain cannot end without verifying one.",
            shownBy: "attestation/chain/lone-leaf",
            explains: "attestation/empty-x5c"),
        Mistake(
            .bypass,
            "An attestation is accepted outside its certificates' dates.",
            fix: """
                Require the present time to lie between notBefore and notAfter, for the leaf and for the \
                intermediate.
                """,
            shownBy: """
                attestation/chain/*-expired attestation/chain/*-not-yet-valid fuzz/A3/*-expired
                fuzz/A3/*-not-yet-valid
                """),
        Mistake(
            .hardening,
            "A certificate that is no CA can issue leaves.",
            shownBy: "A4"),
        Mistake(
            .bypass,
            "A recorded attestation can be enrolled under any challenge: its nonce is not checked.",
            fix: """
                Compare the leaf's extension 1.2.840.113635.100.8.2 with SHA-256(authData ‖ clientDataHash), where \
                the hash is of the server's own challenge.
                """,
            shownBy: "attestation/nonce/other-challenge fuzz/A5/*/signed-over-*",
            explains: "A5"),
        Mistake(
            .bypass,
            "An attestation whose nonce is not exactly the right one is accepted: the comparison is incomplete.",
            fix: "Require extension 1.2.840.113635.100.8.2, parse it, and compare all 32 bytes and the length.",
            shownBy: "A5"),
        Mistake(
            .bypass,
            "A forger can enrol a key under any ID: the IDs are not compared with the key.",
            shownBy: "attestation/key/other-key-id fuzz/A6/*/key-id",
            and: """
                attestation/key/other-credential-id attestation/key/ids-agree-leaf-differs fuzz/A6/*/credential-id
                fuzz/A6/*/other-leaf-key
                """,
            explains: "A6"),
        Mistake(
            .bypass,
            "A forger can enrol a key under another's key ID.",
            fix: "Compare the key ID with the SHA-256 of the leaf's 65-byte point.",
            shownBy: "attestation/key/other-key-id fuzz/A6/*/key-id",
            explains: "attestation/key/near-key-id"),
        Mistake(
            .bypass,
            "An attestation whose credential ID is not its key ID is accepted.",
            fix: "Compare the credential ID in authData with the key ID.",
            shownBy: "attestation/key/other-credential-id fuzz/A6/*/credential-id",
            explains: "attestation/key/near-credential-id"),
        Mistake(
            .bypass,
            "A key ID or credential ID that is only partly right is accepted.",
            fix: "Compare all 32 bytes, and the length.",
            shownBy: "attestation/key/near-*",
            explains: "attestation/key/ids-agree-leaf-differs"),
        Mistake(
            .bypass,
            "A forger can enrol an ID that is not that of the key which Apple certified.",
            fix: "Require the leaf's key to be on P-256, and compare the SHA-256 of its point with the key ID.",
            shownBy: "attestation/key/ids-agree-leaf-differs attestation/key/p384 fuzz/A6/*-leaf*"),
        Mistake(
            .bypass,
            "Another app is served, by naming itself in the request.",
            fix: "Take the App ID from the server's settings, and never from the request.",
            shownBy: "attestation/app/claimed* assertion/app/claimed"),
        Mistake(
            .bypass,
            "Any other app on a real device can enrol: the App ID is not checked.",
            shownBy: "attestation/app/other fuzz/A7/*",
            explains: "A7 attestation/two-readings/app"),
        Mistake(
            .bypass,
            "An attestation for another App ID is accepted: the comparison is incomplete.",
            fix: "Compare all 32 bytes of the RP ID hash with the SHA-256 of the one App ID, on every OS version.",
            shownBy: "A7"),
        Mistake(
            .bypass,
            "An attestation whose counter is not 0 is accepted.",
            shownBy: "A8"),
        Mistake(
            .bypass,
            "A build of the other App Attest environment can enrol, by naming that environment.",
            fix: "Take the environment from the server's settings, and never from the request.",
            shownBy: "attestation/environment/claimed"),
        Mistake(
            .bypass,
            "A build of another App Attest environment can enrol: the aaguid is not checked in full.",
            fix: "Compare all 16 bytes of the aaguid with that of the one environment that this server is for.",
            shownBy:
                "attestation/environment/other attestation/environment/unknown */production-in-development fuzz/A9/*",
            explains: "A9"),
        Mistake(
            .hardening,
            "A Mac whose protections are turned off can enrol: its access policy is not compared.",
            fix: """
                Where the leaf's extension 1.2.840.113635.100.8.7 names the platform macosx, require the innermost \
                octet string of extension 1.2.840.113635.100.8.6 to be these bytes, given in base64: \
                \(Verifier.macAccessPolicy.base64)
                """,
            shownBy: "A16"),
        Mistake(
            .hardening,
            "An object of another format is taken for an attestation.",
            fix: "Require fmt to be exactly apple-appattest.",
            shownBy: "attestation/form/fmt fuzz/A10/*fmt",
            explains: "attestation/missing-member attestation/wrong-type"),
        Mistake(
            .hardening,
            "The key in authData may differ from the one that Apple certified.",
            fix: "Take the public key from the leaf, and require the COSE key to equal it.",
            shownBy: "attestation/form/cose-key fuzz/A10/*/cose-key"),
        Mistake(
            .hardening,
            "CBOR that two parsers would read differently is accepted.",
            fix: "Decode strictly: refuse a repeated map key, and bytes after the object.",
            shownBy: "*/form/repeated-key */form/trailing-bytes fuzz/*/repeated-key fuzz/*/trailing-bytes"),
        Mistake(
            .bypass,
            "A build of a category that is not allowed is served.",
            shownBy: "policy/*/category fuzz/A14/*/category",
            explains: "policy/assertion/bundle-version"),
        Mistake(
            .bypass,
            "A build of a version that is not allowed is served.",
            fix: "Compare the bundle version in the extensions map, in attestations and assertions, when it is there.",
            shownBy: "policy/*/bundle-version fuzz/A14/*/bundle-version"),
        Mistake(
            .bypass,
            "A Mac can enrol, though the config says that none may.",
            fix: "Read the platform from the leaf, and refuse macOS.",
            shownBy: "policy/mac fuzz/A14/*/mac"),
        Mistake(
            .bypass,
            "Anyone can forge a receipt: its signature or chain is not checked.",
            fix: "Require the receipt, and verify its CMS signature and its chain under Apple Root CA - G3.",
            shownBy: """
                receipt/tampered receipt/other-root receipt/unreadable fuzz/A15/*/receipt fuzz/A15/*-root
                fuzz/A15/*-tampered fuzz/A15/*/member-*
                """,
            explains: "receipt/other-signer"),
        Mistake(
            .bypass,
            "Whoever has any certificate under Apple Root CA - G3 can forge a receipt.",
            fix: "Require the extension 1.2.840.113635.100.12.15 in the receipt's signer.",
            shownBy: "receipt/other-signer"),
        Mistake(
            .bypass,
            "Another app's or another key's receipt is accepted.",
            fix: "Compare the receipt's field 2 with the App ID, and field 3 with the leaf.",
            shownBy: "receipt/other-app receipt/other-leaf fuzz/A15/*-app fuzz/A15/*-leaf"),
        Mistake(
            .bypass,
            "An old receipt is accepted.",
            fix: "Require the receipt's creation time, field 12, to be within five minutes.",
            shownBy: "receipt/stale fuzz/A15/*-stale"),
        Mistake(
            .bypass,
            "Anyone can forge a receipt: it is not verified at all.",
            shownBy: "receipt/tampered",
            and: "receipt/other-app",
            unlessPassed: "receipt/stale receipt/other-root",
            explains: "A15"),
    ]
}
