import AttestCoding
import AttestProfile
import AttestRules
import AttestScenario

/// Whether one of the audit's findings holds.
public struct FindingResult: Sendable {
    public enum Status: String, Sendable {
        case notChecked = "not-checked"
        case broken, inconclusive, partial, holds
    }

    package let finding: Finding
    public let status: Status
    /// What is missing, and how to run it.
    package let gaps: [String]
    /// What was taken on trust, for a finding that holds or is partial.
    package let restsOn: [String]

    /// The same for the checks that `--slow` would play.
    private let slowChecks: [String]

    package var allRestsOn: [String] { restsOn + slowChecks }

    /// What is missing and how to run it, and then what the status rests on. Each has a line.
    public var note: String? {
        let lines = gaps + allRestsOn.map { "rests on: " + $0 }
        return lines.isEmpty ? nil : lines.joined(separator: "\n")
    }

    /// `F1` to `F5`.
    public var id: String { finding.id }

    /// `deselected` has a skip for each check that was not selected.
    init(_ finding: Finding, results: [CheckResult], deselected: [CheckResult], profile: Profile?) {
        let ticketed = profile?.ticketedRoute(of: finding)
        func decides(_ result: CheckResult) -> Bool {
            if result.alsoBreaks == finding, result.status == .fail { return true }
            guard let ticketed, [.k1, .k3, .k4].contains(result.rule) else { return result.rule.finding == finding }
            return result.isFailure ? result.routes.contains(ticketed.name) : result.defect != .leakedBearer
        }
        let own = results.filter(decides)
        let all = own + deselected.filter(decides)
        let gaps = all.filter { $0.bearing == .gap }
        var missing: [String] = []
        var assumed: [String] = []
        if own.contains(where: { $0.status == .fail }) {
            status = .broken
            let ofOtherRules = own.filter { $0.status == .fail && $0.rule.finding == nil }
            missing = Dictionary(grouping: ofOtherRules) {
                $0.alsoBreaks == nil
                    ? "a ticket stands for the secret"
                    : $0.defect == .leakedBearer ? "the leaked value opens a route" : "its guard can be got round"
            }.map { reason, checks in "\(checks.map(\.id).listed(atMost: 2)): \(reason)" }.sorted()
        } else if let absence = profile?.absence(of: finding) {
            status = .notChecked
            missing = ["absent by design: " + absence]
        } else if own.allSatisfy({ $0.status == .skip }) {
            status = .notChecked
            missing = finding.coreRules.isEmpty ? [finding.summary] : own.prefix(1).compactMap(\.reason)
        } else if own.contains(where: { $0.status == .crash || $0.status == .inconclusive }) {
            status = .inconclusive
        } else {
            status = gaps.isEmpty ? .holds : .partial
            missing = Self.reasons(of: gaps)
            // A way round a guard that could not be tried is taken on trust, as it would break the finding.
            let detours = results.filter { $0.alsoBreaks == finding }
            assumed = Self.reasons(of: (all + detours).filter { $0.bearing == .assumption })
            let weaknesses = (profile.map(Weakness.all) ?? []).filter { profile?.bears($0, on: finding) == true }
            if !weaknesses.isEmpty {
                assumed.append("what the design lacks: " + weaknesses.map(\.id).listed(atMost: 8))
            }
            assumed += Trace.caveat(for: own.flatMap(\.unseen)).map { [$0] } ?? []
            if let ticketed, profile?.ticket(for: ticketed.action)?.isOnce == false {
                assumed.append(
                    "the ticket of '\(ticketed.name)' is not declared `once`, so whoever sees one can use it")
            }
        }
        self.finding = finding
        restsOn = assumed
        slowChecks = status == .holds || status == .partial ? Self.reasons(of: all.filter { $0.bearing == .slow }) : []
        self.gaps = missing
    }

    /// Each reason once, after the checks that have it.
    private static func reasons(of results: [CheckResult]) -> [String] {
        Dictionary(grouping: results) { $0.reason ?? "" }.sorted { $0.key < $1.key }.map { reason, checks in
            "\(checks.map(\.id).listed(atMost: 2)): \(reason)"
        }
    }
}
