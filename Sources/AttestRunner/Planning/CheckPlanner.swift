import AttestMint
import AttestProfile
import AttestRules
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

    private func plan(_ check: Check) -> Plan {
        let playable = trimmed(check)
        let played = playable ?? check
        let unplayable = check.steps.compactMap(facts.skip).weightiest
        let noDefect = Skip(reason: "they are no defect with this profile and config")
        let forgeries = production?.allowsControls(of: check) == false ? production?.steps(of: played) : nil
        return Plan(
            check: forgeries.map(played.replacingSteps) ?? played,
            skip: skipForDeployment(check) ?? skip(check, trimmedTo: playable),
            leftOut: unplayable ?? (played.steps.count < check.steps.count ? noDefect : nil),
            hasControls: forgeries == nil)
    }

    private func skipForDeployment(_ check: Check) -> Skip? {
        if let production { return production.skip(check) }
        guard check.isForProduction else { return nil }
        return Skip(reason: "it is for a production deployment: add --apple-root-only")
    }

    private func skip(_ check: Check, trimmedTo playable: Check?) -> Skip? {
        if let reason = config.exemption(for: check.rule, id: check.id) {
            return Skip(reason: "the config declares it inapplicable: \(reason)", bearing: .assumption, isWaived: true)
        }
        let conflicts = [
            lackingAssertions(check), config.policies.skip(check, on: profile), check.conflict(with: facts),
        ]
        let unmet = (check.needs.map { $0.skip(given: facts) } + conflicts).compactMap { $0 }
        let all = unmet + [obstacle(to: check, trimmedTo: playable)].compactMap { $0 }
        // An option is not asked for where the check would not apply anyway.
        let obstacle = all.first { $0.bearing == .none } ?? all.first
        guard check.isSlow else { return obstacle }
        guard isSlowRun else { return Skip(reason: "it is slow: add --slow", bearing: obstacle == nil ? .slow : .none) }
        return obstacle.map { Skip(reason: $0.reason, bearing: $0.bearing == .gap ? .assumption : $0.bearing) }
    }

    /// Why too little is left of a check once the cases that cannot be played are left out.
    private func obstacle(to check: Check, trimmedTo playable: Check?) -> Skip? {
        if let playable { return playable.steps.flattened.lazy.compactMap(facts.skip).first }
        let skips = check.steps.flattened.compactMap(facts.skip)
        let isIgnored = check.steps.contains {
            $0.values[.deviceID] != nil && facts.ignores(.deviceID, in: profile.route(of: $0))
        }
        return skips.weightiest
            ?? Skip(reason: isIgnored ? "the server ignores the deviceID" : "it is no defect with this profile")
    }

    /// The check without the refusals that are no test here. Nil if that is all of them.
    private func trimmed(_ check: Check) -> Check? {
        let refusals = check.steps.indices.filter { check.steps[$0].expectation?.verdict.isAboutRefusal == true }
        let idle = refusals.filter { index in
            let step = check.steps[index]
            if isLeftOpen(step, under: check.rule) || facts.skip(step) != nil { return true }
            // That the leaked value is the profile's own credential is the very thing to show.
            guard check.defect != .leakedBearer else { return false }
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

    private func lackingAssertions(_ check: Check) -> Skip? {
        guard check.rule.isAboutAssertions else { return nil }
        let protected = check.steps.flattened.filter { $0.action.isProtected }
        let unsigned = protected.compactMap { profile.route(of: $0) }.first { !$0.isSigned }
        return unsigned.map { Skip(reason: "the profile's '\($0.name)' carries no assertion") }
    }

    private func isLeftOpen(_ step: Step, under rule: Rule) -> Bool {
        if step.action == .connect, let connect = profile.route(of: step) {
            if connect.keepsNobodyOut(under: rule) { return true }
            // What an assertion covers has the rules of assertions.
            let provesKey = connect.has(.mac) || connect.has(.secret)
            if connect.isSigned, !provesKey, [.r3, .r4, .r5, .r6, .r7].contains(rule) { return true }
        }
        // One of Apple's pages gives `appattestsandbox` as the aaguid of development.
        return (!config.isProduction || config.policies.acceptsBothEnvironments)
            && step.changes.contains(.part(.aaguid, .text("appattestsandbox")))
    }
}

extension Route {
    /// A socket with no guard has nobody to keep out, so the rules of admission do not hold for it.
    package func keepsNobodyOut(under rule: Rule) -> Bool { guards.isEmpty && [.r2, .r3, .r4, .r9].contains(rule) }
}
