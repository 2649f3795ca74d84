import AttestCoding
import AttestMint

/// What a step does.
package enum Action: String, CaseIterable, Sendable, CustomStringConvertible {
    // Requests, which a profile maps to its wire.
    case challenge, enrol, request, registerGame, register, unregister, publish, registerRoom, connect, message
    /// One of a profile's own set-up requests, such as a login. Only the player makes these.
    case setUp
    /// Sends the bytes of a labelled step again.
    case replay
    /// Releases its steps' requests at one moment.
    case together
    // Sockets.
    case send, receive, awaitClose, hearNothing, close, drop
    // The world around the server.
    case wait, restart, answerPush

    /// The routes that an App Attest assertion protects.
    package static let signed: [Action] = [.request, .registerGame, .register, .unregister, .publish]
    package static let requests: [Action] = [.challenge, .enrol] + signed + [.registerRoom, .connect, .message]

    package var description: String { rawValue }
    package var isSigned: Bool { Self.signed.contains(self) }
    package var isRequest: Bool { Self.requests.contains(self) }
    package var sendsRequests: Bool { isRequest || self == .replay || self == .together }

    /// The values that this request has, beside those that every request has.
    package var inputs: [Field] {
        switch self {
        case .registerGame: [.credID, .secret]
        case .register, .request: [.token, .environment, .addresses, .address, .credID]
        case .unregister: [.addresses, .address, .credID]
        case .publish: [.credID, .secret, .kind, .payload, .addresses, .address]
        case .registerRoom: [.roomID, .secret]
        case .connect: [.roomID, .secret, .authorID]
        case .message: [.text, .key]
        default: []
        }
    }
}

/// A value in a request. A profile's templates use the same names.
package enum Field: String, CaseIterable, Sendable, CustomStringConvertible {
    case deviceID, keyID, challenge, attestation, assertion, counter, timestamp, nonce
    case method, path, body, bodyHash, clientData
    case credID, secret, token, environment, addresses, address, kind, payload, mac
    case roomID, authorID, text, key
    /// For the steps that are no requests.
    case seconds, status, step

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
    package var values: ShortMap<Field, String>
    package var addresses: [Address] = []
    package var changes: [Change] = []
    /// Nil where the fuzzer's model decides.
    package var expectation: Expectation?
    package var label: String?
    package var steps: [Step] = []

    package init(
        _ action: Action, _ actor: String = "", _ values: ShortMap<Field, String> = [:], to addresses: [Address] = []
    ) {
        self.action = action
        self.actor = actor
        self.values = values
        self.addresses = addresses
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
            [action.rawValue, actor] + values + [
                list.isEmpty ? "" : "[\(list.joined(separator: ", "))]", inner.joined(separator: " | "),
            ] + changes.map(\.description)
        return parts.filter { !$0.isEmpty }.joined(separator: " ")
    }
}

extension [Step] {
    /// With the steps of each race too.
    package var flattened: [Step] { flatMap { [$0] + $0.steps } }

    /// Appends everything that decides what the steps send, for hashing. It is no stored format.
    package func identify(in output: inout Bytes) {
        func add(_ text: String?) {
            output.append(text: text ?? "")
            output.append(0xff)
        }
        for step in self {
            add(step.action.rawValue)
            add(step.actor)
            for (field, term) in step.values.entries {
                add(field.rawValue)
                add(term)
            }
            for entry in step.addresses {
                add(entry.address)
                add(entry.credID)
            }
            for change in step.changes { add(change.description) }
            step.steps.identify(in: &output)
        }
    }
}
