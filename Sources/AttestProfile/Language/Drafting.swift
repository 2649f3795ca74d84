import AttestCoding

// For the commands that write a profile.

extension String {
    /// The letters and digits of these words, in camel case: a name for a route or a value.
    package init(identifier words: [String]) {
        let parts = words.flatMap { $0.bytes.split { !$0.isAlphanumeric } }
        let joined =
            parts.prefix(1).map(\.text) + parts.dropFirst().map { $0.prefix(1).text.uppercased() + $0.dropFirst().text }
        self.init(joined.joined().prefix(56))
    }

    /// As the key of an object in JSON5.
    package var asKey: String {
        let isBare = utf8.first?.isLetter == true && utf8.allSatisfy { $0.isAlphanumeric || $0.isOne(of: "_") }
        return isBare ? self : JSON.string(self).spelling
    }
}

extension JSON {
    /// On one line of JSON5, as a person would write it.
    package var spelling: String {
        if let items = array { return "[" + items.map(\.spelling).joined(separator: ", ") + "]" }
        guard let members, !members.isEmpty else { return inertLine.text }
        return "{ " + members.map { "\($0.key.asKey): \($0.value.spelling)" }.joined(separator: ", ") + " }"
    }
}
