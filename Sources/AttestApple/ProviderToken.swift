import AttestCoding
import AttestCrypto

/// The JWT with which a server proves itself to APNs and to the receipt service (D1), as one account sees it.
package struct ProviderToken: Sendable {
    /// After this many seconds Apple calls it expired.
    static let lifetime = 3600.0

    let text: String
    private let teamID: String
    private let keyID: String
    private let header: JSON?
    private let claims: JSON?
    package let signatureFlaw: String?
    /// Whether it names another key than the account's, and is not signed by the account's either.
    package let isForeign: Bool

    init(_ text: String, for account: DeveloperAccount) {
        let parts = text.split(separator: ".", omittingEmptySubsequences: false)
        // APNs takes either alphabet of base64, padded or not.
        func part(_ index: Int) -> Bytes {
            parts.count == 3 ? ByteEncoding.base64url.decode(parts[index].bytes) ?? [] : []
        }
        self.text = text
        teamID = account.teamID
        keyID = account.keyID
        header = try? JSON(parsing: part(0))
        claims = try? JSON(parsing: part(1))
        let signature = part(2)
        let hash = sha256(parts.prefix(2).joined(separator: ".").bytes)
        // Apple's own script sends DER.
        let isSigned =
            account.key.map { $0.verifies(raw: signature, hash: hash) || $0.verifies(signature, hash: hash) } == true
        let flaw = parts.count == 3 ? "the JWT is not signed by APNS_KEY_PEM" : "the JWT does not have three parts"
        signatureFlaw = isSigned ? nil : flaw
        isForeign = !isSigned && !signature.isEmpty && !["", keyID].contains(header?["kid"]?.string ?? "")
    }

    /// Its `iat`, which Apple takes as a number or as a string of digits.
    package var issued: Double? {
        switch claims?["iat"] {
        case .number(let text): Double(text)
        case .string(let text) where text.isDigits: Double(text)
        default: nil
        }
    }

    /// `lead` is how far the server's clock may be ahead.
    package func claimsFlaw(at now: Double, lead: Double = 300) -> String? {
        let isRecent = issued.map { (-lead..<Self.lifetime).contains(now - $0) } == true
        return difference(in: "alg", header?["alg"]?.string, from: "ES256")
            ?? difference(in: "kid", header?["kid"]?.string, from: keyID)
            ?? difference(in: "iss", claims?["iss"]?.string, from: teamID)
            ?? (isRecent ? nil : "iat is not a time in seconds within the last hour")
    }
}

/// Says how a value differs from the one that is wanted. Nil if it does not.
package func difference(in name: String, _ found: String?, from wanted: String) -> String? {
    guard found != wanted else { return nil }
    return "\(name) is \(found.map { "'\($0.shortened(to: 60))'" } ?? "missing"), not '\(wanted.shortened(to: 60))'"
}
