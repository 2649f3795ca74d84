import AttestProfile
import AttestScenario

// Under `--apple-root-only` no fake device can enrol, and without `--allow-writes` nothing valid may be written. A check
// that needs either has no set-up and no control, and only its forgeries are sent.

extension Step {
    /// Whether its credential, MAC or secret is a forged one. Such a step needs no earlier one to make it wrong.
    func forgesProof(on profile: Profile) -> Bool {
        let provesSecret =
            profile.route(action)?.has(.secret) == true && scope.map { profile.has($0.kind.registration) } == true
        return (provesSecret && values[.secret] != nil)
            || changes.contains { change in
                switch change {
                case .credential(_, .forged), .credential(_, .text), .macKey: true
                case .field(.mac, _): change.verb == .omit || change.verb == .edit
                case .field(.secret, _): provesSecret
                default: change.verb == .macOver
                }
            }
    }
}

extension Check {
    func writes(on profile: Profile) -> Bool { steps.flattened.contains { profile.route($0.action)?.writes == true } }

    /// What is left of it without set-up and controls.
    func forgeries(on profile: Profile) -> [Step] {
        steps.filter { $0.expectation?.verdict == .refused && (needsNoEnrolment || $0.forgesProof(on: profile)) }
    }
}

extension Runner {
    func lacksControls(_ check: Check) -> Bool {
        options.isAppleRootOnly
            && (needsEnrolment(check) || (!stage.target.allowsWrites && check.writes(on: stage.config.profile)))
    }

    private func needsEnrolment(_ check: Check) -> Bool {
        Area.all(in: check.steps, stage.config.profile).contains(.enrolment)
    }

    /// Why a check is not for this kind of deployment.
    func skipForDeployment(_ check: Check) -> Skip? {
        if lacksControls(check), !check.needsNoEnrolment {
            let bearing: Skip.Bearing = check.isSlow || check.needs.contains(.pushHalf) ? .none : .runGap
            if needsEnrolment(check) {
                return Skip(reason: "it needs an enrolled device, which --apple-root-only rules out", bearing: bearing)
            }
            if check.forgeries(on: stage.config.profile).isEmpty {
                return Skip(reason: "it needs a valid request that writes: add --allow-writes", bearing: bearing)
            }
        }
        guard check.isForProduction else { return nil }
        guard options.isAppleRootOnly else {
            return Skip(reason: "it is for a production deployment: add --apple-root-only", bearing: .none)
        }
        guard stage.server == nil, stage.keys.rootFile == nil else { return nil }
        return Skip(
            reason:
                "there is no test root here to try: run it beside the \(Workspace.defaultFolder) of your staging server",
            bearing: .runGap)
    }

    /// A fake enrolment may have been refused only for a slip in the profile, so it is sent in each usual variant too.
    func tryingVariants(of check: Check, after result: CheckResult) -> CheckResult {
        guard result.status == .unconfirmed, let fake = check.forgeries(on: stage.config.profile).first,
            fake.action == .enrol
        else { return result }
        for variant in Diagnosis.variants(of: fake, at: "", on: stage) {
            let varied = check.replacingSteps([fake.applying(variant.flatMap(\.changes))])
            let attempt = Attempt.play(varied, on: stage, seed: options.seed, means: Judge.Means(hasControls: false))
            if attempt.ending.breach == .wrongAcceptance { return attempt.result }
            // What else goes wrong says nothing of the root, but what could not be sent has not been tried.
            if let doubt = attempt.ending.doubt, attempt.last == nil {
                return CheckResult(check, ending: .undecided(doubt))
            }
        }
        return result
    }

    /// Without controls, nothing shows that a fake device was refused for its root, and not for a mistake in the config.
    func noteWhatWasClaimed(by checks: [Check]) {
        guard options.isAppleRootOnly, checks.contains(where: needsEnrolment) else { return }
        note(
            "The fake devices claimed the App ID \(stage.config.appID). If that is not the server's, it refuses them whatever roots it trusts."
        )
        guard stage.server == nil else { return }
        note(
            stage.keys.rootFile.map { "The test root that was tried is \($0)." }
                ?? "No test root of yours was tried: there is no \(Workspace.defaultFolder) here, and no --config with keys."
        )
    }
}
