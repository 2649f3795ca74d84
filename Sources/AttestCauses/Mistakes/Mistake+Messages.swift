// Messages and routes that are signed with a shared key.

extension Mistake {
    static let messages = [
        bypass(
            "Anyone can send a signed message: its MAC is not checked.",
            shownBy: .under(.m1, [.wrongKey]),
            explains: [.macAsArray, .leakedMessageKey],
            .under(.m1, [.macOverOtherValues, .nearMAC, .macOfWrongLength, .missingMAC, .defaultKey])
        ).onItsRoutes(),
        bypass(
            "A forger gets in with a MAC that is missing or only nearly right.",
            shownBy: [.macAsArray], .under(.m1, [.nearMAC, .macOfWrongLength, .missingMAC])),
        bypass(
            "A signed message can be changed: the MAC does not cover all of it.",
            fix: "MAC every byte of the message and its nonce, as they arrived.",
            shownBy: .under(.m1, [.macOverOtherValues]),
            explains: .refused(.rules(.m2))),
        bypass(
            "A forger can move the boundary between a message and its nonce.",
            fix: "Refuse a nonce with the separator in it.",
            shownBy: [.separatorInNonce]),
        bypass(
            "The key that an old build shipped still signs messages.",
            fix: "Stop accepting that key. Anyone can read it out of an old build.",
            shownBy: [.leakedMessageKey]),
        bypass(
            "Anyone can sign a message, with the key that a missing setting turns into.",
            fix: "Exit at start-up if the key is not set, and keep no default for it.",
            shownBy: .under(.m1, [.defaultKey])),
        hardening("A forged message spends its nonce, and so blocks the genuine one.", shownBy: .rules(.m4)),
        bypass(
            "Anyone can use a route that does not check its MAC.",
            fix: "Verify the MAC on this route before anything else.",
            shownBy: .under(.m1, [.wrongKeyOnRoute]),
            explains: .rules(.m1, .m3, .m5)
        ).onItsRoutes(),
        lockout("A valid message is refused for its characters or its length.", shownBy: .rules(.m2)),
        bypass("A captured message can be sent again.", shownBy: .rules(.m3), explains: [.messageNonceAfterRestart]),
    ]
}
