import AttestRules
import AttestRunner

// Challenges, timestamps and nonces.

extension Mistake {
    static let freshness =
        challenges + ofFreshness("request", timestamp: .s6, nonce: .s7)
        + ofFreshness("connect", timestamp: .r5, nonce: .r6)
        + ofFreshness("signed message", timestamp: .m5, nonce: .m3)

    static let otherWindow =
        "If the server's own is meant, give it in the config as windows.maxSkewSeconds, which is \(Windows.standard.maxSkew) by default, and as windows.maxFutureSeconds if it allows less ahead."

    private static let challenges = [
        observer(
            "A recorded proof can be used at will: the server does not check that it issued the challenge.",
            fix: "Look the challenge up among those issued, and delete it when it is used.",
            shownBy: [.unissuedChallenge],
            explains: [.nearChallenge, .spentChallenge, .challengeAfterRestart, .nameOfWrongType, .missingDevice],
            .rules(.a1, .a2)
        ).onItsRoutes(),
        user(
            "A challenge that is missing, or only resembles one, is accepted.",
            fix: "Require the challenge, and look it up whole, in a real map or table.",
            shownBy: [.nearChallenge]),
        observer(
            "A challenge that has been used is accepted again: it is not spent.",
            fix: "Delete the challenge in the statement that finds it.",
            shownBy: [.spentChallenge],
            explains: [.racedChallenge, .challengeAfterRestart, .refusedByRoute, .racedNonce], .rules(.s7)
        ).onItsRoutes(),
    ]

    /// What one copy of each guard can get wrong. `subject` is what the two rules are about.
    private static func ofFreshness(_ subject: String, timestamp: Rule, nonce: Rule) -> [Mistake] {
        [
            observer(
                "A \(subject) that was captured and held back stays good: its timestamp is not held to the window.",
                fix: "Require |now - timestamp| <= the window, on both sides and on every route.",
                shownBy: .under(timestamp, [.staleTimestamp, .futureTimestamp]),
                unlessPassed: .under(timestamp, [.farTimestamp]),
                explains: .under(timestamp, [.farTimestamp, .timestampNotANumber]), [.missingTimestamp]),
            observer(
                "A \(subject)'s timestamp is held to a wider window than the config gives.",
                fix: "Narrow the window. " + otherWindow,
                shownBy: .under(timestamp, [.staleTimestamp, .futureTimestamp])),
            observer(
                "A \(subject)'s timestamp that is no proper number passes for a fresh one.",
                fix: "Require digits only before comparing: every comparison with NaN is false.",
                shownBy: .under(timestamp, [.timestampNotANumber]), explains: .under(timestamp, [.farTimestamp])),
            observer(
                "A \(subject)'s timestamp that is very far from now passes for a fresh one.",
                fix:
                    "Hold the number itself to the window, on both sides, before a date or another unit is made of it.",
                shownBy: .under(timestamp, [.farTimestamp])),
            observer(
                "A \(subject)'s nonce can be used again: it is not spent.",
                shownBy: .under(nonce, [.spentNonce]),
                explains: [.refusedByRoute, .nonceAfterRestart, .missingNonce, .nonceOfIdleRoom, .racedNonce],
                .rules(nonce)
            ).onItsRoutes(elsewhere: [.spentNonceOnOtherRoute]).unlessReplayIsStopped("A nonce is not spent"),
            observer(
                "A \(subject)'s spent nonce is accepted beside other values, or on another route.",
                fix: "Key spent nonces by the nonce and its install or room alone, and share them among all routes.",
                shownBy: .under(nonce, [.spentNonceOnOtherRoute, .spentNonceInOtherRequest]),
                explains: [.refusedByRoute], .under(nonce, [.forgottenNonce])
            ).unlessReplayIsStopped("A spent nonce is accepted beside other values, or on another route"),
            observer(
                "A \(subject)'s spent nonce is forgotten too soon.",
                fix: "Keep each nonce until its own timestamp is stale, whatever else becomes of its install or room.",
                shownBy: .under(nonce, [.forgottenNonce, .nonceAfterEnrolment]), nonce == .r6 ? [.nonceOfIdleRoom] : []
            ).unlessReplayIsStopped("A spent nonce is forgotten too soon"),
            observer(
                "A captured \(subject) works several times if its copies are sent at once.",
                fix: "Check and record the nonce in one step, before the work or the upgrade.",
                shownBy: .under(nonce == .s7 ? .s9 : nonce, [.racedNonce])
            ).unlessReplayIsStopped("Requests that come at once can share a nonce"),
        ]
    }
}
