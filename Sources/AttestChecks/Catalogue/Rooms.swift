import AttestMint
import AttestRunner
import AttestScenario

extension Catalogue {
    static let roomRegistration: [Check] = [
        Check(
            "room/register/after-use", .r1, for: .secondSecret,
            "A room keeps its secret while a socket is open, and after the last has closed.",
            detects: .roomSecretReplaced
        ) {
            Connect(alice, to: room)
            RegisterRoom(room, .otherSecret).refusedAlone()
            Step.closing(alice)
            RegisterRoom(room, .otherSecret).refused(status: 409)
        },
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
            "room/register/secret-in-query", .r4, for: .roomSecretInURL,
            "A secret in the URL does not register a room.",
            detects: .querySecretRegisters, .querySecretKept
        ) {
            RegisterRoom(room, .omit(.secret), .secretInQuery).refused()
        },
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
