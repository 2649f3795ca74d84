import AttestCoding

/// A pattern for IDs: `*` matches anything, slashes too, and `?` one character. A folder matches all below it.
package struct Glob: Sendable {
    package let text: String
    private let pattern: Bytes

    package init(_ text: String) {
        self.text = text
        pattern = text.bytes
    }

    package func matches(_ id: String) -> Bool {
        var id = id
        return id.withUTF8(matches)
    }

    /// After a mismatch only the last `*` takes more, so no pattern takes exponential time.
    private func matches(_ name: UnsafeBufferPointer<UInt8>) -> Bool {
        let slash = UInt8(ascii: "/")
        var symbol = 0
        var byte = 0
        var star: (symbol: Int, byte: Int)?
        while byte < name.count {
            let wanted = symbol < pattern.count ? pattern[symbol] : nil
            if wanted == nil, name[byte] == slash || pattern.last == slash { return true }
            if wanted == UInt8(ascii: "*") {
                symbol += 1
                star = (symbol, byte)
            } else if wanted == name[byte] || wanted == UInt8(ascii: "?") {
                symbol += 1
                byte += 1
            } else if let last = star {
                symbol = last.symbol
                byte = last.byte + 1
                star = (symbol, byte)
            } else {
                return false
            }
        }
        return pattern[symbol...].allSatisfy { $0 == UInt8(ascii: "*") }
    }
}
