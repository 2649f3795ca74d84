import AttestCoding

/// The large examples that several routes send. Each is written once, under the profile's `values`.
struct SharedExamples {
    private static let smallest = 200

    private var counts: [JSON: Int] = [:]
    private var names: [JSON: String] = [:]
    /// Those that have been replaced by their names, in that order.
    private(set) var values: [JSON.Member] = []

    init(in templates: [JSON]) { for template in templates { count(template) } }

    private mutating func count(_ value: JSON) {
        guard counts[value] != nil || value.compact.count >= Self.smallest else { return }
        counts[value, default: 0] += 1
        // The parts of a value that comes again are written once with it.
        guard counts[value] == 1 else { return }
        for part in value.array ?? value.members?.map(\.value) ?? [] { count(part) }
    }

    /// The same template, with names in place of what is shared. Under `textsOnly`, lists and objects keep their place.
    mutating func naming(in value: JSON, textsOnly: Bool) -> JSON {
        if counts[value, default: 0] > 1, value.string != nil || !textsOnly { return "${\(name(of: value))}" }
        switch value {
        case .array(let items): return .array(items.map { naming(in: $0, textsOnly: textsOnly) })
        case .object(let members):
            return .object(members.map { JSON.Member($0.key, naming(in: $0.value, textsOnly: textsOnly)) })
        default: return value
        }
    }

    private mutating func name(of value: JSON) -> String {
        if let name = names[value] { return name }
        let name = "example\(values.count + 1)"
        names[value] = name
        values.append(JSON.Member(name, value))
        return name
    }
}
