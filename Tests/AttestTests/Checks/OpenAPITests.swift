import AttestCoding
import AttestNet
import AttestOpenAPI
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
        return try draft("{ openapi: '3.0.3', \(components), paths: { \(paths) }, \(top) }")
    }

    private func draft(_ text: String) throws -> ProfileDraft { try ProfileDraft(openAPI: text.bytes, file: "api") }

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
        ("{ required: ['name'], allOf: [{ $ref: '#/components/schemas/Named' }] }", #"{"name":"Ann"}"#),
        ("{ $ref: '#/components/schemas/Named', required: ['id', 'name'] }", #"{"name":"Ann"}"#),
        ("{ $ref: '#/components/schemas/Node' }", #"{"next":null,"children":[],"last":null}"#),
        ("{ $ref: '#/components/schemas/Pet' }", #"{"name":"Ann"}"#),
    ])
    func aBodyFitsItsSchema(schema: String, expected: String) throws {
        let schemas = """
            B: { default: { b: 2 } }, ID: { readOnly: true },
            Named: { properties: { name: { example: 'Ann' }, id: { $ref: '#/components/schemas/ID' } } },
            Node: { required: ['next', 'children', 'last'], properties: {
              next: { oneOf: [{ type: 'null' }, { $ref: '#/components/schemas/Node' }] },
              children: { type: 'array', items: { $ref: '#/components/schemas/Node' } },
              last: { nullable: true, allOf: [{ $ref: '#/components/schemas/Node' }] } } },
            Pet: { required: ['name'], oneOf: [{ $ref: '#/components/schemas/Cat' }] },
            Cat: { allOf: [{ $ref: '#/components/schemas/Pet' }, { $ref: '#/components/schemas/Named' }] },
            """
        #expect(try body(of: schema, schemas: schemas).json == expected)
    }

    @Test(arguments: [
        ("in: 'query', example: [1, 2]", "query", #"{"p":["1","2"]}"#),
        ("in: 'query', explode: false, example: { a: 1 }", "query", #"{"p":"a,1"}"#),
        ("in: 'query', example: { a: 1 }", "query", #"{"a":"1"}"#),
        ("in: 'query', style: 'pipeDelimited', example: [1, 2]", "query", #"{"p":"1|2"}"#),
        ("in: 'query', style: 'deepObject', example: { a: 1 }", "query", #"{"p[a]":"1"}"#),
        ("in: 'query', content: { 'application/json': { schema: { example: [1] } } }", "query", #"{"p":"[1]"}"#),
        ("in: 'header', explode: true, example: { a: 1, b: 2 }", "headers", #"{"p":"a=1,b=2"}"#),
        ("in: 'path', example: ['a b', 'c']", "path", #""/a%20b,c""#),
        ("in: 'path', style: 'matrix', explode: true, example: [1, 2]", "path", #""/;p=1;p=2""#),
        ("in: 'header', name: 'authorization'", "headers", #"{"Authorization":"Bearer ${credentialAuthorization}"}"#),
        ("in: 'header', name: 'Accept'", "headers", nil),
    ])
    func aParameterFollowsItsStyle(parameter: String, part: String, expected: String?) throws {
        let path = part == "path" ? "/{p}" : "/p"
        let draft = try draft(
            paths: "'\(path)': { get: { parameters: [{ name: 'p', required: true, \(parameter) }] } }")
        #expect(try document(draft.text).json["routes"]?["getP"]?[part]?.compact.text == expected)
    }

    @Test func aSharedExampleIsWrittenOnce() throws {
        let large = String(repeating: "word ", count: 100)
        let paths = ["{ a: LARGE }", "{ a: LARGE }", "{ b: [LARGE] }"].enumerated().map { number, example in
            "'/\(number)': { post: { requestBody: { content: { 'application/json': { example: \(example) } } } } }"
        }
        let draft = try draft(paths: paths.joined(separator: ",").replacing("LARGE", with: "'\(large)'"))
        #expect(draft.text.ranges(of: large).count <= 2)
        let profile = try Profile(document(draft.text))
        #expect(profile.routes.allSatisfy { $0.usage.hasJSONBody })
        let inputs = Composer.Inputs(url: ServerURL(loopbackPort: 1))
        let bodies = profile.routes.map { Composer(profile, route: $0, inputs: inputs, changes: []).sent("body")?.text }
        #expect(bodies == [#"{"a":"\#(large)"}"#, #"{"a":"\#(large)"}"#, #"{"b":["\#(large)"]}"#])
    }

    @Test func yamlIsRead() throws {
        let draft = try draft(
            """
            %YAML 1.1
            ---
            openapi: 3.0
            x-usual: &usual {day: 2026-01-02, 200: no, kept: 1}
            paths:
              /a:
                post:
                  requestBody:
                    content:
                      application/json:
                        example:
                          <<: *usual
                          kept: [+1, .5, "2", !!str 3, 1.2.3, True, ~]
                          text: >-
                            one
                            two
            """)
        let body = #"{"kept":[1,0.5,"2","3","1.2.3",true,null],"text":"one two","day":"2026-01-02","200":"no"}"#
        #expect(try document(draft.text).json["routes"]?["postA"]?["body"]?.compact.text == body)
    }

    @Test func yamlPastALimitIsRefused() {
        func aliases(_ wrap: (String) -> String) -> String {
            "k0: &k0 text\n" + (1...40).map { "k\($0): &k\($0) \(wrap("*k\($0 - 1)"))\n" }.joined()
        }
        #expect(complaint { try draft(aliases { "[\($0), \($0)]" }) }.contains("aliases come to over 64 MiB"))
        #expect(complaint { try draft(aliases { "[[\($0)]]" }) }.contains("nest more than 64 deep"))
        #expect(complaint { try draft(String(repeating: "[", count: 1 << 20)) }.contains("nest more than 64 deep"))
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
        ("{ openapi: '3.1.0', paths: {} }", "it has 0 operations"), ("", "api: it is empty"),
        ("a: &a [*a]", "api: line 1: no anchor 'a'"), ("a: 1\n b: 2", "api: line 2: mapping values are not allowed"),
    ])
    func anotherKindOfFileIsRefused(text: String, message: String) {
        #expect(complaint { try draft(text) }.contains(message))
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
