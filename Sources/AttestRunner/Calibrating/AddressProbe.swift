import AttestProfile
import AttestScenario

/// Learns whether a design refuses an address that nobody holds, or one that another install holds. Neither loses a push.
struct AddressProbe {
    let testbed: Testbed

    private let hold = Step(.register, "holder", to: [Address("{address}")])

    func learn() -> Lesson {
        var lesson = Lesson(habits: testbed.facts.habits)
        guard !testbed.profile.keeps(.addresses), testbed.profile.has(.register) else { return lesson }
        for action in [Action.publish, .unregister] {
            let held = Step(action, "holder", to: hold.addresses)
            guard let status = refusal(of: Step(action, "holder", to: [Address("{unheld}")]), after: [hold, held])
            else { continue }
            lesson.habits.unheldStatuses[action] = status
            lesson.notes.append("'\(action)' refuses an address that nobody holds, with \(status). That is no failure.")
        }
        let own = Step(.register, "other", to: [Address("{other address}")])
        if testbed.profile.sends(.address, in: .register),
            refusal(of: Step(.register, "other", to: hold.addresses), after: [hold, own]) != nil
        {
            lesson.habits.hasOwnedAddresses = true
            lesson.notes.append("An address belongs to its first holder, so the checks in which two share one skip.")
        }
        return lesson
    }

    /// The status with which the step is refused, if the earlier ones are accepted.
    private func refusal(of step: Step, after earlier: [Step]) -> Int? {
        guard testbed.profile.withSetUp(earlier + [step]).allSatisfy({ testbed.facts.skip($0) == nil }) else {
            return nil
        }
        let attempt = testbed.probe(earlier + [step.expecting(.refused)])
        return attempt.ending.isPass ? attempt.last?.reply?.status : nil
    }
}
