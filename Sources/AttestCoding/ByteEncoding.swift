import AttestPlatform
import COpenSSL

/// A way to write bytes as text.
package enum ByteEncoding: String, CaseIterable, Sendable {
    case base64, base64url, hex

    private static let padding = UInt8(ascii: "=")

    package func encode(_ bytes: Bytes) -> Bytes {
        switch self {
        case .base64: Self.base64(of: bytes)
        case .base64url: Self.base64(of: bytes).prefix { $0 != Self.padding }.map(Self.urlSafe)
        case .hex: Self.hex(of: bytes)
        }
    }

    /// Decodes any spelling: either base64 alphabet, padded or not, and hex in either case.
    package func decode(_ text: Bytes) -> Bytes? { self == .hex ? Self.bytes(ofHex: text) : Self.bytes(ofBase64: text) }

    /// Decodes only the spelling that `encode` writes.
    package func decodeCanonical(_ text: Bytes) -> Bytes? {
        decode(text).flatMap { encode($0) == text ? $0 : nil }
    }

    private static func base64(of bytes: Bytes) -> Bytes {
        Bytes(unsafeUninitializedCapacity: (bytes.count + 2) / 3 * 4 + 1) { output, count in
            count = Int(EVP_EncodeBlock(output.baseAddress, bytes, Int32(bytes.count)))
        }
    }

    private static func bytes(ofBase64 text: Bytes) -> Bytes? {
        let body = text.dropLast(text.suffix(2).reversed().prefix { $0 == padding }.count)
        guard body.count % 4 != 1, !body.contains(padding) else { return nil }
        let padded = body.map(standard) + Bytes(repeating: padding, count: (4 - body.count % 4) % 4)
        return Data(base64Encoded: Data(padded)).map(Bytes.init)
    }

    private static func hex(of bytes: Bytes) -> Bytes {
        guard !bytes.isEmpty else { return [] }
        return Bytes(unsafeUninitializedCapacity: bytes.count * 2 + 1) { digits, count in
            let status = digits.withMemoryRebound(to: CChar.self) {
                OPENSSL_buf2hexstr_ex($0.baseAddress, $0.count, nil, bytes, bytes.count, 0)
            }
            precondition(status == 1, "OpenSSL cannot write hex")
            count = bytes.count * 2
            // OpenSSL writes capitals. Digits have the bit of lower case already.
            for index in 0..<count { digits[index] |= 0x20 }
        }
    }

    private static func bytes(ofHex text: Bytes) -> Bytes? {
        // OpenSSL would stop at a NUL.
        guard !text.contains(0) else { return nil }
        var output = Bytes(repeating: 0, count: text.count / 2)
        return OPENSSL_hexstr2buf_ex(&output, output.count, nil, text.text, 0) == 1 ? output : nil
    }

    private static func urlSafe(_ character: UInt8) -> UInt8 {
        switch character {
        case UInt8(ascii: "+"): UInt8(ascii: "-")
        case UInt8(ascii: "/"): UInt8(ascii: "_")
        default: character
        }
    }

    private static func standard(_ character: UInt8) -> UInt8 {
        switch character {
        case UInt8(ascii: "-"): UInt8(ascii: "+")
        case UInt8(ascii: "_"): UInt8(ascii: "/")
        default: character
        }
    }
}

extension [UInt8] {
    package var hex: String { ByteEncoding.hex.encode(self).text }
    package var base64: String { ByteEncoding.base64.encode(self).text }
    package var base64url: String { ByteEncoding.base64url.encode(self).text }

    package init?(base64 text: String) {
        guard let bytes = ByteEncoding.base64.decode(text.bytes) else { return nil }
        self = bytes
    }

    /// Bytes that the source code spells in hex.
    package init(hexLiteral text: StaticString) {
        guard let bytes = ByteEncoding.hex.decode(text.description.bytes) else {
            preconditionFailure("not hex: \(text)")
        }
        self = bytes
    }

    // Foundation's percent-encoding takes and gives only valid Unicode. Requests must carry other bytes too.

    /// Escapes everything but RFC 3986's unreserved characters.
    package var percentEncoded: Bytes {
        let isUnreserved = Self.isUnreserved
        func digit(_ value: UInt8) -> UInt8 { value + (value < 10 ? 48 : 55) }
        if allSatisfy({ isUnreserved[Int($0)] }) { return self }
        return Bytes(unsafeUninitializedCapacity: count * 3) { output, written in
            var end = 0
            for byte in self {
                if isUnreserved[Int(byte)] {
                    output[end] = byte
                    end += 1
                } else {
                    output[end] = UInt8(ascii: "%")
                    output[end + 1] = digit(byte >> 4)
                    output[end + 2] = digit(byte & 15)
                    end += 3
                }
            }
            written = end
        }
    }

    private static let isUnreserved = (UInt8.min...UInt8.max).map { $0.isAlphanumeric || $0.isOne(of: "-._~") }

    package var percentDecoded: Bytes? {
        var output = Bytes()
        var rest = self[...]
        while let byte = rest.popFirst() {
            guard byte == UInt8(ascii: "%") else {
                output.append(byte)
                continue
            }
            guard let high = rest.popFirst()?.hexValue, let low = rest.popFirst()?.hexValue else { return nil }
            output.append(high << 4 | low)
        }
        return output
    }
}
