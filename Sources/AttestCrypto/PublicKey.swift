import AttestCoding
import COpenSSL

/// A P-256 public key. OpenSSL does the verifying, so it shares nothing with the signer.
package final class PublicKey: @unchecked Sendable {
    private let key: OpaquePointer
    package let point: Bytes

    /// Fails unless the point is uncompressed and on the curve.
    package init?(point: Bytes) {
        defer { ERR_clear_error() }
        guard point.count == 65, point[0] == 4, let key = shim_public_key(Curve.p256.name, point, point.count) else {
            return nil
        }
        (self.key, self.point) = (key, point)
    }

    package convenience init?(subjectPublicKeyInfo der: Bytes) {
        guard der == Self.wrap(Array(der.suffix(65))) else { return nil }
        self.init(point: Array(der.suffix(65)))
    }

    /// A JSON Web Key, as WebCrypto exports it (RFC 7518).
    package convenience init?(jwk: JSON) {
        let halves = ["x", "y"].compactMap { jwk[$0]?.string.flatMap(Bytes.init(base64:)) }
        guard jwk["kty"] == "EC", jwk["crv"] == "P-256", halves.map(\.count) == [32, 32] else { return nil }
        self.init(point: [4] + halves[0] + halves[1])
    }

    deinit { EVP_PKEY_free(key) }

    package var pem: String { PEM.encode(Self.wrap(point), label: "PUBLIC KEY") }

    private static func wrap(_ point: Bytes) -> Bytes { DER.sequence(Curve.p256.algorithm, DER.bits(point)) }

    /// Whether `signature`, in strict DER, is right for this hash.
    package func verifies(_ signature: Bytes, hash: Bytes) -> Bool {
        let context = EVP_PKEY_CTX_new(key, nil)
        defer {
            EVP_PKEY_CTX_free(context)
            ERR_clear_error()
        }
        return EVP_PKEY_verify_init(context) == 1
            && EVP_PKEY_verify(context, signature, signature.count, hash, hash.count) == 1
    }

    /// Whether `signature`, as 64 bytes of r ‖ s, is right for this hash.
    package func verifies(raw signature: Bytes, hash: Bytes) -> Bool {
        signature.count == 64
            && verifies(
                DER.sequence(DER.integer(Array(signature[..<32])), DER.integer(Array(signature[32...]))), hash: hash)
    }
}
