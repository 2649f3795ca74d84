import AttestCoding
import AttestCrypto

/// What stands between `${` and `}` in a template.
package indirect enum Expression: Hashable, Sendable {
    case literal(Bytes)
    case name(String)
    case call(Function, [Expression])

    static let maximumDepth = 32

    /// Reads text with `${…}` in it. `$${` is a plain `${`.
    package init(template text: String) throws {
        var (parts, literal, rest) = ([Expression](), Bytes(), text.bytes[...])
        while let byte = rest.first {
            if rest.starts(with: "${".utf8) {
                rest = rest.dropFirst(2)
                parts += (literal.isEmpty ? [] : [.literal(literal)]) + [try Self.parse(&rest, depth: 0)]
                guard rest.popFirst() == 125 else {
                    throw InputError("expected '}' to close '${' in \"\(text.shortened(to: 60))\"")
                }
                literal = []
            } else if rest.starts(with: "$${".utf8) {
                (literal, rest) = (literal + "${".bytes, rest.dropFirst(3))
            } else {
                (literal, rest) = (literal + [byte], rest.dropFirst())
            }
        }
        if !literal.isEmpty || parts.isEmpty { parts.append(.literal(literal)) }
        self = parts.count == 1 ? parts[0] : .call(.concat, parts)
    }

    private static func parse(_ rest: inout ArraySlice<UInt8>, depth: Int) throws -> Expression {
        guard depth < maximumDepth else { throw InputError("an expression nests more than \(maximumDepth) deep") }
        rest = rest.drop(while: \.isSpace)
        defer { rest = rest.drop(while: \.isSpace) }
        if let quote = rest.first, quote.isOne(of: "'\"") {
            guard let end = rest.dropFirst().firstIndex(of: quote) else {
                throw InputError("a quoted text in an expression is not closed")
            }
            defer { rest = rest[(end + 1)...] }
            return .literal(Array(rest[(rest.startIndex + 1)..<end]))
        }
        let word = rest.prefix { $0.isAlphanumeric || $0 == 95 }.text
        guard !word.isEmpty else {
            throw InputError("expected a name, a function or a quoted text at \"\(rest.text.shortened(to: 20))\"")
        }
        rest = rest.dropFirst(word.utf8.count).drop(while: \.isSpace)
        guard rest.first == 40 else { return word.isDigits ? .literal(word.bytes) : .name(word) }

        let function = try Function("function", named: word)
        var arguments: [Expression] = []
        rest = rest.dropFirst().drop(while: \.isSpace)
        while rest.first != 41 {
            guard arguments.isEmpty || rest.popFirst() == 44 else {
                throw InputError("expected ',' or ')' in \(word)(…)")
            }
            arguments.append(try parse(&rest, depth: depth + 1))
        }
        rest = rest.dropFirst()
        guard function.arity.contains(arguments.count) else {
            throw InputError(
                "\(word) takes \(function.arity.lowerBound)\(function.arity.count > 1 ? " or more" : "") argument(s), not \(arguments.count)"
            )
        }
        if let (index, limit) = function.sizeArgument {
            guard case .literal(let size) = arguments[index], (1...limit).contains(Int(size.text) ?? 0) else {
                throw InputError("\(word) takes a number of bytes from 1 to \(limit)")
            }
        }
        // Each use gets a name, so that it is the same wherever one request signs and sends it.
        if function == .random { arguments.append(.literal(Seed.random().bytes(8))) }
        // The body's hash gets a name, so that checks can tamper with it wherever a profile uses it.
        return function == .sha256 && arguments == [.name("body")] ? .name("bodyHash") : .call(function, arguments)
    }

    func renaming(_ names: [String: String]) -> Expression { replacingNames { .name(names[$0] ?? $0) } }

    package func replacingNames(_ replacement: (String) -> Expression) -> Expression {
        switch self {
        case .literal: self
        case .name(let name): replacement(name)
        case .call(let function, let arguments): .call(function, arguments.map { $0.replacingNames(replacement) })
        }
    }

    package var names: [String] {
        switch self {
        case .literal: []
        case .name(let name): [name]
        case .call(_, let arguments): arguments.flatMap(\.names)
        }
    }

    /// Its value where it needs no request or reply. Nil if a name has none.
    package func evaluated(with values: [String: Bytes] = [:]) -> Bytes? {
        switch self {
        case .literal(let bytes): return bytes
        case .name(let name): return values[name]
        case .call(let function, let arguments):
            let parts = arguments.compactMap { $0.evaluated(with: values) }
            return parts.count == arguments.count ? (try? function.apply(parts))?.bytes : nil
        }
    }
}

/// JSON whose strings are templates.
indirect enum Template: Sendable {
    case text(Expression)
    case constant(JSON)
    case array([Template])
    case object([(key: String, value: Template)])
    /// `{"$each": entry}`: one entry for each of the step's addresses.
    case each(Template)

    init(_ document: Document) throws {
        switch document.json {
        case .string(let text): self = .text(try document.reading { try Expression(template: text) })
        case .array: self = .array(try document.items().map(Template.init))
        case .object(let members):
            if document["$each"] != nil, members.count > 1 { throw document.error("'$each' must stand alone") }
            self =
                try document["$each"].map { .each(try Template($0)) }
                ?? .object(try document.members().map { ($0.key, try Template($0.value)) })
        case .number(let text) where text.hasSuffix("Infinity") || text.hasSuffix("NaN"):
            throw document.error("JSON has no \(text), so no request can carry it")
        default: self = .constant(document.json)
        }
    }

    var isJSON: Bool { if case .text = self { false } else { true } }

    var expressions: [Expression] {
        switch self {
        case .text(let expression): [expression]
        case .constant: []
        case .array(let items): items.flatMap(\.expressions)
        case .object(let members): members.flatMap(\.value.expressions)
        case .each(let entry): [.name("addresses")] + entry.expressions
        }
    }

    func renaming(_ names: [String: String]) -> Template {
        switch self {
        case .text(let expression): .text(expression.renaming(names))
        case .constant: self
        case .array(let items): .array(items.map { $0.renaming(names) })
        case .object(let members): .object(members.map { ($0.key, $0.value.renaming(names)) })
        case .each(let entry): .each(entry.renaming(names))
        }
    }

    /// What each `$each` in it repeats.
    var entries: [Template] {
        switch self {
        case .text, .constant: []
        case .array(let items): items.flatMap(\.entries)
        case .object(let members): members.flatMap(\.value.entries)
        case .each(let entry): [entry]
        }
    }
}

/// What a template comes to.
enum Value {
    case bytes(Bytes)
    case json(JSON)
    /// No value. The header, parameter or member that needs it is left out.
    case absent
    /// Takes the place of the whole member that uses it. With nil, that member is wrapped in a list.
    case replacement(JSON?, Bytes)

    var bytes: Bytes? {
        switch self {
        case .bytes(let bytes), .replacement(_, let bytes): bytes
        case .json(let json): json.string?.bytes ?? json.compact
        case .absent: nil
        }
    }

    var json: JSON? {
        switch self {
        case .bytes(let bytes): .string(bytes.text)
        case .json(let json): json
        case .replacement(let json, let bytes): json ?? [.string(bytes.text)]
        case .absent: nil
        }
    }
}
