import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

extension Catalogue {
    static let roomRegistration: [Check] = [
        Check(
            "room/register/second-secret", .r1, "A second secret for a room gets 409.", detects: .roomSecretReplaced,
            .roomConflictIs403
        ) {
            RegisterRoom(room)
            RegisterRoom(room, .otherSecret).refused(status: 409)
        },
        Check(
            "room/register/first-secret-stays", .r1,
            "After a second secret is offered, the first still opens the room and the second does not.",
            detects: .roomConflictStillWrites
        ) {
            RegisterRoom(room)
            RegisterRoom(room, .otherSecret).unapplied()
        },
        Check(
            "room/register/after-use", .r1,
            "A room keeps its secret while a socket is open, and after the last has closed.",
            detects: .roomSecretReplaced
        ) {
            Connect(alice, to: room)
            RegisterRoom(room, .otherSecret).refusedAlone()
            Step.closing(alice)
            RegisterRoom(room, .otherSecret).refused(status: 409)
        },
        Check(
            "room/register/near-secret", .r1, "A second secret that differs in one bit is refused.",
            detects: .roomSecretHalfCompared
        ) {
            RegisterRoom(room)
            RegisterRoom(room).refused(each: nearSecrets)
        },
        Check(
            "room/register/same-secret", .r1, "A room's own secret is accepted again.", detects: .sameRoomSecretRefused
        ) {
            RegisterRoom(room)
            RegisterRoom(room).accepted()
        }.needing(.convention),
        Check(
            "room/register/apart-from-games", .r1, "A room and a game with one identifier have separate secrets.",
            detects: .roomsShareGameSecrets
        ) {
            RegisterGame(alice, "{shared}")
            Connect(alice, to: "{shared}", .set(.secret, "game {shared}")).refusedAlone()
            RegisterRoom("{shared}").accepted()
            Connect(alice, to: "{shared}").control()
            Publish(alice, to: home, in: "{shared}").control()
        }.needing(.pushHalf),
        Check("room/register/race", .r1, "Of concurrent first secrets, one at most is accepted.", detects: .roomRace) {
            for round in 1...4 {
                Race { RegisterRoom("{room \(round)}").with(.set(.secret, "{secret \($0)}")) }.hasOneWinnerAtMost()
            }
            RegisterRoom(room).control()
        },
        Check(
            "room/register/race-winner-stays", .r1,
            "After a race, the secret that was accepted is the one that opens the room.",
            detects: .roomRaceLoserStored
        ) {
            for id in (1...4).map({ "{room \($0)}" }) {
                Race { RegisterRoom(id).with(.set(.secret, "{secret \($0)}")) }.hasOneWinnerAtMost()
                Connect(alice, to: id, .acknowledgedSecret).accepted()
            }
        },
        Check(
            "room/register/secret-in-query", .r4, "A secret in the URL does not register a room.",
            detects: .querySecretRegisters, .querySecretKept
        ) {
            RegisterRoom(room, .omit(.secret), .secretInQuery).refused()
        },
        Check(
            "room/register/wrong-length", .r8, "A room secret that is not 32 bytes is refused.",
            detects: .roomSecretAnyLength
        ) {
            RegisterRoom(room).refused(each: wrongLengthSecrets)
        }.needing(.convention),
        Check(
            "room/register/one-byte-repeated", .r8,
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

    static let roomConnects: [Check] = [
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
            for key in Change.defaultKeys { Connect(alice, to: unknown, key).refusedAlone() }
            Connect(alice, to: room).control()
        }.needing(.registeredRooms),
        Check(
            "room/connect/registers-nothing", .r2, "A refused connect does not claim the room.",
            detects: .refusedConnectClaimsRoom
        ) {
            for _ in 1...2 { Connect(alice, to: unknown, .otherSecret, .secretInQuery).refusedAlone() }
            Connect(alice, to: room).control()
        }.needing(.registeredRooms),

        Check(
            "room/connect/other-secret", .r3,
            "A connect that is signed with another secret is refused, also while its author is in the room.",
            detects: .roomSignatureUnchecked, vector: "mac-invalid"
        ) {
            for _ in 1...2 { Connect(alice, to: room, .otherSecret).refused() }
        },
        Check(
            "room/connect/default-key", .r3,
            "A registered room does not also take an empty or default key, or its secret in another form.",
            detects: .roomSignatureUnchecked, vector: "mac-invalid"
        ) {
            Connect(alice, to: room).refused(each: Change.defaultKeys + [.otherKeyForm])
        },
        Check(
            "room/connect/no-signature", .r3, "A connect with no signature, or an empty one, is refused.",
            detects: .missingRoomSignatureSkipsCheck, vector: "mac-invalid"
        ) { profile in
            let silence: [Change] =
                profile.route(.connect)?.template.hasFirstMessage == true ? [.framing(.noFirstMessage)] : []
            Connect(alice, to: room).refused(each: [.omit(.mac), .edit(.mac, .empty)] + silence)
        },
        Check(
            "room/connect/signature-one-bit", .r3, "A signature that is wrong in one bit, wherever, is refused.",
            detects: .roomSignaturePrefixCompared, vector: "mac-invalid"
        ) {
            Connect(alice, to: room).refused(each: Change.nearMACs)
        },
        Check(
            "room/connect/signature-wrong-length", .r3, "A signature that is cut short or extended is refused.",
            detects: .roomSignaturePrefixCompared, vector: "mac-invalid"
        ) {
            Connect(alice, to: room).refused(each: Change.shortMACs)
        },
        Check(
            "room/connect/signature-other-case", .r3, "A signature in another case is refused.",
            detects: .roomSignatureCaseFolded, vector: "mac-invalid"
        ) {
            Connect(alice, to: room, .encoded(.mac, .swapCase)).refused()
        }.needing(.casedMAC),
        Check(
            "room/connect/value-changed", .r3, "A signature for another author, device, timestamp or nonce is refused.",
            detects: .roomSignatureUnchecked, vector: "mac-invalid"
        ) {
            Connect(alice, to: room).refused(each: [
                .macOver(.authorID), .macOver(.deviceID), .macOver(.timestamp, .flip(-1)), .macOver(.nonce),
            ])
        },
        Check(
            "room/connect/other-room", .r3, "One room's signature does not open another, even with the same secret.",
            detects: .roomIdFromQuery
        ) { profile in
            if profile.hasFree(.roomID), profile.sends(.secret, in: .registerRoom) {
                RegisterRoom("{room}2")
                RegisterRoom("{room}3", .set(.secret, "room " + room))
                Connect(alice, to: room).refused(eachOf: [
                    [.macOver(.roomID, .append("3"))], [.macOver(.roomID, .append("3")), .query("roomID", "{room}3")],
                    [.set(.secret, "room {room}2")],
                    [.macOver(.roomID, .append("2")), .set(.secret, "room {room}2")],
                    [.macOver(.roomID, .append("2")), .set(.secret, "room {room}2"), .query("roomID", "{room}2")],
                ])
            } else {
                Connect(bob, to: otherRoom)
                Connect(alice, to: room).refused(each: [.macOver(.roomID), .set(.secret, "room " + otherRoom)])
            }
        },
        Check(
            "room/connect/value-missing", .r3, "A connect that lacks one of its signed values is refused.",
            detects: .missingValueSignedAsEmpty, .missingValueSignedAsText
        ) {
            Connect(alice, to: room).refused(each: [Field.authorID, .deviceID, .nonce, .timestamp].flatMap(omissions))
        },

        Check(
            "room/connect/secret-in-query", .r4, "A caller cannot choose the key that checks its signature.",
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
            "room/connect/secret-as-credential", .r4, "The right secret in the URL does not replace the signature.",
            detects: .querySecretAsCredential, vector: "mac-invalid"
        ) {
            Connect(alice, to: room, .secretInQuery).refused(each: [.omit(.mac), .edit(.mac, .other)])
        },

        Check(
            "room/connect/stale", .r5, "A timestamp just older than the window is refused.",
            detects: .roomWindowDoubled, .staleConnectHears, vector: "timestamp-not-fresh"
        ) {
            Connect(alice, to: room, .timestamp("{stale}")).refused()
        },
        Check(
            "room/connect/future", .r5, "A timestamp just beyond the window's future side is refused.",
            detects: .roomFutureTimestampAccepted, vector: "timestamp-not-fresh"
        ) {
            Connect(alice, to: room, .timestamp("{early}")).refused()
        },
        Check(
            "room/connect/far-timestamp", .r5, "Zero, milliseconds, negative and overflowing timestamps are refused.",
            detects: .roomTimestampUnchecked
        ) {
            Connect(alice, to: room).refused(each: Change.farTimes)
        },
        Check(
            "room/connect/timestamp-not-a-number", .r5, "A timestamp that is no number is refused.",
            detects: .roomNanTimestampAccepted, vector: "malformed-timestamp"
        ) {
            Connect(alice, to: room).refused(each: Change.notNumbers)
        },
        Check(
            "room/connect/timestamp-trailing-text", .r5, "A fresh number with more after it is not a timestamp.",
            detects: .roomTimestampParsedLoosely, vector: "malformed-timestamp"
        ) {
            Connect(alice, to: room).refused(each: Change.notQuiteNumbers)
        }.needing(.convention),
        Check(
            "room/connect/clock-off", .r5, "A device whose clock is slow or fast, within the window, can connect.",
            detects: .roomWindowTooNarrow, vector: "valid"
        ) {
            for term in ["{oldest}", "{newest}", "{oldest}"] { Connect(alice, to: room, .timestamp(term)).accepted() }
        },

        Check(
            "room/connect/nonce-reused", .r6, "A connect that is sent again is refused, each time.",
            detects: .roomNonceUnchecked, .replayedConnectIsHeard
        ) {
            Connect(alice, to: room, .nonce("{n}")).labelled("first")
            for _ in 1...2 { Replay("first").refusedAlone() }
            Connect(bob, to: room).control()
        },
        Check(
            "room/connect/nonce-after-close", .r6, "A nonce stays spent after its socket, the room's last, has closed.",
            detects: .roomNonceFreedOnClose
        ) {
            Connect(alice, to: room, .nonce("{n}"))
            Step.closing(alice)
            RegisterRoom(otherRoom)
            Connect(alice, to: room, .nonce("{n}")).refused()
        },
        Check(
            "room/connect/nonce-of-other-peer", .r6, "A nonce is spent for every author and device of the room.",
            detects: .roomNoncePerPeer
        ) {
            Connect(alice, to: room, .nonce("{n}"))
            Connect(bob, to: room, .nonce("{n}")).refused()
        },
        Check(
            "room/connect/nonce-with-other-timestamp", .r6, "A spent nonce is refused with another timestamp.",
            detects: .roomNonceKeyedWithTimestamp
        ) {
            Connect(alice, to: room, .nonce("{n}"), .timestamp("{now-3}"))
            Connect(alice, to: room, .nonce("{n}")).refused()
        },
        Check(
            "room/connect/nonce-after-many", .r6, "A nonce is still spent after twenty later connects.",
            detects: .roomNonceCacheSmall
        ) {
            Connect(alice, to: room, .nonce("{n}"))
            for _ in 1...20 { Connect(bob, to: room) }
            Connect(alice, to: room, .nonce("{n}")).refused()
        },
        Check(
            "room/connect/nonce-after-very-many", .r6, "A nonce is still spent after three hundred later connects.",
            detects: .roomNonceCacheSmall
        ) {
            Connect(alice, to: room, .nonce("{n}"), .timestamp("{newest}"))
            for _ in 1...300 { Connect(bob, to: room) }
            Connect(alice, to: room, .nonce("{n}")).refused()
        }.needing(.slow),
        Check(
            "room/connect/nonce-after-registering", .r6, "Registering the room again does not clear its nonces.",
            detects: .registrationClearsNonces
        ) {
            Connect(alice, to: room, .nonce("{n}"))
            RegisterRoom(room, .otherSecret).either()
            RegisterRoom(room)
            Connect(alice, to: room, .nonce("{n}")).refused()
        },
        Check(
            "room/connect/nonce-race", .r6, "Of concurrent connects with one nonce, one at most is accepted.",
            detects: .roomNonceRace
        ) {
            for round in 1...4 {
                Race { _ in Connect(alice, to: room).with(.nonce("{n\(round)}")) }.hasOneWinnerAtMost()
            }
            Connect(alice, to: room).control()
        },
        Check(
            "room/connect/nonce-retention", .r6,
            "A nonce that came with a future timestamp stays spent until that timestamp is stale.",
            detects: .roomNonceExpiresFromArrival
        ) {
            Connect(alice, to: room, .nonce("{n}"), .timestamp("{newest}"))
            Step.waiting(.nonceRetention)
            RegisterRoom(room)
            Connect(bob, to: room)
            Connect(carol, to: room, .nonce("{n}")).refused()
        },
        Check(
            "room/connect/forged-spends-no-nonce", .r7, "A connect with a wrong signature does not spend its nonce.",
            detects: .roomNonceSpentFirst
        ) {
            Connect(alice, to: room, .otherSecret, .nonce("{n}")).either()
            Connect(alice, to: room, .nonce("{n}")).accepted()
        },
    ]
}
