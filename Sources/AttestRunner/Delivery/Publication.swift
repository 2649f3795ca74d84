import AttestApple
import AttestCoding
import AttestRules
import AttestScenario

/// A publish, and whom it must and may reach.
package struct Publication: Sendable {
    let step: Step
    let stepIndex: Int
    let evidence: LazyEvidence
    /// The side of its delivery that is judged. Nil if none is.
    package var focus: Delivery.Focus?
    /// Whether another check judges this delivery, so that this one is skipped if it goes wrong.
    let isPremise: Bool
    /// What the reply claimed: -1 if it claimed nothing, and nil if it did not have to.
    let recipients: Int?
    /// Set if the publish is a refused one, or the witness's.
    package var blame: Blame?
    /// For a refused one, the rule that its push would break.
    package var refusal: Rule?
    /// The targets that it would reach, had APNs not called them gone.
    package var silenced = Set<PushTarget>()

    /// Whether the caller got a 4xx, whatever became of its pushes.
    private let wasRejected: Bool
    let mark: String
    let kind: String
    let payload: String?
    package var required: Set<PushTarget>
    /// Includes `required`.
    package var allowed: Set<PushTarget>

    /// Whether each address has a payload or a token of its own, so that one device may get several pushes.
    let isPerAddress: Bool
    /// If so, the payloads that are meant for each device, where that is known.
    var payloads: [PushTarget: [String]] = [:]

    /// `step` is the scenario's, and `index` its place there.
    package init(
        _ exchange: Exchange, of step: Step, at index: Int, required: Set<PushTarget>, allowed: Set<PushTarget>
    ) {
        self.step = exchange.sent.step
        isPremise = step.expectation?.isPremise == true
        stepIndex = index
        evidence = LazyEvidence { exchange.evidence(of: step, expected: "") }
        recipients = exchange.countsRecipients ? exchange.recipients ?? -1 : nil
        let isPlain = !exchange.sent.step.changes.contains { $0.field == .payload && $0.verb == .type }
        wasRejected = exchange.reply.map { $0.status / 100 == 4 } == true
        mark = exchange.sent.mark
        kind = exchange.value(.kind)?.text ?? ""
        payload = isPlain && exchange.sent.route.usage.uses(.payload) ? exchange.value(.payload)?.text : nil
        self.required = required
        self.allowed = allowed.union(required)
        let repeatsToken = exchange.sent.route.namesDevice && exchange.sent.step.addresses.count > 1
        isPerAddress = repeatsToken || !exchange.sent.composer.payloads.isEmpty
    }

    var isMarked: Bool { payload?.hasPrefix(mark) == true }

    func hasContent(of push: Push) -> Bool {
        payload == push.json?["payload"]?.string && kind == push.json?["kind"]?.string
    }

    /// What is wrong with one side of a push's form (D1, D2 and D7).
    func flaw(_ focus: Delivery.Focus, in push: Push, testbed: Testbed) -> String? {
        let headers = push.request.headers
        switch focus {
        case .signature, .claims:
            guard !push.visit.link.hasClientCertificate, push.token?.isForeign != true else { return nil }
            guard let token = push.token else { return "authorization is not 'bearer' and a JWT" }
            // The server's clock may be ahead by as much as still lets a request through.
            let lead = Double(max(testbed.facts.margin, testbed.config.windows.maxSkew))
            return focus == .signature ? token.signatureFlaw : token.claimsFlaw(at: push.arrival, lead: lead)
        case .headers: return PushObjection.toHeaders(of: push.request)?.description
        case .topic: return difference(in: "apns-topic", headers["apns-topic"], from: testbed.config.bundleID)
        case .priority:
            guard headers["apns-push-type"] == "background", headers["apns-priority"] == nil else { return nil }
            return "a background push with no apns-priority"
        case .content, .size:
            if push.isTooLarge { return wasRejected ? nil : "a push of \(push.request.body.count) bytes" }
            guard let json = push.json else { return "a push whose body is not JSON" }
            if focus == .size { return nil }
            guard testbed.profile.keeps(.payloads), !isPerAddress else {
                let wanted = payloads[push.target] ?? [payload].compactMap { $0 }
                // A long one may have been made to fit.
                let isThere =
                    wanted.isEmpty
                    || wanted.contains { json.compact.find($0.utf8.count > 1000 ? mark.bytes : $0.bytes) != nil }
                return isThere ? nil : "the payload that was published for this device is nowhere in its push"
            }
            let sent = json["payload"] == .null ? nil : json["payload"]
            return difference(in: "kind", json["kind"]?.string, from: kind)
                ?? (payload.map { difference(in: "payload", sent?.string, from: $0) }
                    ?? (sent == nil ? nil : "there is a payload, though none was published"))
        case .pushType where testbed.profile.keeps(.payloads):
            guard ["accountJoined", "accountSeen"].contains(kind) else {
                return difference(in: "apns-push-type", headers["apns-push-type"], from: "alert")
                    ?? ([nil, .null].contains(push.json?["aps"]?["alert"]) ? "there is no aps.alert" : nil)
            }
            return difference(in: "apns-push-type", headers["apns-push-type"], from: "background") ?? difference(
                in: "apns-priority", headers["apns-priority"], from: "5")
                ?? difference(in: "aps", push.json?["aps"]?.compact.text, from: #"{"content-available":1}"#)
        default: return nil
        }
    }
}
