import AttestCoding

/// When a grant that serves one use is spent.
enum SingleUse: Sendable {
    case atOnce
    /// It may work again, until its successor has been used.
    case untilNext

    /// Reads a request's `once`, which is one setting for all its grants, or an object with one for each.
    static func all(in once: Document, of grants: [String]) throws -> [String: SingleUse] {
        if once.json.members != nil {
            try once.allow(grants)
            return try once.members().reduce(into: [:]) { $0[$1.key] = try SingleUse($1.value) }
        }
        guard let use = try SingleUse(once) else { return [:] }
        guard !grants.isEmpty else {
            throw once.error("it says that this request's 'grants' serve one use, and it has none")
        }
        return grants.reduce(into: [:]) { $0[$1] = use }
    }

    private init?(_ setting: Document) throws {
        switch setting.json {
        case .bool(false): return nil
        case .bool(true): self = .atOnce
        case .string("until-next"): self = .untilNext
        default: throw setting.error("it is true, false or \"until-next\", for all the grants or under each one's name")
        }
    }
}
