import AttestCoding
import AttestCrypto
import AttestScenario
import AttestVerify

/// An attestation or an assertion in a request. It proves or disproves each guess at what the app hashed.
struct Proof: Sendable {
    private static let sizes = 80...(64 << 10)

    /// `attestation` or `assertion`.
    let kind: Field
    let place: String
    let object: Bytes
    let authenticatorData: AuthenticatorData
    /// An attestation's leaf certificate.
    let leaf: CertificateFields?
    private let signature: Bytes
    /// The key that an attestation vouches for, or that made an assertion. Nil if the capture does not hold it.
    var key: PublicKey?

    init?(in part: Part) {
        guard part.parts.isEmpty, Self.sizes.contains(part.bytes.count) else { return nil }
        object = part.bytes.decoded ?? part.bytes
        var reader = CBORReader(object[...])
        guard let map = try? reader.read() else { return nil }
        leaf = map["attStmt"]?["x5c"]?.items?.first?.byteString.flatMap(CertificateFields.init)
        kind = leaf == nil ? .assertion : .attestation
        guard let bytes = map[leaf == nil ? "authenticatorData" : "authData"]?.byteString,
            let data = try? AuthenticatorData(bytes, isAttestation: leaf != nil),
            let signature = leaf?.nonce ?? map["signature"]?.byteString
        else { return nil }
        place = part.place
        authenticatorData = data
        self.signature = signature
        key = leaf.flatMap { PublicKey(point: $0.publicKey) }
    }

    /// Whether a clientDataHash is the one that the app gave to its device. The result is for one thread.
    func makeTest() -> (Bytes) -> Bool {
        let data = authenticatorData.bytes
        guard kind == .assertion else { return { [signature] in Digest.sha256.hash(data, $0) == signature } }
        guard let key else { return { _ in false } }
        let test = DigestTest(signature: signature, under: key)
        return { test.fits(sha256(Digest.sha256.hash(data, $0))) }
    }
}

extension PublicKey {
    var identifier: Bytes { sha256(point) }
}
