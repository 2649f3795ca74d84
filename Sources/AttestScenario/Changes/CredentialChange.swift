import AttestCoding

/// What a request sends in the place of one of its credentials. Its text form is `credential:NAME=HOW`.
package enum CredentialChange: Hashable, Sendable, CustomStringConvertible {
    case forged(Forgery)
    case text(String)
    /// The one that was sent last, even if it works only once.
    case again
    /// The one that came with a refusal.
    case fromRefusal
    /// The one that was granted for the room or game with this term.
    case grantedFor(String)
    /// Another of the profile's grants.
    case swapped(String)

    static let syntax =
        (Forgery.allCases.map(\.rawValue) + ["text:TEXT", "again", "from-refusal", "granted-for:TERM", "swapped:NAME"])
        .joined(separator: ", ")

    init(_ text: String) throws {
        switch text.cut(at: ":") {
        case ("text", let value?): self = .text(value)
        case ("again", nil): self = .again
        case ("from-refusal", nil): self = .fromRefusal
        case ("granted-for", let term?): self = .grantedFor(term)
        case ("swapped", let name?): self = .swapped(name)
        default:
            guard let forgery = Forgery(rawValue: text) else {
                throw InputError("'\(text.shortened(to: 40))' is no change to a credential. Changes: \(Self.syntax)")
            }
            self = .forged(forgery)
        }
    }

    package var description: String {
        switch self {
        case .forged(let forgery): forgery.rawValue
        case .text(let value): "text:" + value
        case .again: "again"
        case .fromRefusal: "from-refusal"
        case .grantedFor(let term): "granted-for:" + term
        case .swapped(let name): "swapped:" + name
        }
    }

    /// What is sent, given the credential that the player chose. Nil leaves it out.
    package func apply(to credential: Bytes) -> Bytes? {
        switch self {
        case .forged(let forgery): forgery.apply(to: credential)
        case .text(let value): value.bytes
        case .again, .fromRefusal, .grantedFor, .swapped: credential
        }
    }
}
