import AttestScenario

// The worst holes are looked for before the whole calibration, which takes hundreds of requests. A run that a rate
// limit or its user cuts short then still has them to report.

extension Runner {
    /// The urgent checks that fail. Nothing is witnessed, so a pass decides nothing, and each is played again later.
    func firstLook(at checks: [Check]) -> [String: CheckResult] {
        let urgent = checks.filter(\.isUrgent)
        guard !urgent.isEmpty, checks.count > 2 * urgent.count else { return [:] }
        // What is learnt without a sink or a witness must not stand in the way of what is learnt with them.
        let calibration = stage.calibration.current
        defer { stage.calibration.with { $0 = calibration } }
        let questions = Preflight.Questions(firstLookAt: urgent, in: stage.config.profile)
        let preflight = Preflight(stage, asking: questions, seed: options.seed)
        var failures: [String: CheckResult] = [:]
        for check in urgent where preflight.verdict(on: check) == nil {
            let attempt = Attempt.play(check, on: stage, seed: options.seed, means: Judge.Means())
            guard attempt.ending.breach == .wrongAcceptance else { continue }
            failures[check.id] = attempt.result
            if stage.pacer.isSlow { options.alert("\(check.id) has failed. Ctrl-C reports what is decided so far.") }
        }
        return failures
    }
}

extension Check {
    /// Lower is played sooner: forgeries before other musts, and those before hardening.
    var rank: Int {
        if isUrgent { return 0 }
        if rule.finding != nil || [.k1, .k2, .k3, .k4, .m1].contains(rule) { return 1 }
        return rule.level == .must ? 2 : 3
    }
}
