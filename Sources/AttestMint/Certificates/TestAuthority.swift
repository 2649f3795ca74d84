import AttestCoding
import AttestCrypto
import AttestSystem

/// A fake of Apple's two App Attest PKIs: the one that certifies keys, and the one that signs receipts.
///
/// A server that trusts its root accepts any device that it certifies, so that server must never be production.
public final class TestAuthority: Sendable {
    /// 2020-01-01 to 2049-12-31.
    package static let lifetime = 1_577_836_800...2_524_607_999

    /// The CA of the golden vectors. Anyone can derive its keys, so nothing may trust it.
    package static let golden = TestAuthority(seed: Seed("attestcheck golden CA 1"), hasFixedDates: true)

    package let root: Credential
    package let intermediate: Credential
    /// Signer, intermediate and root.
    package let receiptChain: [Credential]
    /// Whether leaves are valid, or invalid, for all of `lifetime`. Otherwise their dates follow the clock.
    let hasFixedDates: Bool
    /// Whether its roots are twins of Apple's, so that they can take the place of those inside a server.
    private let isTwin: Bool
    private let relatives = Locked<[String: TestAuthority]>([:])

    /// The root that a verifier must trust in place of Apple's.
    public var rootPEM: String { root.pem }

    /// The root of the receipts, in place of Apple Root CA - G3.
    public var receiptRootPEM: String { receiptChain[2].pem }

    /// Makes a CA. With a seed, every byte is reproducible, and so is every key; without, the keys are random.
    public convenience init(seed: UInt64? = nil) { self.init(seed: seed.map { Seed($0) } ?? .random()) }

    package init(
        seed: Seed, hasFixedDates: Bool = false, isTwin: Bool = false,
        rootName: String = "Apple App Attestation Root CA"
    ) {
        func authority(_ name: Bytes, _ curve: Curve, under issuer: Credential?, marker: Bytes = []) -> Credential {
            var template = CertificateTemplate.authority(
                name, key: PrivateKey(curve, seed: seed[name.hex]), under: issuer, validity: Self.lifetime)
            template.extensions.append(marker)
            return template.signed(by: issuer)
        }
        self.hasFixedDates = hasFixedDates
        self.isTwin = isTwin
        let owner = isTwin ? Name.apple : Name.fake
        root =
            isTwin
            ? AppleRoot.attestation.twin(seed: seed["root"]) : authority(Name.attestation(rootName), .p384, under: nil)
        intermediate = authority(Name.attestation("Apple App Attestation CA 1", of: owner), .p384, under: root)
        let unit = "Apple Certification Authority"
        let receiptRoot =
            isTwin
            ? AppleRoot.receipts.twin(seed: seed["receipt root"])
            : authority(Name.receipt("Apple Root CA - G3", unit: unit), .p384, under: nil)
        let issuer = authority(
            Name.receipt("Apple Application Integration CA 5 - G1", unit: unit, of: owner), .p256, under: receiptRoot,
            marker: Extension.apple("6.2.3", DER.null))
        receiptChain = [
            Self.receiptSigner(PrivateKey(.p256, seed: seed["receipt signer"]), under: issuer), issuer, receiptRoot,
        ]
    }

    package init(_ document: Document) throws {
        (root, intermediate) = (
            try Credential(document.required("root")), try Credential(document.required("intermediate"))
        )
        receiptChain = try ["receiptSigner", "receiptIntermediate", "receiptRoot"].map {
            try Credential(document.required($0))
        }
        hasFixedDates = false
        isTwin = false
    }

    /// Each of Apple's roots, with the one that stands for it here.
    package var standIns: [(apple: AppleRoot, own: Credential)] {
        [(.attestation, root), (.receipts, receiptChain[2])]
    }

    package var json: JSON {
        [
            "root": root.json, "intermediate": intermediate.json, "receiptSigner": receiptChain[0].json,
            "receiptIntermediate": receiptChain[1].json, "receiptRoot": receiptChain[2].json,
        ]
    }

    /// A CA with the same names and other keys.
    package var impostor: TestAuthority { relative("impostor") { TestAuthority(seed: $0, isTwin: isTwin) } }

    /// The CA whose root a started server finds among the system's roots.
    package var decoy: TestAuthority {
        relative("decoy") { TestAuthority(seed: $0, rootName: "attestcheck Decoy Root") }
    }

    /// Secret for as long as the root's key is.
    package func seed(_ label: String) -> Seed { Seed(root.key.scalar.hex)[label] }

    private func relative(_ label: String, _ make: (Seed) -> TestAuthority) -> TestAuthority {
        relatives.with { known in
            let relative = known[label] ?? make(seed(label))
            known[label] = relative
            return relative
        }
    }

    static func receiptSigner(_ key: PrivateKey, under issuer: Credential, hasMarker: Bool = true) -> Credential {
        // Apple's signer has a long policy notice. This one gives a receipt the size of a real one.
        let notice = DER.sequence(
            DER.element(12, String(repeating: "This certificate is a fake, for tests. ", count: 5).bytes))
        let qualifier = DER.sequence(DER.oid("1.3.6.1.5.5.7.2.2"), notice)
        let policy = DER.sequence(DER.oid("1.2.840.113635.100.5.1"), DER.sequence(qualifier, qualifier))
        let extensions = [
            Extension.constraints([]), Extension.authorityKey(issuer.keyID),
            Extension.make("2.5.29.32", DER.sequence(policy)), Extension.subjectKey(key.identifier),
            Extension.keyUsage([7, 0x80]), hasMarker ? Extension.apple("12.15", DER.null) : [],
        ]
        let name = Name.receipt(hasMarker ? "Application Attestation Fraud Receipt Signing" : "Another Service")
        return CertificateTemplate(
            name: name, key: key, validity: lifetime, extensions: extensions,
            serial: CertificateTemplate.serial(for: key, lifetime)
        ).signed(by: issuer)
    }

    /// A period that ended before now. With fixed dates it has ended at any time in `lifetime`.
    package func past(at now: Int) -> ClosedRange<Int> {
        hasFixedDates ? 1_546_300_800...1_546_560_000 : now - 3 * 86400...now - 3600
    }

    /// A period that starts after now. With fixed dates it has not started at any time in `lifetime`.
    package func future(at now: Int) -> ClosedRange<Int> {
        hasFixedDates ? 2_556_144_000...2_556_403_200 : now + 3600...now + 3 * 86400
    }
}
