import AttestMint
import AttestRunner
import AttestScenario

extension Catalogue {
    static let roomRegistration: [Check] = [
        Check(
            "room/register/second-secret", .r1, for: .secondRoomSecret, "A second secret for a room gets 409.",
            detects: .roomSecretReplaced,
            .roomConflictIs403
        ) {
            RegisterRoom(room)
            RegisterRoom(room, .otherSecret).refused(status: 409)
        },
        Check(
            "room/register/first-secret-stays", .r1, for: .refusedRoomSecret,
            "After a second secret is offered, the first still opens the room and the second does not.",
            detects: .roomConflictStillWrites
        ) {
            RegisterRoom(room)
            RegisterRoom(room, .otherSecret).unapplied()
        },
        Check(
            "room/register/after-use", .r1, for: .secondRoomSecret,
            "A room keeps its secret while a socket is open, and after the last has closed.",
            detects: .roomSecretReplaced
        ) {
            Connect(alice, to: room)
            RegisterRoom(room, .otherSecret).refusedAlone()
            Step.closing(alice)
            RegisterRoom(room, .otherSecret).refused(status: 409)
        },
        Check(
            "room/register/near-secret", .r1, for: .nearRoomSecret,
            "A second secret that differs in one bit is refused.",
            detects: .roomSecretHalfCompared
        ) {
            RegisterRoom(room)
            RegisterRoom(room).refused(each: nearSecrets)
        },
        Check(
            "room/register/same-secret", .r1, for: .sameRoomSecret, "A room's own secret is accepted again.",
            detects: .sameRoomSecretRefused
        ) {
            RegisterRoom(room)
            RegisterRoom(room).accepted()
        }.needing(.convention),
        Check(
            "room/register/apart-from-games", .r1, for: .gameSecretInRoom,
            "A room and a game with one identifier have separate secrets.",
            detects: .roomsShareGameSecrets
        ) {
            RegisterGame(alice, "{shared}")
            Connect(alice, to: "{shared}", .set(.secret, "game {shared}")).refusedAlone()
            RegisterRoom("{shared}").accepted()
            Connect(alice, to: "{shared}").control()
            Publish(alice, to: home, in: "{shared}").control()
        }.needing(.pushHalf),
        Check(
            "room/register/race", .r1, for: .racedRoomSecret, "Of concurrent first secrets, one at most is accepted.",
            detects: .roomRace
        ) {
            for round in 1...4 {
                Race { RegisterRoom("{room \(round)}").with(.set(.secret, "{secret \($0)}")) }.hasOneWinnerAtMost()
            }
            RegisterRoom(room).control()
        },
        Check(
            "room/register/race-winner-stays", .r1, for: .racedRoomSecret,
            "After a race, the secret that was accepted is the one that opens the room.",
            detects: .roomRaceLoserStored
        ) {
            for id in (1...4).map({ "{room \($0)}" }) {
                Race { RegisterRoom(id).with(.set(.secret, "{secret \($0)}")) }.hasOneWinnerAtMost()
                Connect(alice, to: id, .acknowledgedSecret).accepted()
            }
        },
        Check(
            "room/register/secret-in-query", .r4, for: .roomSecretInURL,
            "A secret in the URL does not register a room.",
            detects: .querySecretRegisters, .querySecretKept
        ) {
            RegisterRoom(room, .omit(.secret), .secretInQuery).refused()
        },
        Check(
            "room/register/wrong-length", .r8, for: .roomSecretOfWrongLength,
            "A room secret that is not 32 bytes is refused.",
            detects: .roomSecretAnyLength
        ) {
            RegisterRoom(room).refused(each: wrongLengthSecrets)
        }.needing(.convention),
        Check(
            "room/register/one-byte-repeated", .r8, for: .plainRoomSecret,
            "A room secret that is one byte repeated is refused; one that only looks odd is not.",
            detects: .roomSecretOnlyZeroRefused, .oddRoomSecretRefused, .weakRoomSecretAccepted
        ) {
            RegisterRoom(room).refused(each: repeatedByteSecrets)
            for (index, secret) in unusualSecrets.enumerated() {
                RegisterRoom("{room \(index)}", secret).accepted()
                Connect(alice, to: "{room \(index)}", secret).accepted()
            }
        }.needing(.convention),
    ]

    static let unregisteredRooms: [Check] = [
        Check(
            "room/connect/unregistered", .r2,
            "An unregistered room refuses a connect, with or without a secret in the URL.", detects: .trustOnFirstUse,
            vector: "room-unknown"
        ) {
            Connect(alice, to: unknown, .secretInQuery).refusedAlone()
            Connect(alice, to: unknown).refusedAlone()
            Connect(alice, to: room).control()
        }.needing(.registeredRooms),
        Check(
            "room/connect/unregistered-default-key", .r2,
            "A missing secret does not fall back to an empty or default key.", detects: .unknownRoomHasEmptySecret,
            vector: "room-unknown"
        ) {
            for key in MACs.defaultKeys { Connect(alice, to: unknown, key).refusedAlone() }
            Connect(alice, to: room).control()
        }.needing(.registeredRooms),
        Check(
            "room/connect/registers-nothing", .r2, "A refused connect does not claim the room.",
            detects: .refusedConnectClaimsRoom
        ) {
            for _ in 1...2 { Connect(alice, to: unknown, .otherSecret, .secretInQuery).refusedAlone() }
            Connect(alice, to: room).control()
        }.needing(.registeredRooms),
    ]

    static let secretsInURLs: [Check] = [
        Check(
            "room/connect/secret-in-query", .r4, for: .keyInURL,
            "A caller cannot choose the key that checks its signature.",
            detects: .roomKeyFromQuery, vector: "mac-invalid"
        ) {
            Connect(alice, to: room, .otherSecret, .secretInQuery).refused()
        },
        Check(
            "room/connect/secret-under-other-names", .r4,
            "A key that is offered under several usual names at once is not used either.", detects: .roomKeyFromQuery
        ) {
            Connect(alice, to: room, .otherSecret).refused(eachOf: [
                ["key", "roomSecret", "token", "secret"].map { .query($0, "{secret}") }
            ])
        },
        Check(
            "room/connect/secret-as-credential", .r4, for: .secretAsCredential,
            "The right secret in the URL does not replace the signature.",
            detects: .querySecretAsCredential, vector: "mac-invalid"
        ) {
            Connect(alice, to: room, .secretInQuery).refused(each: [.omit(.mac), .edit(.mac, .other)])
        },
    ]
}
