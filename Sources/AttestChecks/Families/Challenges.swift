import AttestCoding
import AttestMint
import AttestRunner
import AttestScenario

/// The checks of a challenge, wherever one is answered: A1 in an enrolment, and S6 and S7 in a request.
enum Challenges {
    private static let held = Change.set(.challenge, "held")

    private static let neverIssued = GuardCase(
        .unissuedChallenge, "A challenge that the server never issued is refused, though it is signed."
    ) { call in
        // The last is no text once it is decoded, which the others would be only by luck.
        call.refused(each: [Edit.other, .transpose, .overwrite(24, "ISEh".bytes)].map { .edit(.challenge, $0) })
    }
    private static let objectMember = GuardCase(.nearChallenge, "`constructor` is not a challenge.") { call in
        call.refused(each: ["constructor", "__proto__", "toString"].map { .edit(.challenge, .text($0)) })
    }
    private static let partial = GuardCase(
        .nearChallenge, "A part of a challenge, or an empty one, is not that challenge."
    ) { call in
        call.refused(each: [Edit.truncated, .cut(8), .empty, .extended].map { .edit(.challenge, $0) })
    }
    private static let reused = GuardCase(
        .spentChallenge, "A request's challenge works once, even with a higher counter."
    ) { call in
        call.with(.set(.challenge, call.ownTerm))
        call.refused(each: [.set(.challenge, call.ownTerm)])
    }

    static let ofEnrolments: [Check] = [
        Check(
            "enrol/challenge/never-issued", .a1, neverIssued, at: .enrolment,
            "A challenge that the server never issued is refused, though the attestation is over it.",
            detects: .challengeUnchecked, .unknownChallengeKept
        ).urgent,
        Check("enrol/challenge/object-member", .a1, objectMember, at: .enrolment, detects: .challengeStoreIsObject),
        Check("enrol/challenge/partial", .a1, partial, at: .enrolment, detects: .challengeMatchedByPrefix),
        Check(
            "enrol/challenge/missing", .a1, for: .nearChallenge, "An enrolment with no challenge is refused.",
            detects: .challengeUnchecked,
            .missingChallengeSkipsCheck
        ) {
            Enrol(alice).refused(each: [
                .edit(.challenge, .empty), .omit(.challenge), .omit(.challenge, signing: "undefined"),
            ])
        },
        Check(
            "enrol/challenge/reused", .a1, for: .spentChallenge,
            "A challenge that served one enrolment cannot serve another key.",
            detects: .challengeReusable
        ) {
            Enrol(alice, held)
            Enrol(bob, held).with(.device(of: alice)).refused()
        },
        Check(
            "enrol/challenge/reused-after-newer", .a1, for: .spentChallenge,
            "Asking for a new challenge does not revive a spent one.",
            detects: .challengeReusable
        ) {
            Enrol(alice, held)
            Challenge(alice)
            Enrol(bob, held).with(.device(of: alice)).refused()
        },
        Check(
            "enrol/challenge/replayed", .a1, for: .spentChallenge,
            "An enrolment that is sent again, byte for byte, is refused.",
            detects: .challengeReusable
        ) {
            Enrol(alice, held).labelled("first")
            Replay("first").refusedAlone()
            Enrol(bob).control()
        },
        Check(
            "enrol/challenge/never-repeats", .a1, for: .repeatedChallenge,
            "No two callers get the same challenge, and nobody a spent one.",
            detects: .challengeRepeats, .spentChallengeReissued
        ) {
            Challenge(alice)
            for actor in [bob, alice, carol] { Challenge(actor).expecting(.unseen) }
            // One that is made from the clock repeats only among callers of the same moment.
            for round in 1...8 { Race { Challenge("caller \(round).\($0)") }.expecting(.unseen) }
            Enrol(alice)
            Challenge(alice).expecting(.unseen)
        },
        Check(
            "enrol/challenge/race", .a1, for: .racedChallenge,
            "Of concurrent enrolments with one challenge, one at most is accepted.",
            detects: .challengeRace
        ) {
            for round in 1...2 {
                Race { Enrol("key \(round).\($0)").with(.device(of: alice), .set(.challenge, "round \(round)")) }
                    .hasOneWinnerAtMost()
            }
            Enrol(bob).control()
        },
        Check(
            "enrol/challenge/expired", .a1, for: .expiredChallenge,
            "A challenge that has outlived its time is refused.",
            detects: .challengeNeverExpires
        ) {
            Challenge(alice, heldAs: "held")
            Step.waiting(.challengeExpired)
            Enrol(alice, held).refused()
        },
        Check(
            "enrol/challenge/expired-beside-newer", .a1, for: .expiredChallenge,
            "Asking for a new challenge does not lengthen an older one's time.",
            detects: .challengeExpiresByDevice
        ) {
            Challenge(alice, heldAs: "held")
            Step.waiting(.challengeAgeing)
            Challenge(alice)
            Step.waiting(.challengeRemainder)
            Enrol(alice, held).refused()
        },
        Check(
            "enrol/challenge/ageing", .a1, for: .ageingChallenge, "A challenge works until near the end of its time.",
            detects: .challengeExpiresEarly
        ) {
            Challenge(alice, heldAs: "held")
            Step.waiting(.challengeAgeing)
            Enrol(alice, held).accepted()
        },
        Check(
            "enrol/challenge/other-device", .a2, "A challenge that was issued to another device is refused.",
            detects: .challengeNotBound
        ) {
            Challenge(bob, heldAs: "held")
            Enrol(alice, held).refused()
        }.needing(.boundChallenge),
    ]

    static let ofRequests: [Check] = [
        Check("request/challenge/never-issued", .s6, neverIssued, at: .request, detects: .requestChallengeUnchecked)
            .needing(.requestChallenge),
        Check("request/challenge/reused", .s7, reused, at: .request, detects: .requestNonceUnchecked).needing(
            .requestChallenge),
        Check(
            "request/challenge/never-issued/every-route", .s6, neverIssued, at: .each(.challenge),
            detects: .requestChallengeUnchecked),
        Check(
            "request/challenge/object-member/every-route", .s6, objectMember, at: .each(.challenge),
            detects: .requestChallengeUnchecked),
        Check(
            "request/challenge/partial/every-route", .s6, partial, at: .each(.challenge),
            detects: .requestChallengeUnchecked),
        Check(
            "request/challenge/reused/every-route", .s7, reused, at: .each(.challenge), detects: .requestNonceUnchecked),
    ]
}
