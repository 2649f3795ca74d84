import AttestMint
import AttestRunner
import AttestScenario

extension Catalogue {
    private static let malformed = ["{x}|{y}", "{x} {y}", "{x}.{y}", "{x}é", "{x}{a*105}", "{x}[", "{x}\n"]
    private static let objectMembers = ["__proto__", "constructor", "toString"]
    /// The longest identifier, and one with every kind of character. An ordinary one has 24 characters.
    private static let unusual = ["{x}{a*104}", "-{x}_", "_{x}-9"]

    /// Pairs that are equal once joined with nothing, `-` or `_`.
    private static let colliding = ["", "-", "_"].enumerated().map { index, joint in
        (
            first: ("{a\(index)}\(joint){b\(index)}", "{c\(index)}"),
            second: ("{a\(index)}", "{b\(index)}\(joint){c\(index)}")
        )
    }

    static let identifiers: [Check] = [
        Check(
            "identifiers/object-members/device", .g2, for: .objectMemberName,
            "`__proto__` and its kin work as deviceIDs.",
            detects: .objectAsMap
        ) {
            for name in objectMembers {
                Enrol(name, .set(.deviceID, name)).accepted()
                Request(name).accepted()
            }
        },
        Check(
            "identifiers/object-members/game", .g2, for: .objectMemberName, "`__proto__` and its kin work as credIDs.",
            detects: .objectAsMap
        ) {
            for name in objectMembers {
                RegisterGame(alice, name).accepted()
                Register(bob, home, in: name).accepted()
                Publish(alice, to: home, in: name).reaches(bob)
            }
        },
        Check(
            "identifiers/object-members/address", .g2, for: .objectMemberAddress,
            "`__proto__` and its kin work as addresses and kinds.",
            detects: .objectAsMap
        ) {
            for name in objectMembers {
                Publish(alice, to: name, in: game).reaches()
                Register(bob, name, in: game).accepted()
                Publish(alice, to: name, in: game, .set(.kind, name)).reaches(bob)
            }
        },
        Check(
            "identifiers/object-members/room", .g2, for: .objectMemberRoom,
            "`__proto__` and its kin work as roomIDs and authorIDs.",
            detects: .objectAsMap
        ) {
            for name in objectMembers {
                RegisterRoom(name).accepted()
                Connect(alice, to: name, .set(.authorID, name), .set(.deviceID, name)).accepted()
            }
        },
        Check(
            "identifiers/unusual/push", .g2, for: .unusualName,
            "Identifiers of 1 and 128 characters, and with - and _, work on the push routes.",
            detects: .identifiersTooNarrow
        ) {
            for (install, term) in zip([alice, bob, carol], unusual) {
                Enrol(install, .set(.deviceID, term)).accepted()
                RegisterGame(install, term, .nonce(term)).accepted()
                Register(install, all: [Address(term, in: term), Address("7", in: term)]).accepted()
                Publish(install, toAll: [term, "7"], in: term).with(.set(.kind, term)).accepted()
            }
            Publish(dave, to: home, in: game, .set(.kind, "k")).accepted()
        },
        Check(
            "identifiers/unusual/room", .g2, for: .unusualRoom,
            "Identifiers of 1 and 128 characters, and with - and _, work in rooms.",
            detects: .identifiersTooNarrow
        ) {
            for term in unusual {
                RegisterRoom(term).accepted()
                Connect(alice, to: term, .set(.authorID, term), .set(.deviceID, "7"), .nonce(term)).accepted()
            }
        },
        Check(
            "identifiers/case/game", .g2, for: .gameInOtherCase, "credIDs that differ in case are different games.",
            detects: .identifiersCaseFolded
        ) {
            RegisterGame(alice, game)
            RegisterGame(alice, "{game^}").accepted()
            Register(bob, home, in: "{game^}")
            Publish(alice, to: home, in: game).reaches(judging: .scope)
            Publish(alice, to: home, in: "{game^}").reaches(bob, judging: .scope)
        },
        Check(
            "identifiers/case/address", .g2, for: .addressInOtherCase, "Addresses that differ in case are different.",
            detects: .identifiersCaseFolded
        ) {
            Register(bob, home)
            Register(carol, "{home^}")
            Publish(alice, to: home).reaches(bob, judging: .scope)
            Publish(alice, to: "{home^}").reaches(carol, judging: .scope)
        },
        Check(
            "identifiers/case/device", .g2, for: .deviceInOtherCase, "A deviceID in another case is another device.",
            detects: .identifiersCaseFolded
        ) {
            Request(alice, .set(.deviceID, "{alice^}")).refused()
        },
        Check(
            "identifiers/case/nonce", .g2, for: .nonceInOtherCase,
            "Nonces that differ in case, or only at their end, are different.",
            detects: .identifiersCaseFolded, .identifiersTruncated
        ) {
            Request(alice, .nonce("{n}"))
            for term in ["{n^}", "{n}{a*103}1", "{n}{a*103}2"] { Request(alice, .nonce(term)).accepted() }
        },
        Check(
            "identifiers/case/room", .g2, for: .roomInOtherCase,
            "Rooms, and their nonces, that differ in case or only at their end are different.",
            detects: .identifiersCaseFolded, .identifiersTruncated
        ) {
            Connect(alice, to: room, .nonce(room))
            for term in ["{room^}", "{room}{a*103}1", "{room}{a*103}2"] {
                RegisterRoom(term).accepted()
                Connect(alice, to: room, .nonce(term)).accepted()
            }
        },
        Check(
            "identifiers/long/push", .g2, for: .longNames,
            "credIDs and addresses that differ only in their last character are different.",
            detects: .identifiersTruncated
        ) {
            RegisterGame(alice, "{game}{a*103}1")
            RegisterGame(alice, "{game}{a*103}2").accepted()
            Register(bob, "{home}{a*103}1")
            Register(carol, "{home}{a*103}2")
            Publish(alice, to: "{home}{a*103}1").reaches(bob, judging: .scope)
        },
        Check(
            "identifiers/joined/address", .g2, for: .joinedAddress,
            "A credID and an address do not collide with another pair that joins to the same text.",
            detects: .joinedKeysCollide, .keysJoinedWithDash, .keysJoinedBare
        ) {
            for (first, second) in colliding {
                RegisterGame(alice, second.0)
                Register(bob, first.1, in: first.0)
                Register(carol, all: [Address(second.1, in: second.0)])
                Publish(alice, to: second.1, in: second.0).reaches(carol, judging: .scope)
                Publish(alice, toAll: ["", "-", "_"].map { second.0 + $0 + second.1 }).reaches(judging: .scope)
            }
        },
        Check(
            "identifiers/joined/account", .g2, for: .joinedAccount, "No credID stands for the account scope.",
            detects: .joinedKeysCollide
        ) {
            let names = ["undefined", "null", "None", "account", "default", "_", "-"]
            Register(bob, all: names.map { Address(home, in: $0) } + [Address(away, in: "_{x}")])
            Register(carol, all: [Address(home), Address("{x}_" + away)])
            Publish(alice, toAll: [home, "{x}_" + away]).reaches(carol, judging: .scope)
        },
        Check(
            "identifiers/joined/room-nonce", .g2, for: .joinedRoomNonce,
            "A room and a nonce do not collide with another pair that joins to the same text.",
            detects: .joinedKeysCollide, .keysJoinedBare, .keysJoinedWithDash
        ) {
            for (first, second) in colliding {
                RegisterRoom(first.0)
                RegisterRoom(second.0)
                Connect(alice, to: first.0, .nonce(first.1))
                Connect(alice, to: second.0, .nonce(second.1)).accepted()
            }
        },

        Check(
            "identifiers/malformed/device", .g3, "A malformed deviceID gets no challenge.",
            detects: .identifiersUnchecked, .identifierMayEndInNewline
        ) {
            Challenge(alice).refused(each: (malformed + [""]).map { .set(.deviceID, $0) })
        },
        Check(
            "identifiers/malformed/nonce", .g3, for: .malformedNonce,
            "A signed request with a malformed nonce is refused.",
            detects: .identifiersUnchecked
        ) {
            Request(alice).refused(each: malformed.dropLast().map(Change.nonce))
        },
        Check(
            "identifiers/malformed/game", .g3, "A malformed credID cannot be registered, or hold an address.",
            detects: .identifiersUnchecked
        ) {
            RegisterGame(alice, game).refused(each: malformed.map { .set(.credID, $0) })
            for term in malformed { Register(alice, all: [Address(home), Address(away, in: term)]).refusedAlone() }
            Unregister(alice, home, in: malformed[0]).refusedAlone()
            Register(alice, all: [Address(home), Address(away, in: game)]).control()
        },
        Check(
            "identifiers/malformed/address", .g3, for: .malformedAddress,
            "A malformed address is refused, wherever it is in the list.",
            detects: .identifiersUnchecked
        ) {
            for term in malformed + [""] {
                Register(alice, all: [Address(home), Address(term)]).refusedAlone()
                Unregister(alice, all: [Address(home), Address(term)]).refusedAlone()
                Publish(alice, toAll: [away, term]).refusedAlone()
            }
            Register(alice, home).control()
            Unregister(alice, home).control()
            Publish(alice, to: away).control()
        },
        Check("identifiers/malformed/kind", .g3, "A malformed kind is refused.", detects: .identifiersUnchecked) {
            Publish(alice, to: home, in: game).refused(each: (malformed + [""]).map { .set(.kind, $0) })
        },
        Check(
            "identifiers/malformed/room", .g3, for: .malformedRoom, "A malformed roomID cannot be registered.",
            detects: .identifiersUnchecked
        ) {
            RegisterRoom(room).refused(each: malformed.map { .set(.roomID, $0) })
        },
        Check(
            "identifiers/malformed/connect", .g3,
            "A connect with a malformed authorID, deviceID or nonce is refused, though rightly signed.",
            detects: .identifiersUnchecked
        ) {
            Connect(alice, to: room).refused(
                each: [Field.authorID, .deviceID, .nonce].flatMap { field in (malformed + [""]).map { .set(field, $0) }
                })
        },
    ].map { $0.needing(.protocolWire) }
}
