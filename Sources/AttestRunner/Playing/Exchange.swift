import AttestCoding
import AttestMint
import AttestNet
import AttestProfile
import AttestScenario

/// A request that is composed, and what went into it.
package final class Prepared {
    package let step: Step
    package let request: ComposedRequest
    package let composer: Composer
    package let addresses: [Address]
    /// The key that signed, whatever the request claims.
    package let device: FakeDevice?
    package let counter: UInt32
    package let minted: Minted?
    /// What identifies this publish's pushes.
    package let mark: String
    /// Whether a server may answer by closing the connection (G1).
    package let mayClose: Bool
    /// The challenge that was fetched for it, unless one was held from earlier.
    package let fetched: Bytes?
    /// The step's deviceID, before any deviation.
    package let claimedDevice: Bytes?

    /// Whether its finished bytes were edited, so that it may not be HTTP.
    var isMangled: Bool { step.deviations.has(framing: .bytes) }

    init(
        step: Step, request: ComposedRequest, composer: Composer, addresses: [Address], device: FakeDevice?,
        counter: UInt32, minted: Minted?, mark: String, mayClose: Bool, fetched: Bytes?, claimedDevice: Bytes?
    ) {
        (self.step, self.request, self.composer, self.addresses) = (step, request, composer, addresses)
        (self.device, self.counter, self.minted, self.mark) = (device, counter, minted, mark)
        (self.mayClose, self.fetched, self.claimedDevice) = (mayClose, fetched, claimedDevice)
    }
}

/// A request, and what came of it.
package final class Exchange {
    /// How much of a body is searched for secrets: far more than is shown, so that a long one is found whole.
    private static let lookAhead = 64 << 10

    package let prepared: Prepared
    package internal(set) var outcome: Outcome
    package internal(set) var reply: HTTPResponse?
    package internal(set) var failure: NetError?
    package internal(set) var captures: [String: Bytes] = [:]

    private let stage: Stage

    init(_ prepared: Prepared, outcome: Outcome, stage: Stage) {
        (self.prepared, self.outcome, self.stage) = (prepared, outcome, stage)
    }

    private func redacted(_ text: String) -> String {
        let logins = stage.config.profile.installSetUp.flatMap(\.capturedNames).compactMap(prepared.composer.sent)
        return stage.redacted(text, alsoHiding: logins)
    }

    /// Secrets are hidden before the cut, so that no half of one is left.
    private func excerpt(_ text: String, _ width: Int) -> String { redacted(text).shortened(to: width) }

    package func value(_ field: Field) -> Bytes? { prepared.composer.sent(field.rawValue) }

    package var recipients: Int? { captures["recipients"].flatMap { Int($0.text) } }

    /// Whether the server gave no answer at all.
    package var lostContact: Bool { reply == nil && outcome == .crashed }

    package var requestLine: String { "\(prepared.request.http.method) \(prepared.request.http.target)" }

    /// The reply in one line.
    package var answer: String {
        guard let reply else { return excerpt(failure?.description ?? "nothing was sent", 200) }
        let encoding = reply.headers["Content-Encoding"].flatMap { $0 == "identity" ? nil : $0 }
        let body =
            encoding.map { "(a body compressed with \(excerpt($0, 40)), which was not asked for)" }
            ?? excerpt(reply.body.prefix(Self.lookAhead).text.trimmed, 160)
        let location =
            reply.status / 100 == 3
            ? reply.headers["Location"].map { "→ \(excerpt($0, 100)) (redirects are not followed)" } : nil
        return ["\(reply.status)", excerpt(reply.reason, 40), location ?? body].filter { !$0.isEmpty }.joined(
            separator: " ")
    }

    /// Both messages and the signed strings, without secrets, and with each line cut at `width`.
    package func transcript(width: Int) -> String {
        // A login's reply holds secrets that are not known as such until it has been read.
        let isLogin = prepared.step.action == .setUp && prepared.composer.template.hasCaptures
        func isSecret(_ header: String) -> Bool { stage.config.profile.secretHeaders.contains(header.lowercased()) }
        func lines(_ start: String, _ headers: Headers, _ body: Bytes, mark: String) -> [String] {
            let fields = headers.fields.prefix(40).map {
                "\($0.name): \(isSecret($0.name) ? "<hidden>" : $0.value)"
            }
            return ([start] + fields + (body.isEmpty ? [] : ["", body.prefix(Self.lookAhead).text])).map { mark + $0 }
        }
        func shown(_ bytes: Bytes) -> String {
            let start = Array(bytes.prefix(Self.lookAhead))
            return bytes.isUTF8 ? JSON.string(start.text).compact.text : "hex " + start.hex
        }
        let (http, composer) = (prepared.request.http, prepared.composer)
        var output = lines(requestLine, http.headers, http.body, mark: "> ")
        if prepared.isMangled {
            // A secret that the edit has touched could not be found again.
            let holdsSecret = http.headers.fields.contains { isSecret($0.name) || redacted($0.value) != $0.value }
            output.append("  as sent: " + (holdsSecret ? "<hidden>" : shown(prepared.request.bytes)))
        }
        if let minted = prepared.minted {
            output += [
                composer.signed("clientData").map { "  signed clientData: " + shown($0) },
                "  clientDataHash: " + minted.clientDataHash.hex,
            ].compactMap { $0 }
        }
        if let mac = composer.mac { output.append("  HMAC over: " + shown(mac.message)) }
        output +=
            reply.map {
                isLogin && $0.status < 400
                    ? ["< \($0.status) \($0.reason)", "< <hidden>"]
                    : lines("\($0.status) \($0.reason)", $0.headers, $0.body, mark: "< ")
            } ?? failure.map {
                ["< \($0)"]
            } ?? []
        return output.map { excerpt($0, width).inert }.joined(separator: "\n")
    }
}
