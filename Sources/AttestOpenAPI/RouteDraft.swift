import AttestCoding

/// One operation of an OpenAPI document, as an entry of a profile's `routes`.
struct RouteDraft {
    let name: String
    let operation: APIDescription.Operation
    /// Why it is commented out.
    var omission: String?
    /// The names of the `values` that stand for its credentials.
    private(set) var credentials: [String] = []
    private var ownDoubts: [String] = []
    private var examples: ExampleMaker
    private let api: APIDescription
    private var path: String
    private var query: [JSON.Member] = []
    private var headers: [JSON.Member] = []
    private var cookies: [String] = []
    private var content: JSON.Member?

    /// What could not be worked out.
    var doubts: [String] { ownDoubts + examples.doubts }

    init(_ operation: APIDescription.Operation, named name: String, in api: APIDescription) {
        self.name = name
        self.operation = operation
        self.api = api
        examples = ExampleMaker(for: api)
        path = operation.path
        addSecurity()
        for parameter in operation.parameters { add(parameter: parameter) }
        if let body = operation.json["requestBody"] { add(body: body) }
        if !cookies.isEmpty { headers.append(JSON.Member("Cookie", .string(cookies.joined(separator: "; ")))) }
        if path.contains("{") { omission = "the document does not describe a parameter of its path" }
        if operation.method == "DELETE" { omission = "it deletes, and a run sends each route many times" }
    }

    var lines: [String] {
        let summary = operation.json["summary"]?.string.map { ": " + $0.shortened(to: 80) } ?? ""
        var comments = ["\(operation.method) \(operation.path)\(summary)"] + doubts.map { "To do: \($0)." }
        if credentials.isEmpty { comments.append("The document asks for no credential.") }
        if let omission { comments.append("Left out: \(omission).") }
        let parts = [("query", query), ("headers", headers)].filter { !$1.isEmpty }.map { JSON.Member($0, .object($1)) }
        let place: JSON = ["method": .string(operation.method), "path": .string(Self.literal(path))]
        let members =
            (place.members ?? []) + [JSON.Member("assertion", .bool(false))] + parts + [content].compactMap { $0 }
        let entry = ["\(name): {"] + members.map { "  \($0.key): \($0.value.spelling)," } + ["},"]
        return comments.map { "// " + $0.inert } + entry.map { omission == nil ? $0 : "// " + $0.inert }
    }

    /// Its body, and the value of each parameter, header and field.
    var templates: [JSON] {
        let fields = content?.key == "form" ? content?.value.members ?? [] : [content].compactMap { $0 }
        return (query + headers + fields).flatMap { $0.key == "body" ? [$0.value] : $0.value.array ?? [$0.value] }
    }

    mutating func name(examples shared: inout SharedExamples) {
        query = shared.naming(in: .object(query), textsOnly: true).members ?? []
        headers = shared.naming(in: .object(headers), textsOnly: true).members ?? []
        content = content.map { JSON.Member($0.key, shared.naming(in: $0.value, textsOnly: $0.key == "form")) }
    }

    // MARK: Security

    private mutating func addSecurity() {
        let ways = api.security(of: operation)
        guard let way = ways.first(where: { !$0.isEmpty }) else { return }
        guard !ways.contains([]) else {
            return ownDoubts.append("its credential is optional, so none is sent and none is checked")
        }
        if ways.count > 1 { ownDoubts.append("it has \(ways.count) ways in, and only the first is drafted") }
        for scheme in way { add(scheme: scheme) }
    }

    private mutating func add(scheme name: String) {
        let scheme = api.securityScheme(named: name) ?? [:]
        let value = String(identifier: ["credential", name])
        let key = scheme["name"]?.string ?? ""
        switch (scheme["type"]?.string, scheme["in"]?.string) {
        case ("apiKey", "header"): set(header: key, to: "${\(value)}")
        case ("apiKey", "query"): query.append(JSON.Member(key, "${\(value)}"))
        case ("apiKey", "cookie"): cookies.append("\(Self.literal(key))=${\(value)}")
        case ("oauth2", _), ("openIdConnect", _): set(header: "Authorization", to: "Bearer ${\(value)}")
        case ("http", _):
            let word = Self.literal((scheme["scheme"]?.string ?? "bearer").capitalized)
            set(header: "Authorization", to: "\(word) ${\(value)}")
        default: return ownDoubts.append("a profile cannot send what the security scheme '\(name)' asks for")
        }
        credentials.append(value)
    }

