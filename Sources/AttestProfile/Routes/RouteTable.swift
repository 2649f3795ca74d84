import AttestCoding
import AttestScenario

/// Reads a profile's `operations`, `routes` and `setUp`.
package struct RouteTable {
    package static let maximumRoutes = 500
    /// The operation that fetches a challenge for each signed request.
    private static let requestChallengeKey = "requestChallenge"

    /// Those that a step can name.
    private(set) var routes: [Route] = []
    private(set) var requestChallenge: Route?
    /// What a room's messages are wrapped in.
    private(set) var envelope: Route?
    let runSetUp: [Route]
    let installSetUp: [Route]
    private let attestation: ProofTemplate?
    private let assertion: ProofTemplate?

    var all: [Route] {
        runSetUp + installSetUp + [requestChallenge].compactMap { $0 } + routes + [envelope].compactMap { $0 }
    }

    init(_ document: Document) throws {
        attestation = try document["attestation"].map { try ProofTemplate($0) }
        assertion = try document["assertion"].map { try ProofTemplate($0) }
        try document["setUp"]?.allow(["run", "install"])
        runSetUp = try document["setUp"]?["run"]?.oneOrMany.map { try Self.plain("setUp", .setUp, $0) } ?? []
        installSetUp = try document["setUp"]?["install"]?.oneOrMany.map { try Self.plain("setUp", .setUp, $0) } ?? []

        let operations = document["routes"] == nil ? try document.required("operations") : document["operations"]
        try operations?.allow((Action.operations + [.send]).map(\.description) + [Self.requestChallengeKey])
        requestChallenge = try operations?[Self.requestChallengeKey].map {
            try Self.plain(Self.requestChallengeKey, .challenge, $0)
        }
        for action in Action.operations {
            if let place = operations?[action.description] { routes += try operation(action, place) }
        }
        envelope = try operations?[Action.send.description].map {
            Route(Action.send.description, .send, try RequestTemplate($0, isMessage: true))
        }
        if let listed = document["routes"] { try addOwnRoutes(listed) }
        if let signed = routes.first(where: \.isSigned), !signed.action.isProtected,
            !routes.contains(where: { $0.action == .enrol })
        {
            throw signed.template.place.error(
                "its assertion needs an 'enrol' operation. If it sends none, add assertion: false")
        }
    }

    private static func plain(_ name: String, _ action: Action, _ place: Document) throws -> Route {
        Route(name, action, try RequestTemplate(place))
    }

    private func operation(_ action: Action, _ place: Document) throws -> [Route] {
        switch action {
        case .enrol: [try enrolment(place)]
        case .connect: try connects(place)
        default: [try (action.isProtected ? protected : Self.plain)(action.description, action, place)]
        }
    }

    /// What a request's `assertion` key comes to. `isUsual` says whether it has one without that key.
    private func assertion(of place: Document, isUsual: Bool) throws -> ProofTemplate? {
        if let own = place["assertion"], own.json.members != nil {
            return try ProofTemplate(own, inheriting: assertion)
        }
        guard try place["assertion"]?.bool() ?? isUsual else { return nil }
        guard let assertion else {
            throw place.error(
                "a protected route needs an 'assertion' section, which says what the device signs, or assertion: false")
        }
        return assertion
    }

    private func enrolment(_ place: Document) throws -> Route {
        guard let attestation else {
            throw place.error("'enrol' needs an 'attestation' section, which says what the device signs")
        }
        return Route(
            Action.enrol.description, .enrol, try RequestTemplate(place, allowing: ["assertion"]),
            attestation: attestation, assertion: try assertion(of: place, isUsual: false),
            challenge: routes.first { $0.action == .challenge })
    }

    private func connects(_ shared: Document) throws -> [Route] {
        func connect(_ place: Document, as role: String?) throws -> Route {
            let template = try RequestTemplate(
                place, allowing: ["first", "assertion"] + (role == nil ? ["roles"] : []))
            let proof = try assertion(of: place, isUsual: false)
            return Route(
                Action.connect.description, .connect, template, assertion: proof,
                challenge: proof == nil ? nil : requestChallenge, role: role)
        }
        guard let listed = shared["roles"] else { return [try connect(shared, as: nil)] }
        let roles = try listed.members()
        guard roles.count == 2 else { throw listed.error("give two roles, as in { host: { … }, guest: { … } }") }
        let common = JSON.object(shared.json.members?.filter { $0.key != "roles" } ?? [])
        return try roles.map { role, own in
            try Self.requireName(role, of: "role", at: own)
            _ = try own.members()
            return try connect(own.replacing(with: Profile.merge(own.json, into: common)), as: role)
        }
    }

    private func protected(_ name: String, _ action: Action, _ place: Document) throws -> Route {
        let template = try RequestTemplate(
            place, allowing: ["assertion"] + (action.isOwnRoute ? ["witness", "revokes", "shared"] : []))
        guard let proof = try assertion(of: place, isUsual: true) else {
            // The checks of assertions are played on `request`, so without one it is a route like any other.
            return Route(name, action == .request ? .route(name) : action, template)
        }
        return Route(name, action, template, assertion: proof, challenge: requestChallenge)
    }

    private static func requireName(_ name: String, of kind: String, at place: Document) throws {
        guard (1...64).contains(name.count), name.utf8.allSatisfy({ $0.isAlphanumeric || $0.isOne(of: "_-.") })
        else { throw place.error("a \(kind)'s name is up to 64 letters, digits, dots, hyphens and underscores") }
    }

    private mutating func addOwnRoutes(_ listed: Document) throws {
        let entries = try listed.members().filter { $0.value.json != .null }
        guard entries.count <= Self.maximumRoutes else {
            throw listed.error("a profile may have \(Self.maximumRoutes) routes")
        }
        let taken = routes.map(\.name)
        for (name, place) in entries {
            try Self.requireName(name, of: "route", at: place)
            guard !taken.contains(name) else { throw place.error("an operation has this name too: rename the route") }
            let route = try protected(name, .route(name), place)
            if let witness = place["witness"], let wanted = route.template.witness,
                !entries.contains(where: { $0.key == wanted })
            {
                throw witness.error(InputError.unknown("route", wanted, among: entries.map(\.key)))
            }
            routes.append(route)
        }
    }
}
