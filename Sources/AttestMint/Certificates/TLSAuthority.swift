import AttestCoding
import AttestCrypto

/// A private CA that an app pins, and the server chains, honest and forged, that test the pin.
package struct TLSAuthority: Sendable {
    package enum Chain: String, CaseIterable, Sendable {
        case valid
        case throughIntermediate = "valid-through-intermediate"
        case otherCA = "other-ca"
        case sameName = "other-ca-same-name"
        case selfSigned = "self-signed"
        case appended = "pinned-ca-appended"
        case expired
        case notYetValid = "not-yet-valid"
        case leafAsIssuer = "leaf-as-issuer"
        case missingIntermediate = "missing-intermediate"
        case wrongHost = "wrong-host"
        case systemRoot = "system-root"
    }

    package let root: Credential
    private let parent: TestAuthority
    private let seed: Seed

    package init(_ parent: TestAuthority) {
        (self.parent, seed) = (parent, parent.seed("tls"))
        root = Self.authority("attestcheck TLS Root", seed["root"], under: nil)
    }

    private static func authority(_ name: String, _ seed: Seed, under issuer: Credential?) -> Credential {
        var template = CertificateTemplate.authority(
            Name.plain(name), key: PrivateKey(.p256, seed: seed), under: issuer, validity: TestAuthority.lifetime)
        template.digest = .sha256
        return template.signed(by: issuer)
    }

    /// The certificates that a server presents, leaf first, and the leaf's key. They name localhost and loopback.
    package func serve(_ chain: Chain, at now: Int, alsoNamed extra: [String] = []) -> (
        certificates: [Bytes], key: PrivateKey
    ) {
        // Apple's platforms refuse a server certificate that is valid for more than 825 days.
        let current = parent.hasFixedDates ? TestAuthority.lifetime : now - 86400...now + 365 * 86400
        func leaf(_ issuer: Credential?, host: String = "localhost", validity: ClosedRange<Int>? = nil) -> Credential {
            let key = PrivateKey(.p256, seed: seed[chain.rawValue][host])
            let names =
                host == "localhost"
                ? (["localhost", "127.0.0.1", "::1"] + extra).flatMap(Self.alternativeName) : Self.alternativeName(host)
            let extensions = [
                Extension.constraints([]), Extension.keyUsage([7, 0x80]), Extension.extendedUsage("1.3.6.1.5.5.7.3.1"),
                Extension.make("2.5.29.17", DER.sequence(names)), Extension.subjectKey(key.identifier),
                Extension.authorityKey(issuer?.keyID ?? key.identifier),
            ]
            let period = validity ?? current
            return CertificateTemplate(
                name: Name.plain(host), key: key, validity: period, extensions: extensions,
                serial: CertificateTemplate.serial(for: key, period)
            ).signed(by: issuer)
        }
        func through(_ issuer: Credential) -> [Credential] { [leaf(issuer), issuer] }
        lazy var other = Self.authority("attestcheck Other Root", seed["other"], under: nil)
        lazy var intermediate = Self.authority("attestcheck TLS Intermediate", seed["intermediate"], under: root)
        let credentials =
            switch chain {
            case .valid: [leaf(root)]
            case .throughIntermediate: through(intermediate)
            case .otherCA: through(other)
            case .sameName: through(Self.authority("attestcheck TLS Root", seed["same name"], under: nil))
            case .selfSigned: [leaf(nil)]
            case .appended: through(other) + [root]
            case .expired: [leaf(root, validity: parent.past(at: now))]
            case .notYetValid: [leaf(root, validity: parent.future(at: now))]
            case .leafAsIssuer: through(leaf(root, host: "other.invalid"))
            // Not the intermediate of the valid chain, which a client may have cached.
            case .missingIntermediate:
                [leaf(Self.authority("attestcheck Unsent Intermediate", seed["unsent"], under: root))]
            case .wrongHost: [leaf(root, host: "other.invalid")]
            case .systemRoot: [leaf(parent.decoy.root)]
            }
        return (credentials.map(\.certificate), credentials[0].key)
    }

    private static func alternativeName(_ host: String) -> Bytes {
        if host == "::1" { return DER.element(0x87, Bytes(bigEndian: 1, count: 16)) }
        let octets = host.split(separator: ".").map { UInt8($0) }
        return octets.count == 4 && !octets.contains(nil)
            ? DER.element(0x87, octets.compactMap { $0 }) : DER.element(0x82, host.bytes)
    }
}
