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
    package let prepared: Prepared
    package internal(set) var outcome: Outcome
    package internal(set) var reply: HTTPResponse?
    package internal(set) var failure: NetError?
    package internal(set) var captures: [String: Bytes] = [:]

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

    /// The coding of a body that is compressed, though that was not asked for.
    package var compression: String? {
        guard let reply, !reply.body.isEmpty, let coding = reply.headers["Content-Encoding"] else { return nil }
        return coding.lowercased() == "identity" ? nil : coding
    }
}
