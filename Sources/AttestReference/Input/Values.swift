import AttestCoding
import AttestCrypto
import AttestFaults

/// The faults that one use of timestamps can have.
struct TimestampFaults {
    let unchecked, futureAccepted, doubled, narrow, nanAccepted, parsedLoosely: Fault
}

/// The faults that one use of MACs can have.
struct MACFaults {
    let unchecked, missingSkips, prefixCompared: Fault
    let caseFolded: Fault?
}

extension Service {
    var wrongType: Rejection { Rejection(has(.wrongTypeUnhandled) ? 500 : 400, "wrong-type") }

    /// Whether a parameter or a member may come twice. The last then counts.
    var allowsRepeats: Bool { isLenient || has(.valueReadTwice) }

    func text(_ value: JSON) throws -> String {
        guard let text = value.string ?? (has(.listCoercedToText) ? value.array?.first?.string : nil) else {
            throw wrongType
        }
        return text
    }

    /// G3.
    func identifier(_ text: String?) throws -> String {
        guard let text else { throw Rejection(has(.missingFieldUnhandled) ? 500 : 400, "missing-field") }
        let bytes = text.bytes.dropLast(has(.identifierMayEndInNewline) && text.utf8.last == 10 ? 1 : 0)
        var isValid = (1...128).contains(bytes.count) && bytes.allSatisfy { $0.isAlphanumeric || $0.isOne(of: "_-") }
        if has(.identifiersTooNarrow) { isValid = (4...64).contains(bytes.count) && bytes.allSatisfy(\.isAlphanumeric) }
        try require(isValid || has(.identifiersUnchecked), 400, "malformed-identifier")
        try require(!(has(.objectAsMap) && Self.objectMembers.contains(text)), 409, "taken")
        return text
    }

    static let objectMembers = ["__proto__", "constructor", "toString", "hasOwnProperty"]

    /// What languages write for a value that is missing.
    static let wordsForNothing = ["", "undefined", "null", "None"]

    /// What a faulty server puts between the parts of a compound key, which a sound one keeps apart.
    var joint: String? {
        has(.keysJoinedBare) ? "" : has(.keysJoinedWithDash) ? "-" : has(.joinedKeysCollide) ? "_" : nil
    }

    /// An identifier as the database keeps it: whole, and with its case (G2).
    func stored(_ identifier: String) -> String {
        has(.identifiersCaseFolded)
            ? identifier.lowercased() : has(.identifiersTruncated) ? String(identifier.prefix(64)) : identifier
    }

    func decode(_ text: String, as encoding: ByteEncoding) throws -> Bytes {
        guard
            let bytes = isLenient || has(.installKeyedBySpelling)
                ? encoding.decode(text.bytes) : encoding.decodeCanonical(text.bytes)
        else {
            throw Rejection(has(.decodingErrorUnhandled) ? 500 : 400, "malformed-encoding")
        }
        return bytes
    }

    /// The name under which a key is stored: the same for every spelling of its ID.
    func installName(_ keyID: String) throws -> String {
        has(.installKeyedBySpelling) ? keyID : try decode(keyID, as: .base64).base64
    }

    /// S6 and R5. Returns the time for which the request's nonce must be kept.
    func freshTimestamp(_ text: String, _ faults: TimestampFaults) throws -> Double {
        if has(faults.unchecked) { return now }
        let digits = has(faults.parsedLoosely) ? text.bytes.prefix(while: \.isDigit).text : text
        guard digits.isDigits, isLenient || !digits.hasPrefix("0") || digits == "0", let seconds = Double(digits) else {
            try require(has(faults.nanAccepted), 400, "malformed-timestamp")
            return now
        }
        let window = settings.maxSkew * (has(faults.doubled) ? 2 : has(faults.narrow) ? 0.25 : 1) + (isLenient ? 2 : 0)
        let lead = window - settings.maxSkew + settings.maxFuture
        let age = now.rounded(.down) - seconds
        try require(age <= window && (-age <= lead || has(faults.futureAccepted)), 401, .staleTimestamp)
        return seconds
    }

    /// P2, R3 and M1: whether the whole MAC is right.
    func isRight(_ given: String?, key: Bytes, message: Bytes, as encoding: ByteEncoding, _ faults: MACFaults) throws
        -> Bool
    {
        if has(faults.unchecked) || (has(faults.missingSkips) && given?.isEmpty != false) { return true }
        guard var text = given?.bytes else { return false }
        if isLenient, let bytes = encoding.decode(text) { text = encoding.encode(bytes) }
        let expected = encoding.encode(Digest.sha256.hmac(key: key, message))
        try require(text.count == expected.count || !has(.macLengthUnhandled), 500, "internal-error")
        if has(faults.prefixCompared) { return expected.starts(with: text.prefix(16)) }
        if faults.caseFolded.map(has) == true { return text.text.lowercased() == expected.text.lowercased() }
        return constantTimeEqual(text, expected)
    }
}
