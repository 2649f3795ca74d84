import AttestCoding
import AttestScenario
import AttestSystem

/// Failures that are known: one check ID, glob or fuzz signature to a line, with `#` comments.
package struct Baseline: Sendable {
    private static let header = "# attestcheck baseline, version "
    package static let version = 1
    /// Starts the entries that are the fuzzer's, so that one file serves `run` and `fuzz`.
    package static let fuzzPrefix = "fuzz/"

    package private(set) var entries: [Glob] = []

    package init() {}

    package init(path: String) throws {
        let lines = try Files.read(path).withoutByteOrderMark.split(omittingEmptySubsequences: true) {
            $0 == 10 || $0 == 13
        }.map(\.text.trimmed)
        if let first = lines.first, first.hasPrefix(Self.header), let version = Int(first.dropFirst(Self.header.count)),
            version > Self.version
        {
            throw InputError(
                "\(path): this is format version \(version), and this attestcheck reads up to \(Self.version): upgrade it"
            )
        }
        entries = lines.map { $0.cut(at: "#").head.trimmed }.filter { !$0.isEmpty }.map(Glob.init)
    }

    package func lists(_ id: String) -> Bool { entries.contains { $0.matches(id) } }

    /// Marks the known failures. A listed check that passes, and an entry that matches no check, are out of date.
    package func apply(to report: inout RunReport, knownIDs: [String]) {
        for index in report.checks.indices where report.checks[index].isFailure {
            report.checks[index].isKnown = lists(report.checks[index].id)
        }
        for entry in entries where !entry.text.hasPrefix(Self.fuzzPrefix) {
            if !knownIDs.contains(where: entry.matches) {
                report.staleEntries.append(
                    "\(entry.text) matches no check"
                        + (InputError.nearest(to: entry.text, among: knownIDs).map { ". Did you mean \($0)?" } ?? ""))
            }
            report.staleEntries += report.checks.filter { $0.status == .pass && entry.matches($0.id) }.map {
                "\($0.id) passes now: remove it from the baseline"
            }
        }
    }

    /// Writes the failures to a file. The lines that are already there stay, comments and all, unless `isSettled` says
    /// that their entry has been decided anew.
    package static func write(_ failures: [(id: String, note: String)], to path: String, isSettled: (Glob) -> Bool)
        throws
    {
        let old =
            Files.exists(path)
            ? try Files.read(path).withoutByteOrderMark.split { $0 == 10 || $0 == 13 }.map(\.text) : []
        func entry(_ line: String) -> Glob { Glob(line.cut(at: "#").head.trimmed) }
        let kept = old.filter { !$0.hasPrefix(header) && (entry($0).text.isEmpty || !isSettled(entry($0))) }
        let added = failures.filter { failure in !kept.contains { entry($0).matches(failure.id) } }.map {
            "\($0.id)  # \($0.note.inert)"
        }
        try Files.write(([header + String(version)] + kept + added).map { $0 + "\n" }.joined().bytes, to: path)
    }
}
