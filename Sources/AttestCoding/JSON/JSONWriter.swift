extension JSON {
    /// With no white space.
    package var compact: Bytes {
        var output = Bytes()
        write(to: &output, depth: nil)
        return output
    }

    /// The same value on one line that can do nothing to a terminal or a CI runner.
    package var inertLine: Bytes {
        compact.text.escapingActiveCharacters { $0.utf16.map { "\\u" + Bytes(bigEndian: $0, count: 2).hex }.joined() }
            .bytes
    }

    /// Indented, with a final line end.
    package var pretty: Bytes {
        var output = Bytes()
        write(to: &output, depth: 0)
        return output + [10]
    }

    private func write(to output: inout Bytes, depth: Int?) {
        switch self {
        case .null: output += "null".utf8
        case .bool(let value): output += String(value).utf8
        case .number(let text): output += text.utf8
        case .string(let text): JSON.write(text, to: &output)
        case .array(let items): JSON.write(items.map { (nil, $0) }, between: (91, 93), to: &output, depth: depth)
        case .object(let members):
            JSON.write(members.map { ($0.key, $0.value) }, between: (123, 125), to: &output, depth: depth)
        }
    }

    private static func write(
        _ entries: [(String?, JSON)], between brackets: (UInt8, UInt8), to output: inout Bytes, depth: Int?
    ) {
        output.append(brackets.0)
        for (index, (key, value)) in entries.enumerated() {
            if index > 0 { output.append(44) }
            if let depth { output += [10] + Bytes(repeating: 32, count: depth * 2 + 2) }
            if let key {
                write(key, to: &output)
                output += depth == nil ? [58] : [58, 32]
            }
            value.write(to: &output, depth: depth.map { $0 + 1 })
        }
        if let depth, !entries.isEmpty { output += [10] + Bytes(repeating: 32, count: depth * 2) }
        output.append(brackets.1)
    }

    private static func write(_ text: String, to output: inout Bytes) {
        output.append(34)
        for byte in text.utf8 {
            switch byte {
            case 34, 92: output += [92, byte]
            case 9: output += "\\t".utf8
            case 10: output += "\\n".utf8
            case 13: output += "\\r".utf8
            case ..<32: output += "\\u00\([byte].hex)".utf8
            default: output.append(byte)
            }
        }
        output.append(34)
    }
}
