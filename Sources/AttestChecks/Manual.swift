import AttestCoding
import AttestFaults
import AttestMint
import AttestRules
import AttestRunner
import AttestScenario

/// Prose that is made from the declarations, so that it cannot drift from them.
package enum Manual {
    private static var checks: [Check] { Catalogue.checks + PinningCase.all.map(\.check) }

    package static func explanation(of id: String) throws -> String {
        if let finding = Finding(id: id) {
            let rules = finding.coreRules.map { row($0.id, $0.text.demand) }
            return
                (["\(finding.id)  \(finding.title)", "", finding.summary]
                + (rules.isEmpty ? [] : ["", "The checks of these rules decide it:"] + rules)).joined(separator: "\n")
        }
        if let rule = Rule(id: id) {
            return (rows(for: rule) + [row("checks", checks.filter { $0.rule == rule }.map(\.id))]).joined(
                separator: "\n")
        }
        if let fault = Fault.allCases.first(where: { $0.name == id }) {
            let catchers =
                fault.isFuzzOnly ? ["the fuzzer alone"] : checks.filter { $0.faults.contains(fault) }.map(\.id)
            return ([fault.name, fault.summary, ""] + rows(for: fault.rule) + [row("caught by", catchers)]).joined(
                separator: "\n")
        }
        // A fuzzer's signature names its rule first.
        if id.hasPrefix(Baseline.fuzzPrefix),
            let rule = Rule(id: id.dropFirst(Baseline.fuzzPrefix.count).cut(at: "/").head)
        {
            return try explanation(of: rule.id)
        }
        let name = id.cut(at: "=").head
        if let entry = (Deviation.listing + Change.listing).first(where: { $0.name == name.cut(at: ":").head }) {
            return row("deviation", "\(name): \(entry.summary)")
        }
        guard let check = (checks + [.survival]).first(where: { $0.id == Check.id(ofVector: id) }) else {
            throw InputError.unknown(
                "check, rule, finding, fault or deviation", id,
                among: checks.map(\.id) + Rule.allCases.map(\.id) + Finding.allCases.map(\.id)
                    + Fault.allCases.map(\.name))
        }
        let steps =
            check.steps.prefix(30).map { step in
                let expectation = step.expectation.map {
                    $0.verdict.rawValue
                        + ($0.delivery.map {
                            ", reaching \($0.installs.isEmpty ? "nobody" : $0.installs.joined(separator: " and "))"
                        } ?? "")
                }
                return step.summary.shortened(to: 150).inert
                    + (step.action == .send ? "" : expectation.map { "  → " + $0 } ?? "")
            } + (check.steps.count > 30 ? ["and \(check.steps.count - 30) more steps"] : [])
        let faults = check.faults.map { "\($0.name): \($0.summary)" }
        return
            ([check.id, check.sentence, ""] + rows(for: check.rule)
            + (steps.isEmpty ? [] : [row("sends", steps), row("detects", faults)])).joined(separator: "\n")
    }

    private static func row(_ label: String, _ lines: [String]) -> String {
        row(label, lines.joined(separator: "\n" + "".padded(to: 11)))
    }
    private static func row(_ label: String, _ text: String) -> String { label.padded(to: 11) + text }

    private static func rows(for rule: Rule) -> [String] {
        let finding = rule.finding.map { ", decides \($0.id)" } ?? ""
        return [
            row("rule", "\(rule.id) (\(rule.level)\(finding)). \(rule.text.demand)"), row("why", rule.text.why),
            row("fix", rule.text.fix),
        ] + [rule.convention].compactMap { $0.map { row("convention", $0) } }
    }

    /// `docs/catalogue.md`.
    package static var cataloguePage: String {
        var lines = [
            "# Rules and checks", "",
            "Every rule of the [protocol](protocol.md), with the checks that cite it. `attestcheck list --markdown` writes this page from the",
            "declarations; `attestcheck explain ID` adds what a check sends and how to fix a failure.", "",
            "There are \(Catalogue.checks.count) checks of servers and \(PinningCase.all.count) of pinning clients. *Detects* names the faults of the reference server, of",
            "\(Fault.allCases.count { !$0.isFuzzOnly }), under which `attestcheck selftest` proves that the check fails.",
        ]
        for rule in Rule.allCases {
            lines += [
                "", "## \(rule.id)", "",
                "**\(rule.level)**\(rule.finding.map { ", decides \($0.id)" } ?? ""). \(rule.text.demand)"
                    + (rule.convention.map { " *[Convention](protocol.md#conventions):* " + $0 } ?? ""), "",
                "| Check | What must hold | Detects |", "|---|---|---|",
            ]
            lines += checks.filter { $0.rule == rule }.map { check in
                let sentence = check.sentence.split(separator: "|").joined(separator: "\\|")
                return
                    "| `\(check.id)`\(check.isSlow ? " (slow)" : "") | \(sentence) | \(check.faults.map { "`\($0.name)`" }.joined(separator: ", ")) |"
            }
        }
        return lines.joined(separator: "\n")
    }
}
