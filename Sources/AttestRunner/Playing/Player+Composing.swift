import AttestCoding
import AttestCrypto
import AttestMint
import AttestProfile
import AttestScenario

// From a step to a request that is signed and ready to send.

extension Player {
    /// The device of a step's actor. Its key is decided at first use.
    private func device(of step: Step) -> FakeDevice {
        if let install = installs[step.actor] { return install.device }
        let config = stage.config
        // Every device carries a category and a version that the server allows.
        let traits =
            config.allowedCategories.prefix(1).map { Deviation.setting(.category, $0) }
            + config.allowedBundleVersions.prefix(1).map { .setting(.bundleVersion, $0) }
        let key = step.changes.deviations.keyShape.key(from: cast.seed["key " + step.actor])
        let device = FakeDevice(
            key: key, appID: config.appID, authority: stage.keys.authority, isProduction: config.isProduction,
            traits: traits)
        installs[step.actor] = Install(device: device, deviceID: "{\(step.actor)}")
        return device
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

    func prepare(_ step: Step, template given: RequestTemplate? = nil, challenge: Challenge = Challenge()) throws
        -> Sent
    {
        let action = step.action == .setUp ? nil : step.action
        guard let template = given ?? profile.template(for: step.action), let url = stage.url(for: action) else {
            throw PlayError.inconclusive("there is no '\(step.action)' operation, or no URL for it")
        }
        // A room's peers and a message's sender need no key, unless the profile gives them one.
        let usage = given == nil ? profile.usage(of: step.action) : nil
        let isKeyless = [.registerRoom, .connect, .message].contains(step.action) && usage?.uses(.keyID) != true
        let device = isKeyless ? nil : device(of: step)
        let session = try session(of: step.actor)
        serial += 1

        let now = stage.serverTime(for: step.action)
        var inputs = try inputs(for: step, usage: usage, to: url, at: now)
        inputs.cookies = session.cookies.merging(challenge.cookies) { $1 }
        inputs.secrets = stage.givenSecrets.adding(session.secrets)
        if let device {
            inputs.values["keyID"] = step.values[.keyID].map { self.device(of: Step(.enrol, $0)).keyID } ?? device.keyID
            inputs.values["publicKey"] = device.publicKey
        }
        for (name, value) in session.captures { inputs.values[name] = value }
        for (name, value) in challenge.captures { inputs.values[name] = value }
        if step.action == .register, let token = inputs.values["token"] { inbox.watch(token: token.text) }

        let changes = changes(of: step, secret: inputs.values["secret"], at: now)
        let counter = step.action.isSigned ? counter(for: step) : 0
        var minted: Minted?
        if let device {
            inputs.prove = { hash in
                let minting = Minting(device, changes.deviations)
                minted =
                    step.action == .enrol
                    ? minting.attestation(clientDataHash: hash, at: now)
                    : minting.assertion(clientDataHash: hash, counter: counter)
                return minted?.object ?? []
            }
        }
        let composer = Composer(profile, template: template, action: action, inputs: inputs, changes: changes)
        let request = try composer.request()
        stage.keepSecret(session.secrets + composer.madeSecrets.values)
        let isPastLimit =
            request.http.body.count > stage.config.bodyLimit || request.bytes.count - request.http.body.count > 4096
        let isIrregular = !changes.byteEdits.isEmpty || changes.has(.edit, .method) || changes.has(.edit, .path)
        return Sent(
            step: step, request: request, composer: composer, device: device,
            counter: counter, minted: minted, nonceTerm: step.values[.nonce] ?? "{\(nonceName)}",
            mark: step.action == .publish ? mark : "",
            mayClose: step.expectation?.mayClose == true || isPastLimit || isIrregular,
            fetched: challenge.fetch?.captures["challenge"])
    }

    /// The request with stand-ins for keys, proofs and captures. Two steps with the same sketch are sent alike.
    func sketch(_ step: Step, at now: Int) -> Bytes? {
        guard let template = profile.template(for: step.action), let usage = profile.usage(of: step.action),
            let url = stage.url(for: step.action), var inputs = try? inputs(for: step, usage: usage, to: url, at: now)
        else { return nil }
        func standIn(_ parts: String?...) -> Bytes { sha256("\(parts)".bytes) }
        inputs.runsCommands = false
        inputs.values["keyID"] = standIn(step.values[.keyID] ?? step.actor)
        inputs.values["publicKey"] = standIn(step.actor)
        let fetched = profile.challengeOperation(before: step.action).flatMap { profile.operations[$0]?.capturedNames }
        for name in profile.captured(before: step.action) {
            let source = fetched?.contains(name) == true ? step.values[.challenge] : step.actor
            inputs.values[name] = standIn(name, source).hex.bytes
        }
        let changes = changes(of: step, secret: inputs.values["secret"], at: now)
        let object = changes.deviations.description
        inputs.prove = { standIn($0.hex, step.actor, step.values[.counter], object) + Bytes(0...255) }
        let composer = Composer(
            profile, template: template, action: step.action, inputs: inputs, changes: changes)
        return try? composer.request().bytes
    }
}
