import AttestMint
import AttestRunner
import AttestScenario

/// The checks of registering a secret: P1 and P8 for a game, and R1 and R8 for a room.
enum SharedSecrets {
    private static let second = GuardCase(.secondSecret, "A second secret is refused, from anyone.") { call in
        call
        for actor in [bob, alice] { call.by(actor, .otherSecret).refused(status: call.isRoom ? 409 : nil) }
    }
    private static let firstStays = GuardCase(
        .secondSecret, "After a second secret is refused, the first still works and the second does not."
    ) { call in
        call
        call.by(bob, .otherSecret).unapplied()
    }
    private static let near = GuardCase(.nearSecret, "A second secret that differs in one bit is refused.") { call in
        call
        call.by(bob).refused(each: [Edit.flip(-1), .flip(0), .transpose].map { .edit(.secret, $0) })
    }
    private static let same = GuardCase(.sameSecret, "The first secret is accepted again, from anyone.") { call in
        call
        for actor in [alice, bob] { call.by(actor).accepted() }
    }
    private static let race = GuardCase(.racedSecret, "Of concurrent first secrets, one at most is accepted.") { call in
        for round in 1...4 { call.race(for: "{scope \(round)}") }
        call.control()
    }
    private static let winnerStays = GuardCase(.racedSecret, "After a race, the secret that was accepted works.") {
        call in
        for id in (1...4).map({ "{scope \($0)}" }) {
            call.race(for: id)
            call.use(of: id, .acknowledgedSecret)
        }
    }
    private static let wrongLength = GuardCase(.secretOfWrongLength, "A secret that is not 32 bytes is refused.") {
        call in
        call.refused(
            each: [Edit.cut(31), .cut(16), .append([7]), .fill(32, [1, 2]), .empty].map { .edit(.secret, $0) })
    }
    private static let repeatedByte = GuardCase(
        .plainSecret, "A secret that is one byte repeated is refused; one that only looks odd is not."
    ) { call in
        // One whose text has - and _, one that starts with a zero byte, and one that is nearly one byte repeated.
        let starts: [[UInt8]] = [[0xfb, 0xef, 0xff], [0], [UInt8](repeating: 7, count: 31) + [8]]
        call.refused(each: [0x00, 0xff, 0x41].map { .edit(.secret, .fill(32, [$0])) })
        for (index, start) in starts.enumerated() {
            call.naming("{scope \(index)}").with(.edit(.secret, .overwrite(0, start))).accepted()
            call.use(of: "{scope \(index)}", .edit(.secret, .overwrite(0, start)))
        }
    }
    private static let afterRestart = GuardCase(.secretAfterRestart, "A secret survives a kill.") { call in
        call
        Step.restarting
        call.with(.otherSecret).refusedAlone()
        call.use(of: call.isRoom ? room : game)
    }

    static let ofGames: [Check] = [
        Check("game/register/second-secret", .p1, second, at: .game, detects: .gameSecretReplaced),
        Check("game/register/first-secret-stays", .p1, firstStays, at: .game, detects: .gameConflictStillWrites),
        Check("game/register/near-secret", .p1, near, at: .game, detects: .gameSecretHalfCompared),
        Check("game/register/same-secret", .p1, same, at: .game, detects: .sameGameSecretRefused),
        Check("game/register/race", .p1, race, at: .game, detects: .gameRace),
        Check("game/register/race-winner-stays", .p1, winnerStays, at: .game, detects: .gameRaceLoserStored),
        Check("game/register/wrong-length", .p8, wrongLength, at: .game, detects: .gameSecretAnyLength)
            .needing(.convention),
        Check(
            "game/register/one-byte-repeated", .p8, repeatedByte, at: .game,
            detects: .gameSecretOnlyZeroRefused, .oddGameSecretRefused, .weakGameSecretAccepted
        ).needing(.convention),
        Check("restart/game-secrets", .t1, afterRestart, at: .game, detects: .secretsInMemory),
    ]

    static let ofRooms: [Check] = [
        Check(
            "room/register/second-secret", .r1, second, at: .room, "A second secret for a room gets 409.",
            detects: .roomSecretReplaced, .roomConflictIs403),
        Check("room/register/first-secret-stays", .r1, firstStays, at: .room, detects: .roomConflictStillWrites),
        Check("room/register/near-secret", .r1, near, at: .room, detects: .roomSecretHalfCompared),
        Check("room/register/same-secret", .r1, same, at: .room, detects: .sameRoomSecretRefused).needing(.convention),
        Check("room/register/race", .r1, race, at: .room, detects: .roomRace),
        Check("room/register/race-winner-stays", .r1, winnerStays, at: .room, detects: .roomRaceLoserStored),
        Check("room/register/wrong-length", .r8, wrongLength, at: .room, detects: .roomSecretAnyLength)
            .needing(.convention),
        Check(
            "room/register/one-byte-repeated", .r8, repeatedByte, at: .room,
            detects: .roomSecretOnlyZeroRefused, .oddRoomSecretRefused, .weakRoomSecretAccepted
        ).needing(.convention),
        Check("restart/room-secrets", .t1, afterRestart, at: .room, detects: .secretsInMemory),
    ]
}

extension Call {
    fileprivate var isRoom: Bool { route.scope == .room }

    fileprivate func naming(_ id: String) -> Call { with(.set(isRoom ? .roomID : .credID, id)) }

    fileprivate func race(for id: String) -> Step {
        Race { naming(id).by("install \($0)").with(.set(.secret, "{secret \($0)}")) }.hasOneWinnerAtMost()
    }

    /// The request that only the right secret opens.
    fileprivate func use(of id: String, _ changes: Change...) -> Step {
        (isRoom ? Connect(alice, to: id).accepted() : Publish(alice, to: home, in: id).accepted()).applying(changes)
    }
}
