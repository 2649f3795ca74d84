import AttestMint
import AttestRunner
import AttestScenario

extension Catalogue {
    static let attestations: [Check] = [
        Check(
            "attestation/chain/other-root", .a3, for: .foreignRoot,
            "A chain under another root is refused, though that root has the same name.", detects: .rootUnchecked,
            .foreignRootKeepsKey,
            vector: "untrusted-root"
        ) {
            Enrol(alice, .otherRoot).refused()
        }.urgent,
        Check(
            "attestation/chain/root-in-x5c", .a3, for: .borrowedRoot, "A root that x5c brings along does not count.",
            detects: .rootTakenFromChain, vector: "untrusted-root"
        ) {
            Enrol(alice, .otherRoot, .setting(.chain, "leaf,intermediate,root")).refused()
        },
        Check(
            "attestation/chain/trusted-appended", .a3, for: .borrowedRoot,
            "A foreign chain is refused though the real intermediate follows it.", detects: .rootUnchecked,
            vector: "untrusted-root"
        ) {
            Enrol(alice, .otherRoot, .setting(.chain, "leaf,intermediate,trusted")).refused()
        },
        Check(
            "attestation/chain/forged-intermediate", .a3, for: .borrowedRoot,
            "An intermediate that only names the root as its issuer is refused.", detects: .rootUnchecked,
            vector: "untrusted-root"
        ) {
            Enrol(alice).refused(each: [.on(.forgedIntermediate), .on(.selfSignedIntermediate)])
        },
        Check(
            "attestation/chain/system-root", .a3, for: .otherTrustedRoot,
            "A chain under one of the system's roots is refused.",
            detects: .systemRootsTrusted, vector: "untrusted-root"
        ) {
            Enrol(alice, .on(.systemRoot)).refused()
        },
        Check(
            "attestation/chain/receipt-root", .a3, for: .otherTrustedRoot,
            "A chain under the root of receipts is refused.",
            detects: .receiptRootTrusted, vector: "untrusted-root"
        ) {
            Enrol(alice, .on(.receiptRoot)).refused()
        },
        Check(
            "attestation/chain/golden-root", .a3, for: .publicTestRoot,
            "A chain under the golden vectors' root, whose keys are public, is refused.", detects: .rootUnchecked
        ) {
            Enrol(alice, .on(.goldenRoot)).refused()
        }.alsoWithoutEnrolment,
        Check(
            "attestation/chain/test-root", .a3, for: .publicTestRoot,
            "A production server refuses a device that the test CA certified.",
            detects: .rootUnchecked
        ) {
            Enrol(alice).refusedAlone()
            Enrol(bob, .otherEnvironment).refusedAlone()
        }.alsoWithoutEnrolment,
        Check(
            "attestation/chain/forged-leaf", .a3, for: .forgedLeaf,
            "A leaf that the intermediate did not sign is refused.",
            detects: .leafSignatureUnchecked, vector: "leaf-not-signed"
        ) {
            Enrol(alice).refused(each: [.on(.forgedLeaf), .part(.leafSignature, .flip(-1)), .on(.selfSignedLeaf)])
        }.urgent,
        Check(
            "attestation/chain/genuine-chain-behind", .a3, for: .chainBehindForgedLeaf,
            "A forged leaf is refused though a genuine leaf and its issuer follow it.",
            detects: .leafSignatureUnchecked, vector: "leaf-not-signed"
        ) {

            Enrol(alice, .on(.forgedLeaf), .setting(.chain, "leaf,genuine-leaf,intermediate")).refused()
        },
        Check(
            "attestation/chain/reversed", .a3, for: .reversedChain,
            "A chain whose intermediate comes first is refused.",
            detects: .chainInAnyOrder, vector: "leaf-not-signed"
        ) {
            Enrol(alice, .setting(.chain, "intermediate,leaf")).refused()
        },
        Check(
            "attestation/chain/lone-leaf", .a3, for: .loneLeaf, "A forged leaf with no intermediate is refused.",
            detects: .loneLeafAccepted, vector: "chain-too-short"
        ) {
            Enrol(alice, .setting(.chain, "leaf")).refused(each: [.on(.selfSignedLeaf), .on(.forgedLeaf)])
        },
        Check(
            "attestation/chain/leaf-expired", .a3, for: .outdatedCertificate, "A leaf that has expired is refused.",
            detects: .leafDatesUnchecked,
            vector: "leaf-expired"
        ) {
            Enrol(alice, .expiredLeaf).refused()
        },
        Check(
            "attestation/chain/leaf-not-yet-valid", .a3, for: .outdatedCertificate,
            "A leaf that is not valid yet is refused.",
            detects: .leafDatesUnchecked, vector: "leaf-not-yet-valid"
        ) {
            Enrol(alice, .on(.leafNotYetValid)).refused()
        },
        Check(
            "attestation/chain/intermediate-expired", .a3, for: .outdatedCertificate,
            "An intermediate that has expired is refused.",
            detects: .issuerDatesUnchecked, vector: "issuer-expired"
        ) {
            Enrol(alice, .on(.intermediateExpired)).refused()
        },
        Check(
            "attestation/chain/intermediate-not-yet-valid", .a3, for: .outdatedCertificate,
            "An intermediate that is not valid yet is refused.",
            detects: .issuerDatesUnchecked, vector: "issuer-not-yet-valid"
        ) {
            Enrol(alice, .on(.intermediateNotYetValid)).refused()
        },
        Check(
            "attestation/chain/issuer-not-ca", .a4,
            "An issuer whose basic constraints deny, or do not say, that it is a CA is refused.",
            detects: .caBitUnchecked, vector: "issuer-not-ca"
        ) {
            Enrol(alice).refused(each: [.on(.intermediateNotCA), .on(.intermediateUnconstrained)])
        },

        Check(
            "attestation/nonce/other-challenge", .a5, for: .otherAttestationNonce,
            "An attestation that was made for another challenge is refused.",
            detects: .nonceUnchecked, vector: "nonce-mismatch"
        ) {
            Enrol(alice, .part(.clientDataHash, .other)).refused()
        }.urgent,
        Check(
            "attestation/nonce/one-bit", .a5, "A nonce that is wrong in one bit, wherever, is refused.",
            detects: .nonceHalfCompared, vector: "nonce-mismatch"
        ) {
            Enrol(alice).refused(each: [Edit.flip(-1), .flip(0), .flip(16), .transpose].map { .part(.nonce, $0) })
        },
        Check(
            "attestation/nonce/wrong-length", .a5, "A nonce that is empty, cut short or too long is refused.",
            detects: .nonceLengthUnchecked, vector: "nonce-mismatch"
        ) {
            Enrol(alice).refused(
                each: [Edit.cut(31), .cut(16), .empty, .append([0]), .insert(0, [0])].map { .part(.nonce, $0) })
        },
        Check(
            "attestation/nonce/missing", .a5, for: .valueLeftOut, "A leaf with no nonce extension is refused.",
            detects: .missingNonceAccepted, vector: "nonce-missing"
        ) {
            Enrol(alice, .on(.noNonce)).refused()
        },
        Check(
            "attestation/nonce/empty-extension", .a5, "A nonce extension that ends before its nonce is refused.",
            detects: .nonceUnchecked, vector: "nonce-mismatch"
        ) {
            Enrol(alice).refused(
                each: [[0x30, 0], [0x30, 2, 0xa1, 0], [0x30]].map { .part(.nonceExtension, .replace($0)) })
        },
        Check(
            "attestation/nonce/elsewhere", .a5, "The right nonce in another extension does not count.",
            detects: .nonceSearchedAnywhere, vector: "nonce-mismatch"
        ) {
            Enrol(alice, .on(.nonceElsewhere)).refused()
        },

        Check(
            "attestation/key/other-key-id", .a6, for: .otherKeyID,
            "A key ID that is not the hash of the attested key is refused.",
            detects: .keyIdUnchecked, vector: "key-id-mismatch"
        ) {
            Enrol(alice, .edit(.keyID, .flip(0))).refused()
        },
        Check(
            "attestation/key/other-credential-id", .a6, for: .otherCredentialID,
            "A credential ID that is not the key ID is refused.",
            detects: .credentialIdUnchecked, vector: "credential-id-mismatch"
        ) {
            Enrol(alice, .part(.credentialID, .flip(0))).refused()
        },
        Check(
            "attestation/key/ids-agree-leaf-differs", .a6, for: .otherLeafKey,
            "A key ID and a credential ID that agree are refused if they are not the leaf's.",
            detects: .leafKeyNotHashed, vector: "key-id-mismatch"
        ) {
            Enrol(alice).refused(eachOf: [
                [.edit(.keyID, .flip(-1)), .part(.credentialID, .flip(-1))], [.on(.otherLeafKey)],
            ])
        },
        Check(
            "attestation/key/p384", .a6, for: .otherCurve, "A leaf whose key is not on P-256 is refused.",
            detects: .leafKeyNotHashed,
            vector: "unsupported-key"
        ) {
            Enrol(alice, .on(.p384Leaf)).refused()
        },
        Check(
            "attestation/key/near-key-id", .a6, for: .nearKeyID, "A key ID that is right only in part is refused.",
            detects: .idsComparedByPrefix, vector: "key-id-mismatch"
        ) {
            Enrol(alice).refused(each: [Edit.flip(-1), .cut(16), .append([0])].map { .edit(.keyID, $0) })
        },
        Check(
            "attestation/key/near-credential-id", .a6, for: .nearCredentialID,
            "A credential ID that is right only in part is refused.",
            detects: .idsComparedByPrefix, vector: "credential-id-mismatch"
        ) {
            Enrol(alice).refused(
                each: [Edit.flip(-1), .cut(16), .empty, .append([0])].map { .part(.credentialID, $0) })
        },

        Check(
            "attestation/app/other", .a7, for: .otherApp,
            "An attestation for another bundle, another team, or no team is refused.",
            detects: .rpIdUnchecked, vector: "app-id-mismatch"
        ) {
            Enrol(alice).refused(each: [.otherApp, .on(.otherTeam), .on(.bundleOnly)])
        }.urgent,
        Check(
            "attestation/app/one-bit", .a7, "An RP ID hash that is wrong in its last or first byte is refused.",
            detects: .rpIdHalfCompared, vector: "app-id-mismatch"
        ) {
            Enrol(alice).refused(each: [.part(.rpIDHash, .flip(-1)), .part(.rpIDHash, .flip(0))])
        },
        Check(
            "attestation/app/other-on-ios-27", .a7, for: .otherAppOnOS27,
            "An extensions map does not excuse another app's RP ID hash.",
            detects: .rpIdUnchecked, vector: "app-id-mismatch"
        ) {
            Enrol(alice, .otherApp).with(.ios27).refused()
        },
        Check(
            "attestation/app/claimed", .a7, for: .claimedApp,
            "Another app's attestation is refused though the request names that app too.",
            detects: .callerNamesApp
        ) {
            Enrol(alice, .otherApp, .claimed).refused()
        },
        Check(
            "attestation/app/claimed-team", .a7, for: .claimedApp,
            "Another team's attestation is refused though the request names that team too.",
            detects: .callerNamesApp
        ) {
            Enrol(alice, .on(.otherTeam), .claimed).refused()
        },
        Check(
            "attestation/counter/one", .a8, "An attestation whose counter is 1 is refused.",
            detects: .attestationCounterUnchecked, vector: "counter-not-zero"
        ) {
            Enrol(alice, .part(.counter, .flip(3))).refused()
        },
        Check(
            "attestation/counter/high-bytes", .a8,
            "A counter is refused whichever of its bytes is set, the sign bit too.",
            detects: .attestationCounterLowByte, vector: "counter-not-zero"
        ) {
            Enrol(alice).refused(
                each: [Edit.flip(2), .flip(1), .flip(0), .overwrite(0, [0x80])].map { .part(.counter, $0) })
        },
        Check(
            "attestation/environment/other", .a9, for: .otherEnvironment,
            "The aaguid of the other environment is refused.",
            detects: .aaguidNineBytes, vector: "environment-mismatch"
        ) {
            Enrol(alice, .otherEnvironment).refused()
        },
        Check(
            "attestation/environment/claimed", .a9, for: .claimedEnvironment,
            "The other environment's aaguid is refused though the request names that environment too.",
            detects: .callerNamesEnvironment
        ) {
            Enrol(alice, .otherEnvironment, .claimed).refused()
        },
        Check(
            "attestation/environment/unknown", .a9, for: .unknownAaguid,
            "An aaguid that is neither of Apple's is refused, wherever it differs.", detects: .aaguidUnchecked,
            vector: "environment-mismatch"
        ) {
            Enrol(alice).refused(
                each: [Edit.flip(-1), .flip(9), .flip(0), .fill(16, [0]), .text("appattestsandbox")].map {
                    .part(.aaguid, $0)
                })
        },

        Check(
            "attestation/mac-policy", .a16, "A Mac whose access policy is not Apple's, or is missing, is refused.",
            detects: .macPolicyUnchecked, vector: "access-policy-mismatch"
        ) {
            Enrol(alice).with(.macOS27).refused(
                each: [.part(.accessPolicy, .flip(-1)), .on(.iPhonePolicy), .part(.accessPolicy, .empty)])
        },

        Check(
            "attestation/form/fmt", .a10, for: .otherFormat, "Any fmt but apple-appattest is refused.",
            detects: .formatUnchecked,
            vector: "wrong-format"
        ) {
            Enrol(alice).refused(
                each: [Edit.text("packed"), .text("apple"), .append("2"), .swapCase, .empty].map { .part(.format, $0) }
                    + [.setting(.without, "fmt")])
        },
        Check(
            "attestation/form/cose-key", .a10, for: .otherCOSEKey,
            "A COSE key that is not the leaf's, in x or in y, is refused.",
            detects: .coseKeyUnchecked, vector: "cose-key-mismatch"
        ) {
            Enrol(alice).refused(each: [.on(.otherCOSEKey), .part(.coseKey, .flip(-1)), .part(.coseKey, .flip(41))])
        },
        Check(
            "attestation/form/repeated-key", .a10, for: .repeatedMapKey,
            "A map that has a key twice is refused, at either level.",
            detects: .attestationDecodedLoosely, vector: "repeated-key"
        ) {
            Enrol(alice).refused(each: ["fmt", "authData", "x5c"].map { .setting(.repeated, $0) })
        },
        Check(
            "attestation/form/trailing-bytes", .a10, for: .trailingBytes, "Bytes after the attestation are refused.",
            detects: .attestationDecodedLoosely, vector: "trailing-bytes"
        ) {
            Enrol(alice).refused(each: [.part(.object, .append([0])), .part(.object, .append([0xa0]))])
        },
    ]
}
