import CCBOR

/// A CBOR item. Maps keep their order, and may repeat a key.
package indirect enum CBOR: Hashable, Sendable {
    case unsigned(UInt64)
    /// The number -1 - n.
    case negative(UInt64)
    case bytes(Bytes)
    case text(String)
    case array([CBOR])
    case map([Entry])
    case tagged(UInt64, CBOR)
    /// Bytes that are already encoded: a float, a simple value, or something broken on purpose.
    case encoded(Bytes)

    package struct Entry: Hashable, Sendable {
        package var key: CBOR
        package var value: CBOR

        package init(_ key: CBOR, _ value: CBOR) { (self.key, self.value) = (key, value) }
    }

    /// How lengths are written. Devices use the shortest form.
    package enum Lengths: Sendable {
        case shortest, long, indefinite
    }

    package subscript(key: CBOR) -> CBOR? { entries?.last { $0.key == key }?.value }

    package var byteString: Bytes? { if case .bytes(let value) = self { value } else { nil } }
    package var string: String? { if case .text(let value) = self { value } else { nil } }
    package var items: [CBOR]? { if case .array(let value) = self { value } else { nil } }
    package var entries: [Entry]? { if case .map(let value) = self { value } else { nil } }

    package func serialized(_ lengths: Lengths = .shortest) -> Bytes {
        var output = Bytes()
        write(to: &output, lengths)
        return output
    }

    private func write(to output: inout Bytes, _ lengths: Lengths) {
        func head(_ encode: (UnsafeMutablePointer<UInt8>, Int) -> Int) -> Bytes {
            var buffer = Bytes(repeating: 0, count: 9)
            let count = encode(&buffer, 9)
            return Array(buffer.prefix(count))
        }
        func length(_ count: Int, _ encode: (Int, UnsafeMutablePointer<UInt8>?, Int) -> Int) -> Bytes {
            let shortest = head { encode(count, $0, $1) }
            return lengths == .long ? [shortest[0] & 0xe0 | 26] + Bytes(bigEndian: count, count: 4) : shortest
        }
        switch self {
        case .unsigned(let value): output += head { cbor_encode_uint(value, $0, $1) }
        case .negative(let value): output += head { cbor_encode_negint(value, $0, $1) }
        case .bytes(let value): output += length(value.count, cbor_encode_bytestring_start) + value
        case .text(let value): output += length(value.utf8.count, cbor_encode_string_start) + value.bytes
        case .encoded(let value): output += value
        case .tagged(let tag, let item):
            output += head { cbor_encode_tag(tag, $0, $1) }
            item.write(to: &output, lengths)
        case .array(let items):
            output += lengths == .indefinite ? [0x9f] : length(items.count, cbor_encode_array_start)
            for item in items { item.write(to: &output, lengths) }
            if lengths == .indefinite { output.append(0xff) }
        case .map(let entries):
            output += lengths == .indefinite ? [0xbf] : length(entries.count, cbor_encode_map_start)
            for entry in entries {
                entry.key.write(to: &output, lengths)
                entry.value.write(to: &output, lengths)
            }
            if lengths == .indefinite { output.append(0xff) }
        }
    }
}

extension CBOR: ExpressibleByStringLiteral, ExpressibleByIntegerLiteral, ExpressibleByDictionaryLiteral {
    package init(stringLiteral value: String) { self = .text(value) }
    package init(integerLiteral value: Int) {
        self = value < 0 ? .negative(UInt64(-1 - value)) : .unsigned(UInt64(value))
    }

    /// Entries whose value is nil are left out.
    package init(dictionaryLiteral elements: (CBOR, CBOR?)...) {
        self = .map(elements.compactMap { key, value in value.map { Entry(key, $0) } })
    }
}
