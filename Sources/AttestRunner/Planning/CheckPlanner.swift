import AttestMint
import AttestProfile
import AttestScenario

/// Decides what is played of a check, from the facts alone.
package struct CheckPlanner {
    private let facts: Facts
    private let isSlowRun: Bool
    private let production: Production?

    package init(_ facts: Facts, isSlowRun: Bool = false, isAppleRootOnly: Bool = false) {
        self.facts = facts
        self.isSlowRun = isSlowRun
        production = isAppleRootOnly ? Production(facts: facts) : nil
    }

    private var config: Config { facts.config }
    private var profile: Profile { facts.profile }

    /// One for each of the check's sites.
    package func plans(for check: Check) -> [Plan] { check.variants(on: profile).map(plan) }

    /// Why nothing of a check is played. Nil if something is.
    func skip(_ check: Check) -> Skip? { check.skip(among: plans(for: check).map(\.skip)) }

    /// What the profile cannot play, and so keeps a finding partial, each with the ID by which a config declares it.
    /// A finding with no check to run is left out.
    package func gaps(in checks: [Check]) -> [(check: Check, id: String, reason: String)] {
        let planned = checks.filter { $0.rule.finding != nil }.map { check in
            let plans = plans(for: check)
            return (check: check, plans: plans, skip: check.skip(among: plans.map(\.skip)))
        }
        let checked = Set(planned.filter { $0.skip == nil }.map(\.check.rule.finding))
        return planned.compactMap { check, plans, whole in
            let id = whole == nil ? check.omissionID : check.id
            guard let skip = whole ?? plans.compactMap(\.leftOut).first(where: \.bearing.isGap),
                skip.bearing == .profileGap, check.rule.finding.flatMap(profile.absence) == nil,
                checked.contains(check.rule.finding), config.exemption(for: check.rule, id: id) == nil
            else { return nil }
            return (check, id, skip.reason)
        }
    }

    private func plan(_ check: Check) -> Plan {
        let playable = trimmed(check)
        let played = playable ?? check
        let omission = check.steps.compactMap(facts.skip).map { besideTicket($0, in: check) }.first(
            where: \.bearing.isGap)
        let noDefect = Skip(reason: "they are no defect with this profile and config", bearing: .none)
        let hasControls = production?.allowsControls(of: check) ?? true
        return Plan(
            check: hasControls ? played : played.replacingSteps(played.forgeries(on: profile)),
            skip: skipForDeployment(check) ?? skip(check, trimmedTo: playable),
            leftOut: omission ?? (played.steps.count < check.steps.count ? noDefect : nil), hasControls: hasControls)
    }

    private func skipForDeployment(_ check: Check) -> Skip? {
        if let production { return production.skip(check) }
        guard check.isForProduction else { return nil }
        return Skip(reason: "it is for a production deployment: add --apple-root-only", bearing: .none)
    }

    private func skip(_ check: Check, trimmedTo playable: Check?) -> Skip? {
        if let reason = config.exemption(for: check.rule, id: check.id) {
            return Skip(reason: "the config declares it inapplicable: \(reason)", bearing: .assumption)
        }
        let conflicts = [
            lackingAssertions(check), config.policies.skip(check, on: profile), sharingOwnedAddress(check),
        ]
        let unmet = (check.needs.map { $0.skip(given: facts) } + conflicts).compactMap { $0 }
        let obstacle =
            unmet.first { !$0.bearing.isGap } ?? obstacle(to: check, trimmedTo: playable).map {
                besideTicket($0, in: check)
            }
            ?? unmet.first
        guard check.isSlow else { return obstacle }
        guard isSlowRun else {
            return Skip(reason: "it is slow: add --slow", bearing: obstacle == nil ? .assumption : .none)
        }
        return obstacle.map { Skip(reason: $0.reason, bearing: $0.bearing.isGap ? .assumption : $0.bearing) }
    }

    /// Why too little is left of a check once the cases that cannot be played are left out.
    private func obstacle(to check: Check, trimmedTo playable: Check?) -> Skip? {
        if let playable { return playable.steps.flattened.lazy.compactMap(facts.skip).first }
        let skips = check.steps.flattened.compactMap(facts.skip)
        let isIgnored = check.steps.contains { $0.values[.deviceID] != nil && facts.ignores(.deviceID, in: $0.action) }
        return skips.first(where: \.bearing.isGap) ?? skips.first
            ?? (isIgnored
                ? Skip(reason: "the server ignores the deviceID", bearing: .none)
                : Skip(reason: "the profile sends the defect and its control alike"))
    }

    /// The check without the refusals that are no test here. Nil if that is all of them.
    private func trimmed(_ check: Check) -> Check? {
        let refusals = check.steps.indices.filter { check.steps[$0].expectation?.verdict.isAboutRefusal == true }
        let idle = refusals.filter { index in
            let step = check.steps[index]
            if isLeftOpen(step) || facts.skip(step) != nil { return true }
            return check.control(of: index).map { Sketcher(facts).sendsAlike(step, $0) } == true
        }
        guard idle.isEmpty || (idle.count < refusals.count && !check.needs.contains(.everyCase)) else { return nil }
        // The cases that add to a defect are valid requests where that defect does not reach the wire.
        guard !idle.contains(where: { check.steps[$0].expectation?.isPremise == true }) else { return nil }
        let kept = check.steps.indices.filter { !idle.contains($0) }.map { config.policies.relaxing(check.steps[$0]) }
        // A control that cannot be played goes with its cases.
        return check.replacingSteps(
            kept.filter { control in
                control.expectation?.verdict != .control || facts.skip(control) == nil
                    || !idle.contains { check.control(of: $0) == control }
            })
    }

    /// A ticket that works once does the work of a connect's signature, timestamp and nonce.
    private func besideTicket(_ skip: Skip, in check: Check) -> Skip {
        guard skip.bearing == .profileGap, check.rule.finding == .f4, profile.ticket(for: .connect)?.isOnce == true
        else { return skip }
        return Skip(reason: skip.reason + "; its one-time ticket is checked instead", bearing: .none)
    }

    private func lackingAssertions(_ check: Check) -> Skip? {
        guard check.rule.isAboutAssertions else { return nil }
        let protected = check.steps.flattened.filter { Action.protected.contains($0.action) }
        let unsigned = protected.compactMap { profile.route($0.action) }.first { !$0.isSigned }
        return unsigned.map { Skip(reason: "the profile's '\($0.name)' carries no assertion") }
    }

    /// Set if the check has two installs hold one address, which this server does not allow.
    private func sharingOwnedAddress(_ check: Check) -> Skip? {
        guard facts.habits.hasOwnedAddresses else { return nil }
        var owners: [Address: String] = [:]
        let holds = check.steps.filter { $0.action == .register && $0.expectation?.verdict.isAboutRefusal != true }
        let isShared = holds.contains { step in
            step.addresses.contains { owners.updateValue(step.actor, forKey: $0) ?? step.actor != step.actor }
        }
        return isShared ? Skip(reason: "an address belongs to its first holder", bearing: .none) : nil
    }

    /// One of Apple's pages gives `appattestsandbox` as the aaguid of development.
    private func isLeftOpen(_ step: Step) -> Bool {
        (!config.isProduction || config.policies.acceptsBothEnvironments)
            && step.changes.contains(.part(.aaguid, .text("appattestsandbox")))
    }
}
