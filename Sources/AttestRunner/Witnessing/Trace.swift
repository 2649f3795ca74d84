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
    /// A credential in the reply.
    case grant
    /// What the route's accepted replies hold, in the refusal itself.
    case data
    /// The request's mark, at its route's witness.
    case mark
    /// Whatever a route of the user's own does, if it has no witness.
    case ownEffect = "own-effect"

    /// What a refusal of this action may leave.
    package static func all(of action: Action, in profile: Profile) -> [Trace] {
        guard let route = profile.route(action) else { return [] }
        let general: [Trace] =
            (route.isSigned ? [.counter] : []) + (route.template.grantedNames.isEmpty ? [] : [.grant])
        return general + ofEffect(of: route, in: profile)
    }

    private static func ofEffect(of route: Route, in profile: Profile) -> [Trace] {
        switch route.effect {
        case .enrol: return profile.has(.request) ? [.key, .challenge, .counter] : [.challenge]
        case .claimSecret(let kind): return route.usage.uses(.secret) ? [kind == .room ? .roomSecret : .gameSecret] : []
        // An address that the server would have chosen is known to nobody.
        case .hold: return route.assigns(.address) ? [.token] : [.address, .token]
        case .release: return [.deletion]
        case .publish: return profile.hasGames ? [.push, .gameSecret] : [.push]
        case .join where route.isRoomless: return []
        case .join: return profile.proverOfRoomSecret == nil ? [.socket] : [.socket, .roomSecret]
        case nil:
            if route.template.witness != nil { return [.mark] }
            let mayChangeState = route.template.method != "GET" && route.template.grantedNames.isEmpty
            return route.action == .request || (route.action.isOwnRoute && mayChangeState) ? [.ownEffect] : []
        }
    }

    /// Whether it shows that the route did its own work. An unspent counter does not show that it did not.
    var isEffect: Bool { ![.counter, .challenge, .ownEffect].contains(self) }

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
        case .grant: "grants"
        case .data: "data"
        case .mark: "marks"
        case .ownEffect: "what a route with no witness does"
        }
    }

    /// What a report says of the traces that could not be seen. Nil if there are none.
    package static func caveat(for unseen: some Collection<Trace>) -> String? {
        guard !unseen.isEmpty else { return nil }
        let nouns = allCases.filter(unseen.contains).map(\.noun).joined(separator: "; ")
        return "refusals were taken at their word, where their effect could not be seen: \(nouns)"
    }
}
