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

    package func hash(_ message: Bytes) -> Bytes {
        var output = Bytes(repeating: 0, count: size)
        let status = EVP_Digest(message, message.count, &output, nil, algorithm, nil)
        precondition(status == 1, "OpenSSL cannot hash")
        return output
    }

    /// RFC 2104 over `hash`. OpenSSL's one-shot `HMAC` fetches its algorithms each time, and RFC 6979 calls it five
    /// times for one signature.
    package func hmac(key: Bytes, _ message: Bytes) -> Bytes {
        let block = size > 32 ? 128 : 64
        var padded = key.count > block ? hash(key) : key
        padded += repeatElement(0, count: block - padded.count)
        return hash(padded.map { $0 ^ 0x5c } + hash(padded.map { $0 ^ 0x36 } + message))
    }
}

package func sha256(_ message: Bytes) -> Bytes { Digest.sha256.hash(message) }

package func constantTimeEqual(_ left: Bytes, _ right: Bytes) -> Bool {
    left.count == right.count && CRYPTO_memcmp(left, right, left.count) == 0
}
