// Messages and routes that are signed with a shared key.

extension Mistake {
    static let messages = [
        observer(
            "A forger can move the boundary between a message and its nonce.",
            fix: "Refuse a nonce with the separator in it.",
            shownBy: [.separatorInNonce]),
        anyone(
            "The key that an old build shipped still signs messages.",
            fix: "Stop accepting that key. Anyone can read it out of an old build.",
            shownBy: [.leakedMessageKey]),
        hardening("A forged message spends its nonce, and so blocks the genuine one.", shownBy: .rules(.m4)),
        lockout("A valid message is refused for its characters or its length.", shownBy: .rules(.m2)),
    ]
}
