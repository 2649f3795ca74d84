// Challenges, and what enrolling does to the installs that are there.

extension Mistake {
    static let enrolment = [
        observer(
            "One challenge serves several enrolments that are sent at once.",
            fix: "Find and delete the challenge in one statement, before anything is awaited.",
            shownBy: [.racedChallenge]),
        observer(
            "Two callers, or one twice, are given the same challenge.",
            fix: "Draw each challenge from a random source, and never hand one to a second caller.",
            shownBy: [.repeatedChallenge]),
        observer(
            "A challenge stays good after its time.",
            fix: "Store each challenge with its own time of issue, and refuse it after its lifetime.",
            shownBy: [.expiredChallenge],
            explains: .applied(.challenge, by: [.expiredChallenge])),
        lockout(
            "A slow device is refused: its challenge expires early.",
            fix: "Keep a challenge for its whole lifetime, and check the unit of that setting.",
            shownBy: [.ageingChallenge]),
        hardening("One device can spend another's challenge.", shownBy: .rules(.a2)),
        hardening("An enrolled key can be moved to another deviceID.", shownBy: [.keyOfOtherDevice]),
        observer(
            "Old assertions work again after the enrolment is repeated: enrolling resets the counter.",
            fix: "Leave the row of a key that is already enrolled alone, and never write its counter.",
            shownBy: [.counterAfterReplayedEnrolment, .counterAfterEnrolment],
            explains: [.nonceAfterEnrolment]
        ).unlessReplayIsStopped("Enrolling a key again resets its counter"),
        observer(
            "Old assertions work again under another spelling of their key ID, which gets a counter of its own.",
            fix: "Decode the key ID, and store the install under its bytes.",
            shownBy: [.respelledKeyID]
        ).unlessReplayIsStopped("Another spelling of a key ID gets a counter, and any other state, of its own"),
        hardening(
            "A device keeps two keys, though the config says one.",
            fix: "Remove or refuse one of the two, in the transaction that enrols.",
            shownBy: [.replacedKey]),
        lockout(
            "Anyone can lock an install out, by asking for a challenge in its name.",
            fix: "Issuing a challenge must change no install. Store challenges apart from keys and counters.",
            shownBy: [.challengeInInstallsName],
            explains: [.deletionByOtherKey, .tokenOfOtherKey, .counterAfterEnrolment], .rules(.a13),
            .refused([.secondKey, .laterRequest], .rules(.s4)), .applied(by: .rules(.a13))),
        lockout(
            "Anyone can lock an install out, by sending a bad enrolment in its name.",
            shownBy: .rules(.a13), .applied(.counter, by: .enrolments),
            explains: .applied(.counter, by: .enrolments)),
        lockout(
            "A device that enrols a second key, as after a reinstall, loses one of them.",
            fix: "Store keys by key ID. If one key to a device is meant, declare policies.oneKeyPerDevice.",
            shownBy: [.secondKey],
            explains: [.deletionByOtherKey, .tokenOfOtherKey]),
    ]
}
