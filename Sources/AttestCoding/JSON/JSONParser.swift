extension JSON {
    package static let maximumDepth = 64

    /// Parses RFC 8259 JSON or, for files that people write, JSON5.
    package init(parsing bytes: Bytes, json5: Bool = false) throws {
        var parser = JSONParser(bytes: bytes, json5: json5)
        self = try parser.whole()
    }

    /// Parses JSON whose strings may hold bytes that are no text. Python writes each as a lone surrogate, which a Swift
    /// string cannot hold, so it becomes the scalar `escapedBytes` plus that byte.
    package init(parsingEscapedBytes bytes: Bytes, maximumDepth: Int) throws {
        var parser = JSONParser(bytes: bytes, json5: false, maximumDepth: maximumDepth, keepsEscapedBytes: true)
        self = try parser.whole()
    }

    /// The last block of the last private plane.
    package static let escapedBytes: UInt32 = 0x10ff00
}

/// Foundation's decoder forgets the order of keys and accepts invalid JSON, so it can neither sign nor judge.
struct JSONParser {
    let bytes: Bytes
    let json5: Bool
    var maximumDepth = JSON.maximumDepth
    var keepsEscapedBytes = false
    var index = 0

    var next: UInt8? { index < bytes.count ? bytes[index] : nil }

    func error(_ message: String) -> InputError {
        let line = bytes.prefix(index).count { $0 == 10 } + 1
        return InputError("line \(line): \(index < bytes.count ? message : "the text ends too early")")
    }

    mutating func take(_ word: String) -> Bool {
        guard next == word.utf8.first, bytes[index...].starts(with: word.utf8) else { return false }
        index += word.utf8.count
        return true
    }

    mutating func take(while matches: (UInt8) -> Bool) -> ArraySlice<UInt8> {
        let start = index
        while let byte = next, matches(byte) { index += 1 }
        return bytes[start..<index]
    }

    mutating func skipSpace() throws {
        repeat {
            _ = take { $0.isOne(of: " \t\r\n") }
        } while try json5 && skipJSON5Space()
    }

    mutating func whole() throws -> JSON {
        let json = try value(depth: 0)
        try skipSpace()
        guard index == bytes.count else { throw error("text follows the value") }
        return json
    }

    mutating func value(depth: Int) throws -> JSON {
        guard depth < maximumDepth else { throw error("values nest more than \(maximumDepth) deep") }
        try skipSpace()
        if next == 34 || (json5 && next == 39) { return .string(try string()) }
        if take("[") { return .array(try list(until: "]") { try $0.value(depth: depth + 1) }) }
        if take("{") { return .object(try list(until: "}") { try $0.member(depth: depth + 1) }) }
        if take("true") { return .bool(true) }
        if take("false") { return .bool(false) }
        if take("null") { return .null }
        return json5 ? try json5Number() : try number()
    }

    private mutating func list<Item>(until end: String, _ item: (inout JSONParser) throws -> Item) throws -> [Item] {
        var items: [Item] = []
        while true {
            try skipSpace()
            if items.isEmpty || json5, take(end) { return items }
            items.append(try item(&self))
            try skipSpace()
            if take(end) { return items }
            guard take(",") else { throw error("expected ',' or '\(end)'") }
        }
    }

    private mutating func member(depth: Int) throws -> JSON.Member {
        let key: String
        if next == 34 || (json5 && next == 39) {
            key = try string()
        } else {
            key = json5 ? try unquotedKey() : ""
            guard !key.isEmpty else { throw error("expected a key\(hint)") }
        }
        try skipSpace()
        guard take(":") else {
            throw error("expected ':' after '\(key.prefix(40))' (a key with other characters needs quotes)")
        }
        return JSON.Member(key, try value(depth: depth))
    }

    var hint: String {
        if next == 35 { return " (a comment starts with //)" }
        return bytes[index...].starts(with: [0xe2, 0x80]) ? " (use straight quotes)" : ""
    }

    private mutating func number() throws -> JSON {
        let start = index
        _ = take("-")
        let whole = take(while: \.isDigit)
        guard !whole.isEmpty else { throw error("expected a value; text needs quotes\(hint)") }
        var isValid = whole.count == 1 || whole.first != 48
        if take("."), take(while: \.isDigit).isEmpty { isValid = false }
        if take("e") || take("E") {
            _ = take("+") || take("-")
            if take(while: \.isDigit).isEmpty { isValid = false }
        }
        guard isValid else { throw error("a number is malformed") }
        return .number(bytes[start..<index].text)
    }

    private mutating func string() throws -> String {
        let quote = bytes[index]
        index += 1
        var output = Bytes()
        while true {
            output += take { [json5] in $0 != quote && $0 != 92 && ($0 >= 32 || (json5 && !$0.isOne(of: "\r\n"))) }
            guard let byte = next, byte >= 32 else { throw error("a string is not closed on its line") }
            index += 1
            if byte == quote { break }
            output += try escape()
        }
        guard output.allSatisfy({ $0 < 128 }) || output.isUTF8 else { throw error("a string is not UTF-8") }
        return output.text
    }

    private mutating func escape() throws -> Bytes {
        if take("u") {
            var units = [try codeUnit()]
            while take("\\u") { units.append(try codeUnit()) }
            if keepsEscapedBytes {
                units = zip([0] + units, units).flatMap { previous, unit in
                    let isByte = (0xdc80...0xdcff).contains(unit) && !UTF16.isLeadSurrogate(previous)
                    return isByte ? [0xdbff, unit + 0x300] : [unit]
                }
            }
            return String(decoding: units, as: UTF16.self).bytes
        }

        guard let byte = next, let position = #""\/bfnrt"#.bytes.firstIndex(of: byte) else {
            if json5 { return try json5Escape() }
            throw error("unknown escape after a backslash")
        }
        index += 1
        return [[34, 92, 47, 8, 12, 10, 13, 9][position]]
    }

    mutating func codeUnit() throws -> UInt16 {
        guard let pair = ByteEncoding.hex.decode(Array(bytes[index...].prefix(4))), pair.count == 2 else {
            throw error("\\u needs four hex digits")
        }
        index += 4
        return UInt16(pair.bigEndian)
    }
}
