import AttestPlatform

/// Certificates and keys in PEM.
package enum PEM {
    package static func encode(_ der: Bytes, label: String = "CERTIFICATE") -> String {
        let text = ByteEncoding.base64.encode(der)
        let lines = stride(from: 0, to: text.count, by: 64).map { text[$0..<min($0 + 64, text.count)].text }
        return (["-----BEGIN \(label)-----"] + lines + ["-----END \(label)-----\n"]).joined(separator: "\n")
    }

    /// Every block with this label. Line ends may be of any kind, or written as `\n`, as in settings files.
    package static func decode(_ text: String, label: String = "CERTIFICATE") -> [Bytes] {
        text.components(separatedBy: "-----BEGIN \(label)-----").dropFirst().compactMap { block in
            let bytes = block.bytes
            guard let end = bytes.find("-----END".bytes) else { return nil }
            return ByteEncoding.base64.decode(PastedText.unwrapped(Array(bytes[..<end])))
        }
    }
}

/// Binary data as people save it: raw, or as base64, base64url or hex that is wrapped, quoted or JSON-escaped.
package enum PastedText {
    package static func decode(_ file: Bytes) throws -> Bytes {
        let content = file.withoutByteOrderMark
        guard content.isUTF8, content.allSatisfy({ $0 >= 32 || $0.isSpace }) else { return file }
        var text = unwrapped(content)
        // Quotes, a JSON member's comma, and the brackets of Foundation's `<a3636666 …>`.
        text = Array(text.drop { $0.isOne(of: "\"'`<") })
        while text.last?.isOne(of: "\"'`>,;") == true { text.removeLast() }
        guard !text.isEmpty else { throw InputError("the input is empty") }
        text = text.percentDecoded ?? text
        let digits = text.dropFirst(text.starts(with: "0x".utf8) ? 2 : 0).filter { $0 != UInt8(ascii: ":") }
        if digits.allSatisfy({ $0.hexValue != nil }) {
            guard let bytes = ByteEncoding.hex.decode(digits) else {
                throw InputError("the input is hex with an odd number of digits")
            }
            return bytes
        }
        if let bytes = ByteEncoding.base64.decode(text) { return bytes }
        guard
            let stray = text.text.first(where: {
                !($0.isASCII && ($0.isLetter || $0.isNumber)) && !"+/-_=".contains($0)
            })
        else {
            throw InputError("the input looks like base64, but its length or padding is wrong: is it complete?")
        }
        throw InputError("the input is text, but not base64, base64url or hex: it holds '\(stray)'")
    }

    /// Drops white space, and undoes the escapes that JSON writers put into base64.
    static func unwrapped(_ text: Bytes) -> Bytes {
        let escapes = [
            ("\\n", ""), ("\\r", ""), ("\\/", "/"), ("\\\"", "\""), ("\\u002B", "+"), ("\\u002b", "+"),
            ("\\u003D", "="), ("\\u003d", "="), ("\\u002F", "/"), ("\\u002f", "/"), ("\u{a0}", ""), ("\u{200b}", ""),
        ]
        let plain = escapes.reduce(text.text) { $0.substituting($1.0, with: $1.1) }
        return plain.bytes.filter { !$0.isSpace }
    }
}
