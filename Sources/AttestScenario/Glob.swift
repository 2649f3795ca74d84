import AttestCoding

/// A pattern for IDs: `*` matches anything, slashes too, and `?` one character. A folder matches all below it.
package struct Glob: Sendable {
    package let text: String

    package init(_ text: String) { self.text = text }

    package func matches(_ id: String) -> Bool {
        let (pattern, name) = (text.bytes, id.bytes)
        return Self.matches(pattern, name) || Self.matches(pattern + (pattern.last == 47 ? [42] : [47, 42]), name)
    }

    /// After a mismatch only the last `*` takes more, so no pattern takes exponential time.
    private static func matches(_ pattern: Bytes, _ name: Bytes) -> Bool {
        var (symbol, byte) = (0, 0)
        var star: (symbol: Int, byte: Int)?
        while byte < name.count {
            if symbol < pattern.count, pattern[symbol] == 42 {
                symbol += 1
                star = (symbol, byte)
            } else if symbol < pattern.count, pattern[symbol] == name[byte] || pattern[symbol] == 63 {
                (symbol, byte) = (symbol + 1, byte + 1)
            } else if let last = star {
                (symbol, byte) = (last.symbol, last.byte + 1)
                star = (symbol, byte)
            } else {
                return false
            }
        }
        return pattern[symbol...].allSatisfy { $0 == 42 }
    }
}
