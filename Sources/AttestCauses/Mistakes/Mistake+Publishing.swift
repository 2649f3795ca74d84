// Games' secrets, and whom a publish may reach.

extension Mistake {
    static let publishing = [
        Mistake(
            .bypass,
            "Anyone can take over a game, by registering another secret for it.",
            shownBy: "game/register/second-secret fuzz/P1/*/second-secret",
            explains: "P1 restart/game-secrets"),
        Mistake(
            .bypass,
            "A secret that is nearly a game's own is taken for it.",
            shownBy: "game/register/near-secret"),
        Mistake(
            .bypass,
            "Two secrets are both accepted for a game if they are sent at once.",
            fix: "Insert only if absent, in one statement, and compare with what is stored afterwards.",
            shownBy: "game/register/race* fuzz/P1/*-race"),
        Mistake(
            .lockout,
            "A second player cannot register a game's own secret.",
            fix: "Accept a registration whose secret equals the stored one.",
            shownBy: "game/register/same-secret"),
        Mistake(
            .bypass,
            "Any enrolled client can push to any game: the game's signature is not checked.",
            shownBy: "publish/signature/other-secret fuzz/P2/*/other-secret",
            explains: "P2"),
        Mistake(
            .bypass,
            "A forger can publish to a game by leaving its signature out.",
            fix: "Require the signature whenever there is a credID, whatever the kind.",
            shownBy: "publish/signature/missing publish/signature/account-kind fuzz/P2/*/mac-missing"),
        Mistake(
            .bypass,
            "A game's signature that is only nearly right is accepted.",
            fix: "Compare the whole MAC, by case and with its length, in constant time.",
            shownBy: """
                publish/signature/one-bit publish/signature/wrong-length publish/signature/other-case
                fuzz/P2/*/mac-changed
                """,
            explains: "publish/signature/missing"),
        Mistake(
            .bypass,
            "A forger can sign for a game with a key or a signature that is not the game's for this request.",
            fix: "Verify with this game's stored secret alone, over the values of this request.",
            shownBy: """
                publish/signature/other-game publish/signature/other-request publish/signature/default-key
                publish/signature/secret-offered fuzz/P2/*/mac-over-other-values fuzz/P2/*/other-key-form
                """),
        Mistake(
            .bypass,
            "Anyone can publish to a game that has no secret yet.",
            fix: "Refuse when no secret is stored, and never fall back to a default.",
            shownBy: "publish/unknown-game* publish/refused/registers-nothing fuzz/P2/*-unknown"),
        Mistake(
            .bypass,
            "A game's route serves a caller who does not hold the game's secret.",
            fix: "Verify the MAC on this route with the game's stored secret.",
            shownBy: "route/game/forged"),
        Mistake(
            .delivery,
            "Every publish reaches devices that it does not name, in any game.",
            fix: "Select the holders of the named addresses in the publish's own scope, and no others.",
            shownBy: "publish/scope/only-named",
            and: "publish/scope/other-game",
            explains: "P3 P4 P7 E2 D* G2 A13 publish/refused/sends-nothing"),
        Mistake(
            .delivery,
            "A publish reaches addresses of its game that it does not name.",
            fix: "Select by the scope and the address together.",
            shownBy: "publish/scope/only-named",
            explains: """
                publish/scope/near-address publish/scope/of-each-entry identifiers/*/address unregister/only-named
                unregister/removes
                """),
        Mistake(
            .delivery,
            "One game's players can push to the addresses of another scope.",
            shownBy: """
                publish/scope/other-game publish/scope/account-to-game publish/scope/game-to-account
                publish/scope/every-address fuzz/P3/*
                """,
            explains: "P3 identifiers/case/game identifiers/joined/*"),
        Mistake(
            .delivery,
            "An address acts as a pattern, and reaches others.",
            fix: "Compare addresses with equality, and not with LIKE or a prefix.",
            shownBy: "publish/scope/near-address",
            explains: "identifiers/case/address"),
        Mistake(
            .delivery,
            "The addresses of one registration are stored in the wrong scope.",
            fix: "Take each entry's credID from that entry.",
            shownBy: "publish/scope/of-each-entry",
            explains: "publish/scope/near-address publish/reach/sender unregister/only-its-scope"),
        Mistake(
            .lockout,
            "A publish without a game is refused.",
            shownBy: "publish/account/needs-no-game",
            explains: "refused/P4 refused/D* refused/A13 refused/P3 refused/P7"),
        Mistake(
            .hardening,
            "A publish that needs a game is accepted without one.",
            shownBy: "P6"),
        Mistake(
            .lockout,
            "A random secret that only looks odd is refused.",
            fix: "Refuse only a secret of the wrong length, or of one byte repeated.",
            shownBy: "refused/*/register/one-byte-repeated"),
        Mistake(
            .hardening,
            "A game can be given a secret that is easy to guess.",
            shownBy: "game/register/wrong-length game/register/one-byte-repeated fuzz/P8/*"),
    ]
}
