import AttestCrypto
import AttestMint
import AttestProfile
import AttestScenario

extension Stage {
    /// Nil if the check applies to this server, profile and config.
    func skip(_ check: Check, isSlowRun: Bool) -> Skip? {
        if let reason = config.exemption(for: check.rule, id: check.id) {
            return Skip(reason: "the config declares it inapplicable: \(reason)", bearing: .assumption)
        }
        let unmet = check.needs.compactMap(unmet)
        let obstacle =
            unmet.first { !$0.bearing.isGap } ?? check.steps.flattened.lazy.compactMap(skip).first ?? unmet.first
            ?? (reachingWire(check) == nil ? Skip(reason: "the profile sends the defect and its control alike") : nil)
        guard check.isSlow else { return obstacle }
        guard isSlowRun else {
            return Skip(reason: "it is slow: add --slow", bearing: obstacle == nil ? .assumption : .none)
        }
        return obstacle.map { Skip(reason: $0.reason, bearing: $0.bearing.isGap ? .assumption : $0.bearing) }
    }

    /// The checks that the profile cannot play, and that keep a finding partial. A finding with no check to run is left out.
    package func gaps(in checks: [Check]) -> [(check: Check, reason: String)] {
        let skips = checks.filter { $0.rule.finding != nil && !$0.isForProduction }.map {
            ($0, skip($0, isSlowRun: false))
        }
        let checked = Set(skips.filter { $1 == nil }.map { check, _ in check.rule.finding })
        return skips.compactMap { check, skip in
            guard let skip, skip.bearing == .profileGap, checked.contains(check.rule.finding) else { return nil }
            return (check, skip.reason)
        }
    }

    /// The check without the refusals that are no test here. Nil if that is all of them.
    package func reachingWire(_ check: Check) -> Check? {
        let refusals = check.steps.indices.filter { check.steps[$0].expectation?.verdict.isAboutRefusal == true }
        let (player, now) = (Player(self, seed: Seed(0)), Int(clock()))
        let idle = refusals.filter { index in
            let step = check.steps[index]
            if isLeftOpen(step) { return true }
            guard let twin = check.control(of: index), let sketch = player.sketch(step, at: now) else { return false }
            return sketch == player.sketch(twin, at: now)
        }
        guard idle.isEmpty || idle.count < refusals.count else { return nil }
        return check.replacingSteps(check.steps.indices.filter { !idle.contains($0) }.map { check.steps[$0] })
    }

    /// One of Apple's pages gives this as the aaguid of development.
    private func isLeftOpen(_ step: Step) -> Bool {
        !config.isProduction && step.changes.contains(.part(.aaguid, .text("appattestsandbox")))
    }

    private func unmet(_ need: Check.Need) -> Skip? {
        let profile = config.profile
        func unless(_ isMet: Bool, _ reason: String, bearing: Skip.Bearing = .profileGap) -> Skip? {
            isMet ? nil : Skip(reason: reason, bearing: bearing)
        }
        func secret(_ value: String?, _ what: String, _ option: String) -> Skip? {
            guard let value else {
                return Skip(
                    reason: "give \(option) VALUE, or \(option) none if no \(what) ever shipped", bearing: .runGap)
            }
            return unless(value != "none", "\(option) none says that no \(what) ever shipped", bearing: .assumption)
        }
        switch need {
        case .slow: return nil
        case .protocolWire:
            return unless(
                profile.isProtocol, "it is about the protocol's own wire, and this profile does not extend it")
        case .carried(let field, let action):
            return unless(
                profile.usage(of: action)?.carried.contains(field.rawValue) == true,
                "the profile's '\(action)' does not send \(field)")
        case .boundChallenge:
            return unless(
                [Field.deviceID, .keyID].contains { profile.usage(of: .challenge)?.uses($0) == true },
                "the profile's challenge names no device")
        case .requestChallenge:
            return unless(
                profile.challengeOperation(before: .request) != nil,
                "it is for wires where each request answers a challenge; the profile has no 'requestChallenge'",
                bearing: .none)
        case .casedMAC:
            return unless(
                [Action.connect, .publish].contains { profile.usage(of: $0)?.encodings["mac"] == .hex } == false,
                "the MAC is hex, whose case does not matter", bearing: .none)
        case .freeIdentifier(let field):
            return unless(
                profile.shapes[field] ?? .identifier == .identifier, "the profile gives \(field) a fixed shape")
        case .forgettableRoom:
            return unless(
                config.windows.roomIdle + 3 <= 2 * (config.windows.maxSkew - margin),
                "with these windows a nonce's timestamp goes stale before its room can be forgotten", bearing: .none)
        case .pushHalf:
            return unless(
                url != nil && profile.operation(for: .registerGame) != nil, "there is no push half", bearing: .none)
        case .leakedBearer: return secret(config.leakedBearer, "bearer secret", "--leaked-bearer")
        case .leakedKey: return secret(config.leakedKey, "other key", "--leaked-key")
        case .allowedCategories:
            return unless(!config.allowedCategories.isEmpty, "the config declares no allowedCategories")
        case .allowedBundleVersions:
            return unless(!config.allowedBundleVersions.isEmpty, "the config declares no allowedBundleVersions")
        case .verifiedReceipts: return unless(config.verifiesReceipts, "the config does not declare verifiesReceipts")
        }
    }

