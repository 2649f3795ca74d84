import AttestCoding

/// All the schemas that one value must fit: some that are given, and what their `$ref` and `allOf` add.
struct Schema {
    private static let maximumParts = 200

    private(set) var parts: [JSON] = []
    private(set) var references = Set<String>()
    /// False if a reference leads out of the document.
    private(set) var isWhole = true
    /// Each `oneOf` or `anyOf` from which nothing has been chosen yet.
    private var openChoices: [[JSON]] = []
    private let api: APIDescription

    init(_ given: [JSON], in api: APIDescription) {
        self.api = api
        for part in given { add(part) }
    }

    private mutating func add(_ part: JSON) {
        guard parts.count < Self.maximumParts else { return }
        parts.append(part)
        if let reference = part["$ref"]?.string, references.insert(reference).inserted {
            if let target = api.target(of: reference) { add(target) } else { isWhole = false }
        }
        for other in part["allOf"]?.array ?? [] { add(other) }
        if let choices = (part["oneOf"] ?? part["anyOf"])?.array, !choices.isEmpty { openChoices.append(choices) }
    }

    subscript(keyword: String) -> JSON? { parts.lazy.compactMap { $0[keyword] }.first }

    /// This schema with each alternative of its next choice, null last. Nil if no choice is open.
    var alternatives: [Schema]? {
        openChoices.first.map { choices in
            (choices.filter { $0["type"] != "null" } + choices.filter { $0["type"] == "null" }).prefix(20).map {
                choice in
                var chosen = self
                chosen.openChoices.removeFirst()
                chosen.add(choice)
                return chosen
            }
        }
    }

    var type: String {
        let stated = self["type"]
        if let name = (stated?.array?.first { $0 != "null" } ?? stated)?.string { return name }
        let signs = [("properties", "object"), ("required", "object"), ("items", "array"), ("minimum", "number")]
        return signs.first { self[$0.0] != nil }?.1 ?? "string"
    }

    var isNullable: Bool { self["nullable"] == .bool(true) || self["type"]?.array?.contains("null") == true }

    /// The values that its parts name themselves, as examples or otherwise.
    var statedValues: [JSON] {
        parts.compactMap { part in
            let candidates = [part["const"], part["example"], part["examples"]?.array?.first, part["default"]]
            return (candidates.compactMap { $0 } + (part["enum"]?.array ?? [])).first { $0 != .null }
        }
    }

    var requiredNames: [String] { parts.flatMap { $0["required"]?.array ?? [] }.compactMap(\.string) }

    func property(_ name: String) -> Schema { Schema(parts.compactMap { $0["properties"]?[name] }, in: api) }

    /// Those of the entries of the shortest list that is not empty.
    func items(atMost limit: Int) -> [Schema] {
        if let own = self["prefixItems"]?.array { return own.prefix(limit).map { Schema([$0], in: api) } }
        let count = min(max(1, self["minItems"]?.int ?? 1), self["maxItems"]?.int ?? .max, limit)
        return Array(repeating: Schema(parts.compactMap { $0["items"] }, in: api), count: max(0, count))
    }
}
