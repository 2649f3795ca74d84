import AttestCoding
import AttestCrypto
import AttestMint
import AttestNet
import AttestProfile
import AttestScenario

/// Turns a step's terms into the values that a profile's templates use.
struct Terms {
    let cast: Cast
    let facts: Facts
    let ledger: Ledger
    let messageKey: String

    private var config: Config { facts.config }
    private var profile: Profile { facts.profile }

    /// What all the pushes of the play start with.
    var tag: String { cast.seed["tag"].alphanumerics(12) }

    /// The names that terms can use beside the cast's own. `now` is the server's time.
    func special(_ name: String, at now: Int) -> String? {
        switch name {
        case "now": return String(now)
        case "stale": return String(now - config.windows.maxSkew - facts.margin)
        case "early": return String(now + config.windows.future + facts.margin)
        case "oldest": return String(now - max(0, config.windows.maxSkew - facts.margin))
        case "newest": return String(now + facts.newestLead)
        case "largest-advance": return config.policies.maxCounterAdvance.map { "+\($0)" }
        case "past-largest-advance": return config.policies.maxCounterAdvance.map { "+\($0 + 1)" }
        case "first-other-app": return config.appIDs.dropFirst().first
        case "last-other-app": return config.appIDs.last
        case "team-as-prefix": return "\(config.teamID).\(config.bundleID)"
        case "other-app": return Minting.appID(config.appID, under: [.otherApp])
        case "other-bundle": return Minting.appID(config.appID, under: [.otherApp]).cut(at: ".").tail
        case "other-token": return cast.expand("{other token}", as: .token).text
        case "app": return config.appID
        case "mark": return mark
        case "bearer": return config.leakedBearer
        case "leaked-key": return config.leakedKey
        case "body-limit", "past-body-limit": return String(config.bodyLimit + (name == "body-limit" ? 0 : 1))
        case "message-limit": return String(repeating: "m", count: config.messageLimit)
        case "other-category":
            return [3, 2, 5, 4, 6, 10, 256].first { !config.allowedCategories.contains($0) }.map(String.init)
        case "last-category": return String(config.allowedCategories.last ?? 3)
        case "version": return config.allowedBundleVersions.last ?? "2026.1225.10000.20000.30000"
        default: return name.hasPrefix("now") ? Int64(name.dropFirst(3)).map { String(now &+ Int($0)) } : nil
        }
    }

    /// What identifies the pushes of the request that is being prepared.
    var mark: String { tag + String(String(10000 + ledger.serial).suffix(4)) }

    /// The name from which the nonce of a play's nth request is derived, unless its step gives one.
    static func nonceName(_ serial: Int) -> String { "nonce \(serial)" }

    /// A step's own terms, and valid defaults for the rest. What every request could have is left out where the
    /// route does not need it.
    func inputs(for step: Step, on route: Route, to url: ServerURL, at now: Int) throws -> Composer.Inputs {
        func isNeeded(_ name: String) -> Bool { route.usage.names.contains(name) }
        func expand(_ term: String, _ field: Field) -> Bytes {
            if field == .roomID || field == .credID, let chosen = ledger.assigned[term] { return chosen }
            if field == .address, let chosen = ledger.assignedAddresses[term] { return chosen }
            let shape = field == .token ? .token : profile.shapes[field] ?? .identifier
            return cast.expand(term, as: shape) { special($0, at: now) }
        }
        var values = [String: Bytes]()
        func add(_ field: Field) {
            guard let term = step.values[field] ?? standardTerm(of: field, in: step) else { return }
            values[field.rawValue] = expand(term, field)
        }
        var app: (id: String, environment: AttestEnvironment) { self.app(of: step) }
        if isNeeded("appID") { values["appID"] = app.id.bytes }
        if isNeeded("teamID") { values["teamID"] = config.teamID.bytes }
        if isNeeded("bundleID") { values["bundleID"] = app.id.cut(at: ".").tail?.bytes }
        if isNeeded("appEnvironment") { values["appEnvironment"] = app.environment.rawValue.bytes }
        if isNeeded("timestamp") { add(.timestamp) }
        // A challenge may have been issued to a device that the request itself does not name.
        if route.hasProof || step.action == .challenge || isNeeded("deviceID") { add(.deviceID) }
        values["nonce"] =
            step.values[.nonce].map { expand($0, .nonce) }
            ?? cast.derive(Self.nonceName(ledger.serial), as: profile.shapes[.nonce] ?? .identifier)
        for field in step.action.inputs where field != .secret {
            if (field != .token && field != .environment) || step.action == .register || route.usage.uses(field) {
                add(field)
            }
        }
        if step.action == .message, step.values[.key] == nil { values["key"] = messageKey.bytes }
        if step.action.isOwnRoute, isNeeded("mark") {
            // In lower case, since a server may fold what it stores.
            values["mark"] = cast.seed["mark \(ledger.serial)"].alphanumerics(24).lowercased().bytes
        }
        values["secret"] = try secret(of: step)

        var inputs = Composer.Inputs(url: url)
        inputs.values = values
        if case let listed = step.listedAddresses, !listed.isEmpty {
            let takesOne = profile.takesOneAddress(step.action)
            inputs.addresses = listed.prefix(takesOne ? 1 : .max).map {
                Address(expand($0.address, .address).text, in: $0.credID.map { expand($0, .credID).text })
            }
            if step.values[.token] == Cast.listedTokens {
                for (term, sent) in zip(listed, inputs.addresses) {
                    inputs.tokens[sent.address] = expand(term.address, .token)
                }
            }
            if takesOne, let only = inputs.addresses.first {
                inputs.values["address"] = only.address.bytes
                if route.effect != .publish { inputs.values["credID"] = only.credID?.bytes }
            }
        }
        if step.changes.has(framing: .claimed) {
            inputs.claim = AppClaim(of: step.changes, config: config).retelling
        }
        return inputs
    }

