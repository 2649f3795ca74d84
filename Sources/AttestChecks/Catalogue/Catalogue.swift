import AttestCoding
import AttestFaults
import AttestRules
import AttestRunner
import AttestScenario

/// Every check that `run` can play.
package enum Catalogue {
    package static let checks: [Check] = [
        realDevices, malformedInput, identifiers, Challenges.ofEnrolments, attestations, installs, optionalRules,
        signedRequests, assertions, Timestamps.ofRequests, Challenges.ofRequests, Nonces.ofRequests, credentials, users,
        hostileInput,
        SharedSecrets.ofGames, MACs.ofGames, publishing, scopes, registrations, delivery, apnsTrouble,
        SharedSecrets.ofRooms, roomRegistration, unregisteredRooms, MACs.ofRooms, secretsInURLs, Timestamps.ofRooms,
        Nonces.ofRooms, relay,
        restarts, MACs.ofOtherKeys, messages, Nonces.ofMACs, Timestamps.ofMACs,
        detours, unsignedInput, upgrades, configuration, policies,
    ].flatMap { $0 }

    package static func checks(naming fault: Fault) -> [Check] { checks.filter { $0.faults.contains(fault) } }
}

/// `--only` and `--skip`. A pattern is a glob over IDs, a rule such as `R6`, or a finding such as `F4`.
package struct Selection: Sendable {
    private let only: [Glob]
    private let skipped: [Glob]

    package init(only: [String] = [], skip: [String] = []) {
        func globs(_ patterns: [String]) -> [Glob] {
            patterns.flatMap { $0.split(separator: ",") }.map { Glob($0.trimmed) }
        }
        (self.only, skipped) = (globs(only), globs(skip))
    }

    /// A pattern that matches nothing is an error: a typing mistake must not pass for a clean run.
    package func split(_ checks: [Check]) throws -> (selected: [Check], deselected: [Check]) {
        func matches(_ glob: Glob, _ check: Check) -> Bool {
            glob.matches(check.id) || [check.rule.id, check.rule.finding?.id].contains(glob.text.uppercased())
        }
        for glob in only + skipped where !checks.contains(where: { matches(glob, $0) }) {
            let suggestion = InputError.nearest(to: glob.text, among: checks.map(\.id)).map { "Did you mean '\($0)'?" }
            throw InputError("no check matches '\(glob.text)'. \(suggestion ?? "`attestcheck list` shows them all.")")
        }
        func isSelected(_ check: Check) -> Bool {
            (only.isEmpty || only.contains { matches($0, check) }) && !skipped.contains { matches($0, check) }
        }
        return (checks.filter(isSelected), checks.filter { !isSelected($0) })
    }
}

extension Catalogue {
    /// Runs the selected checks against a deployment, which it opens and closes.
    package static func run(_ selection: Selection, on deployment: Deployment, options: RunOptions) throws -> RunReport
    {
        let (selected, deselected) = try selection.split(checks)
        var report = Runner(deployment, options: options).run(selected, deselected: deselected)
        for (pattern, _) in deployment.config.inapplicable
        where Rule(id: pattern) == nil && !checks.contains(where: { Glob(pattern).matches($0.id) }) {
            let suggestion = InputError.nearest(to: pattern, among: checks.map(\.id)).map { " Did you mean \($0)?" }
            report.notes.append("The config's inapplicable entry \(pattern) matches no check.\(suggestion ?? "")")
        }
        return report
    }
}
