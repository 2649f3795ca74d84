import AttestRules

// Timestamps, nonces and the challenges of requests.

extension Mistake {
    /// What one copy of the guard can get wrong. `subject` is what the rule is about.
    private static func ofTimestamps(under rule: Rule, _ subject: String) -> [Mistake] {
        [
            bypass(
                "A \(subject) that was captured and held back stays good: its timestamp is not held to the window.",
                fix:
                    "Require |now - timestamp| <= the window, on both sides and on every route, or give the real window in the config.",
                shownBy: .under(rule, [.staleTimestamp, .futureTimestamp]),
                explains: .under(rule, [.farTimestamp, .timestampNotANumber]), rule == .s6 ? [.missingTimestamp] : []),
            bypass(
                "A \(subject)'s timestamp that is no proper number passes for a fresh one.",
                fix: "Require digits only before comparing: every comparison with NaN is false.",
                shownBy: .under(rule, [.timestampNotANumber, .farTimestamp])),
        ]
    }

    static let freshness =
        [(Rule.s6, "request"), (.r5, "connect"), (.m5, "signed message")].flatMap(ofTimestamps) + ofChallengesAndNonces

    private static let ofChallengesAndNonces = [
        bypass(
            "A forger can choose a request's challenge: the server does not check that it issued it.",
            fix: "Look the challenge up among those issued, and delete it when it is used.",
            shownBy: .under(.s6, [.unissuedChallenge]),
            explains: .under(.s6, [.nearChallenge]), .under(.s7, [.spentChallenge])),
        bypass(
            "A forger's request is served with a challenge that only resembles one.",
            fix: "Look the challenge up whole, in a real map or table.",
            shownBy: .under(.s6, [.nearChallenge])),
        bypass(
            "A request's challenge can be used again.",
            fix: "Delete the challenge in the statement that finds it.",
            shownBy: .under(.s7, [.spentChallenge]),
            explains: [.refusedByRoute], .under(.s9, [.racedNonce]), .rules(.s7)),
        bypass(
            "A request's nonce can be used again.",
            shownBy: .under(.s7, [.spentNonce]),
            explains: [.refusedByRoute, .requestNonceAfterRestart, .missingNonce], .under(.s9, [.racedNonce]),
            .rules(.s7)),
        bypass(
            "A spent nonce works again in another request, or on another route.",
            fix: "Key spent nonces by the install and the nonce alone, and share them among all routes.",
            shownBy: [.spentNonceOnOtherRoute], .under(.s7, [.spentNonceInOtherRequest]),
            explains: [.refusedByRoute], .under(.s7, [.forgottenNonce])),
        bypass("A spent nonce is forgotten too soon.", shownBy: .under(.s7, [.forgottenNonce]), [.nonceAfterEnrolment]),
    ]
}
