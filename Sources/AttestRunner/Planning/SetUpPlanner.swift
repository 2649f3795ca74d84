import AttestProfile
import AttestScenario

/// Works out a step's implied set-up from its route's guards: `notes` needs `access`, which `session` grants, which
/// needs an enrolment. Checks, probes, the witness and the fuzzer's generator all use it.
package struct SetUpPlanner {
    package enum Prerequisite: Hashable {
        case enrolment(of: String)
        case secret(Scope)
        case grant(Claim)
        /// A socket in the first of a room's two roles. Many rooms are open only while that is there.
        case opener(Scope)

        package var isGrant: Bool { if case .grant = self { true } else { false } }
    }

    /// Who registers a room, unless a step says.
    package static let host = "host"

    private let profile: Profile
    /// How many times each is there to be used. Only a grant that works once is used up.
    private var supply: [Prerequisite: Int] = [:]
    /// What a step has asked for in vain. Its absence may be the point of the scenario, so it is not supplied.
    private var denied = Set<Prerequisite>()

    package init(_ profile: Profile) { self.profile = profile }

    /// The steps, each after its set-up. `isImplied` says what may be added.
    package static func plan(_ steps: [Step], for profile: Profile, adding isImplied: (Prerequisite) -> Bool) -> [Step]
    {
        var planner = SetUpPlanner(profile)
        var planned: [Step] = []
        for step in steps.map(profile.binding) {
            let requests = step.action == .together ? step.steps : [step]
            for request in requests {
                planned += planner.provide(for: request, isImplied).steps.map { $0.expecting(.setUp) }
                planner.note(request, succeeded: step.expectation?.verdict.isAboutRefusal != true)
            }
            planned.append(step)
        }
        return planned
    }

    /// What must be played before a step, as things stand.
    package func setUp(for step: Step, adding isImplied: (Prerequisite) -> Bool) -> [Step] {
        var planner = self
        return planner.provide(for: step, isImplied).steps
    }

    /// Is told of each step in turn.
    package mutating func note(_ step: Step, succeeded: Bool) {
        if step.action == .restart || (step.action == .wait && !step.isBriefWait) { forgetGrants() }
        guard let route = profile.route(of: step) else { return }
        for claim in claims(of: step, on: route) where claim.grant.isOnce {
            supply[.grant(claim)] = supply[.grant(claim)].map { max(0, $0 - 1) }
        }
        if step.expectation?.verdict != .refused { forget(whatIsEndedBy: step, on: route) }
        if route.effect == .join, succeeded, profile.letsFirstCallerSetSecret, let scope = step.scope {
            supply[.secret(scope)] = 1
        }
        if let own = Self.prerequisite(metBy: step, on: route) {
            if route.effect == .enrol, supply[own] != nil { forgetGrants() }
            if succeeded { supply[own] = 1 } else { denied.insert(own) }
        }
        guard succeeded else { return }
        if route.role != nil, route.role == profile.roles.first?.role, let scope = step.scope {
            supply[.opener(scope)] = 1
        }
        for claim in Claim.all(grantedTo: step, on: route, profile) {
            let granted = Prerequisite.grant(claim)
            if supply[granted] != nil { forgetGrants { $0.source !== route && $0.isObtained(with: claim.grant) } }
            supply[granted, default: 0] += 1
        }
    }

    private static func prerequisite(metBy step: Step, on route: Route) -> Prerequisite? {
        switch route.effect {
        case .enrol: .enrolment(of: step.actor)
        case .claimSecret: step.scope.map(Prerequisite.secret)
        default: nil
        }
    }

    /// A credential need not outlast a restart, a long wait, a second enrolment, or the one that it was obtained with.
    private mutating func forgetGrants(where isLost: (Grant) -> Bool = { _ in true }) {
        supply = supply.filter { if case .grant(let claim) = $0.key { !isLost(claim.grant) } else { true } }
    }

    /// A logout may end the install's other sessions too. Nothing of another install's should end.
    private mutating func forget(whatIsEndedBy step: Step, on route: Route) {
        for claim in claims(of: step, on: route) where route.removes(claim.grant) && claim.actor == step.actor {
            supply[.grant(claim)] = nil
        }
        guard !route.template.revoked.isEmpty else { return }
        supply = supply.filter {
            if case .grant(let claim) = $0.key { !claim.grant.isCredential || claim.actor != step.actor } else { true }
        }
    }

    /// The grants that a step sends. Those that the player fetches by itself are left out.
    private func claims(of step: Step, on route: Route) -> [Claim] {
        route.needs.compactMap { Claim(sentFor: $0, in: step, profile) }.filter {
            $0.grant.source.action != .setUp && $0.grant.source !== route.challenge
        }
    }

    /// `isWhole` is false if something that the step needs is withheld.
    private mutating func provide(for step: Step, _ isImplied: (Prerequisite) -> Bool) -> (steps: [Step], isWhole: Bool)
    {
        guard let route = profile.route(of: step) else { return ([], true) }
        var wanted: [Prerequisite] = route.isSigned ? [.enrolment(of: step.actor)] : []
        if let scope = step.scope, profile.has(scope.kind.registration),
            route.action.isOwnRoute || route.effect == .publish || route.effect == .join
        {
            wanted.append(.secret(scope))
        }
        // A wrong secret is wrong only in a room that someone has used.
        if route.effect == .join, profile.letsFirstCallerSetSecret, let scope = step.scope,
            step.values[.secret] != nil || !step.changes.isEmpty
        {
            wanted.append(.secret(scope))
        }
        if route.role != nil, route === profile.roles.last, let scope = step.scope { wanted.append(.opener(scope)) }
        wanted += claims(of: step, on: route).map(Prerequisite.grant)
        var steps: [Step] = []
        var isWhole = true
        for prerequisite in wanted where !isMet(prerequisite, for: step) {
            guard let request = request(for: prerequisite, before: step, isImplied),
                case let earlier = provide(for: request, isImplied)
            else {
                isWhole = false
                continue
            }
            steps += earlier.steps
            isWhole = isWhole && earlier.isWhole
            guard earlier.isWhole else { continue }
            steps.append(request)
            note(request, succeeded: true)
        }
        return (steps, isWhole)
    }

    private func isMet(_ prerequisite: Prerequisite, for step: Step) -> Bool {
        guard case .grant(let claim) = prerequisite else { return supply[prerequisite] != nil }
        let change = step.changes.change(ofCredential: claim.grant.name)
        if change == .revoked { return true }
        if let count = supply[prerequisite] { return count > 0 || change?.sendsEarlier == true }
        // An enrolment or a registration is not repeated only to renew what it granted.
        let origin = Self.prerequisite(metBy: claim.request, on: claim.grant.source)
        return !claim.grant.isOnce && origin.flatMap { supply[$0] } != nil
    }

    /// Nil if the prerequisite is withheld.
    private func request(for prerequisite: Prerequisite, before step: Step, _ isImplied: (Prerequisite) -> Bool)
        -> Step?
    {
        guard isImplied(prerequisite), !denied.contains(prerequisite) else { return nil }
        switch prerequisite {
        case .enrolment(let actor): return Step(.enrol, actor)
        case .opener(let scope): return profile.roles.first?.plainStep(by: Self.host, in: scope.term)
        case .secret(let scope):
            let actor = scope.kind == .room ? Self.host : step.actor
            return Step(
                profile.has(scope.kind.registration) ? scope.kind.registration : .connect, actor,
                [scope.kind.field: scope.term])
        case .grant(let claim):
            guard let origin = Self.prerequisite(metBy: claim.request, on: claim.grant.source), supply[origin] == nil
            else { return claim.request }
            return request(for: origin, before: step, isImplied)
        }
    }
}
