import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

extension Catalogue {
    /// What parses as JSON and is no message, and what does not parse.
    private static let oddBodies = ["null", "7", "\"x\"", "[]", "{}", "true", "{", ""].map(body)

    private static func body(_ text: String) -> Change { .edit(.body, .text(text)) }

    /// Input that only the code behind a guard reads. The server may take it or leave it, so long as it goes on.
    static let hostileInput: [Check] = [
        Check(
            "input/attestation/every-type", .g1, for: .badAttestationMember,
            "Each CBOR item of a rightly signed attestation, its keys too, may have any type without a crash.",
            detects: .extensionTypeUnhandled
        ) {
            Enrol("sound", .ios27).expecting(.either) { $0.isPremise = true }
            for (number, swap) in ItemSwap.all(in: .attestation).enumerated() {
                Enrol("key \(number)", .ios27, .setting(.item, swap.description)).either()
            }
            Enrol(alice).control()
        },
        Check(
            "input/assertion/every-type", .g1, for: .badAssertionMember,
            "The same holds for each item of an assertion.", detects: .extensionTypeUnhandled
        ) {
            Request(alice, .ios27).expecting(.either) { $0.isPremise = true }
            for swap in ItemSwap.all(in: .assertion) {
                Request(alice, .ios27, .setting(.item, swap.description)).either()
            }
            Request(bob).control()
        },
        Check(
            "input/route/not-an-object", .g1, for: .malformedJSON,
            "A caller who passes a route's guards may send a body that is not a JSON object, without a crash.",
            detects: .jsonErrorUnhandled, onEach: .route(that: "has a JSON body", \.usage.hasJSONBody)
        ) { call in
            for text in ["null", "[]", "7", "{"] { call.again(as: "odd key").with(body(text)).either() }
            call.by(bob).control()
        },
        Check(
            "input/mac/not-ascii", .g1, for: .oddSignature,
            "A MAC that is not ASCII, and has the right length in bytes or in characters, gets an answer below 500.",
            detects: .macLengthUnhandled,
            onEach: RouteChoice(trait: "sends a MAC as text") { profile in
                profile.routes.filter { $0.has(.mac) && $0.usage.encodings["mac"] != nil }
                    .map { Call($0, in: profile, as: profile.guardedStep(to: $0, by: alice)) }
            }
        ) { call in
            for dropped in [1, 2] {
                call.with(.encoded(.mac, .skip(dropped)), .encoded(.mac, .insert(0, "é".bytes))).expecting(.either) {
                    $0.mayClose = true
                }
            }
            call.control()
        },
        Check(
            "input/room/odd-messages", .g1, for: .oddMessage,
            "A socket may send `null`, a scalar or a member of the wrong type, and the room goes on.",
            detects: .nullMessageBreaksRoom
        ) { profile in
            let fields = [Field.text, .authorID, .roomID].filter {
                profile.envelope?.usage.inBody.contains($0.rawValue) == true
            }
            let retyped = fields.flatMap { field in ["null", "7", "{}", "[]"].map { Change.type(field, $0) } }
            for change in oddBodies + retyped {
                Connect(alice, to: room).either()
                Send(alice, "{odd}", change)
            }
            if profile.route(.connect)?.template.hasFirstMessage == true {
                for change in oddBodies { Connect(alice, to: room, change).either() }
            }
            // A server that refuses after the upgrade may listen for errors only on the sockets that it admits.
            if let forgery = profile.route(.connect)?.forgeries.first {
                Connect(bob, to: room, forgery).either()
                Send(bob, "{odd}", .framing(.unmasked))
            }
            Step.waiting(.moment)
            Connect(alice, to: room).either()
            Connect(bob, to: otherRoom).control()
        },
    ]
}
