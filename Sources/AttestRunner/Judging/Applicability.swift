import AttestMint
import AttestProfile
import AttestScenario

extension Stage {
    /// Nil if a variant of a check applies to this server, profile and config.
    func skip(_ check: Check, isSlowRun: Bool) -> Skip? {
        if let reason = config.exemption(for: check.rule, id: check.id) {
            return Skip(reason: "the config declares it inapplicable: \(reason)", bearing: .assumption)
        }
        let unmet =
            check.needs.compactMap(unmet) + lackingAssertions(check) + againstPolicy(check)
            + [sharingOwnedAddress(check)].compactMap { $0 }
        let obstacle =
            unmet.first { !$0.bearing.isGap } ?? obstacle(to: check).map { besideTicket($0, in: check) } ?? unmet.first
        guard check.isSlow else { return obstacle }
        guard isSlowRun else {
            return Skip(reason: "it is slow: add --slow", bearing: obstacle == nil ? .assumption : .none)
        }
        return obstacle.map { Skip(reason: $0.reason, bearing: $0.bearing.isGap ? .assumption : $0.bearing) }
    }

    /// The steps of each check that applies here, without its cases that cannot be played.
    package func playableSteps(of checks: [Check]) -> [[Step]] {
        let variants = checks.filter { !$0.isForProduction }.flatMap { $0.variants(on: config.profile) }
        return variants.filter { skip($0, isSlowRun: false) == nil }.compactMap { reachingWire($0)?.steps }
    }

    /// Why too little is left of a check once the cases that cannot be played are left out.
    private func obstacle(to check: Check) -> Skip? {
        guard let playable = reachingWire(check) else {
            let skips = check.steps.flattened.compactMap(skip)
            let ignored = check.steps.contains { $0.values[.deviceID] != nil && ignores(.deviceID, in: $0.action) }
            return skips.first(where: \.bearing.isGap) ?? skips.first
                ?? (ignored
                    ? Skip(reason: "the server ignores the deviceID", bearing: .none)
                    : Skip(reason: "the profile sends the defect and its control alike"))
        }
        return playable.steps.flattened.lazy.compactMap(skip).first
    }

    /// Why a check that is played leaves out cases that matter.
    func omission(in check: Check) -> Skip? {
        check.steps.compactMap(skip).map { besideTicket($0, in: check) }.first(where: \.bearing.isGap)
    }

    /// The reason that the config gives for doing without those cases.
    func exemptionOfOmission(in check: Check) -> String? { config.exemption(for: check.rule, id: check.omissionID) }

    /// A ticket that works once does the work of a connect's signature, timestamp and nonce.
    private func besideTicket(_ skip: Skip, in check: Check) -> Skip {
        guard skip.bearing == .profileGap, check.rule.finding == .f4,
            config.profile.ticket(for: .connect)?.isOnce == true
        else { return skip }
        return Skip(reason: skip.reason + "; its one-time ticket is checked instead", bearing: .none)
    }

    /// What the profile cannot play, and so keeps a finding partial, each with the ID by which a config declares it.
    /// A finding with no check to run is left out.
    package func gaps(in checks: [Check]) -> [(check: Check, id: String, reason: String)] {
        let skips = checks.filter { $0.rule.finding != nil && !$0.isForProduction }.map { check in
            (check, check.skip(among: check.variants(on: config.profile).map { skip($0, isSlowRun: false) }))
        }
        let checked = Set(skips.filter { $1 == nil }.map { check, _ in check.rule.finding })
        return skips.compactMap { check, whole in
            let skip = whole ?? check.variants(on: config.profile).lazy.compactMap(omission).first
            guard let skip, check.rule.finding.flatMap(config.profile.absence) == nil, skip.bearing == .profileGap,
                checked.contains(check.rule.finding), whole != nil || exemptionOfOmission(in: check) == nil
            else { return nil }
            return (check, whole == nil ? check.omissionID : check.id, skip.reason)
        }
    }

