import AttestCoding
import AttestScenario
import Foundation

extension Profile {
    private static let everywhere = [
        "deviceID", "keyID", "publicKey", "nonce", "timestamp", "appID", "teamID", "bundleID", "appEnvironment",
        "method", "host",
        "origin",
    ]

    struct Analysis {
        var usage: [String: Usage] = [:]
        var variables = Set<String>()
        var secretHeaders: Set = ["cookie", "set-cookie"]
        var remarks: [String] = []
    }

    /// Checks every name and finds every cycle, before anything is sent.
    func analyse() throws -> Analysis {
        if operations[Action.enrol.rawValue] != nil, attestation == nil {
            throw place.error("'enrol' needs an 'attestation' section, which says what the device signs")
        }
        if Action.signed.contains(where: { operations[$0.rawValue] != nil }), assertion == nil {
            throw place.error("a protected route needs an 'assertion' section, which says what the device signs")
        }
        var analysis = Analysis()
        var usedValues = Set<String>()
        let requests =
            operations.sorted { $0.key < $1.key }.map { (Optional($0.key), $0.value) }
            + (runSetUp + installSetUp).map { (nil, $0) }
        for (name, template) in requests {
            let action = name.flatMap(Action.init(rawValue:))
            var walk = Walk(
                profile: self, template: template, action: action,
                known: Self.everywhere + (action?.inputs ?? []).map(\.rawValue) + captured(before: action))
            try walk.run()
            if name == Action.challenge.rawValue || name == Self.requestChallenge,
                !template.capturedNames.contains("challenge")
            {
                throw template.place.error(
                    "it must capture 'challenge', as in capture: { challenge: \"${json('challenge')}\" }")
            }
            if let proof = action == .enrol ? "attestation" : action?.isSigned == true ? "assertion" : nil,
                !walk.usage.carried.contains(proof)
            {
                throw template.place.error(
                    "nothing in it sends the \(proof): use ${base64(\(proof))} in a header or the body")
            }
            let remarks = try noteShadows(in: walk.usage, of: template, action: action)
            analysis.remarks += remarks.filter { !analysis.remarks.contains($0) }
            if let name { analysis.usage[name] = walk.usage }
            analysis.variables.formUnion(walk.variables)
            analysis.secretHeaders.formUnion(walk.secretHeaders)
            usedValues.formUnion(walk.usedValues)
        }
        analysis.remarks += ownValues.filter { !usedValues.contains($0) }.map {
            "No request of the profile uses its value '\($0)'."
        }
        analysis.remarks += analysis.variables.sorted().filter { ProcessInfo.processInfo.environment[$0] == "" }.map {
            "The environment variable \($0), which the profile reads, is empty."
        }
        return analysis
    }

    /// Finds the captures that have the name of another value. One that a check needs to set is an error.
    private func noteShadows(in usage: Usage, of template: RequestTemplate, action: Action?) throws -> [String] {
        try captured(before: action).compactMap { name in
            if values[name] != nil { return "The profile's value '\(name)' hides the capture of that name." }
            let own = Self.everywhere + (action?.inputs ?? []).map(\.rawValue)
            guard own.contains(name), usage.names.contains(name) else { return nil }
            guard Self.everywhere.contains(name) || action == .request else {
                throw template.place.error(
                    "'\(name)' is one of this request's own values, and a capture would replace it: rename the capture")
            }
            usage.captured += Field(rawValue: name).map { [$0] } ?? []
            return
                "The profile's capture '\(name)' takes the place of attestcheck's own, so the checks that set it skip."
        }
    }

    /// The names that earlier requests capture for this action.
    package func captured(before action: Action?) -> [String] {
        var earlier = runSetUp + installSetUp
        if action != .challenge, let name = action.flatMap(challengeOperation) {
            earlier += [operations[name]].compactMap { $0 }
        }
        if action != .challenge, action != .enrol, let enrol = operations[Action.enrol.rawValue] {
            earlier.append(enrol)
        }
        return earlier.flatMap(\.capturedNames)
    }
}

/// Follows one operation's expressions through every name that they use.
private struct Walk {
    typealias Destination = ReferenceWritableKeyPath<Usage, Set<String>>

    let profile: Profile
    let template: RequestTemplate
    let action: Action?
    var known: [String]
    let usage = Usage()
    var variables = Set<String>()
    var secretHeaders = Set<String>()
    /// The profile's `values` that it came through.
    var usedValues = Set<String>()
    var runsCommand = false
    private var isInCapture = false
    private var visited: [Destination: Set<String>] = [:]

    init(profile: Profile, template: RequestTemplate, action: Action?, known: [String]) {
        (self.profile, self.template, self.action, self.known) = (profile, template, action, known)
    }

