import AttestCoding
import AttestProfile
import AttestRunner
import AttestSystem
import Testing

@Suite struct OpenAPI {
    private static let schemes = """
        securitySchemes: {
          token: { type: 'http', scheme: 'bearer' }, key: { type: 'apiKey', in: 'query', name: 'k' },
          certificate: { type: 'mutualTLS' },
        }
        """

    private func draft(paths: String, schemas: String = "", top: String = "") throws -> ProfileDraft {
        let components = "components: { \(Self.schemes), schemas: { \(schemas) } }"
        return try ProfileDraft(openAPI: document("{ openapi: '3.0.3', \(components), paths: { \(paths) }, \(top) }"))
    }

    private func body(of schema: String, schemas: String = "") throws -> (json: String?, doubts: String) {
        let content = "content: { 'application/json': { schema: \(schema) } }"
        let draft = try draft(paths: "'/a': { post: { requestBody: { \(content) } } }", schemas: schemas)
        _ = try Profile(document(draft.text))
        return (try document(draft.text).json["routes"]?["postA"]?["body"]?.compact.text, draft.doubts.joined())
    }

    @Test func securityBecomesGuards() throws {
        let draft = try draft(
            paths: """
                '/inherits': { get: {}, delete: {} }, '/open': { get: { security: [] } },
                '/both': { get: { security: [{ token: [], key: [] }] } },
                '/maybe': { get: { security: [{}, { key: [] }] } }, '/tls': { get: { security: [{ certificate: [] }] } },
                """, top: "security: [{ token: [] }], servers: [{ url: 'https://{host}/v1/' }]")
        let routes = try Profile(document(draft.text)).routes
        #expect(routes.map(\.template.fixedPath) == ["/v1/inherits", "/v1/open", "/v1/both", "/v1/maybe", "/v1/tls"])
        #expect(routes.map(\.credentials.count) == [1, 0, 2, 0, 0])
        #expect(draft.text.contains(#"//   method: "DELETE","#))
        for subject in ["DELETE /v1/inherits", "GET /v1/maybe", "GET /v1/tls", "Where credentialToken"] {
            #expect(draft.doubts.contains { $0.hasPrefix(subject) }, "\(subject)")
        }
    }

    @Test(arguments: [
        ("{ required: ['a'], properties: { a: { enum: ['x'] }, b: {} } }", #"{"a":"x"}"#),
        ("{ type: 'array', minItems: 2, items: { type: 'integer', minimum: 4, exclusiveMinimum: true } }", "[5,5]"),
        ("{ type: 'array', items: { anyOf: [{ type: 'null' }, { minLength: 9 }] } }", #"["examplexx"]"#),
        ("{ allOf: [{ example: { a: 1 } }, { $ref: '#/components/schemas/B' }] }", #"{"a":1,"b":2}"#),
        ("{ type: 'string', maxLength: 2 }", #""\"ex\"""#),
        (#"{ example: { a: "${command('id', '')}" } }"#, #"{"a":"$${command('id', '')}"}"#),
    ])
    func aBodyFitsItsSchema(schema: String, expected: String) throws {
        #expect(try body(of: schema, schemas: "B: { default: { b: 2 } }").json == expected)
    }

    @Test(arguments: [
        ("{ $ref: 'other.json#/A' }", "is not in the document"), ("{ pattern: '^x+$' }", "must match ^x+$"),
        ("{ $ref: '#/components/schemas/Tree' }", "too deep or too large"),
    ])
    func whatASchemaDoesNotSettleIsSaid(schema: String, doubt: String) throws {
        let tree = "Tree: { type: 'array', minItems: 900, items: { $ref: '#/components/schemas/Tree' } }"
        #expect(try body(of: schema, schemas: tree).doubts.contains(doubt))
    }

    @Test func theDocumentsWordsStayInComments() throws {
        let words = #"x\n},\u2028 evil: { path: '/' },"#
        let operation = #"{ summary: "\#(words)", parameters: [{ in: 'query', name: "\#(words)", required: true }] }"#
        let draft = try draft(paths: "'/a': { get: \(operation), delete: \(operation) }, '/A': { get: {} }")
        #expect(try Profile(document(draft.text)).routes.map(\.name) == ["getA", "getA_2"])
    }

    @Test(arguments: [
        ("{ swagger: '2.0' }", "convert it to OpenAPI 3"), ("{}", "'openapi' is missing"),
        ("{ openapi: '3.1.0', paths: {} }", "it has 0 operations"),
    ])
    func anotherKindOfFileIsRefused(text: String, message: String) {
        #expect(complaint { try ProfileDraft(openAPI: document(text)) }.contains(message))
    }

    @Test func aDraftOverwritesNothingThatWasEdited() throws {
        let folder = try TemporaryFolder()
        defer { folder.remove() }
        let writer = WorkspaceWriter(folder: folder.path)
        func save(_ name: String) throws -> [String] {
            let written = try writer.write(startingFrom: Config(), draft: "{ extends: 'protocol' } // \(name)")
            return written.filter { !$0.wasKept && $0.name.hasSuffix(".json5") }.map(\.name)
        }
        _ = try writer.write(startingFrom: Config())
        #expect(try ["one", "one", "two"].map(save) == [["profile.json5"], ["profile.json5"], ["draft.json5"]])
        #expect(complaint { try save("three") }.contains("neither is overwritten"))
    }
}
