import AttestCoding
import AttestScenario

/// Holds the results of one command against the baseline's entries for that command.
package struct BaselineComparison {
    /// A suggestion takes a search of every ID, and nobody reads thousands.
    private static let suggestionLimit = 10

    private let command: Baseline.Command
    /// Every check that the command has, whether or not it was selected.
    private let ids: Set<String>
    private let racing: Set<String>
    private let isOtherCommands: (Glob) -> Bool

    /// `isOtherCommands` says whether a pattern names a check that another command, or other options, would play.
    package init(command: Baseline.Command, checks: [Check], isOtherCommands: @escaping (Glob) -> Bool) {
        self.command = command
        ids = Set(checks.map(\.id))
        racing = Set(checks.filter(\.hasRace).map(\.id))
        self.isOtherCommands = isOtherCommands
    }

    /// Marks the known results, and names the entries that are out of date.
    package func apply(_ baseline: Baseline, to report: inout RunReport) {
        let ids = report.checks.map(\.id)
        for entry in baseline.lines.compactMap(ownEntry) {
            let named = indices(of: entry, in: ids)
            if named.isEmpty, matchesNothing(entry) {
                let candidates = report.staleEntries.count < Self.suggestionLimit ? self.ids.sorted() : []
                let suggestion = InputError.nearest(to: entry.pattern.text, among: candidates)
                report.staleEntries.append(
                    "\(entry.pattern.text) matches no check" + (suggestion.map { ". Did you mean \($0)?" } ?? ""))
            }
            for index in named { apply(entry, toCheck: index, of: &report) }
        }
    }

    private func apply(_ entry: Baseline.Entry, toCheck index: Int, of report: inout RunReport) {
        let result = report.checks[index]
        if covers(entry, result) { report.checks[index].isKnown = true }
        let mended = mendedRoutes(of: entry, in: result)
        guard result.status == .pass || !mended.isEmpty else { return }
        if mayComeAndGo(entry, result.id) {
            if result.status == .pass { report.notes.append("The baseline's \(result.id) passed this time.") }
        } else if result.status == .pass {
            report.staleEntries.append("\(result.id) passes now: remove it from the baseline")
        } else {
            report.staleEntries.append("\(result.id) no longer fails on \(mended.listed()): update the baseline")
        }
    }

    /// Replaces the entries that this run has decided anew. All other lines stay.
    package func record(_ report: RunReport, in baseline: inout Baseline) {
        let ids = report.checks.map(\.id)
        var covered = Set<String>()
        baseline.lines.removeAll { line in
            guard let entry = ownEntry(line) else { return false }
            let named = indices(of: entry, in: ids).map { report.checks[$0] }
            let decided = named.filter { $0.isFailure || $0.status == .pass }
            let isStale =
                (named.isEmpty && matchesNothing(entry))
                || decided.contains { !covers(entry, $0) || !mendedRoutes(of: entry, in: $0).isEmpty }
            if !isStale { covered.formUnion(named.filter { covers(entry, $0) }.map(\.id)) }
            return isStale
        }
        for result in report.checks where !covered.contains(result.id) {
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

    /// Those that an entry names. An ID names its own check, and not also those below it.
    private func indices(of entry: Baseline.Entry, in played: [String]) -> [Int] {
        let isID = ids.contains(entry.pattern.text)
        return played.indices.filter { isID ? entry.pattern.text == played[$0] : entry.pattern.matches(played[$0]) }
    }

    /// For a result that the entry names.
    private func covers(_ entry: Baseline.Entry, _ result: CheckResult) -> Bool {
        guard entry.routes.isEmpty || result.routes.allSatisfy(entry.routes.contains) else { return false }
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
        entry.qualifier == .inconclusive || racing.contains(id)
    }
}
