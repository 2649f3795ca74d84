import AttestCoding
import AttestCrypto
import AttestMint

/// The start of a request to a verifier library: the operation, and what a server knows before the object comes.
package enum HarnessRequest {
    package static func attestation(of device: FakeDevice, keyID: Bytes?, at now: Int) -> JSON {
        [
            "op": "attestation", "appID": .string(device.appID),
            "environment": device.isProduction ? "production" : "development",
            "rootPEM": .string(device.authority.rootPEM), "now": .string(CivilTime(now).iso8601),
            "keyID": base64(keyID),
        ]
    }

    package static func assertion(of device: FakeDevice, previousCounter: UInt32, clientData: Bytes?) -> JSON {
        [
            "op": "assertion", "appID": .string(device.appID), "publicKey": base64(device.publicKey),
            "publicKeyPEM": PublicKey(point: device.publicKey).map { .string($0.pem) },
            "previousCounter": JSON(previousCounter), "clientData": base64(clientData),
        ]
    }

    package static func receipt(of device: FakeDevice, at now: Int) -> JSON {
        [
            "op": "receipt", "appID": .string(device.appID), "receiptRootPEM": .string(device.authority.receiptRootPEM),
            "now": .string(CivilTime(now).iso8601), "publicKey": base64(device.publicKey),
        ]
    }

    /// Binary values travel as standard base64.
    package static func base64(_ bytes: Bytes?) -> JSON? { bytes.map { .string($0.base64) } }
}
