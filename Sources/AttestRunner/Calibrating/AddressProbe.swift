import AttestProfile
import AttestScenario

/// Learns whether a design refuses an address that nobody holds, or one that another install holds. Neither loses a push.
struct AddressProbe {
    let stage: Stage
    let seed: UInt64

    private let hold = Step(.register, "holder", to: [Address("{address}")])

    /// Updates the stage's calibration, and returns a sentence for each habit.
    func learn() -> [String] {
        guard !stage.config.profile.keeps(.addresses), stage.config.profile.has(.register) else { return [] }
        var lessons: [String] = []
        for action in [Action.publish, .unregister] {
            let held = Step(action, "holder", to: hold.addresses)
            guard let status = refusal(of: Step(action, "holder", to: [Address("{unheld}")]), after: [hold, held])
            else { continue }
            stage.calibration.with { $0.unheldStatuses[action] = status }
            lessons.append("'\(action)' refuses an address that nobody holds, with \(status). That is no failure.")
        }
        let own = Step(.register, "other", to: [Address("{other address}")])
        if refusal(of: Step(.register, "other", to: hold.addresses), after: [hold, own]) != nil {
            stage.calibration.with { $0.hasOwnedAddresses = true }
            lessons.append("An address belongs to its first holder, so the checks in which two share one skip.")
        }
        return lessons
    }

    /// The status with which the step is refused, if the earlier ones are accepted.
    private func refusal(of step: Step, after earlier: [Step]) -> Int? {
        guard stage.planning(earlier + [step]).allSatisfy({ stage.skip($0) == nil }) else { return nil }
        let attempt = Preflight.attempt(earlier + [step.expecting(.refused)], on: stage, seed: seed)
        return attempt.ending.isPass ? attempt.last?.reply?.status : nil
    }
}

extension Stage {
    /// Set if the check has two installs hold one address, which this server does not allow.
    func sharingOwnedAddress(_ check: Check) -> Skip? {
        guard calibration.with(\.hasOwnedAddresses) else { return nil }
        var owners: [Address: String] = [:]
        let holds = check.steps.filter { $0.action == .register && $0.expectation?.verdict.isAboutRefusal != true }
        let isShared = holds.contains { step in
            step.addresses.contains { owners.updateValue(step.actor, forKey: $0) ?? step.actor != step.actor }
        }
        return isShared ? Skip(reason: "an address belongs to its first holder", bearing: .none) : nil
    }
}
