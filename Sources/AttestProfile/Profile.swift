import AttestCoding
import AttestNet
import AttestScenario
import AttestSystem

/// A server's wire: each operation as a request template, and what a device signs.
package final class Profile: @unchecked Sendable {
    package static let version = 1
    /// The operation that fetches a challenge for each signed request.
    package static let requestChallenge = "requestChallenge"

    /// Whether it is, or extends, the protocol's own wire.
    package let isProtocol: Bool
    package let operations: [String: RequestTemplate]
    package let runSetUp: [RequestTemplate]
    package let installSetUp: [RequestTemplate]
    package let shapes: [Field: Cast.Shape]
    let attestation: ProofTemplate?
    let assertion: ProofTemplate?
    let headers: NamedTemplates
    let values: [String: Template]
    /// The names under `values` in the file itself, without those that it inherits.
    let ownValues: [String]
    let outcomes: OutcomeRules
    let place: Document
    /// How each action goes on the wire. Like the two below, it does not change once `init` has returned.
    private var routes: ShortMap<Action, (operation: String, template: RequestTemplate, usage: Usage)> = [:]
    /// The environment variables that the templates read. Their values are kept out of reports.
    package private(set) var variables = Set<String>()

    /// In lower case: cookies, and the headers that are made from a variable or from a login's reply.
    package private(set) var secretHeaders = Set<String>()

    /// What in the profile has no effect, or hides something else.
    package private(set) var remarks: [String] = []

    package static let builtIn: Profile = {
        do { return try Profile(Document(["extends": "protocol"], file: "the built-in profile")) } catch {
            preconditionFailure("\(error)")
        }
    }()

    package convenience init(path: String) throws { try self.init(Files.document(path)) }

    package init(_ own: Document) throws {
        let resolved = try Self.resolve(own, depth: 0)
        let document = Document(resolved.json, file: own.file)
        isProtocol = resolved.isProtocol
        place = document
        let listed = try document.required("operations")
        try listed.allow(Action.requests.map(\.rawValue) + [Self.requestChallenge])
        operations = Dictionary(
            uniqueKeysWithValues: try listed.members().filter { $0.value.json != .null }.map {
                ($0.key, try RequestTemplate($0.value))
            })
        try document["setUp"]?.allow(["run", "install"])
        runSetUp = try document["setUp"]?["run"]?.oneOrMany.map(RequestTemplate.init) ?? []
        installSetUp = try document["setUp"]?["install"]?.oneOrMany.map(RequestTemplate.init) ?? []
        try document["identifiers"]?.allow(
            [Field.deviceID, .authorID, .roomID, .credID, .address, .nonce].map(\.rawValue))
        shapes = Dictionary(
            uniqueKeysWithValues: try document["identifiers"]?.members().map {
                (try Field("field", named: $0.key), try $0.value.choice("shape"))
            } ?? [])
        (attestation, assertion) = (
            try document["attestation"].map(ProofTemplate.init), try document["assertion"].map(ProofTemplate.init)
        )
        (headers, values) = (
            try document.templates("headers"),
            Dictionary(uniqueKeysWithValues: try document.templates("values").map { ($0.key, $0.value) })
        )
        ownValues = try own["values"]?.members().filter { $0.value.json != .null }.map(\.key) ?? []
        outcomes = try OutcomeRules(document["outcomes"])
        let analysis = try analyse()
        variables = analysis.variables
        secretHeaders = analysis.secretHeaders
        remarks = analysis.remarks
        for action in Action.requests {
            // Without a `request` of its own, `register` is the protected route.
            let name = (action == .request && operations[action.rawValue] == nil ? .register : action).rawValue
            guard let template = operations[name], let usage = analysis.usage[name] else { continue }
            routes[action] = (name, template, usage)
        }
        try composeEachRequest()
    }

    /// Finds an expression that is past its limit now, and not in each of a run's requests.
    private func composeEachRequest() throws {
        for (action, route) in routes.entries {
            var inputs = Composer.Inputs(url: ServerURL(loopbackPort: 1))
            inputs.runsCommands = false
            for name in route.usage.names { inputs.values[name] = "some value".bytes }
            _ = try Composer(self, template: route.template, action: action, inputs: inputs, changes: []).request()
        }
    }

    /// A profile with all that it extends: `protocol`, or a file beside it.
    private static func resolve(_ own: Document, depth: Int) throws -> (json: JSON, isProtocol: Bool) {
        try own.requireVersion(version)
        try own.allow([
            "version", "extends", "identifiers", "headers", "values", "setUp", "attestation", "assertion", "operations",
            "outcomes",
        ])
        try own.refuseRepeatedKeys()
        guard let base = own["extends"] else { return (own.json, false) }
        let name = try base.string()
        guard name != "protocol" else {
            return (merge(own.json, into: try JSON(parsing: protocolText.bytes, json5: true)), true)
        }
        guard name.contains(".") else { throw base.error(InputError.unknown("profile", name, among: ["protocol"])) }
        guard depth < 8 else { throw base.error("profiles extend each other more than 8 deep, or in a circle") }
        let parent = try resolve(
            base.reading { try Files.document(Files.resolve(name, beside: own.file)) }, depth: depth + 1)
        return (merge(own.json, into: parent.json), parent.isProtocol)
    }

    /// Objects merge key by key, and null removes a key. A body, or what is signed, is replaced whole.
    private static func merge(_ own: JSON, into base: JSON) -> JSON {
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

    /// The name of the operation that serves an action.
    package func operation(for action: Action) -> String? { routes[action]?.operation }

    /// What an action does on this server: `request` is `register`, where that serves for it.
    package func effectiveAction(of action: Action) -> Action {
        action == .request && operation(for: action) == Action.register.rawValue ? .register : action
    }

    package func template(for action: Action) -> RequestTemplate? { routes[action]?.template }

    /// The operation that must fetch a challenge before this action.
    package func challengeOperation(before action: Action) -> String? {
        let isEnrolment = action == .enrol || action == .challenge
        guard isEnrolment || action.isSigned else { return nil }
        let name = isEnrolment ? Action.challenge.rawValue : Self.requestChallenge
        return operations[name] == nil ? nil : name
    }

    package func usage(of action: Action) -> Usage? { routes[action]?.usage }

    func proof(for action: Action?) -> ProofTemplate? {
        action == .enrol ? attestation : action?.isSigned == true ? assertion : nil
    }
}
