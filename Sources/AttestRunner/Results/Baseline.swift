import AttestCoding
import AttestScenario
import AttestSystem

/// A file of known failures: one check ID, glob or fuzz signature to a line, with `#` comments.
///
/// A heading such as `[harness]` gives the entries below it to one command, since `run` and `harness` share IDs.
/// Entries above the first heading, which is all of a version 1 file, are for any command that has their check.
package struct Baseline: Sendable {
    package enum Command: String, CaseIterable, Sendable {
        case run, replay, harness, pinning, fuzz
    }

    package struct Entry: Sendable {
        /// A word after the pattern, which limits the entry to that status. Without one it is for any failure.
        package enum Qualifier: String, Sendable {
            case crash, inconclusive
        }

        package let pattern: Glob
        let qualifier: Qualifier?
        /// After the word `on`: the routes that the entry is limited to. Without any it is for all.
        let routes: [String]

        package init(_ pattern: String, _ qualifier: Qualifier? = nil, on routes: [String] = []) {
            self.pattern = Glob(pattern)
            self.qualifier = qualifier
            self.routes = routes
        }

        var text: String {
            let limit = routes.isEmpty ? nil : "on " + routes.joined(separator: ",")
            return [pattern.text, qualifier?.rawValue, limit].compactMap { $0 }.joined(separator: " ")
        }

        var isFuzzers: Bool { pattern.text.hasPrefix(Baseline.fuzzPrefix) }
    }

    struct Line: Sendable {
        let text: String
        /// The command of the heading above it.
        let command: Command?
        /// Nil for a comment, a heading or an empty line.
        let entry: Entry?
    }

    private static let header = "# attestcheck baseline, version "
    package static let version = 2
    /// Starts each of the fuzzer's signatures.
    package static let fuzzPrefix = "fuzz/"

    var lines: [Line] = []

    package init() {}

    package init(path: String) throws { try self.init(Files.read(path), file: path) }

    private init(_ content: Bytes, file path: String) throws {
        var command: Command?
        for text in content.withoutByteOrderMark.text.split(whereSeparator: \.isNewline).map(\.trimmed) {
            if text.hasPrefix(Self.header) {
                let version = Int(text.dropFirst(Self.header.count)).map { JSON($0) }
                try Document(["version": version], file: path).requireVersion(Self.version)
                continue
            }
            let content = text.cut(at: "#").head.trimmed
            let heading = Command.allCases.first { content == "[\($0)]" }
            command = heading ?? command
            lines.append(Line(text: text, command: command, entry: heading == nil ? Self.entry(content) : nil))
        }
    }

    private static func entry(_ content: String) -> Entry? {
        var words = content.split(separator: " ", omittingEmptySubsequences: false).map(String.init)
        var routes: [String] = []
        if words.count > 2, words[words.count - 2] == "on" {
            routes = words.removeLast().split(separator: ",").map(String.init)
            words.removeLast()
        }
        let qualifier = words.count > 1 ? Entry.Qualifier(rawValue: words[words.count - 1]) : nil
        let pattern = words.dropLast(qualifier == nil ? 0 : 1).joined(separator: " ").trimmed
        return pattern.isEmpty ? nil : Entry(pattern, qualifier, on: routes)
    }

    /// The file of `--write-baseline`. One without a header is ours if it lists checks and nothing else.
    /// `isKnown` says whether a pattern names a check of any command.
    package static func file(at path: String, isKnown: @escaping @Sendable (Glob) -> Bool) -> OutputFile {
        OutputFile(path, kind: "baseline") { content in
            if content.split(separator: 10).contains(where: { $0.starts(with: header.utf8) }) { return true }
            let entries = (try? Baseline(content, file: path))?.lines.compactMap(\.entry)
            return entries?.allSatisfy { $0.isFuzzers || isKnown($0.pattern) } == true
        }
    }

    package var fuzzSignatures: [Glob] { lines.compactMap(\.entry).filter(\.isFuzzers).map(\.pattern) }

    /// Adds an entry at the end of a command's own.
    package mutating func add(_ entry: Entry, note: String, for command: Command) {
        if !lines.contains(where: { $0.command == command }) {
            lines.append(Line(text: "[\(command)]", command: command, entry: nil))
        }
        let end = lines.lastIndex { $0.command == command }.map { $0 + 1 } ?? lines.count
        lines.insert(Line(text: "\(entry.text)  # \(note.inert)", command: command, entry: entry), at: end)
    }

    package var text: String { ([Self.header + String(Self.version)] + lines.map(\.text)).map { $0 + "\n" }.joined() }
}
