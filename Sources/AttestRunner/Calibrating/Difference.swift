import AttestCoding
import AttestMint
import AttestProfile
import AttestScenario

/// One of the usual ways in which a server differs from real devices, or from its profile.
struct Difference {
    enum Subject: String {
        case environment = "the other App Attest environment"
        case aaguid = "other forms of the aaguid"
        case chain = "other forms of the chain"
        case receipt = "the receipt's root"
        case appID = "an App ID without its team"
        case hashing = "one hash more or fewer"
        case flags = "other flags and extensions"
        case signature = "a raw signature"
        case challenge = "a decoded or encoded challenge"
        case keyID = "other encodings of the key ID"
        case object = "other encodings of the object"
        case path = "a path that is signed without its prefix"
        case macKey = "the other form of the HMAC key"
        case mac = "other encodings of the MAC"
        case time = "another clock or unit of time"
    }

    let subject: Subject
    let changes: [Change]
    /// What the server accepts.
    let what: String
    let advice: String
    /// True if the server is wrong whatever the app sends.
    let refusesRealDevices: Bool
    /// Whether it is also tried together with another.
    private(set) var isCommon = false

    var sentences: String {
        "The server accepts \(what). \(refusesRealDevices ? "It would refuse real iPhones. " : "")\(advice)"
    }

    private var common: Difference {
        var difference = self
        difference.isCommon = true
        return difference
    }

    private static func server(_ subject: Subject, _ changes: Change..., what: String, fix: String) -> Difference {
        Difference(subject: subject, changes: changes, what: what, advice: fix, refusesRealDevices: true)
    }

    /// The server is right if the app does the same, and then the profile or the config is wrong.
    private static func either(_ subject: Subject, _ change: Change, what: String, advice: String) -> Difference {
        Difference(subject: subject, changes: [change], what: what, advice: advice, refusesRealDevices: false)
    }

    private static func profile(_ subject: Subject, _ change: Change, what: String, edit: String) -> Difference {
        either(subject, change, what: what, advice: "If the app does that too, the profile should change: \(edit).")
    }

    /// `path` is the one that the refused request went to.
    static func all(for action: Action, at path: String, given facts: Facts) -> [Difference] {
        guard let route = facts.config.profile.route(action) else { return [] }
        let ofObject = action == .enrol ? ofAttestation(facts.config) : route.isSigned ? ofAssertion : []
        return ofObject + (route.hasProof ? ofEitherObject(on: route) + ofEncodings(on: route) : [])
            + ofPath(path.bytes, of: route) + (route.usage.carried.contains("mac") ? ofMAC(route.usage) : [])
            + (route.usage.uses(.timestamp) ? ofTime(given: facts) : [])
    }
}

extension Difference {
    private static func ofAttestation(_ config: Config) -> [Difference] {
        let other = config.isProduction ? "development" : "production"
        let aaguid = (config.isProduction ? "appattest\0\0\0\0\0\0\0" : "appattestdevelop").bytes
        let asGUID = [0..<4, 4..<6, 6..<8].flatMap { aaguid[$0].reversed() } + aaguid[8...]
        let chain = "A device's x5c is the leaf and then the intermediate, and the server has the root."
        return [
            either(
                .environment, .otherEnvironment, what: "the other environment's aaguid",
                advice:
                    "If the server is meant for \(other), give --environment \(other), or set environment: \"\(other)\" in the config. If not, it refuses every \(config.environment.rawValue) device."
            ).common,
            server(
                .chain, .on(.leafSHA384), what: "only a leaf that is signed with SHA-384",
                fix:
                    "Take the digest from each certificate's signature algorithm, and not from its issuer's curve: Apple signs leaves with SHA-256."
            ).common,
            server(
                .aaguid, .part(.aaguid, .replace(asGUID)), what: "only an aaguid in a GUID's mixed byte order",
                fix: "Compare the aaguid as 16 plain bytes, and do not read it as a GUID."),
            server(
                .receipt, .on(.receiptAttestationRoot), what: "only a receipt under the attestation root",
                fix: "Verify receipts under Apple Root CA - G3."),
            server(.chain, .on(.rootSignedLeaf), what: "only a leaf that the root itself signed", fix: chain),
            server(.chain, .setting(.chain, "intermediate,leaf"), what: "only an x5c in reverse order", fix: chain),
            server(.chain, .setting(.chain, "leaf,intermediate,root"), what: "only an x5c with the root", fix: chain),
        ]
    }

    private static let ofAssertion = [
        server(
            .hashing, .on(.nonceAsDigest), what: "only WebAuthn-style hashing, with the nonce as the digest",
            fix: "Verify the signature with the nonce as its message, which ECDSA hashes once more."
        ).common,
        server(
            .hashing, .on(.nonceAsDigest), .part(.flags, .replace([1])), what: "only WebAuthn-style hashing and flags",
            fix: "Verify the signature with the nonce as its message, and accept the flags 0x40."),
        server(
            .signature, .on(.rawSignature), what: "only another signature encoding, raw r and s",
            fix: "Read the signature as DER."
        ).common,
    ]

