import AttestCoding
import AttestProfile
import AttestScenario

/// A request as a profile has it. Each string in its JSON is a template.
struct WrittenRequest {
    let request: LearntRequest
    var path = ""
    var query: [JSON.Member] = []
    var headers: [JSON.Member] = []
    /// Its `body`, `form` or `multipart`.
    var body: JSON.Member?
    /// For each object that it carries: its `clientData` or `clientDataHash`.
    var formulas: [Field: JSON.Member] = [:]
    /// For each object: what could not be proved of that.
    var comments: [Field: [String]] = [:]
}

/// Turns one captured request into templates.
struct RequestWriter {
    /// A part is text, or it is JSON that has templates in it.
    private enum Written {
        case text(Expression)
        case json(JSON)

        var json: JSON {
            switch self {
            case .text(let expression): .string(expression.simplified.template)
            case .json(let json): json
            }
        }
    }

    /// What a profile has in the place of a formula that was not proved. No run accepts it.
    static let unproved = "TO_DO"
    private static let longestList = 20

    private let request: LearntRequest
    private let vocabulary: Vocabulary
    private let interpreter: Interpreter
    private let parts: [String: Part]
    private let signed: Set<String>
    private var result: WrittenRequest
    /// What each signed part was written as.
    private var spelled: [String: Expression] = [:]
    /// The captured value that each expression stands for. Two values cannot share one.
    private var meanings: [Expression: Bytes] = [:]

    static func write(_ request: LearntRequest, vocabulary: Vocabulary) -> WrittenRequest {
        var writer = RequestWriter(request, vocabulary: vocabulary)
        writer.writeWire()
        for kind in request.sample.endpoint.objects { writer.writeFormula(for: kind) }
        return writer.result
    }

    private init(_ request: LearntRequest, vocabulary: Vocabulary) {
        self.request = request
        self.vocabulary = vocabulary
        interpreter = Interpreter(request, vocabulary: vocabulary)
        parts = Dictionary(request.sample.exchange.parts.flatMap(\.all).map { ($0.place, $0) }) { first, _ in first }
        signed = Set(request.signedPlaces).subtracting(["body"])
        result = WrittenRequest(request: request)
    }

    private mutating func writeWire() {
        let all = request.sample.exchange.parts
        result.path = all.filter { $0.area == .path }.map { "/" + segment(for: $0).template }.joined()
        result.query = members(of: all.filter { $0.area == .query })
        if let body = all.first(where: { $0.area == .body }) {
            if case .fields(let isMultipart) = body.form {
                result.body = JSON.Member(isMultipart ? "multipart" : "form", .object(members(of: body.parts)))
            } else {
                result.body = JSON.Member("body", write(body).json)
            }
        }
        for part in all
        where part.area == .header && isOwn(header: part) && !result.headers.contains(where: { $0.key == part.name }) {
            result.headers.append(JSON.Member(part.name, write(part).json))
        }
        writeCookies()
    }

    private mutating func segment(for part: Part) -> Expression {
        let segment = expression(for: part)
        if case .literal(let bytes) = segment {
            return .literal(bytes.flatMap { $0.isOne(of: "/?#%") ? [$0].percentEncoded : [$0] })
        }
        // Base64 that has no slash here may have one in a run.
        let isPlain = part.bytes.isUUID || part.bytes.allSatisfy { $0.hexValue != nil }
        return isPlain ? segment : Function.url(segment)
    }

    private func isOwn(header: Part) -> Bool {
        switch header.name.lowercased() {
        case _ where signed.contains(header.place): true
        case "accept": header.bytes != "*/*".bytes
        case "content-type": result.body?.key == "body" && !header.bytes.starts(with: "application/json".utf8)
        default: !header.isRoutine
        }
    }

    /// A `Cookie` header takes the place of the device's own, so it has the other cookies of the capture too.
    private mutating func writeCookies() {
        let cookies = request.uses.filter { $0.part.place.hasPrefix("header cookie") && $0.gift.isCookie }.map(\.gift)
        guard cookies.contains(where: { request.giftNames[$0.source] != nil }) else { return }
        let pairs = cookies.filter { request.giftNames[$0.source] != nil || $0.source.endpoint.path.namesChallenge }
            .compactMap { cookie in
                interpreter.expression(for: cookie).map {
                    Function.concat(.literal("\(cookie.name)=".bytes), $0).template
                }
            }
        result.headers.append(JSON.Member("Cookie", .string(pairs.joined(separator: "; "))))
    }

    /// A name that is repeated gets a list.
    private mutating func members(of fields: [Part]) -> [JSON.Member] {
        var members: [JSON.Member] = []
        for field in fields {
            let value = write(field).json
            if let index = members.firstIndex(where: { $0.key == field.name }) {
                members[index].value = .array((members[index].value.array ?? [members[index].value]) + [value])
            } else {
                members.append(JSON.Member(field.name, value))
            }
        }
        return members
    }

    private mutating func expression(for part: Part) -> Expression {
        switch write(part) {
        case .text(let expression): expression
        case .json(let json): vocabulary.name(json, like: part.name)
        }
    }

