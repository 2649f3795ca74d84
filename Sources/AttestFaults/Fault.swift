import AttestCoding
import AttestRules

/// A realistic mistake that the reference server can be told to make. Each breaks one rule.
package struct Fault: Hashable, Sendable {
    package let name: String
    package let rule: Rule
    package let summary: String

    init(_ name: String, _ rule: Rule, _ summary: String) {
        (self.name, self.rule, self.summary) = (name, rule, summary)
    }

    package init(named name: String) throws {
        guard let fault = Self.all.first(where: { $0.name == name }) else {
            throw InputError.unknown("fault", name, among: Self.all.map(\.name))
        }
        self = fault
    }

    package static let all =
        general + enrolment + signedRequests + push + delivery + rooms + restarts + messages + applied + routes
        + bypasses + policies + fuzzOnly

    /// The holes that Crossmate's audit found.
    package static let preAudit: Set<Fault> = [
        legacyBearer, allToProduction, publishUngated, addressesUnscoped, roomKeyFromQuery, trustOnFirstUse,
    ]

    /// What `legacyBearer` and the faults of a leaked key accept.
    package static let leakedSecret = "shipped-in-every-build"

    /// What `GET /status` demands, and what keys the MAC of `POST /feedback`.
    package static let apiKey = "reference-api-key-7f3a9c2e"

    package var isFuzzOnly: Bool { Self.fuzzOnly.contains(self) }

    package static func == (left: Fault, right: Fault) -> Bool { left.name == right.name }
    package func hash(into hasher: inout Hasher) { hasher.combine(name) }
}