    /// The check without the refusals that are no test here. Nil if that is all of them.
    package func reachingWire(_ check: Check) -> Check? {
        let refusals = check.steps.indices.filter { check.steps[$0].expectation?.verdict.isAboutRefusal == true }
        let idle = refusals.filter { index in
            let step = check.steps[index]
            if isLeftOpen(step) || skip(step) != nil { return true }
            return check.control(of: index).map { sendsAlike(step, $0) } == true
        }
        guard idle.isEmpty || (idle.count < refusals.count && !check.needs.contains(.everyCase)) else { return nil }
        // The cases that add to a defect are valid requests where that defect does not reach the wire.
        guard !idle.contains(where: { check.steps[$0].expectation?.isPremise == true }) else { return nil }
        let kept = check.steps.indices.filter { !idle.contains($0) }.map { underPolicies(check.steps[$0]) }
        // A control that cannot be played goes with its cases.
        return check.replacingSteps(
            kept.filter { control in
                control.expectation?.verdict != .control || skip(control) == nil
                    || !idle.contains { check.control(of: $0) == control }
            })
    }

    private func lackingAssertions(_ check: Check) -> [Skip] {
        guard check.rule.isAboutAssertions else { return [] }
        let protected = check.steps.flattened.filter { Action.protected.contains($0.action) }
        let unsigned = protected.compactMap { config.profile.route($0.action) }.filter { !$0.isSigned }
        return unsigned.prefix(1).map { Skip(reason: "the profile's '\($0.name)' carries no assertion") }
    }

    /// One of Apple's pages gives `appattestsandbox` as the aaguid of development.
    private func isLeftOpen(_ step: Step) -> Bool {
        (!config.isProduction || config.policies.acceptsBothEnvironments)
            && step.changes.contains(.part(.aaguid, .text("appattestsandbox")))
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
                profile.keeps(.wire), "it is about the protocol's own wire, and this profile does not extend it")
        case .convention:
            return unless(
                !profile.conventions.isEmpty, "it is a convention of the protocol, which this profile does not extend",
                bearing: .none)
        case .protocolRelay:
            return unless(profile.keeps(.verbatimRooms), "it is a convention of the protocol's rooms", bearing: .none)
        case .everyCase: return nil
        case .registeredRooms:
            return unless(profile.has(.registerRoom), "the profile's rooms need no registration", bearing: .none)
        case .namedInstall(let action):
            // A relay has no installs, and each publish says all.
            let isNamed = !profile.has(action) || profile.namesInstall(in: action)
            return unless(isNamed, "the profile's '\(action)' does not say whose it is", bearing: .none)
        case .policy(let policy):
            return unless(config.declares(policy), "the config does not declare \(policy.key)", bearing: .none)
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
            let actions = [profile.ticket(for: .connect)?.source.action ?? .connect, .publish]
            return unless(
                !actions.contains { profile.usage(of: $0)?.encodings["mac"] == .hex },
                "the MAC is hex, whose case does not matter", bearing: .none)
        case .freeIdentifier(let field):
            return unless(
                profile.hasFree(field), "the profile gives \(field) a fixed shape",
                bearing: .none)
        case .forgettableRoom:
            return unless(
                config.windows.roomIdle + 3 <= config.windows.width - 2 * margin,
                "with these windows a nonce's timestamp goes stale before its room can be forgotten", bearing: .none)
        case .pushHalf:
            return unless(
                url != nil && profile.has(.registerGame), "there is no push half", bearing: .none)
        case .leakedBearer: return secret(config.leakedBearer, "bearer secret", "--leaked-bearer")
        case .leakedKey: return secret(config.leakedKey, "other key", "--leaked-key")
        case .anyLeakedKey:
            return unless(![nil, "none"].contains(config.leakedKey), "no --leaked-key was given", bearing: .none)
        case .library: return Skip(reason: "it is for verifier libraries alone", bearing: .none)
        case .allowedCategories:
            return unless(!config.allowedCategories.isEmpty, "the config declares no allowedCategories")
        case .allowedBundleVersions:
            return unless(!config.allowedBundleVersions.isEmpty, "the config declares no allowedBundleVersions")
        case .verifiedReceipts: return unless(config.verifiesReceipts, "the config does not declare verifiesReceipts")
        }
    }
}
