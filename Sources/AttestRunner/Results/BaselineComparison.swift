import AttestCoding
import AttestScenario

/// Holds the results of one command against the baseline's entries for that command.
package struct BaselineComparison {
    private let command: Baseline.Command
    /// Every check that the command has, whether or not it was selected.
    private let checks: [Check]
    private let ids: Set<String>
    private let isOtherCommands: (Glob) -> Bool

    /// `isOtherCommands` says whether a pattern names a check that another command, or other options, would play.
    package init(command: Baseline.Command, checks: [Check], isOtherCommands: @escaping (Glob) -> Bool) {
        self.command = command
        self.checks = checks
        self.ids = Set(checks.map(\.id))
        self.isOtherCommands = isOtherCommands
    }

    /// Marks the known results, and names the entries that are out of date.
    package func apply(_ baseline: Baseline, to report: inout RunReport) {
        let entries = baseline.lines.compactMap(ownEntry)
        for (index, result) in report.checks.enumerated() {
            report.checks[index].isKnown = entries.contains { covers($0, result) }
        }
        for entry in entries {
            if matchesNothing(entry) {
                let suggestion = InputError.nearest(to: entry.pattern.text, among: checks.map(\.id))
                report.staleEntries.append(
                    "\(entry.pattern.text) matches no check" + (suggestion.map { ". Did you mean \($0)?" } ?? ""))
            }
            for result in report.checks where result.status == .pass && names(entry, result.id) {
                if mayComeAndGo(entry, result.id) {
                    report.notes.append("The baseline's \(result.id) passed this time.")
                } else {
                    report.staleEntries.append("\(result.id) passes now: remove it from the baseline")
                }
            }
            for result in report.checks where names(entry, result.id) && !mayComeAndGo(entry, result.id) {
                guard case let mended = mendedRoutes(of: entry, in: result), !mended.isEmpty else { continue }
                report.staleEntries.append("\(result.id) no longer fails on \(mended.listed()): update the baseline")
            }
        }
    }

    /// Replaces the entries that this run has decided anew. All other lines stay.
    package func record(_ report: RunReport, in baseline: inout Baseline) {
        baseline.lines.removeAll { line in
            guard let entry = ownEntry(line) else { return false }
            let decided = report.checks.filter { names(entry, $0.id) && ($0.isFailure || $0.status == .pass) }
            return matchesNothing(entry)
                || decided.contains { !covers(entry, $0) || !mendedRoutes(of: entry, in: $0).isEmpty }
        }
        let kept = baseline.lines.compactMap(ownEntry)
        for result in report.checks where !kept.contains(where: { covers($0, result) }) {
            guard result.isFailure || result.status == .inconclusive else { continue }
            let qualifier = Baseline.Entry.Qualifier(rawValue: result.status.rawValue)
            baseline.add(
                Baseline.Entry(result.id, qualifier, on: result.isPerRoute ? result.routes : []),
                note: "\(result.rule.id): \(result.sentence)", for: command)
        }
    }

    private func ownEntry(_ line: Baseline.Line) -> Baseline.Entry? {
        (line.command ?? command) == command && line.entry?.isFuzzers == false ? line.entry : nil
    }

    /// An ID names its own check, and not also those below it.
    private func names(_ entry: Baseline.Entry, _ id: String) -> Bool {
        ids.contains(entry.pattern.text) ? entry.pattern.text == id : entry.pattern.matches(id)
    }

    private func covers(_ entry: Baseline.Entry, _ result: CheckResult) -> Bool {
        guard names(entry, result.id), entry.routes.isEmpty || result.routes.allSatisfy(entry.routes.contains) else {
            return false
        }
        return switch entry.qualifier {
        case .crash: result.status == .crash
        case .inconclusive: result.status == .inconclusive
        case nil: result.isFailure
        }
    }

    /// The entry's routes on which a check that still fails has stopped failing.
    private func mendedRoutes(of entry: Baseline.Entry, in result: CheckResult) -> [String] {
        result.isFailure ? entry.routes.filter { result.sites[$0, default: .pass] == .pass } : []
    }

    private func matchesNothing(_ entry: Baseline.Entry) -> Bool {
        !ids.contains(where: entry.pattern.matches) && !isOtherCommands(entry.pattern)
    }

    /// One pass does not show that a race is mended, or that what left a check inconclusive is gone.
    private func mayComeAndGo(_ entry: Baseline.Entry, _ id: String) -> Bool {
        entry.qualifier == .inconclusive || checks.contains { $0.id == id && $0.hasRace }
    }
}
