import AttestCoding
import AttestRules
import AttestRunner

/// A heading of a report, with its checks: a finding, or a subject whose rules decide none.
struct Section {
    let id: String
    let title: String
    let status: String
    let note: String?
    let checks: [CheckResult]

    /// "2 of 31 failed, 1 skipped", or "31 passed".
    var tally: String { Section.tally(checks) }

    static func tally(_ checks: [CheckResult]) -> String {
        CheckResult.Status.allCases.compactMap { status in
            let count = checks.count { $0.status == status }
            return count == 0 ? nil : "\(count) \(status.participle)"
        }.joined(separator: ", ")
    }

    /// The checks that deserve their own entry.
    var detailed: [CheckResult] { checks.filter { $0.isFailure || ($0.status == .inconclusive && $0.evidence != nil) } }
}

extension RunReport {
    var sections: [Section] {
        let hasFindings = deselected != nil
        let decided = (hasFindings ? findings : []).map { result in
            Section(
                id: result.id, title: result.finding.title, status: result.status.rawValue, note: result.note,
                checks: checks.filter { $0.rule.finding == result.finding })
        }
        return decided
            + Rule.subjects.compactMap { subject in
                let own = checks.filter { $0.rule.subject == subject.title && (!hasFindings || $0.rule.finding == nil) }
                let order: [(CheckResult.Status, String)] = [
                    (.fail, "failed"), (.crash, "failed"), (.inconclusive, "inconclusive"),
                    (.unconfirmed, "unconfirmed"), (.pass, "ok"), (.skip, "skipped"),
                ]
                return order.first { status, _ in own.contains { $0.status == status } }.map {
                    Section(id: "", title: subject.title, status: $0.1, note: nil, checks: own)
                }
            }
    }

    /// The checks that have a reason and no entry of their own, counted by status and reason.
    var remarks: [(text: String, ids: [String])] {
        var groups: [(text: String, ids: [String])] = []
        for check in checks where check.reason != nil && !check.isFailure && check.evidence == nil {
            let text = "\(check.status.participle): \(check.reason ?? "")"
            if let index = groups.firstIndex(where: { $0.text == text }) {
                groups[index].ids.append(check.id)
            } else {
                groups.append((text, [check.id]))
            }
        }
        return groups
    }

    var allNotes: [String] { notes + staleEntries.map { "Baseline: \($0)" } }

    var closingLine: String {
        let duration = "\(Int(seconds * 10) / 10).\(Int(seconds * 10) % 10) s"
        return "\(Section.tally(checks)) in \(duration). Exit \(verdict.code): \(verdict.text)."
    }
}

extension CheckResult {
    var heading: String {
        "\(rule.id), \(rule.level)\(status == .fail ? "" : ", \(status.rawValue)")\(isKnown ? ", in the baseline" : "")"
    }

    /// The labelled lines under a failure.
    var details: [(label: String, text: String)] {
        let lines: [(String, String?)] = [
            ("routes", routes.isEmpty ? nil : routes.listed(atMost: 12)), ("why", reason), ("sent", evidence?.sent),
            ("expected", evidence?.expected), ("got", evidence?.got),
            ("fix", isFailure ? (status == .crash ? Rule.g1 : rule).text.fix : nil), ("again", again),
        ]
        return lines.compactMap { label, text in text.map { (label, $0) } }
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
