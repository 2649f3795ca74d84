import AttestRules

// MACs, and the secrets of games and rooms that key them.

extension Mistake {
    static let secrets =
        ofRegistering("game", first: .p1, strong: .p8) + ofRegistering("room", first: .r1, strong: .r8)
        + ofProving("the game's secret", under: .p2, guarding: .rules(.m3, .m5))
        + ofProving(
            "the room's secret", under: .r3, guarding: .rules(.r4, .r5, .r6, .r7),
            [.oddSignature, .refusedCaller, .silentSocket])
        + ofProving("the key", under: .m1, guarding: .rules(.m3, .m5))

    private static func ofRegistering(_ scope: String, first: Rule, strong: Rule) -> [Mistake] {
        [
            anyone(
                "A stranger can take over a \(scope), by registering another secret for it.",
                shownBy: .under(first, [.secondSecret]),
                unlessPassed: [.nearSecret],
                explains: [.secretAfterRestart], .rules(first, .l5)
            ).onItsRoutes(),
            anyone(
                "A \(scope)'s secret can be replaced once the \(scope) has been used.",
                fix: "Keep the secret apart from the \(scope)'s other state, and insert it only if absent.",
                shownBy: .under(first, [.secondSecret]),
                explains: .rules(.l5)),
            anyone("A secret that is nearly a \(scope)'s own is taken for it.", shownBy: .under(first, [.nearSecret])),
            anyone(
                "Two secrets are both accepted for a \(scope) if they are sent at once.",
                fix: "Insert only if absent, in one statement, and compare with what is stored afterwards.",
                shownBy: .under(first, [.racedSecret])),
            lockout(
                "A second member cannot register a \(scope)'s own secret.",
                fix: "Accept a registration whose secret equals the stored one.",
                shownBy: .under(first, [.sameSecret]),
                explains: .refused(.rules(.l5, .r6))),
            lockout(
                "A \(scope)'s random secret is refused if it looks odd.",
                fix: "Refuse only a secret of the wrong length, or of one byte repeated.",
                shownBy: .refused(.under(strong, [.plainSecret]))),
            hardening("A \(scope) can be given a secret that is easy to guess.", shownBy: .rules(strong)),
        ]
    }

    /// `guarded` is what else a route loses if it does not look at its MAC.
    private static func ofProving(_ key: String, under rule: Rule, guarding guarded: Signs...) -> [Mistake] {
        [
            anyone(
                "A caller without \(key) is served: the proof of it is not checked.",
                shownBy: .under(rule, [.wrongKey]),
                explains: .rules(rule), Signs(guarded)
            ).onItsRoutes(),
            anyone(
                "A caller without \(key) is served, by leaving the proof of it out.",
                fix: "Refuse a request whose MAC or secret is missing, empty or not text, whatever else it says.",
                shownBy: .under(rule, [.missingMAC, .macAsArray]),
                explains: [.secretAsCredential]),
            observer(
                "A proof of \(key) that is only nearly right is accepted.",
                fix: "Compare the whole MAC or secret, by case and with its length, in constant time.",
                shownBy: .under(rule, [.nearMAC, .macOfWrongLength]),
                explains: [.oddSignature], .under(rule, [.missingMAC, .macAsArray])),
            observer(
                "A MAC under \(key) is accepted with values that it was not made for.",
                fix: "Require each signed value, and compute the MAC over all of their bytes, as they arrived.",
                shownBy: .under(rule, [.macOverOtherValues, .missingSignedValue])),
            anyone(
                "A MAC under an empty or default key passes for one under \(key).",
                fix: "Verify with that alone, refuse where it is missing, and keep no default for it.",
                shownBy: .under(rule, [.defaultKey])),
        ]
    }
}
