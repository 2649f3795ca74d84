import AttestCoding
import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

/// A request as the model sees it: its values, and how it deviates. It never reads the wire, so it fits any profile.
final class SeenRequest {
    let exchange: Exchange
    private let testbed: Testbed
    let now: Int

    init(_ exchange: Exchange, testbed: Testbed) {
        self.exchange = exchange
        self.testbed = testbed
        now = testbed.serverTime(for: exchange.sent.step.action)
    }

    var sent: Sent { exchange.sent }
    var step: Step { sent.step }
    var route: Route { sent.route }
    var usage: Usage { route.usage }
    var config: Config { testbed.config }
    /// How near to a window's edge a time is left open.
    var slack: Int { testbed.facts.margin - 1 }
    var isAccepted: Bool { exchange.outcome == .accepted }
    /// Whether this server may refuse the request for who holds its address.
    var mayRefuseAddress: Bool { testbed.facts.habits.mayRefuseAddress(in: route.action) }

    /// Whether it may refuse the request since its role has been taken before.
    var mayRefuseRole: Bool { testbed.facts.habits.isSingleUse(route) }

    /// A route of the user's own keeps none, whatever its profile extends.
    func keeps(_ convention: Convention) -> Bool { config.profile.keeps(convention) && !route.action.isOwnRoute }

    subscript(field: Field) -> Bytes? { exchange.value(field) }

    /// Whether the request has this value, and the server was not shown to ignore it.
    func counts(_ field: Field) -> Bool { usage.uses(field) && !testbed.facts.ignores(field, in: route) }

    /// The deviceID, if the server ever sees one.
    var device: Bytes? { counts(.deviceID) ? self[.deviceID] : nil }

    func has(_ verb: FieldChange.Verb, _ field: Field) -> Bool { step.changes.has(verb, field) }

    /// Whether a deviation of this kind really changed something.
    func changed(_ verb: FieldChange.Verb, _ field: Field? = nil) -> Bool {
        sent.applied.contains { $0.verb == verb && (field == nil || $0.field == field) }
    }

    /// A nonce that no step names cannot come again, unless the whole request does.
    var mayShareNonce: Bool { (step.values[.nonce] != nil || step.label != nil) && counts(.nonce) }

    /// Whether other plays use the same value, so that its past on the server is unknown.
    func isLiteral(_ field: Field) -> Bool { step.values[field].map(Cast.isLiteral) == true }

    /// Whether some decoder could read a field's changed text as the true bytes, as section 10 allows.
    func isRespelling(_ field: Field, of bytes: Bytes?) -> Bool {
        guard let text = sent.encodedText(of: field),
            let encoding = usage.encodings[field.rawValue]
        else { return false }
        let isDigit: (UInt8) -> Bool =
            encoding == .hex ? { $0.hexValue != nil } : { $0.isAlphanumeric || $0.isOne(of: "+/-_") }
        return [text.filter(isDigit), Array(text.prefix(while: isDigit))].contains {
            encoding.decode($0) == bytes || encoding.decode($0.dropLast()) == bytes
        }
    }
}

/// Section 1's identifier.
func isIdentifier(_ bytes: Bytes) -> Bool {
    (1...128).contains(bytes.count) && bytes.allSatisfy { $0.isAlphanumeric || $0 == 45 || $0 == 95 }
}
