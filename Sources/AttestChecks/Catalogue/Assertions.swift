import AttestMint
import AttestRunner
import AttestScenario

extension Catalogue {
    static let assertions: [Check] = [
        Check(
            "assertion/signature/other-key", .s2, for: .forgedAssertion,
            "An assertion that another key signed is refused.",
            detects: .signatureUnchecked, vector: "signature-invalid"
        ) {
            Request(alice, .otherKey).refused()
        }.urgent,
        Check(
            "assertion/signature/other-data", .s2, for: .movedAssertion,
            "An assertion over other clientData is refused.",
            detects: .signatureUnchecked, vector: "signature-invalid"
        ) {
            Request(alice, .part(.clientDataHash, .other)).refused()
        },
        Check(
            "assertion/signature/one-bit", .s2, for: .unreadableSignature,
            "A signature with one bit changed, or of r = s = 0, is refused.",
            detects: .signatureUnchecked, vector: "signature-invalid"
        ) {
            Request(alice).refused(each: [
                .part(.signature, .flip(-1)), .part(.signature, .flip(10)), .on(.zeroSignature),
            ])
        },
        Check(
            "assertion/signature/counter-raised", .s2, for: .movedAssertion,
            "A counter that was raised after signing is refused.",
            detects: .signatureUnchecked, vector: "signature-invalid"
        ) {
            Request(alice, .on(.unsignedCounter)).refused()
        },
        Check(
            "assertion/signature/unreadable", .s2, for: .unreadableSignature,
            "A signature that is empty or cannot be parsed is refused.",
            detects: .signatureErrorIgnored, vector: "signature-invalid"
        ) {
            Request(alice).refused(
                each: [Edit.empty, .cut(-1), .text("not a signature")].map { .part(.signature, $0) })
        },
        Check(
            "assertion/signature/other-key-on-ios-27", .s2, for: .forgedAssertionOnOS27,
            "An extensions map does not excuse a wrong signature.",
            detects: .signatureUnchecked, vector: "signature-invalid"
        ) {
            Request(alice, .otherKey).with(.ios27).refused()
        },
        Check(
            "assertion/app/other", .s3, "An assertion for another bundle, another team, or no team is refused.",
            detects: .assertionRpIdUnchecked, vector: "app-id-mismatch"
        ) {
            Request(alice).refused(each: [.otherApp, .on(.otherTeam), .on(.bundleOnly)])
            Request(alice, .otherApp).with(.ios27).refused()
        }.urgent,
        Check(
            "assertion/app/every-route", .s3, "Every route checks an assertion's App ID.",
            detects: .assertionRpIdUnchecked, onEach: .assertion
        ) { call in
            call.refused(each: [.otherApp])
        },
        Check(
            "assertion/app/claimed", .s3, for: .claimedApp,
            "Another app's assertion is refused though the request names that app too.",
            detects: .callerNamesAssertionsApp
        ) {
            Request(alice, .otherApp, .claimed).refused()
        },
        Check(
            "assertion/app/one-bit", .s3, "An RP ID hash that is wrong in its last or first byte is refused.",
            detects: .assertionRpIdHalfCompared, vector: "app-id-mismatch"
        ) {
            Request(alice).refused(each: [.part(.rpIDHash, .flip(-1)), .part(.rpIDHash, .flip(0))])
        },

        Check(
            "assertion/counter/lower", .s4, for: .lowerCounter, "A counter below the stored one is refused.",
            detects: .counterUnchecked,
            vector: "counter-not-increased"
        ) {
            Request(alice, .counter(1))
            Request(alice, .counter(10))
            Request(alice).refused(each: [.counter(9), .counter(1)])
        }.urgent,
        Check(
            "assertion/counter/same", .s4, for: .sameCounter,
            "The stored counter itself is refused, with a fresh nonce.",
            detects: .counterMayRepeat, vector: "counter-not-increased"
        ) {
            Request(alice, .counter(1))
            Request(alice, .counter(1)).refused()
        },
        Check(
            "assertion/counter/zero", .s4, for: .zeroCounter, "A counter of 0 is refused, at first and later.",
            detects: .zeroCounterSkipsCheck, vector: "counter-not-increased"
        ) {
            Request(alice, .counter(0)).refused()
            Request(alice, .counter(0)).refused()
        },
        Check(
            "assertion/counter/after-gap", .s4, for: .skippedCounter,
            "After a gap, a counter inside that gap is refused.",
            detects: .counterIncremented, vector: "counter-not-increased"
        ) {
            Request(alice, .counter(100))
            Request(alice, .counter(50)).refused()
        },
        Check(
            "assertion/counter/large", .s4, for: .oldLargeCounter,
            "All 32 bits of a counter are kept and compared, without a sign.",
            detects: .counterStoredIn16Bits, vector: "counter-not-increased"
        ) {
            for (stored, lower) in [
                (0x100, 0xff), (0x1_0001, 0xffff), (0x100_0001, 0xff_ffff), (0x8000_0001, 0x7fff_ffff),
            ] {
                Request(alice, .counter(stored))
                Request(alice, .counter(lower)).refused()
            }
        },
        Check(
            "assertion/counter/wrap", .s4, for: .wrappedCounter, "After the largest counter, none is accepted.",
            detects: .counterUnchecked,
            vector: "counter-not-increased"
        ) {
            Request(alice, .counter(1 << 32 - 1))
            for value in [0, 1, 1 << 32 - 1] { Request(alice, .counter(value)).refusedAlone() }
            Request(bob).control()
        },
        Check(
            "request/counter/refused-is-not-stored", .s4, for: .counterOfRefusal,
            "A refused counter does not lower the stored one.",
            detects: .staleCounterStored
        ) {
            Request(alice, .counter(10))
            Request(alice).refused(each: [.counter(2), .counter(7)])
        },
        Check(
            "request/counter/every-route", .s4, for: .counterOnOtherRoute, "All routes share an install's counter.",
            detects: .counterUnchecked,
            onEach: .assertion
        ) { call in
            Request(alice, .set(.counter, "+5"))
            // The second time, the counter is the one that this route had to store.
            for _ in 1...2 { call.refused(each: [.set(.counter, "+0")]) }
            Request(alice, .set(.counter, "+0")).refused()
        },
        Check(
            "request/counter/per-install", .s4, for: .counterOfOtherInstall, "Installs do not share a counter.",
            detects: .counterSharedByDevice,
            .counterSharedByAll
        ) {
            Enrol(alice)
            Enrol(bob, .device(of: alice))
            Enrol(carol)
            Request(alice, .counter(100))
            Request(carol, .counter(1)).accepted()
            Request(bob, .counter(1)).accepted()
            Request(alice, .counter(50)).refused()
        }.needing(.carried(.keyID, by: .request)),
        Check(
            "request/replayed", .s4, for: .replayedRequest, "A request that is sent again, byte for byte, is refused.",
            detects: .retryAccepted
        ) {
            Request(alice).labelled("first")
            Replay("first").refusedAlone()
            Request(alice).control()
            Replay("first").refusedAlone()
            Request(alice).control()
        },
        Check(
            "request/replayed/publish", .s4, for: .replayedRequest,
            "A publish that is sent again is refused, and brings no second push.",
            detects: .replayPushesAgain
        ) {
            Register(bob, home, in: game)
            Publish(alice, to: home, in: game).labelled("first")
            Replay("first").refusedAlone()
            Publish(alice, to: home, in: game).control()
        }.inAnyScope,
        Check(
            "request/replayed/after-undoing", .s4, for: .replayedRequest,
            "A registration or a deletion that is sent again does not undo what came after it.",
            detects: .oldCounterKeepsAddresses
        ) {
            Register(alice, home).labelled("registration")
            Unregister(alice, home).labelled("deletion")
            Replay("registration").refusedAlone()
            Register(alice, home, .token(of: bob), .inSandbox)
            for label in ["registration", "deletion"] { Replay(label).refusedAlone() }
            Register(alice, home).control()
        },
        Check(
            "request/counter/race", .s9, for: .racedCounter,
            "Of concurrent requests with one counter, one at most is accepted.",
            detects: .counterRace
        ) {
            for round in 1...4 { Race { _ in Request(alice).with(.counter(round * 10)) }.hasOneWinnerAtMost() }
            // Nor may a slower request store its lower counter over a higher one.
            for round in 1...2 {
                Race { Request(alice).with(.counter(round * 100 - $0)) }.either()
                Request(alice, .set(.counter, "+0")).refusedAlone()
            }
            Request(alice).with(.counter(1000)).control()
        },
        Check(
            "request/nonce/race", .s9, for: .racedNonce,
            "Of concurrent requests with one nonce, one at most is accepted.",
            detects: .nonceRace
        ) {
            for round in 1...4 { Race { _ in Request(alice).with(.nonce("{n\(round)}")) }.hasOneWinnerAtMost() }
            Request(alice).control()
        },

        Check(
            "assertion/form/nonce-as-digest", .s11, for: .nonceAsDigest,
            "A signature in WebAuthn's form, with the nonce as its digest, is refused.", detects: .webauthnFormAccepted,
            vector: "signature-invalid"
        ) {
            Request(alice, .on(.nonceAsDigest)).refused()
        },
        Check(
            "assertion/form/not-der", .s11, for: .signatureNotDER,
            "A signature that is raw, BER, or followed by a byte is refused.",
            detects: .looseSignatureAccepted, vector: "signature-invalid"
        ) {
            Request(alice).refused(each: [.on(.rawSignature), .on(.berSignature), .part(.signature, .append([0]))])
        },
        Check(
            "assertion/form/repeated-key", .s11, for: .repeatedMapKey, "A map that has a key twice is refused.",
            detects: .assertionDecodedLoosely, vector: "repeated-key"
        ) {
            Request(alice).refused(each: [.setting(.repeated, "signature"), .setting(.repeated, "authenticatorData")])
        },
        Check(
            "assertion/form/trailing-bytes", .s11, for: .trailingBytes, "Bytes after the assertion are refused.",
            detects: .assertionDecodedLoosely, vector: "trailing-bytes"
        ) {
            Request(alice, .part(.object, .append([0]))).refused()
        },
    ]
}
