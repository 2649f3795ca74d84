import AttestCoding

/// Which objects a deviation applies to.
package struct ObjectKinds: OptionSet, Sendable {
    package let rawValue: Int

    package init(rawValue: Int) { self.rawValue = rawValue }

    package static let attestation = ObjectKinds(rawValue: 1)
    package static let assertion = ObjectKinds(rawValue: 2)
    package static let both: ObjectKinds = [.attestation, .assertion]
}

/// A deviation that is on or off.
package enum Switch: String, CaseIterable, Sendable {
    case otherBundle = "other-bundle"
    case otherTeam = "other-team"
    case bundleOnly = "bundle-only"
    case otherEnvironment = "other-environment"
    case otherCOSEKey = "other-cose-key"
    case otherLeafKey = "other-leaf-key"
    case p384Leaf = "p384-leaf"
    case noNonce = "no-nonce"
    case nonceElsewhere = "nonce-elsewhere"
    case otherRoot = "other-root"
    case forgedIntermediate = "forged-intermediate"
    case forgedLeaf = "forged-leaf"
    case systemRoot = "system-root"
    case goldenRoot = "golden-root"
    case receiptRoot = "receipt-root"
    case selfSignedLeaf = "self-signed-leaf"
    case selfSignedIntermediate = "self-signed-intermediate"
    case leafExpired = "leaf-expired"
    case leafNotYetValid = "leaf-not-yet-valid"
    case intermediateExpired = "intermediate-expired"
    case intermediateNotYetValid = "intermediate-not-yet-valid"
    case intermediateNotCA = "intermediate-not-ca"
    case intermediateUnconstrained = "intermediate-unconstrained"
    case iPhonePolicy = "iphone-policy"
    case longLivedLeaf = "long-lived-leaf"
    case rootSignedLeaf = "root-signed-leaf"
    case leafSHA384 = "leaf-sha384"
    case receiptOtherRoot = "receipt-other-root"
    case receiptAttestationRoot = "receipt-attestation-root"
    case receiptOtherApp = "receipt-other-app"
    case receiptOtherLeaf = "receipt-other-leaf"
    case receiptStale = "receipt-stale"
    case receiptFuture = "receipt-future"
    case receiptTampered = "receipt-tampered"
    case receiptOtherSigner = "receipt-other-signer"
    case highS = "high-s"
    case shortR = "short-r"
    case shortS = "short-s"
    case otherKey = "other-key"
    case nonceAsDigest = "nonce-as-digest"
    case rawSignature = "raw-signature"
    case berSignature = "ber-signature"
    case zeroSignature = "zero-signature"
    case unsignedCounter = "unsigned-counter"
    case unknownExtension = "unknown-extension"
    case unknownKey = "unknown-key"
    case reversedKeys = "reversed-keys"
    case longLengths = "long-lengths"
    case indefiniteLengths = "indefinite-lengths"

    package var about: (kinds: ObjectKinds, summary: String) {
        switch self {
        case .otherBundle: (.both, "the RP ID hash of another app of this team")
        case .otherTeam: (.both, "the RP ID hash of this bundle ID in another team")
        case .bundleOnly: (.both, "the RP ID hash of the bundle ID without its team")
        case .otherEnvironment: (.attestation, "the aaguid of the other environment")
        case .otherCOSEKey: (.attestation, "a COSE key that is not the leaf's")
        case .otherLeafKey: (.attestation, "a leaf for another key than authData names")
        case .p384Leaf: (.attestation, "a leaf for a P-384 key")
        case .noNonce: (.attestation, "a leaf with no nonce extension")
        case .nonceElsewhere: (.attestation, "the right nonce in another extension, and a wrong one in its own")
        case .otherRoot: (.attestation, "a chain under another root of the same name")
        case .forgedIntermediate:
            (.attestation, "an intermediate that names the root as issuer, but that another key signed")
        case .forgedLeaf: (.attestation, "a leaf that names the intermediate as issuer, but that another key signed")
        case .systemRoot: (.attestation, "a chain under the decoy root in SSL_CERT_FILE")
        case .goldenRoot: (.attestation, "a chain under the golden vectors' root, whose keys are public")
        case .receiptRoot: (.attestation, "a chain under the receipt root")
        case .selfSignedLeaf: (.attestation, "a leaf that signed itself")
        case .selfSignedIntermediate: (.attestation, "an intermediate that signed itself")
        case .leafExpired: (.attestation, "a leaf that has expired")
        case .leafNotYetValid: (.attestation, "a leaf that is not valid yet")
        case .intermediateExpired: (.attestation, "an intermediate that has expired")
        case .intermediateNotYetValid: (.attestation, "an intermediate that is not valid yet")
        case .intermediateNotCA: (.attestation, "an intermediate whose basic constraints deny that it is a CA")
        case .intermediateUnconstrained: (.attestation, "an intermediate with no basic constraints")
        case .iPhonePolicy: (.attestation, "an iPhone's access policy, whatever the generation")
        case .longLivedLeaf: (.attestation, "legal: a leaf that is valid for 352 days")
        case .rootSignedLeaf: (.attestation, "left open: a leaf that the root itself signed")
        case .leafSHA384: (.attestation, "left open: a leaf that is signed with SHA-384, which Apple never makes")
        case .receiptOtherRoot: (.attestation, "a receipt under another root of the same name")
        case .receiptAttestationRoot: (.attestation, "a receipt signed under the attestation root")
        case .receiptOtherApp: (.attestation, "a receipt for another App ID")
        case .receiptOtherLeaf: (.attestation, "a receipt for another key's leaf")
        case .receiptFuture: (.attestation, "a receipt that is made more than five minutes from now")
        case .receiptStale: (.attestation, "a receipt that is more than five minutes old")
        case .receiptTampered: (.attestation, "a receipt whose payload changed after it was signed")
        case .receiptOtherSigner:
            (.attestation, "a receipt from a certificate under the receipt root that lacks the signer's marker")
        case .highS: (.both, "legal: a signature with a high s")
        case .shortR: (.assertion, "legal: a signature whose r has 31 bytes")
        case .shortS: (.assertion, "legal: a signature whose s has 31 bytes")
        case .otherKey: (.assertion, "signed by another key")
        case .nonceAsDigest: (.assertion, "signed as in WebAuthn, with the nonce as the digest")
        case .rawSignature: (.assertion, "a signature as 64 bytes of r ‖ s")
        case .berSignature: (.assertion, "a signature with a long-form length, which is not DER")
        case .zeroSignature: (.assertion, "the signature r = 0, s = 0")
        case .unsignedCounter: (.assertion, "a counter that was raised after signing")
        case .unknownExtension: (.both, "left open: a key in OS 27's extensions map that no device sends yet")
        case .unknownKey: (.both, "left open: an unknown key in the outer map")
        case .reversedKeys: (.both, "left open: map keys in reverse order")
        case .longLengths: (.both, "left open: CBOR lengths in long form")
        case .indefiniteLengths: (.both, "left open: CBOR maps and arrays of indefinite length")
        }
    }
}

