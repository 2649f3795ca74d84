import AttestCoding
import AttestCrypto
import AttestRules
import AttestScenario
import AttestSystem

/// A corpus entry or a reproducer. The model supplies its expectations when it is played.
package struct ScenarioFile: Sendable {
    package static let version = 1

    package let steps: [Step]
    /// For a reproducer: the failure that it showed.
    package var signature: String?
    package var rule: Rule?
    /// False for a failure that was seen once, and did not come again.
    package var isReproducible = true

    init(_ steps: [Step]) { self.steps = steps }

    package init(_ document: Document) throws {
        try document.requireVersion(Self.version)
        steps = try Step.list(document.required("steps"))
        (signature, rule) = (
            try document["signature"]?.string(), try document["rule"].flatMap { Rule(id: try $0.string()) }
        )
        isReproducible = try document["reproduced"]?.bool() ?? true
    }

    func json(evidence: JSON? = nil) -> JSON {
        [
            "version": JSON(Self.version), "signature": signature.map(JSON.string), "rule": rule.map { .string($0.id) },
            "reproduced": signature == nil ? nil : .bool(isReproducible), "seen": evidence,
            "steps": .array(steps.map(\.json)),
        ]
    }

    /// Names a file for its steps, so that shards and nights can share a folder.
    var digest: String { String(sha256(JSON.array(steps.map(\.json)).compact).hex.prefix(12)) }
}

/// A folder of scenario files.
struct CorpusFolder: Sendable {
    let path: String

    /// A damaged file is renamed and reported. One from a later release is left where it is.
    func load(report: (String) -> Void) throws -> [[Step]] {
        try Files.makeFolder(path)
        return Files.list(path, suffix: ".json").compactMap { file in
            var isNewer = false
            do {
                let document = try Files.document(file)
                isNewer = document.json["version"]?.int ?? 0 > ScenarioFile.version
                return try ScenarioFile(document).steps
            } catch {
                let aside = isNewer ? nil : Files.moveAside(file, suffix: ".damaged")
                report("\(error). " + (aside.map { "It was moved to \($0)." } ?? "It was left out."))
                return nil
            }
        }
    }

    func add(_ steps: [Step]) throws {
        let file = ScenarioFile(steps)
        // One step to a line keeps a corpus small, and its differences readable.
        let lines = steps.map { "  " + $0.json.compact.text }.joined(separator: ",\n")
        try Files.write(
            "{\"version\": \(ScenarioFile.version), \"steps\": [\n\(lines)\n]}\n".bytes,
            to: "\(path)/\(file.digest).json")
    }
}
