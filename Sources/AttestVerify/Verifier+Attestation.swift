import AttestCoding
import AttestCrypto

extension Verifier {
    /// Apple's value for a key that was made with System Integrity Protection and Full Security on.
    package static let macAccessPolicy =
        Bytes(base64: "MEAMAjExMDowCQwCb2uhAwEB/zAJDAJvYaEDAQH/MAsMBG9kZWyhAwEB/zAVDARvc2duoAYMBHJzZWMwBaYDAgEB") ?? []

    package func examine(attestation: Bytes, keyID: Bytes, clientDataHash: Bytes, at now: Int) -> Examination {
        Examination.of { result in
            let object = try result.outerMap(attestation, keys: ["fmt", "attStmt", "authData"])
            result.compare(
                "fmt", .wrongFormat, expected: "apple-appattest".bytes, actual: object["fmt"]?.string?.bytes ?? [])
            guard let items = object["attStmt"]?["x5c"]?.items, case let chain = items.compactMap(\.byteString),
                chain.count == items.count
            else {
                throw Refusal(.malformedObject, "attStmt.x5c is missing, or is not an array of byte strings")
            }
            result.receipt = object["attStmt"]?["receipt"]?.byteString ?? []
            if chain.count > 2 || result.receipt.isEmpty { result.isUnusual = true }
            let authData = try AuthenticatorData(object.requiredBytes("authData"), isAttestation: true)
            result.authData = authData

            let leaf = try examineChain(chain, at: now, &result)
            examineNonce(of: leaf, expected: sha256(authData.bytes + clientDataHash), &result)
            let isP256 = PublicKey(subjectPublicKeyInfo: leaf.subjectPublicKeyInfo) != nil
            result.check(
                "leaf key", .unsupportedKey, isP256, expected: "P-256", actual: isP256 ? "P-256" : "another kind")
            result.leaf = leaf
            result.compare("key ID", .keyIDMismatch, expected: sha256(leaf.publicKey), actual: keyID)
            result.compare("RP ID hash", .appIDMismatch, expected: sha256(appID.bytes), actual: authData.rpIDHash)
            result.check(
                "counter", .counterNotZero, authData.counter == 0, expected: "0", actual: String(authData.counter))
            result.compare(
                "aaguid", .environmentMismatch,
                expected: (isProduction ? "appattest\0\0\0\0\0\0\0" : "appattestdevelop").bytes, actual: authData.aaguid
            )
            result.compare(
                "credential ID", .credentialIDMismatch, expected: sha256(leaf.publicKey), actual: authData.credentialID)
            result.compare(
                "COSE key", .coseKeyMismatch, expected: leaf.publicKey, actual: authData.coseKey.map(Self.point) ?? [])
            if leaf.isFromMac {
                result.compare(
                    "Mac's access policy", .accessPolicyMismatch,
                    expected: DER.sequence(DER.explicit(3, DER.octets(Self.macAccessPolicy))),
                    actual: leaf.accessPolicy ?? [])
            }
            examineTail(of: authData, &result)
            if receiptRoots != nil { try examineReceipt(result.receipt, publicKey: leaf.publicKey, at: now, &result) }
        }
    }

    /// The point of an ES256 key on P-256, or nothing.
    static func point(of key: CBOR) -> Bytes {
        guard key[1] == 2, key[3] == -7, key[-1] == 1, let x = key[-2]?.byteString, let y = key[-3]?.byteString,
            x.count == 32
        else { return [] }
        return [4] + x + y
    }

    private func examineChain(_ chain: [Bytes], at now: Int, _ result: inout Examination) throws -> CertificateFields {
        guard let first = chain.first else { throw Refusal(.chainTooShort, "x5c is empty") }
        let certificates = chain.prefix(2).compactMap(X509Certificate.init)
        guard certificates.count == min(2, chain.count), let fields = CertificateFields(first) else {
            throw Refusal(.malformedCertificate, "a certificate in x5c is not well-formed DER")
        }
        guard certificates.count == 2 else {
            result.check("x5c", .chainTooShort, false, expected: "2 certificates", actual: "1")
            return fields
        }
        let (problems, skipsIssuer) = ChainValidation.problems(
            leaf: certificates[0], issuer: certificates[1], roots: roots, at: now)
        result.skipsIssuer = skipsIssuer
        let expected = "valid at \(CivilTime(now).iso8601) under the root"
        for problem in problems {
            result.check("chain", problem.reason, false, expected: expected, actual: problem.detail)
        }
        if problems.isEmpty { result.check("chain", .invalidChain, true, expected: expected, actual: "valid") }
        return fields
    }

    private func examineNonce(of leaf: CertificateFields, expected: Bytes, _ result: inout Examination) {
        let values = leaf.extensions.filter { $0.oid == CertificateFields.nonceOID }
        guard values.count == 1 else {
            return result.check(
                "nonce", .nonceMissing, false, expected: "1 nonce extension", actual: String(values.count))
        }
        guard let nonce = leaf.nonce else {
            return result.check(
                "nonce", .nonceMismatch, false, expected: "SEQUENCE { [1] OCTET STRING }", actual: values[0].value.hex)
        }
        result.compare("nonce", .nonceMismatch, expected: expected, actual: nonce)
    }
}
