import AttestCauses
import AttestCoding
import AttestRunner
import AttestSystem

package enum ReportFormat: String, CaseIterable, Sendable {
    case text, json, junit, markdown, html

    package func render(_ report: RunReport) -> Bytes {
        switch self {
        case .text: TextReport(isColoured: false).render(report).bytes
        case .json: report.json.pretty
        case .junit: JUnitReport.render(report).bytes
        case .markdown: MarkdownReport.render(report).bytes
        case .html: HTMLReport.render(report).bytes
        }
    }

    /// A report may take the place of an earlier one, in any format and of any command.
    package static func file(at path: String) -> OutputFile {
        OutputFile(path, kind: "report") { content in allCases.contains { $0.recognises(content) } }
    }

    private func recognises(_ content: Bytes) -> Bool {
        let lines = content.prefix(64 << 10).split(separator: 10).prefix(4).map(\.text)
        switch self {
        case .text:
            let opening = lines.prefix(2).joined(separator: "\n")
            return opening.contains(#/, seed \d+(, identifiers start with \w+)?\r?\n| in \d+\.\d s\. Exit \d+: /#)
        case .json:
            let json = try? JSON(parsing: content)
            return ["version", "seed", "exitCode", "notes"].allSatisfy { json?[$0] != nil }
        case .junit: return lines.contains { $0.hasPrefix(#"<testsuites name="attestcheck""#) }
        case .markdown: return lines.first?.hasPrefix("## attestcheck: ") == true
        case .html: return lines.contains { $0.hasPrefix("<title>attestcheck report</title>") }
        }
    }
}

extension RunReport {
    fileprivate var json: JSON {
        let outline = Outline(self)
        func text(_ value: String?) -> JSON? { value.map { .string($0.inertLines) } }
        let findings: [JSON] = findings.map {
            [
                "id": .string($0.id), "status": .string($0.status.rawValue), "title": .string($0.finding.title),
                "note": text($0.note), "restsOn": JSON($0.allRestsOn.map(\.inert)),
            ]
        }
        let checks: [JSON] = checks.map { check in
            [
                "id": .string(check.id), "rule": .string(check.rule.id), "level": .string(check.rule.level.rawValue),
                "status": .string(check.status.rawValue),
                "sentence": text(check.sentence), "reason": text(check.reason),
                "routes": check.routes.isEmpty ? nil : JSON(check.routes),
                "baselined": check.isKnown ? .bool(true) : nil,
                "sent": text(check.evidence?.sent), "expected": text(check.evidence?.expected),
                "got": text(check.evidence?.got), "output": text(check.evidence?.output),
                "exchange": text(check.evidence?.exchange), "again": text(check.again),
            ]
        }
        return [
            "version": JSON(Self.version), "seed": JSON(seed), "target": text(target), "seconds": JSON(seconds),
            "identifierPrefix": text(prefix),
            "exitCode": JSON(exitCode), "notes": JSON(outline.notes.map(\.inertLines)),
            "causes": .array(outline.causes.map(\.json)), "weaknesses": .array(outline.weaknesses.map(\.json)),
            "guards": .array(guards.map(\.json)), "findings": .array(findings),
            "checks": .array(checks),
        ]
    }
}
