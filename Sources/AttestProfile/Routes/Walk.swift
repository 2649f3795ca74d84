import AttestCoding
import AttestPlatform
import AttestScenario

/// Follows one route's expressions through every name that they use.
struct Walk {
    typealias Destination = ReferenceWritableKeyPath<Usage, Set<String>>

    private let profile: Profile
    private let route: Route
    private var known: [String]
    private let usage: Usage
    private(set) var variables = Set<String>()
    private(set) var secretHeaders = Set<String>()
    /// The profile's `values` that it came through.
    private(set) var usedValues = Set<String>()
    /// Its uses of `credential(…)`.
    private(set) var fixedCredentials: [Expression] = []
    private var runsCommand = false
    private var isInCapture = false
    private var visited: [Destination: Set<String>] = [:]

    private var template: RequestTemplate { route.template }

    init(profile: Profile, route: Route, known: [String], into usage: Usage) {
        self.profile = profile
        self.route = route
        self.known = known
        self.usage = usage
    }

    /// `secretNames` are the values that make a header a secret.
    mutating func run(secretNames: Set<String>) throws {
        for (name, value) in template.query + template.form where try alone(value).usage.carried.contains("mac") {
            usage.macParameter = name
        }
        let headers =
            template.headers + profile.headers + [route.attestation, route.assertion].flatMap { $0?.headers ?? [] }
        usage.headers = Set(headers.map { $0.key.lowercased() })
        for (name, value) in headers {
            let walk = try alone(value)
            if !walk.variables.isEmpty || walk.runsCommand || !walk.fixedCredentials.isEmpty
                || !walk.usage.carried.isDisjoint(with: secretNames)
            {
                secretHeaders.insert(name.lowercased())
            }
        }
        try headers.flatMap(\.value.expressions).forEach(requireEncoded)
        if let body = template.body, body.isJSON { try body.expressions.forEach(requireEncoded) }
        if let first = template.first, first.isJSON { try first.expressions.forEach(requireEncoded) }
        let outside = (template.query + headers).flatMap(\.value.expressions) + (template.first?.expressions ?? [])
        for expression in outside + [.name("path")] { try follow(expression, into: \.carried, trail: []) }
        try follow(.name("path"), into: \.inPath, trail: [])
        for expression in template.query.flatMap(\.value.expressions) + [.name("path")] {
            try follow(expression, into: \.inURL, trail: [])
        }
        if template.hasBody {
            try follow(.name("body"), into: \.carried, trail: [])
            try follow(.name("body"), into: \.inBody, trail: [])
        }
        let ownData = usedValues.intersection(usage.inBody).intersection(usage.signed)
        usage.content = usage.inBody.contains("content") ? "content" : ownData.min()
        try followAnnouncement()
        var body = template.body
        if case .text(.name(let name)) = body { body = profile.values[name] }
        var members = template.form + (body.map { [("", $0)] } ?? [])
        if case .object(let own) = body {
            usage.hasJSONBody = true
            members = own
        }
        usage.bodyFields = try members.map { name, value in
            let walk = try alone(value)
            return (name, walk.usage.carried.union(walk.fixedCredentials.map { _ in "credential" }))
        }
        usage.fields = Field.allCases.filter { field in
            [usage.carried, usage.signed, usage.authenticated].contains { $0.contains(field.rawValue) }
        }
        let entries = ([template.body].compactMap { $0 } + usedValues.compactMap { profile.values[$0] })
            .flatMap(\.entries)
        let listed = try entries.flatMap { try alone($0).usage.names }
        usage.namesOneGame = usage.uses(.credID) && !listed.contains("credID")
        usage.listsTokens = listed.contains("token")
        known += ["reply"]
        isInCapture = true
        for capture in template.captures + template.grants {
            let walk = try alone(capture.value)
            usage.names += walk.usage.names
            variables.formUnion(walk.variables)
            usedValues.formUnion(walk.usedValues)
        }
    }

    /// What a challenge is issued for is signed wherever that challenge is.
    private mutating func followAnnouncement() throws {
        guard let fetch = route.challenge, route.signsChallenge else { return }
        for field in fetch.usage.names.compactMap({ Route.announced[$0] }) {
            let holdsProof =
                field == .body && !usage.inBody.isDisjoint(with: fetch.template.capturedNames + ["assertion"])
            guard !holdsProof || usage.content != nil else {
                throw template.place.error(
                    "its body holds the challenge or the assertion, so for 'forBody' name the app's own data 'content'")
            }
            try follow(.name((holdsProof ? usage.content : nil) ?? field.rawValue), into: \.signed, trail: [])
        }
    }

    /// Whether the path holds this use of `credential(…)`.
    func isInPath(_ credential: Expression) throws -> Bool {
        try alone(template.path).fixedCredentials.contains(credential)
    }

    /// The same for the path and the query.
    func isInURL(_ credential: Expression) throws -> Bool {
        try ([template.path] + template.query.map(\.value)).contains {
            try alone($0).fixedCredentials.contains(credential)
        }
    }

    /// A header or a JSON string cannot carry raw bytes.
    private func requireEncoded(_ expression: Expression) throws {
        switch expression {
        case .call(.concat, let parts): try parts.forEach(requireEncoded)
        case .name(let name) where Self.binary.contains(name) && profile.values[name] == nil:
            throw template.place.error("'\(name)' is raw bytes: encode it, as in ${base64(\(name))}")
        case .call(let function, _) where function.sizeArgument != nil:
            throw template.place.error("\(function)(…) is raw bytes: encode it, as in ${hex(\(function)(…))}")
        default: break
        }
    }

