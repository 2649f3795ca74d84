import AttestCoding
import AttestCrypto
import AttestSystem

/// What Apple knows of a developer, and so holds each request against.
package struct DeveloperAccount: Sendable {
    package let teamID: String
    /// What starts each App ID. It is the team ID, except in some old accounts.
    package let appIDPrefix: String
    package let bundleIDs: [String]
    package let keyID: String
    let key: PublicKey?
    /// A server sends the same one for up to an hour, so it is verified once.
    private let latestToken = Locked<ProviderToken?>(nil)

    package init(teamID: String, appIDPrefix: String, bundleIDs: [String], keyID: String, key: PrivateKey) {
        self.teamID = teamID
        self.appIDPrefix = appIDPrefix
        self.bundleIDs = bundleIDs
        self.keyID = keyID
        self.key = PublicKey(point: key.point)
    }

    func token(_ text: String) -> ProviderToken {
        if let latest = latestToken.current, latest.text == text { return latest }
        let token = ProviderToken(text, for: self)
        latestToken.with { $0 = token }
        return token
    }

    /// Nil unless the request's authorization is `bearer` and something after it.
    package func token(bearing visit: Visit) -> ProviderToken? {
        guard case (let scheme, let text?)? = visit.request.headers["authorization"]?.cut(at: " ") else { return nil }
        return scheme.lowercased() == "bearer" ? token(text) : nil
    }
}
