import AttestCauses
import AttestCoding
import AttestRunner

/// The report for a terminal.
package struct TextReport {
    private enum Colour: Int {
        case bold = 1
        case dim = 2
        case red = 31
        case green = 32
        case yellow = 33
    }

    /// How many lines of a list a short report shows.
    private static let listLimit = 4

    private let isColoured: Bool

    package init(isColoured: Bool) { self.isColoured = isColoured }

    package func render(_ report: RunReport) -> String {
        let outline = Outline(report)
        let hint = report.isVerbose ? "" : " --verbose lists each check, and why it was skipped."
        let grid = GuardGrid(report, isWhole: report.isVerbose)
        // The grid takes the place of the groups of rules.
        let shown = outline.sections.filter { !$0.isAbsent && (grid == nil || report.isVerbose || !$0.id.isEmpty) }
        let sections = shown.flatMap { lines(of: $0, isWhole: report.isVerbose) }
        let doubts = capped(outline.doubts.map(\.text), isWhole: report.isVerbose)
        return text(
            [[paint(outline.origin, .dim), paint(outline.result, .bold)]] + entries(of: outline) + [
                grid.map(lines) ?? [],
                sections + (doubts + [outline.absence.map { $0 + hint }].compactMap { $0 }).map { paint($0, .dim) },
                report.isVerbose ? report.checks.flatMap(lines) : [], notes(of: outline),
                outline.slowRules.map { [paint($0, .dim)] } ?? [],
            ])
    }

    /// The findings and the titles of the causes alone.
    package func renderBriefly(_ report: RunReport) -> String {
        let outline = Outline(report)
        let findings = outline.sections.filter { !$0.id.isEmpty }.flatMap { lines(of: $0, isWhole: false) }
        return text([outline.causes.map(headline), findings, [report.checks.tally]])
    }

    /// The causes and the notes alone, for a run that has no catalogue behind it.
    package func renderCauses(_ report: RunReport) -> String {
        let outline = Outline(report)
        let opening = [paint(outline.origin, .dim)] + (outline.causes.isEmpty ? [] : [paint(outline.causeTally, .bold)])
        let each = report.isVerbose ? report.checks.filter(\.isFailure).flatMap(lines) : []
        return text([opening] + entries(of: outline) + [each, outline.notes.map(\.inertLines)])
    }

    /// Blocks of lines, with an empty line between them.
    private func text(_ blocks: [[String]]) -> String {
        blocks.filter { !$0.isEmpty }.map { $0.joined(separator: "\n") + "\n" }.joined(separator: "\n")
    }

    private func paint(_ text: String, _ colour: Colour) -> String {
        isColoured ? "\u{1b}[\(colour.rawValue)m\(text.inert)\u{1b}[0m" : text.inert
    }

    private func entries(of outline: Outline) -> [[String]] {
        let weaknesses = outline.weaknesses.flatMap { weakness in
            ["\(paint("WEAKNESS", .yellow))  \(weakness.title)  " + paint("on \(weakness.routes.listed())", .dim)]
                + lines(of: [("fix", weakness.fix)])
        }
        let isWhole = outline.report.isStrict || outline.report.isVerbose
        func isMinor(_ cause: Cause) -> Bool {
            !isWhole && cause.severity == .hardening && !cause.checks.contains(where: \.isMust)
        }
        let new = outline.causes.filter { !$0.isKnown }
        let minor = new.filter(isMinor).map { headline($0, then: "attestcheck explain \($0.example.rule.id)") }
        return new.filter { !isMinor($0) }.map { [headline($0)] + lines(of: $0.details) }
            + [minor, outline.causes.filter(\.isKnown).map(headline), weaknesses]
    }

    private func lines(of grid: GuardGrid) -> [String] {
        let width = grid.rows.map(\.heading.count).max() ?? 0
        let rows = grid.rows.map { row in
            let cells = row.cells.map { cell in
                let word =
                    cell.status == .checked
                    ? paint(cell.word, .green) : paint(cell.word.uppercased(), cell.status == .broken ? .red : .yellow)
                return "\(cell.kind.rawValue) \(word)"
            }
            return "  " + row.heading.inert.padded(to: width + 3) + cells.joined(separator: "   ")
        }
        return rows + grid.remarks.map { paint("  " + $0, .dim) }
    }

    private func headline(_ cause: Cause) -> String { headline(cause, then: cause.extent) }

    private func headline(_ cause: Cause, then aside: String) -> String {
        let label = paint(
            cause.severity.rawValue.uppercased(), cause.isKnown || cause.severity == .hardening ? .yellow : .red)
        return "\(label)  \(paint(cause.title, .bold))  \(paint(aside, .dim))"
    }

    private func lines(of details: Details) -> [String] {
        details.rows.map { "  " + paint($0.label.padded(to: 10), .dim) + $0.text }
    }

    private func lines(of section: Section, isWhole: Bool) -> [String] {
        let colours: [String: Colour] = [
            "holds": .green, "ok": .green, "broken": .red, "failed": .red, "not-checked": .dim,
        ]
        let word = section.status.uppercased()
        let status = paint(section.tally.isEmpty ? word : word.padded(to: 13), colours[section.status] ?? .yellow)
        let notes = capped(section.gaps, isWhole: isWhole) + section.assumptions
        return [section.id.padded(to: 4) + section.title.padded(to: 36) + status + section.tally]
            + notes.map { paint("      " + $0, .dim) }
    }

    private func lines(of check: CheckResult) -> [String] {
        let status = paint(check.status.rawValue.padded(to: 13), check.isFailure ? .red : .dim)
        let line = "\(status)\(check.id.inert)  (\(check.heading))"
        return check.evidence == nil
            ? [line + (check.reason.map { "  " + $0.inert } ?? "")] : [line] + lines(of: check.details)
    }

    /// The last line of a list may say what to do, so it stays.
    private func capped(_ lines: [String], isWhole: Bool) -> [String] {
        guard !isWhole, lines.count > Self.listLimit + 1 else { return lines }
        return lines.prefix(Self.listLimit - 1) + ["and \(lines.count - Self.listLimit) more, which --verbose lists"]
            + lines.suffix(1)
    }

    private func notes(of outline: Outline) -> [String] { outline.notes.map { paint("! ", .yellow) + $0.inertLines } }
}
