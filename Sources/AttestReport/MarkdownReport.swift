import AttestCauses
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

    private static func block(_ details: Details) -> String {
        block(details.rows.map { $0.label.padded(to: 10) + $0.text }.joined(separator: "\n"))
    }

    static func render(_ report: RunReport) -> String {
        let outline = Outline(report)
        var lines = ["## attestcheck: \(plain(report.target))", "", "\(outline.result) Seed \(report.seed).", ""]
        for (index, cause) in outline.causes.enumerated() {
            lines += ["### \(plain(cause.headline))", "", block(cause.details)]
            let exchange = index < exchangeLimit ? cause.example.evidence?.exchange : nil
            let more = cause.checks.map(\.id).joined(separator: "\n") + (exchange.map { "\n\n" + $0 } ?? "")
            lines += ["<details><summary>\(cause.extent)</summary>", "", block(more), "</details>", ""]
        }
        lines += outline.weaknesses.flatMap { ["### WEAKNESS \(plain($0.title))", "", block($0.details)] }
        let grid = GuardGrid(report, isWhole: false)
        lines +=
            outline.notes.map(block) + (grid.map(table) ?? []) + table(of: outline.sections.filter { !$0.isAbsent })
        let remarks =
            (grid?.remarks ?? []) + outline.doubts.map(\.text) + [outline.absence, outline.slowRules].compactMap { $0 }
        return (lines + remarks.map { "- " + plain($0) } + [""]).joined(separator: "\n")
    }

    private static func table(_ grid: GuardGrid) -> [String] {
        let rows = grid.rows.map { row in
            let cells = row.cells.map { "\($0.kind.rawValue) \($0.status == .checked ? $0.word : "**\($0.word)**")" }
            return "| \(plain(row.heading)) | \(cells.joined(separator: ", ")) |"
        }
        return ["| Route | Guards |", "|---|---|"] + rows + [""]
    }

    private static func table(of sections: [Section]) -> [String] {
        let rows = sections.map { section in
            let status = ["broken", "failed"].contains(section.status) ? "**\(section.status)**" : section.status
            return "| \(section.id) | \(section.title) | \(status) | \(section.tally) |"
        }
        let notes = sections.filter { !$0.noteLines.isEmpty }.map {
            "**\($0.id)**: \($0.noteLines.map(plain).joined(separator: "; "))\n"
        }
        return ["| | Subject | Status | Checks |", "|---|---|---|---|"] + rows + [""] + notes
    }
}
