import Foundation

package typealias Bytes = [UInt8]

extension StringProtocol {
    // These go through `String`, whose UTF-8 is contiguous: generic code from another module walks it slowly.

    package var bytes: Bytes { Array(String(self).utf8) }

    /// Whether there is at least one character, and all are ASCII digits.
    package var isDigits: Bool { !isEmpty && String(self).utf8.allSatisfy(\.isDigit) }

    package var trimmed: String { trimmingCharacters(in: .whitespacesAndNewlines) }

    /// The parts before and after the first `separator`, which is ASCII.
    package func cut(at separator: Unicode.Scalar) -> (head: String, tail: String?) {
        let whole = String(self)
        var copy = whole
        return copy.withUTF8 { bytes in
            guard let index = bytes.firstIndex(of: UInt8(ascii: separator)) else { return (whole, nil) }
            return (bytes[..<index].text, bytes[(index + 1)...].text)
        }
    }
}

extension UInt8 {
    package var isDigit: Bool { self &- 48 < 10 }
    package var isLetter: Bool { (self | 32) &- 97 < 26 }
    package var isAlphanumeric: Bool { isDigit || isLetter }
    package var isSpace: Bool { self == 32 || (9...13).contains(self) }

    package var hexValue: UInt8? {
        if isDigit { return self - 48 }
        return (self | 32) &- 97 < 6 ? (self | 32) - 87 : nil
    }

    package func isOne(of characters: StaticString) -> Bool { characters.withUTF8Buffer { $0.contains(self) } }
}

extension Collection<UInt8> {
    /// The bytes as UTF-8, with U+FFFD for what is not.
    package var text: String { String(decoding: self, as: UTF8.self) }

    package var isUTF8: Bool { Array(text.utf8) == Array(self) }

    /// The last eight bytes at most, as a big-endian number.
    package var bigEndian: UInt64 { reduce(0) { $0 << 8 | UInt64($1) } }
}

extension [UInt8] {
    package init(bigEndian value: some BinaryInteger, count: Int) {
        self = (0..<count).reversed().map { UInt8(truncatingIfNeeded: value >> ($0 * 8)) }
    }

    /// Where `needle` first starts.
    package func find(_ needle: Bytes) -> Int? {
        withUnsafeBytes { haystack in
            guard let base = haystack.baseAddress, !needle.isEmpty, count >= needle.count else { return nil }
            var offset = 0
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
        let high = self[0] == 0xfe ? 0 : 1
        let units = stride(from: 2, to: count - 1, by: 2).map {
            UInt16(self[$0 + high]) << 8 | UInt16(self[$0 + 1 - high])
        }
        return String(decoding: units, as: UTF16.self).bytes
    }
}
