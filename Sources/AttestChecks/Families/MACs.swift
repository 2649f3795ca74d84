import AttestFaults
import AttestMint
import AttestProfile
import AttestRules
import AttestRunner
import AttestScenario

/// The checks of a MAC, wherever one stands: P2 under a game's secret, R3 under a room's, and M1 under any other key.
/// Where a request sends its secret as it is, the `Adapter` does to that what these do to a MAC.
enum MACs {
    /// The keys that a missing secret falls back to.
    static let defaultKeyTexts = ["", "undefined", "null", "None", "secret"]
    static let defaultKeys: [Change] = defaultKeyTexts.map { .macOver(.secret, .text($0)) }

    private static let otherKey = GuardCase(.wrongKey, "A caller who does not hold the key is refused.") {
        call in
        call.refused(each: [call.otherKey])
    }
    private static let missing = GuardCase(.missingMAC, "A missing or empty MAC is refused.") { call in
        let isSilent = call.route.template.hasFirstMessage
        call.refused(each: [.omit(.mac), .edit(.mac, .empty)] + (isSilent ? [.framing(.noFirstMessage)] : []))
    }
    private static let oneBit = GuardCase(.nearMAC, "A MAC that is wrong in one bit, wherever, is refused.") { call in
        call.refused(each: [Edit.flip(-1), .flip(0), .flip(16), .transpose].map { .edit(.mac, $0) })
    }
    private static let wrongLength = GuardCase(.macOfWrongLength, "A MAC that is cut short or extended is refused.") {
        call in
        call.refused(each: [
            .edit(.mac, .cut(30)), .edit(.mac, .cut(16)), .edit(.mac, .cut(3)), .encoded(.mac, .cut(1)),
            .encoded(.mac, .append("AAAA")), .edit(.mac, .append([0, 0, 0])),
        ])
    }
    private static let otherCase = GuardCase(.nearMAC, "A MAC in another case is refused.") { call in
        call.refused(each: [.encoded(.mac, .swapCase)])
    }
    private static let defaultSecret = GuardCase(
        .defaultKey, "A MAC under an empty or default key, or under the secret in another form, is refused."
    ) { call in
        call.route.action == .connect && call.hasAppKey
            ? defaultKey.steps(call) : call.refused(each: defaultKeys + [.framing(.otherKeyForm)])
    }
    private static let defaultKey = GuardCase(.defaultKey, "A MAC under an empty, default or leaked key is refused.") {
        call in
        call.refused(each: (defaultKeyTexts + ["{leaked-key}"]).map(Change.macKey))
    }
    private static let otherValues = GuardCase(
        .macOverOtherValues, "A MAC that was made for another request is refused."
    ) { call in
        call.refused(each: call.changesUnderMAC)
    }

    static let ofGames: [Check] =
        [
            Check(
                "publish/signature/other-secret", .p2, for: .wrongKey,
                "A publish that is signed with another secret is refused.",
                detects: .publishUngated, vector: "mac-invalid"
            ) {
                Publish(alice, to: home, in: game, .otherSecret).refused()
            },
            Check(
                "publish/signature/other-game", .p2, for: .macOverOtherValues,
                "One game's secret does not sign for another, even for a player of both.", detects: .publishUngated,
                vector: "mac-invalid"
            ) {
                Publish(alice, to: home, in: otherGame)
                Register(alice, home, in: game)
                Publish(alice, to: home, in: game)
                Publish(alice, to: home, in: game, .set(.secret, "game " + otherGame)).refused()
            },
            Check(
                "publish/signature/missing", .p2, missing, at: .gamePublish,
                "A publish with no game signature, or an empty one, is refused.",
                detects: .missingGameSignatureSkipsCheck, vector: "mac-invalid"),
            Check(
                "publish/signature/one-bit", .p2, oneBit, at: .gamePublish,
                "A game signature that is wrong in one bit, wherever, is refused.",
                detects: .gameSignaturePrefixCompared, vector: "mac-invalid"),
            Check(
                "publish/signature/wrong-length", .p2, wrongLength, at: .gamePublish,
                "A game signature that is cut short or extended is refused.", detects: .gameSignaturePrefixCompared,
                vector: "mac-invalid"),
            Check(
                "publish/signature/other-case", .p2, otherCase, at: .gamePublish,
                "A game signature in another case is refused.", detects: .gameSignatureCaseFolded, vector: "mac-invalid"
            ).needing(.casedMAC(.publish)),
            Check(
                "publish/signature/other-request", .p2, for: .macOverOtherValues,
                "A game signature for another body, timestamp or nonce is refused.",
                detects: .publishUngated, vector: "mac-invalid"
            ) {
                Publish(alice, to: home, in: game).refused(each: [
                    .macOver(.bodyHash), .macOver(.timestamp, .flip(-1)), .macOver(.nonce),
                ])
            },
            Check(
                "publish/signature/default-key", .p2, defaultSecret, at: .gamePublish,
                "A registered game does not also take an empty or default key, or its secret in another form.",
                detects: .publishUngated, vector: "mac-invalid"),
            Check(
                "publish/signature/secret-offered", .p2, for: .macOverOtherValues,
                "A secret that comes with the publish is not used to check it.",
                detects: .publishUngated
            ) {
                Publish(alice, to: home, in: game, .otherSecret).refused(each: [
                    .member("secret", "{secret}"), .header("X-Game-Secret", "{secret}"),
                ])
            },
            Check(
                "publish/signature/account-kind", .p2, for: .missingMAC,
                "An account kind does not excuse a publish with a credID from its signature.",
                detects: .accountKindSkipsSignature
            ) {
                Publish(alice, to: home, in: game).refused(
                    eachOf: ["accountJoined", "accountSeen"].flatMap {
                        [[.set(.kind, $0), .omit(.mac)], [.set(.kind, $0), .otherSecret]]
                    })
            },
        ] + onRoutes("route/game/", .p2, .provingSecret(of: .game), detects: .scoreMACUnchecked)

