import AttestCoding

/// Makes a value that a schema allows: the document's own example, or else a plain one with only what is required.
struct ExampleMaker {
    private static let maximumDepth = 12
    private static let maximumValues = 1000
    private static let maximumLength = 1024
    private static let formats = [
        "uuid": "3fa85f64-5717-4562-b3fc-2c963f66afa6", "date": "2026-01-01", "date-time": "2026-01-01T00:00:00Z",
        "time": "12:00:00", "duration": "PT1S", "email": "test@example.com", "uri": "https://example.com/",
        "url": "https://example.com/", "hostname": "example.com", "ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
        "byte": "ZXhhbXBsZQ==",
    ]

    /// What it could not work out.
    private(set) var doubts: [String] = []
    /// Whether any part of the last value was its own invention.
    private(set) var hasInvented = false
    private let api: APIDescription
    private var remaining = maximumValues

    init(for api: APIDescription) { self.api = api }

    /// `holder` is a parameter, or a body of one media type.
    mutating func example(of holder: JSON, named name: String) -> JSON {
        hasInvented = false
        let listed = holder["examples"]?.members?.first.flatMap { api.resolving($0.value)?["value"] }
        let schema = holder["schema"] ?? holder["content"]?.members?.first?.value["schema"]
        if let given = holder["example"] ?? listed { return given }
        let made = value(of: Schema([schema ?? [:]], in: api), at: name, inside: [])
        if made == nil { doubt("its schema is too deep or too large") }
        return made ?? .null
    }

    /// Nil if it would have to hold itself, or is past a limit. `ancestors` are the references of the values around it.
    private mutating func value(of schema: Schema, at place: String, inside ancestors: [Set<String>]) -> JSON? {
        let isRecursive = !schema.references.isEmpty && ancestors.contains(schema.references)
        remaining -= 1
        guard !isRecursive, ancestors.count < Self.maximumDepth, remaining > 0 else {
            return schema.isNullable ? .null : nil
        }
        guard schema.isWhole else {
            doubt("the schema of \(place) is not in the document")
            return .null
        }
        let stated = schema.statedValues
        if let first = stated.first, first.members == nil { return first }
        if stated.isEmpty, let alternatives = schema.alternatives {
            for alternative in alternatives {
                if let made = value(of: alternative, at: place, inside: ancestors) { return made }
            }
            return schema.isNullable ? .null : nil
        }
        hasInvented = hasInvented || stated.isEmpty
        let inside = ancestors + [schema.references]
        switch stated.isEmpty ? schema.type : "object" {
        case "object": return object(of: schema, inside: inside) ?? (schema.isNullable ? .null : nil)
        case "array": return list(of: schema, at: place, inside: inside)
        case "integer", "number": return Self.number(of: schema, isWhole: schema.type == "integer")
        case "boolean": return .bool(true)
        case "null": return .null
        default: return .string(text(of: schema, at: place))
        }
    }

    /// What its parts state, and whatever else is required, but for the members that only a server may set.
    private mutating func object(of schema: Schema, inside ancestors: [Set<String>]) -> JSON? {
        let stated = JSON.object(schema.statedValues.reversed().flatMap { $0.members ?? [] })
        let statedNames = schema.statedValues.flatMap { $0.members ?? [] }.map(\.key)
        var seen = Set<String>()
        var members: [JSON.Member] = []
        for name in statedNames + schema.requiredNames where seen.insert(name).inserted {
            let property = schema.property(name)
            guard property["readOnly"] != .bool(true) else { continue }
            guard let member = stated[name] ?? value(of: property, at: name, inside: ancestors) else { return nil }
            members.append(JSON.Member(name, member))
        }
        return .object(members)
    }

    private mutating func list(of schema: Schema, at place: String, inside ancestors: [Set<String>]) -> JSON? {
        let wanted = schema.items(atMost: Self.maximumValues)
        if wanted.count > 1, schema["uniqueItems"] == .bool(true) { doubt("the entries of \(place) must differ") }
        let items = wanted.compactMap { value(of: $0, at: place, inside: ancestors) }
        guard items.count < wanted.count else { return .array(items) }
        return schema["minItems"]?.int ?? 0 == 0 ? .array([]) : nil
    }

    private static func number(of schema: Schema, isWhole: Bool) -> JSON {
        func bound(_ key: String) -> Double? { if case .number(let text) = schema[key] { Double(text) } else { nil } }
        // In OpenAPI 3.0, `exclusiveMinimum` is a flag beside `minimum`.
        let above = bound("exclusiveMinimum") ?? (schema["exclusiveMinimum"] == .bool(true) ? bound("minimum") : nil)
        let below = bound("exclusiveMaximum") ?? (schema["exclusiveMaximum"] == .bool(true) ? bound("maximum") : nil)
        if !isWhole, let low = above ?? bound("minimum"), let high = below ?? bound("maximum"), high - low < 2 {
            return JSON((low + high) / 2)
        }
        let least = above.map { $0.rounded(.down) + 1 } ?? bound("minimum")?.rounded(.up) ?? 1
        let most = below.map { $0.rounded(.up) - 1 } ?? bound("maximum")?.rounded(.down) ?? .infinity
        let step = bound("multipleOf") ?? 1
        return JSON(Int(exactly: min((max(1, least) / step).rounded(.up) * step, most)) ?? 1)
    }

    private mutating func text(of schema: Schema, at place: String) -> String {
        if let pattern = schema["pattern"]?.string { doubt("\(place) must match \(pattern.shortened(to: 60))") }
        if let formatted = schema["format"]?.string.flatMap({ Self.formats[$0] }) { return formatted }
        let shortest = schema["minLength"]?.int ?? 0
        if shortest > Self.maximumLength { doubt("\(place) needs \(shortest) characters") }
        let padding = String(repeating: "x", count: min(max(7, shortest), Self.maximumLength) - 7)
        return String(("example" + padding).prefix(max(0, schema["maxLength"]?.int ?? .max)))
    }

    private mutating func doubt(_ text: String) { if !doubts.contains(text) { doubts.append(text) } }
}
