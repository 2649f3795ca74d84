import AttestCoding
import AttestCrypto
import AttestNet
import AttestSystem

/// Section 5: one push to one token.
final class APNsClient: Sendable {
    /// Between D3's 20 minutes and D1's hour.
    private static let tokenLifetime = 40 * 60

    private let settings: ReferenceSettings
    private let client = HTTPClient()
    private let cachedToken = Locked((issued: 0, text: ""))

    init(_ settings: ReferenceSettings) { self.settings = settings }

    private func has(_ fault: Fault) -> Bool { settings.faults.contains(fault) }

    /// Returns APNs's status, or 599 if it gave none. With no URL set, nothing is sent.
    func send(_ publication: Publication, to target: Target, until deadline: Deadline) -> Int {
        guard let url = settings.apnsURLs[target.environment], let key = settings.apnsKey else { return 200 }
        let isBackground = (publication.isAccountKind && !has(.accountKindsAsAlerts)) || has(.gameKindsInBackground)
        var payload = publication.payload
        if has(.payloadDecodedAgain) { payload = payload.map { (Bytes(base64: $0) ?? []).base64 } }
        if (has(.emptyPayloadDropped) && payload == "") || (has(.paddingOnlyPayloadDropped) && payload?.first == "=") {
            payload = nil
        }
        if has(.missingPayloadSentEmpty) { payload = payload ?? "" }
        if has(.payloadTruncated) { payload = payload.map { String($0.prefix(2048)) } }
        let alert = has(.payloadSentTwice) ? payload ?? "" : "Something happened in your game."
        let body: JSON = [
            "aps": isBackground ? ["content-available": 1] : ["alert": .string(alert)],
            "kind": .string(publication.kind), "payload": payload.map(JSON.string),
        ]
        let headers: Headers = [
            "Host": url.authority, "authorization": "bearer " + providerToken(key), "content-type": "application/json",
            "apns-topic": (has(.topicIsAppId) ? settings.teamID + "." : "") + settings.bundleID,
            "apns-push-type": isBackground ? "background" : "alert", "apns-priority": isBackground ? "5" : "10",
        ]
        let request = HTTPRequest(
            "POST", url.prefix + "/3/device/" + target.token.bytes.percentEncoded.text, headers: headers,
            body: body.compact
        ).serialized()
        do {
            return try client.send(
                request, method: "POST", to: url, reusing: !has(.jwtAndConnectionForEachPush), until: deadline
            ).status
        } catch is HTTPClient.StaleConnection {
            return (try? client.send(request, method: "POST", to: url, reusing: false, until: deadline).status) ?? 599
        } catch {
            return 599
        }
    }

    private func providerToken(_ key: PrivateKey) -> String {
        cachedToken.with { cached in
            let now = Int(settings.clock())
            let isSingleUse = has(.jwtForEachPush) || has(.jwtAndConnectionForEachPush)
            guard now - cached.issued >= Self.tokenLifetime || isSingleUse else { return cached.text }
            let header: JSON = ["alg": "ES256", "kid": .string(settings.apnsKeyID)]
            let unique: JSON? = isSingleUse ? .string(Seed.random().alphanumerics(8)) : nil
            let claims: JSON = [
                "iss": .string(settings.teamID), "iat": JSON(now * (has(.jwtInMilliseconds) ? 1000 : 1)), "jti": unique,
            ]
            let input = header.compact.base64url + "." + claims.compact.base64url
            let signature = key.sign(input.bytes)
            cached = (now, input + "." + (has(.jwtSignatureInDer) ? signature.der : signature.raw).base64url)
            return cached.text
        }
    }
}
