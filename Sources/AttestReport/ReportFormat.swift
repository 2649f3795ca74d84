import AttestCauses
import AttestCoding
import AttestRunner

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
}

extension RunReport {
    fileprivate var json: JSON {
        let outline = Outline(self)
        func text(_ value: String?) -> JSON? { value.map { .string($0.inertLines) } }
        let findings: [JSON] = findings.map {
            [
                "id": .string($0.id), "status": .string($0.status.rawValue), "title": .string($0.finding.title),
                "note": text($0.note), "restsOn": JSON($0.restsOn.map(\.inert)),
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
                "got": text(check.evidence?.got),
                "exchange": text(check.evidence?.exchange), "again": text(check.again),
            ]
        }
        return [
            "version": JSON(Self.version), "seed": JSON(seed), "target": text(target), "seconds": JSON(seconds),
            "identifierPrefix": text(prefix),
            "exitCode": JSON(exitCode), "notes": JSON(outline.notes.map(\.inertLines)),
            "causes": .array(outline.causes.map(\.json)), "weaknesses": .array(outline.weaknesses.map(\.json)),
            "findings": .array(findings),
            "checks": .array(checks),
        ]
    }
}
