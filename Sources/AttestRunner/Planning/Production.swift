import AttestProfile
import AttestScenario

/// Under `--apple-root-only` no fake device can enrol, and without `--allow-writes` nothing valid may be written. A
/// check that needs either has no set-up and no control, and only its forgeries are sent.
struct Production {
    let facts: Facts

    func allowsControls(of check: Check) -> Bool {
        let writes = check.steps.flattened.contains { facts.profile.route(of: $0)?.writes == true }
        return !check.needsEnrolment(on: facts.profile) && (facts.reach.allowsWrites || !writes)
    }

    /// What is sent of a check that can have no controls. A fake device must get past the login to be refused for its root.
    func steps(of check: Check) -> [Step] {
        guard check.defect == .publicTestRoot else { return check.forgeries(on: facts.profile) }
        return check.steps.filter { $0.expectation?.verdict != .control }
    }

    func skip(_ check: Check) -> Skip? {
        if !allowsControls(of: check), !check.needsNoEnrolment {
            let bearing: Skip.Bearing = check.isSlow || check.needs.contains(.pushHalf) ? .none : .gap
            if check.needsEnrolment(on: facts.profile) {
                return Skip(
                    reason: "it needs an enrolled device, which --apple-root-only rules out", bearing: bearing,
                    isWaived: true)
            }
            if check.forgeries(on: facts.profile).isEmpty {
                return Skip(
                    reason: "it needs a valid request that writes: add --allow-writes", bearing: bearing, isWaived: true
                )
            }
        }
        guard check.isForProduction, !facts.reach.mayKnowRoot else { return nil }
        return .byServer(
            "there is no test root here to try: run it beside the \(Workspace.defaultFolder) of your staging server")
    }
}

extension Step {
    /// Whether its credential, MAC or secret is a forged one. Such a step needs no earlier one to make it wrong.
    package func forgesProof(on profile: Profile) -> Bool {
        let provesSecret =
            profile.route(action)?.has(.secret) == true && scope.map { profile.has($0.kind.registration) } == true
        return (provesSecret && values[.secret] != nil)
            || changes.contains { change in
                switch change {
                case .credential(_, .forged), .credential(_, .guessed), .credential(_, .text), .macKey: true
                case .field(.mac, _): change.verb == .omit || change.verb == .edit
                case .field(.secret, _): provesSecret
                default: change.verb == .macOver
                }
            }
    }
}

extension Check {
    func needsEnrolment(on profile: Profile) -> Bool { Area.all(in: steps, profile).contains(.enrolment) }

    /// What is left of it without set-up and controls.
    func forgeries(on profile: Profile) -> [Step] {
        steps.filter { $0.expectation?.verdict == .refused && (needsNoEnrolment || $0.forgesProof(on: profile)) }
    }
}
