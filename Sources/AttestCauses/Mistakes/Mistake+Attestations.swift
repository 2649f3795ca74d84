import AttestCoding
import AttestVerify

// What a verifier can leave out of an attestation's checks.

extension Mistake {
    static let attestations = [
        anyone(
            "Anyone can enrol a fake device: the attestation is not verified.",
            fix: """
                Verify the chain, the nonce and the App ID before storing a key, and refuse on any error or false \
                result.
                """,
            shownBy: [.foreignRoot],
            and: [.otherAttestationNonce],
            unlessPassed: [.forgedLeaf, .otherApp, .otherKeyID, .otherEnvironment],
            explains: [.malformedAttestation, .badAttestationMember, .emptyChain, .notACertificate], .laxParsing,
            .rules(.a3, .a4, .a5, .a6, .a7, .a8, .a9, .a10, .a14, .a15, .a16, .a11)),
        anyone(
            "Anyone can enrol a fake device: the certificate chain is not checked.",
            fix: """
                Verify the leaf under the intermediate, and the intermediate under the App Attest root. Use both \
                results.
                """,
            shownBy: [.foreignRoot],
            and: [.forgedLeaf],
            explains: .laxChain),
        anyone(
            "Anyone can enrol a fake device: the leaf's signature is not checked.",
            fix: """
                Verify the first certificate of x5c under the second, and take the key and the nonce from that same \
                certificate.
                """,
            shownBy: [.forgedLeaf, .chainBehindForgedLeaf],
            explains: .laxChain),
        anyone(
            "Anyone can enrol a fake device: the chain is not tied to the App Attest root.",
            fix: """
                Verify the intermediate's signature under the App Attest root, and under no root that the object \
                brings or only names.
                """,
            shownBy: [.foreignRoot, .publicTestRoot, .borrowedRoot],
            explains: .laxChain),
        anyone(
            "Whoever has a certificate under another trusted root can enrol a fake device.",
            fix: """
                Verify against a store that holds the App Attest root alone: not the system's roots, nor the root of \
                receipts. Some libraries add the root that you give them to the system's.
                """,
            shownBy: [.otherTrustedRoot]),
        hardening(
            "A chain in the wrong order is accepted.",
            fix: "Take the first certificate of x5c for the leaf, and the second for its issuer.",
            shownBy: [.reversedChain]),
        anyone(
            "Anyone can enrol a fake device by leaving the intermediate out.",
            fix: "Require two certificates in x5c, so that a loop over the chain cannot end without verifying one.",
            shownBy: [.loneLeaf],
            explains: [.emptyChain, .badAttestationMember]),
        hardening(
            "An attestation is accepted outside its certificates' dates.",
            fix: """
                Require the present time to lie between notBefore and notAfter, for the leaf and for the \
                intermediate.
                """,
            shownBy: [.outdatedCertificate]),
        hardening("A certificate that is no CA can issue leaves.", shownBy: .rules(.a4)),
        observer(
            "A recorded attestation can be enrolled under any challenge: its nonce is not checked.",
            fix: """
                Compare the leaf's extension 1.2.840.113635.100.8.2 with SHA-256(authData ‖ clientDataHash), where \
                the hash is of the server's own challenge.
                """,
            shownBy: [.otherAttestationNonce],
            explains: .rules(.a5)),
        hardening(
            "An attestation whose nonce is not exactly the right one is accepted, though only Apple could sign one.",
            fix: "Require extension 1.2.840.113635.100.8.2, parse it, and compare all 32 bytes and the length.",
            shownBy: .rules(.a5)),
        user(
            "A real device can enrol its key under any ID: the IDs are not compared with the key.",
            shownBy: [.otherKeyID],
            and: [.otherCredentialID, .otherLeafKey],
            explains: [.fieldOfWrongType, .respelledKeyID, .twoChains], .rules(.a6)),
        user(
            "A real device can enrol its key under another's key ID.",
            fix: "Compare the key ID with the SHA-256 of the leaf's 65-byte point.",
            shownBy: [.otherKeyID],
            explains: [.nearKeyID, .respelledKeyID]),
        hardening(
            "An attestation whose credential ID is not its key ID is accepted.",
            fix: "Compare the credential ID in authData with the key ID.",
            shownBy: [.otherCredentialID],
            explains: [.nearCredentialID]),
        user(
            "A key can be enrolled under a key ID that is only partly right.",
            fix: "Compare all 32 bytes, and the length.",
            shownBy: [.nearKeyID],
            explains: [.nearCredentialID, .otherLeafKey]),
        hardening(
            "An attestation whose credential ID is only partly right is accepted.",
            fix: "Compare all 32 bytes, and the length.",
            shownBy: [.nearCredentialID]),
        hardening(
            "The key ID is not compared with the key in the leaf, though only Apple could make the two differ.",
            fix: "Require the leaf's key to be on P-256, and compare the SHA-256 of its point with the key ID.",
            shownBy: [.otherLeafKey, .otherCurve], explains: [.twoChains]),
        app(
            "Another app is served, by naming itself in the request.",
            fix: "Take the App ID from the server's settings, and never from the request.",
            shownBy: .under(.a7, [.claimedApp]),
            explains: [.claimedApp]),
        app(
            "Any other app on a real device can enrol: the App ID is not checked.",
            shownBy: [.otherApp],
            explains: [.twoAppsInAttestation], .rules(.a7)),
        app(
            "Another app can enrol from a device on OS 27.",
            fix: "Compare the RP ID hash with the SHA-256 of the App ID, on every OS version.",
            shownBy: [.otherAppOnOS27]),
        hardening(
            "The hash of the bundle ID without its team passes for the App ID, though Apple never signs that.",
            fix: "Compare the RP ID hash with the SHA-256 of teamID.bundleID alone.",
            shownBy: [.teamlessApp]),
        hardening(
            "An attestation whose RP ID hash is only partly right is accepted, though only Apple could sign one.",
            fix: "Compare all 32 bytes of the RP ID hash with the SHA-256 of the one App ID, on every OS version.",
            shownBy: .rules(.a7)),
        hardening("An attestation whose counter is not 0 is accepted.", shownBy: .rules(.a8)),
        app(
            "A build of the other App Attest environment can enrol, by naming that environment.",
            fix: "Take the environment from the server's settings, and never from the request.",
            shownBy: [.claimedEnvironment]),
        app(
            "A build of the other App Attest environment, development or production, can enrol.",
            fix:
                "Compare the aaguid with that of the one environment that this server is for. If both are meant, declare policies.bothEnvironments.",
            shownBy: [.otherEnvironment],
            explains: .rules(.a9)),
        hardening(
            "An aaguid that is neither of Apple's is accepted, though only Apple could sign one.",
            fix: "Compare all 16 bytes of the aaguid.",
            shownBy: [.unknownAaguid]),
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
            fix:
                "Decode strictly: refuse a repeated map key, bytes after the object, and a length that passes its end.",
            shownBy: [.repeatedMapKey, .trailingBytes, .overlongMember]),
        app(
            "A build of a category that is not allowed is served.",
            shownBy: [.forbiddenCategory],
            explains: [.forbiddenVersionInAssertion]),
        app(
            "A build of a version that is not allowed is served.",
            fix: "Compare the bundle version in the extensions map, in attestations and assertions, when it is there.",
            shownBy: [.forbiddenVersion, .forbiddenVersionInAssertion]),
        app(
            "A Mac can enrol, though the config says that none may.",
            fix: "Read the platform from the leaf, and refuse macOS.",
            shownBy: [.refusedMac]),
        anyone(
            "Anyone can forge a receipt: its signature or chain is not checked.",
            fix: "Require the receipt, and verify its CMS signature and its chain under Apple Root CA - G3.",
            shownBy: [.tamperedReceipt, .receiptUnderOtherRoot, .unreadableReceipt],
            explains: [.receiptOfOtherSigner]),
        anyone(
            "Whoever has any certificate under Apple Root CA - G3 can forge a receipt.",
            fix: "Require the extension 1.2.840.113635.100.12.15 in the receipt's signer.",
            shownBy: [.receiptOfOtherSigner]),
        observer(
            "Another app's or another key's receipt is accepted.",
            fix: "Compare the receipt's field 2 with the App ID, and field 3 with the leaf.",
            shownBy: [.receiptOfOtherApp, .receiptOfOtherKey]),
        observer(
            "An old receipt is accepted.",
            fix: "Require the receipt's creation time, field 12, to be within five minutes.",
            shownBy: [.staleReceipt], explains: [.futureReceipt]),
        hardening(
            "A receipt from the future is accepted, though only Apple could sign one.",
            fix: "Hold the receipt's creation time, field 12, to five minutes on both sides.", shownBy: [.futureReceipt]
        ),
        anyone(
            "Anyone can forge a receipt: it is not verified at all.",
            shownBy: [.tamperedReceipt],
            and: [.receiptOfOtherApp],
            unlessPassed: [.staleReceipt, .receiptUnderOtherRoot],
            explains: .rules(.a15)),
    ]
}
