import AttestCoding
import AttestCrypto

/// A certificate with its private key.
package struct Credential: Sendable {
    package let certificate: Bytes
    package let key: PrivateKey
    /// The subject and serial number, as DER.
    let name: Bytes
    let serial: Bytes
    /// By which the certificates that it issues name its key.
    let keyID: Bytes

    package var pem: String { PEM.encode(certificate) }

    package var json: JSON { ["certificate": .string(certificate.base64), "key": .string(key.scalar.base64)] }

    /// The same name in the hands of another key, for forging.
    func signing(with key: PrivateKey) -> Credential {
        Credential(certificate: certificate, key: key, name: name, serial: serial, keyID: keyID)
    }
}

extension PrivateKey {
    var identifier: Bytes { Digest.sha1.hash(point) }
}

extension Credential {
    package init(_ document: Document) throws {
        let (der, scalar) = (try document.required("certificate").base64(), try document.required("key").base64())
        guard let key = PrivateKey(scalar.count == 48 ? .p384 : .p256, scalar: scalar),
            let content = (try? ASN1Node(parsing: der))?[0],
            let serial = content[1], let name = content[5],
            content[6].map({ Array($0.encoded) }) == key.subjectPublicKeyInfo
        else { throw document.error("the certificate is damaged, or the key is not its own") }
        self.init(
            certificate: der, key: key, name: Array(name.encoded), serial: Array(serial.encoded), keyID: key.identifier)
    }
}

/// An X.509 certificate before it is signed. It is built by hand: `X509_sign` draws a random nonce.
struct CertificateTemplate {
    var name: Bytes
    var key: PrivateKey
    var validity: ClosedRange<Int>
    var extensions: [Bytes]
    var serial: Bytes
    var digest = Digest.sha256
    /// Set if it is not the hash of the key.
    var keyID: Bytes?

    /// A CA's certificate, with Apple's extensions in Apple's order. Without an issuer it is a root.
    static func authority(_ name: Bytes, key: PrivateKey, under issuer: Credential?, validity: ClosedRange<Int>)
        -> CertificateTemplate
    {
        let usage = Extension.keyUsage([1, 0x06])
        let links = [issuer.map { Extension.authorityKey($0.keyID) }, Extension.subjectKey(key.identifier)].compactMap {
            $0
        }
        let constraints = Extension.constraints(issuer == nil ? DER.yes : DER.yes + DER.integer(0))
        return CertificateTemplate(
            name: name, key: key, validity: validity, extensions: [constraints] + links + [usage],
            serial: serial(for: key, validity), digest: .sha384)
    }

    /// Sixteen bytes, positive and with no leading zero.
    static func serial(for key: PrivateKey, _ validity: ClosedRange<Int>) -> Bytes {
        DER.integer([0x0b] + sha256(key.point + "\(validity)".bytes).prefix(15))
    }

    /// Signs the certificate; with no issuer, by its own key. `edit` sees the content, then the signature.
    func signed(by issuer: Credential?, highS: Bool = false, edit: (Part, Bytes) -> Bytes = { $1 }) -> Credential {
        let algorithm = DER.sequence(DER.oid(digest.size == 48 ? "1.2.840.10045.4.3.3" : "1.2.840.10045.4.3.2"))
        let content = edit(
            .leafContent,
            DER.sequence(
                DER.explicit(0, DER.integer(2)), serial, algorithm, issuer?.name ?? name,
                DER.sequence(DER.time(validity.lowerBound), DER.time(validity.upperBound)), name,
                key.subjectPublicKeyInfo,
                DER.explicit(3, DER.element(0x30, extensions.flatMap { $0 }))))
        let signature = (issuer?.key ?? key).sign(hash: digest.hash(content), digest, where: \.isOrdinary).with(
            highS: highS)
        return Credential(
            certificate: DER.sequence(content, algorithm, DER.bits(edit(.leafSignature, signature.der))), key: key,
            name: name, serial: serial, keyID: keyID ?? key.identifier)
    }
}

extension Signature {
    /// Whether r, and s in both of its forms, use all their bytes.
    var isOrdinary: Bool { r[0] != 0 && s[0] != 0 && s[0] != 0xff }
}

/// Distinguished names. The common names are Apple's, which some verifiers look for; the organisation marks the fake.
enum Name {
    static let fake = "attestcheck FAKE"
    static let apple = "Apple Inc."

    static func attestation(_ commonName: String, unit: String? = nil, of organisation: String = fake) -> Bytes {
        DER.sequence(
            attribute(3, commonName), unit.map { attribute(11, $0) } ?? [], attribute(10, organisation),
            attribute(8, "California"))
    }

    static func receipt(_ commonName: String, unit: String? = nil, of organisation: String = fake) -> Bytes {
        DER.sequence(
            attribute(3, commonName), unit.map { attribute(11, $0) } ?? [], attribute(10, organisation),
            attribute(6, "US", tag: 19))
    }

    static func plain(_ commonName: String) -> Bytes { DER.sequence(attribute(3, commonName), attribute(10, fake)) }

    private static func attribute(_ type: Int, _ value: String, tag: UInt8 = 12) -> Bytes {
        DER.set(DER.sequence(DER.oid("2.5.4.\(type)"), DER.element(tag, value.bytes)))
    }
}

enum Extension {
    static func make(_ oid: String, critical: Bool = false, _ value: Bytes) -> Bytes {
        DER.sequence(DER.oid(oid), critical ? DER.yes : [], DER.octets(value))
    }

    static func apple(_ suffix: String, _ value: Bytes) -> Bytes { make("1.2.840.113635.100." + suffix, value) }
    static func constraints(_ content: Bytes) -> Bytes { make("2.5.29.19", critical: true, DER.sequence(content)) }
    static func keyUsage(_ bits: Bytes) -> Bytes { make("2.5.29.15", critical: true, DER.element(3, bits)) }
    static func extendedUsage(_ oid: String) -> Bytes { make("2.5.29.37", DER.sequence(DER.oid(oid))) }
    static func subjectKey(_ keyID: Bytes) -> Bytes { make("2.5.29.14", DER.octets(keyID)) }
    static func authorityKey(_ keyID: Bytes) -> Bytes { make("2.5.29.35", DER.sequence(DER.element(0x80, keyID))) }
}
