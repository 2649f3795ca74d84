import AttestCoding
import AttestCrypto
import AttestMint
import AttestNet
import AttestScenario

/// Evaluates a profile's templates for one request, with a step's changes.
///
/// A value can differ between the wire, the assertion and the MAC. That is how a check signs one thing and sends
/// another on any profile.
package final class Composer {
    enum Role {
        case wire, proof, mac
    }

    private struct Known {
        let role: Role
        let name: String
        let value: Value
    }

    /// What the runner gives to a request.
    package struct Inputs {
        package var url: ServerURL
        package var values: [String: Bytes] = [:]
        package var addresses: [Address] = []
        /// By address, where each entry has a device token of its own.
        package var tokens: [String: Bytes] = [:]
        package var cookies = CookieJar()
        /// The usual credentials, where the step sends others in their place.
        package var withheld: [Bytes] = []
        package var secrets = Secrets()
        /// The bytes for one use of `random`, by that use's name.
        package var random: (String, Int) -> Bytes = { Bytes(repeating: 0, count: $1) }
        /// Changes what the request says of its app, in fixed texts and in the runner's values.
        package var claim: ((Bytes) -> Bytes)?
        /// False where a request is only sketched: a command's input then stands for its output.
        package var runsCommands = true
        /// Mints the attestation or the assertion for a clientDataHash.
        package var prove: (Field, Bytes) -> Bytes = { _, _ in [] }

        /// What a real request showed these expressions to be. They are not worked out again.
        package var seen: [Expression: Bytes] = [:]

        package init(url: ServerURL) { self.url = url }
    }

    /// How many bytes the expressions of one request may make, all together.
    private static let budget = 32 << 20

    private static let appNames = ["appID", "teamID", "bundleID", "appEnvironment"]

    package let profile: Profile
    package let route: Route
    package let inputs: Inputs
    /// With their terms filled in.
    package let changes: [Change]
    /// The changes of single values, each with the name in the templates that it applies to.
    private var fieldChanges: [(subject: String, field: Field, change: FieldChange)] = []
    private let hasRoles: Bool
    private var memo: [Known] = []
    /// The entry of `$each` that is being rendered. Deviations of an entry apply to the last one.
    private var entry: (address: Address, isLast: Bool)?
    private var spent = 0
    private var reply: HTTPResponse?
    private var replyJSON: JSON??
    private var replyCookies: CookieJar?

    /// The MAC that the request carries, before any edit, with its key and message.
    package private(set) var mac: (key: Bytes, message: Bytes, value: Bytes)?
    /// What `env` and `command` gave, and whatever a function or an edit made of a secret.
    package private(set) var madeSecrets = Secrets()
    /// The text of each value that went through an encoding.
    package private(set) var encodedTexts: [String: Bytes] = [:]
    /// The payload of each address, where each has its own.
    package private(set) var payloads: [String: Bytes] = [:]
    /// The edits that really changed something.
    package private(set) var applied: [Change] = []
    /// Each credential that was changed, as it was before.
    package private(set) var replacedCredentials: [String: Bytes] = [:]

    var template: RequestTemplate { route.template }
    var action: Action { route.action }
    var usage: Usage { route.usage }
    var origin: String { (inputs.url.isSecure ? "https://" : "http://") + inputs.url.authority }

    package init(_ profile: Profile, route: Route, inputs: Inputs, changes: [Change]) {
        self.profile = profile
        self.route = route
        self.inputs = inputs
        self.changes = changes
        hasRoles = changes.contains { change in
            if case .credential(_, .forged(.missing)) = change { return true }
            return [.signedOver, .macOver, .omit, .type].contains(change.verb)
        }
        // An edit of a socket's body is one of its first message, and leaves the upgrade as it is.
        for case .field(let field, let change) in changes
        where field != .body || change.verb != .edit || !template.hasFirstMessage {
            let isSignedBody = change.verb == .signedOver && field == .body
            fieldChanges.append((isSignedBody ? usage.bodyStandIn ?? "body" : field.rawValue, field, change))
            // A value that is signed as a part of the body can be signed wrongly only with that body.
            guard field != .body, field != .bodyHash, usage.inBody.contains(field.rawValue) else { continue }
            if change.verb == .signedOver, usage.signed.contains("body") {
                fieldChanges.append(("body", .body, .signedOver(.other)))
            }
            if change.verb == .macOver, usage.authenticated.contains("body") {
                let whole: Field = usage.authenticated.contains("bodyHash") ? .bodyHash : .body
                fieldChanges.append((whole.rawValue, whole, .macOver(.other)))
            }
        }
    }

    /// A value as it goes on the wire.
    package func sent(_ name: String) -> Bytes? { (try? value(name, .wire))?.bytes }

    /// A value as it is signed.
    package func signed(_ name: String) -> Bytes? { (try? value(name, .proof))?.bytes }

    /// The clientDataHash of its attestation or its assertion.
    package func hash(for object: Field) -> Bytes? {
        (object == .attestation ? route.attestation : route.assertion).flatMap { signed($0.names.hash) }
    }

    /// Reads the template's captures and grants from a reply. One that is not there is left out.
    package func read(_ reply: HTTPResponse, cookies: CookieJar) throws -> [String: Bytes] {
        self.reply = reply
        replyJSON = nil
        replyCookies = cookies
        var found: [String: Bytes] = [:]
        for (name, capture) in template.captures + template.grants { found[name] = try render(capture, .wire).bytes }
        return found
    }

    /// A credential as the step has it sent.
    private func presenting(_ credential: Bytes, named name: String, _ role: Role) -> Value {
        guard let change = changes.change(ofCredential: name) else { return .bytes(credential) }
        let sent = change.apply(to: credential)
        if sent != credential { replacedCredentials[name] = credential }
        // A forgery shows much of the true one.
        if change != .text(sent?.text ?? "") { madeSecrets.add([sent ?? []]) }
        return sent.map(Value.bytes) ?? (role == .wire ? .absent : .bytes([]))
    }

    private func change(_ verb: FieldChange.Verb, _ name: String) -> FieldChange? {
        fieldChanges.last { $0.change.verb == verb && $0.subject == name }?.change
    }

    private func edited(_ value: Value, _ verb: FieldChange.Verb, _ name: String) -> Value {
        guard change(verb, name) != nil, let bytes = value.bytes else { return value }
        let edits = fieldChanges.filter { $0.change.verb == verb && $0.subject == name }
        let result = edits.reduce(bytes) { $1.change.edit?.apply(to: $0) ?? $0 }
        if result != bytes { applied += edits.map { .field($0.field, $0.change) } }
        if holdsSecret(bytes) { madeSecrets.add([result]) }
        return .bytes(result)
    }

    private func holdsSecret(_ bytes: Bytes) -> Bool { inputs.secrets.occur(in: bytes) || madeSecrets.occur(in: bytes) }

    /// Applies the deviations that leave a value out, change its type or edit it.
    private func deviating(_ name: String, _ make: () throws -> Value) rethrows -> Value {
        if changes.isEmpty { return try make() }
        if change(.omit, name) != nil || (name == "assertion" && changes.has(framing: .unsigned)) {
            return .absent
        }
        let value = edited(try make(), .edit, name)
        guard case .type(let json) = change(.type, name) else { return value }
        return .replacement(json, value.bytes ?? [])
    }

    func value(_ name: String, _ wanted: Role) throws -> Value {
        if let entry, name == "address" || (name == "credID" && action != .publish) {
            let own =
                (name == "address" ? entry.address.address : entry.address.credID).map { Value.bytes($0.bytes) }
                ?? .absent
            return entry.isLast ? deviating(name) { own } : own
        }
        if let entry, name == "token", let own = inputs.tokens[entry.address.address] { return .bytes(own) }
        if let entry, name == "payload" { return try payload(for: entry) }
        let role = hasRoles ? wanted : .wire
        if entry == nil, let index = memo.firstIndex(where: { $0.role == role && $0.name == name }) {
            return memo[index].value
        }
        var result: Value
        if role == .wire {
            result = try deviating(name) { try define(name, role) }
        } else {
            let dependsOnRole =
                profile.values[name] != nil || name == "target" || route.proofDefinition(of: name) != nil
                || route.has(.credential(name))
            result = dependsOnRole ? try define(name, role) : try value(name, .wire)
            if case .omit(let text) = change(.omit, name) { result = .replacement(nil, text?.bytes ?? []) }
            if change(.type, name) != nil, let bytes = result.bytes { result = .bytes(bytes) }
            result = edited(result, role == .proof ? .signedOver : .macOver, name)
        }
        if entry == nil { memo.append(Known(role: role, name: name, value: result)) }
        return result
    }

    /// Where each recipient has a payload of its own, they differ at their end.
    private func payload(for recipient: (address: Address, isLast: Bool)) throws -> Value {
        entry = nil
        defer { entry = recipient }
        let shared = try value("payload", .wire)
        guard case .bytes(let start) = shared else { return shared }
        let own = start + sha256(recipient.address.address.bytes).hex.prefix(8).bytes
        payloads[recipient.address.address] = own
        return .bytes(own)
    }

    private func define(_ name: String, _ role: Role) throws -> Value {
        if let seen = inputs.seen[.name(name)] { return .bytes(seen) }
        if let own = profile.values[name] { return try render(own, role) }
        if let input = inputs.values[name] {
            if route.has(.credential(name)) { return presenting(input, named: name, role) }
            guard let claim = inputs.claim, Self.appNames.contains(name) else { return .bytes(input) }
            return .bytes(claim(input))
        }
        switch name {
        case "method": return .bytes(template.method.bytes)
        case "host": return .bytes(inputs.url.authority.bytes)
        case "origin": return .bytes(origin.bytes)
        case "path":
            let path = try render(template.path, role).bytes ?? "/".bytes
            return .bytes(inputs.url.prefix.isEmpty ? path : inputs.url.prefix.bytes + path)
        case "target": return .bytes(try target(role))
        case "body": return .bytes(try body())
        case "reply": return reply.map { .bytes($0.body) } ?? .absent
        // A hash or a clientData that travels beside its signature is the one that was signed, as a forger leaves it.
        case "bodyHash": return .bytes(sha256(try value("body", .proof).bytes ?? []))
        case "attestation": return try proof(.attestation, route.attestation)
        case "assertion": return try proof(.assertion, route.assertion)
        default:
            guard let own = route.proofDefinition(of: name) else { return .absent }
            if role == .wire, hasRoles, change(.signedOver, "clientData") == nil { return try value(name, .proof) }
            return try render(own, role)
        }
    }

    private func proof(_ object: Field, _ template: ProofTemplate?) throws -> Value {
        guard let template else { return .absent }
        return .bytes(inputs.prove(object, try value(template.names.hash, .proof).bytes ?? []))
    }

    func render(_ template: Template, _ role: Role) throws -> Value {
        switch template {
        case .text(let expression): return try evaluate(expression, role)
        case .constant(let json): return .json(json)
        case .array(let items): return .json(.array(try items.compactMap { try render($0, role).json }))
        case .object(let members):
            return .json(
                .object(
                    try members.compactMap { key, value in try render(value, role).json.map { JSON.Member(key, $0) } }))
        case .each(let item):
            defer { entry = nil }
            return try deviating("addresses") {
                .json(
                    .array(
                        try inputs.addresses.enumerated().compactMap { index, address in
                            entry = (address, index == inputs.addresses.count - 1)
                            return try render(item, .wire).json
                        }))
            }
        }
    }

    private func evaluate(_ expression: Expression, _ role: Role) throws -> Value {
        if let seen = inputs.seen[expression] { return .bytes(seen) }
        switch expression {
        case .literal(let bytes):
            try spend(bytes.count)
            return .bytes(inputs.claim?(bytes) ?? bytes)
        case .name("timestamp") where changes.has(framing: .otherTimeUnit) && !usage.usesMilliseconds:
            return try Function.millis.apply([value("timestamp", role).bytes ?? []])
        case .name(let name):
            let found = try value(name, role)
            try spend(found.bytes?.count ?? 0)
            return found
        case .call(.credential, let arguments):
            guard let credential = try evaluate(arguments[0], role).bytes else { return .absent }
            madeSecrets.add([credential])
            let name = usage.fixedCredentials.first { $0.expression == expression }?.name
            return name.map { presenting(credential, named: $0, role) } ?? .bytes(credential)
        case .call(let function, let arguments):
            guard expression.subject(in: route) == "mac" else { return try call(function, arguments, role) }
            return try deviating("mac") {
                var parts = try arguments.compactMap { try evaluate($0, .mac).bytes }
                guard parts.count == arguments.count else { return .absent }
                if changes.has(framing: .otherKeyForm) { parts[0] = otherForm(of: parts[0]) }
                if let key = changes.macKey { parts[0] = key.bytes }
                let result = try function.apply(parts)
                mac = (parts[0], parts[parts.count - 1], result.bytes ?? [])
                return result
            }
        }
    }

    /// Is called before memory is taken. Even an empty value costs something, so that time is bounded too.
    private func spend(_ size: Int) throws {
        spent += size + 16
        guard spent > Self.budget else { return }
        throw template.place.error("its expressions come to more than \(Self.budget >> 20) MiB")
    }

    private func otherForm(of key: Bytes) -> Bytes {
        guard let secret = inputs.values["secret"] else {
            return ByteEncoding.hex.decode(key) ?? ByteEncoding.base64.decode(key) ?? key
        }
        let registration = profile.usage(of: (route.scope ?? .game).registration)
        return key == secret ? (registration?.encodings["secret"] ?? .base64url).encode(secret) : secret
    }

    private func call(_ function: Function, _ expressions: [Expression], _ role: Role) throws -> Value {
        let arguments = try expressions.map { try evaluate($0, role) }
        let parts = arguments.compactMap(\.bytes)
        guard parts.count == arguments.count else { return .absent }
        try spend(function.largestResult(of: parts))
        var result: Value
        switch function {
        case .base64, .base64url, .hex:
            let name = expressions[0].subject(in: route) ?? ""
            // What is signed in the place of an omitted value is text already.
            if change(.omit, name) != nil { return .bytes(parts[0]) }
            var encoding = function.encoding ?? .hex
            if case .spelling(let other) = change(.spelling, name) { encoding = other }
            result = edited(.bytes(encoding.encode(parts[0])), .encoded, name)
            if role == .wire || encodedTexts[name] == nil { encodedTexts[name] = result.bytes }
        case .millis where changes.has(framing: .otherTimeUnit): result = arguments[0]
        case .command where !inputs.runsCommands: result = .bytes(sha256(parts[1]).hex.bytes)
        case .random:
            result = .bytes(inputs.random(parts[1].hex + (entry?.address.address ?? ""), Int(parts[0].text) ?? 0))
        case .cookie: result = (replyCookies ?? inputs.cookies)[parts[0].text].map { .bytes($0.bytes) } ?? .absent
        case .header: result = reply?.headers[parts[0].text].map { .bytes($0.bytes) } ?? .absent
        case .json:
            let whole = replyJSON ?? (try? JSON(parsing: reply?.body.withoutByteOrderMark ?? []))
            replyJSON = .some(whole)
            let found = parts[0].split(separator: 46).reduce(whole) { json, key in
                json?[key.text] ?? UInt16(key.text).flatMap { json?.array?.dropFirst(Int($0)).first }
            }
            result = found.flatMap { $0 == .null ? nil : .json($0) } ?? .absent
        default: result = try function.apply(parts)
        }
        // What is only joined to a secret can still be shown around it.
        if function == .env || function == .command || (!function.onlyJoins && parts.contains(where: holdsSecret)) {
            madeSecrets.add([result.bytes ?? []])
        }
        guard role == .wire, hasRoles else { return result }
        for (argument, expression) in zip(arguments, expressions) {
            // A retyped value replaces the member that holds it, but not an envelope around that member.
            if case .replacement(let json, _) = argument, expression.subject(in: route) != nil || function != .concat {
                result = .replacement(json, result.bytes ?? [])
            }
        }
        return result
    }
}
