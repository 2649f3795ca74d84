// Rooms' secrets, and who may connect.

extension Mistake {
    static let rooms = [
        anyone(
            "A socket that never authenticates takes part in the room.",
            fix: "Relay nothing to or from a socket until its first message has been verified.",
            shownBy: [.silentSocket],
            explains: .applied(.socket)),
        hardening(
            "A second secret for a room is refused with another status than the app expects.",
            fix: "Answer 409.",
            shownBy: .misreplied(.rules(.r1, .r4, .r8))),
        user(
            "A game's secret opens the room of the same name.",
            fix: "Store rooms' and games' secrets apart.",
            shownBy: [.gameSecretInRoom],
            explains: .refused([.objectMemberRoom, .unusualRoom, .roomInOtherCase, .malformedRoom])),
        anyone(
            "Anyone can enter a room that has no secret yet, and its first caller may define it.",
            shownBy: .rules(.r2),
            explains: [.gameSecretInRoom, .keyInURL], .applied(.roomSecret)),
        anyone("A secret in the URL opens or registers a room.", shownBy: .rules(.r4)),
        lockout(
            "A device whose clock is a little off cannot connect.",
            fix: "Allow the whole window on both sides. " + otherWindow,
            shownBy: [.connectClockOff]),
        hardening(
            "A forger can spend a peer's nonce with a wrong signature.",
            shownBy: .rules(.r7), .applied(by: .rules(.r7))),
        hardening("A room that is in use is forgotten, and anyone can then register it.", shownBy: [.roomInUse]),
    ]
}
