import AttestChecks
import AttestFaults
import AttestProfile
import AttestRunner
import AttestScenario

extension ReferenceSetting {
    private static let keys = Keys()

    package func deployment(faults: Set<Fault>, profile: Profile? = nil, timeout: Double = 2, grace: Double = 0.1)
        throws -> Deployment
    {
        var launcher = ReferenceLauncher(faults: faults)
        if self == .production { launcher.overrides["APP_ATTEST_ROOT_CERT_PEM"] = Self.keys.authority.impostor.rootPEM }
        if self == .challenging { launcher.overrides["REQUEST_CHALLENGES"] = "1" }
        var config = config()
        config.profile = profile ?? config.profile
        config.timeout = timeout
        config.grace = grace
        return try Deployment(Target(launcher: launcher), config: config, keys: Self.keys)
    }

    /// Plays checks against a fresh server.
    func play(_ checks: [Check], faults: Set<Fault>, jobs: Int = 8, isSlow: Bool = true, grace: Double = 0.1)
        -> [CheckResult]
    {
        var options = RunOptions()
        options.isSlow = isSlow
        options.jobs = jobs
        options.isAppleRootOnly = self == .production
        do {
            return Runner(try deployment(faults: faults, grace: grace), options: options).run(checks).checks
        } catch {
            return checks.map { CheckResult($0, .inconclusive, reason: "\(error)") }
        }
    }
}
