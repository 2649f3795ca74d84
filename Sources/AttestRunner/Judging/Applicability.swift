import AttestCrypto
import AttestMint
import AttestProfile
import AttestScenario

extension Stage {
    /// Nil if a variant of a check applies to this server, profile and config.
    func skip(_ check: Check, isSlowRun: Bool) -> Skip? {
        if let reason = config.exemption(for: check.rule, id: check.id) {
            return Skip(reason: "the config declares it inapplicable: \(reason)", bearing: .assumption)
        }
        let unmet = check.needs.compactMap(unmet) + lackingAssertions(check)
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
        let skips = checks.filter { $0.rule.finding != nil && !$0.isForProduction }.map { check in
            (check, check.skip(among: check.variants(on: config.profile).map { skip($0, isSlowRun: false) }))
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

    private func lackingAssertions(_ check: Check) -> [Skip] {
        guard check.rule.isAboutAssertions else { return [] }
        let protected = check.steps.flattened.filter { Action.protected.contains($0.action) }
        let unsigned = protected.compactMap { config.profile.route($0.action) }.filter { !$0.isSigned }
        return unsigned.prefix(1).map { Skip(reason: "the profile's '\($0.name)' carries no assertion") }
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
        case .slow, .routes: return nil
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
                profile.route(.request)?.challenge != nil,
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
                url != nil && profile.has(.registerGame), "there is no push half", bearing: .none)
        case .leakedBearer: return secret(config.leakedBearer, "bearer secret", "--leaked-bearer")
        case .leakedKey: return secret(config.leakedKey, "other key", "--leaked-key")
        case .allowedCategories:
            return unless(!config.allowedCategories.isEmpty, "the config declares no allowedCategories")
        case .allowedBundleVersions:
            return unless(!config.allowedBundleVersions.isEmpty, "the config declares no allowedBundleVersions")
        case .verifiedReceipts: return unless(config.verifiesReceipts, "the config does not declare verifiesReceipts")
        }
    }
}
