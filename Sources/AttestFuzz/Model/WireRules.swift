import AttestCoding
import AttestMint
import AttestRules
import AttestScenario

// What the rules say of a request's form, whatever the server's state.

extension Observation {
    /// `gate` is what a server meets before or during authentication, and `route` what it meets after.
    var wireRulings: (gate: Ruling, route: Ruling) {
        var (gate, route) = (Ruling(), Ruling())
        gate.refuse(
            .g4, "body-size",
            if: exchange.prepared.request.http.body.count > config.bodyLimit && config.profile.isProtocol)
        gate.open(if: exchange.prepared.mayClose)
        for deviation in step.deviations where deviation.about == nil {
            switch (deviation.verb, deviation.field) {
            case (.omit, let field?): judge(omitting: field, &gate, &route)
            case (.type, let field?): judge(retyping: field, as: deviation.value ?? "", &route)
            case (.edit, let field?) where changed(.edit, field): judge(editing: field, &gate, &route)
            case (.encoded, let field?) where changed(.encoded, field): judge(reencoding: field, &gate)
            case (.spelling, let field?):
                deviation.value == "hex" || usage.encodings[field.rawValue] == .hex ? gate.obscure() : gate.open()
            case (.signedOver, .body):
                gate.refuse(
                    .s5, "body", if: step.action.isSigned && (changed(.signedOver) || deviation.value == "other"))
            case (.signedOver, let field?):
                gate.refuse(step.action == .enrol ? .a5 : .s2, "signed-over-\(field)", if: changed(.signedOver, field))
            case (.header, _) where exchange.prepared.request.http.headers["Content-Length"]?.isDigits == false:
                gate.refuse(.g1, "invalid-http")
            case (.header, _) where deviation.value == nil && isProofHeader(deviation.subject):
                gate.refuse(.s1, "missing-header")
            case (.header, _), (.query, _), (.member, _):
                Self.harmlessExtras.contains(deviation.subject) && !isRepeated(deviation) ? gate.open() : gate.obscure()
            default: judge(deviation.framing, &gate)
            }
        }
        return (gate, route)
    }

    /// Names that the protocol gives no meaning.
    static let harmlessExtras = [
        "Authorization", "X-Game-Secret", "X-Debug", "secret", "key", "roomID", "debug", "__proto__", "note",
        "roomSecret", "token",
    ]

    private func isProofHeader(_ name: String) -> Bool {
        config.profile.isProtocol && step.action.isSigned
            && ["X-Device-ID", "X-Key-ID", "X-Timestamp", "X-Nonce", "X-Body-SHA256", "X-Assertion"].contains(name)
    }

    private func isRepeated(_ extra: Deviation) -> Bool {
        extra.verb == .member ? usage.inBody.contains(extra.subject) : !config.profile.isProtocol
    }

    private func judge(_ framing: Framing?, _ gate: inout Ruling) {
        switch framing {
        case .unsigned: gate.refuse(.s1, "unsigned", if: step.action.isSigned)
        case .chunked, .padded: gate.open(if: !config.profile.isProtocol)
        case .otherKeyForm: gate.obscure(if: step.action == .message || step.deviations.count > 1)
        case .noUpgrade, .bytes, .otherTimeUnit: gate.obscure()
        default: break
        }
    }

    private func judge(omitting field: Field, _ gate: inout Ruling, _ route: inout Ruling) {
        switch field {
        case .payload, .mac: break
        case .credID, .counter, .method, .path, .body, .clientData, .key: gate.obscure()
        case .environment: route.refuse(.e1, "environment")
        case .secret where step.action == .publish || step.action == .connect: gate.obscure()
        case .assertion, .deviceID, .keyID, .timestamp, .nonce, .bodyHash, .challenge, .authorID:
            gate.refuse(step.action.isSigned ? .s1 : step.action == .connect ? .r3 : .g1, "missing-\(field)")
        case .address where step.addresses.count > 1 && step.action == .publish: route.obscure()
        case .address where step.action == .publish || exchange.prepared.addresses.isEmpty: route.obscure()
        default:
            route.refuse(
                field == .secret && step.deviations.contains { $0.name == "query:secret" }
                    && step.action == .registerRoom ? .r4 : .g1, "missing-\(field)")
        }
    }

