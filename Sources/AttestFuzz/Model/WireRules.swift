import AttestCoding
import AttestMint
import AttestProfile
import AttestRules
import AttestScenario

// What the rules say of a request's form, whatever the server's state.

extension SeenRequest {
    /// `gate` is what a server meets before or during authentication, and `route` what it meets after.
    var wireRulings: (gate: Ruling, route: Ruling) {
        var (gate, route) = (Ruling(), Ruling())
        gate.refuse(.g4, "body-size", .bodyTooLarge, if: keeps(.wire) && self[.body]?.count ?? 0 > config.bodyLimit)
        gate.open(if: sent.mayClose)
        // There it is the first message that is edited.
        gate.obscure(if: step.action == .connect && has(.edit, .body))
        for change in step.changes {
            switch change {
            case .field(let field, let change): judge(change, of: field, &gate, &route)
            case .extra(let place, let name, let value): judge(extra: name, value, in: place, &gate)
            case .framing(let framing): judge(framing, &gate)
            case .padded: gate.open(if: !keeps(.wire))
            case .bytes: gate.obscure()
            case .mint, .credential, .detour, .macKey, .opcode, .fragments, .pause: break
            }
        }
        return (gate, route)
    }

    private func judge(_ change: FieldChange, of field: Field, _ gate: inout Ruling, _ route: inout Ruling) {
        switch change {
        case .omit: judge(omitting: field, &gate, &route)
        case .type(let json): judge(retyping: field, as: json, &route)
        case .edit: if changed(.edit, field) { judge(editing: field, &gate, &route) }
        case .encoded: if changed(.encoded, field) { judge(reencoding: field, &gate) }
        case .spelling(let encoding):
            encoding == .hex || usage.encodings[field.rawValue] == .hex ? gate.obscure() : gate.open()
        // A held challenge was fetched for an earlier step's values.
        case .signedOver where self.route.isAnnounced && sent.fetched == nil: gate.obscure()
        // Another design may sign its JSON in a canonical form.
        case .signedOver(.compact) where field == .body && !keeps(.wire): gate.obscure()
        case .signedOver(let edit) where field == .body:
            let isDigested = usage.authenticated.contains("bodyHash") && sent.mac != nil
            let isChanged = changed(.signedOver) || edit == .other
            let rule: Rule =
                self.route.has(.assertion)
                ? .s5 : !self.route.has(.secret) ? .m1 : self.route.scope == .room ? .r3 : .p2
            gate.refuse(
                rule, "body",
                rule != .s5 ? .macOverOtherValues : edit == .compact ? .respacedAfterSigning : .changedBody,
                if: (rule == .s5 || isDigested) && isChanged)
        case .signedOver:
            gate.refuse(
                step.action == .enrol ? .a5 : .s2, "signed-over-\(field)",
                step.action == .enrol ? .otherAttestationNonce : .movedAssertion, if: changed(.signedOver))
        case .set, .macOver: break
        }
    }

    private func judge(extra name: String, _ value: String?, in place: Change.Place, _ gate: inout Ruling) {
        if place == .query, route.objects.contains(where: { $0.name == name }) { return gate.open() }
        let isOwn =
            switch place {
            case .member, .json, .firstMember: usage.inBody.contains(name)
            case .header:
                usage.headers.contains(name.lowercased())
                    || Self.framingHeaders.contains(where: name.lowercased().hasPrefix)
            // A secret in a URL counts for nothing (R4).
            case .query: Field(rawValue: name).map { $0 != .secret && has(.omit, $0) } == true
            }
        // Another wire may have a meaning for any name.
        let hasOwnNames = place.isInBody || (place == .header && config.profile.keeps(.wire))
        let isMeaningless = !isOwn && (keeps(.wire) || (hasOwnNames && Self.harmlessExtras.contains(name)))
        if place == .header, sent.hasInvalidLength {
            gate.refuse(.g1, "invalid-http", .invalidHTTP)
        } else if place == .header, value == nil, isProofHeader(name) {
            gate.refuse(.s1, "missing-header", .missingInstall)
        } else if place == .header, step.action == .connect, !sent.request.http.isOpeningHandshake {
            // A proxy writes `Connection` itself.
            name.lowercased() == "connection"
                ? gate.obscure() : gate.refuse(.l4, "invalid-handshake", .invalidHandshake)
        } else {
            // Nothing that is added to the body can mend a proof that was made over other values (G6).
            isMeaningless || (place.isInBody && changed(.signedOver)) ? gate.open() : gate.obscure()
        }
    }

    /// The starts of the names of headers that HTTP itself reads.
    private static let framingHeaders = [
        "host", "content-", "transfer-encoding", "expect", "connection", "upgrade", "sec-websocket-", "cookie",
    ]

