import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

extension Catalogue {
    /// Defects that a verifier meets early, midway and last.
    private static let lateDefects: [Change] = [
        .otherRoot, .wrongNonce, .otherApp, .otherEnvironment, .part(.counter, .flip(3)),
        .part(.credentialID, .flip(0)),
    ]

    /// The texts that a decoder of the enrolment's own spelling may read as the same bytes.
    private static func respellings(ofKeyIDIn profile: Profile) -> [Change] {
        switch profile.usage(of: .enrol)?.encodings["keyID"] {
        case .hex: [.encoded(.keyID, .swapCase)]
        case .base64url: [.spelling(.keyID, .base64)]
        case .base64, nil: [.spelling(.keyID, .base64url)]
        }
    }

    static let installs: [Check] = [
        Check(
            "enrol/again/other-device", .a12, for: .keyOfOtherDevice,
            "A key that one deviceID enrolled is refused under another, and stays with the first.",
            detects: .keyMovesBetweenDevices
        ) {
            Enrol(alice)
            Enrol(alice, .device(of: bob)).refusedAlone()
            Request(alice).control()
            Enrol(bob).control()
        }.needing(.carried(.deviceID, by: .enrol)),
        Check(
            "enrol/again/keeps-counter", .a12, for: .counterAfterEnrolment,
            "Enrolling again, accepted or not, does not lower the counter.",
            detects: .enrolmentResetsCounter
        ) {
            Request(alice, .counter(10))
            Enrol(alice).either()
            Request(alice, .counter(5)).refused()
        },
        Check(
            "request/counter/after-replayed-enrolment", .a18, for: .counterAfterReplayedEnrolment,
            "An enrolment that is sent again, with its own challenge or a fresh one, revives no old counter.",
            detects: .replayedEnrolmentResetsCounter
        ) { profile in
            Enrol(alice).labelled("first")
            Request(alice, .counter(10))
            Replay("first").either()
            // Where the attestation is not over its challenge, the recorded one goes with any.
            if let enrol = profile.route(.enrol), enrol.has(.challenge) {
                Enrol(alice).either().applying(enrol.signsChallenge ? [.signedOver(.challenge)] : [])
            }
            Request(alice, .counter(5)).refused()
        },
        Check(
            "enrol/challenge/harms-no-install", .a13, for: .challengeInInstallsName,
            "Asking for a challenge in an install's name, as anyone can, does not harm that install.",
            detects: .challengeRemovesInstall
        ) {
            Request(alice)
            Challenge(alice)
            Request(alice).accepted()
        },
        Check(
            "enrol/again/respelled-key-id", .a18, for: .respelledKeyID,
            "Another spelling of a key ID does not get a second counter.",
            detects: .installKeyedBySpelling
        ) { profile in
            Request(alice, .counter(10))
            for respelled in respellings(ofKeyIDIn: profile) {
                Enrol(alice, respelled).either()
                Request(alice).refusedAlone().applying(
                    [.counter(5)] + (profile.encodesKeyID(in: .request) ? [respelled] : []))
            }
            Request(alice).control()
        }.needing(.encodedKeyID),
        Check(
            "enrol/refused/keeps-addresses", .a13,
            "An install keeps its addresses through another enrolment, refused or not.", detects: .refusalRemovesInstall
        ) {
            Register(bob, home)
            Enrol(bob).either()
            Enrol(bob, .wrongNonce).either()
            Publish(alice, to: home).reaches(bob)
        },
        Check(
            "enrol/refused/leaves-no-key", .a13, "A key whose enrolment was refused cannot sign requests.",
            detects: .keyStoredBeforeChecks
        ) {
            for (index, defect) in lateDefects.enumerated() { Enrol("key \(index)", defect).unapplied() }
        },
        Check(
            "enrol/refused/spent-challenge-leaves-no-key", .a13,
            "A sound attestation with a spent challenge leaves no key behind.", detects: .keyStoredBeforeChecks,
            .keyStoredBeforeChallenge
        ) {
            Enrol(bob, .set(.challenge, "held"))
            let defects = [Change.set(.challenge, "held"), .edit(.challenge, .other), .signedOver(.challenge)]
            for (index, defect) in defects.enumerated() {
                Enrol("key \(index)", defect).with(.device(of: bob)).unapplied()
            }
        },
        Check(
            "enrol/refused/harms-no-install", .a13,
            "A refused enrolment under an install's deviceID does not harm that install.",
            detects: .refusalRemovesInstall
        ) {
            Request(alice, .counter(10))
            Enrol(stranger, .device(of: alice), .otherRoot).unapplied()
            Enrol(alice, .wrongNonce).unapplied()
        },
        Check(
            "enrol/refused/keeps-key", .a13, "A refused enrolment under an install's key ID does not replace its key.",
            detects: .refusalRemovesInstall
        ) {
            Request(alice)
            Enrol(stranger, .device(of: alice), .set(.keyID, alice)).unapplied()
        },
    ]

