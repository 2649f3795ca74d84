// What is lost when the server's process ends.

extension Mistake {
    static let restarts = [
        lockout(
            "A restart locks every device out: enrolled keys are lost.",
            shownBy: [.keyAfterRestart],
            explains: .rules(.t1, .t2)),
        observer("After a restart, captured requests work again: counters are lost.", shownBy: [.counterAfterRestart]),
        anyone(
            "After a restart, anyone can take over a game or a room: their secrets are lost.",
            shownBy: [.secretAfterRestart]),
        delivery(
            "After a restart, pushes go astray: registrations or deletions are lost.",
            shownBy: [.addressAfterRestart, .deletionAfterRestart]),
        hardening("After a restart, a spent challenge or nonce works again.", shownBy: .rules(.t2)),
    ]
}
