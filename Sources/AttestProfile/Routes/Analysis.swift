import AttestCoding
import AttestPlatform
import AttestScenario

/// Checks every name of a profile before anything is sent, and works out each route's usage and guards.
struct Analysis {
    /// The values that every request has.
    static let everywhere = [
        "deviceID", "keyID", "publicKey", "nonce", "timestamp", "appID", "teamID", "bundleID", "appEnvironment",
        "method", "host", "origin",
    ]

    private(set) var variables = Set<String>()
    private(set) var secretHeaders = Set<String>()
    private(set) var remarks: [String] = []
    private let profile: Profile
    private var usedValues = Set<String>()
    private var fixedCredentials: [Expression] = []
    /// The names of the grants, and of what the profile's own routes capture.
    private let granted: Set<String>
    private let fromReplies: [String]

    init(of profile: Profile) throws {
        self.profile = profile
        let all = profile.table.all
        granted = Set(all.flatMap(\.template.grantedNames))
        fromReplies = Set(all.flatMap(\.givenNames)).sorted()
        for route in all { try requireFreeNames(forGrantsOf: route) }
        for route in all { try examine(route) }
        // Where only some signed requests answer a challenge, none is fetched for the others.
        let signed = all.filter(\.isSigned)
        if signed.contains(where: \.usesChallenge) {
            for route in signed where !route.usesChallenge { route.challenge = nil }
        }
        for route in all { route.guards = guards(of: route) }
        if profile.outcomes.namesClose, !all.contains(where: \.opensSocket) { throw profile.outcomes.idleClose }
        remarks += profile.ownValues.filter { !usedValues.contains($0) }.map {
            "No request of the profile uses its value '\($0)'."
        }
        remarks += variables.sorted().filter { ProcessInfo.processInfo.environment[$0] == "" }.map {
            "The environment variable \($0), which the profile reads, is empty."
        }
    }

    private func requireFreeNames(forGrantsOf route: Route) throws {
        let derived = [
            "path", "target", "body", "bodyHash", "clientData", "clientDataHash", "attestation", "assertion", "mac",
            "challenge", "mark", "reply",
        ]
        let captured = route.givenNames.isEmpty ? [] : profile.table.all.flatMap(\.capturedForLater)
        for name in route.givenNames {
            let place = route.template.place["grants"]?[name] ?? route.template.place["capture"]?[name]
            let problem: String? =
                if name.isEmpty || name.isDigits || !name.utf8.allSatisfy({ $0.isAlphanumeric || $0.isOne(of: "_") }) {
                    "an expression can name only letters, digits and underscores"
                } else if (Self.everywhere + derived).contains(name) {
                    "'\(name)' is one of attestcheck's own values"
                } else if profile.values[name] != nil || captured.contains(name) {
                    "a value or a capture has this name too"
                } else {
                    nil
                }
            if let problem { throw (place ?? route.template.place).error("\(problem): rename it") }
        }
    }

    private mutating func examine(_ route: Route) throws {
        let own = Self.everywhere + route.action.inputs.map(\.rawValue) + (route.action.isOwnRoute ? ["mark"] : [])
        let announced = route === profile.table.requestChallenge ? Route.announced.keys.sorted() : []
        let known = own + announced + profile.captured(before: route) + fromReplies
        let logins = (profile.runSetUp + profile.installSetUp).flatMap(\.template.capturedNames)
        var walk = Walk(profile: profile, route: route, known: known, into: route.usage)
        try walk.run(secretNames: granted.union(logins))
        try requireEssentials(of: route)
        try noteShadows(of: own, in: route)
        variables.formUnion(walk.variables)
        secretHeaders.formUnion(walk.secretHeaders)
        usedValues.formUnion(walk.usedValues)

        for expression in walk.fixedCredentials {
            if !fixedCredentials.contains(expression) { fixedCredentials.append(expression) }
            let name = "fixed-\(fixedCredentials.prefix { $0 != expression }.count + 1)"
            route.usage.fixedCredentials.append((name, expression))
            if try walk.isInPath(expression) { route.usage.inPath.insert(name) }
            if try walk.isInURL(expression) { route.usage.inURL.insert(name) }
        }
    }