    /// Names that no wire is likely to give a meaning.
    static let harmlessExtras = [
        "Authorization", "X-Game-Secret", "X-Debug", "secret", "key", "roomID", "debug", "__proto__", "note",
        "roomSecret", "token",
    ]

    private func isProofHeader(_ name: String) -> Bool {
        keeps(.wire) && route.isSigned
            && ["X-Device-ID", "X-Key-ID", "X-Timestamp", "X-Nonce", "X-Body-SHA256", "X-Assertion"].contains(name)
    }

    private func judge(_ framing: Framing, _ gate: inout Ruling) {
        switch framing {
        case .unsigned: gate.refuse(.s1, "unsigned", .noAssertion, if: route.has(.assertion))
        case .chunked: gate.open(if: !keeps(.wire))
        case .otherKeyForm: gate.obscure(if: step.action == .message || step.changes.count > 1)
        case .noUpgrade, .manyHeaders, .otherTimeUnit: gate.obscure()
        case .noFirstMessage: gate.refuse(.r3, "no-first-message", .silentSocket)
        case .claimed, .respaced, .lowerCaseHeaders, .macAsArray, .pingBetween, .halfClosed, .unmasked, .reservedBits:
            break
        }
    }

    private func judge(omitting field: Field, _ gate: inout Ruling, _ route: inout Ruling) {
        switch field {
        case .payload, .mac: break
        case .assertion where self.route.has(.assertion): gate.refuse(.s1, "missing-assertion", .noAssertion)
        case .credID, .counter, .method, .path, .body, .clientData, .key: gate.obscure()
        case .environment where self.route.effect != .release: route.refuse(.e1, "environment")
        case .secret where self.route.has(.secret): gate.obscure()
        case .assertion, .deviceID, .keyID, .timestamp, .nonce, .bodyHash, .challenge, .authorID:
            // A route of the user's own may well do without a value that nothing signs.
            guard !step.action.isOwnRoute || self.route.isSigned && field != .authorID else { return gate.obscure() }
            gate.refuse(
                self.route.isSigned ? .s1 : step.action == .connect ? .r3 : .g1, "missing-\(field)",
                self.route.isSigned
                    ? .missingInstall : step.action == .connect ? .missingSignedValue : .missingField)
        case _ where !keeps(.wire) && field != .secret: route.obscure()
        case .address where step.addresses.count > 1 && step.action == .publish: route.obscure()
        case .address where step.action == .publish || sent.addresses.isEmpty: route.obscure()
        default:
            route.refuse(
                field == .secret && step.changes.extras(in: .query).contains { $0.name == "secret" }
                    && step.action == .registerRoom ? .r4 : .g1, "missing-\(field)", .missingField)
        }
    }

    private func judge(retyping field: Field, as json: JSON?, _ route: inout Ruling) {
        let isInEntry = field == .address || (field == .credID && step.action != .publish)
        if has(.omit, field) || (isInEntry && sent.addresses.isEmpty) { return route.obscure() }
        switch (field, json) {
        case (.credID, .null), (.credID, .string("")):
            keeps(.payloads) ? route.refuse(.p6, "empty-cred-id") : route.obscure()
        case (.payload, .null), (.addresses, .array([])): route.obscure()
        case (_, .string) where field != .addresses: route.obscure()
        case (.environment, _) where keeps(.wire): route.refuse(.e1, "environment")
        default:
            usage.inBody.contains(field.rawValue) && keeps(.wire)
                ? route.refuse(.g1, "wrong-type", .pushFieldOfWrongType) : route.obscure()
        }
    }

    private func judge(editing field: Field, _ gate: inout Ruling, _ route: inout Ruling) {
        switch field {
        case .secret, .challenge, .keyID, .mac, .text: break
        case .bodyHash: gate.refuse(.s5, "body-hash", .changedBody)
        case .assertion, .attestation:
            self[field]?.isEmpty == true
                ? gate.refuse(
                    field == .assertion ? .s1 : .g1, "empty-\(field)",
                    field == .assertion ? .noAssertion : .missingField) : gate.open()
        case .body where changed(.signedOver, .body): break

        case .method where step.action == .connect: gate.refuse(.l4, "invalid-handshake", .invalidHandshake)
        case .body:
            // A server may parse the body before it authenticates, and may read it leniently as text.
            gate.open()
            let body = (self[.body] ?? []).withoutByteOrderMark
            let isObject = (try? JSON(parsing: body.text.bytes.map { $0 < 32 ? 32 : $0 }, json5: true))?.members != nil
            isObject || !keeps(.wire) ? route.obscure() : route.refuse(.g1, "malformed-json", .malformedJSON)
        case .path where keeps(.wire) && self[.path]?.percentDecoded?.isUTF8 != true:
            gate.refuse(.g3, "malformed-path")
        default: gate.obscure()
        }
    }

