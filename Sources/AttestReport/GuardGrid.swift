import AttestCoding
import AttestRunner

/// The requests of a profile against their guards.
struct GuardGrid {
    struct Row {
        var routes: [String]
        let cells: [GuardResult]

        var heading: String { routes.listed(atMost: 3) }

        fileprivate var summary: [String] { cells.map { $0.kind.rawValue + $0.word } }
    }

    /// Past this many, the routes that came out alike share a row.
    private static let rowLimit = 6

    private(set) var rows: [Row] = []
    let columns: [GuardKind]
    /// Why guards are unchecked, each reason once.
    let remarks: [String]

    /// Nil if the report accounts for no guard.
    init?(_ report: RunReport, isWhole: Bool) {
        let guards = report.guards
        guard !guards.isEmpty else { return nil }
        let routes = report.routes.filter { name in guards.contains { $0.route == name } }
        for name in routes {
            let row = Row(routes: [name], cells: guards.filter { $0.route == name })
            let twin = isWhole || routes.count <= Self.rowLimit ? nil : rows.firstIndex { $0.summary == row.summary }
            if let twin { rows[twin].routes.append(name) } else { rows.append(row) }
        }
        columns = GuardKind.allCases.filter { kind in guards.contains { $0.kind == kind } }
        let unchecked = Dictionary(grouping: guards.filter { $0.reason != nil }) { $0.reason ?? "" }
        remarks = unchecked.map { reason, guards in
            "Unchecked on \(Set(guards.map(\.route)).sorted().listed()): \(reason)"
        }.sorted()
    }
}

extension GuardResult {
    var word: String { status == .checked ? "ok" : status.rawValue }
}
