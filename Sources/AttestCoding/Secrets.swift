/// Values that no report may show.
package struct Secrets: Sendable {
    /// Stands in for a secret. It is refused on a command line.
    package static let placeholder = "<hidden>"
    /// A shorter value turns up by chance, and hiding it would both garble the text and give the value away.
    private static let minimumLength = 4

    package private(set) var values: [Bytes] = []

    package init(_ values: [Bytes] = []) { add(values) }

    package mutating func add(_ more: [Bytes]) {
        for value in more where value.count >= Self.minimumLength && !values.contains(value) { values.append(value) }
    }

    package func adding(_ more: [Bytes]) -> Secrets {
        var all = self
        all.add(more)
        return all
    }

    /// Bounds the memory of a long run. The oldest are likely to be used throughout, and the newest to be in a log.
    package mutating func keep(oldest: Int, newest: Int) {
        if values.count > oldest + newest { values.removeSubrange(oldest..<values.count - newest) }
    }

    package func occur(in bytes: Bytes) -> Bool { values.contains { bytes.find($0) != nil } }

    /// Replaces each secret, as it is and as a request or a server may spell it.
    package func hiding(in text: String) -> String { hiding(inEach: [text])[0] }

    /// The same for several texts. Working out the spellings takes longer than looking for them.
    package func hiding(inEach texts: [String]) -> [String] {
        let longest = texts.map(\.utf8.count).max() ?? 0
        let spellings = values.flatMap { Self.spellings(of: $0, forTextOf: longest) }
        return texts.map { text in
            let bytes = text.bytes
            let found = spellings.filter { bytes.find($0) != nil }
            // The longest goes first, in case one secret is a part of another.
            return found.sorted { $0.count > $1.count }.reduce(text) {
                $0.substituting($1.text, with: Self.placeholder)
            }
        }
    }

    private static func spellings(of value: Bytes, forTextOf length: Int) -> [Bytes] {
        let lines = value.isUTF8 ? value.split { $0.isOne(of: "\r\n") }.map(\.text.trimmed) : []
        // No encoding is shorter than its value.
        let texts = lines + (value.count <= length ? encodings(of: value) : [])
        return texts.map(\.bytes).filter { $0.count >= minimumLength }
    }

    private static func encodings(of value: Bytes) -> [String] {
        func inJSON(_ text: String) -> String { JSON.string(text).compact.dropFirst().dropLast().text }
        let escaped = value.percentEncoded.text
        let quoted = inJSON(value.text)
        return [
            value.text, escaped, escaped.substituting("%20", with: "+"),
            quoted, inJSON(quoted), quoted.substituting("/", with: "\\/"),
            value.base64, value.base64.bytes.percentEncoded.text, value.base64url, value.hex, value.hex.uppercased(),
        ]
    }
}

extension Secrets {
    /// A value under a name that holds one of these is a credential, whatever it looks like.
    private static let tellingNames = ["token", "secret", "session", "ticket", "password", "credential", "jwt", "key"]

    /// What may be a credential in a server's text: a long random-looking word, or a JSON value with a telling name.
    package static func suspects(in text: Bytes) -> [Bytes] {
        let words = text.split { !$0.isAlphanumeric && !$0.isOne(of: "+/_-.~%") }.filter(looksRandom)
        let named = (try? JSON(parsing: text.withoutByteOrderMark)).map { namedValues(in: $0, isNamed: false) }
        // A reply of a million words must not take a million searches.
        return Array(((named ?? []) + words.map(Array.init)).prefix(500))
    }

    private static func namedValues(in json: JSON, isNamed: Bool) -> [Bytes] {
        switch json {
        case .string(let text), .number(let text): isNamed && !text.contains(" ") ? [text.bytes] : []
        case .array(let items): items.flatMap { namedValues(in: $0, isNamed: isNamed) }
        case .object(let members):
            members.flatMap { member in
                namedValues(in: member.value, isNamed: tellingNames.contains(where: member.key.lowercased().contains))
            }
        case .null, .bool: []
        }
    }

    /// Prose and names seldom go from a letter to a digit and back, or to a capital after every few letters.
    private static func looksRandom(_ word: ArraySlice<UInt8>) -> Bool {
        guard word.count >= 16 else { return false }
        let pairs = zip(word, word.dropFirst()).filter { $0.isAlphanumeric && $1.isAlphanumeric }
        let digitTurns = pairs.count { $0.isDigit != $1.isDigit }
        let caseTurns = pairs.count { $0 >= UInt8(ascii: "a") && $1.isLetter && $1 < UInt8(ascii: "a") }
        return digitTurns >= 2 || (digitTurns + caseTurns) * 6 >= word.count || word.allSatisfy(\.isDigit)
    }
}
