import AttestScenario

/// Looks for the worst holes before the whole calibration, which takes hundreds of requests. A run that a rate limit
/// or its user cuts short then still has them to report.
struct FirstLook {
    let testbed: Testbed
    let alert: @Sendable (String) -> Void

    /// The urgent checks that fail, and what the probes got through. Nothing is witnessed, so a pass decides nothing,
    /// and each is played again later.
    func sightings(among checks: [Check]) -> (failures: [String: CheckResult], forgeries: [AcceptedForgery]) {
        let urgent = checks.filter(\.isUrgent)
        guard !urgent.isEmpty, checks.count > 2 * urgent.count else { return ([:], []) }
        let preflight = Preflight(testbed, asking: Preflight.Questions(firstLookAt: urgent, in: testbed.profile))
        var failures: [String: CheckResult] = [:]
        for check in urgent where preflight.verdict(on: check) == nil {
            let attempt = preflight.testbed.attempt(check)
            guard attempt.ending.breach == .wrongAcceptance else { continue }
            failures[check.id] = attempt.result(of: check)
            if testbed.deployment.pacer.isSlow {
                alert("\(check.id) has failed. Ctrl-C reports what is decided so far.")
            }
        }
        return (failures, preflight.acceptedForgeries)
    }
}
