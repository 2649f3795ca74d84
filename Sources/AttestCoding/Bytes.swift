import AttestPlatform

@usableFromInline package typealias Bytes = [UInt8]

// What is `@inlinable` here runs for every byte or every request. Another module could not specialise it otherwise.

extension StringProtocol {

    @inlinable package var bytes: Bytes { Array(String(self).utf8) }

    /// Whether there is at least one character, and all are ASCII digits.
    @inlinable package var isDigits: Bool { !isEmpty && String(self).utf8.allSatisfy { $0.isDigit } }

    package var trimmed: String {
        var rest = Substring(String(self)).drop(while: \.isWhitespace)
        while rest.last?.isWhitespace == true { rest.removeLast() }
        return String(rest)
    }

    /// Replaces each `old`, byte for byte. `replacing` would miss one that a combining mark follows.
    package func substituting(_ old: String, with new: String) -> String {
        let whole = bytes
        let needle = old.bytes
        var output = Bytes()
        var start = 0
        while let hit = whole.find(needle, from: start) {
            output += whole[start..<hit] + new.bytes
            start = hit + needle.count
        }
        return (output + whole[start...]).text
    }

    /// The parts before and after the first `separator`, which is ASCII.
    @inlinable package func cut(at separator: Unicode.Scalar) -> (head: String, tail: String?) {
        let whole = String(self)
        var copy = whole
        return copy.withUTF8 { bytes in
            guard let index = bytes.firstIndex(of: UInt8(ascii: separator)) else { return (whole, nil) }
            return (bytes[..<index].text, bytes[(index + 1)...].text)
        }
    }
}

extension UInt8 {
    @inlinable package var isDigit: Bool { self &- 48 < 10 }
    @inlinable package var isLetter: Bool { (self | 32) &- 97 < 26 }
    @inlinable package var isAlphanumeric: Bool { isDigit || isLetter }
    @inlinable package var isSpace: Bool { self == 32 || (9...13).contains(self) }

    @inlinable package var hexValue: UInt8? {
        if isDigit { return self - 48 }
        return (self | 32) &- 97 < 6 ? (self | 32) - 87 : nil
    }

    @inlinable package func isOne(of characters: StaticString) -> Bool {
        characters.withUTF8Buffer { $0.contains(self) }
    }
}

extension Collection<UInt8> {
    /// The bytes as UTF-8, with U+FFFD for what is not.
    @inlinable package var text: String { String(decoding: self, as: UTF8.self) }

    @inlinable package var isUTF8: Bool { reduce(0, |) < 128 || text.bytes == Bytes(self) }

    /// The last eight bytes at most, as a big-endian number.
    @inlinable package var bigEndian: UInt64 { reduce(0) { $0 << 8 | UInt64($1) } }
}

extension [UInt8] {
    @inlinable package init(bigEndian value: some BinaryInteger, count: Int) {
        self = (0..<count).map { UInt8(truncatingIfNeeded: value >> ((count - 1 - $0) * 8)) }
    }

    /// Where `needle` first starts, at `start` or later.
    package func find(_ needle: Bytes, from start: Int = 0) -> Int? {
        withUnsafeBytes { haystack in
            guard let base = haystack.baseAddress, !needle.isEmpty, count - start >= needle.count else { return nil }
            var offset = start
            while let hit = memchr(base + offset, Int32(needle[0]), count - needle.count + 1 - offset) {
                offset = base.distance(to: UnsafeRawPointer(hit))
                if memcmp(hit, needle, needle.count) == 0 { return offset }
                offset += 1
            }
            return nil
        }
    }

    /// A text file's bytes as UTF-8 without a byte-order mark, whether it was saved as UTF-8 or as UTF-16.
    package var withoutByteOrderMark: Bytes {
        if starts(with: [0xef, 0xbb, 0xbf]) { return Array(dropFirst(3)) }
        guard starts(with: [0xff, 0xfe]) || starts(with: [0xfe, 0xff]) else { return self }
        // Not `String(bytes:encoding:)`, which gives nothing for a file with one damaged character.
        let high = self[0] == 0xfe ? 0 : 1
        let units = stride(from: 2, to: count - 1, by: 2).map {
            UInt16(self[$0 + high]) << 8 | UInt16(self[$0 + 1 - high])
        }
        return String(decoding: units, as: UTF16.self).bytes
    }
}
