import AttestCoding
import AttestMint
import AttestProfile
import AttestScenario

/// A request as it goes out, and what went into it. The fuzzer's model knows a request by this alone.
///
/// It is a class, since each copy of a struct of this size would cost dozens of retains.
package final class Sent {
    package let step: Step
    package let request: ComposedRequest
    let composer: Composer
    /// The key that signed, whatever the request claims.
    package let device: FakeDevice?
    package let counter: UInt32
    package let minted: Minted?
    /// Its number among the requests of its play.
    private let serial: Int
    /// What identifies this request's effect: its pushes, or what its route's witness shows.
    package let mark: String
    package let grants: [Presented]
    /// Whether a server may answer by closing the connection (G1).
    package let mayClose: Bool
    /// The challenge that was fetched for it, unless one was held from earlier.
    package let fetched: Bytes?

    init(
        step: Step, request: ComposedRequest, composer: Composer, device: FakeDevice?, counter: UInt32,
        minted: Minted?, serial: Int, mark: String, grants: [Presented], mayClose: Bool, fetched: Bytes?
    ) {
        self.step = step
        self.request = request
        self.composer = composer
        self.device = device
        self.counter = counter
        self.minted = minted
        self.serial = serial
        self.mark = mark
        self.grants = grants
        self.mayClose = mayClose
        self.fetched = fetched
    }

    package var route: Route { composer.route }

    /// The term of its nonce, by which a later step can send the same one.
    var nonceTerm: String { step.values[.nonce] ?? "{\(Terms.nonceName(serial))}" }

    /// Whether this credential was forged, and is not the one that was granted or configured.
    package func isForged(_ credential: String) -> Bool { composer.replacedCredentials[credential] != nil }

    /// Whether its only defects are changes that left its credentials as they were, as a JWT's do to any other.
    var isSoundAfterAll: Bool {
        !step.changes.isEmpty
            && step.changes.allSatisfy { change in
                switch change {
                case .credential(let name, .forged), .credential(let name, .guessed): !isForged(name)
                case .credential(let name, .revoked):
                    !grants.contains { $0.grant.name == name && $0.secondsRevoked != nil }
                case .credential(let name, .swapped): grants.contains { $0.grant.name == name && $0.isUsual }
                default: false
                }
            }
    }

    /// Whether it only asks, in its body, to revoke what is no such token. RFC 7009 has that answered with a 200.
    var revokesNothing: Bool {
        grants.contains { presented in
            let name = presented.grant.name
            guard route.onlyRevokes(name), route.usage.inBody.contains(name) else { return false }
            guard case .granted(let claim) = presented.origin else { return !presented.isUsual }
            return isForged(name) || (claim.grant.name != name && !presented.isUsual)
        }
    }

    /// Whether a server that trusts only Apple must refuse it, whatever came before.
    var isForgery: Bool { route.hasProof || (step.forgesProof(on: composer.profile) && !isSoundAfterAll) }

    /// A value as it went on the wire.
    package subscript(field: Field) -> Bytes? { composer.sent(field.rawValue) }

    package func signed(_ field: Field) -> Bytes? { composer.signed(field.rawValue) }

    /// A value before any change to it.
    package func intended(_ field: Field) -> Bytes? { composer.inputs.values[field.rawValue] }

    package func encodedText(of field: Field) -> Bytes? { composer.encodedTexts[field.rawValue] }

    package var addresses: [Address] { composer.inputs.addresses }

    /// Empty unless each entry of its list has a device token of its own.
    var listedTokens: [String] { composer.inputs.tokens.values.map(\.text) }

    /// The step's changes, with their terms filled in.
    package var changes: [Change] { composer.changes }

    /// The edits that really changed something.
    package var applied: [Change] { composer.applied }

    /// The MAC that it carries, before any edit.
    package var mac: (key: Bytes, message: Bytes, value: Bytes)? { composer.mac }

    /// Whether its finished bytes were edited, so that it may not be HTTP.
    var isMangled: Bool { !step.changes.byteEdits.isEmpty }

    package var hasInvalidLength: Bool { request.http.headers["Content-Length"]?.isDigits == false }

    /// Whether a runtime may take it for invalid HTTP, and answer with a 5xx before the application sees it (G1).
    var isInvalidHTTP: Bool {
        isMangled || hasInvalidLength || !request.http.target.hasPrefix("/")
            || request.http.headers["Host"] != request.url.authority && mayClose
    }
}
