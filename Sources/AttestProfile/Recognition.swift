import AttestCoding
import AttestNet

/// Reads a real request by a route's templates, and so finds what each of their expressions was.
package struct Recognition {
    package private(set) var seen: [Expression: Bytes] = [:]
    private let profile: Profile
    private let route: Route
    /// Named values, whose own templates are read last: what stands on the wire by itself counts first.
    private var definitions: [(template: Template, bytes: Bytes)] = []

    /// - Parameter fields: The decoded parameters of the request's query, and of its form or multipart body.
    package init(
        _ request: HTTPRequest, fields: (query: [(String, Bytes)], form: [(String, Bytes)]), as route: Route,
        of profile: Profile
    ) {
        self.profile = profile
        self.route = route
        let template = route.template
        let own = ["method": request.method, "path": request.path, "target": request.target]
        for (name, text) in own where profile.values[name] == nil { seen[.name(name)] = text.bytes }
        seen[.name("body")] = request.body
        if let path = Self.ending(of: request.path, for: route) { read(template.path, path) }
        let proofHeaders = [route.attestation, route.assertion].flatMap { $0?.headers ?? [] }
        for (name, header) in template.headers + proofHeaders + profile.headers {
            if let text = request.headers[name] { read(header, text.bytes) }
        }
        read(template.query, fields.query)
        read(template.form, fields.form)
        if let body = template.body { read(body, request.body) }
        while !definitions.isEmpty {
            let next = definitions.removeFirst()
            read(next.template, next.bytes)
        }
    }

    /// The end of a path that is this route's. What comes before it would be the prefix of the server's URL.
    package static func ending(of path: String, for route: Route) -> Bytes? {
        guard case .text(let expression) = route.template.path else { return nil }
        let whole = path.bytes
        let slash = UInt8(ascii: "/")
        return whole.indices.lazy.filter { whole[$0] == slash }.map { Bytes(whole[$0...]) }.first { ending in
            split(ending, among: expression.pieces)?.allSatisfy { $0.piece.isLiteral || !$0.bytes.contains(slash) }
                == true
        }
    }

    /// Each piece that is no fixed text reaches to the next that is.
    private static func split(_ bytes: Bytes, among pieces: [Expression]) -> [(piece: Expression, bytes: Bytes)]? {
        var start = 0
        var found: [(Expression, Bytes)] = []
        for (index, piece) in pieces.enumerated() {
            var end: Int? = bytes.count
            if case .literal(let text) = piece {
                end = bytes[start...].starts(with: text) ? start + text.count : nil
            } else if index + 1 < pieces.count {
                guard case .literal(let next) = pieces[index + 1] else { return nil }
                end = bytes.find(next, from: start)
            }
            guard let end else { return nil }
            found.append((piece, Bytes(bytes[start..<end])))
            start = end
        }
        return start == bytes.count ? found : nil
    }

    private mutating func read(_ templates: NamedTemplates, _ fields: [(String, Bytes)]) {
        var rest = fields
        for (name, template) in templates {
            if let index = rest.firstIndex(where: { $0.0 == name }) { read(template, rest.remove(at: index).1) }
        }
    }

    private mutating func read(_ template: Template, _ bytes: Bytes) {
        if case .text(let expression) = template {
            read(expression, bytes)
        } else if let json = try? JSON(parsing: bytes) {
            read(template, json: json)
        }
    }

    private mutating func read(_ template: Template, json: JSON) {
        switch template {
        case .text(let expression): read(expression, json.string?.bytes ?? json.compact)
        case .constant: break
        case .array(let items): for (item, value) in zip(items, json.array ?? []) { read(item, json: value) }
        case .object(let members):
            for (key, member) in members { if let value = json[key] { read(member, json: value) } }
        case .each(let entry): if let first = json.array?.first { read(entry, json: first) }
        }
    }

    private mutating func read(_ expression: Expression, _ bytes: Bytes) {
        guard seen[expression] == nil else { return }
        switch expression {
        case .literal: break
        case .name(let name):
            let formula = route.proofDefinition(of: name)
            // A formula is what is being tested, so it is worked out. Only the app's own data is taken as it was sent.
            let isWorkedOut = formula.map { !$0.isJSON && $0.expressions.contains { !$0.isLiteral } } ?? false
            if !isWorkedOut { seen[expression] = bytes }
            if let definition = formula ?? profile.values[name] { definitions.append((definition, bytes)) }
        case .call(.concat, let pieces):
            for (piece, part) in Self.split(bytes, among: pieces) ?? [] { read(piece, part) }
        case .call(let function, let arguments):
            if !expression.names.contains(where: { route.proofDefinition(of: $0) != nil }) { seen[expression] = bytes }
            if let argument = function.argument(giving: bytes) { read(arguments[0], argument) }
        }
    }
}

extension Expression {
    fileprivate var pieces: [Expression] { if case .call(.concat, let parts) = self { parts } else { [self] } }
}

extension Function {
    /// A first argument for which the function gives this result, where one can be told.
    fileprivate func argument(giving result: Bytes) -> Bytes? {
        switch self {
        case .base64, .base64url, .hex: encoding?.decode(result)
        case .url: result.percentDecoded
        case .jsonString: (try? JSON(parsing: result))?.string?.bytes
        case .millis: result.dropLast(3)
        case .iso8601: CivilTime.seconds(iso8601: result.text).map { String($0).bytes }
        case .number, .credential, .mac, .upper, .lower, .replace, .sortedJSON, .escapeSlashes: result
        default: nil
        }
    }
}