    mutating func run() throws {
        for (name, value) in template.query + template.form where try alone(value).usage.carried.contains("mac") {
            usage.macParameter = name
        }
        let headers = template.headers + profile.headers + (profile.proof(for: action)?.headers ?? [])
        let loginCaptures = (profile.runSetUp + profile.installSetUp).flatMap(\.capturedNames)
        for (name, value) in headers {
            let walk = try alone(value)
            if !walk.variables.isEmpty || walk.runsCommand || !walk.usage.carried.isDisjoint(with: loginCaptures) {
                secretHeaders.insert(name.lowercased())
            }
        }
        try headers.flatMap(\.value.expressions).forEach(requireEncoded)
        if let body = template.body, body.isJSON { try body.expressions.forEach(requireEncoded) }
        let outside = (template.query + headers).flatMap(\.value.expressions)
        for expression in outside + [.name("path")] { try follow(expression, into: \.carried, trail: []) }
        if template.body != nil || !template.form.isEmpty {
            try follow(.name("body"), into: \.carried, trail: [])
            try follow(.name("body"), into: \.inBody, trail: [])
        }
        if case .object = template.body { usage.hasJSONBody = true }
        usage.fields = Field.allCases.filter { field in
            [usage.carried, usage.signed, usage.authenticated].contains { $0.contains(field.rawValue) }
        }
        known += ["reply"]
        isInCapture = true
        for capture in template.captures {
            let walk = try alone(capture.value)
            usage.names += walk.usage.names
            variables.formUnion(walk.variables)
            usedValues.formUnion(walk.usedValues)
        }
    }

    /// A header or a JSON string cannot carry raw bytes.
    private func requireEncoded(_ expression: Expression) throws {
        switch expression {
        case .call(.concat, let parts): try parts.forEach(requireEncoded)
        case .name(let name) where Self.binary.contains(name) && profile.values[name] == nil:
            throw template.place.error("'\(name)' is raw bytes: encode it, as in ${base64(\(name))}")
        default: break
        }
    }

    private static let binary = ["keyID", "publicKey", "secret", "attestation", "assertion"]

    /// What one template uses by itself.
    private func alone(_ value: Template) throws -> Walk {
        var walk = Walk(profile: profile, template: template, action: action, known: known)
        walk.isInCapture = isInCapture
        for expression in value.expressions { try walk.follow(expression, into: \.carried, trail: []) }
        return walk
    }

    private func definition(of name: String) -> [Expression]? {
        if let value = profile.values[name] { return value.expressions }
        let proof = profile.proof(for: action)
        switch name {
        case "body": return (template.body?.expressions ?? []) + template.form.flatMap(\.value.expressions)
        case "bodyHash": return [.name("body")]
        case "path": return template.path.expressions
        case "target": return [.name("path")] + template.query.flatMap(\.value.expressions)
        case "clientData": return proof?.clientData?.expressions
        case "clientDataHash": return proof.map { $0.clientDataHash?.expressions ?? [.name("clientData")] }
        case "attestation": return action == .enrol ? [.name("clientDataHash")] : nil
        case "assertion": return action?.isSigned == true ? [.name("clientDataHash")] : nil
        default: return nil
        }
    }

    private mutating func follow(_ expression: Expression, into destination: Destination, trail: [String]) throws {
        switch expression {
        case .literal(let bytes): usage.literals.insert(bytes)
        case .name(let name): try follow(name: name, into: destination, trail: trail)
        case .call(let function, let arguments):
            if function == .env, case .literal(let name) = arguments[0] {
                guard ProcessInfo.processInfo.environment[name.text] != nil else {
                    throw template.place.error("it needs the environment variable \(name.text), which is not set")
                }
                variables.insert(name.text)
            }
            if function == .command, !arguments[0].isLiteral {
                throw template.place.error("a command must be a quoted text; values reach it on standard input")
            }
            if [.json, .header].contains(function), !isInCapture {
                throw template.place.error("\(function.rawValue)(…) reads a reply, so it belongs under 'capture'")
            }
            if function == .command { runsCommand = true }
            if function == .millis { usage.usesMilliseconds = true }
            if let encoding = function.encoding, let name = arguments[0].subject(in: action) {
                usage.encodings[name] = encoding
            }
            let isMAC = expression.subject(in: action) == "mac"
            if isMAC { usage[keyPath: destination].insert("mac") }
            for argument in arguments {
                try follow(argument, into: isMAC ? \.authenticated : destination, trail: trail)
            }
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
                let place = trail.last.map { " (in '\($0)')" } ?? ""
                throw template.place.error(
                    "\(InputError.unknown("name", name, among: known + profile.values.keys.sorted() + ["body", "path", "attestation", "assertion", "clientData", "clientDataHash"].filter { definition(of: $0) != nil }))\(place)"
                )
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
        let isProof = ["attestation", "assertion", "clientDataHash"].contains(name)
        for part in parts { try follow(part, into: isProof ? \.signed : destination, trail: trail + [name]) }
        visited[destination, default: []].insert(name)
    }
}

extension Expression {
    fileprivate var isLiteral: Bool { if case .literal = self { true } else { false } }

    /// The field that this expression is. In the operations that have a MAC, `hmac(…)` or `mac(…)` is that field.
    func subject(in action: Action?) -> String? {
        switch self {
        case .name(let name): name
        case .call(.hmac, _), .call(.mac, _): [.publish, .connect, .message].contains(action) ? "mac" : nil
        default: nil
        }
    }
}
