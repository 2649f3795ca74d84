import AttestCoding

/// An OpenAPI 3 document, as far as a profile can use it.
struct APIDescription {
    struct Operation {
        /// In upper case.
        let method: String
        let path: String
        let json: JSON
        /// Its own, and those of its path.
        let parameters: [JSON]
    }

    private static let methods = ["get", "put", "post", "delete", "options", "head", "patch", "trace"]
    private static let longestChainOfReferences = 16

    private let root: JSON
    private(set) var operations: [Operation] = []
    /// The paths that only point to another file.
    private(set) var unreadPaths: [String] = []

    init(_ document: Document) throws {
        root = document.json
        guard document["swagger"] == nil else { throw document.error("this is Swagger 2: convert it to OpenAPI 3") }
        let version = try document.required("openapi")
        // In YAML, `3.0` is a number.
        guard version.json.plain.hasPrefix("3.") else { throw version.error("only OpenAPI 3 can be read") }
        for (path, place) in try document.required("paths").members() where !path.hasPrefix("x-") {
            guard path.hasPrefix("/") else { throw place.error("a path starts with /") }
            guard let item = resolving(place.json) else {
                unreadPaths.append(path)
                continue
            }
            for member in item.members ?? [] where Self.methods.contains(member.key) {
                let prefix = basePath(of: member.value["servers"] ?? item["servers"] ?? root["servers"])
                operations.append(
                    Operation(
                        method: member.key.uppercased(), path: prefix + path, json: member.value,
                        parameters: parameters(of: member.value, in: item)))
            }
        }
    }

    /// What a `$ref` points to, or else the value itself. Nil if that is not in this document.
    func resolving(_ value: JSON) -> JSON? {
        var value = value
        for _ in 0..<Self.longestChainOfReferences {
            guard let reference = value["$ref"]?.string else { return value }
            guard let target = target(of: reference) else { return nil }
            value = target
        }
        return nil
    }

    /// The ways to be let in, of which any one will do. Each is a list of names of security schemes.
    func security(of operation: Operation) -> [[String]] {
        let ways = (operation.json["security"] ?? root["security"])?.array ?? []
        return ways.map { $0.members?.map(\.key) ?? [] }
    }

    func securityScheme(named name: String) -> JSON? {
        root["components"]?["securitySchemes"]?[name].flatMap(resolving)
    }

    func target(of reference: String) -> JSON? {
        guard reference.hasPrefix("#/") else { return nil }
        return reference.split(separator: "/").dropFirst().reduce(Optional(root)) { place, part in
            let text = (part.bytes.percentDecoded ?? part.bytes).text
            let key = text.replacing("~1", with: "/").replacing("~0", with: "~")
            return place?[key] ?? Int(key).flatMap { place?.array?.dropFirst(max(0, $0)).first }
        }
    }

    /// An operation's parameter takes the place of its path's.
    private func parameters(of operation: JSON, in item: JSON) -> [JSON] {
        func listed(in owner: JSON) -> [JSON] { (owner["parameters"]?.array ?? []).map { resolving($0) ?? $0 } }
        let own = listed(in: operation)
        return own
            + listed(in: item).filter { shared in
                !own.contains { $0["name"] == shared["name"] && $0["in"] == shared["in"] }
            }
    }

    /// The path of the first server's URL. Its host is left out, since that comes from the command line.
    private func basePath(of servers: JSON?) -> String {
        guard let server = servers?.array?.first, var url = server["url"]?.string else { return "" }
        for variable in server["variables"]?.members ?? [] {
            url = url.replacing("{\(variable.key)}", with: variable.value["default"]?.string ?? "")
        }
        let parts = url.split(separator: "//", maxSplits: 1, omittingEmptySubsequences: false)
        let segments = (parts.last ?? "").split(separator: "/").dropFirst(parts.count - 1)
        return segments.filter { $0 != "." }.map { "/" + $0 }.joined()
    }
}
