import AttestCoding
import AttestCrypto
import AttestScenario

/// A publish, and whom it must and may reach.
package struct Publication: Sendable {
    let mark: String
    let kind: String
    let payload: String?
    package var required: Set<PushTarget>
    /// Includes `required`.
    package var allowed: Set<PushTarget>

    /// Whether each address has a payload of its own, so that one device may get several.
    let isPerAddress: Bool
    /// If so, the payloads that are meant for each device, where that is known.
    var payloads: [PushTarget: [String]] = [:]

    package init(_ exchange: Exchange, required: Set<PushTarget>, allowed: Set<PushTarget>) {
        let isPlain = !exchange.sent.step.changes.contains { $0.field == .payload && $0.verb == .type }
        mark = exchange.sent.mark
        kind = exchange.value(.kind)?.text ?? ""
        payload = isPlain && exchange.sent.route.usage.uses(.payload) ? exchange.value(.payload)?.text : nil
        self.required = required
        self.allowed = allowed.union(required)
        isPerAddress = !exchange.sent.composer.payloads.isEmpty
    }

    var isMarked: Bool { payload?.hasPrefix(mark) == true }

    func hasContent(of push: Push) -> Bool {
        payload == push.json?["payload"]?.string && kind == push.json?["kind"]?.string
    }

    /// What is wrong with one side of a push's form (D1 and D2).
    package func flaw(_ focus: Delivery.Focus, in push: Push, stage: Stage) -> String? {
        let headers = push.request.headers
        func differs(_ name: String, _ found: String?, from wanted: String) -> String? {
            found == wanted
                ? nil
                : "\(name) is \(found.map { "'\($0.shortened(to: 60))'" } ?? "missing"), not '\(wanted.shortened(to: 60))'"
        }
        let (scheme, jwt) = (headers["authorization"] ?? "").cut(at: " ")
        let parts = (jwt ?? "").split(separator: ".", omittingEmptySubsequences: false)
        func part(_ index: Int) -> Bytes {
            parts.count == 3 ? TextEncoding.base64url.decodeCanonical(parts[index].bytes) ?? [] : []
        }
        switch focus {
        case .signature:
            guard scheme.lowercased() == "bearer", parts.count == 3 else {
                return "authorization is not 'bearer' and a JWT"
            }
            let isSigned =
                PublicKey(point: stage.keys.apnsKey.point)?.verifies(
                    raw: part(2), hash: sha256("\(parts[0]).\(parts[1])".bytes)) == true
            return isSigned
                ? nil
                : part(2).count == 64
                    ? "the JWT is not signed by APNS_KEY_PEM"
                    : "the JWT's signature is not 64 bytes of r and s in base64url"
        case .claims:
            let (header, claims) = (try? JSON(parsing: part(0)), try? JSON(parsing: part(1)))
            var issued = -Double.infinity
            if case .number(let text) = claims?["iat"] { issued = Double(text) ?? issued }
            if let text = claims?["iat"]?.string, text.isDigits { issued = Double(text) ?? issued }
            // The server's clock may be ahead by as much as still lets a request through.
            let lead = Double(max(stage.margin, stage.config.windows.maxSkew))
            return differs("alg", header?["alg"]?.string, from: "ES256") ?? differs(
                "kid", header?["kid"]?.string, from: stage.keys.apnsKeyID)
                ?? differs("iss", claims?["iss"]?.string, from: stage.config.teamID)
                ?? ((-lead..<3600).contains(push.arrival - issued)
                    ? nil : "iat is not a time in seconds within the last hour")
        case .topic: return differs("apns-topic", headers["apns-topic"], from: stage.config.bundleID)
        case .content:
            guard push.request.body.count <= 4096, let json = push.json else {
                return "the body has \(push.request.body.count) bytes, or is not JSON"
            }
            guard stage.config.profile.isProtocol, !isPerAddress else {
                let wanted = payloads[push.target] ?? [payload].compactMap { $0 }
                let isThere = wanted.isEmpty || wanted.contains { json.compact.find($0.bytes) != nil }
                return isThere ? nil : "the payload that was published for this device is nowhere in its push"
            }
            let sent = json["payload"] == .null ? nil : json["payload"]
            return differs("kind", json["kind"]?.string, from: kind)
                ?? (payload.map { differs("payload", sent?.string, from: $0) }
                    ?? (sent == nil ? nil : "there is a payload, though none was published"))
        case .pushType where stage.config.profile.isProtocol:
            guard ["accountJoined", "accountSeen"].contains(kind) else {
                return differs("apns-push-type", headers["apns-push-type"], from: "alert")
                    ?? ([nil, .null].contains(push.json?["aps"]?["alert"]) ? "there is no aps.alert" : nil)
            }
            return differs("apns-push-type", headers["apns-push-type"], from: "background") ?? differs(
                "apns-priority", headers["apns-priority"], from: "5")
                ?? differs("aps", push.json?["aps"]?.compact.text, from: #"{"content-available":1}"#)
        default: return nil
        }
    }
}
