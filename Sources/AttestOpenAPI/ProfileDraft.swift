import AttestCoding
import AttestProfile

/// A profile whose `routes` are drafted from an OpenAPI 3 document.
package struct ProfileDraft {
    /// How many operations a document may have. A profile takes fewer, and the rest are commented out.
    private static let maximumOperations = 5000

    private var routes: [RouteDraft]
    private let examples: [JSON.Member]
    private let unreadPaths: [String]

    /// A document in JSON starts with a brace, or as JSON5 with a comment. Any other is YAML.
    package init(openAPI content: Bytes, file: String) throws {
        let text = content.withoutByteOrderMark
        guard text.first(where: { !$0.isSpace })?.isOne(of: "{/") != true else {
            try self.init(openAPI: Document(parsing: text, file: file))
            return
        }
        let json = try Document(.null, file: file).reading { try YAMLReader.json(of: text) }
        try self.init(openAPI: Document(json, file: file))
    }

    private init(openAPI document: Document) throws {
        let api = try APIDescription(document)
        guard (1...Self.maximumOperations).contains(api.operations.count) else {
            throw document.error(
                "it has \(api.operations.count) operations: from 1 to \(Self.maximumOperations) can be read")
        }
        var uses: [String: Int] = [:]
        var room = RouteTable.maximumRoutes
        routes = api.operations.map { operation in
            let stem = String(identifier: [operation.method.lowercased(), operation.path])
            uses[stem, default: 0] += 1
            let suffix = uses[stem].flatMap { $0 > 1 ? "_\($0)" : nil } ?? ""
            var route = RouteDraft(operation, named: stem + suffix, in: api)
            guard route.omission == nil else { return route }
            room -= 1
            if room < 0 { route.omission = "a profile may have \(RouteTable.maximumRoutes) routes" }
            return route
        }
        var shared = SharedExamples(in: routes.flatMap(\.templates))
        for index in routes.indices { routes[index].name(examples: &shared) }
        examples = shared.values
        unreadPaths = api.unreadPaths
    }

    private var drafted: [RouteDraft] { routes.filter { $0.omission == nil } }
    private var credentials: [String] { Set(routes.flatMap(\.credentials)).sorted() }

    package var summary: String {
        let secured = drafted.count { !$0.credentials.isEmpty }
        return "Drafted \(drafted.count) of \(routes.count) routes, of which \(secured) are secured."
    }

    /// What could not be worked out, a line each.
    package var doubts: [String] {
        let general =
            ["Which requests enrol or carry an assertion, and what the device signs: OpenAPI has no words for that."]
            + credentials.map { "Where \($0) comes from: give its value, or name the route that grants it." }
        let particular = routes.flatMap { route in
            (route.omission.map { ["commented out, since \($0)"] } ?? route.doubts).map {
                "\(route.operation.method) \(route.operation.path): \($0)."
            }
        }
        return (general + particular + unreadPaths.map { "\($0): it is described in another file." }).map(\.inert)
    }

    package var text: String {
        let values =
            credentials.map { #"    \#($0): "${credential('to-do-\#($0)')}","# }
            + examples.map { "    \($0.key): \($0.value.spelling)," }
        let entries = routes.map { $0.lines.map { "    " + $0 }.joined(separator: "\n") }
        return #"""
            // Drafted from an OpenAPI document. `attestcheck run --dry-run` shows the requests without sending them.
            // A run sends each secured route many times, so remove any that must not be repeated.
            {
              version: 1,

              // To do: move the routes that fetch a challenge and take the attestation here, and say what is signed.
              // Then remove `assertion: false` from each route that takes an assertion.
              // attestation: { clientData: "${challenge}" },
              // assertion: {
              //   clientData: "${body}",
              //   headers: { "X-Key-ID": "${base64(keyID)}", "X-Assertion": "${base64(assertion)}" },
              // },
              // operations: {
              //   challenge: { path: "/challenge", capture: { challenge: "${json('challenge')}" } },
              //   enrol: {
              //     path: "/attest",
              //     body: { keyId: "${base64(keyID)}", challenge: "${challenge}", attestation: "${base64(attestation)}" },
              //   },
              // },

              // To do: a fixed credential is "${credential(env('NAME'))}". For a token that a reply gives, delete its line
              // here, and add grants: { ITS_NAME: "${json('access_token')}" } to the request that gets it.
              values: {
            \#(values.joined(separator: "\n"))
              },

              routes: {
            \#(entries.joined(separator: "\n\n"))
              },
            }

            """#
    }
}
