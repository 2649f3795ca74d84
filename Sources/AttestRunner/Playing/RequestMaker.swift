import AttestCoding
import AttestCrypto
import AttestMint
import AttestProfile
import AttestScenario

/// Makes a step into a request that is signed and ready to send.
struct RequestMaker {
    /// A request with all its values but those of its challenge.
    struct Draft {
        let step: Step
        let route: Route
        let device: FakeDevice?
        var inputs: Composer.Inputs
        let changes: [Change]
        let grants: [Presented]
        let serial: Int
        let mark: String
        let now: Int
    }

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
        var device = FakeDevice(
            key: key, appID: app.id, authority: testbed.deployment.keys.authority,
            isProduction: app.environment == .production,
            traits: traits)
        device.counter = profile.counterOfEnrolment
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
    /// `mark` is that of the request for which a held challenge was fetched.
    func draft(_ step: Step, on given: Route?, mark: String?, session: () throws -> Session) throws -> Draft {
        guard let route = given ?? profile.route(of: step), let url = testbed.facts.url(for: step.action) else {
            throw PlayError.inconclusive("there is no '\(step.action)' operation, or no URL for it")
        }
        // A room's peers and a message's sender need no key, unless the profile gives them one.
        let isKeyless = Self.keylessActions.contains(step.action) && !route.usage.uses(.keyID) && !route.hasProof
        let device = isKeyless ? nil : device(of: step)
        let session = try session()
        ledger.serial += 1

        let now = testbed.serverTime(for: step.action)
        var inputs = try terms.inputs(for: step, on: route, to: url, at: now)
        if let mark, inputs.values["mark"] != nil { inputs.values["mark"] = mark.bytes }
        inputs.cookies = session.cookies
        inputs.secrets = testbed.deployment.secrets.given.adding(session.secrets + ledger.wallet.secrets.suffix(32))
        testbed.deployment.secrets.keep(session.secrets)
        if let device {
            inputs.values["keyID"] = step.values[.keyID].map { self.device(of: Step(.enrol, $0)).keyID } ?? device.keyID
            inputs.values["publicKey"] = device.publicKey
        }
        for (name, value) in session.captures { inputs.values[name] = value }
        let grants = route.needs.map { grant in
            ledger.wallet.present(
                grant, in: step, profile, shared: session.captures, madeUp: cast.expand("{unissued \(grant.name)}"))
        }
        for presented in grants { inputs.values[presented.grant.name] = presented.value }
        inputs.withheld = grants.compactMap(\.displaced)
        inputs.secrets.add(grants.filter(\.grant.isCredential).map(\.value))
        inputs.random = { [cast, number = ledger.serial] in cast.seed["random \(number) \($0)"].bytes($1) }
        return Draft(
            step: step, route: route, device: device, inputs: inputs,
            changes: terms.changes(of: step, secret: inputs.values["secret"], device: device, at: now), grants: grants,
            serial: ledger.serial, mark: step.action == .publish ? terms.mark : inputs.values["mark"]?.text ?? "",
            now: now)
    }

    /// What the request for a draft's challenge may say of it.
    func announcement(of draft: Draft) throws -> [String: Bytes] {
        try Composer(profile, route: draft.route, inputs: draft.inputs, changes: draft.changes).announcement()
    }

    func sign(_ draft: Draft, answering challenge: Challenge, mayClose: Bool) throws -> Sent {
        let step = draft.step
        let changes = draft.changes
        var inputs = draft.inputs
        inputs.cookies = inputs.cookies.adding(challenge.cookies)
        for (name, value) in challenge.captures where !draft.grants.contains(where: { $0.grant.name == name }) {
            inputs.values[name] = value
        }
        let counter = draft.route.isSigned ? counter(for: step) : step.action == .enrol ? profile.counterOfEnrolment : 0
        var minted: Minted?
        if let device = draft.device {
            let deviations = testbed.facts.variant(for: step.action) + changes.deviations
            inputs.prove = { object, hash in
                if object == .attestation {
                    minted = Minting(device, deviations).attestation(clientDataHash: hash, at: draft.now)
                } else if draft.route.isSigned {
                    minted = Minting(device, deviations).assertion(clientDataHash: hash, counter: counter)
                } else {
                    let own = deviations.filter { !$0.editsAttestation }
                    return Minting(device, own).assertion(clientDataHash: hash, counter: counter).object
                }
                return minted?.object ?? []
            }
        }
        let composer = Composer(profile, route: draft.route, inputs: inputs, changes: changes)
        let request = try composer.request()
        // What the challenge was fetched for is signed with it, so the edits of that count as applied.
        if draft.route.isAnnounced { _ = try composer.announcement() }
        testbed.deployment.secrets.keep(composer.madeSecrets.values)
        let isPastLimit =
            request.http.body.count > testbed.config.bodyLimit || request.bytes.count - request.http.body.count > 4096
        let isIrregular =
            !changes.byteEdits.isEmpty || changes.has(.edit, .method) || changes.has(.edit, .path)
            || changes.detour != nil
        return Sent(
            step: step, request: request, composer: composer, device: draft.device, counter: counter, minted: minted,
            serial: draft.serial, mark: draft.mark, grants: draft.grants,
            mayClose: mayClose || isPastLimit || isIrregular, fetched: challenge.fetch?.captures["challenge"])
    }
}

extension Deviation {
    /// Where an enrolment has an assertion too, such an edit leaves that sound, so that it hides nothing.
    fileprivate var editsAttestation: Bool {
        if case .part = kind { objects.contains(.attestation) } else { false }
    }
}
