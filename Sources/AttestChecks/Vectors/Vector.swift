import AttestCoding
import AttestRules
import AttestRunner
import AttestScenario

/// What one step mints, beside the recipe that minted it and the verdict that it deserves.
package struct Vector: Sendable {
    package static let version = 1

    /// Each kind has a file of its own.
    package enum Kind: String, CaseIterable, Sendable {
        case attestations, assertions, receipts, policy, requests, publishes, rooms, messages

        /// The kind that a check's cases are vectors of.
        init(of check: Check) {
            let subjects = check.steps.filter { [.accepted, .refused].contains($0.expectation?.verdict) }
            // A library sees the object and the stored counter, and nothing else of a request.
            let isAboutObject = subjects.allSatisfy { step in
                step.changes.count == step.changes.deviations.count && step.values.keys.allSatisfy { $0 == .counter }
            }
            let isAboutKeyIDText = check.steps.contains { $0.changes.deviations.keyShape == .plusAndSlash }
            switch (check.rule, subjects.first?.action) {
            case (.a14, _): self = .policy
            case (.a15, _): self = .receipts
            case (_, .enrol): self = .attestations
            case (_, .publish): self = .publishes
            case (_, .connect): self = .rooms
            case (_, .message): self = .messages
            default: self = isAboutObject && !isAboutKeyIDText ? .assertions : .requests
            }
        }

        /// Whether its requests are those of the library harness.
        package var isForLibraries: Bool { [.attestations, .assertions, .receipts, .policy].contains(self) }
    }

    package let kind: Kind
    /// The ID, rule and sentence, with the recipe as its steps.
    package let check: Check
    /// Nil if the vector is valid.
    package let reason: String?
    package let twin: String?
    package let request: JSON
    let intermediates: JSON

    package var json: JSON {
        [
            "id": .string(check.id), "sentence": .string(check.sentence), "rule": .string(check.rule.id),
            "level": .string(check.rule.level.rawValue),
            "verdict": reason == nil ? "accept" : "refuse", "reason": reason.map(JSON.string),
            "twin": twin.map(JSON.string),
            "request": request, "intermediates": intermediates, "recipe": .array(check.steps.map(\.json)),
        ]
    }

    /// The recipes of a vector file, as checks to play against a live server.
    package static func recipes(in file: Document) throws -> [Check] {
        try file.requireVersion(version)
        return try file.required("vectors").items().filter { $0["recipe"] != nil }.map { vector in
            let (id, ruleID) = (try vector.required("id").string(), try vector.required("rule").string())
            guard let rule = Rule(id: ruleID) else {
                throw vector.error(InputError.unknown("rule", ruleID, among: Rule.allCases.map(\.id)))
            }
            let sources = Catalogue.checks + VectorMaker.forLibraries.map(\.check)
            let source = sources.last { id == $0.id || ($0.vectorReasons != nil && id.hasPrefix($0.id + "/")) }
            let check = Check(
                id: id, rule: rule, defect: id.hasSuffix("/twin") ? nil : source?.defect,
                sentence: try vector["sentence"]?.string() ?? "", steps: try Step.list(vector.required("recipe")))
            return (source?.needs ?? []).reduce(check) { $0.needing($1) }
        }
    }
}
