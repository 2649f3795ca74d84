import AttestCoding

/// One item of an object's CBOR, and the type that takes its place. Its text form is `PART:NUMBER:TYPE`.
package struct ItemSwap: Sendable, CustomStringConvertible {
    private static let types: [(name: String, item: CBOR)] = [
        ("unsigned", 7), ("negative", -7), ("bytes", .bytes([7])), ("text", "7"), ("array", .array([7])),
        ("map", [7: 7]),
        ("tag", .tagged(1, 7)), ("null", .encoded([0xf6])), ("float", .encoded([0xf9, 0x47, 0x80])),
    ]
    private static let parts: [Part] = [.object, .coseKey, .extensions]

    static let syntax =
        [parts.map(\.rawValue), ["NUMBER"], types.map(\.name)].map { $0.joined(separator: "|") }.joined(separator: ":")

    let part: Part
    private let number: Int
    private let type: (name: String, item: CBOR)

    private init(_ part: Part, _ number: Int, _ type: (name: String, item: CBOR)) {
        (self.part, self.number, self.type) = (part, number, type)
    }

    init?(_ text: String) {
        let words = text.split(separator: ":").map(String.init)
        guard words.count == 3, let part = Self.parts.first(where: { $0.rawValue == words[0] }),
            let number = UInt8(words[1]), let type = Self.types.first(where: { $0.name == words[2] })
        else { return nil }
        self.init(part, Int(number), type)
    }

    /// Each type at each item of an iOS 27 device's attestation, or of its assertion.
    package static func all(in kind: ObjectKinds) -> [ItemSwap] {
        let counts: [(Part, Int)] =
            kind == .attestation
            ? [(.object, 13), (.coseKey, 11), (.extensions, 5)] : [(.object, 5), (.extensions, 5)]
        return counts.flatMap { part, count in
            (0..<count).flatMap { number in types.map { ItemSwap(part, number, $0) } }
        }
    }

    package var description: String { "\(part.rawValue):\(number):\(type.name)" }

    func apply(to bytes: Bytes) -> Bytes {
        var reader = CBORReader(bytes[...])
        guard let whole = try? reader.read() else { return bytes }
        var count = 0
        func swapping(_ item: CBOR) -> CBOR {
            count += 1
            if count == number + 1 { return type.item }
            if let items = item.items { return .array(items.map(swapping)) }
            return item.entries.map { .map($0.map { CBOR.Entry(swapping($0.key), swapping($0.value)) }) } ?? item
        }
        return swapping(whole).serialized()
    }
}
