import AttestCoding
import AttestNet
import AttestScenario
import AttestSystem

/// A server's wire: each request as a route, and what a device signs.
package final class Profile: @unchecked Sendable {
    package static let version = 1

    package let conventions: Set<Convention>
    package let shapes: [Field: Cast.Shape]
    let isPlayed: Bool
    let table: RouteTable
    let headers: NamedTemplates
    let values: [String: Template]
    /// The names under `values` in the file itself, without those that it inherits.
    let ownValues: [String]
    let outcomes: OutcomeRules
    /// Like the rest below, it does not change once `init` has returned.
    private var routesByAction: [Action: Route] = [:]
    package private(set) var grants: [Grant] = []
    /// The environment variables that the templates read. Their values are kept out of reports.
    package private(set) var variables = Set<String>()

    /// In lower case: the headers that are made from a variable, a credential or a login's reply.
    package private(set) var secretHeaders = Set<String>()

    /// Its fixed texts that stand in a secret's place.
    package private(set) var literalSecrets: [Bytes] = []

    /// What in the profile has no effect, or hides something else.
    package private(set) var remarks: [String] = []

    package static let builtIn: Profile = {
        do { return try Profile(Document(["extends": "protocol"], file: "the built-in profile")) } catch {
            preconditionFailure("\(error)")
        }
    }()

    package convenience init(path: String) throws { try self.init(Files.document(path)) }

    /// A profile that is only compared with a capture is not played, and so needs no environment variable.
    package init(_ own: Document, isPlayed: Bool = true) throws {
        self.isPlayed = isPlayed
        let resolved = try Self.resolve(own, depth: 0)
        let document = Document(resolved.json, file: own.file)
        table = try RouteTable(document)
        let isUntouched = own["extends"]?.json == "protocol" && own.json.members?.count { $0.key != "version" } == 1
        conventions = resolved.conventions.subtracting(table.envelope == nil ? [] : [.verbatimRooms])
            .subtracting(isUntouched ? [] : [.optionalHalves])
        try document["identifiers"]?.allow(
            [Field.deviceID, .authorID, .roomID, .credID, .address, .nonce].map(\.rawValue))
        shapes = Dictionary(
            uniqueKeysWithValues: try document["identifiers"]?.members().map {
                (try Field("field", named: $0.key), try $0.value.choice("shape"))
            } ?? [])
        headers = try document.headerTemplates()
        values = Dictionary(uniqueKeysWithValues: try document.templates("values").map { ($0.key, $0.value) })
        ownValues = try own["values"]?.members().filter { $0.value.json != .null }.map(\.key) ?? []
        outcomes = try OutcomeRules(document["outcomes"])
        for route in routes.reversed() { routesByAction[route.action] = route }

        let analysis = try Analysis(of: self)
        route(.connect)?.isRoomless =
            roles.isEmpty && !has(.registerRoom) && !table.all.contains { $0.usage.uses(.roomID) }
        variables = analysis.variables
        secretHeaders = analysis.secretHeaders
        route(.publish)?.namesDevice = !has(.register) && sends(.token, in: .publish)
        let graph = try GrantGraph(of: self)
        grants = graph.grants
        remarks = analysis.remarks + graph.remarks
        routesByAction[.request] = route(.request) ?? (isSigned(.register) ? route(.register) : graph.bestSignedRoute)
        try composeEachRequest()
    }

    private init(_ other: Profile, connectingBy role: Route) {
        isPlayed = other.isPlayed
        conventions = other.conventions
        shapes = other.shapes
        table = other.table
        headers = other.headers
        values = other.values
        ownValues = other.ownValues
        outcomes = other.outcomes
        grants = other.grants
        routesByAction = other.routesByAction
        routesByAction[.connect] = role
    }

    /// The profile as each of its roles sees it, for declaring steps: `connect` is then that role's.
    package var views: [Profile] { roles.isEmpty ? [self] : roles.map { Profile(self, connectingBy: $0) } }

    /// The connects of a room that has two roles.
    package var roles: [Route] { route(.connect)?.role == nil ? [] : routes.filter { $0.role != nil } }

    /// The routes that a step can name: the operations, and then the profile's own.
    package var routes: [Route] { table.routes }
    /// Every request, whether a step can name it or not.
    package var requests: [Route] { table.all.filter { $0.action != .send } }
    package var runSetUp: [Route] { table.runSetUp }
    package var installSetUp: [Route] { table.installSetUp }

    /// The route that serves an action. Without a `request` of its own, another signed route stands for that.
    package func route(_ action: Action) -> Route? { routesByAction[action] }

    package func route(of step: Step) -> Route? {
        guard step.action == .connect, let role = step.values[.role] else { return route(step.action) }
        return roles.first { $0.role == role }
    }

    package func has(_ action: Action) -> Bool { route(action) != nil }

    package func isSigned(_ action: Action) -> Bool { route(action)?.isSigned == true }

    package func usage(of action: Action) -> Usage? { route(action)?.usage }

    package func grant(named name: String) -> Grant? { grants.first { $0.name == name } }

    /// Finds an expression that is past its limit now, and not in each of a run's requests, and the literal secrets.
    private func composeEachRequest() throws {
        for route in table.all {
            var inputs = Composer.Inputs(url: ServerURL(loopbackPort: 1))
            inputs.runsCommands = false
            for name in route.usage.names { inputs.values[name] = "some value".bytes }
            let request = try Composer(self, route: route, inputs: inputs, changes: []).request()
            literalSecrets += Secrets.inferred(from: request.bytes + (request.firstMessage ?? [])).filter { value in
                !literalSecrets.contains(value) && route.usage.literals.contains { $0.find(value) != nil }
            }
        }
    }

    /// A profile with all that it extends: `protocol`, or a file beside it.
    private static func resolve(_ own: Document, depth: Int) throws -> (json: JSON, conventions: Set<Convention>) {
        try own.requireVersion(version)
        try own.allow([
            "version", "extends", "identifiers", "headers", "values", "setUp", "attestation", "assertion", "operations",
            "routes", "outcomes",
        ])
        try own.refuseRepeatedKeys()
        guard let base = own["extends"] else { return (own.json, []) }
        let name = try base.string()
        guard name != "protocol" else {
            return (merge(own.json, into: try JSON(parsing: protocolText.bytes, json5: true)), Set(Convention.allCases))
        }
        guard name.contains(".") else { throw base.error(InputError.unknown("profile", name, among: ["protocol"])) }
        guard depth < 8 else { throw base.error("profiles extend each other more than 8 deep, or in a circle") }
        let parent = try resolve(
            base.reading { try Files.document(Files.resolve(name, beside: own.file)) }, depth: depth + 1)
        return (merge(own.json, into: parent.json), parent.conventions)
    }

    /// Objects merge key by key, and null removes a key. A body, or what is signed, is replaced whole.
    static func merge(_ own: JSON, into base: JSON) -> JSON {
        guard let changes = own.members, var members = base.members else { return own }
        for change in changes {
            let index = members.firstIndex { $0.key == change.key }
            let isWhole = ["body", "clientData", "clientDataHash"].contains(change.key)
            let value =
                index.map { isWhole ? change.value : merge(change.value, into: members[$0].value) } ?? change.value
            if let index { members[index].value = value } else { members.append(change) }
        }
        return .object(members.filter { $0.value != .null })
    }
}
