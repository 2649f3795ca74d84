import AttestCauses
import AttestCoding
import AttestRunner

/// One page that loads nothing and runs no script.
enum HTMLReport {
    private static let style = """
        :root { color-scheme: light dark; --good: #1a7f37; --bad: #cf222e; --doubt: #9a6700; --dim: #656d76; }
        @media (prefers-color-scheme: dark) { :root { --good: #56d364; --bad: #ff7b72; --doubt: #e3b341; --dim: #9198a1; } }
        body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
        table { border-collapse: collapse; width: 100%; }
        td, th { padding: .3rem .8rem .3rem 0; border-bottom: 1px solid #8884; vertical-align: top; text-align: left; }
        td:first-child, .status, .grid th { white-space: nowrap; }
        .grid { overflow-x: auto; }
        .grid tr > :first-child { position: sticky; left: 0; background: Canvas; }
        .grid tr:has(.broken) th { color: var(--bad); }
        pre { background: #8881; padding: .7rem; white-space: pre-wrap; font-size: 13px; }
        article, .note { border-left: 4px solid var(--bad); padding-left: 1rem; margin: 1.2rem 0; }
        article.hardening, article.weakness, .note { border-color: var(--doubt); }
        h3 { margin: 0; font-size: 1rem; } p { margin: .3rem 0; } summary { cursor: pointer; }
        dl { display: grid; grid-template-columns: 5.5rem 1fr; margin: .3rem 0; } dd { margin: 0; white-space: pre-wrap; }
        dt, small { color: var(--dim); font-weight: 400; }
        h3 .status { text-transform: uppercase; }
        .status { font-weight: 600; color: var(--doubt); }
        .status:is(.holds, .ok, .pass) { color: var(--good); }
        .status:is(.broken, .failed, .fail, .crash, .bypass, .lockout, .delivery) { color: var(--bad); }
        .status:is(.not-checked, .skipped, .skip) { color: var(--dim); }
        @media (max-width: 32rem) { dl { display: block; } }
        """

    static func render(_ report: RunReport) -> String {
        let outline = Outline(report)
        let head = [
            "<!doctype html>",
            "<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">",
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">",
            "<title>attestcheck report</title><style>\(style)</style>", "<h1>attestcheck report</h1>",
            "<p><small>\(outline.origin.markupEscaped)</small></p>",
            "<p><strong>\(outline.result.markupEscaped)</strong></p>",
        ]
        let parts = [
            head, outline.causes.flatMap(entry), outline.weaknesses.flatMap(entry),
            outline.notes.map { "<pre class=\"note\">\($0.markupEscaped)</pre>" },
            GuardGrid(report, isWhole: true).map(table) ?? [],
            summary(outline), outline.sections.filter { !$0.checks.isEmpty }.flatMap(listing), ["</html>", ""],
        ]
        return parts.joined().joined(separator: "\n")
    }

    private static func status(_ word: String) -> String { "<span class=\"status \(word)\">\(word)</span>" }

    private static func small(_ lines: [String]) -> String {
        lines.map { "<br><small>\($0.inert.markupEscaped)</small>" }.joined()
    }

    private static func list(_ details: Details) -> String {
        "<dl>\(details.shown.map { "<dt>\($0.label)</dt><dd>\($0.lines.joined(separator: "\n").markupEscaped)</dd>" }.joined())</dl>"
    }

    private static func exchange(of check: CheckResult) -> String {
        folded("The exchange", check.evidence?.exchange)
    }

    private static func folded(_ heading: String, _ text: String?) -> String {
        text.map { "<details><summary>\(heading)</summary><pre>\($0.markupEscaped)</pre></details>" } ?? ""
    }

    private static func entry(_ cause: Cause) -> [String] {
        let severity = cause.severity.rawValue
        let checks = cause.checks.map { "<code>\($0.id.markupEscaped)</code>" }.joined(separator: "<br>")
        return [
            "<article class=\"\(severity)\"><h3>\(status(severity)) \(cause.title.markupEscaped)</h3>",
            list(cause.details), exchange(of: cause.example), folded("As a curl command", cause.example.evidence?.curl),
            "<details><summary>\(cause.extent)</summary>\(checks)</details></article>",
        ]
    }

    private static func entry(_ weakness: Weakness) -> [String] {
        [
            "<article class=\"weakness\"><h3>\(status("weakness")) \(weakness.title.markupEscaped)</h3>",
            list(weakness.details), "</article>",
        ]
    }

    private static func table(_ grid: GuardGrid) -> [String] {
        let heads = (["route"] + grid.columns.map(\.rawValue)).map { "<th scope=\"col\">\($0)</th>" }
        let rows = grid.rows.map { row in
            let cells = grid.columns.map { kind in
                "<td>\(row.cells.first { $0.kind == kind }.map { status($0.word) } ?? "<small>–</small>")</td>"
            }
            return "<tr><th scope=\"row\">\(row.heading.markupEscaped)</th>\(cells.joined())</tr>"
        }
        let remarks = ["A dash is a guard that the route does not have."] + grid.remarks
        return ["<h2>Routes and their guards</h2><div class=\"grid\"><table><tr>\(heads.joined())</tr>"] + rows
            + ["</table></div>"] + remarks.map { "<p><small>\($0.inert.markupEscaped)</small></p>" }
    }

    private static func summary(_ outline: Outline) -> [String] {
        let rows = outline.sections.filter { !$0.isAbsent }.map { section in
            "<tr><td>\(section.id)</td><td>\(section.title)\(small(section.noteLines))</td>"
                + "<td>\(status(section.status))\(small([section.tally]))</td></tr>"
        }
        let remarks = outline.doubts.map(\.text) + [outline.absence, outline.slowRules].compactMap { $0 }
        return ["<h2>What was checked</h2><table>"] + rows + ["</table>"]
            + remarks.map { "<p><small>\($0.inert.markupEscaped)</small></p>" } + ["<h2>Each check</h2>"]
    }

    private static func listing(_ section: Section) -> [String] {
        let rows = section.checks.map { check in
            let seen =
                check.evidence == nil
                ? small([check.reason].compactMap { $0 }) : list(check.details) + exchange(of: check)
            return "<tr><td>\(status(check.status.rawValue))</td><td><code>\(check.id.markupEscaped)</code> "
                + "<small>\(check.heading)</small><br>\(check.sentence.markupEscaped)\(seen)</td></tr>"
        }
        return ["<details><summary>\(section.heading): \(section.checks.tally)</summary><table>"] + rows
            + ["</table></details>"]
    }
}
