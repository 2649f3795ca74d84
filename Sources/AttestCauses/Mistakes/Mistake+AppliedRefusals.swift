// Requests that are refused, and take effect all the same.

extension Mistake {
    static let appliedRefusals = [
        Mistake(
            .bypass,
            "Anyone can enrol a fake device: a refused enrolment leaves its key behind.",
            fix: "Store the key only after every check has passed.",
            shownBy: "applied/key/*",
            explains: "enrol/again/other-device"),
        Mistake(
            .bypass,
            "A forger can plant a challenge: a refused one is stored as issued.",
            fix: "Only the route that issues challenges may store one.",
            shownBy: "applied/challenge/*"),
        Mistake(
            .lockout,
            "A forger can lock an install out: a refused request moves its counter or spends its nonce.",
            fix: """
                Store the counter and the nonce only after the signature, the body hash and both of them have been \
                checked.
                """,
            shownBy: "applied/counter/S* applied/counter/G*",
            explains: "applied/counter/* request/counter/race"),
        Mistake(
            .bypass,
            "A forger's request takes effect, although it is answered with a refusal.",
            fix: "Return from the handler after a refusal, and run the route only once every check has passed.",
            shownBy: """
                applied/address/S* applied/deletion/S* applied/token/S* applied/push/S* applied/game-secret/S*
                applied/mark/* applied/own-effect/* applied/address/K* applied/deletion/K* applied/token/K*
                applied/push/K* applied/game-secret/K*
                """,
            explains: "applied/address/* applied/deletion/* applied/token/* applied/push/G* applied/game-secret/G*"),
        Mistake(
            .delivery,
            "A registration that is refused is applied in part.",
            fix: "Check the whole request first, and then write it in one transaction.",
            shownBy: "applied/address/* applied/deletion/* applied/token/*"),
        Mistake(
            .bypass,
            "Anyone can take over a game: a secret that is refused is stored all the same.",
            fix: "Write a secret only where none is stored, and only from an accepted registration.",
            shownBy: "applied/game-secret/P1 applied/game-secret/P8 applied/game-secret/G*"),
        Mistake(
            .bypass,
            "Anyone can claim a game: a refused publish registers it.",
            fix: "Let only an accepted registration store a secret.",
            shownBy: "applied/game-secret/P2",
            explains: "applied/game-secret/*"),
        Mistake(
            .bypass,
            "Anyone can push to a game: a refused publish is sent all the same.",
            fix: "Send only after every check has passed.",
            shownBy: "applied/push/* fuzz/S*/stray-push fuzz/P2/*/stray-push fuzz/K*/stray-push"),
        Mistake(
            .bypass,
            "Anyone can take over a room: a secret that is refused is stored all the same.",
            fix: "Write a secret only where none is stored, and only from an accepted registration.",
            shownBy: "applied/room-secret/*"),
        Mistake(
            .bypass,
            "A caller who is refused still hears the room, or is heard in it.",
            fix: "Close the connection after a refusal, and add a socket to its room only once it is verified.",
            shownBy: "applied/socket/* room/relay/refused-caller fuzz/R9/*/refused-caller"),
        Mistake(
            .bypass,
            "A refused request is given a credential that works.",
            fix: "Issue a token, ticket or cookie only after every check has passed.",
            shownBy: "applied/grant/* K2"),
    ]
}
