import AttestCoding
import AttestRunner

/// The report for a terminal.
package struct TextReport {
    private let isColoured: Bool
    /// How many failures of a section get their details. The rest are only named.
    private let detailLimit: Int

    package init(isColoured: Bool, detailLimit: Int = 10) {
        (self.isColoured, self.detailLimit) = (isColoured, detailLimit)
    }

    private func paint(_ text: String, _ code: Int) -> String { isColoured ? "\u{1b}[\(code)m\(text)\u{1b}[0m" : text }

    package func render(_ report: RunReport) -> String {
        let origin = [
            report.target.inert, report.seed == 0 ? nil : "seed \(report.seed)",
            report.prefix.map { "identifiers start with \($0)" },
        ]
        var lines = [paint(origin.compactMap { $0 }.joined(separator: ", "), 2), ""]
        for section in report.sections { lines += self.lines(of: section) }
        let remarks = report.remarks.map { "\($0.ids.count == 1 ? $0.ids[0] : String($0.ids.count)) \($0.text)".inert }
        for block in [remarks.map { paint($0, 2) }, report.allNotes.map { paint("! ", 33) + $0.inertLines }]
        where !block.isEmpty { lines += [""] + block }
        return (lines + ["", paint(report.closingLine, 1), ""]).joined(separator: "\n")
    }

    /// The findings alone, each with its first failure.
    package func renderFindings(_ report: RunReport) -> String {
        (report.sections.filter { !$0.id.isEmpty }.flatMap(lines) + ["", Section.tally(report.checks), ""]).joined(
            separator: "\n")
    }

    /// The failures and the notes alone, for a run that has no catalogue behind it.
    package func renderFailures(_ report: RunReport) -> String {
        let lines = report.sections.flatMap(failures) + report.allNotes.map(\.inertLines)
        return ([paint("\(report.target.inert), seed \(report.seed)", 2), ""] + lines + [""]).joined(separator: "\n")
    }

    private func lines(of section: Section) -> [String] {
        let colour =
            ["holds": 32, "ok": 32, "broken": 31, "failed": 31, "not-checked": 2, "skipped": 2][section.status] ?? 33
        let status = paint(section.status.uppercased().padded(to: 13), colour)
        var lines = [(section.id.padded(to: 4) + section.title.padded(to: 36) + status + section.tally).trimmedAtEnd]
        lines += (section.note ?? "").split(separator: "\n").map { paint("      " + $0.inert, 2) }
        return lines + failures(in: section)
    }

    private func failures(in section: Section) -> [String] {
        var lines: [String] = []
        for (index, check) in section.detailed.enumerated() where index < detailLimit || detailLimit > 1 {
            lines.append(
                "  " + paint(check.isFailure ? "✗" : "?", check.isFailure && !check.isKnown ? 31 : 33)
                    + " \(check.id.inert)  (\(check.heading))")
            guard index < detailLimit, !check.isKnown else { continue }
            lines +=
                ["    " + check.sentence.inert]
                + check.details.map { "    " + paint($0.label.padded(to: 10), 2) + $0.text.inert }
        }
        return lines
    }
}

extension String {
    fileprivate var trimmedAtEnd: String { String(dropLast(reversed().prefix { $0 == " " }.count)) }
}
