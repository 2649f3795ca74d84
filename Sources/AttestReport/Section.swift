import AttestCoding
import AttestProfile
import AttestRules
import AttestRunner

/// A heading of a report, with its checks: a finding, or a subject whose rules decide none.
struct Section {
    let id: String
    let title: String
    let status: String
    /// What keeps a finding from holding.
    var gaps: [String] = []
    /// What a finding takes on trust.
    var assumptions: [String] = []
    let checks: [CheckResult]
    /// Whether the server does not have this part, or none of it was asked for.
    let isAbsent: Bool

    var heading: String { "\(id) \(title)".trimmed }
    var tally: String { checks.filter { $0.status != .skip }.tally }
    var noteLines: [String] { gaps + assumptions }

    static func all(of report: RunReport) -> [Section] {
        let hasFindings = report.deselected != nil
        let findings = (hasFindings ? report.findings : []).map { Section($0, in: report) }
        return findings
            + Rule.subjects.compactMap { subject in
                let own = report.checks.filter {
                    $0.rule.subject == subject.title && (!hasFindings || $0.rule.finding == nil)
                }
                return own.isEmpty ? nil : Section(subject: subject.title, checks: own, isStrict: report.isStrict)
            }
    }

    private init(_ result: FindingResult, in report: RunReport) {
        id = result.id
        title = result.finding.title(on: report.profile)
        status = result.status.rawValue
        gaps = result.gaps
        assumptions = result.restsOn.map { "rests on: " + $0 }
        checks = report.checks.filter { $0.rule.finding == result.finding }
        isAbsent = result.status == .notChecked && (checks.isEmpty || !result.finding.isDescribed(by: report.profile))
    }

    private init(subject: String, checks: [CheckResult], isStrict: Bool) {
        let failures = checks.filter(\.isFailure)
        let statuses: [(String, Bool)] = [
            ("failed", failures.contains { !$0.isKnown && ($0.isMust || isStrict) }),
            ("inconclusive", checks.contains { $0.status == .inconclusive }),
            ("hardening", failures.contains { !$0.isKnown }), ("baselined", !failures.isEmpty),
            ("unconfirmed", checks.contains { $0.status == .unconfirmed }),
            ("ok", checks.contains { $0.status == .pass }),
        ]
        id = ""
        title = subject
        status = statuses.first(where: \.1)?.0 ?? "skipped"
        self.checks = checks
        isAbsent = checks.allSatisfy { $0.status == .skip }
    }
}

extension Finding {
    /// The audit's title speaks of pushes, which most servers with App Attest do not send.
    fileprivate func title(on profile: Profile?) -> String {
        self == .f1 && profile?.has(.publish) == false ? "App Attest" : title
    }

    fileprivate func isDescribed(by profile: Profile?) -> Bool {
        switch self {
        case .f1: profile?.has(.enrol) == true
        case .f2, .f3: profile?.has(.publish) == true
        case .f4: profile?.has(.connect) == true
        case .f5: false
        }
    }
}
