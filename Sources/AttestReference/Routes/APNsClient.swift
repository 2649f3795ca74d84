import AttestCoding
import AttestCrypto
import AttestFaults
import AttestNet
import AttestSystem

/// Section 5: one push to one token.
final class APNsClient: Sendable {
    struct Answer {
        /// 599 if APNs gave none.
        var status = 599
        var reason: String?
    }

    /// Between D3's 20 minutes and D1's hour.
    private static let tokenLifetime = 40 * 60
    private static let timeout = 3.0

    private let settings: ReferenceSettings
    private let connections: APNsConnections
    /// With no text, the token has been called expired.
    private let cachedToken = Locked((issued: 0, text: ""))
    /// Only a fault queues its pushes.
    private let queue = Lock()

    init(_ settings: ReferenceSettings) {
        self.settings = settings
        connections = APNsConnections(settings)
    }

    private func has(_ fault: Fault) -> Bool { settings.faults.contains(fault) }

    /// With no URL set, nothing is sent.
    func send(_ publication: Publication, to target: Target) -> Answer {
        guard let url = settings.apnsURLs[target.environment], let key = settings.apnsKey else {
            return Answer(status: 200)
        }
        let token = providerToken(key)
        var request = request(for: publication, at: url.prefix + "/3/device/" + target.token.bytes.percentEncoded.text)
        request.headers["authorization"] = "bearer " + token
        let reply =
            has(.pushesWaitInLine)
            ? queue.withLock { connections.send(request, to: url, until: Deadline(in: 60)) }
            : connections.send(request, to: url, until: Deadline(in: Self.timeout))
        guard let reply else { return Answer() }
        let reason = (try? JSON(parsing: reply.body))?["reason"]?.string
        // D11. Of several pushes that carried the expired token, only the first discards it (D3).
        if reason == "ExpiredProviderToken", !has(.expiredJwtKept) {
            cachedToken.with { if $0.text == token { $0.text = "" } }
        }
        return Answer(status: reply.status, reason: reason)
    }

    private func request(for publication: Publication, at path: String) -> HTTPRequest {
        let isBackground = (publication.isAccountKind && !has(.accountKindsAsAlerts)) || has(.gameKindsInBackground)
        let payload = payload(of: publication)
        let alert = has(.payloadSentTwice) ? payload ?? "" : "Something happened in your game."
        let body: JSON = [
            "aps": isBackground ? ["content-available": 1] : ["alert": .string(alert)],
            "kind": .string(publication.kind), "payload": payload.map(JSON.string),
        ]
        var headers: Headers = [
            "content-type": "application/json",
            "apns-topic": (has(.topicIsAppId) ? settings.teamID + "." : "") + settings.bundleID,
            "apns-push-type": isBackground ? "background" : "alert", "apns-priority": isBackground ? "5" : "10",
        ]
        let tomorrow = Int(settings.clock()) + 86400
        if !settings.isLenient { headers["apns-expiration"] = String(tomorrow) }
        if has(.expirationInMilliseconds) { headers["apns-expiration"] = String(tomorrow * 1000) }
        if has(.priorityOutOfRange), !isBackground { headers["apns-priority"] = "9" }
        if has(.priorityLeftOut) { headers["apns-priority"] = nil }
        if has(.pushIdWithoutHyphens) { headers["apns-id"] = Seed.random().bytes(16).hex }
        if has(.collapseIdUnbounded) { headers["apns-collapse-id"] = publication.kind }
        return HTTPRequest("POST", path, headers: headers, body: body.compact)
    }

    private func payload(of publication: Publication) -> String? {
        var payload = publication.payload
        if has(.payloadDecodedAgain) { payload = payload.map { (Bytes(base64: $0) ?? []).base64 } }
        if (has(.emptyPayloadDropped) && payload == "") || (has(.paddingOnlyPayloadDropped) && payload?.first == "=") {
            payload = nil
        }
        if has(.missingPayloadSentEmpty) { payload = payload ?? "" }
        if has(.payloadTruncated) { payload = payload.map { String($0.prefix(2048)) } }
        return payload
    }

    private func providerToken(_ key: PrivateKey) -> String {
        cachedToken.with { cached in
            let now = Int(settings.clock())
            let isSingleUse = has(.jwtForEachPush) || has(.jwtAndConnectionForEachPush)
            let isOld = now - cached.issued >= Self.tokenLifetime
            guard isOld || cached.text.isEmpty || isSingleUse else { return cached.text }
            let issued = has(.jwtKeepsIssueTime) && !isOld ? cached.issued : now
            let header: JSON = ["alg": "ES256", "kid": .string(settings.apnsKeyID)]
            let claims: JSON = [
                "iss": .string(settings.teamID), "iat": JSON(issued * (has(.jwtInMilliseconds) ? 1000 : 1)),
                // Signatures here are reproducible, and would otherwise repeat a token.
                "jti": isSingleUse || has(.jwtKeepsIssueTime) ? .string(Seed.random().alphanumerics(8)) : nil,
            ]
            let input = header.compact.base64url + "." + claims.compact.base64url
            let signature = (has(.jwtSignedByOtherKey) ? PrivateKey(.p256, seed: .random()) : key).sign(input.bytes)
            // Apple's own script sends DER.
            cached = (issued, input + "." + (settings.isLenient ? signature.der.base64 : signature.raw.base64url))
            return cached.text
        }
    }
}
