import AttestCoding
import AttestCrypto
import AttestRules
import AttestScenario
import AttestSystem

/// A corpus entry or a reproducer. The model supplies its expectations when it is played.
package struct ScenarioFile: Sendable {
    package static let version = 1
    static let digestLength = 12

    package let steps: [Step]
    /// For a reproducer: the failure that it showed.
    package var signature: String?
    package var rule: Rule?
    /// False for a failure that was seen once, and did not come again.
    package var isReproducible = true

    init(_ steps: [Step]) { self.steps = steps }

    package init(_ document: Document) throws {
        try document.requireVersion(Self.version)
        try document.allow(["version", "signature", "rule", "reproduced", "seen", "steps"])
        steps = try Step.list(document.required("steps"))
        signature = try document["signature"]?.string()
        rule = try document["rule"].map { given in
            guard let rule = Rule(id: try given.string()) else {
                throw given.error(InputError.unknown("rule", try given.string(), among: Rule.allCases.map(\.id)))
            }
            return rule
        }
        isReproducible = try document["reproduced"]?.bool() ?? true
    }

    static func file(at path: String) -> OutputFile {
        OutputFile(path, kind: "scenario") { (try? ScenarioFile(Document(parsing: $0, file: path))) != nil }
    }

    func json(evidence: JSON? = nil) -> JSON {
        [
            "version": JSON(Self.version), "signature": signature.map(JSON.string), "rule": rule.map { .string($0.id) },
            "reproduced": signature == nil ? nil : .bool(isReproducible), "seen": evidence,
            "steps": .array(steps.map(\.json)),
        ]
    }

    /// Names a file for its steps, so that shards and nights can share a folder.
    var digest: String { String(sha256(JSON.array(steps.map(\.json)).compact).hex.prefix(Self.digestLength)) }
}
