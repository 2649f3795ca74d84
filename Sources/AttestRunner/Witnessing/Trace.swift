import AttestProfile
import AttestScenario

/// Something that a request can leave behind, and that a refused one must not.
package enum Trace: String, CaseIterable, Sendable {
    case key, challenge
    /// A counter or a nonce.
    case counter
    case address, deletion
    /// A device token or its environment.
    case token
    case gameSecret = "game-secret"
    case roomSecret = "room-secret"
    case push, socket
    /// Whatever a route of the user's own does.
    case ownEffect = "own-effect"

    /// What a refusal of this action may leave.
    package static func all(of action: Action, in profile: Profile) -> [Trace] {
        switch profile.effectiveAction(of: action) {
        case .enrol: [.key, .challenge, .counter]
        case .request: [.counter, .ownEffect]
        case .registerGame: [.counter, .gameSecret]
        case .register: [.counter, .address, .token]
        case .unregister: [.counter, .deletion]
        case .publish: [.counter, .push, .gameSecret]
        case .registerRoom: [.roomSecret]
        case .connect: [.socket, .roomSecret]
        default: []
        }
    }

    private var noun: String {
        switch self {
        case .key: "keys"
        case .challenge: "challenges"
        case .counter: "counters and nonces"
        case .address: "addresses"
        case .deletion: "deletions"
        case .token: "tokens and environments"
        case .gameSecret: "games' secrets"
        case .roomSecret: "rooms' secrets"
        case .push: "pushes"
        case .socket: "sockets"
        case .ownEffect: "what the profile's 'request' does"
        }
    }

    /// What a report says of the traces that could not be seen. Nil if there are none.
    package static func caveat(for unseen: some Collection<Trace>) -> String? {
        guard !unseen.isEmpty else { return nil }
        let nouns = allCases.filter(unseen.contains).map(\.noun).joined(separator: "; ")
        return "refusals were taken at their word, where their effect could not be seen: \(nouns)"
    }
}
