/// The name of a header, a field or a variable, in any of the usual spellings.
package struct FieldName {
    /// These tell of a secret anywhere in a name.
    private static let stems = [
        "token", "secret", "session", "sessid", "ticket", "passw", "passphrase", "credential", "jwt", "cookie",
        "authorization", "apikey", "accesskey", "privatekey",
    ]
    /// These do so only as a whole word.
    private static let tellingWords: Set = [
        "key", "keys", "auth", "pass", "passcode", "pw", "pwd", "sid", "dsn", "bearer", "otp",
    ]
    /// A name that ends in one of these says something about a secret, and does not hold it.
    private static let describingWords: Set = [
        "type", "file", "path", "dir", "sock", "url", "count", "length", "ttl", "seconds", "expires", "at",
    ]

    private let words: [String]

    package init(_ name: some Collection<UInt8>) {
        var words: [Bytes] = [[]]
        var previous: UInt8 = 0
        for byte in name {
            let startsHump = byte.isLetter && byte < UInt8(ascii: "a") && previous >= UInt8(ascii: "a")
            if !byte.isLetter || startsHump { words.append([]) }
            if byte.isLetter { words[words.count - 1].append(byte | 32) }
            previous = byte
        }
        self.words = words.filter { !$0.isEmpty }.map(\.text)
    }

    /// Whether its value is a secret, whatever that looks like.
    package var isTelling: Bool {
        guard let last = words.last, !Self.describingWords.contains(last) else { return false }
        let whole = words.joined().bytes
        if Self.stems.contains(where: { whole.find($0.bytes) != nil }) { return true }
        let isPublic =
            last == "id" || words.contains("public") || words.contains("socket") || words.contains("websocket")
        return !isPublic && words.contains(where: Self.tellingWords.contains)
    }

    /// Whether its value, which may have spaces, fills the rest of its line.
    var takesWholeLine: Bool { ["authorization", "cookie", "password"].contains(words.last) }

    /// A plain word before a colon is more often prose, as in "invalid token: expired".
    var mayBeProse: Bool { words.count == 1 && !takesWholeLine }
}