    /// The app that an actor's device runs. Its first step decides that.
    func app(of step: Step) -> (id: String, environment: AttestEnvironment) {
        if let install = ledger.installs[step.actor] { return install.app }
        let id = step.values[.appID].map { cast.expand($0) { special($0, at: 0) }.text }
        let isProduction = config.isProduction != (step.values[.appEnvironment] == Cast.otherEnvironment)
        return (id ?? config.appID, isProduction ? .production : .development)
    }

    private func standardTerm(of field: Field, in step: Step) -> String? {
        switch field {
        case .deviceID: ledger.installs[step.actor]?.deviceID ?? "{\(step.actor)}"
        case .timestamp: "{now}"
        case .token: "{\(step.actor)}"
        case .environment: "production"
        case .kind: step.values[.credID] == nil ? "accountSeen" : "move"
        case .payload: "{mark}"
        case .authorID: "{author \(step.actor)}"
        case .text: "hello"
        default: nil
        }
    }

    private func secret(of step: Step) throws -> Bytes? {
        guard step.values[.secret] == Cast.acknowledgedSecret else {
            return (step.values[.secret] ?? step.scope?.secretTerm).map { ledger.assigned[$0] ?? cast.secret($0) }
        }
        guard let known = step.scope.flatMap({ ledger.secrets[$0] }) else {
            throw PlayError.inconclusive("the server accepted none of the secrets that were offered")
        }
        return known
    }

    /// A step's changes, with the terms in them filled in.
    func changes(of step: Step, secret: Bytes?, device: FakeDevice?, at now: Int) -> [Change] {
        func value(_ name: String) -> String? {
            switch name {
            case "secret": secret?.base64url
            case _ where name.hasPrefix("latest "):
                profile.grant(named: name.cut(at: " ").tail ?? "").flatMap {
                    ledger.wallet.latest(Claim($0, by: step))?.text
                }
            case "other-key": device?.strangerKey().point.base64
            case "other-key-pem": device.flatMap { PublicKey(point: $0.strangerKey().point)?.pem }
            default: ledger.assigned["{\(name)}"]?.text ?? special(name, at: now)
            }
        }
        return step.changes.map { $0.mappingTerms { cast.expand($0, special: value).text } }
    }
}

extension Step {
    /// Whether it names a value that works once, and that an earlier step may have had.
    var mayReuseValue: Bool {
        !values.keeping(.nonce, .challenge, .counter).isEmpty
            || changes.contains { if case .credential(_, let change) = $0 { change.sendsEarlier } else { false } }
    }
    /// Its addresses. A plain request has one of its own, in case it is sent as a registration.
    var listedAddresses: [Address] { action == .request && addresses.isEmpty ? [Address("{own address}")] : addresses }
}
