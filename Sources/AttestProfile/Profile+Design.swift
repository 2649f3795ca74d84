import AttestScenario

// Where a server's design differs from the protocol's, as far as its profile shows that.

extension Profile {
    /// What a room's messages are wrapped in.
    package var envelope: Route? { table.envelope }

    /// Whether the profile itself says that a 101 is no admission yet.
    package var upgradesBeforeChecking: Bool {
        outcomes.namesClose || routes.contains { $0.template.hasFirstMessage || $0.template.outcomes.namesClose }
    }

    /// Whether a socket joins a room, where it hears others.
    package var hasRooms: Bool { route(.connect)?.isRoomless == false }

    /// The role that is not this one.
    package func counterpart(of role: Route) -> Route? { roles.first { $0 !== role } }

    /// Whether the server chooses each address.
    package var assignsAddresses: Bool { route(.register)?.assigns(.address) == true }

    /// The counter of the assertion in an enrolment, or 0 if that has none.
    package var counterOfEnrolment: UInt32 { route(.enrol)?.has(.assertion) == true ? 1 : 0 }

    /// The request that works only with a room's secret: the connect, a ticket's route, or the registration itself.
    package var proverOfRoomSecret: Action? {
        let own = routes.filter { $0.action.isOwnRoute && $0.scope == .room }.map(\.action)
        return sends(.secret, in: .registerRoom) || route(.registerRoom)?.assigns(.secret) == true
            ? ([.connect] + own + [.registerRoom]).first { sends(.secret, in: $0) } : nil
    }

    /// Whether a connect proves a secret that nothing has registered or given out.
    package var letsFirstCallerSetSecret: Bool { !has(.registerRoom) && sends(.secret, in: .connect) }

    /// The grant that opens a room's socket, or a publish to a game or an address, in the place of a secret.
    package func ticket(for action: Action) -> Grant? {
        guard let route = route(action), !route.has(.secret) else { return nil }
        return route.needs.first { $0.isCredential && ($0.source.scope != nil || $0.belongsToAddress) }
    }

    /// Whether a check can make up identifiers of this kind that resemble each other.
    package func hasFree(_ field: Field) -> Bool {
        shapes[field] ?? .identifier == .identifier && !routes.contains { $0.assigns(field) }
    }

    package var hasGames: Bool { has(.registerGame) && usage(of: .publish)?.uses(.credID) == true }

    /// Whether an address can be outside every game. Beside games, that is the protocol's habit.
    package var hasAccountScope: Bool { keeps(.payloads) || !hasGames }

    /// Whether the app says which APNs environment its token is for.
    package var namesEnvironment: Bool { routes.contains { $0.givesTarget && sends(.environment, in: $0.action) } }

    package var sendsTokenAsText: Bool { !routes.contains(where: \.usage.decodesToken) }

    /// Whether the server can tell which install makes this request, by more than its device token.
    package func namesInstall(in action: Action) -> Bool {
        route(action).map { $0.isSigned || $0.usage.uses(.deviceID) || !$0.needs.isEmpty || !installSetUp.isEmpty }
            == true
    }

    /// A registration or a deletion that names one game beside its list is given one address too.
    package func takesOneAddress(_ action: Action) -> Bool {
        guard let route = route(action), sends(.address, in: action) || route.assigns(.address) else { return false }
        return !sends(.addresses, in: action) || (route.effect != .publish && route.usage.namesOneGame)
    }

    package func encodesKeyID(in action: Action) -> Bool {
        usage(of: action).map { $0.carried.contains("keyID") && $0.encodings["keyID"] != nil } == true
    }

    package func sends(_ field: Field, in action: Action) -> Bool {
        usage(of: action).map { $0.uses(field) && !$0.captured.contains(field) } == true
    }
}
