/// Values that no report may show, wherever they turn up.
package struct Secrets: Sendable {
    /// Stands in for a secret. It is refused on a command line.
    package static let placeholder = "<hidden>"
    /// A shorter value turns up by chance, and hiding it would both garble the text and give the value away.
    private static let minimumLength = 4
    /// The same for a value that is taken for a secret only because of where it once stood.
    private static let minimumInferredLength = 8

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

    /// What stands in a secret's place in this text, and so is one wherever it is echoed.
    package static func inferred(from text: Bytes) -> [Bytes] {
        SecretPlaces(in: text).ranges.flatMap { range in
            text[range].split { $0.isSpace || $0.isOne(of: ";,=\"") }.filter { $0.count >= minimumInferredLength }
        }.map(Array.init)
    }

    /// Each value as it is, and as a request or a server may spell it.
    var spellings: [Bytes] {
        values.flatMap { value in
            let lines = value.isUTF8 ? value.split { $0.isOne(of: "\r\n") }.map(\.text.trimmed) : []
            return Set(lines + Self.encodings(of: value)).map(\.bytes).filter { $0.count >= Self.minimumLength }
        }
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
