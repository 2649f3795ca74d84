import AttestCoding
import AttestCrypto

/// One of Apple's two roots, by what its published certificate says.
package struct AppleRoot: Sendable {
    package static let attestation = AppleRoot(
        title: "App Attest root",
        x: "4531e198b5b4ec04da1502045704ed4f877272d76135b26116cfc88b615d0a000719ba69858dfe77caa3b839e020ddd6",
        y: "56141404702831e43f70b88fd6c394b608ea2bd6ae61e9f598c12f46af52937266e57f14eb61fec530f7144f53812e35",
        sha256: "1cb9823ba28ba6ad2d33a006941de2ae4f513ef1d4e831b9f7e0fa7b6242c932",
        name: Name.attestation("Apple App Attestation Root CA", of: Name.apple),
        serial: "0bf3be0ef1cdd2e0fb8c6e721f621798",
        validity: 1_584_556_373...2_373_148_800, size: 549, hasKeyIDFirst: false)

    package static let receipts = AppleRoot(
        title: "receipt root",
        x: "98e92f3d4072a4ed93227281131cdd1095f1c5a34e71dc1416d90ee5a6052a77647b5f4e38d3bb1c44b57ff51fb63262",
        y: "5dc9e9845b4f304f115a00fd58580ca5f50f2c4d07471375da9797976f315ced2b9d7b203bd8b954d95e99a43a510a31",
        sha256: "63343abfb89a6a03ebb57e9b3f5fa7be7c4f5c756f3017b3a8c488c3653e9179",
        name: Name.receipt("Apple Root CA - G3", unit: "Apple Certification Authority", of: Name.apple),
        serial: "2dc5fc88d2c54b95",
        validity: 1_398_881_946...2_187_800_346, size: 583, hasKeyIDFirst: true)

    package let title: String
    /// The two halves of its public key, and the hash of its certificate, in hex.
    fileprivate let x: String
    fileprivate let y: String
    fileprivate let sha256: String
    fileprivate let name: Bytes
    fileprivate let serial: String
    fileprivate let validity: ClosedRange<Int>
    fileprivate let size: Int
    fileprivate let hasKeyIDFirst: Bool

    /// Its public key, as `04 x y`.
    package var point: Bytes { Self.bytes("04" + x + y) }
    package var fingerprint: Bytes { Self.bytes(sha256) }

    private static func bytes(_ hex: String) -> Bytes { ByteEncoding.hex.decode(hex.bytes) ?? [] }

    /// A root that differs from it only in its key and its signature, and has the same length.
    func twin(seed: Seed) -> Credential {
        let keyID = Digest.sha1.hash(point)
        let pair = [Extension.constraints(DER.yes), Extension.subjectKey(keyID)]
        var attempt = 0
        while true {
            let key = PrivateKey(.p384, seed: seed["twin \(attempt)"])
            let twin = CertificateTemplate(
                name: name, key: key, validity: validity,
                extensions: (hasKeyIDFirst ? pair.reversed() : pair) + [Extension.keyUsage([1, 0x06])],
                serial: DER.integer(Self.bytes(serial)), digest: .sha384, keyID: keyID
            ).signed(by: nil)
            // The length of a signature varies.
            if twin.certificate.count == size { return twin }
            attempt += 1
        }
    }
}
