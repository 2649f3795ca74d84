import AttestCoding
import AttestCrypto
import AttestMint
import AttestProfile
import AttestScenario

extension Player {
    /// The device of a step's actor. Its key is decided at first use.
    func install(_ step: Step, settingUp: Bool = true) throws -> Install {
        if installs[step.actor] == nil {
            let config = stage.config
            // Every device carries a category and a version that the server allows.
            let traits =
                config.allowedCategories.prefix(1).map { Deviation.setting(.category, $0) }
                + config.allowedBundleVersions.prefix(1).map { .setting(.bundleVersion, $0) }
            let key = step.deviations.keyShape.key(from: cast.seed["key " + step.actor])
            let device = FakeDevice(
                key: key, appID: config.appID, authority: stage.keys.authority, isProduction: config.isProduction,
                traits: traits)
            installs[step.actor] = Install(device: device, deviceID: "{\(step.actor)}")
        }
        if settingUp, installs[step.actor]?.session == nil {
            let session = try setUp(profile.installSetUp, from: stage.session.current, as: step.actor)
            installs[step.actor]?.session = session
        }
        guard let install = installs[step.actor] else { throw PlayError.inconclusive("no such actor") }
        return install
    }

    /// The names that terms can use beside the cast's own.
    func special(_ name: String) -> String? {
        var config: Config { stage.config }
        var now: Int { Int(stage.clock()) }
        switch name {
        case "now": return String(now)
        case "stale", "early": return String(now + (name == "early" ? 1 : -1) * (config.windows.maxSkew + stage.margin))
        case "oldest", "newest":
            return String(now + (name == "newest" ? 1 : -1) * max(0, config.windows.maxSkew - stage.margin))
        case "mark": return inbox.tag + String(String(10000 + serial).suffix(4))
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

    private func expand(_ term: String, _ field: Field) -> Bytes {
        cast.expand(term, as: field == .token ? .token : profile.shapes[field] ?? .identifier, special: special)
    }

    /// A step's values: its own terms, and valid defaults for the rest. What every request could have is left out
    /// where `usage` does not need it.
    private func values(of step: Step, deviceID: String, usage: Usage?) throws -> ShortMap<String, Bytes> {
        func isNeeded(_ name: String) -> Bool { usage?.names.contains(name) != false }
        func standard(_ field: Field) -> String? {
            switch field {
            case .deviceID: deviceID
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
        var values = ShortMap<String, Bytes>(capacity: 12)
        func add(_ field: Field) {
            if let term = step.values[field] ?? standard(field) { values[field.rawValue] = expand(term, field) }
        }
        if isNeeded("appID") { values["appID"] = stage.config.appID.bytes }
        if isNeeded("teamID") { values["teamID"] = stage.config.teamID.bytes }
        if isNeeded("bundleID") { values["bundleID"] = stage.config.bundleID.bytes }
        if isNeeded("timestamp") { add(.timestamp) }
        // A challenge may have been issued to a device that the request itself does not name.
        if step.action == .enrol || step.action.isSigned || isNeeded("deviceID") { add(.deviceID) }
        values["nonce"] =
            step.values[.nonce].map { expand($0, .nonce) }
            ?? cast.derive("nonce \(serial)", as: profile.shapes[.nonce] ?? .identifier)
        for field in step.action.inputs where field != .secret { add(field) }
        if step.action == .message, step.values[.key] == nil {
            values["key"] = (stage.config.messageKey ?? stage.keys.messageKey).bytes
        }
        if step.values[.secret] == Cast.acknowledgedSecret {
            guard let known = step.scope.flatMap({ acknowledged[$0] }) else {
                throw PlayError.inconclusive("the server accepted none of the secrets that were offered")
            }
            values["secret"] = known
        } else if let term = step.values[.secret] ?? step.scope {
            values["secret"] = cast.secret(term)
        }
        return values
    }

    /// A number, or with a sign one relative to the device's last. Only the default moves the device on at once.
    private func counter(for step: Step) -> UInt32 {
        let last = Int64(installs[step.actor]?.device.counter ?? 0)
        guard let text = step.values[.counter], let number = Int64(text) else {
            installs[step.actor]?.device.counter = UInt32(clamping: last + 1)
            return UInt32(clamping: last + 1)
        }
        return UInt32(clamping: text.isDigits ? number : last &+ number)
    }

    func prepare(
        _ step: Step, template given: RequestTemplate? = nil, challenge: [String: Bytes] = [:], fetch: Exchange? = nil
    ) throws -> Prepared {
        let action = step.action == .setUp ? nil : step.action
        guard let template = given ?? profile.template(for: step.action),
            let url = stage.url(for: action)
        else {
            throw PlayError.inconclusive("there is no '\(step.action)' operation, or no URL for it")
        }
        // A room's peers and a message's sender need no key, unless the profile gives them one.
        let usage = given == nil ? profile.usage(of: step.action) : nil
        let isKeyless =
            [.registerRoom, .connect, .message].contains(step.action) && profile.installSetUp.isEmpty
            && usage?.uses(.keyID) != true
        let install = isKeyless ? nil : try install(step)
        let session = install?.session ?? stage.session.current
        serial += 1

        var inputs = Composer.Inputs(url: url)
        inputs.cookies = session.cookies
        inputs.secrets = stage.givenSecrets.adding(session.secrets)
        inputs.values = try values(of: step, deviceID: install?.deviceID ?? "{\(step.actor)}", usage: usage)
        if let install {
            inputs.values["keyID"] =
                try step.values[.keyID].map { try self.install(Step(.enrol, $0)).device.keyID } ?? install.device.keyID
            inputs.values["publicKey"] = install.device.publicKey
        }
        for (name, value) in session.captures { inputs.values[name] = value }
        for (name, value) in challenge { inputs.values[name] = value }
        let listed = step.action == .request && step.addresses.isEmpty ? [Address("{own address}")] : step.addresses
        inputs.addresses = listed.map {
            Address(expand($0.address, .address).text, in: $0.credID.map { expand($0, .credID).text })
        }
        if step.action == .register, let token = inputs.values["token"] { inbox.watch(token: token.text) }

        let deviations = step.deviations.map { deviation in
            let holdsTerm =
                [.header, .query, .member].contains(deviation.verb)
                || [Framing.padded.rawValue, Setting.category.rawValue, Setting.bundleVersion.rawValue].contains(
                    deviation.name)
            if deviation.verb == .macOver, let edit = deviation.value, edit.hasPrefix("text:{") {
                return Deviation(name: deviation.name, value: cast.expand(edit).text)
            }
            guard holdsTerm, let term = deviation.value else { return deviation }
            return Deviation(
                name: deviation.name,
                value: cast.expand(term) { $0 == "secret" ? inputs.values["secret"]?.base64url : special($0) }.text)
        }
        let (counter, result) = (step.action.isSigned ? counter(for: step) : 0, MintResult())
        if let device = install?.device {
            let now = Int(stage.clock())
            inputs.prove = { hash in
                let minting = Minting(device, deviations)
                result.minted =
                    step.action == .enrol
                    ? minting.attestation(clientDataHash: hash, at: now)
                    : minting.assertion(clientDataHash: hash, counter: counter)
                return result.minted?.object ?? []
            }
        }
        let composer = Composer(profile, template: template, action: action, inputs: inputs, deviations: deviations)
        let request = try composer.request()
        stage.keepSecret(session.secrets + composer.madeSecrets.values)
        let isPastLimit =
            request.http.body.count > stage.config.bodyLimit || request.bytes.count - request.http.body.count > 4096
        let isIrregular = deviations.contains {
            $0.framing == .bytes || $0.verb == .edit && [.method, .path].contains($0.field)
        }
        return Prepared(
            step: step, request: request, composer: composer, addresses: inputs.addresses, device: install?.device,
            counter: counter, minted: result.minted,
            mark: step.action == .publish ? special("mark") ?? "" : "",
            mayClose: step.expectation?.mayClose == true || isPastLimit || isIrregular,
            fetched: fetch?.captures["challenge"], claimedDevice: inputs.values["deviceID"])
    }
}

extension Step {
    /// Its game or room, which is also the term of that one's usual secret.
    var scope: String? { values[.roomID].map { "room " + $0 } ?? values[.credID].map { "game " + $0 } }
}

private final class MintResult {
    var minted: Minted?
}
