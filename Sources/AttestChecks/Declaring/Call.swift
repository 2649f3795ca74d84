import AttestProfile
import AttestScenario

/// A valid request by Alice to any one route.
struct Call: Move {
    let route: Route
    let profile: Profile
    /// The credential that the check is about, if it is about one.
    var credential = ""
    var draft: Draft

    init(_ route: Route, in profile: Profile, as step: Step? = nil) {
        self.route = route
        self.profile = profile
        draft = Draft(route.action)
        draft.step = step ?? route.plainStep(by: alice)
    }

    var grant: Grant? { profile.grant(named: credential) }

    /// A term that no call to another route has.
    var ownTerm: String { "{for \(route.name) \(draft.step.scope?.kind.rawValue ?? "alone")}" }

    /// The same request as set-up, where a server takes it twice.
    var earlier: [Step] { route.effect == .enrol || !route.template.revoked.isEmpty ? [] : [expecting(.setUp)] }

    /// The same request once more. A key enrols only once, so for that it is another's.
    func again(as other: String = bob) -> Call { route.effect == .enrol ? by(other) : self }

    func by(_ actor: String, _ defects: Change...) -> Call {
        var call = self
        call.draft.step.actor = actor
        call.draft.defects = defects
        return call
    }

    func about(_ grant: String) -> Call {
        var call = self
        call.credential = grant
        return call
    }

    func sending(_ change: CredentialChange) -> Change { .credential(credential, change) }

    func refused(sending changes: [CredentialChange]) -> [Step] { refused(each: changes.map(sending)) }

    func refused(forged forgeries: Forgery...) -> [Step] { refused(sending: forgeries.map(CredentialChange.forged)) }
}

/// The routes on which a check is played.
struct RouteChoice: Sendable {
    /// What they have in common, as the end of a sentence.
    let trait: String
    /// The reference server on which the check is proved.
    var example = ReferenceSetting.sessions
    /// Whether a call to the reference server is among those on which the check is proved.
    var isExample: @Sendable (Call) -> Bool = { _ in true }
    let calls: @Sendable (Profile) -> [Call]

    static func route(that trait: String, _ isChosen: @escaping @Sendable (Route) -> Bool) -> RouteChoice {
        RouteChoice(trait: trait, calls: { profile in profile.routes.filter(isChosen).map { Call($0, in: profile) } })
    }

    /// A publish is tried for the account, and for a game.
    static let assertion = RouteChoice(trait: "takes an assertion") { profile in
        profile.routes.filter(\.isSigned).flatMap { route in
            let call = Call(route, in: profile)
            let hasGames = route.effect == .publish && route.usage.uses(.credID) && profile.has(.registerGame)
            return hasGames ? [call, call.with(.set(.credID, game))] : [call]
        }
    }

    /// With an enrolment that has one. That has no counter to compare, and no key to look up.
    static let anyAssertion = RouteChoice(trait: assertion.trait) { profile in
        profile.routes.filter { $0.has(.assertion) && !$0.isSigned }.map { Call($0, in: profile) }
            + assertion.calls(profile)
    }

    static let challenge = RouteChoice(trait: "answers a challenge", example: .challenging) { profile in
        assertion.calls(profile).filter { $0.route.has(.challenge) }
    }

    /// Each credential of each route.
    static let credential = RouteChoice(trait: "takes a credential") { profile in
        profile.routes.flatMap { route in
            route.credentials.map(Call(route, in: profile).about)
        }
    }

    func that(_ trait: String, _ isChosen: @escaping @Sendable (Call) -> Bool) -> RouteChoice {
        RouteChoice(trait: trait, example: example, calls: { calls($0).filter(isChosen) })
    }

    /// The same, for a check that only the reference server's logins and chats can prove.
    var provedOnLogins: RouteChoice { RouteChoice(trait: trait, example: .logins, calls: calls) }
}
