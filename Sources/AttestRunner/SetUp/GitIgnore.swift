import AttestCoding
import AttestSystem

/// A folder's `.gitignore`, which may be the user's. Lines are only added to it.
struct GitIgnore {
    private let file: OutputFile

    init(in folder: String) { file = OutputFile(folder + "/.gitignore", kind: ".gitignore") { _ in true } }

    /// Returns whether the file was changed.
    @discardableResult
    func add(_ patterns: [String]) throws -> Bool {
        let content = Files.exists(file.path) ? try Files.read(file.path) : []
        let lines = content.split(separator: 10).map(\.text.trimmed)
        let missing = lines.contains("*") ? [] : patterns.filter { !lines.contains($0) }
        guard !missing.isEmpty else { return false }
        let lineEnd = content.last.map { $0 == 10 ? "" : "\n" } ?? ""
        try file.write(content + (lineEnd + missing.map { $0 + "\n" }.joined()).bytes)
        return true
    }
}