    private func guards(of route: Route) -> [Guard] {
        let usage = route.usage
        let hasMAC = usage.carried.contains("mac")
        let isAuthenticated = route.isSigned || hasMAC
        let isClaim = route.scope.map { route.effect == .claimSecret($0) } == true
        let inferred: [(Guard, Bool)] = [
            (.attestation, route.action == .enrol), (.assertion, route.assertion != nil),
            (.challenge, route.challenge != nil),
            (.mac, hasMAC), (.secret, usage.uses(.secret) && !isClaim),
            (.timestamp, isAuthenticated && usage.uses(.timestamp)), (.nonce, isAuthenticated && usage.uses(.nonce)),
        ]
        let credentials = granted.intersection(usage.carried).sorted() + usage.fixedCredentials.map(\.name)
        // Apps send their token with every request, and a challenge alone opens nothing.
        let isHarmless = route.action == .challenge && route.template.grantedNames.isEmpty
        return inferred.filter(\.1).map(\.0) + (isHarmless ? [] : credentials.map(Guard.credential))
    }

    private func requireEssentials(of route: Route) throws {
        let place = route.template.place
        let usage = route.usage
        if route.action == .challenge, !route.template.capturedNames.contains("challenge") {
            throw place.error("it must capture 'challenge', as in capture: { challenge: \"${json('challenge')}\" }")
        }
        for (name, proof) in [("attestation", route.attestation), ("assertion", route.assertion)]
        where proof != nil && !usage.carried.contains(name) {
            let other = name == "assertion" ? ", or add assertion: false" : ""
            throw place.error("nothing in it sends the \(name): use ${base64(\(name))} in a header or the body\(other)")
        }
        if route.template.outcomes.namesClose, !route.opensSocket { throw route.template.outcomes.idleClose }
        if route.isAnnounced, let grants = route.challenge?.template.place["grants"] {
            throw grants.error("a challenge that is fetched for a request can only 'capture' what its reply gives")
        }
        if route.action == .send, !usage.carried.contains("text") {
            throw place.error("its body must hold the message: use ${text}")
        }
        guard route.action.isOwnRoute else { return }
        if let witness = place["witness"], !usage.carried.contains("mark") {
            throw witness.error("a witness looks for this route's ${mark}, and it sends none")
        }
        if usage.names.contains("roomID"), usage.names.contains("credID") {
            throw place.error("it names both a room and a game: use roomID or credID")
        }
        guard usage.names.contains("secret"), !profile.captured(before: route).contains("secret") else { return }
        guard let scope = route.scope else {
            throw place.error("'secret' is that of the room or game that a route names, and it has no roomID or credID")
        }
        guard profile.has(scope.registration) else {
            throw place.error("its 'secret' needs the '\(scope.registration)' operation, which registers it")
        }
    }

    /// Finds the captures and grants that have the name of another value. One that a check needs to set is an error.
    private mutating func noteShadows(of own: [String], in route: Route) throws {
        for name in profile.captured(before: route) + fromReplies {
            if profile.values[name] != nil {
                remark("The profile's value '\(name)' hides the capture of that name.")
                continue
            }
            guard own.contains(name), route.usage.names.contains(name) else { continue }
            let kind = granted.contains(name) ? "grant" : "capture"
            // Only a relay's publish, and few deletions, name a device, so `token` may well be a login's there.
            let namesDevice =
                [.publish, .unregister].contains(route.action) && ["token", "environment"].contains(name)
            guard Self.everywhere.contains(name) || route.action == .request || namesDevice else {
                throw route.template.place.error(
                    "'\(name)' is one of this request's own values, and a \(kind) would replace it: rename the \(kind)")
            }
            route.usage.captured += Field(rawValue: name).map { [$0] } ?? []
            guard !granted.contains(name) else { continue }
            remark(
                "The profile's capture '\(name)' takes the place of attestcheck's own, so the checks that set it skip.")
        }
    }

    private mutating func remark(_ text: String) { if !remarks.contains(text) { remarks.append(text) } }
}

extension Profile {
    /// The names that the set-up, the enrolment and a route's own challenge capture for it.
    package func captured(before route: Route) -> [String] {
        var earlier = runSetUp + installSetUp + [route.challenge].compactMap { $0 }
        if route.action != .challenge, route.action != .enrol, let enrol = self.route(.enrol) { earlier.append(enrol) }
        return earlier.flatMap(\.template.capturedNames)
    }
}

extension Route {
    /// What other requests can ask of its reply, with implied set-up.
    package var givenNames: [String] { template.grantedNames + (action.isOwnRoute ? template.capturedNames : []) }

    /// What later requests get from its reply as a matter of course.
    fileprivate var capturedForLater: [String] {
        [.setUp, .challenge, .enrol].contains(action) ? template.capturedNames : []
    }
}
