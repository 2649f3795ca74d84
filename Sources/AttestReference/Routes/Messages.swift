import AttestCoding
import AttestFaults

// Section 8.

extension Service {
    private static let macFaults = MACFaults(
        unchecked: .macUnchecked, missingSkips: .missingMacSkipsCheck, prefixCompared: .macPrefixCompared,
        caseFolded: nil)

    func receiveMessage(_ request: Incoming) throws -> JSON {
        guard let key = settings.messageKey else { throw Rejection(404, "no-such-route") }
        guard var text = request.query["msg"]?.bytes else { throw Rejection(400, "missing-field") }
        let nonce = has(.messageNonceMayHoldBar) ? request.query["nonce"] ?? "" : try identifier(request.query["nonce"])
        if has(.messageDecodedTwice) {
            text = text.map { $0 == UInt8(ascii: "+") ? UInt8(ascii: " ") : $0 }.percentDecoded ?? []
        }
        if has(.messageTrimmed) { text = text.text.trimmed.bytes }
        try require(!has(.falsyMessageRefused) || !["", "0"].contains(text.text), 400, "missing-field")
        try require(text.count <= (has(.messageCappedAt255) ? 255 : 1000) || isLenient, 400, "too-large")
        try require(!has(.printableAsciiOnly) || text.allSatisfy { (32...126).contains($0) }, 400, "malformed-message")

        func isSigned(_ text: some Collection<UInt8>, key: String) throws -> Bool {
            try isRight(
                request.query["hmac"], key: key.bytes, message: (nonce + "|").bytes + text, as: .hex, Self.macFaults)
        }
        let isAuthentic =
            try isSigned(text, key: key) || (has(.leakedKeyAccepted) && isSigned(text, key: Fault.leakedSecret))
            || (has(.macStopsAtNul) && isSigned(text.prefix { $0 != 0 }, key: key))
            || (has(.macOverAsciiOnly) && isSigned(text.prefix { $0 < 128 }, key: key))
        let space = NonceSpace(kind: "message", owner: has(.messageNonceKeyedWithText) ? text.text : "")
        if !isAuthentic, has(.messageNonceSpentFirst) { try spend(nonce, in: space, timestamp: nil) }
        try require(isAuthentic, 403, "mac-invalid")

        // With no timestamp, a nonce stays spent for good (M3).
        try require(!isSpent(nonce, in: space) || has(.messageNonceUnchecked), 403, .spentNonce)
        try yield(under: .messageNonceRace)
        try spend(nonce, in: space, timestamp: nil)
        return [:]
    }
}
