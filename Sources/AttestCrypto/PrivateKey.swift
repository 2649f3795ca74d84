import AttestCoding

/// An ECDSA test key whose signatures are deterministic (RFC 6979).
package struct PrivateKey: Sendable {
    package let curve: Curve
    package let scalar: Bytes
    /// The uncompressed public point: `04 x y`.
    package let point: Bytes

    package init?(_ curve: Curve, scalar: Bytes) {
        guard curve.isScalar(scalar) else { return nil }
        (self.curve, self.scalar, point) = (curve, scalar, curve.multiplyBase(by: scalar))
    }

    /// The first key from the seed that has the wanted property.
    package init(_ curve: Curve, seed: Seed, where isWanted: (PrivateKey) -> Bool = { _ in true }) {
        var attempt = 0
        while true {
            if let key = PrivateKey(curve, scalar: seed["key \(attempt)"].bytes(curve.size)), isWanted(key) {
                self = key
                return
            }
            attempt += 1
        }
    }

    /// Reads a P-256 key in PKCS#8.
    package init?(pem: String) {
        guard let der = PEM.decode(pem, label: "PRIVATE KEY").first, let wrapped = (try? ASN1Node(parsing: der))?[2],
            let scalar = (try? ASN1Node(parsing: wrapped.content))?[1]
        else { return nil }
        self.init(.p256, scalar: Array(scalar.content))
    }

    package var pkcs8: Bytes {
        let key = DER.sequence(DER.integer(1), DER.octets(scalar), DER.explicit(1, DER.bits(point)))
        return DER.sequence(DER.integer(0), curve.algorithm, DER.octets(key))
    }

    package var pem: String { PEM.encode(pkcs8, label: "PRIVATE KEY") }

    package var subjectPublicKeyInfo: Bytes { DER.sequence(curve.algorithm, DER.bits(point)) }

    package func sign(_ message: Bytes, _ digest: Digest = .sha256) -> Signature {
        sign(hash: digest.hash(message), digest)
    }

    /// Signs with the first of RFC 6979's nonces whose signature has the wanted property.
    package func sign(hash: Bytes, _ digest: Digest = .sha256, where isWanted: (Signature) -> Bool = { _ in true })
        -> Signature
    {
        let reduced = curve.reduce(
            Bytes(repeating: 0, count: max(0, curve.size - hash.count)) + hash.prefix(curve.size))
        var value = Bytes(repeating: 1, count: digest.size)
        var key = Bytes(repeating: 0, count: digest.size)
        func update(_ input: Bytes) {
            key = digest.hmac(key: key, value + input)
            value = digest.hmac(key: key, value)
        }
        update([0] + scalar + reduced)
        update([1] + scalar + reduced)
        while true {
            var nonce = Bytes()
            while nonce.count < curve.size {
                value = digest.hmac(key: key, value)
                nonce += value.prefix(curve.size - nonce.count)
            }
            if curve.isScalar(nonce) {
                let r = curve.reduce(Array(curve.multiplyBase(by: nonce)[1...curve.size]))
                let signature = Signature(
                    curve: curve, r: r, s: curve.proof(digest: reduced, r: r, key: scalar, nonce: nonce))
                if curve.isScalar(r), curve.isScalar(signature.s), isWanted(signature) { return signature }
            }
            update([0])
        }
    }
}

/// An ECDSA signature.
package struct Signature: Sendable {
    let curve: Curve
    package let r: Bytes
    package let s: Bytes

    package var der: Bytes { DER.sequence(DER.integer(r), DER.integer(s)) }

    /// r ‖ s, as a JWT has it.
    package var raw: Bytes { r + s }

    /// Of the two equally valid forms, (r, s) and (r, n - s), the one with the higher or the lower s.
    package func with(highS: Bool) -> Signature {
        let other = curve.negate(s)
        return other.lexicographicallyPrecedes(s) == highS ? self : Signature(curve: curve, r: r, s: other)
    }
}
