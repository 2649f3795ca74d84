import CCBOR

/// Builds items from libcbor's tokens, within fixed limits. It never allocates for a length that is only declared.
package struct CBORReader {
    package static let maximumDepth = 16
    package static let maximumItems = 4096

    package enum Failure: Error, CustomStringConvertible {
        case truncated, malformed, invalidText, tooDeep, tooManyItems

        package var description: String {
            switch self {
            case .truncated: "the CBOR is truncated, or declares a length that it does not have"
            case .malformed: "the bytes are not well-formed CBOR"
            case .invalidText: "a CBOR text string is not UTF-8"
            case .tooDeep: "the CBOR nests more than \(maximumDepth) deep"
            case .tooManyItems: "the CBOR has more than \(maximumItems) items"
            }
        }
    }

    /// What has not been read yet.
    package private(set) var rest: ArraySlice<UInt8>
    /// Whether a map that was read has some key twice.
    package private(set) var sawRepeatedKey = false
    private var itemCount = 0

    package init(_ bytes: ArraySlice<UInt8>) { rest = bytes }

    package mutating func read() throws(Failure) -> CBOR { try item(depth: 0) }

    private mutating func item(depth: Int) throws(Failure) -> CBOR {
        guard depth < Self.maximumDepth else { throw .tooDeep }
        itemCount += 1
        guard itemCount <= Self.maximumItems else { throw .tooManyItems }
        guard let initial = rest.first else { throw .truncated }
        // libcbor 0.8 takes the one-byte tags from 6 to 20 for errors.
        if (0xc6...0xd4).contains(initial) {
            rest = rest.dropFirst()
            return .tagged(UInt64(initial & 31), try item(depth: depth + 1))
        }
        let token = rest.withUnsafeBufferPointer { shim_next_token($0.baseAddress, $0.count) }
        if token.malformed || initial == 0xff { throw .malformed }
        guard !token.truncated, (1...rest.count).contains(token.read) else { throw .truncated }
        let taken = rest.prefix(token.read)
        rest = rest.dropFirst(token.read)
        let count = initial & 31 == 31 ? nil : token.argument

        switch initial >> 5 {
        case 0: return .unsigned(token.argument)
        case 1: return .negative(token.argument)
        case 2, 3:
            guard token.argument < taken.count else { throw .truncated }
            let content =
                count == nil ? try chunks(major: initial >> 5, depth: depth) : Array(taken.suffix(Int(token.argument)))
            if initial >> 5 == 2 { return .bytes(content) }
            guard content.isUTF8 else { throw .invalidText }
            return .text(content.text)
        case 4:
            var items: [CBOR] = []
            while try hasMore(items.count, of: count) { items.append(try item(depth: depth + 1)) }
            return .array(items)
        case 5:
            var entries: [CBOR.Entry] = []
            while try hasMore(entries.count, of: count) {
                entries.append(CBOR.Entry(try item(depth: depth + 1), try item(depth: depth + 1)))
            }
            if Set(entries.map(\.key)).count < entries.count { sawRepeatedKey = true }
            return .map(entries)
        case 6: return .tagged(token.argument, try item(depth: depth + 1))
        default: return .encoded(Array(taken))
        }
    }

    private mutating func hasMore(_ index: Int, of count: UInt64?) throws(Failure) -> Bool {
        if let count {
            guard count - UInt64(index) <= rest.count else { throw .truncated }
            return index < count
        }
        guard rest.first == 0xff else { return true }
        rest = rest.dropFirst()
        return false
    }

    private mutating func chunks(major: UInt8, depth: Int) throws(Failure) -> Bytes {
        var content = Bytes()
        while try hasMore(0, of: nil) {
            if let initial = rest.first, initial >> 5 != major || initial & 31 == 31 { throw .malformed }
            let chunk = try item(depth: depth + 1)
            content += chunk.byteString ?? chunk.string?.bytes ?? []
        }
        return content
    }
}
