import AttestCoding

/// What the verifier and `inspect` read from a certificate. Validation is OpenSSL's part.
package struct CertificateFields: Sendable {
    static let nonceOID = "1.2.840.113635.100.8.2"

    package let serial: Bytes
    package let signatureAlgorithm: String
    package let signature: Bytes
    package let issuer: String
    package let subject: String
    /// Not before and not after, as the certificate writes them.
    package let validity: [String]
    package let subjectPublicKeyInfo: Bytes
    package let keyAlgorithm: String
    package let publicKey: Bytes
    package let extensions: [(oid: String, isCritical: Bool, value: Bytes)]

    package init?(_ der: Bytes) {
        guard let certificate = try? ASN1Node(parsing: der), let content = certificate[0] else { return nil }
        signature = Array(certificate[2]?.content.dropFirst() ?? [])
        let fields = Array(content.children.drop { $0.identifier == 0xa0 })
        guard fields.count >= 6, let key = fields[5][1] else { return nil }
        serial = Array(fields[0].content)
        signatureAlgorithm = fields[1][0]?.oid ?? ""
        (issuer, subject) = (Self.name(fields[2]), Self.name(fields[4]))
        validity = fields[3].children.map(\.content.text)
        subjectPublicKeyInfo = Array(fields[5].encoded)
        keyAlgorithm = fields[5][0, 1]?.oid ?? fields[5][0, 0]?.oid ?? ""
        publicKey = Array(key.content.dropFirst())
        extensions = (fields.first { $0.identifier == 0xa3 }?[0]?.children ?? []).map {
            ($0[0]?.oid ?? "", $0.children.count == 3, $0.children.last?.octets ?? [])
        }
    }

    /// The content of the nonce extension, if that is exactly `SEQUENCE { [1] OCTET STRING }`.
    package var nonce: Bytes? {
        guard let value = extensions.first(where: { $0.oid == Self.nonceOID })?.value, value.count >= 6 else {
            return nil
        }
        let nonce = Array(value.dropFirst(6))
        return value == DER.sequence(DER.explicit(1, DER.octets(nonce))) ? nonce : nil
    }

    package var accessPolicy: Bytes? { apple("8.6") }

    /// The App ID among the key's properties.
    package var appID: Bytes? { text(tagged: 1204, in: "8.5") }

    package var isFromMac: Bool { text(tagged: 1026, in: "8.7") == "macosx".bytes }

    private func apple(_ suffix: String) -> Bytes? {
        extensions.first { $0.oid == "1.2.840.113635.100." + suffix }?.value
    }

    private func text(tagged tag: Int, in suffix: String) -> Bytes? {
        let members = (try? ASN1Node(parsing: apple(suffix) ?? []))?.children
        return members?.first { $0.tagNumber == tag }?[0].map { Bytes($0.content) }
    }

    private static func name(_ node: ASN1Node) -> String {
        let labels = ["2.5.4.3": "CN", "2.5.4.6": "C", "2.5.4.8": "ST", "2.5.4.10": "O", "2.5.4.11": "OU"]
        return node.children.flatMap(\.children).map { attribute in
            let type = attribute[0]?.oid ?? "?"
            return "\(labels[type] ?? type)=\(attribute[1]?.content.text ?? "")"
        }.joined(separator: ", ")
    }
}
