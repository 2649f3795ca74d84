import AttestCauses
import AttestCoding
import AttestRunner

extension String {
    /// As character data, or an attribute's value, in XML or HTML.
    var markupEscaped: String {
        let entities: [Unicode.Scalar: String] = ["&": "&amp;", "<": "&lt;", ">": "&gt;", "\"": "&quot;", "'": "&#39;"]
        return inertLines.unicodeScalars.map { entities[$0] ?? String($0) }.joined()
    }
}

/// One suite for each section. A case is red exactly where it makes the run fail or lack a verdict.
enum JUnitReport {
    static func render(_ report: RunReport) -> String {
        func element(_ check: CheckResult) -> String? {
            let counts = (check.isMust || report.isStrict) && !check.isKnown
            switch check.status {
            case .pass: return nil
            case .fail: return counts ? "failure" : "skipped"
            case .crash: return counts ? "error" : "skipped"
            case .inconclusive: return check.isMust && !check.isKnown ? "error" : "skipped"
            case .skip, .unconfirmed: return "skipped"
            }
        }
        func count(_ kind: String, in elements: [String?]) -> String { "\"\(elements.count { $0 == kind })\"" }
        func totals(_ elements: [String?]) -> String {
            "tests=\"\(elements.count)\" failures=\(count("failure", in: elements)) errors=\(count("error", in: elements))"
        }
        let outline = Outline(report)
        // What decides the exit code, and is no check's result.
        let others: [(suite: String, element: String, cases: [(name: String, message: String)])] = [
            ("Baseline", "failure", report.staleEntries.map { ($0, "out of date") }),
            (
                "Guards", "error",
                report.guards.filter(\.isOwed).map { ("\($0.route) \($0.kind.rawValue)", $0.reason ?? "") }
            ),
        ]
        let extra: [String?] = others.flatMap { other in other.cases.map { _ in other.element } }
        var lines = [
            #"<?xml version="1.0" encoding="UTF-8"?>"#,
            "<testsuites name=\"attestcheck\" \(totals(report.checks.map(element) + extra)) time=\"\(JSON(report.seconds).compact.text)\">",
        ]
        lines += overview(outline)
        for section in outline.sections where !section.checks.isEmpty {
            // The schema that Jenkins checks allows `skipped` here, and not on the root.
            let elements = section.checks.map(element)
            let counts = "\(totals(elements)) skipped=\(count("skipped", in: elements))"
            lines.append("  <testsuite name=\"\(section.heading.markupEscaped)\" \(counts)>")
            for check in section.checks {
                let start = "    <testcase classname=\"\(check.rule.id)\" name=\"\(check.id.inert.markupEscaped)\""
                guard let name = element(check) else {
                    lines.append(start + "/>")
                    continue
                }
                let cause = outline.cause(of: check)
                let gist = cause?.headline ?? check.reason ?? check.sentence
                let message = "\(check.status.rawValue) (\(check.heading)): \(gist)".inert.markupEscaped
                let advice = Details(known: ["fix": cause?.fix, "again": check.again])
                let notes = check.status == .inconclusive ? report.notes : []
                let body = (text(of: check.details + advice) + notes + [check.evidence?.exchange].compactMap { $0 })
                    .joined(separator: "\n")
                lines.append(start + "><\(name) message=\"\(message)\">\(body.markupEscaped)</\(name)></testcase>")
            }
            if !section.noteLines.isEmpty { lines.append(output(section.noteLines)) }
            lines.append("  </testsuite>")
        }
        for (suite, element, cases) in others where !cases.isEmpty {
            let rows = cases.map {
                "    <testcase classname=\"\(suite.lowercased())\" name=\"\($0.name.inert.markupEscaped)\">"
                    + "<\(element) message=\"\($0.message.inert.markupEscaped)\"/></testcase>"
            }
            lines +=
                ["  <testsuite name=\"\(suite)\" \(totals(cases.map { _ in element }))>"] + rows + ["  </testsuite>"]
        }
        return (lines + ["</testsuites>", ""]).joined(separator: "\n")
    }

    /// The causes and weaknesses. They are no test cases, since each failure is counted once, as its check.
    private static func overview(_ outline: Outline) -> [String] {
        let entries =
            outline.causes.flatMap { [$0.headline] + text(of: $0.details) }
            + outline.weaknesses.flatMap { ["WEAKNESS " + $0.title] + text(of: $0.details) }
        let start = #"  <testsuite name="Causes" tests="0" failures="0" errors="0" skipped="0">"#
        return entries.isEmpty ? [] : [start, output(entries), "  </testsuite>"]
    }

    private static func text(of details: Details) -> [String] {
        details.shown.map { "\($0.label): \($0.lines.joined(separator: "\n"))" }
    }

    private static func output(_ lines: [String]) -> String {
        "    <system-out>\(lines.joined(separator: "\n").markupEscaped)</system-out>"
    }
}
