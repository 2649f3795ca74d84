import AttestCoding
import AttestCrypto
import AttestMint
import AttestProfile
import AttestScenario

/// Makes a step into a request that is signed and ready to send.
struct RequestMaker {
    private static let keylessActions: [Action] = [.registerRoom, .connect, .send, .message]

    let testbed: Testbed
    let terms: Terms

    private var ledger: Ledger { terms.ledger }
    private var cast: Cast { terms.cast }
    private var profile: Profile { testbed.profile }

    /// The device of a step's actor. Its key is decided at first use.
    private func device(of step: Step) -> FakeDevice {
        if let install = ledger.installs[step.actor] { return install.device }
        let config = testbed.config
        // Every device carries a category and a version that the server allows.
        let traits =
            config.allowedCategories.prefix(1).map { Deviation.setting(.category, $0) }
            + config.allowedBundleVersions.prefix(1).map { .setting(.bundleVersion, $0) }
        let key = step.changes.deviations.keyShape.key(from: cast.seed["key " + step.actor])
        let app = terms.app(of: step)
        let device = FakeDevice(
            key: key, appID: app.id, authority: testbed.deployment.keys.authority,
            isProduction: app.environment == .production,
            traits: traits)
        ledger.installs[step.actor] = Ledger.Install(device: device, app: app, deviceID: "{\(step.actor)}")
        return device
    }

    /// A number, or with a sign one relative to the device's last. Only the default moves the device on at once.
    private func counter(for step: Step) -> UInt32 {
        let last = Int64(ledger.installs[step.actor]?.device.counter ?? 0)
        let text = step.values[.counter].map { cast.expand($0) { terms.special($0, at: 0) }.text }
        guard let text, let number = Int64(text) else {
            ledger.installs[step.actor]?.device.counter = UInt32(clamping: last + 1)
            return UInt32(clamping: last + 1)
        }
        return UInt32(clamping: text.isDigits ? number : last &+ number)
    }

    /// `given` is for the routes that no step can name. `session` may have to log in, once the step has its device.
    func make(
        _ step: Step, on given: Route?, challenge: Challenge, mayClose: Bool, session: () throws -> Session
    ) throws -> Sent {
        guard let route = given ?? profile.route(step.action), let url = testbed.facts.url(for: step.action) else {
            throw PlayError.inconclusive("there is no '\(step.action)' operation, or no URL for it")
        }
        // A room's peers and a message's sender need no key, unless the profile gives them one.
        let isKeyless = Self.keylessActions.contains(step.action) && !route.usage.uses(.keyID)
        let device = isKeyless ? nil : device(of: step)
        let session = try session()
        ledger.serial += 1

        let now = testbed.serverTime(for: step.action)
        var inputs = try terms.inputs(for: step, on: route, to: url, at: now)
        inputs.cookies = session.cookies.adding(challenge.cookies)
        let sessionSecrets = session.secrets
        inputs.secrets = testbed.deployment.secrets.given.adding(sessionSecrets + ledger.wallet.secrets.suffix(32))
        if let device {
            inputs.values["keyID"] = step.values[.keyID].map { self.device(of: Step(.enrol, $0)).keyID } ?? device.keyID
            inputs.values["publicKey"] = device.publicKey
        }
        for (name, value) in session.captures { inputs.values[name] = value }
        for (name, value) in challenge.captures { inputs.values[name] = value }
        let grants = route.needs.map { grant in
            ledger.wallet.present(
                grant, in: step, profile, shared: session.captures, madeUp: cast.expand("{unissued \(grant.name)}"))
        }
        for presented in grants { inputs.values[presented.grant.name] = presented.value }
        inputs.withheld = grants.compactMap(\.displaced)
        inputs.secrets.add(grants.filter(\.grant.isCredential).map(\.value))
        inputs.random = { [cast, number = ledger.serial] in cast.seed["random \(number) \($0)"].bytes($1) }

        let changes = terms.changes(of: step, secret: inputs.values["secret"], device: device, at: now)
        let counter = route.isSigned ? counter(for: step) : 0
        var minted: Minted?
        if let device {
            inputs.prove = { hash in
                let minting = Minting(device, testbed.facts.variant(for: step.action) + changes.deviations)
                minted =
                    step.action == .enrol
                    ? minting.attestation(clientDataHash: hash, at: now)
                    : minting.assertion(clientDataHash: hash, counter: counter)
                return minted?.object ?? []
            }
        }
        let composer = Composer(profile, route: route, inputs: inputs, changes: changes)
        let request = try composer.request()
        testbed.deployment.secrets.keep(sessionSecrets + composer.madeSecrets.values)
        let isPastLimit =
            request.http.body.count > testbed.config.bodyLimit || request.bytes.count - request.http.body.count > 4096
        let isIrregular =
            !changes.byteEdits.isEmpty || changes.has(.edit, .method) || changes.has(.edit, .path)
            || changes.detour != nil
        return Sent(
            step: step, request: request, composer: composer, device: device,
            counter: counter, minted: minted, serial: ledger.serial,
            mark: step.action == .publish ? terms.mark : inputs.values["mark"]?.text ?? "", grants: grants,
            mayClose: mayClose || isPastLimit || isIrregular,
            fetched: challenge.fetch?.captures["challenge"])
    }
}
