import AttestCoding
import AttestMint
import AttestNet
import AttestProfile
import AttestScenario

/// A request that is composed, and what went into it.
package struct Prepared {
    package let step: Step
    package let request: ComposedRequest
    package let composer: Composer
    package let addresses: [Address]
    /// The key that signed, whatever the request claims.
    package let device: FakeDevice?
    package let counter: UInt32
    package let minted: Minted?
    /// The term of its nonce, by which a later step can send the same one.
    let nonceTerm: String
    /// What identifies this publish's pushes.
    package let mark: String
    /// Whether a server may answer by closing the connection (G1).
    package let mayClose: Bool
    /// The challenge that was fetched for it, unless one was held from earlier.
    package let fetched: Bytes?
    /// The step's deviceID, before any deviation.
    package let claimedDevice: Bytes?

    /// Whether its finished bytes were edited, so that it may not be HTTP.
    var isMangled: Bool { !step.changes.byteEdits.isEmpty }

    /// Whether it breaks HTTP's own grammar, or may.
    var isInvalidHTTP: Bool {
        isMangled || request.http.headers["Content-Length"].map { !$0.isDigits } == true
    }
}

/// A request, and what came of it.
package final class Exchange {
    package let prepared: Prepared
    package internal(set) var outcome: Outcome
    package internal(set) var reply: HTTPResponse?
    package internal(set) var failure: NetError?
    package internal(set) var captures: [String: Bytes] = [:]
    /// The connection of a connect that was not upgraded.
    var refusedSocket: RoomSocket?

    let stage: Stage

    init(_ prepared: Prepared, outcome: Outcome, stage: Stage) {
        self.prepared = prepared
        self.outcome = outcome
        self.stage = stage
    }

    package func value(_ field: Field) -> Bytes? { prepared.composer.sent(field.rawValue) }

    package var recipients: Int? { captures["recipients"].flatMap { Int($0.text) } }

    /// Whether the server gave no answer at all.
    package var lostContact: Bool { reply == nil && outcome == .crashed }

    /// Whether all of the reply is there, as plain text.
    package var isReadable: Bool {
        if case .brokenBody = failure { false } else { compression == nil }
    }

    /// For an upgrade without the right `Sec-WebSocket-Accept`, the right one.
    package var missingAcceptValue: String? {
        let right = Frame.acceptValue(forKey: prepared.request.http.headers["Sec-WebSocket-Key"] ?? "")
        return reply?.headers["Sec-WebSocket-Accept"] == right ? nil : right
    }

    /// The coding of a body that is compressed, though that was not asked for.
    package var compression: String? {
        guard let reply, !reply.body.isEmpty, let coding = reply.headers["Content-Encoding"] else { return nil }
        return coding.lowercased() == "identity" ? nil : coding
    }
}
