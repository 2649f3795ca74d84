/// Writes ASN.1 elements.
package enum DER {
    package static let null: Bytes = [5, 0]
    package static let yes: Bytes = [1, 1, 0xff]

    package static func element(_ tag: UInt8, _ content: Bytes) -> Bytes { [tag] + length(content.count) + content }
    package static func sequence(_ parts: Bytes...) -> Bytes { element(0x30, parts.reduce([], +)) }
    package static func set(_ parts: Bytes...) -> Bytes { element(0x31, parts.reduce([], +)) }
    package static func octets(_ content: Bytes) -> Bytes { element(4, content) }
    package static func bits(_ content: Bytes) -> Bytes { element(3, [0] + content) }
    package static func integer(_ value: Int) -> Bytes { integer(Bytes(bigEndian: value, count: 8)) }

    /// BER's form with no length, as Apple's receipts use it.
    package static func indefinite(_ tag: UInt8, _ parts: Bytes...) -> Bytes { parts.reduce([tag, 0x80], +) + [0, 0] }

    package static func integer(_ magnitude: Bytes) -> Bytes {
        let digits = Array(magnitude.drop { $0 == 0 })
        return element(2, (digits.first ?? 0x80) >= 0x80 ? [0] + digits : digits)
    }

    /// A constructed context tag, in high-tag-number form from 31 on.
    package static func explicit(_ number: Int, _ content: Bytes) -> Bytes {
        (number < 31 ? [0xa0 | UInt8(number)] : [0xbf] + base128(number)) + length(content.count) + content
    }

    package static func oid(_ dotted: String) -> Bytes {
        let arcs = dotted.utf8.split(separator: 46).map { $0.reduce(0) { $0 * 10 + Int($1 - 48) } }
        return element(6, ([arcs[0] * 40 + arcs[1]] + arcs.dropFirst(2)).flatMap(base128))
    }

    /// UTCTime until 2049 and GeneralizedTime after, as RFC 5280 demands.
    package static func time(_ seconds: Int) -> Bytes {
        let time = CivilTime(seconds)
        return time.year < 2050
            ? element(23, (time.digits.dropFirst(2) + "Z").bytes) : element(24, (time.digits + "Z").bytes)
    }

    private static func length(_ count: Int) -> Bytes {
        if count < 128 { return [UInt8(count)] }
        let digits = Bytes(bigEndian: count, count: 4).drop { $0 == 0 }
        return [0x80 | UInt8(digits.count)] + digits
    }

    private static func base128(_ value: Int) -> Bytes {
        value < 128 ? [UInt8(value)] : base128(value >> 7).map { $0 | 0x80 } + [UInt8(value & 127)]
    }
}