    /// Why this profile or target cannot play a step as it is meant.
    package func skip(_ step: Step) -> Skip? {
        if step.action == .restart, !controlsServer {
            return Skip(reason: "only a server from --start can be restarted", bearing: .runGap)
        }
        guard step.action.isRequest else { return nil }
        let profile = config.profile
        guard let usage = profile.usage(of: step.action) else {
            return Skip(reason: "the profile has no '\(step.action)' operation")
        }
        guard url(for: step.action) != nil else { return Skip(reason: "only --room-url was given", bearing: .runGap) }
        if step.changes.has(.systemRoot), !controlsServer {
            return Skip(
                reason: "the decoy root was not tried: only --start can put it among a server's system roots",
                bearing: .assumption)
        }
        let changes = step.changes
        func isNamed(_ field: Field) -> Bool { step.values[field] != nil || changes.contains { $0.field == field } }
        var hasChallenge: Bool { profile.challengeOperation(before: step.action) != nil }
        if isNamed(.challenge), !hasChallenge {
            return Skip(reason: "the profile fetches no challenge for '\(step.action)'")
        }
        for field in [Field.timestamp, .nonce]
        where !usage.uses(field) && isNamed(field) && !(step.values[field] == "{newest}" && usage.uses(.nonce)) {
            let replacement = step.action.isSigned && hasChallenge
            return Skip(
                reason: "the profile's '\(step.action)' has no \(field)"
                    + (replacement ? "; its challenge is checked instead" : ""),
                bearing: replacement ? .none : .profileGap)
        }
        if let field = usage.captured.first(where: { step.values[$0] != nil }) {
            return Skip(
                reason: "the profile's '\(step.action)' takes its \(field) from a capture",
                bearing: field == .nonce ? .none : .profileGap)
        }
        if let field = unsentField(of: step, usage) {
            return Skip(reason: "the profile's '\(step.action)' does not send \(field)")
        }
        if step.changes.has(framing: .claimed), !AppClaim(of: step.changes, config: config).alters(usage) {
            return Skip(
                reason: "the profile's '\(step.action)' does not name the app or its environment", bearing: .none)
        }
        for change in changes {
            guard let obstacle = obstacle(to: change, usage) else { continue }
            return Skip(reason: "the profile's '\(step.action)' \(obstacle)")
        }
        return nil
    }

    /// A value that the step is about, and that would not reach the wire.
    private func unsentField(of step: Step, _ usage: Usage) -> Field? {
        if step.values[.keyID] != nil, !usage.carried.contains("keyID") { return .keyID }
        if step.addresses.contains(where: { $0.credID != nil }), !usage.uses(.credID) { return .credID }
        return step.action.inputs.first { $0 != .authorID && step.values[$0] != nil && !usage.uses($0) }
    }

    private func obstacle(to change: Change, _ usage: Usage) -> String? {
        switch change {
        case .framing(.respaced), .padded, .extra(.member, _, _): usage.hasJSONBody ? nil : "has no JSON body"
        case .framing(.macAsArray): usage.macParameter == nil ? "does not send the MAC in its query or form" : nil
        case .field(let field, let change): obstacle(to: change, of: field, usage)
        case .mint, .extra, .framing, .bytes, .opcode, .fragments: nil
        }
    }

    private func obstacle(to change: FieldChange, of field: Field, _ usage: Usage) -> String? {
        let name = field.rawValue
        switch change {
        case .signedOver where field == .body:
            if usage.bodyStandIn == "body", !usage.signed.contains("body"), !usage.carried.contains("bodyHash") {
                return "does not sign its body, so whoever sees a request on its way can change that"
            }
            return usage.bodyStandIn == nil
                ? "has no body to change; if its body holds the assertion, name the app's own data 'content'" : nil
        case .signedOver: return usage.signed.contains(name) ? nil : "does not sign \(name)"
        case .macOver: return usage.authenticated.contains(name) ? nil : "has no MAC over \(name)"
        case .omit: return usage.carried.contains(name) ? nil : "does not send \(name)"
        case .type: return usage.inBody.contains(name) && usage.hasJSONBody ? nil : "has no \(name) in a JSON body"
        case .encoded, .spelling: return usage.encodings[name] == nil ? "does not encode \(name)" : nil
        case .set, .edit:
            if field == .body { return usage.hasJSONBody ? nil : "has no JSON body" }
            // A changed ID or hash proves something only if the server sees it.
            let isUsed =
                [.keyID, .bodyHash].contains(field)
                ? usage.carried.contains(name) : usage.uses(field) || field == .method
            return isUsed ? nil : "does not send \(name)"
        }
    }
}
