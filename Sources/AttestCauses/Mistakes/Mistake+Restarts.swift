// What is lost when the server's process ends.

extension Mistake {
    static let restarts = [
        Mistake(
            .lockout,
            "A restart locks every device out: enrolled keys are lost.",
            shownBy: "restart/keys",
            explains: "T1 T2"),
        Mistake(
            .bypass,
            "After a restart, captured requests work again: counters are lost.",
            shownBy: "restart/counters"),
        Mistake(
            .bypass,
            "After a restart, anyone can take over a game or a room: their secrets are lost.",
            shownBy: "restart/*-secrets"),
        Mistake(
            .delivery,
            "After a restart, pushes go astray: registrations or deletions are lost.",
            shownBy: "restart/registrations restart/deletions"),
        Mistake(
            .hardening,
            "After a restart, a spent challenge or nonce works again.",
            shownBy: "T2"),
    ]
}
