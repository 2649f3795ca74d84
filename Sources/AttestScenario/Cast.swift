import AttestCoding
import AttestCrypto
import AttestMint

/// Turns a scenario's symbols into one play's identifiers, secrets, tokens and keys.
///
/// In a term, `{name}` is a fresh value, `{name^}` the same with its case swapped, `{name#}` one of digits alone,
/// and `{x*30}` thirty times `x`.
package final class Cast {
    package enum Shape: String, CaseIterable, Sendable {
        case identifier, uuid
        case upperUUID = "UUID"
        case hex, token
    }

    /// As a secret: the one that the server accepted for this game or room, such as a race's winner.
    package static let acknowledgedSecret = "{acknowledged}"

    /// As an authorID: one that connects again on purpose, even where a room keeps only its newest socket.
    package static let returningAuthor = "{returning author}"

    /// As the token of a publish to a relay that takes a list: each address is the term of one entry's token.
    package static let listedTokens = "{token of each entry}"

    /// As an `appEnvironment`: the one that the config does not name.
    package static let otherEnvironment = "{other}"

    package let seed: Seed
    private let prefix: Bytes
    private var known: [String: Bytes] = [:]

    /// `prefix` starts every identifier, so that a server can be cleaned up.
    package init(seed: Seed, prefix: String) { (self.seed, self.prefix) = (seed, prefix.bytes) }

    /// `special` gives the names that the player defines, such as `now`.
    package func expand(_ term: String, as shape: Shape = .identifier, special: (String) -> String? = { _ in nil })
        -> Bytes
    {
        let whole = term.bytes
        var (output, rest) = (Bytes(), whole[...])
        while let open = rest.firstIndex(of: 123), let close = rest[open...].firstIndex(of: 125),
            output.count <= Edit.maximumSize
        {
            let name = rest[(open + 1)..<close].text
            let replacement = special(name)?.bytes ?? value(name, shape)
            if open == 0, close == whole.count - 1 { return replacement }
            output += rest[..<open]
            output += replacement
            rest = rest[(close + 1)...]
        }
        return rest.count == whole.count ? whole : output + rest
    }

    private func value(_ name: String, _ shape: Shape) -> Bytes {
        if name.utf8.last == 94 {
            return Edit.swapCase.apply(to: value(String(name.prefix { $0 != "^" }), shape))
        }
        if name.utf8.last == UInt8(ascii: "#") {
            // Fifteen digits are the most that a floating-point number always keeps.
            let digits = seed["digits " + name].bytes(32) + seed["more digits " + name].bytes(32)
            return digits.prefix(shape == .token ? 64 : 15).map { UInt8(ascii: "1") + $0 % 9 }
        }
        if case (let unit, let count?) = name.cut(at: "*"), let count = UInt32(count) {
            return Edit.fill(min(Int(count), Edit.maximumSize / max(1, unit.utf8.count)), unit.bytes).apply(to: [])
        }
        let key = shape.rawValue + name
        if let value = known[key] { return value }
        let value = derive(name, as: shape)
        known[key] = value
        return value
    }

    /// What `{name}` stands for, worked out anew. It suits a name that is used once.
    package func derive(_ name: String, as shape: Shape) -> Bytes {
        let source = seed[shape.rawValue + name]
        var value =
            shape == .identifier
            ? prefix + source.alphanumericBytes(18) : ByteEncoding.hex.encode(source.bytes(shape == .token ? 32 : 16))
        if shape == .uuid || shape == .upperUUID {
            (value[12], value[16]) = (UInt8(ascii: "4"), UInt8(ascii: "a"))
            for index in [20, 16, 12, 8] { value.insert(UInt8(ascii: "-"), at: index) }
            if shape == .upperUUID { value = Edit.swapCase.apply(to: value) }
        }
        return value
    }

    /// Thirty-two bytes, none zero, whose base64 is alphanumeric. A literal term has the same secret in every play,
    /// because the server remembers it.
    package func secret(_ term: String) -> Bytes {
        let source = (Self.isLiteral(term) ? Seed("literal") : seed)["secret " + expand(term).text]
        return (Bytes(base64: source.alphanumerics(44)) ?? []).prefix(32).map { $0 == 0 ? 0x41 : $0 }
    }

    /// The most bytes that a term can come to, with the usual limit on a room's messages.
    static func largestSize(of term: String) -> Int {
        let pieces = term.split(separator: "{", omittingEmptySubsequences: false)
        return pieces.dropFirst().reduce(pieces[0].utf8.count) { size, piece in
            guard case (let name, let text?) = piece.cut(at: "}") else { return size + 1 + piece.utf8.count }
            guard case (let unit, let count?) = name.cut(at: "*"), count.isDigits else {
                return size + text.utf8.count + (name == "message-limit" ? 64 << 10 : 64)
            }
            return size + text.utf8.count + unit.utf8.count * min(Int(count) ?? .max, Edit.maximumSize + 1)
        }
    }

    /// Whether a term is the same in every play.
    package static func isLiteral(_ term: String) -> Bool {
        term.utf8.split(separator: 123, omittingEmptySubsequences: false).dropFirst().allSatisfy {
            $0.prefix { $0 != 125 }.contains(42)
        }
    }
}