    private static let binary = ["keyID", "publicKey", "secret", "attestation", "assertion"]

    /// What one template uses by itself.
    private func alone(_ value: Template) throws -> Walk {
        var walk = Walk(profile: profile, route: route, known: known, into: Usage())
        walk.isInCapture = isInCapture
        for expression in value.expressions { try walk.follow(expression, into: \.carried, trail: []) }
        return walk
    }

    private func definition(of name: String) -> [Expression]? {
        if let value = profile.values[name] { return value.expressions }
        switch name {
        case "body":
            return (template.body?.expressions ?? template.multipart?.expressions ?? [])
                + template.form.flatMap(\.value.expressions)
        case "bodyHash": return [.name("body")]
        case "path": return template.path.expressions
        case "target": return [.name("path")] + template.query.flatMap(\.value.expressions)
        case "attestation": return route.attestation.map { [.name($0.names.hash)] }
        case "assertion": return route.assertion.map { [.name($0.names.hash)] }
        default: return route.proofDefinition(of: name)?.expressions
        }
    }

    private mutating func follow(_ expression: Expression, into destination: Destination, trail: [String]) throws {
        switch expression {
        case .literal(let bytes): usage.literals.insert(bytes)
        case .name(let name): try follow(name: name, into: destination, trail: trail)
        case .call(let function, let arguments):
            if function == .env, case .literal(let name) = arguments[0] {
                guard !profile.isPlayed || ProcessInfo.processInfo.environment[name.text] != nil else {
                    throw template.place.error("it needs the environment variable \(name.text), which is not set")
                }
                variables.insert(name.text)
            }
            if function == .command, !arguments[0].isLiteral {
                throw template.place.error("a command must be a quoted text; values reach it on standard input")
            }
            if [.json, .header].contains(function), !isInCapture {
                throw template.place.error(
                    "\(function.rawValue)(…) reads a reply, so it belongs under 'capture' or 'grants'")
            }
            // The second argument of `random` only tells one use from another.
            if function == .random {
                usage.isRandom = true
                return
            }
            if function == .credential, destination == \.carried, !fixedCredentials.contains(expression) {
                fixedCredentials.append(expression)
            }
            if function == .command { runsCommand = true }
            if function == .millis { usage.usesMilliseconds = true }
            if let encoding = function.encoding, let name = arguments[0].subject(in: route) {
                usage.encodings[name] = encoding
            }
            if function == .unhex, arguments[0] == .name("token") { usage.decodesToken = true }
            let isMAC = expression.subject(in: route) == "mac"
            if isMAC { usage[keyPath: destination].insert("mac") }
            let inner: Destination = isMAC ? \.authenticated : function == .length ? \.measured : destination
            for argument in arguments { try follow(argument, into: inner, trail: trail) }
        }
    }

    private mutating func follow(name: String, into destination: Destination, trail: [String]) throws {
        guard !trail.contains(name), trail.count < Expression.maximumDepth else {
            let hint =
                trail.contains("body")
                ? ". A body that holds the assertion cannot be signed whole: sign a value named 'content'" : ""
            throw template.place.error(
                "a value depends on itself, or on too many others: \((trail + [name]).joined(separator: " → "))\(hint)")
        }
        guard let parts = definition(of: name) else {
            guard known.contains(name) else {
                if name == "challenge", route.action == .enrol || route.action.isOwnRoute || route.isSigned {
                    let operation = route.action == .enrol ? "challenge" : "requestChallenge"
                    throw template.place.error(
                        "unknown name 'challenge'. To fetch one before this request, add the operation '\(operation)'"
                            + ", with a capture named 'challenge'")
                }
                let derived = ["body", "path", "attestation", "assertion", "clientData", "clientDataHash"]
                let names = known + profile.values.keys.sorted() + derived.filter { definition(of: $0) != nil }
                let place = trail.last.map { " (in '\($0)')" } ?? ""
                throw template.place.error("\(InputError.unknown("name", name, among: names))\(place)")
            }
            usage[keyPath: destination].insert(name)
            if !usage.names.contains(name) { usage.names.append(name) }
            return
        }
        if profile.values[name] != nil { usedValues.insert(name) }
        // A profile's value that hides one of the runner's is not that field.
        if profile.values[name] == nil || Field(rawValue: name) == nil { usage[keyPath: destination].insert(name) }
        guard visited[destination]?.contains(name) != true else { return }
        // What went into a proof or its hash cannot be read from it.
        let isProof = ["attestation", "assertion", "clientDataHash", "assertionDataHash"].contains(name)
        let inner: Destination = isProof && destination != \.measured ? \.signed : destination
        for part in parts { try follow(part, into: inner, trail: trail + [name]) }
        visited[destination, default: []].insert(name)
    }
}

extension Expression {
    package var isLiteral: Bool { if case .literal = self { true } else { false } }

    /// The field that this expression is. On a route that may have a MAC, `hmac(…)` or `mac(…)` is that field.
    func subject(in route: Route) -> String? {
        switch self {
        case .name(let name): name
        case .call(.hmac, _), .call(.mac, _): route.mayHaveMAC ? "mac" : nil
        default: nil
        }
    }
}
