import AttestCoding

/// A way in which a file may spell bytes out.
enum Notation: CaseIterable {
    case raw
    /// In either alphabet, and cut anywhere by line ends, quotes, joiners and escapes.
    case base64
    /// Two digits for each byte, with anything but letters and digits between the pairs.
    case hex
    /// A decimal or `0x` number for each byte, as in the literal of an array.
    case numbers

    /// One byte, or one character of base64's standard alphabet, and where it is spelled.
    struct Sign {
        let value: UInt8
        let place: Range<Int>
    }

    func signs(in text: Bytes) -> [Sign] {
        switch self {
        case .raw: text.indices.map { Sign(value: text[$0], place: $0..<$0 + 1) }
        case .base64: Self.base64Signs(in: Self.characters(of: text))
        case .hex: Self.hexSigns(in: Self.characters(of: text))
        case .numbers: Self.numberSigns(in: text)
        }
    }

    /// The spelling of each new value, in the manner in which the text spells these old ones.
    func spellings(of values: Bytes, replacing old: ArraySlice<Sign>, in text: Bytes) -> [Bytes] {
        let spelled = old.map { text[$0.place] }
        let isUpper = spelled.joined().contains { (65...70).contains($0) }
        func digits(_ value: UInt8) -> Bytes { (isUpper ? [value].hex.uppercased() : [value].hex).bytes }
        switch self {
        case .raw: return values.map { [$0] }
        case .base64:
            let isForURLs = spelled.contains { $0.last?.isOne(of: "-_") == true }
            return values.map { isForURLs && $0 == 43 ? [45] : isForURLs && $0 == 47 ? [95] : [$0] }
        case .hex:
            // UTF-16 has a zero between the digits.
            return zip(values, spelled).map { value, own in
                digits(value).prefix(1) + own.dropFirst().dropLast() + digits(value).suffix(1)
            }
        case .numbers:
            let isSigned = spelled.contains { $0.first == 45 }
            let isHex = spelled.contains { $0.dropFirst().first?.isOne(of: "xX") == true }
            return values.map {
                isSigned ? String(Int8(bitPattern: $0)).bytes : isHex ? "0x".bytes + digits($0) : String($0).bytes
            }
        }
    }

    /// The text without its zeros, with escapes read and string prefixes blanked.
    private static func characters(of text: Bytes) -> [Sign] {
        let all = Notation.raw.signs(in: text).filter { $0.value != 0 }
        func value(at index: Int) -> UInt8 { all.indices.contains(index) ? all[index].value : 32 }
        var result: [Sign] = []
        var index = 0
        while index < all.count {
            var (read, length) = (all[index].value, 1)
            if read == 92, value(at: index + 1).isOne(of: "nrtx/") {
                (read, length) = (value(at: index + 1) == 47 ? 47 : 32, 2)
            } else if read == 92, value(at: index + 1) == 117,
                let code = UInt8((2...5).map { value(at: index + $0) }.text, radix: 16)
            {
                (read, length) = (code, 6)
            } else if read.isOne(of: "bBrRuLf"), value(at: index - 1).isOne(of: " \t\n(+,"),
                value(at: index + 1).isOne(of: "\"'")
            {
                read = 32
            }
            result.append(
                Sign(value: read, place: all[index].place.lowerBound..<all[index + length - 1].place.upperBound))
            index += length
        }
        return result
    }

    /// A `+` or a `/` that touches no letter or digit is a joiner, or starts a comment.
    private static func base64Signs(in characters: [Sign]) -> [Sign] {
        let words = characters.split { !$0.value.isAlphanumeric && !$0.value.isOne(of: "+/-_") }
        return words.filter { $0.contains(where: \.value.isAlphanumeric) }.joined().map {
            Sign(value: $0.value == 45 ? 43 : $0.value == 95 ? 47 : $0.value, place: $0.place)
        }
    }

    private static func hexSigns(in characters: [Sign]) -> [Sign] {
        characters.split { $0.value.hexValue == nil }.flatMap { word in
            stride(from: word.startIndex, to: word.endIndex - 1, by: 2).compactMap { index in
                UInt8([word[index].value, word[index + 1].value].text, radix: 16).map {
                    Sign(value: $0, place: word[index].place.lowerBound..<word[index + 1].place.upperBound)
                }
            }
        }
    }

    private static func numberSigns(in text: Bytes) -> [Sign] {
        text.split { !$0.isAlphanumeric && $0 != 45 }.compactMap { word in
            let isHex = word.starts(with: "0x".utf8) || word.starts(with: "0X".utf8)
            guard word.count <= 4, let number = Int(word.dropFirst(isHex ? 2 : 0).text, radix: isHex ? 16 : 10),
                (-128...255).contains(number)
            else { return nil }
            return Sign(value: UInt8(truncatingIfNeeded: number), place: word.indices)
        }
    }
}