    private static func ofEitherObject(on route: Route) -> [Difference] {
        let flags: [UInt8] = route.action == .enrol ? [0x41, 0x45] : [0x01, 0x00, 0x05, 0x41, 0x45]
        return flags.map {
            server(
                .flags, .part(.flags, .replace([$0])), what: "only flags such as 0x\([$0].hex)",
                fix: "Accept a device's flags, which are 0x40 or 0xC0 even where no credential data follows.")
        } + [
            server(
                .flags, .ios27, what: "only objects with OS 27's extensions map",
                fix: "Make the map optional: devices before OS 27 send none."),
            server(
                .appID, .on(.bundleOnly), what: "only the hash of the bundle ID without its team",
                fix: "Compare the RP ID hash with the SHA-256 of teamID.bundleID."
            ).common,
            server(
                .hashing, .part(.nonce, .hashed), what: "only a nonce that is hashed twice",
                fix: "The nonce is one SHA-256 of the authenticator data and clientDataHash."),
            either(
                .hashing, .part(.clientDataHash, .hashed), what: "a clientDataHash that is hashed twice",
                advice:
                    "If the app hashes once, real iPhones are refused: drop the server's second hash. If it too hashes twice, put sha256(…) around the profile's clientData."
            ).common,
        ]
    }

    private static func ofEncodings(on route: Route) -> [Difference] {
        let object: Field = route.action == .enrol ? .attestation : .assertion
        let decoded = [ByteEncoding.base64, .hex].map {
            profile(
                .challenge, .signedOver(.challenge, .decode($0)),
                what: "a hash of the decoded challenge, not of its text",
                edit: "sign ${un\($0)(challenge)}"
            ).common
        }
        return decoded
            + ByteEncoding.allCases.flatMap { encoding in
                let keyID = either(
                    .keyID, .spelling(.keyID, encoding), what: "\(encoding) key IDs",
                    advice:
                        "iOS gives standard base64, so real iPhones are refused unless the app converts it. If it does, write ${\(encoding)(keyID)} in the profile."
                )
                return [
                    // The profile's own decoding undoes this.
                    profile(
                        .challenge, .signedOver(.challenge, .encode(encoding)),
                        what: "a hash of the challenge's text, not of the decoded challenge",
                        edit: "sign ${challenge} as it is"),
                    encoding == .base64url ? keyID.common : keyID,
                    profile(
                        .object, .spelling(object, encoding), what: "the \(object) in another encoding, \(encoding)",
                        edit: "write ${\(encoding)(\(object))}"),
                ]
            }
    }

    /// A proxy or a mounted router may take the start off the path before the server sees it.
    private static func ofPath(_ path: Bytes, of route: Route) -> [Difference] {
        let isSigned = route.usage.signed.contains("path")
        guard isSigned || route.usage.authenticated.contains("path") else { return [] }
        return path.indices.dropFirst().filter { path[$0] == UInt8(ascii: "/") }.prefix(3).map { length in
            let prefix = Array(path[..<length]).text
            return either(
                .path, isSigned ? .signedOver(.path, .skip(length)) : .macOver(.path, .skip(length)),
                what: "a signature over the path without its prefix \(prefix)",
                advice:
                    "If the app signs the whole path, real iPhones are refused: have the server verify the path that the client sent, before a proxy or a router strips it. If not, sign the shorter path in the profile."
            ).common
        }
    }

    private static func ofMAC(_ usage: Usage) -> [Difference] {
        let key = profile(
            .macKey, .framing(.otherKeyForm), what: "the other form of the HMAC key, raw text against decoded bytes",
            edit: "switch between hmac(secret, …) and hmac(base64url(secret), …)")
        return [key.common]
            + ByteEncoding.allCases.filter { $0 != usage.encodings["mac"] }.map {
                profile(
                    .mac, .spelling(.mac, $0), what: "the signature in another encoding, \($0)",
                    edit: "write \($0)(hmac(…))"
                ).common
            }
    }

    private static func ofTime(given facts: Facts) -> [Difference] {
        let unit = profile(
            .time, .framing(.otherTimeUnit), what: "the timestamp in the other unit, milliseconds against seconds",
            edit: "switch between ${timestamp} and ${millis(timestamp)}, wherever it is sent or signed")
        // The Date header may be a proxy's, so other differences are tried too: steps of one window, and time zones.
        let window = facts.config.windows.maxSkew
        let guesses = (1...8).map { $0 * 2 * max(1, window - 5) } + (1...28).map { $0 * 1800 } + [86400]
        let offsets = [facts.habits.clockDifference].filter { abs($0) > 2 } + guesses.flatMap { [$0, -$0] }
        return [unit.common]
            + offsets.map { offset in
                either(
                    .time, .set(.timestamp, "{now\(offset > 0 ? "+" : "")\(offset)}"),
                    what: "a timestamp \(abs(offset)) s \(offset > 0 ? "ahead of" : "behind") this machine's clock",
                    advice:
                        "There is a clock difference. Set the wrong clock; if it is the server's, it would refuse real iPhones."
                )
            }
    }
}