    static let ofRooms: [Check] =
        [
            Check(
                "room/connect/other-secret", .r3, otherKey.twice, at: .connect,
                "A connect that is signed with another secret is refused, also while its author is in the room.",
                detects: .roomSignatureUnchecked, vector: "mac-invalid"),
            Check(
                "room/connect/default-key", .r3, defaultSecret, at: .connect,
                "A registered room does not also take an empty or default key, or its secret in another form.",
                detects: .roomSignatureUnchecked, vector: "mac-invalid"),
            Check(
                "room/connect/no-signature", .r3, missing, at: .connect,
                "A connect with no signature, or an empty one, is refused.", detects: .missingRoomSignatureSkipsCheck,
                vector: "mac-invalid"),
            Check(
                "room/connect/signature-one-bit", .r3, oneBit, at: .connect,
                "A signature that is wrong in one bit, wherever, is refused.", detects: .roomSignaturePrefixCompared,
                vector: "mac-invalid"),
            Check(
                "room/connect/signature-wrong-length", .r3, wrongLength, at: .connect,
                "A signature that is cut short or extended is refused.", detects: .roomSignaturePrefixCompared,
                vector: "mac-invalid"),
            Check(
                "room/connect/signature-other-case", .r3, otherCase, at: .connect,
                "A signature in another case is refused.", detects: .roomSignatureCaseFolded, vector: "mac-invalid"
            ).needing(.casedMAC(.connect)),
            Check(
                "room/connect/value-changed", .r3, for: .macOverOtherValues,
                "A signature for another author, device, timestamp or nonce is refused.",
                detects: .roomSignatureUnchecked, vector: "mac-invalid"
            ) {
                Connect(alice, to: room).refused(each: [
                    .macOver(.authorID), .macOver(.deviceID), .macOver(.timestamp, .flip(-1)), .macOver(.nonce),
                ])
            },
            Check(
                "room/connect/other-room", .r3, for: .macOverOtherValues,
                "One room's signature does not open another, even with the same secret.",
                detects: .roomIdFromQuery
            ) { profile in
                if profile.hasFree(.roomID), profile.sends(.secret, in: .registerRoom) {
                    RegisterRoom("{room}2")
                    RegisterRoom("{room}3", .set(.secret, "room " + room))
                    Connect(alice, to: room).refused(eachOf: [
                        [.macOver(.roomID, .append("3"))],
                        [.macOver(.roomID, .append("3")), .query("roomID", "{room}3")],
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
                "room/connect/value-missing", .r3, for: .missingSignedValue,
                "A connect that lacks one of its signed values is refused.",
                detects: .missingValueSignedAsEmpty, .missingValueSignedAsText
            ) {
                Connect(alice, to: room).refused(
                    each: [Field.authorID, .deviceID, .nonce, .timestamp].flatMap(Catalogue.omissions))
            },
        ] + onRoutes("route/room/", .r3, .provingSecret(of: .room), detects: .ticketMACUnchecked)

    static let ofOtherKeys: [Check] =
        [
            Check(
                "message/other-key", .m1, for: .wrongKey, "A message under another key, or an empty one, is refused.",
                detects: .macUnchecked, vector: "mac-invalid"
            ) {
                Message().refused(each: [.macOver(.key), .macOver(.key, .empty)])
            },
            Check(
                "message/changed", .m1, for: .macOverOtherValues,
                "A message that changed after it was signed, at its start or its end, is refused.",
                detects: .macUnchecked, vector: "mac-invalid"
            ) {
                Message("{text}{x*900}").refused(
                    each: [Edit.flip(0), .flip(-1), .cut(-1), .swapCase].map { .macOver(.text, $0) })
                Message("hello ", .macOver(.text, .cut(-1))).refused()
            },
            Check(
                "message/other-nonce", .m1, for: .macOverOtherValues, "An old MAC beside a fresh nonce is refused.",
                detects: .macUnchecked,
                vector: "mac-invalid"
            ) {
                Message("hello", .macOver(.nonce)).refused()
            },
            Check("message/mac-one-bit", .m1, oneBit, at: .message, detects: .macPrefixCompared, vector: "mac-invalid"),
            Check(
                "message/mac-wrong-length", .m1, wrongLength, at: .message, detects: .macPrefixCompared,
                vector: "mac-invalid"),
            Check(
                "message/mac-missing", .m1, for: .missingMAC,
                "A missing or empty MAC is refused, and so are 0 and true.",
                detects: .missingMacSkipsCheck, vector: "mac-invalid"
            ) {
                Message().refused(each: [
                    .omit(.mac), .edit(.mac, .empty), .encoded(.mac, .text("0")), .encoded(.mac, .text("true")),
                ])
            },
            Check(
                "message/mac-as-array", .m1, for: .macAsArray,
                "An array in the MAC's place, which PHP's strcmp takes for a match, is refused.",
                detects: .missingMacSkipsCheck, vector: "mac-invalid"
            ) {
                Message("hello", .framing(.macAsArray)).refused()
            },
            Check(
                "route/mac/bearer", .m1, for: .leakedBearer,
                "The secret that old builds shipped does not replace a MAC.",
                detects: .feedbackMACUnchecked,
                onEach: .otherMAC.exceptMessage.that("is guarded by a MAC alone") { $0.route.guardKinds.first == .mac }
            ) { call in
                call.refused(eachOf: [[.omit(.mac), .leakedBearer]])
            }.needing(.leakedBearer).breaking(.f1),
        ] + onRoutes("route/mac/", .m1, .otherMAC, detects: .feedbackMACUnchecked)

    /// A message and a game's publish have released checks of their own for most of these.
    private static func onRoutes(_ prefix: String, _ rule: Rule, _ routes: RouteChoice, detects fault: Fault) -> [Check]
    {
        let others = rule == .m1 ? routes.exceptMessage : routes.that(routes.trait) { $0.route.action.isOwnRoute }
        let withMAC = others.that(routes.trait + ", with a MAC") { $0.route.has(.mac) }
        let cases: [(String, GuardCase, RouteChoice)] = [
            ("forged", otherKey, others), ("missing", missing, others), ("one-bit", oneBit, others),
            ("wrong-length", wrongLength, others), ("default-key", defaultKey, withMAC),
            (
                "other-case", otherCase,
                withMAC.that("has a MAC whose case matters") { $0.route.usage.encodings["mac"] != .hex }
            ),
            ("other-request", otherValues, routes.that("has a MAC over a value") { !$0.changesUnderMAC.isEmpty }),
        ]
        return cases.map { Check(prefix + $0, rule, $1, at: .each($2), detects: fault) }
    }
}

extension Call {
    fileprivate var hasAppKey: Bool { route.has(.mac) && !route.has(.secret) }
    fileprivate var otherKey: Change { hasAppKey ? .macKey("{other key}") : .otherSecret }

    /// Each value that the MAC covers, changed in turn.
    fileprivate var changesUnderMAC: [Change] {
        let usage = route.usage
        let body: Field = usage.authenticated.contains("bodyHash") ? .bodyHash : .body
        // A room or game that is signed as a part of the path is moved with that.
        let place: [Field] = usage.authenticated.contains("path") ? [.path] : [.roomID, .credID]
        let covered = (place + [body, .method, .authorID, .deviceID, .timestamp, .nonce]).filter {
            usage.authenticated.contains($0.rawValue)
        }
        // A digest that travels beside the body is worth nothing unless the server compares the two.
        let sendsDigest = body == .bodyHash && usage.carried.contains("bodyHash") && !route.isSigned
        return covered.map { .macOver($0) } + (sendsDigest ? [.signedOver(.body)] : [])
    }
}