    private func judge(reencoding field: Field, _ gate: inout Ruling) {
        switch field {
        case .mac: break
        case .assertion, .attestation:
            gate.open()
            let length = sent.encodedText(of: field)?.count ?? .max
            gate.refuse(
                .g1, "no-object", .malformedAssertion,
                if: length < Self.smallestObject && !has(.omit, field) && !has(.type, field))
        case .bodyHash: isRespelling(field, of: self[field]) ? gate.open() : gate.refuse(.s5, "body-hash", .changedBody)
        default: gate.obscure()
        }
    }

    /// For a route that may prove its room's or game's secret by a MAC, by sending it, or not at all.
    func secretRuling(under stored: Bytes?, rule: Rule) -> Ruling {
        let known = route.has(.secret) ? stored : nil
        guard !route.has(.mac) else { return macRuling(under: known, rule: rule) }
        var ruling = Ruling()
        ruling.refuse(rule, "other-secret", .wrongKey, if: known != nil && self[.secret] != known)
        // A second value in the query may be the one that the server reads.
        ruling.obscure(if: route.has(.secret) && !step.changes.extras(in: .query).isEmpty)
        return ruling
    }

    /// P2, R3 and M1, given the key that the server holds.
    func macRuling(under stored: Bytes?, rule: Rule) -> Ruling {
        var ruling = Ruling()
        guard let mac = sent.mac, !has(.omit, .mac), !step.changes.has(framing: .macAsArray)
        else {
            ruling.refuse(rule, "mac-missing", .missingMAC)
            return ruling
        }
        if let stored, let used = self[.secret], used != stored {
            // HMAC pads its key with zeros.
            let isEquivalent = used.reversed().drop { $0 == 0 }.elementsEqual(stored.reversed().drop { $0 == 0 })
            let isOffered = step.changes.extras(in: .query).contains { $0.value == "{secret}" }
            isEquivalent
                ? ruling.open() : ruling.refuse(isOffered && rule == .r3 ? .r4 : rule, "other-secret", .wrongKey)
        }
        if let key = step.changes.macKey {
            Cast.isLiteral(key) || key == "{leaked-key}"
                ? ruling.refuse(rule, "default-key", .defaultKey) : ruling.refuse(rule, "other-key", .wrongKey)
        }
        ruling.refuse(rule, "other-key-form", .defaultKey, if: step.changes.has(framing: .otherKeyForm))
        // With an edited secret, an edited key could be the right one again.
        if changed(.macOver) {
            changed(.edit, .secret) ? ruling.open() : ruling.refuse(rule, "mac-over-other-values", .macOverOtherValues)
        }
        if changed(.edit, .mac) || changed(.encoded, .mac) {
            isRespelling(.mac, of: mac.value) ? ruling.open() : ruling.refuse(rule, "mac-changed", .nearMAC)
        }
        return ruling
    }

    /// S6 and R5. Returns the time as a number, if it is one.
    func judgeTimestamp(rule: Rule, _ ruling: inout Ruling) -> Int? {
        guard counts(.timestamp), let text = self[.timestamp]?.text else { return nil }
        guard let value = Double(text.trimmed), value == value.rounded(), abs(value) < 1e15 else {
            // Another design may read as much of a number as there is.
            !text.isDigits && text.first?.isNumber == true && !keeps(.identifiers)
                ? ruling.open() : ruling.refuse(rule, "timestamp-malformed", .timestampNotANumber)
            return nil
        }
        let distance = abs(Int(value) - now)
        let window = Int(value) > now ? config.windows.future : config.windows.maxSkew
        let near: Defect = Int(value) > now ? .futureTimestamp : .staleTimestamp
        ruling.refuse(
            rule, Int(value) > now ? "timestamp-future" : "timestamp-stale",
            !text.isDigits ? .timestampNotANumber : distance > 1_000_000_000 ? .farTimestamp : near,
            if: distance >= window + slack)
        ruling.open(if: distance > max(0, window - slack) || !text.isDigits || text.hasPrefix("0"))
        return Int(value)
    }

    /// G3, for the values that this wire has.
    func judgeIdentifiers(_ fields: Field..., in ruling: inout Ruling) {
        for field in fields where usage.uses(field) && step.values[field] != nil {
            guard let value = self[field], !isIdentifier(value) else { continue }
            keeps(.identifiers) ? ruling.refuse(.g3, "malformed-\(field)") : ruling.open()
        }
    }
}
