// Requests that are refused, and take effect all the same.

extension Mistake {
    static let appliedRefusals = [
        anyone(
            "Anyone can enrol a fake device: a refused enrolment leaves its key behind.",
            fix: "Store the key only after every check has passed.",
            shownBy: .applied(.key),
            explains: [.keyOfOtherDevice]),
        anyone(
            "A forger can plant a challenge: a refused one is stored as issued.",
            fix: "Only the route that issues challenges may store one.",
            shownBy: .applied(.challenge)),
        lockout(
            "A request whose body is changed on its way is refused, and spends the counter or nonce of the true one.",
            fix: "Compare the body with what was signed before storing the counter and the nonce.",
            shownBy: .applied(.counter, by: .rules(.s5)),
            explains: .applied(.counter, by: [.spendingChangedBody, .spendingForgery])),
        lockout(
            "A forger can lock an install out: a refused request moves its counter or spends its nonce.",
            fix: """
                Store the counter and the nonce only after the signature, the body hash and both of them have been \
                checked.
                """,
            shownBy: .applied(.counter, by: .requests, .general), .refused([.spendingForgery]),
            explains: [.racedCounter], .applied(.counter)),
        anyone(
            "A forger's request takes effect, although it is answered with a refusal.",
            fix: "Return from the handler after a refusal, and run the route only once every check has passed.",
            shownBy: .applied(.address, .deletion, .token, .push, .gameSecret, by: .requests, .credentials),
            .applied(.mark, .ownEffect),
            explains: .applied(.address, .deletion, .token), .applied(.push, .gameSecret, by: .general)),
        delivery(
            "A registration that is refused is applied in part.",
            fix: "Check the whole request first, and then write it in one transaction.",
            shownBy: .applied(.address, .deletion, .token)),
        anyone(
            "Anyone can take over a game: a secret that is refused is stored all the same.",
            fix: "Write a secret only where none is stored, and only from an accepted registration.",
            shownBy: .applied(.gameSecret, by: .general, .rules(.p1, .p8))),
        anyone(
            "Anyone can claim a game: a refused publish registers it.",
            fix: "Let only an accepted registration store a secret.",
            shownBy: .applied(.gameSecret, by: .rules(.p2)),
            explains: .applied(.gameSecret)),
        anyone(
            "Anyone can push to a game: a refused publish is sent all the same.",
            fix: "Send only after every check has passed.",
            shownBy: .applied(.push)),
        anyone(
            "Anyone can take over a room: a secret that is refused is stored all the same.",
            fix: "Write a secret only where none is stored, and only from an accepted registration.",
            shownBy: .applied(.roomSecret)),
        anyone(
            "A caller who is refused still hears the room, or is heard in it.",
            fix: "Close the connection after a refusal, and add a socket to its room only once it is verified.",
            shownBy: [.refusedCaller], .applied(.socket)),
        anyone(
            "A forger gets a route's data, although it is answered with a refusal.",
            fix: "Return from the handler after a refusal, and run the route only once every check has passed.",
            shownBy: .applied(.data)),
        anyone(
            "A refused request is given a credential that works.",
            fix: "Issue a token, ticket or cookie only after every check has passed.",
            shownBy: .rules(.k2), .applied(.grant)),
    ]
}
