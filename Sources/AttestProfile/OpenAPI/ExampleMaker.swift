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
        return holder["example"] ?? listed ?? value(of: schema ?? [:], at: name, depth: 0)
    }

    private mutating func value(of given: JSON, at place: String, depth: Int) -> JSON {
        remaining -= 1
        guard depth < Self.maximumDepth, remaining > 0 else { return giveUp("its schema is too deep or too large") }
        guard let schema = api.resolving(given) else { return giveUp("the schema of \(place) is not in the document") }
        if let known = Self.stated(in: given) ?? Self.stated(in: schema) { return known }
        let choices = (schema["oneOf"] ?? schema["anyOf"])?.array?.filter { $0["type"] != "null" } ?? []
        let parts = (schema["allOf"]?.array ?? []) + choices.prefix(1)
        guard !parts.isEmpty else { return plainValue(of: schema, at: place, depth: depth) }

        let values = parts.map { value(of: $0, at: place, depth: depth + 1) }
        guard values.contains(where: { $0.members != nil }) else { return values[0] }
        var seen = Set<String>()
        let members = ([object(of: schema, at: place, depth: depth)] + values).flatMap { $0.members ?? [] }
        return .object(members.filter { seen.insert($0.key).inserted })
    }

    private static func stated(in schema: JSON) -> JSON? {
        let candidates = [schema["const"], schema["example"], schema["examples"]?.array?.first, schema["default"]]
        return (candidates.compactMap { $0 } + (schema["enum"]?.array ?? [])).first { $0 != .null }
    }

    private mutating func plainValue(of schema: JSON, at place: String, depth: Int) -> JSON {
        hasInvented = true
        let type = schema["type"]?.array?.first { $0 != "null" } ?? schema["type"]
        switch type?.string ?? (schema["properties"] == nil ? "string" : "object") {
        case "object": return object(of: schema, at: place, depth: depth)
        case "array":
            let count = min(max(1, schema["minItems"]?.int ?? 1), Self.maximumValues)
            let items = schema["prefixItems"]?.array ?? Array(repeating: schema["items"] ?? [:], count: count)
            return .array(items.prefix(max(0, remaining)).map { value(of: $0, at: place, depth: depth + 1) })
        case "integer", "number": return Self.number(of: schema, isWhole: type == "integer")
        case "boolean": return .bool(true)
        case "null": return .null
        default: return .string(text(of: schema, at: place))
        }
    }

    private mutating func object(of schema: JSON, at place: String, depth: Int) -> JSON {
        let required = schema["required"]?.array?.compactMap(\.string) ?? []
        let wanted = (schema["properties"]?.members ?? []).filter {
            required.contains($0.key) && $0.value["readOnly"] != .bool(true)
        }
        return .object(wanted.map { JSON.Member($0.key, value(of: $0.value, at: $0.key, depth: depth + 1)) })
    }

    private static func number(of schema: JSON, isWhole: Bool) -> JSON {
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

    private mutating func text(of schema: JSON, at place: String) -> String {
        if let pattern = schema["pattern"]?.string { doubt("\(place) must match \(pattern.shortened(to: 60))") }
        if let formatted = schema["format"]?.string.flatMap({ Self.formats[$0] }) { return formatted }
        let shortest = schema["minLength"]?.int ?? 0
        if shortest > Self.maximumLength { doubt("\(place) needs \(shortest) characters") }
        let padding = String(repeating: "x", count: min(max(7, shortest), Self.maximumLength) - 7)
        return String(("example" + padding).prefix(max(0, schema["maxLength"]?.int ?? .max)))
    }

    private mutating func giveUp(_ reason: String) -> JSON {
        doubt(reason)
        return .null
    }

    private mutating func doubt(_ text: String) { if !doubts.contains(text) { doubts.append(text) } }
}