/// A run of bytes inside an object, which an `Edit` can change.
package enum Part: String, CaseIterable, Sendable {
    case rpIDHash = "rp-id-hash"
    case flags
    case counter = "counter-bytes"
    case aaguid
    case credentialLength = "credential-length"
    case credentialID = "credential-id"
    case coseKey = "cose-key"
    case extensions
    case authData = "auth-data"
    case clientDataHash = "client-data-hash"
    case nonce
    case nonceExtension = "nonce-extension"
    case accessPolicy = "access-policy"
    case leafContent = "leaf-content"
    case leafSignature = "leaf-signature"
    case leaf, intermediate
    case format = "fmt"
    case receipt, signature, object

    package var about: (kinds: ObjectKinds, summary: String) {
        switch self {
        case .rpIDHash: (.both, "the RP ID hash")
        case .flags: (.both, "the flags byte")
        case .counter: (.both, "the counter's four bytes")
        case .aaguid: (.attestation, "the aaguid")
        case .credentialLength: (.attestation, "the credential ID's length")
        case .credentialID: (.attestation, "the credential ID")
        case .coseKey: (.attestation, "the COSE key's CBOR")
        case .extensions: (.both, "the tail of the authenticator data")
        case .authData: (.both, "the whole authenticator data, before it is signed")
        case .clientDataHash: (.both, "clientDataHash, as it is signed")
        case .nonce: (.both, "the nonce")
        case .nonceExtension: (.attestation, "the nonce extension's DER")
        case .accessPolicy: (.attestation, "the leaf's access policy, which is left out if it is empty")
        case .leafContent: (.attestation, "the leaf's DER, before it is signed")
        case .leafSignature: (.attestation, "the leaf's signature")
        case .leaf: (.attestation, "the signed leaf")
        case .intermediate: (.attestation, "the signed intermediate")
        case .format: (.attestation, "the text of fmt")
        case .receipt: (.attestation, "the signed receipt")
        case .signature: (.assertion, "the signature's DER")
        case .object: (.both, "the finished object")
        }
    }
}

