/// Finds what stands in a secret's place in any text: after a telling name, after `Bearer`, and before a URL's `@`.
///
/// It reads no format whole, so it works alike on JSON, JSON inside a string, forms, URLs, logs and shell commands,
/// and on one that is cut short.
struct SecretPlaces {
    private static let longestName = 64
    private static let schemes = ["bearer", "basic", "token"]
    private static let emptyValues = ["true", "false", "null", "undefined", "None", Secrets.placeholder]

    private let text: Bytes
    private(set) var ranges: [Range<Int>] = []

    init(in text: Bytes) {
        self.text = text
        var index = 0
        while index < text.count {
            let found = place(at: index)
            if let found, !found.isEmpty { ranges.append(found) }
            index = max(index + 1, found?.upperBound ?? 0)
        }
    }

    /// In a command, an option's value may also follow a space. In prose, that would be the next word.
    var afterOptions: [Range<Int>] {
        let words = text.split(whereSeparator: \.isSpace)
        return zip(words, words.dropFirst()).compactMap { option, next in
            let isTelling =
                option.starts(with: "--".utf8) && !option.contains(UInt8(ascii: "=")) && FieldName(option).isTelling
            let value = string(at: next.startIndex) ?? next.indices
            return isTelling && next.first?.isOne(of: "-&|;<>") == false && !isEmptyValue(text[value].text)
                ? value : nil
        }
    }

    private func place(at index: Int) -> Range<Int>? {
        switch text[index] {
        case UInt8(ascii: ":"): password(inURLAt: index) ?? value(after: index..<index + 1)
        case UInt8(ascii: "="): value(after: index..<index + (has("=>", at: index) ? 2 : 1))
        case UInt8(ascii: "%") where has("%3D", at: index): value(after: index..<index + 3)
        case UInt8(ascii: "B") where has("Bearer ", at: index): bearer(at: index + 7)
        default: nil
        }
    }

    private func has(_ wanted: String, at index: Int) -> Bool { text[index...].starts(with: wanted.utf8) }

    private func skipping(from index: Int, while isSkipped: (UInt8) -> Bool) -> Int {
        text[index...].firstIndex { !isSkipped($0) } ?? text.count
    }

    private func endOfWord(at index: Int) -> Int {
        skipping(from: index) { !$0.isSpace && !$0.isOne(of: "&,;})\"'\\") }
    }

    private func bearer(at start: Int) -> Range<Int>? {
        let word = start..<endOfWord(at: start)
        return word.count >= 16 || text[word].contains(where: \.isDigit) ? word : nil
    }

    private func password(inURLAt colon: Int) -> Range<Int>? {
        let start = skipping(from: colon + 1) { $0.isOne(of: "/\\") }
        guard text[colon..<start].count(where: { $0.isOne(of: "/") }) == 2 else { return nil }
        let url = text[start...].prefix(512).prefix { !$0.isSpace && !$0.isOne(of: "\"'") }
        let authority = url.prefix { !$0.isOne(of: "/?#") }
        let separator = authority.firstIndex(of: UInt8(ascii: ":"))
        // A password may hold a slash that nobody escaped, but a port is no password.
        let hasPort =
            authority.last?.isOne(of: "]") == true
            || authority.reversed().drop(while: \.isDigit).first == UInt8(ascii: ":")
        let mayHoldSlash = separator != nil && !hasPort
        let at =
            authority.lastIndex(of: UInt8(ascii: "@")) ?? (mayHoldSlash ? url.firstIndex(of: UInt8(ascii: "@")) : nil)
        return at.map { at in (separator.flatMap { $0 < at ? $0 + 1 : nil } ?? start)..<at }
    }

    private func value(after separator: Range<Int>) -> Range<Int>? {
        let before = text[..<separator.lowerBound].suffix(Self.longestName).reversed().drop { $0 == 32 }
        let isQuoted = before.first?.isOne(of: "\"'") == true
        let letters = before.drop { $0.isOne(of: "\"'\\") }.prefix {
            $0.isAlphanumeric || $0.isOne(of: "_-.[]%") || (isQuoted && $0 == 32)
        }
        guard letters.count >= 3, case let name = FieldName(letters.reversed()), name.isTelling else { return nil }

        let isAssignment = !has(":", at: separator.lowerBound)
        // In `a= b`, nothing is assigned.
        let isTight = isAssignment && text[separator.lowerBound - 1] != 32 && separator.count != 2
        let start =
            isTight
            ? separator.upperBound : skipping(from: separator.upperBound) { $0.isSpace && (isQuoted || $0 == 32) }
        guard start < text.count else { return nil }
        let found: Range<Int>
        if let string = string(at: start) {
            found = string
        } else if text[start].isOne(of: "[{") {
            found = start..<endOfBrackets(at: start)
        } else if isQuoted || isAssignment || !name.mayBeProse {
            found = start..<endOfBareValue(at: start, fillsLine: name.takesWholeLine && !isQuoted && !isAssignment)
        } else {
            return nil
        }
        return isEmptyValue(text[found].text) ? nil : found
    }

    /// Whether it only stands for a value, as a shell's variable does, or for none.
    private func isEmptyValue(_ value: String) -> Bool {
        let isVariable =
            value.hasPrefix("$")
            && value.utf8.allSatisfy { $0.isOne(of: "${}_") || $0.isDigit || (65...90).contains($0) }
        return isVariable || Self.emptyValues.contains(value)
    }

    private func endOfBareValue(at start: Int, fillsLine: Bool) -> Int {
        guard !fillsLine else { return skipping(from: start) { !$0.isOne(of: "\r\n\"'") } }
        // Hiding only a part of a shell's `$(…)` would leave a command that cannot be run.
        if has("$(", at: start), let close = text[start...].prefix(512).firstIndex(of: UInt8(ascii: ")")) {
            return close + 1
        }
        let end = endOfWord(at: start)
        let isScheme = Self.schemes.contains(text[start..<end].text.lowercased()) && has(" ", at: end)
        return isScheme ? endOfWord(at: end + 1) : end
    }

    /// The inside of a quoted string. Each level of nesting in another string adds backslashes to its quotes.
    private func string(at start: Int) -> Range<Int>? {
        let opening = skipping(from: start) { $0 == UInt8(ascii: "\\") }
        guard opening < text.count, text[opening].isOne(of: "\"'") else { return nil }
        let escapes = opening - start
        var backslashes = 0
        for index in (opening + 1)..<text.count {
            if text[index] == text[opening], backslashes % (2 * escapes + 2) == escapes {
                return (opening + 1)..<(index - escapes)
            }
            backslashes = text[index] == UInt8(ascii: "\\") ? backslashes + 1 : 0
        }
        return (opening + 1)..<text.count
    }

    private func endOfBrackets(at start: Int) -> Int {
        var depth = 0
        var index = start
        while index < text.count {
            if let string = string(at: index) {
                index = skipping(from: string.upperBound) { $0 == UInt8(ascii: "\\") }
            } else if text[index].isOne(of: "[{") {
                depth += 1
            } else if text[index].isOne(of: "]}") {
                depth -= 1
                if depth == 0 { return index + 1 }
            } else if text[index] == UInt8(ascii: "\\") {
                index = skipping(from: index) { $0 == UInt8(ascii: "\\") } - 1
            }
            index += 1
        }
        return text.count
    }
}
