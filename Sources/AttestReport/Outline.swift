import AttestCauses
import AttestCoding
import AttestProfile
import AttestRules
import AttestRunner

/// What every format shows of a run, in the order of a report.
struct Outline {
    /// Checks that were not decided, or were skipped, for one reason.
    struct Remark {
        let status: CheckResult.Status
        let reason: String
        var checks: [CheckResult]

        var text: String {
            let example = checks.lazy.compactMap(\.evidence).first.map { ". For one, \($0.sent) got \($0.got)" }
            return
                "\(checks.count == 1 ? checks[0].id : String(checks.count)) \(status.participle): \(reason)\(example ?? "")"
        }
    }

    let report: RunReport
    let causes: [Cause]
    let weaknesses: [Weakness]
    /// Every heading, whether or not the server has that part.
    let sections: [Section]

    init(_ report: RunReport) {
        self.report = report
        causes = report.causes
        weaknesses = report.weaknesses
        sections = Section.all(of: report)
    }

    var origin: String {
        let parts = [
            report.target, report.seed == 0 ? nil : "seed \(report.seed)",
            report.prefix.map { "identifiers start with \($0)" },
        ]
        return parts.compactMap { $0 }.joined(separator: ", ")
    }

    /// The whole result in one line.
    var result: String {
        let tenths = Int(report.seconds * 10)
        let played = report.checks.filter { $0.status != .skip }.tally
        let checks = "\(played.isEmpty ? "No check ran" : played) in \(tenths / 10).\(tenths % 10) s."
        return "\(causeTally) \(checks) Exit \(report.verdict.code): \(report.verdict.text).".trimmed
    }

    /// "3 causes: 2 bypass, 1 lockout.", or nothing.
    var causeTally: String {
        let counts = Cause.Severity.allCases.compactMap { severity in
            let count = causes.count { $0.severity == severity }
            return count == 0 ? nil : "\(count) \(severity.rawValue)"
        }
        return causes.isEmpty ? "" : "\(causes.count.of("cause")): \(counts.joined(separator: ", "))."
    }

    /// Which must rules have checks that wait or restart, and were not played. Nil if none has.
    var slowRules: String? {
        let rules = Rule.allCases.filter { rule in
            rule.level == .must && report.checks.contains { $0.rule == rule && $0.bearing == .slow }
        }
        return rules.isEmpty
            ? nil : "Only --slow plays the rest of \(rules.map(\.id).listed(atMost: 12)): it waits, and restarts."
    }

    /// The one line for all that was not checked. Nil if everything was. What a user's own profile has no part in is
    /// no news to them.
    var absence: String? {
        guard report.isVerbose || report.profile?.keeps(.optionalHalves) != false else { return nil }
        let absent = sections.filter(\.isAbsent).map(\.heading)
        let skipped = report.checks.count { $0.status == .skip }
        let parts = [
            absent.isEmpty ? nil : "Not checked: \(absent.joined(separator: "; ")).",
            skipped == 0 ? nil : "\(skipped.of("check")) skipped.",
        ].compactMap { $0 }
        return parts.isEmpty ? nil : parts.joined(separator: " ")
    }

    /// The checks that have a reason and are in no cause.
    var remarks: [Remark] {
        var remarks: [Remark] = []
        for check in report.checks where !check.isFailure {
            guard let reason = check.reason else { continue }
            if let index = remarks.firstIndex(where: { $0.status == check.status && $0.reason == reason }) {
                remarks[index].checks.append(check)
            } else {
                remarks.append(Remark(status: check.status, reason: reason, checks: [check]))
            }
        }
        return remarks
    }

    /// Those that a short report keeps: why there is no verdict, what a pass left out, or why nothing at all ran.
    var doubts: [Remark] {
        guard report.checks.contains(where: { $0.status != .skip }) else { return remarks }
        let partial = remarks.filter { $0.status == .pass && $0.checks[0].bearing != .none }
        let undecided = remarks.filter { ![.skip, .pass].contains($0.status) }
        guard partial.count > 1 else { return undecided + partial }
        let checks = partial.flatMap(\.checks)
        let reason = "each with a part left out, as in \(checks[0].id), where \(partial[0].reason)"
        return undecided + [Remark(status: .pass, reason: reason, checks: checks)]
    }

    var notes: [String] { report.notes + report.staleEntries.map { "Baseline: \($0)" } }

    func cause(of check: CheckResult) -> Cause? { causes.first { $0.checks.contains { $0.id == check.id } } }
}

typealias Details = [(label: String, text: String)]

extension Details {
    /// Leaves out the lines that have no text.
    init(known lines: KeyValuePairs<String, String?>) {
        self = lines.compactMap { label, text in text.map { (label, $0) } }
    }

    /// Each text as inert lines. Only a server's output has more than one.
    var shown: [(label: String, lines: [String])] {
        map { ($0.label, $0.label == "output" ? $0.text.split(separator: "\n").map(\.inert) : [$0.text.inert]) }
    }

    /// A row for each line, with the label on the first.
    var rows: Details { shown.flatMap { label, lines in lines.enumerated().map { ($0 == 0 ? label : "", $1) } } }
}

extension Cause {
    /// The labelled lines under its title.
    var details: Details {
        let check = example
        return Details(known: [
            "who": who?.words,
            "routes": routes.isEmpty ? nil : routes.listed(atMost: 12),
            "sent": check.evidence?.sent,
            "expected": check.evidence.map { "\($0.expected) (\(check.rule.id): \(check.sentence))" },
            "got": check.evidence?.got,
            "output": check.evidence?.output,
            "why": check.reason,
            "fix": fix,
            "again": check.again,
        ])
    }

    var headline: String { "\(severity.rawValue.uppercased()) \(title)" }

    var extent: String { checks.count.of("check") + (isKnown ? ", in the baseline" : "") }
}

extension Cause.Who {
    fileprivate var words: String {
        switch self {
        case .anyone: "anyone who can reach the server"
        case .app: "a real device, with another app or a development build"
        case .user: "an enrolled install of this app, or a login"
        case .observer: "whoever has seen a real request or credential"
        }
    }
}

extension Weakness {
    var details: Details { [("routes", routes.listed(atMost: 12)), ("fix", fix)] }
}

extension CheckResult {
    var heading: String { "\(rule.id), \(rule.level)\(isKnown ? ", in the baseline" : "")" }

    /// What was seen of this check alone.
    var details: Details {
        Details(known: [
            "routes": routes.isEmpty ? nil : routes.listed(atMost: 12),
            "why": reason,
            "sent": evidence?.sent,
            "expected": evidence?.expected,
            "got": evidence?.got,
            "output": evidence?.output,
        ])
    }
}

extension [CheckResult] {
    /// "29 passed, 2 failed".
    var tally: String {
        CheckResult.Status.allCases.compactMap { status in
            let count = count { $0.status == status }
            return count == 0 ? nil : "\(count) \(status.participle)"
        }.joined(separator: ", ")
    }
}

extension CheckResult.Status {
    /// The word that follows a count of checks.
    fileprivate var participle: String {
        switch self {
        case .pass: "passed"
        case .fail: "failed"
        case .crash: "crashed"
        case .skip: "skipped"
        case .inconclusive, .unconfirmed: rawValue
        }
    }
}

extension Int {
    fileprivate func of(_ noun: String) -> String { "\(self) \(noun)\(self == 1 ? "" : "s")" }
}