    private static let otherCategory = Change.setting(.category, "{other-category}")

    /// A14 and A15, which apply only where the config declares them.
    static let optionalRules: [Check] =
        [
            Check(
                "policy/attestation/category", .a14, for: .forbiddenCategory,
                "An attestation with a category that is not allowed is refused.",
                detects: .categoryUnchecked, vector: "category-not-allowed"
            ) {
                Enrol(alice, otherCategory).with(.ios27).refused()
                Enrol(bob, otherCategory).with(.ios27Beta).refused()
                Enrol(carol, otherCategory).with(.macOS27).refused()
            }.needing(.allowedCategories),
            Check(
                "policy/attestation/allowed-category", .a14, for: .allowedCategory,
                "An attestation with an allowed category is accepted.",
                detects: .categoryBigEndian, vector: "valid"
            ) {
                Enrol(alice, .ios27, .setting(.category, "{last-category}")).accepted()
            }.needing(.allowedCategories),
            Check(
                "policy/attestation/no-category", .a14, for: .noCategory,
                "An attestation from before OS 27, with no category, is accepted.", detects: .policyNeedsExtensions,
                vector: "valid"
            ) {
                Enrol(alice).accepted()
            }.needing(.allowedCategories).baseline,
            Check(
                "policy/attestation/bundle-version", .a14, for: .forbiddenVersion,
                "An attestation with a bundle version that is not allowed is refused.",
                detects: .bundleVersionUnchecked, vector: "bundle-version-not-allowed"
            ) {
                Enrol(alice).with(.ios27).refused(each: [
                    .setting(.bundleVersion, "{version}987"), .setting(.bundleVersion, ""),
                ])
            }.needing(.allowedBundleVersions),
            Check(
                "policy/assertion/category", .a14, for: .forbiddenCategory,
                "An assertion with a category that is not allowed is refused.",
                detects: .policyOnlyAtEnrolment, vector: "category-not-allowed"
            ) {
                for generation in [Change.ios27, .ios27Beta] {
                    Request(alice, otherCategory).with(generation).refused()
                }
            }.needing(.allowedCategories),
            Check(
                "policy/assertion/bundle-version", .a14, for: .forbiddenVersionInAssertion,
                "An assertion with a bundle version that is not allowed is refused.", detects: .policyOnlyAtEnrolment,
                vector: "bundle-version-not-allowed"
            ) {
                Request(alice, .setting(.bundleVersion, "{version}987")).with(.ios27).refused()
            }.needing(.allowedBundleVersions),
        ]
        + [
            Check(
                "receipt/tampered", .a15, for: .tamperedReceipt,
                "A receipt that changed after it was signed is refused.",
                detects: .receiptSignatureUnchecked, vector: "receipt-signature-invalid"
            ) {
                Enrol(alice, .on(.receiptTampered)).refused()
            },
            Check(
                "receipt/other-root", .a15, for: .receiptUnderOtherRoot,
                "A receipt under another root, the attestation root too, is refused.",
                detects: .receiptChainUnchecked, vector: "receipt-untrusted"
            ) {
                Enrol(alice).refused(each: [.on(.receiptOtherRoot), .on(.receiptAttestationRoot)])
            },
            Check(
                "receipt/other-app", .a15, for: .receiptOfOtherApp, "A receipt for another App ID is refused.",
                detects: .receiptFieldsUnchecked,
                vector: "receipt-app-id-mismatch"
            ) {
                Enrol(alice, .on(.receiptOtherApp)).refused()
            },
            Check(
                "receipt/other-leaf", .a15, for: .receiptOfOtherKey, "A receipt for another key is refused.",
                detects: .receiptFieldsUnchecked,
                vector: "receipt-key-mismatch"
            ) {
                Enrol(alice, .on(.receiptOtherLeaf)).refused()
            },
            Check(
                "receipt/stale", .a15, for: .staleReceipt, "A receipt that is more than five minutes old is refused.",
                detects: .receiptAgeUnchecked, vector: "receipt-stale"
            ) {
                Enrol(alice, .on(.receiptStale)).refused()
            },
            Check(
                "receipt/future", .a15, for: .futureReceipt, "A receipt that was made in the future is refused.",
                detects: .receiptAgeUnchecked, vector: "receipt-stale"
            ) {
                Enrol(alice, .on(.receiptFuture)).refused()
            },
            Check(
                "receipt/unreadable", .a15, for: .unreadableReceipt, "A receipt that is cut short or empty is refused.",
                detects: .receiptOptional, vector: "receipt-malformed"
            ) {
                Enrol(alice).refused(each: [.part(.receipt, .cut(500)), .part(.receipt, .empty)])
            },
        ].map { $0.needing(.verifiedReceipts) }
}
