import AttestCoding
import AttestMint

/// A value in a request. A profile's templates use the same names.
package enum Field: String, CaseIterable, Sendable, CustomStringConvertible {
    case deviceID, keyID, challenge, attestation, assertion, counter, timestamp, nonce
    case method, path, body, bodyHash, clientData
    case credID, secret, token, environment, addresses, address, kind, payload, mac
    case roomID, authorID, text, key
    /// For an enrolment: the app that its device runs, where the server accepts several.
    case appID, appEnvironment
    /// For a connect, and what its socket sends, where a room has two roles.
    case role
    /// For the steps that are no requests.
    case seconds, status, step, root

    package var description: String { rawValue }
}

/// An address, and the credID of its scope.
package struct Address: Hashable, Sendable {
    package var address: String
    package var credID: String?

    package init(_ address: String, in credID: String? = nil) { (self.address, self.credID) = (address, credID) }
}

/// One thing that an actor does. It is valid, but for its values and deviations.
///
/// A value is a term: text in which `{name}` stands for something that is fresh in each play. See `Cast`.
package struct Step: Hashable, Sendable {
    package var action: Action
    /// An install, or a socket.
    package var actor: String
    package var values: [Field: String]
    package var addresses: [Address] = []
    package var changes: [Change] = []
    /// Nil where the fuzzer's model decides.
    package var expectation: Expectation?
    package var label: String?
    package var steps: [Step] = []

    package init(
        _ action: Action, _ actor: String = "", _ values: [Field: String] = [:], to addresses: [Address] = []
    ) {
        self.action = action
        self.actor = actor
        self.values = values
        self.addresses = addresses
    }

    /// The game or room that it names.
    package var scope: Scope? {
        values[.roomID].map { Scope(.room, $0) } ?? values[.credID].map { Scope(.game, $0) }
    }

    /// Whether it sends text or bytes that a room would relay, and no control frame.
    package var isMessage: Bool { action == .send && [1, 2].contains(changes.opcode ?? 1) }

    package var isBriefWait: Bool { action == .wait && values[.seconds].flatMap(Pause.init)?.isBrief == true }

    /// Whether it sends something else than a message in the profile's envelope.
    package var isOddMessage: Bool { action == .send && changes.contains { $0.field == .body || $0.verb == .type } }

    /// The other actor whose object or credential it sends, with that grant's name.
    package var borrowing: (name: String, owner: String)? {
        for case .credential(let name, .heldBy(let owner)) in changes where owner != actor { return (name, owner) }
        return nil
    }

    /// With `installs`, it is a publish that must reach exactly those.
    package func expecting(_ verdict: Expectation.Verdict, reaching installs: [String]? = nil) -> Step {
        var step = self
        step.expectation = Expectation(verdict)
        step.expectation?.delivery = installs.map { Delivery($0, focus: $0.isEmpty ? .scope : .everything) }
        return step
    }

    package var withoutExpectation: Step {
        var step = self
        step.expectation = nil
        return step
    }

    /// Adds changes. One that sets a field becomes a value.
    package func applying(_ changes: [Change]) -> Step {
        var step = self
        for change in changes {
            if case .field(let field, .set(let term)) = change {
                step.values[field] = term
            } else {
                step.changes.append(change)
            }
        }
        return step
    }

    /// The step in one line, as reports show it.
    package var summary: String {
        let values = Field.allCases.compactMap { field in self.values[field].map { "\(field)=\($0)" } }
        let list =
            addresses.prefix(3).map { ($0.credID.map { $0 + "/" } ?? "") + $0.address }
            + (addresses.count > 3 ? ["and \(addresses.count - 3) more"] : [])
        let inner = steps.prefix(2).map(\.summary) + (steps.count > 2 ? ["and \(steps.count - 2) more"] : [])
        let parts =
            [action.description, actor] + values + [
                list.isEmpty ? "" : "[\(list.joined(separator: ", "))]", inner.joined(separator: " | "),
            ] + changes.map(\.description)
        return parts.filter { !$0.isEmpty }.joined(separator: " ")
    }
}

extension [Step] {
    /// With the steps of each race too.
    package var flattened: [Step] { flatMap { [$0] + $0.steps } }
}

extension [Field: String] {
    package func keeping(_ wanted: Field...) -> Self { filter { wanted.contains($0.key) } }
}
