import AttestCoding
import AttestNet
import AttestPlatform
import AttestScenario

/// Why APNs would refuse a request, by Apple's documentation of its provider API.
package struct PushObjection: Error, Sendable, CustomStringConvertible {
    /// For each `apns-push-type`, what its topic has after the bundle ID.
    private static let topicSuffixes = [
        "alert": "", "background": "", "mdm": "", "voip": ".voip", "pushtotalk": ".voip-ptt",
        "complication": ".complication", "fileprovider": ".pushkit.fileprovider", "location": ".location-query",
        "liveactivity": ".push-type.liveactivity", "controls": ".push-type.controls", "widgets": ".push-type.widgets",
    ]

    package let error: APNsError
    /// What is wrong, in more words than Apple gives.
    package let detail: String

    init(_ error: APNsError, _ detail: String) {
        self.error = error
        self.detail = detail
    }

    package var description: String { "APNs answers \(error.status) \(error.rawValue): \(detail)" }

    /// Nil if APNs would take the request.
    static func first(to visit: Visit, for account: DeveloperAccount) -> PushObjection? {
        let request = visit.request
        return toAddress(of: request) ?? toProviderToken(of: visit, for: account) ?? toHeaders(of: request)
            ?? toTopic(of: request, for: account) ?? toPayload(of: request)
    }

    private static func toAddress(of request: HTTPRequest) -> PushObjection? {
        guard let token = request.deviceToken else { return Self(.badPath, "the path is not /3/device/TOKEN") }
        guard request.method == "POST" else { return Self(.methodNotAllowed, "the method is not POST") }
        guard !token.isEmpty else { return Self(.missingDeviceToken, "the path has no token") }
        let isToken = token.utf8.count >= 64 && ByteEncoding.hex.decode(token.bytes) != nil
        return isToken ? nil : Self(.badDeviceToken, "the token is not 32 bytes or more, in hex")
    }

    private static func toProviderToken(of visit: Visit, for account: DeveloperAccount) -> PushObjection? {
        guard !visit.link.hasClientCertificate else { return nil }
        let now = visit.arrival
        guard let token = account.token(bearing: visit) else {
            return Self(.missingProviderToken, "authorization is not 'bearer' and a JWT")
        }
        // A token that is merely old was sound when it was made.
        let issued = min(token.issued ?? now, now)
        if let flaw = token.signatureFlaw ?? token.claimsFlaw(at: issued) {
            return Self(.invalidProviderToken, flaw)
        }
        return now - issued < ProviderToken.lifetime ? nil : Self(.expiredProviderToken, "iat is over an hour old")
    }

    /// D7: the headers that a push may leave out.
    package static func toHeaders(of request: HTTPRequest) -> PushObjection? {
        let headers = request.headers
        let names = headers.fields.map { $0.name.lowercased() }.filter {
            $0.hasPrefix("apns-") || $0 == "authorization"
        }
        if Set(names).count < names.count {
            return Self(.duplicateHeaders, "one of these comes twice: \(Set(names).sorted().listed(atMost: 8))")
        }
        let isBackground = headers["apns-push-type"] == "background"
        let demands: [(name: String, error: APNsError, wanted: String, isMet: (String) -> Bool)] = [
            ("apns-id", .badMessageID, "a UUID with its hyphens", { UUID(uuidString: $0) != nil }),
            ("apns-push-type", .invalidPushType, "one of Apple's push types", { topicSuffixes[$0] != nil }),
            ("apns-priority", .badPriority, "10, 5 or 1", ["10", "5", "1"].contains),
            ("apns-priority", .badPriority, "5, as a background push needs", { !isBackground || $0 != "10" }),
            ("apns-expiration", .badExpirationDate, "0 or Unix seconds", { $0.isDigits && UInt32($0) != nil }),
            ("apns-collapse-id", .badCollapseID, "64 bytes at most", { $0.utf8.count <= 64 }),
        ]
        for (name, error, wanted, isMet) in demands {
            guard let value = headers[name], !isMet(value) else { continue }
            return Self(error, "\(name) is '\(value.shortened(to: 70))', not \(wanted)")
        }
        return nil
    }

    private static func toTopic(of request: HTTPRequest, for account: DeveloperAccount) -> PushObjection? {
        guard let topic = request.headers["apns-topic"] else { return Self(.missingTopic, "there is no apns-topic") }
        let suffixes = request.headers["apns-push-type"].flatMap { topicSuffixes[$0] }.map { [$0] }
        let allowed = account.bundleIDs.flatMap { bundle in (suffixes ?? ["", ".voip"]).map { bundle + $0 } }
        guard !allowed.contains(topic), let detail = difference(in: "apns-topic", topic, from: allowed[0]) else {
            return nil
        }
        let isOthers = !topic.isEmpty && !account.bundleIDs.contains(where: topic.hasPrefix)
        return Self(isOthers ? .topicDisallowed : .badTopic, detail)
    }

    package static func toPayload(of request: HTTPRequest) -> PushObjection? {
        let limit = request.headers["apns-push-type"] == "voip" ? 5120 : 4096
        if request.body.isEmpty { return Self(.payloadEmpty, "there is no body") }
        return request.body.count > limit ? Self(.payloadTooLarge, "the body is over \(limit) bytes") : nil
    }
}

extension HTTPRequest {
    /// What follows `/3/device/`. Nil for any other path.
    package var deviceToken: String? {
        guard target.hasPrefix("/3/device/") else { return nil }
        let token = Array(target.utf8.dropFirst("/3/device/".count))
        return (token.percentDecoded ?? token).text
    }
}
