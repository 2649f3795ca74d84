import AttestCoding
import AttestNet

/// What a reply means.
package enum Outcome: String, CaseIterable, Sendable {
    case throttled, refused, crashed, accepted
    /// A redirect, or something else that is neither yes nor no.
    case unclear
}

/// A profile's own reading of replies, which goes before the protocol's.
struct OutcomeRules: Sendable {
    /// Every part that is given must match.
    private struct Condition: Sendable {
        var statuses: [ClosedRange<Int>] = []
        var headers: [(name: String, text: String)] = []
        var body: Bytes?
        /// Set in a condition on a socket's close, which no reply meets. Empty for any code.
        var closeCodes: [Int]?

        init(_ document: Document) throws {
            try document.allow(["status", "header", "body", "close"])
            guard try !document.members().isEmpty else {
                throw document.error("give a 'status', a 'header', a 'body' or a 'close'")
            }
            if let close = document["close"] {
                guard try document.members().count == 1 else { throw close.error("it stands alone in its condition") }
                guard close.json != [] else { throw close.error("give a close code, a list of them, or true") }
                closeCodes = close.json == .bool(true) ? [] : try close.oneOrMany.map { try $0.int(in: 1000...4999) }
            }
            statuses =
                try document["status"]?.oneOrMany.map { status in
                    guard let hundreds = ["1xx", "2xx", "3xx", "4xx", "5xx"].firstIndex(of: status.json.string ?? "")
                    else {
                        return try status.int(in: 100...599)...status.int(in: 100...599)
                    }
                    return hundreds * 100 + 100...hundreds * 100 + 199
                } ?? []
            headers = try document["header"]?.members().map { ($0.key, try $0.value.string()) } ?? []
            body = try document["body"]?.string().bytes
        }

        func matches(_ reply: HTTPResponse) -> Bool {
            closeCodes == nil && (statuses.isEmpty || statuses.contains { $0.contains(reply.status) })
                && headers.allSatisfy { name, text in
                    reply.headers.all(name).contains { text.isEmpty || $0.bytes.find(text.bytes) != nil }
                }
                && body.map { $0.isEmpty ? reply.body.isEmpty : reply.body.find($0) != nil } != false
        }
    }

    private var conditions: [(outcome: Outcome, any: [Condition])] = []

    private let place: Document?

    init(_ document: Document?) throws {
        place = document
        let outcomes = Outcome.allCases.dropLast()
        try document?.allow(outcomes.map(\.rawValue))
        conditions = try outcomes.compactMap { outcome in
            try document?[outcome.rawValue].map { (outcome, try $0.oneOrMany.map(Condition.init)) }
        }
    }

    /// Where acceptance is spelled out, any other 2xx is a refusal.
    func outcome(of reply: HTTPResponse) -> Outcome? {
        if let match = conditions.first(where: { $0.any.contains { $0.matches(reply) } }) { return match.outcome }
        let namesAcceptance = conditions.contains {
            $0.outcome == .accepted && $0.any.contains { $0.closeCodes == nil }
        }
        return reply.status / 100 == 2 && namesAcceptance ? .refused : nil
    }

    var namesClose: Bool { conditions.contains { $0.any.contains { $0.closeCodes != nil } } }

    /// For where there is no socket to close.
    var idleClose: InputError {
        let message = "a 'close' can match only on a socket: put it in the outcomes of 'connect'"
        return place?.error(message) ?? InputError(message)
    }

    func outcome(ofClose code: Int) -> Outcome? {
        conditions.first { $0.any.contains { $0.closeCodes.map { $0.isEmpty || $0.contains(code) } == true } }?.outcome
    }
}

extension Profile {
    /// What the profile itself says of a reply.
    package func declaredOutcome(of reply: HTTPResponse, to template: RequestTemplate) -> Outcome? {
        template.outcomes.outcome(of: reply) ?? (reply.status == 101 ? nil : outcomes.outcome(of: reply))
    }

    /// What it means that a socket was closed before it took part in its room.
    package func outcome(ofClose code: Int, of template: RequestTemplate) -> Outcome {
        template.outcomes.outcome(ofClose: code) ?? outcomes.outcome(ofClose: code) ?? .refused
    }

    package func outcome(of reply: HTTPResponse, to template: RequestTemplate, isUpgrade: Bool) -> Outcome {
        if let outcome = declaredOutcome(of: reply, to: template) { return outcome }
        switch reply.status {
        case 101, 200...299: return (reply.status == 101) == isUpgrade ? .accepted : .unclear
        case 408, 429, 503: return .throttled
        case 400...499: return .refused
        case 500...: return .crashed
        default: return .unclear
        }
    }
}
