import AttestCoding
import AttestProfile
import AttestReference
import AttestRunner
import AttestScenario
import AttestSystem

/// Proves that checks can fail: runs them against the reference server with one fault on.
package enum SelfTest {
    package struct Row: Sendable {
        package let fault: Fault
        /// The checks that name this fault.
        package let declared: [CheckResult]
        /// Other checks that failed or crashed, if all were run.
        package let others: [String]

        package var isProved: Bool { !declared.isEmpty && declared.allSatisfy(\.isFailure) }
    }

    private static let keys = Keys()

    /// The protocol's wire, with a challenge from the server in the place of each request's nonce.
    package static let challengingProfile = """
        { extends: "protocol", values: { nonce: "${challenge}" }, operations: { connect: null, registerRoom: null, message: null, \
        requestChallenge: { path: "/attest/challenge", query: { deviceID: "${deviceID}" }, capture: { challenge: "${json('challenge')}" } } } }
        """

    package static func run(
        _ faults: [Fault], withEveryCheck: Bool, jobs: Int,
        progress: @escaping @Sendable (Int, Int) -> Void = { _, _ in }
    ) -> [Row] {
        let done = Locked(0)
        @Sendable func row(_ fault: Fault) -> Row {
            let declared = Catalogue.checks.filter { $0.faults.contains(fault.name) }
            let rest =
                withEveryCheck && !Interrupt.isRequested
                ? Catalogue.checks.filter { !$0.faults.contains(fault.name) && !$0.isSlow } : []
            let others = rest.isEmpty ? [] : play(rest, faults: [fault], grace: 0.3).filter(\.isFailure).map(\.id)
            let results = declared.flatMap { play([$0], faults: [fault]) }
            done.with {
                $0 += 1
                progress($0, faults.count)
            }
            return Row(fault: fault, declared: results, others: others)
        }
        // The faults that are waited for go first, and all at once.
        let sleepers = faults.filter { fault in
            !withEveryCheck && Catalogue.checks.contains { $0.waitsOutWindow && $0.faults.contains(fault.name) }
        }
        let rows = Threads.map([(sleepers, 32), (faults.filter { !sleepers.contains($0) }, jobs)], jobs: 2) {
            Threads.map($0.0, jobs: $0.1, row)
        }.joined()
        return faults.compactMap { fault in rows.first { $0.fault == fault } }
    }

    /// Plays checks against a fresh reference server, set up as the first of them needs it.
    package static func play(_ checks: [Check], faults: Set<Fault>, grace: Double = 0.1) -> [CheckResult] {
        var (launcher, options) = (ReferenceLauncher(faults: faults), RunOptions())
        let isAlone = checks.count == 1
        var config = isAlone && [.a14, .a15].contains(checks[0].rule) ? Config.referenceWithOptionalRules : .reference
        (config.timeout, config.grace, config.shortWindows, options.isSlow) = (2, grace, nil, isAlone)
        if isAlone, checks[0].waitsOutWindow { (config.windows, config.windows.maxSkew) = (.short, 13) }
        if isAlone, checks[0].isForProduction {
            options.isAppleRootOnly = true
            launcher.overrides["APP_ATTEST_ROOT_CERT_PEM"] = keys.authority.impostor.rootPEM
        }
        do {
            if isAlone, checks[0].needs.contains(.requestChallenge) {
                config.profile = try Profile(
                    Document(parsing: challengingProfile.bytes, file: "the challenging profile"))
                launcher.overrides["REQUEST_CHALLENGES"] = "1"
            }
            return Runner(try Stage(Target(launcher: launcher), config: config, keys: keys), options: options).run(
                checks
            ).checks
        } catch {
            return checks.map { CheckResult($0, .inconclusive, reason: "\(error)") }
        }
    }
}
