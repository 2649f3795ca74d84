import AttestCoding
import AttestCrypto

/// A credential that the server never issued, made from one that it did.
package enum Forgery: String, CaseIterable, Sendable {
    case missing, empty
    case changedStart = "changed-start"
    case changedMiddle = "changed-middle"
    case changedEnd = "changed-end"
    case cutShort = "cut-short"
    case halved, extended
    /// Leaves one in a single case as it is, since that may be hex.
    case otherCase = "other-case"
    case neverIssued = "never-issued"
    /// These have a letter that is not ASCII, and keep the length in bytes or in characters.
    case wideBytes = "wide-bytes"
    case wideCharacters = "wide-characters"
    // These leave a credential that is no JWT as it is.
    case algNone = "alg-none"
    case algNoneMixedCase = "alg-none-mixed-case"
    case emptySignature = "empty-signature"
    case noSignature = "no-signature"
    case addedClaim = "added-claim"
    case otherSubject = "other-subject"
    case emptyKey = "empty-key"
    case ownPublicKey = "own-public-key"
    case ownSecret = "own-secret"

    /// Nil leaves the credential out. A word around it, such as `Bearer`, stays as it is.
    package func apply(to credential: Bytes) -> Bytes? {
        guard self != .missing else { return nil }
        let core = Self.core(of: credential)
        // With its padding, a half would not be the start of the whole.
        let rest = credential[core.endIndex...].drop { self == .halved && $0 == UInt8(ascii: "=") }
        return credential[..<core.startIndex] + forge(Bytes(core)) + rest
    }

    static func replacingCore(of credential: Bytes, by text: Bytes) -> Bytes {
        let core = core(of: credential)
        return credential[..<core.startIndex] + text + credential[core.endIndex...]
    }

    /// The part that is the secret: the longest word, without its padding.
    package static func core(of credential: Bytes) -> ArraySlice<UInt8> {
        credential.split { $0.isSpace || $0.isOne(of: "=;,\"") }.max { $0.count < $1.count } ?? credential[...]
    }

    private func forge(_ text: Bytes) -> Bytes {
        switch self {
        case .missing, .empty: []
        case .changedStart: Self.changing(text, at: text.indices)
        case .changedMiddle: Self.changing(text, at: text.indices.dropFirst(text.count / 2))
        // The last character of base64 may have bits that no decoder reads.
        case .changedEnd: Self.changing(text, at: text.indices.dropLast().reversed())
        case .cutShort: text.dropLast(4)
        case .halved: Bytes(text.prefix(text.count / 2))
        case .extended: text + "1234".bytes
        case .wideBytes: text.dropLast(2) + "é".bytes
        case .wideCharacters: text.dropLast() + "é".bytes
        case .ownPublicKey: JWT(text)?.signedWithOwnPublicKey ?? text
        case .ownSecret: JWT(text)?.signedWithOwnSecret ?? text
        case .otherCase: Self.inOtherCase(text)
        case .neverIssued: JWT(text).map { $0.with(signature: Self.scrambled($0.signature)) } ?? Self.scrambled(text)
        case .algNone: JWT(text)?.setting(algorithm: "none").with(signature: []) ?? text
        case .algNoneMixedCase: JWT(text)?.setting(algorithm: "nOnE").with(signature: []) ?? text
        case .emptySignature: JWT(text)?.with(signature: []) ?? text
        case .noSignature: JWT(text)?.signedPart ?? text
        case .addedClaim: JWT(text)?.changingClaims { $0.adding(["attestcheck": 1]) } ?? text
        case .emptyKey: JWT(text)?.signed(withKey: []) ?? text
        case .otherSubject: JWT(text)?.changingClaims(Self.withOtherSubject) ?? text
        }
    }

    private static func inOtherCase(_ text: Bytes) -> Bytes {
        let word = text.split { !$0.isAlphanumeric }.last { $0.count >= 8 } ?? []
        guard Set(word.filter(\.isLetter).map { $0 & 32 }).count == 2 else { return text }
        return text.indices.map { word.indices.contains($0) && text[$0].isLetter ? text[$0] ^ 32 : text[$0] }
    }

    private static func withOtherSubject(_ claims: JSON) -> JSON {
        let subject = claims["sub"]?.string?.bytes ?? []
        return claims.setting("sub", to: .string(subject.isEmpty ? "other" : scrambled(subject).text))
    }

    /// Changes the first letter or digit at these places.
    private static func changing(_ text: Bytes, at places: some Sequence<Int>) -> Bytes {
        guard let index = places.first(where: { text[$0].isAlphanumeric }) else { return text }
        var changed = text
        changed[index] = another(text[index], by: 0)
        return changed
    }

    private static func scrambled(_ text: Bytes) -> Bytes {
        zip(text, Seed(text.hex).bytes(text.count)).map { $0.isAlphanumeric ? another($0, by: $1) : $0 }
    }

    /// Digits stay digits, and letters become hex letters of their case, so that every encoding stays valid.
    private static func another(_ character: UInt8, by choice: UInt8) -> UInt8 {
        let first = character.isDigit ? UInt8(ascii: "1") : character & 32 | UInt8(ascii: "A")
        let candidate = first + choice % 5
        return candidate == character ? first + 5 : candidate
    }
}
