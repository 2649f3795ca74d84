import AttestCoding
import AttestRunner

/// One page that loads nothing and runs no script.
enum HTMLReport {
    private static let style = """
        :root { color-scheme: light dark; --good: #1a7f37; --bad: #cf222e; --doubt: #9a6700; --dim: #6e7781; }
        @media (prefers-color-scheme: dark) { :root { --good: #56d364; --bad: #ff7b72; --doubt: #e3b341; --dim: #9198a1; } }
        body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
        table { border-collapse: collapse; width: 100%; }
        td { padding: .3rem .6rem .3rem 0; border-bottom: 1px solid #8884; vertical-align: top; }
        td:first-child, .status { white-space: nowrap; }
        pre { background: #8881; padding: .7rem; white-space: pre-wrap; font-size: 13px; }
        article { border-left: 4px solid var(--bad); padding-left: 1rem; margin: 1.2rem 0; }
        article.inconclusive, .note { border-left: 4px solid var(--doubt); }
        h3 { margin: 0; font-size: 1rem; } p { margin: .3rem 0; } summary { cursor: pointer; }
        dl { display: grid; grid-template-columns: 5.5rem 1fr; margin: .3rem 0; } dd { margin: 0; } dt, small { color: var(--dim); }
        .status { font-weight: 600; color: var(--doubt); }
        .status.holds, .status.ok, .status.pass { color: var(--good); }
        .status.broken, .status.failed, .status.fail, .status.crash { color: var(--bad); }
        .status.not-checked, .status.skipped, .status.skip { color: var(--dim); }
        """

    static func render(_ report: RunReport) -> String {
        func status(_ word: String) -> String { "<span class=\"status \(word)\">\(word)</span>" }
        let sections = Array(report.sections.enumerated())
        var lines = [
            "<!doctype html>",
            "<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">",
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">",
            "<title>attestcheck report</title><style>\(style)</style>", "<h1>attestcheck report</h1>",
            "<p><code>\(report.target.markupEscaped)</code>, seed \(report.seed)</p><p><strong>\(report.closingLine.markupEscaped)</strong></p>",
        ]
        lines += report.allNotes.map { "<pre class=\"note\">\($0.markupEscaped)</pre>" }
        lines +=
            ["<table>"]
            + sections.map { index, section in
                let title =
                    section.checks.isEmpty
                    ? section.title.markupEscaped : "<a href=\"#s\(index)\">\(section.title.markupEscaped)</a>"
                let note = (section.note ?? "").split(separator: "\n").map {
                    "<br><small>\(String($0).markupEscaped)</small>"
                }.joined()
                return
                    "<tr><td>\(section.id)</td><td>\(title)\(note)</td><td>\(status(section.status))</td><td>\(section.tally)</td></tr>"
            } + ["</table>"]
        for (index, section) in sections where !section.checks.isEmpty {
            lines.append(
                "<h2 id=\"s\(index)\">\(section.id) \(section.title.markupEscaped) \(status(section.status))</h2>")
            for check in section.detailed {
                lines.append(
                    "<article class=\"\(check.status.rawValue)\"><h3><code>\(check.id.markupEscaped)</code> <small>\(check.heading)</small></h3><p>\(check.sentence.markupEscaped)</p><dl>"
                )
                lines += check.details.map { "<dt>\($0.label)</dt><dd>\($0.text.inert.markupEscaped)</dd>" } + ["</dl>"]
                lines.append(
                    (check.evidence?.exchange.map {
                        "<details><summary>The exchange</summary><pre>\($0.markupEscaped)</pre></details>"
                    } ?? "") + "</article>")
            }
            lines +=
                ["<details><summary>All checks: \(section.tally)</summary><table>"]
                + section.checks.map { check in
                    let reason = check.reason.map { "<br><small>\($0.markupEscaped)</small>" } ?? ""
                    return
                        "<tr><td>\(status(check.status.rawValue))</td><td><code>\(check.id.markupEscaped)</code> <small>\(check.rule.id)</small><br>\(check.sentence.markupEscaped)\(reason)</td></tr>"
                } + ["</table></details>"]
        }
        return (lines + ["</html>", ""]).joined(separator: "\n")
    }
}
