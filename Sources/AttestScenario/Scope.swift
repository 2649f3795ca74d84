/// A room or a game.
package struct Scope: Hashable, Sendable {
    package enum Kind: String, Sendable {
        case room, game

        /// The value that names one.
        package var field: Field { self == .room ? .roomID : .credID }

        /// The operation that gives one its secret.
        package var registration: Action { self == .room ? .registerRoom : .registerGame }
    }

    package let kind: Kind
    /// The term of its identifier.
    package let term: String

    package init(_ kind: Kind, _ term: String) {
        self.kind = kind
        self.term = term
    }

    /// The term of its usual secret.
    package var secretTerm: String { kind.rawValue + " " + term }
}