    private mutating func set(header name: String, to value: JSON) {
        guard !headers.contains(where: { $0.key.lowercased() == name.lowercased() }) else { return }
        headers.append(JSON.Member(name, value))
    }

    // MARK: Parameters and bodies

    private mutating func add(parameter: JSON) {
        guard let name = parameter["name"]?.string, let place = parameter["in"]?.string else {
            return ownDoubts.append("one of its parameters is not in the document")
        }
        let isRequired = parameter["required"] == .bool(true) || place == "path"
        let header = place == "header" ? name.lowercased() : nil
        if header == "authorization" { return addAuthorization(isRequired: isRequired) }
        // OpenAPI has these two ignored.
        guard isRequired, header != "accept", header != "content-type" else { return }

        let value = examples.example(of: parameter, named: name)
        if examples.hasInvented, place != "query" {
            ownDoubts.append("the value of \(name) in its \(place) is made up")
        }
        let style = ParameterStyle(parameter, usually: place == "query" ? "form" : "simple")
        switch place {
        case "path":
            let text = style.text(named: name, for: value) { $0.bytes.percentEncoded.text }
            path = path.replacing("{\(name)}", with: text)
        case "header": set(header: name, to: .string(Self.literal(style.text(named: name, for: value))))
        case "cookie": cookies.append(Self.literal("\(name)=\(style.text(named: name, for: value))"))
        default: query = adding(style.members(named: name, for: value), to: query)
        }
    }

    /// FastAPI describes a guard that reads the header itself as a parameter, which may well be optional there.
    private mutating func addAuthorization(isRequired: Bool) {
        guard !headers.contains(where: { $0.key.lowercased() == "authorization" }) else { return }
        set(header: "Authorization", to: "Bearer ${credentialAuthorization}")
        credentials.append("credentialAuthorization")
        ownDoubts.append("its Authorization is taken to be a bearer token\(isRequired ? "" : ", and to be required")")
    }

    private func adding(_ new: [JSON.Member], to members: [JSON.Member]) -> [JSON.Member] {
        var names = Set(members.map(\.key))
        return members
            + new.filter { names.insert($0.key).inserted }.map { JSON.Member($0.key, Self.template(of: $0.value)) }
    }

    private mutating func add(body: JSON) {
        let media = api.resolving(body)?["content"]?.members ?? []
        func offered(_ isWanted: (String) -> Bool) -> JSON.Member? {
            media.first { isWanted($0.key.cut(at: ";").head) }
        }
        if let json = offered({ $0.hasSuffix("json") }) {
            let example = examples.example(of: json.value, named: "its body")
            // Text in a profile is sent as it is, so a body that is a JSON string needs its quotes.
            content = JSON.Member(
                "body", Self.template(of: example.string == nil ? example : .string(example.compact.text)))
            if example.compact.find(#""$each":"#.bytes) != nil {
                omission = "its body has the key $each, which means a list in a profile"
            }
            if json.key != "application/json" { set(header: "Content-Type", to: .string(Self.literal(json.key))) }
        } else if let form = offered({ $0 == "application/x-www-form-urlencoded" }) {
            let fields = examples.example(of: form.value, named: "its form").members ?? []
            let members = fields.flatMap {
                ParameterStyle(form.value["encoding"]?[$0.key], usually: "form").members(named: $0.key, for: $0.value)
            }
            content = JSON.Member("form", .object(adding(members, to: [])))
        } else if let plain = offered({ $0 == "text/plain" }) {
            let example = examples.example(of: plain.value, named: "its body")
            content = JSON.Member("body", .string(Self.literal(example.plain)))
            set(header: "Content-Type", to: "text/plain")
        } else {
            omission = "there is no example of its body" + (media.first.map { ", which is \($0.key)" } ?? "")
        }
    }

    // MARK: Outside text stays text

    /// A template that comes to this very value.
    private static func template(of value: JSON) -> JSON {
        switch value {
        case .string(let text): return .string(literal(text))
        case .array(let items): return .array(items.map(template))
        case .object(let members): return .object(members.map { JSON.Member($0.key, template(of: $0.value)) })
        case .null, .bool, .number: return value
        }
    }

    /// Compared by bytes, since a combining mark after the brace would hide it from a comparison of characters.
    private static func literal(_ text: String) -> String {
        text.bytes.replacing("${".bytes, with: "$${".bytes).text
    }

}
