import AttestCoding

/// How a parameter, or a field of a form, is written, by OpenAPI's `style` and `explode`.
struct ParameterStyle {
    private let style: String
    private let explodes: Bool
    /// One that is described by `content` is JSON.
    private let isJSON: Bool

    /// `description` is the parameter, or the field's entry under `encoding`.
    init(_ description: JSON?, usually usual: String) {
        style = description?["style"]?.string ?? usual
        explodes = description?["explode"].map { $0 == .bool(true) } ?? (style == "form")
        isJSON = description?["content"] != nil
    }

    /// For a query or a form. A value is text, or a list of texts for a name that is repeated.
    func members(named name: String, for value: JSON) -> [JSON.Member] {
        if !isJSON, let members = value.members, explodes || style == "deepObject" {
            return members.map { JSON.Member(style == "form" ? $0.key : "\(name)[\($0.key)]", .string($0.value.plain)) }
        }
        if !isJSON, explodes, let items = value.array { return [JSON.Member(name, JSON(items.map(\.plain)))] }
        let separator = ["spaceDelimited": " ", "pipeDelimited": "|"][style] ?? ","
        return [JSON.Member(name, .string(pieces(of: value) { $0 }.joined(separator: separator)))]
    }

    /// For a path, a header or a cookie.
    func text(named name: String, for value: JSON, escaping escape: (String) -> String = { $0 }) -> String {
        let pieces = pieces(of: value, escaping: escape)
        switch style {
        case "label": return "." + pieces.joined(separator: explodes ? "." : ",")
        case "matrix" where explodes: return pieces.map { value.members == nil ? ";\(name)=\($0)" : ";\($0)" }.joined()
        case "matrix": return ";\(name)=" + pieces.joined(separator: ",")
        default: return pieces.joined(separator: ",")
        }
    }

    private func pieces(of value: JSON, escaping escape: (String) -> String) -> [String] {
        guard !isJSON else { return [escape(value.compact.text)] }
        guard let members = value.members else { return (value.array ?? [value]).map { escape($0.plain) } }
        let pairs = members.map { [escape($0.key), escape($0.value.plain)] }
        return explodes ? pairs.map { $0.joined(separator: "=") } : pairs.flatMap { $0 }
    }
}

extension JSON {
    /// A string without its quotes, and anything else as JSON.
    var plain: String { string ?? compact.text }
}
