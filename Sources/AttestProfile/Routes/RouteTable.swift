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
        attestation = try document["attestation"].map(ProofTemplate.init)
        assertion = try document["assertion"].map(ProofTemplate.init)
        try document["setUp"]?.allow(["run", "install"])
        runSetUp = try document["setUp"]?["run"]?.oneOrMany.map { try Self.plain("setUp", .setUp, $0) } ?? []
        installSetUp = try document["setUp"]?["install"]?.oneOrMany.map { try Self.plain("setUp", .setUp, $0) } ?? []

        let operations = document["routes"] == nil ? try document.required("operations") : document["operations"]
        try operations?.allow((Action.operations + [.send]).map(\.description) + [Self.requestChallengeKey])
        requestChallenge = try operations?[Self.requestChallengeKey].map {
            try Self.plain(Self.requestChallengeKey, .challenge, $0)
        }
        for action in Action.operations {
            if let place = operations?[action.description] { routes.append(try operation(action, place)) }
        }
        envelope = try operations?[Action.send.description].map {
            Route(Action.send.description, .send, try RequestTemplate($0, isMessage: true), proof: nil, challenge: nil)
        }
        if let listed = document["routes"] { try addOwnRoutes(listed) }
    }

    private static func plain(_ name: String, _ action: Action, _ place: Document) throws -> Route {
        let template = try RequestTemplate(place, allowing: action == .connect ? ["first"] : [])
        return Route(name, action, template, proof: nil, challenge: nil)
    }

    private func operation(_ action: Action, _ place: Document) throws -> Route {
        if Action.protected.contains(action) { return try protected(action.description, action, place) }
        guard action == .enrol else { return try Self.plain(action.description, action, place) }
        guard let attestation else {
            throw place.error("'enrol' needs an 'attestation' section, which says what the device signs")
        }
        let challenge = routes.first { $0.action == .challenge }
        return Route(action.description, action, try RequestTemplate(place), proof: attestation, challenge: challenge)
    }

    private func protected(_ name: String, _ action: Action, _ place: Document) throws -> Route {
        let template = try RequestTemplate(place, allowing: ["assertion"] + (action.isOwnRoute ? ["witness"] : []))
        guard try place["assertion"]?.bool() != false else {
            // The checks of assertions are played on `request`, so without one it is a route like any other.
            return Route(name, action == .request ? .route(name) : action, template, proof: nil, challenge: nil)
        }
        guard let assertion else {
            throw place.error(
                "a protected route needs an 'assertion' section, which says what the device signs, or assertion: false")
        }
        return Route(name, action, template, proof: assertion, challenge: requestChallenge)
    }

    private mutating func addOwnRoutes(_ listed: Document) throws {
        let entries = try listed.members().filter { $0.value.json != .null }
        guard entries.count <= Self.maximumRoutes else {
            throw listed.error("a profile may have \(Self.maximumRoutes) routes")
        }
        let taken = routes.map(\.name)
        for (name, place) in entries {
            guard (1...64).contains(name.count), name.utf8.allSatisfy({ $0.isAlphanumeric || $0.isOne(of: "_-.") })
            else { throw place.error("a route's name is up to 64 letters, digits, dots, hyphens and underscores") }
            guard !taken.contains(name) else { throw place.error("an operation has this name too: rename the route") }
            let route = try protected(name, .route(name), place)
            guard !route.isSigned || routes.contains(where: { $0.action == .enrol }) else {
                throw place.error("its assertion needs an 'enrol' operation. If it sends none, add assertion: false")
            }
            if let witness = place["witness"], let wanted = route.template.witness,
                !entries.contains(where: { $0.key == wanted })
            {
                throw witness.error(InputError.unknown("route", wanted, among: entries.map(\.key)))
            }
            routes.append(route)
        }
    }
}
