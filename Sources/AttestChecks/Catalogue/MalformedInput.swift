import AttestCoding
import AttestMint
import AttestRunner
import AttestScenario

extension Catalogue {
    private static let badBodies = [
        Edit.cut(-1), .empty, .text("null"), .text("[]"), .text("7"), .text("\"x\""), .append("}"),
        .replace([0x7b, 0xff, 0xfe]),
    ].map { Change.edit(.body, $0) }

    private static func wrongTypes(_ fields: Field...) -> [Change] {
        fields.flatMap { field in ["12345678", "true", "{}", "null"].map { Change.type(field, $0) } }
    }

    /// Cut at the start of each field, and inside the last.
    private static func cuts(_ part: Part, _ lengths: Int...) -> [Change] { lengths.map { .part(part, .cut($0)) } }

    private static let hostileCBOR: [Change] = [
        .part(.object, .replace([0x9a, 0x10, 0, 0, 0])),
        .part(.object, .replace([0xa1, 0x61, 0x61, 0x5b] + Bytes(repeating: 0xff, count: 8))),
        .part(.object, .fill(2500, [0x81])), .part(.object, .replace([0xff])),
    ]

    static let malformedInput: [Check] = [
        Check(
            "input/enrol/malformed-json", .g1, for: .malformedJSON,
            "An enrolment whose body is not a JSON object is refused.",
            detects: .jsonErrorUnhandled
        ) {
            Enrol(alice).refused(each: badBodies)
        },
        Check(
            "input/enrol/missing-field", .g1, for: .missingField,
            "An enrolment without its attestation or key ID is refused.",
            detects: .missingFieldUnhandled
        ) {
            Enrol(alice).refused(each: [.omit(.attestation), .omit(.keyID)])
        },
        Check(
            "input/enrol/missing-device", .g1, for: .missingDevice,
            "A challenge or an enrolment without a deviceID is refused.",
            detects: .missingFieldUnhandled
        ) {
            Challenge(alice, .omit(.deviceID)).refused()
            Enrol(alice, .omit(.deviceID)).refused()
        }.needing(.protocolWire),
        Check(
            "input/enrol/wrong-type", .g1, for: .fieldOfWrongType,
            "An attestation or key ID that is not text is refused.",
            detects: .wrongTypeUnhandled
        ) {
            Enrol(alice).refused(each: wrongTypes(.attestation, .keyID))
        },
        Check(
            "input/enrol/wrong-type-names", .g1, for: .nameOfWrongType,
            "A deviceID or challenge that is not text is refused, even a list that holds the right one.",
            detects: .listCoercedToText
        ) {
            let lists = [Field.deviceID, .challenge, .keyID, .attestation].map { Change.type($0, "list") }
            // Each has its own key, since another design may accept one.
            for (index, defect) in (lists + wrongTypes(.deviceID, .challenge)).enumerated() {
                Enrol("key \(index)", defect).refusedAlone()
            }
            Enrol(alice).control()
        }.refusedByConvention,
        Check(
            "input/enrol/bad-base64", .g1, for: .undecodableAttestation,
            "An attestation that is not base64 is refused.",
            detects: .decodingErrorUnhandled
        ) {
            Enrol(alice).refused(
                each: [.text("%%%"), .text("A"), .text("é"), .empty].map { .encoded(.attestation, $0) })
        },
        Check(
            "input/request/malformed-json", .g1, for: .malformedJSON,
            "A rightly signed body that is not a JSON object is refused, on every route.", detects: .jsonErrorUnhandled
        ) {
            for route in Request.toEachOperation(alice) { route.refused(each: badBodies) }
        },
        Check(
            "input/request/bad-base64", .g1, for: .undecodableAssertion, "An assertion that is not base64 is refused.",
            detects: .decodingErrorUnhandled
        ) {
            Request(alice).refused(each: [.text("%%%"), .text("A"), .text("é")].map { .encoded(.assertion, $0) })
        },
        Check(
            "input/request/deep-json", .g1, for: .malformedJSON, "Deeply nested JSON is refused.",
            detects: .jsonErrorUnhandled
        ) {
            Request(alice).refused(each: [.edit(.body, .fill(15000, [0x5b]))], orClosed: true)
        }.needing(.protocolWire),
        Check(
            "input/push/missing-field", .g1, for: .missingPushField,
            "A push route refuses a body that lacks a required field.",
            detects: .missingFieldUnhandled
        ) {
            RegisterGame(alice, game, .omit(.secret)).refused()
            Register(alice, home).refused(each: [.omit(.token), .omit(.addresses), .omit(.address)])
            Unregister(alice, home).refused(each: [.omit(.addresses), .omit(.address)])
            Publish(alice, to: away, in: game).refused(each: [.omit(.kind), .omit(.addresses)])
        }.inAnyScope.refusedByConvention,
        Check(
            "input/push/wrong-type", .g1, for: .pushFieldOfWrongType, "A push route refuses a field of the wrong type.",
            detects: .wrongTypeUnhandled
        ) {
            let entries: [Change] = [
                .type(.addresses, "[null]"), .type(.addresses, "[7]"), .type(.addresses, "\"text\""),
            ]
            RegisterGame(alice, game).refused(each: wrongTypes(.secret))
            Register(alice, all: [Address(home), Address(away, in: game)]).refused(
                each: wrongTypes(.token, .addresses, .address) + entries + [
                    .type(.credID, "7"), .type(.addresses, "[\"text\"]"),
                ])
            Unregister(alice, all: [Address(home), Address(away, in: game)]).refused(
                each: wrongTypes(.addresses, .address) + entries + [.type(.credID, "7")])
            Publish(alice, toAll: [home, away], in: game).refused(
                each: wrongTypes(.kind, .addresses, .address) + entries + [
                    .type(.credID, "7"), .type(.payload, "7"), .type(.payload, "{}"),
                ])
        }.inAnyScope.refusedByConvention,
        Check(
            "input/push/list-for-text", .g1, for: .pushFieldOfWrongType,
            "A list that holds the right text does not pass for that text.",
            detects: .listCoercedToText
        ) {
            RegisterGame(alice, game, .type(.secret, "list")).refused()
            Register(alice, home, in: game).refused(
                each: [.token, .environment, .address, .credID].map { .type($0, "list") })
            Publish(alice, to: away, in: game).refused(
                each: [.kind, .address, .credID, .payload].map { .type($0, "list") })
        }.inAnyScope.refusedByConvention,
        Check(
            "input/push/not-in-part", .g1, for: .entryOfWrongType,
            "A registration that is refused, for its last entry or for another field, is not applied in part.",
            detects: .partialRegistration
        ) {
            Register(bob, home)
            Register(bob, all: [Address(away), Address("{third}")], .type(.address, "7"), .token(of: carol))
                .refusedAlone()
            Unregister(bob, all: [Address(home), Address(away)]).with(.type(.address, "7")).refusedAlone()
            for defect in [Change.type(.environment, "7"), .type(.token, "7")] {
                Register(bob, away, defect, .token(of: carol), .inSandbox).refusedAlone()
            }
            Register(bob, all: [Address(away), Address("{third}")]).control()
        }.inAnyScope.refusedByConvention,
        Check(
            "input/room/malformed-json", .g1, for: .malformedJSON,
            "A room's registration whose body is not a JSON object is refused.",
            detects: .jsonErrorUnhandled
        ) {
            RegisterRoom(room).refused(each: badBodies)
        },
        Check(
            "input/room/bad-secret", .g1, for: .malformedSecret,
            "A room's secret that is missing, or is not text, is refused.",
            detects: .wrongTypeUnhandled
        ) {
            RegisterRoom(room).refused(each: [.omit(.secret), .type(.secret, "list")] + wrongTypes(.secret))
        },
        Check(
            "input/room/odd-signature", .g1, for: .oddSignature,
            "A signature of another length, or with non-ASCII text, is refused.",
            detects: .macLengthUnhandled
        ) {
            Connect(alice, to: room).refused(
                each: [.text("x"), .fill(43, "é".bytes), .fill(900, [0x41]), .replace([0xff, 0xfe]), .replace([0])].map
                { .encoded(.mac, $0) })
        },
        Check(
            "input/room/no-upgrade", .g1, for: .noUpgrade,
            "A rightly signed connect that is no upgrade gets an answer below 500.",
            detects: .missingUpgradeUnhandled
        ) {
            Connect(alice, to: room, .framing(.noUpgrade)).either()
            Connect(alice, to: room).control()
        }.needing(.protocolWire),
        Check(
            "input/http/bad-escape", .g1, for: .badEscape, "A path with a broken percent-escape is refused.",
            detects: .decodingErrorUnhandled
        ) {
            RegisterRoom(room).refused(each: ["%", "%E0%A4", "%zz"].map { .edit(.path, .insert(-9, $0.bytes)) })
            Connect(alice, to: room).refused(each: [.edit(.path, .insert(-7, "%".bytes))])
        }.needing(.protocolWire),
        Check(
            "input/http/unknown-route", .g1, for: .unknownRoute, "An unknown path or method does not crash the server.",
            detects: .unknownRouteUnhandled
        ) {
            for change in [
                Change.edit(.path, .append("/x/y")), .edit(.method, .text("PATCH")), .edit(.path, .text("//")),
            ] { Request(alice, change).either() }
            Request(alice).control()
        }.needing(.protocolWire),
        Check(
            "input/http/invalid", .g1, for: .invalidHTTP, "Invalid HTTP is refused, or ends the connection.",
            detects: .invalidHttpUnhandled
        ) {
            Enrol(alice).refused(
                each: [
                    .header("Content-Length", "many"), .header("Content-Length", "-1"),
                    .bytes(.text("\u{1}\u{2} no http\r\n\r\n")),
                ], orClosed: true)
        }.needing(.protocolWire),

        Check(
            "attestation/truncated", .g1, for: .malformedAttestation, "An attestation that is cut short is refused.",
            detects: .shortInputUnhandled,
            vector: "malformed-cbor"
        ) {
            Enrol(alice).refused(each: cuts(.object, -1, 1000, 30, 1, 0))
        },
        Check(
            "attestation/hostile-cbor", .g1, for: .malformedAttestation,
            "Huge declared lengths and deep nesting are refused.",
            detects: .shortInputUnhandled, vector: "malformed-cbor"
        ) {
            Enrol(alice).refused(each: hostileCBOR)
        },
        Check(
            "attestation/oversized-member", .g1, for: .overlongMember,
            "A member that declares billions of items or bytes is refused.",
            detects: .shortInputUnhandled, vector: "malformed-cbor"
        ) {
            Enrol(alice).refused(each: ["x5c", "attStmt", "receipt", "authData"].map { .setting(.oversized, $0) })
        },
        Check(
            "attestation/missing-member", .g1, for: .badAttestationMember,
            "An attestation without one of its members is refused.",
            detects: .shortInputUnhandled, vector: "malformed-object"
        ) {
            Enrol(alice).refused(each: ["authData", "attStmt", "x5c"].map { .setting(.without, $0) })
        },
        Check(
            "attestation/wrong-type", .g1, for: .badAttestationMember,
            "An attestation, or a member, of another CBOR type is refused.",
            detects: .shortInputUnhandled, vector: "malformed-object"
        ) {
            Enrol(alice).refused(
                each: ["authData", "attStmt", "x5c"].map { .setting(.retyped, $0) } + [
                    .setting(.chain, "number,number"), .part(.object, .replace([0x80])),
                    .part(.object, .replace([0xf6])),
                ])
        },
        Check(
            "attestation/empty-x5c", .g1, for: .emptyChain, "An empty x5c is refused.", detects: .shortInputUnhandled,
            vector: "chain-too-short"
        ) {
            Enrol(alice, .setting(.chain, "")).refused()
        },
        Check(
            "attestation/not-a-certificate", .g1, for: .notACertificate,
            "A certificate that cannot be parsed is refused.",
            detects: .shortInputUnhandled, vector: "malformed-certificate"
        ) {
            Enrol(alice).refused(each: cuts(.leaf, 200, 0) + cuts(.intermediate, 200))
        },
        Check(
            "attestation/short-auth-data", .g1, for: .shortAuthData,
            "authData that ends at or inside any field is refused, though its nonce is right.",
            detects: .shortInputUnhandled, vector: "malformed-auth-data"
        ) {
            Enrol(alice).refused(
                each: cuts(.authData, 0, 32, 33, 36, 37, 53, 54, 55, 86) + [
                    .part(.credentialLength, .replace([0xff, 0xff]))
                ])
        },
        Check(
            "assertion/truncated", .g1, for: .malformedAssertion, "An assertion that is cut short is refused.",
            detects: .shortInputUnhandled,
            vector: "malformed-cbor"
        ) {
            Request(alice).refused(each: cuts(.object, -1, 50, 1))
        },
        Check(
            "assertion/hostile-cbor", .g1, for: .malformedAssertion,
            "Huge declared lengths and deep nesting are refused.",
            detects: .shortInputUnhandled, vector: "malformed-cbor"
        ) {
            Request(alice).refused(each: hostileCBOR, orClosed: true)
        },
        Check(
            "assertion/oversized-member", .g1, for: .overlongMember,
            "A member that declares billions of bytes is refused.",
            detects: .shortInputUnhandled, vector: "malformed-cbor"
        ) {
            Request(alice).refused(each: ["signature", "authenticatorData"].map { .setting(.oversized, $0) })
        },
        Check(
            "assertion/bad-member", .g1, for: .badAssertionMember,
            "An assertion whose signature or authenticatorData is missing, or is not bytes, is refused.",
            detects: .shortInputUnhandled, vector: "malformed-object"
        ) {
            Request(alice).refused(
                each: ["signature", "authenticatorData"].flatMap { [.setting(.without, $0), .setting(.retyped, $0)] }
                    + [.part(.object, .replace([0xf6]))])
        },
        Check(
            "assertion/short-auth-data", .g1, for: .shortAuthData,
            "authenticatorData that ends early is refused, though it is rightly signed.", detects: .shortInputUnhandled,
            vector: "malformed-auth-data"
        ) {
            Request(alice, .counter(0x0101_0101)).refused(each: cuts(.authData, 0, 32, 33, 36))
        },

        Check(
            "limits/body-too-large", .g4, for: .bodyTooLarge,
            "A body one byte over the limit is refused, on every route.",
            detects: .bodyUnlimited
        ) {
            Enrol(alice, .padded("{past-body-limit}")).refused()
            for route in Request.toEachOperation(alice) { route.refused(each: [.padded("{past-body-limit}")]) }
        }.needing(.protocolWire),
        Check(
            "limits/room-body-too-large", .g4, for: .bodyTooLarge,
            "A room's registration one byte over the limit is refused.",
            detects: .bodyUnlimited
        ) {
            RegisterRoom(room, .padded("{past-body-limit}")).refused()
        }.needing(.protocolWire),
        Check(
            "limits/chunked-body-too-large", .g4, for: .chunkedBodyTooLarge,
            "The limit also holds for a body that declares no length.",
            detects: .chunkedBodyUnlimited
        ) {
            Request(alice, .padded("{past-body-limit}")).with(.framing(.chunked)).refused()
        }.needing(.protocolWire),
        Check(
            "limits/body-counted-in-bytes", .g4, for: .bodyTooLarge, "The limit counts bytes, not characters.",
            detects: .bodyLimitInCharacters
        ) {
            let request = Request(alice).with(.member("note", "{é*100}"))
            request
            request.refused(each: [.padded("{past-body-limit}")])
        }.needing(.protocolWire),
        Check(
            "limits/body-at-limit", .g4, for: .bodyAtLimit, "A body of exactly the limit is accepted.",
            detects: .bodyLimitTooLow
        ) {
            Enrol(alice, .padded("{body-limit}")).accepted()
            Request(alice, .padded("{body-limit}")).accepted()
        }.needing(.protocolWire),

        Check(
            "leaks/game-secret", .g5, "No reply about a game holds its secret.", detects: .conflictRevealsSecret,
            .acceptanceRevealsSecret,
            .refusalRevealsSecret
        ) {
            RegisterGame(alice, game)
            RegisterGame(bob, game, .otherSecret).discreet()
            for change in [Change.otherSecret, .omit(.mac), .framing(.respaced)] {
                Publish(bob, to: home, in: game, change).discreet()
            }
        },
        Check(
            "leaks/room-secret", .g5, "No reply about a room holds its secret.", detects: .conflictRevealsSecret,
            .acceptanceRevealsSecret,
            .refusalRevealsSecret
        ) {
            RegisterRoom(room)
            RegisterRoom(room, .otherSecret).discreet()
            Connect(alice, to: room, .otherSecret).discreet()
            Connect(alice, to: room).discreet()
        },
        Check(
            "leaks/device-token", .g5, for: .tokenInErrorReply,
            "No reply holds another install's device token, even when its push fails.",
            detects: .publishRevealsTokens, .registrationRevealsTokens
        ) {
            Register(bob, home, in: game)
            Publish(alice, to: home, in: game).discreet()
            Register(alice, home, in: game).discreet()
            Step.apns(answers: .error(.badDeviceToken), for: bob)
            Publish(alice, to: home, in: game).discreet()
            Unregister(alice, home, in: game).discreet()
        }.inAnyScope,
    ]
}