/// A deviation with a value.
package enum Setting: String, CaseIterable, Sendable {
    case generation, key, category
    case bundleVersion = "bundle-version"
    case chain = "x5c"
    case without, retyped, repeated, oversized, item
    case decoyBefore = "decoy-before"
    case decoyAfter = "decoy-after"

    /// The keys of an attestation's and an assertion's maps.
    package static let members = ["fmt", "attStmt", "x5c", "receipt", "authData", "signature", "authenticatorData"]
    /// `trusted` is the CA's own intermediate; `root` is the one that the chain in fact leads to.
    package static let certificates = ["leaf", "intermediate", "root", "trusted", "genuine-leaf", "number"]

    package var about: (kinds: ObjectKinds, summary: String) {
        switch self {
        case .generation: (.both, "legal: the device generation")
        case .key: (.attestation, "legal: a new key with this property")
        case .category: (.both, "the validation category, from OS 27 on")
        case .bundleVersion: (.both, "the bundle version, from iOS 27 on")
        case .chain: (.attestation, "what x5c holds, from " + Self.certificates.joined(separator: ", "))
        case .without: (.both, "a map key that is left out")
        case .retyped: (.both, "a map key whose value has another type")
        case .item:
            (.both, "the CBOR item with this number, counted from 0 with the keys, replaced by one of this type")
        case .repeated: (.both, "a map key that comes twice")
        case .oversized: (.both, "a map key whose value declares a length of 2^32 - 1")
        case .decoyBefore: (.both, "a map key that comes first with a sound App ID or chain, which nothing signs")
        case .decoyAfter: (.both, "the same, after the true value")
        }
    }

    package var syntax: String {
        switch self {
        case .generation: Generation.allCases.map(\.rawValue).joined(separator: "|")
        case .key: KeyShape.allCases.map(\.rawValue).joined(separator: "|")
        case .item: ItemSwap.syntax
        case .category: "NUMBER"
        case .bundleVersion: "TEXT"
        case .chain: "NAME,NAME…"
        case .without, .retyped, .repeated, .oversized, .decoyBefore, .decoyAfter: Self.members.joined(separator: "|")
        }
    }

    func accepts(_ value: String) -> Bool {
        switch self {
        case .category: UInt32(value) != nil
        case .item: ItemSwap(value) != nil
        case .bundleVersion: true
        case .chain:
            value.count < 400 && value.split(separator: ",").allSatisfy { Self.certificates.contains(String($0)) }
        default: syntax.split(separator: "|").contains(value[...])
        }
    }
}

/// A kind of deviation, as `list --deviations` and `explain` show it.
package struct DeviationEntry: Sendable {
    package let name: String
    /// What follows the name in the text form.
    package let syntax: String
    package let summary: String
    /// Empty for a deviation of the wire.
    package let kinds: ObjectKinds

    package init(_ name: String, _ syntax: String, _ summary: String, of kinds: ObjectKinds = []) {
        self.name = name
        self.syntax = syntax
        self.summary = summary
        self.kinds = kinds
    }
}

extension Deviation {
    package static let listing =
        Switch.allCases.map { DeviationEntry($0.rawValue, "", $0.about.summary, of: $0.about.kinds) }
        + Setting.allCases.map { DeviationEntry($0.rawValue, "=" + $0.syntax, $0.about.summary, of: $0.about.kinds) }
        + Part.allCases.map { DeviationEntry($0.rawValue, "=EDIT", $0.about.summary, of: $0.about.kinds) }

    /// The objects that this applies to.
    package var objects: ObjectKinds {
        switch kind {
        case .on(let choice): choice.about.kinds
        case .part(let part, _): part.about.kinds
        case .setting(let setting, _): setting.about.kinds
        }
    }
}
