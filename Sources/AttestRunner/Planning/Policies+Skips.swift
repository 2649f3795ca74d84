import AttestMint
import AttestProfile
import AttestScenario

// A check that expects the opposite of a declared policy gives way to that policy's own checks.

extension Policies {
    func skip(_ step: Step) -> Skip? {
        guard let verdict = step.expectation?.verdict else { return nil }
        if acceptsBothEnvironments, verdict.isAboutRefusal, step.changes.contains(.otherEnvironment) {
            return yielding(to: .bothEnvironments)
        }
        let isMac = step.changes.deviations.generation.isMac
        return refusesMacs && isMac && !verdict.isAboutRefusal ? yielding(to: .refusesMacs) : nil
    }

    func skip(_ check: Check, on profile: Profile) -> Skip? {
        guard !check.isAboutPolicy else { return nil }
        let valid = check.steps.filter { $0.expectation?.verdict.isAboutRefusal != true }
        if hasOneKeyPerDevice, share(.deviceID, in: .enrol, valid.filter { relaxing($0) == $0 }) {
            return yielding(to: .oneKeyPerDevice)
        }
        if tokenFollowsLastInstall, share(.token, in: .register, valid) {
            return yielding(to: .tokenFollowsLastInstall)
        }
        let signed = valid.flattened.filter { profile.isSigned($0.action) }
        return largestAdvance(in: signed) > maxCounterAdvance ?? .max ? yielding(to: .maxCounterAdvance) : nil
    }

    /// With one key to a device, the control of a device's second enrolment may be refused as well.
    func relaxing(_ step: Step) -> Step {
        guard hasOneKeyPerDevice, step.action == .enrol, step.expectation?.verdict == .control,
            step.values[.deviceID].map({ $0 != "{\(step.actor)}" }) == true
        else { return step }
        return step.expecting(.either)
    }

    private func yielding(to policy: Policy) -> Skip {
        Skip(reason: "the config declares \(policy.key), which has checks of its own", bearing: .assumption)
    }

    /// Whether two installs give the same value in requests of this kind.
    private func share(_ field: Field, in action: Action, _ steps: [Step]) -> Bool {
        var owners: [String: String] = [:]
        return steps.filter { $0.action == action }.contains { step in
            owners.updateValue(step.actor, forKey: step.values[field] ?? "{\(step.actor)}") ?? step.actor
                != step.actor
        }
    }

    private func largestAdvance(in steps: [Step]) -> Int {
        var counters: [String: Int] = [:]
        var largest = 0
        for step in steps {
            let last = counters[step.actor] ?? 0
            let text = step.values[.counter] ?? "+1"
            let next = (text.isDigits ? 0 : last) + (Int(text) ?? 1)
            largest = max(largest, next - last)
            counters[step.actor] = max(last, next)
        }
        return largest
    }
}
