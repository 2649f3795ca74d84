import AttestCoding
import COpenSSL

/// A hash function.
package struct Digest: @unchecked Sendable {
    /// Fetched once: OpenSSL 3 otherwise looks the algorithm up on every call.
    let algorithm: OpaquePointer?
    package let size: Int

    /// For key identifiers and the WebSocket handshake only.
    package static let sha1 = Digest(algorithm: EVP_MD_fetch(nil, "SHA1", nil), size: 20)
    package static let sha256 = Digest(algorithm: EVP_MD_fetch(nil, "SHA256", nil), size: 32)
    package static let sha384 = Digest(algorithm: EVP_MD_fetch(nil, "SHA384", nil), size: 48)
    package static let sha512 = Digest(algorithm: EVP_MD_fetch(nil, "SHA512", nil), size: 64)

    /// The hash of a message, and of `more` after it.
    package func hash(_ message: Bytes, _ more: Bytes = []) -> Bytes {
        Bytes(unsafeUninitializedCapacity: size) { output, count in
            let status = shim_digest(algorithm, message, message.count, more, more.count, output.baseAddress)
            precondition(status == 1, "OpenSSL cannot hash")
            count = size
        }
    }

    /// RFC 2104 over `hash`. OpenSSL's one-shot `HMAC` fetches its algorithms each time, and RFC 6979 calls it five
    /// times for one signature.
    package func hmac(key: Bytes, _ message: Bytes) -> Bytes {
        var block = Bytes(repeating: 0x36, count: size > 32 ? 128 : 64)
        for (index, byte) in (key.count > block.count ? hash(key) : key).enumerated() { block[index] ^= byte }
        let inner = hash(block, message)
        for index in block.indices { block[index] ^= 0x36 ^ 0x5c }
        return hash(block, inner)
    }
}

package func sha256(_ message: Bytes) -> Bytes { Digest.sha256.hash(message) }

package func constantTimeEqual(_ left: Bytes, _ right: Bytes) -> Bool {
    left.count == right.count && CRYPTO_memcmp(left, right, left.count) == 0
}