    /// What is both sent and signed gets a name, unless it has one, so that it is written once.
    private mutating func write(_ part: Part) -> Written {
        if let known = spelled[part.place] { return .text(known) }
        let plain = spell(part)
        let isSigned = signed.contains(part.place)
        let own: Expression? = if case .text(let text) = plain, !text.isLiteral { text.simplified } else { nil }
        let name: Expression
        if let kind = kind(signingOnly: part), own == nil || !part.parts.isEmpty {
            result.formulas[kind] = JSON.Member("clientData", plain.json)
            name = .name(kind == .assertion && request.role == .enrol ? "assertionData" : "clientData")
        } else if let own, !own.isRandom {
            meanings[own] = meanings[own] ?? part.bytes
            name = meanings[own] == part.bytes ? own : vocabulary.name(plain.json, like: part.name)
        } else if isSigned {
            name = vocabulary.name(plain.json, like: part.name)
        } else {
            return plain
        }
        spelled[part.place] = name
        return .text(name)
    }

    /// The object whose clientData is this part, as it stands.
    private func kind(signingOnly part: Part) -> Field? {
        guard part.place != "body", request.sample.uses[part.place] == nil else { return nil }
        return request.sample.endpoint.objects.first { kind in
            request.formula(for: kind).map { $0.expression == .name(part.place) && !$0.isHash } == true
        }
    }

    private mutating func spell(_ part: Part) -> Written {
        if let known = interpreter.recognise(part) {
            guard case .constant = part.form, request.sample.uses[part.place] == nil else { return .text(known) }
            return .text(Function.number(known))
        }
        switch part.form {
        case .constant(let json):
            return json.int != nil && interpreter.isOfAccount(part)
                ? .text(Function.number(interpreter.guess(part))) : .json(json)
        case .list:
            if part.parts.count > Self.longestList {
                request.doubts.append("Its list '\(part.name)' is cut to \(Self.longestList) items.")
            }
            return .json(.array(part.parts.prefix(Self.longestList).map { write($0).json }))
        case .object: return .json(.object(part.parts.map { JSON.Member($0.name, write($0).json) }))
        case .file(let name, let type):
            let texts = [name, type].map {
                $0.map { JSON.string($0.bytes.isOpaque ? "file" : Expression.literal($0.bytes).template) }
            }
            return .json(["filename": texts[0], "type": texts[1], "content": write(part.parts[0]).json])
        case .wrapping(let isEncoded) where !interpreter.isOneSecret(part):
            let inner = expression(for: part.parts[0])
            return .text(isEncoded ? interpreter.spelling(of: part)(inner) : Function.concat(inner))
        case .joined(let separator) where !interpreter.isOneValue(part):
            let pieces = part.parts.map { [expression(for: $0)] }.joined(separator: [.literal([separator])])
            return .text(Expression.call(.concat, Array(pieces)).simplified)
        case .text, .fields, .wrapping, .joined: return .text(interpreter.guess(part))
        }
    }

    private mutating func writeFormula(for kind: Field) {
        guard case .proved(let formulas) = request.findings[kind], let best = formulas.first else {
            result.formulas[kind] = JSON.Member("clientData", .string(Expression.name(Self.unproved).template))
            result.comments[kind] = whyUnproved(request.findings[kind])
            return
        }
        let own = resolve(best.expression) { writer, part in writer.expression(for: part) }
        if result.formulas[kind] == nil {
            result.formulas[kind] = JSON.Member(best.isHash ? "clientDataHash" : "clientData", .string(own.template))
        }
        let chosen = describe(best)
        var others: [String] = []
        for formula in formulas.dropFirst() where formula.cost <= best.cost + 6 {
            let text = describe(formula)
            if text != chosen, !others.contains(text), !text.contains("escapeSlashes") { others.append(text) }
        }
        guard !others.isEmpty else { return }
        result.comments[kind] = [
            "Another reading also fits every request: " + others.prefix(3).joined(separator: ", or ") + "."
        ]
    }

    /// A formula for a comment. It adds nothing to the profile, so a part that has no name goes by its place.
    private mutating func describe(_ formula: Formula) -> String {
        let expression = resolve(formula.expression) { writer, part in
            writer.spelled[part.place] ?? writer.interpreter.recognise(part) ?? .name(part.place)
        }
        guard case .call(.concat, let parts) = expression, parts.count == 1 else {
            return JSON.string(expression.template).spelling
        }
        return JSON.string(parts[0].template).spelling
    }

    /// Puts the profile's own names in the place of a formula's.
    private mutating func resolve(_ expression: Expression, _ spell: (inout RequestWriter, Part) -> Expression)
        -> Expression
    {
        expression.replacingNames { name in
            if name != "body", let part = parts[name] { return spell(&self, part) }
            guard let gift = request.sample.gift(at: name) else { return .name(name) }
            return interpreter.expression(for: gift) ?? gift.source.reading
        }.simplified
    }

    private func whyUnproved(_ finding: Search.Finding?) -> [String] {
        guard case .unproved(let tried, let reason) = finding else {
            return [
                "To do: no formula can be tested without the key's attestation. Capture the first start of a fresh install."
            ]
        }
        return [
            "To do: no formula fits. \(reason)", "The values that were tried: \(tried.listed(atMost: 40)).",
            "If the app signs a text that it does not send, such as a label or a version, give that with --literal TEXT.",
        ]
    }
}
