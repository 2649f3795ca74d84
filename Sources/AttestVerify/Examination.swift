import AttestCoding

/// Every step of one verification. It goes on after a failed step for as long as there is something to read.
package struct Examination: Sendable {
    package struct Step: Sendable {
        package let title: String
        package let reason: Reason
        package let passed: Bool
        package let expected: Bytes
        package let actual: Bytes

        package var refusal: Refusal {
            Refusal(reason, "\(title): expected \(Step.show(expected)), found \(Step.show(actual))")
        }

        /// Text as it is, and other bytes in hex.
        package static func show(_ value: Bytes) -> String {
            let text = value.prefix { $0 != 0 }
            guard text.count > value.count / 2, text.allSatisfy({ (32...126).contains($0) }),
                value.dropFirst(text.count).allSatisfy({ $0 == 0 })
            else {
                return value.isEmpty ? "nothing" : value.hex.shortened(to: 130)
            }
            return text.text.shortened(to: 200) + String(repeating: "\\0", count: value.count - text.count)
        }
    }

    package private(set) var steps: [Step] = []
    package var authData: AuthenticatorData?
    package var leaf: CertificateFields?
    package var receipt = Bytes()
    package var signature = Bytes()
    /// Whether the object has a form that no device sends, but that breaks no rule.
    package var isUnusual = false
    /// Whether the chain's one flaw is that a root signed the leaf itself.
    package var skipsIssuer = false

    package var refusal: Refusal? { steps.first { !$0.passed }?.refusal }

    mutating func compare(_ title: String, _ reason: Reason, expected: Bytes, actual: Bytes) {
        steps.append(Step(title: title, reason: reason, passed: expected == actual, expected: expected, actual: actual))
    }

    mutating func check(_ title: String, _ reason: Reason, _ passed: Bool, expected: String, actual: String) {
        steps.append(Step(title: title, reason: reason, passed: passed, expected: expected.bytes, actual: actual.bytes))
    }

    /// Runs the steps. A refusal that is thrown means that nothing more can be read.
    static func of(_ body: (inout Examination) throws -> Void) -> Examination {
        var examination = Examination()
        do {
            try body(&examination)
        } catch {
            let refusal = error as? Refusal ?? Refusal(.malformedObject, "\(error)")
            examination.check(
                "structure", refusal.reason, false, expected: "a well-formed object", actual: "that " + refusal.detail)
        }
        return examination
    }

    /// Reads the outer map of an attestation or assertion, whose keys a device sends in this order.
    mutating func outerMap(_ bytes: Bytes, keys: [String]) throws -> CBOR {
        guard !bytes.isEmpty else { throw Refusal(.malformedCBOR, "the object is empty, or truncated to nothing") }
        // The reader is bounded, so it goes first: what it finds says more than the size does.
        var reader = CBORReader(bytes[...])
        let object: CBOR
        do { object = try reader.read() } catch { throw Refusal(.malformedCBOR, error.description) }
        guard bytes.count <= Verifier.maximumSize else {
            throw Refusal(.tooLarge, "it is over \(Verifier.maximumSize >> 10) KiB")
        }
        guard let entries = object.entries else { throw Refusal(.malformedObject, "the CBOR is not a map") }
        check(
            "bytes after the object", .trailingBytes, reader.rest.isEmpty, expected: "0",
            actual: String(reader.rest.count))
        check(
            "map keys", .repeatedKey, !reader.sawRepeatedKey, expected: "each once",
            actual: reader.sawRepeatedKey ? "one twice" : "each once")
        if !reader.sawRepeatedKey {
            isUnusual =
                entries.map(\.key) != keys.map(CBOR.text) || object.serialized() != bytes.dropLast(reader.rest.count)
        }
        return object
    }
}

extension CBOR {
    func requiredBytes(_ key: String) throws -> Bytes {
        guard let bytes = self[.text(key)]?.byteString else {
            throw Refusal(.malformedObject, "\(key) is missing, or is not a byte string")
        }
        return bytes
    }
}
