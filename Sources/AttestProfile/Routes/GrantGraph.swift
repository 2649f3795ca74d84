import AttestCoding
import AttestScenario

/// Works out which request grants what each route needs, and refuses a profile in which that goes in a circle.
struct GrantGraph {
    /// In an order in which they can be obtained.
    private(set) var grants: [Grant] = []
    private(set) var remarks: [String] = []
    private let profile: Profile
    private let names: Set<String>

    init(of profile: Profile) throws {
        self.profile = profile
        var waiting = profile.table.all
        names = Set(waiting.flatMap(\.givenNames))
        var playable = Set<ObjectIdentifier>()
        while !waiting.isEmpty {
            let ready = waiting.filter { route in
                missingGrant(of: route) == nil && predecessors(of: route).allSatisfy { playable.contains(.init($0)) }
            }
            guard !ready.isEmpty else { throw circle(among: waiting) }
            for route in ready { admit(route) }
            playable.formUnion(ready.map(ObjectIdentifier.init))
            waiting.removeAll { playable.contains(ObjectIdentifier($0)) }
        }
        for route in profile.routes { try requireRevocable(by: route) }
        noteWhatIsIdle()
    }

    private func requireRevocable(by route: Route) throws {
        let place = route.template.place["revokes"] ?? route.template.place
        let credentials = grants.filter(\.isCredential)
        for name in route.template.revoked {
            guard let grant = credentials.first(where: { $0.name == name }) else {
                throw place.error("\(InputError.unknown("grant", name, among: credentials.map(\.name)))")
            }
            if profile.runSetUp.contains(where: { $0 === grant.source }) {
                throw place.error("'\(name)' serves the whole run: move its login from setUp.run to setUp.install")
            }
        }
    }

    private func wanted(by route: Route) -> [String] {
        (route.usage.names + (route.challenge?.usage.names ?? [])).filter(names.contains)
    }

    private func missingGrant(of route: Route) -> String? {
        wanted(by: route).first { name in
            // A request's own challenge is fetched for no other.
            !grants.contains { $0.name == name && ($0.source !== profile.table.requestChallenge || route.isSigned) }
        }
    }

    /// The requests that come before this one whatever it uses.
    private func predecessors(of route: Route) -> [Route] {
        let setUp = profile.runSetUp + profile.installSetUp
        guard route.action != .setUp else { return Array(setUp.prefix { $0 !== route }) }
        let enrolment = route.isSigned ? profile.route(.enrol) : nil
        let registration = route.scope.flatMap { profile.route($0.registration) }
        return setUp + [route.challenge, enrolment, registration].compactMap { $0 }.filter { $0 !== route }
    }

    private mutating func admit(_ route: Route) {
        let wanted = wanted(by: route)
        route.needs = grants.filter { wanted.contains($0.name) }
        for name in route.givenNames where !grants.contains(where: { $0.name == name }) {
            grants.append(Grant(name: name, source: route))
        }
    }

    private func circle(among waiting: [Route]) -> InputError {
        let route = waiting.first { missingGrant(of: $0) != nil } ?? waiting[0]
        let name = missingGrant(of: route) ?? ""
        let granters = profile.table.all.filter { $0.givenNames.contains(name) }.map { "'\($0.name)'" }
        let isEverywhere = profile.headers.contains { $0.value.expressions.contains { $0.names.contains(name) } }
        return route.template.place.error(
            "it needs '\(name)', which comes from \(granters.listed()), and that cannot be played before it"
                + (isEverywhere ? ". The profile's 'headers' go with every request: move it to the routes' own" : ""))
    }

    private mutating func noteWhatIsIdle() {
        let used = Set(profile.table.all.flatMap(\.needs).map(\.name))
        remarks += grants.filter { !used.contains($0.name) }.map {
            "No request of the profile uses '\($0.name)', which '\($0.source.name)' gives."
        }
        for grant in grants where !grant.isOnce {
            guard let other = profile.table.all.first(where: { $0.template.singleUses[grant.name] != nil }) else {
                continue
            }
            remarks.append(
                "'\(grant.name)' is fetched from '\(grant.source.name)', so the `once` of '\(other.name)' does not count for it."
            )
        }
        let witnesses = profile.routes.compactMap(\.template.witness)
        let open = profile.routes.filter {
            $0.action.isOwnRoute && $0.guards.isEmpty && $0.givenNames.isEmpty && !witnesses.contains($0.name)
        }
        guard !open.isEmpty else { return }
        remarks.append(
            "No guard is checked on a route that sends no assertion, MAC or credential: \(open.map(\.name).listed()).")
    }

    /// The route that gets the full set of assertion checks, where the profile has no `request` or `register`.
    ///
    /// It is the one that signs the most. One whose set-up spends counters, which those checks name, comes last.
    var bestSignedRoute: Route? {
        func spendsCounters(_ route: Route) -> Bool {
            let registration = route.scope.flatMap { profile.route($0.registration) }.flatMap {
                $0 === route ? nil : $0
            }
            return (route.needs.map(\.source) + [registration].compactMap { $0 }).contains {
                $0.isSigned || spendsCounters($0)
            }
        }
        func merit(_ route: Route) -> [Int] {
            [
                route.template.revoked.isEmpty ? 1 : 0, spendsCounters(route) ? 0 : 1, route.action.isOwnRoute ? 1 : 0,
                route.usage.bodyStandIn == nil ? 0 : 1,
                route.usage.fields.count { route.usage.signed.contains($0.rawValue) },
                route.usage.hasJSONBody ? 1 : 0,
            ]
        }
        return profile.routes.filter(\.isSigned).max { merit($0).lexicographicallyPrecedes(merit($1)) }
    }
}