    private func judge(retyping field: Field, as json: String, _ route: inout Ruling) {
        let isInEntry = field == .address || (field == .credID && step.action != .publish)
        if has(.omit, field) || (isInEntry && exchange.prepared.addresses.isEmpty) { return route.obscure() }
        switch (field, json) {
        case (.credID, "null"), (.credID, "\"\""): route.refuse(.p6, "empty-cred-id")
        case (.payload, "null"), (.addresses, "[]"): route.obscure()
        case (_, let text) where text.hasPrefix("\"") && field != .addresses: route.obscure()
        case (.environment, _): route.refuse(.e1, "environment")
        default:
            usage.inBody.contains(field.rawValue) && config.profile.isProtocol
                ? route.refuse(.g1, "wrong-type") : route.obscure()
        }
    }

    private func judge(editing field: Field, _ gate: inout Ruling, _ route: inout Ruling) {
        switch field {
        case .secret, .challenge, .keyID, .mac, .text: break
        case .bodyHash: gate.refuse(.s5, "body-hash")
        case .assertion, .attestation:
            self[field]?.isEmpty == true ? gate.refuse(field == .assertion ? .s1 : .g1, "empty-\(field)") : gate.open()
        case .body:
            // A server may parse the body before it authenticates, and may read it leniently as text.
            gate.open()
            let body = exchange.prepared.request.http.body.withoutByteOrderMark
            let isObject = (try? JSON(parsing: body.text.bytes.map { $0 < 32 ? 32 : $0 }, json5: true))?.members != nil
            isObject || !config.profile.isProtocol ? route.obscure() : route.refuse(.g1, "malformed-json")
        case .path where config.profile.isProtocol && self[.path]?.percentDecoded?.isUTF8 != true:
            gate.refuse(.g3, "malformed-path")
        default: gate.obscure()
        }
    }

    private func judge(reencoding field: Field, _ gate: inout Ruling) {
        switch field {
        case .mac: break
        case .assertion, .attestation:
            gate.open()
            let length = exchange.prepared.composer.encodedTexts[field.rawValue]?.count ?? .max
            gate.refuse(.g1, "no-object", if: length < Self.smallestObject && !has(.omit, field) && !has(.type, field))
        case .bodyHash: isRespelling(field, of: self[field]) ? gate.open() : gate.refuse(.s5, "body-hash")
        default: gate.obscure()
        }
    }

    /// P2, R3 and M1, given the key that the server holds.
    func macRuling(under stored: Bytes?, rule: Rule) -> Ruling {
        var ruling = Ruling()
        guard let mac = exchange.prepared.composer.mac, !has(.omit, .mac), !step.deviations.has(framing: .macAsArray)
        else {
            ruling.refuse(rule, "mac-missing")
            return ruling
        }
        if let stored, let used = self[.secret], used != stored {
            // HMAC pads its key with zeros.
            let isEquivalent = used.reversed().drop { $0 == 0 }.elementsEqual(stored.reversed().drop { $0 == 0 })
            let isOffered = step.deviations.contains { $0.verb == .query && $0.value == "{secret}" }
            isEquivalent ? ruling.open() : ruling.refuse(isOffered && rule == .r3 ? .r4 : rule, "other-secret")
        }
        ruling.refuse(rule, "other-key-form", if: step.deviations.has(framing: .otherKeyForm))
        // With an edited secret, an edited key could be the right one again.
        if changed(.macOver) { changed(.edit, .secret) ? ruling.open() : ruling.refuse(rule, "mac-over-other-values") }
        if changed(.edit, .mac) || changed(.encoded, .mac) {
            isRespelling(.mac, of: mac.value) ? ruling.open() : ruling.refuse(rule, "mac-changed")
        }
        return ruling
    }

    /// S6 and R5. Returns the time as a number, if it is one.
    func judgeTimestamp(rule: Rule, _ ruling: inout Ruling) -> Int? {
        guard usage.uses(.timestamp), let text = self[.timestamp]?.text else { return nil }
        guard let value = Double(text.trimmed), value == value.rounded(), abs(value) < 1e15 else {
            text.contains(".") && !config.profile.isProtocol
                ? ruling.open() : ruling.refuse(rule, "timestamp-malformed")
            return nil
        }
        let distance = abs(Int(value) - now)
        ruling.refuse(
            rule, Int(value) > now ? "timestamp-future" : "timestamp-stale",
            if: distance >= config.windows.maxSkew + slack)
        ruling.open(if: distance > config.windows.maxSkew - slack || !text.isDigits || text.hasPrefix("0"))
        return Int(value)
    }

    /// G3, for the values that this wire has.
    func judgeIdentifiers(_ fields: Field..., in ruling: inout Ruling) {
        for field in fields where usage.uses(field) && step.values[field] != nil {
            if let value = self[field], !isIdentifier(value) { ruling.refuse(.g3, "malformed-\(field)") }
        }
    }
}
