import AttestCoding
import AttestCrypto

/// The JWT with which a server proves itself to APNs and to the receipt service (D1).
package struct ProviderToken: Sendable {
    /// After this many seconds Apple calls it expired.
    static let lifetime = 3600.0

    private let parts: [Substring]

    package init(_ text: String) { parts = text.split(separator: ".", omittingEmptySubsequences: false) }

    /// Nil unless the header is `bearer` and something after it.
    package init?(authorization: String?) {
        guard case (let scheme, let text?)? = authorization?.cut(at: " "), scheme.lowercased() == "bearer" else {
            return nil
        }
        self.init(text)
    }

    /// APNs takes either alphabet of base64, padded or not.
    private func part(_ index: Int) -> Bytes {
        parts.count == 3 ? ByteEncoding.base64url.decode(parts[index].bytes) ?? [] : []
    }

    /// Its `iat`, which Apple takes as a number or as a string of digits.
    package var issued: Double? {
        switch (try? JSON(parsing: part(1)))?["iat"] {
        case .number(let text): Double(text)
        case .string(let text) where text.isDigits: Double(text)
        default: nil
        }
    }

    package func signatureFlaw(for account: DeveloperAccount) -> String? {
        guard parts.count == 3 else { return "the JWT does not have three parts" }
        let (signature, hash) = (part(2), sha256("\(parts[0]).\(parts[1])".bytes))
        // Apple's own script sends DER.
        let isSigned =
            account.key.map { $0.verifies(raw: signature, hash: hash) || $0.verifies(signature, hash: hash) } == true
        return isSigned ? nil : "the JWT is not signed by APNS_KEY_PEM"
    }

    /// Whether it names another key than the account's, and is not signed by the account's either.
    package func isForeign(to account: DeveloperAccount) -> Bool {
        guard let keyID = (try? JSON(parsing: part(0)))?["kid"]?.string, !keyID.isEmpty else { return false }
        return keyID != account.keyID && !part(2).isEmpty && signatureFlaw(for: account) != nil
    }

    /// `lead` is how far the server's clock may be ahead.
    package func claimsFlaw(for account: DeveloperAccount, at now: Double, lead: Double = 300) -> String? {
        let header = try? JSON(parsing: part(0))
        let claims = try? JSON(parsing: part(1))
        let isRecent = issued.map { (-lead..<Self.lifetime).contains(now - $0) } == true
        return difference(in: "alg", header?["alg"]?.string, from: "ES256")
            ?? difference(in: "kid", header?["kid"]?.string, from: account.keyID)
            ?? difference(in: "iss", claims?["iss"]?.string, from: account.teamID)
            ?? (isRecent ? nil : "iat is not a time in seconds within the last hour")
    }
}

/// Says how a value differs from the one that is wanted. Nil if it does not.
package func difference(in name: String, _ found: String?, from wanted: String) -> String? {
    guard found != wanted else { return nil }
    return "\(name) is \(found.map { "'\($0.shortened(to: 60))'" } ?? "missing"), not '\(wanted.shortened(to: 60))'"
}
