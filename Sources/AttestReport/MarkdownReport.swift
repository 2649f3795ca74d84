import AttestCoding
import AttestRunner

/// For a CI job's summary. Outside text appears only in code blocks, or with all its punctuation escaped.
enum MarkdownReport {
    /// GitHub drops a summary of over 1 MiB.
    private static let exchangeLimit = 40

    private static func plain(_ text: String) -> String {
        text.inert.unicodeScalars.map {
            $0.isASCII && UInt8($0.value).isOne(of: "\\`*_[]<>&|~#!$@:") ? "&#\($0.value);" : String($0)
        }.joined()
    }

    private static func block(_ text: String) -> String {
        let longest = text.utf8.split { $0 != 96 }.map(\.count).max() ?? 0
        let fence = String(repeating: "`", count: max(3, longest + 1))
        return "\(fence)text\n\(text.inertLines)\n\(fence)\n"
    }

    static func render(_ report: RunReport) -> String {
        var lines = ["## attestcheck: \(plain(report.target))", "", "\(report.closingLine) Seed \(report.seed).", ""]
        lines += report.allNotes.map(block)
        lines += ["| | Subject | Status | Checks |", "|---|---|---|---|"]
        lines +=
            report.sections.map {
                "| \($0.id) | \($0.title) | \(["broken", "failed"].contains($0.status) ? "**\($0.status)**" : $0.status) | \($0.tally) |"
            } + [""]
        lines += report.sections.compactMap { section in
            section.note.map {
                "**\(section.id)**: " + $0.split(separator: "\n").map { plain(String($0)) }.joined(separator: "; ")
                    + "\n"
            }
        }
        for (index, check) in report.sections.flatMap(\.detailed).enumerated() {
            lines += [
                "### \(plain(check.id)) (\(check.heading))", "", plain(check.sentence), "",
                block(check.details.map { $0.label.padded(to: 10) + $0.text.inert }.joined(separator: "\n")),
            ]
            if let exchange = check.evidence?.exchange, index < exchangeLimit {
                lines += ["<details><summary>The exchange</summary>", "", block(exchange), "</details>", ""]
            }
        }
        return (lines + report.remarks.map { "- \($0.ids.count) \(plain($0.text))" } + [""]).joined(separator: "\n")
    }
}
