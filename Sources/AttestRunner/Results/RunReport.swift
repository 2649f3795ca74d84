import AttestProfile
import AttestRules
import AttestSystem

/// The results of a run.
public struct RunReport: Sendable {
    package static let version = 1

    public let seed: UInt64
    public package(set) var checks: [CheckResult]
    /// What went wrong around the checks, with the likely cause.
    public package(set) var notes: [String] = []

    package let target: String
    package var seconds = 0.0
    /// What every identifier of the run starts with.
    package var prefix: String?
    /// A skip for each check that was not selected. Nil where the findings are not the subject.
    package var deselected: [CheckResult]?
    /// The design of the server, where there is one.
    package var profile: Profile?
    /// Empty unless the catalogue was played.
    package var guards: [GuardResult] = []
    /// Whether the text report lists each check.
    /// Whether the server refused to enrol a second key under one deviceID.
    var refusesSecondKey = false
    package var isVerbose = false
    package var isStrict = false
    package var required: [Finding] = []
    package var wasUnreachable = false
    /// Whether checks were left unplayed because the server died, or is not the one that the config describes.
    package var wasCutShort = false
    package var stoppedServing = false
    package var stoppedPublishing = false
    package var wasInterrupted = false
    /// Whether a report or a baseline that was asked for could not be written.
    package var lostOutput = false
    /// Baseline entries that are out of date.
    package var staleEntries: [String] = []

    package init(seed: UInt64, target: String, checks: [CheckResult]) {
        (self.seed, self.target, self.checks) = (seed, target, checks)
    }

    /// Without a server there is no verdict on a finding, so a library's or a client's report has none checked.
    public var findings: [FindingResult] {
        Finding.allCases.map {
            FindingResult(
                $0, results: deselected == nil ? [] : checks, deselected: deselected ?? [], profile: profile)
        }
    }

    /// The names of the profile's operations and routes. Empty for a library's or a client's report.
    public var routes: [String] { profile?.routes.map(\.name) ?? [] }

    /// 0 clean; 1 a must check failed or crashed; 2 no check ran; 3 no verdict; 130 interrupted.
    public var exitCode: Int32 { verdict.code }

    package var verdict: (code: Int32, text: String) {
        if wasInterrupted { return (Interrupt.exitCode, "interrupted") }
        let ofChecks = verdictOfChecks
        return ofChecks.code == 0 && lostOutput ? (2, "a report or the baseline could not be written") : ofChecks
    }

    private var verdictOfChecks: (code: Int32, text: String) {
        let failures = checks.count { $0.isFailure && !$0.isKnown && ($0.isMust || isStrict) }
        if failures > 0 {
            return (1, "\(failures) \(isStrict ? "" : "must ")check\(failures == 1 ? "" : "s") failed or crashed")
        }
        if !staleEntries.isEmpty { return (1, "the baseline is out of date") }
        if wasUnreachable { return (3, "no verdict: the target could not be used") }
        if stoppedServing { return (3, "no verdict: the server stopped serving") }
        if stoppedPublishing { return (3, "no verdict: publishing was stopped") }
        if checks.allSatisfy({ $0.status == .skip }) { return (2, "no check ran") }
        if let owed = guards.first(where: \.isOwed) {
            return (3, "no verdict: the \(owed.kind.rawValue) of '\(owed.route)' could not be tested")
        }
        if checks.contains(where: { $0.status == .inconclusive && $0.isMust && !$0.isKnown }) {
            return (3, "no verdict: a must check was inconclusive")
        }
        if let short = findings.first(where: { required.contains($0.finding) && $0.status != .holds }) {
            return (3, "\(short.id) is required, and is \(short.status.rawValue)")
        }
        if checks.contains(where: { $0.isFailure && !$0.isKnown }) {
            return (0, "only should checks failed; --strict would count them")
        }
        return (
            0, checks.contains(where: \.isKnown) ? "nothing failed that the baseline does not list" : "nothing failed"
        )
    }
}
