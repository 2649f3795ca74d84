import AttestCoding

/// What a request sends in the place of one of its credentials. Its text form is `credential:NAME=HOW`.
package enum CredentialChange: Hashable, Sendable, CustomStringConvertible {
    case forged(Forgery)
    case text(String)
    /// The one that was sent last, even if it works only once.
    case again
    /// The one that was sent before that.
    case superseded
    /// The one that was revoked last.
    case revoked
    /// That of another actor. It may also be an object, such as the ID of a note.
    case heldBy(String)
    /// A JWT under the secret that it was signed with, if that is a common word or this term, or else under a common word.
    case guessed(String)
    /// The one that came with a refusal.
    case fromRefusal
    /// The one that was granted for the room or game with this term.
    case grantedFor(String)
    /// Another of the profile's grants.
    case swapped(String)

    static let syntax =
        (Forgery.allCases.map(\.rawValue) + [
            "text:TEXT", "again", "superseded", "revoked", "held-by:ACTOR", "guessed:TERM", "from-refusal",
            "granted-for:TERM", "swapped:NAME",
        ])
        .joined(separator: ", ")

    init(_ text: String) throws {
        switch text.cut(at: ":") {
        case ("text", let value?): self = .text(value)
        case ("again", nil): self = .again
        case ("superseded", nil): self = .superseded
        case ("revoked", nil): self = .revoked
        case ("held-by", let actor?): self = .heldBy(actor)
        case ("guessed", let term?): self = .guessed(term)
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
        case .superseded: "superseded"
        case .revoked: "revoked"
        case .heldBy(let actor): "held-by:" + actor
        case .guessed(let term): "guessed:" + term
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
        case .guessed(let word):
            JWT(Bytes(Forgery.core(of: credential))).map {
                Forgery.replacingCore(of: credential, by: $0.signed(guessing: word))
            }
                ?? credential
        case .again, .superseded, .revoked, .heldBy, .fromRefusal, .grantedFor, .swapped: credential
        }
    }

    /// Whether it sends one that was fetched for an earlier step, so that none is fetched for this one.
    package var sendsEarlier: Bool { [.again, .superseded, .revoked].contains(self) }
}
