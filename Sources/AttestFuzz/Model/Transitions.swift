import AttestCoding
import AttestMint
import AttestProfile
import AttestRules
import AttestRunner
import AttestScenario

// The protocol as a pure function: a world and an observed request give a ruling, and the world after it.

extension World {
    /// What a ruling on a publish adds.
    struct Effect {
        var ruling: Ruling
        var isAuthenticated = false
        var published: [Slot]?
    }

    /// A challenge has been issued. Older ones may now be void.
    mutating func issue(_ text: Bytes, as challenge: Challenge) {
        for (other, older) in challenges where older.device == challenge.device || challenge.device == nil {
            challenges[other]?.isDoubtful = true
        }
        challenges[text] = challenge
    }

    mutating func apply(_ seen: SeenRequest, inRace: Bool) -> Effect {
        var (gate, route) = seen.wireRulings
        // Under contention a server may refuse what it would otherwise accept.
        gate.open(if: inRace)
        if inRace, seen.route.hasProof, let key = seen.sent.device?.keyID { racers.insert(key) }
        var effect = Effect(ruling: Ruling())
        grants.judge(seen, &gate)
        if seen.route.action != .connect { judgeMAC(seen, &gate) }
        switch seen.route.action {
        case .challenge: seen.judgeIdentifiers(.deviceID, in: &gate)
        case .enrol: enrol(seen, &gate)
        case .connect:
            connect(seen, &gate)
            gate.excuse(seen.route.keepsNobodyOut)
            if seen.route.isSigned { _ = signed(seen, &gate, &route) }
        case .message: gate.open(if: seen[.text].map { $0.count > 1000 || !$0.isUTF8 } == true)
        default:
            effect.published =
                seen.route.isSigned
                ? signed(seen, &gate, &route) : perform(seen, isOtherwiseSound: gate.mustAccept, &route)
        }
        // A detour must not help a forgery (G6). What it does to any other request is left open.
        if seen.step.changes.detour != nil {
            let isForged = [gate, route].contains { $0.breaks(.s2, .k1, .p2, .r3, .m1) }
            isForged ? gate.refuse(.g6, "detour", .detour) : gate.obscure()
        }
        effect.isAuthenticated = gate.mustAccept || seen.isAccepted
        grants.noteGrants(of: seen)
        gate.merge(route)
        effect.ruling = gate
        return effect
    }

    private mutating func useChallenge(_ seen: SeenRequest, rules: (forged: Rule, spent: Rule), _ ruling: inout Ruling)
    {
        guard seen.route.has(.challenge), let text = seen[.challenge] else { return }
        guard let challenge = challenges[text] else {
            func loosely(_ text: Bytes) -> Bytes {
                let bytes = Edit.essence(of: text)
                return ByteEncoding.hex.decode(bytes) ?? ByteEncoding.base64.decode(bytes) ?? bytes
            }
            return challenges.keys.contains { loosely($0) == loosely(text) }
                ? ruling.open() : ruling.refuse(rules.forged, "challenge-never-issued", .unissuedChallenge)
        }
        ruling.refuseReuse(rules.spent, "challenge-spent", .spentChallenge, if: challenge.isSpent)
        let overdue = seen.now - challenge.issued - seen.config.windows.challengeLifetime
        ruling.refuse(rules.forged, "challenge-expired", .expiredChallenge, if: overdue > 2)
        ruling.open(if: overdue > -3)
        let isOthers = challenge.device != nil && challenge.device != seen[.deviceID]
        ruling.refuse(.a2, "challenge-of-other-device", if: isOthers && seen.step.action == .enrol)
        ruling.open(
            if: challenge.isDoubtful || isOthers
                || (seen.sent.fetched == nil && !seen.keeps(.spending)))
        if seen.isAccepted { challenges[text]?.isSpent = true } else { challenges[text]?.isDoubtful = true }
    }

    private mutating func enrol(_ seen: SeenRequest, _ ruling: inout Ruling) {
        let keyID = seen[.keyID] ?? []
        ruling.merge(seen.proofRuling)
        seen.judgeIdentifiers(.deviceID, in: &ruling)
        useChallenge(seen, rules: (.a1, .a1), &ruling)
        ruling.refuse(.a6, "key-id", .otherKeyID, if: keyID != seen.sent.device?.keyID)
        if let known = installs[keyID] {
            if seen.isAccepted { installs[keyID]?.hasEnrolledAgain = true }
            ruling.open()
            grants.doubtAll(unseenToo: false)
            ruling.refuse(
                .a12, "key-of-other-device", .keyOfOtherDevice, if: known.deviceID != seen.device && !known.isReplaced)
            ruling.refuse(
                .a12, "key-of-other-login", .keyOfOtherLogin,
                if: seen.step.borrowing != nil && seen.config.profile.hasSeveralUsers)
            ruling.obscure(if: known.isReplaced)
            return
        }
        ruling.obscure(if: seen.step.borrowing != nil)
        let hasOneKey = seen.config.policies.hasOneKeyPerDevice && seen.device != nil
        let siblings = hasOneKey ? installs.filter { $1.deviceID == seen.device } : [:]
        ruling.open(if: !siblings.isEmpty)
        // Another play may take a literal deviceID at any moment.
        ruling.obscure(if: hasOneKey && seen.isLiteral(.deviceID))
        guard seen.isAccepted else { return }
        installs[keyID] = Install(deviceID: seen.device, counter: 0...seen.sent.counter)
        for (key, sibling) in siblings {
            installs[key]?.isReplaced = true
            installs[key]?.slots = sibling.slots.mapValues { _ in false }
        }
    }

    /// S1 to S9, then the route.
    private mutating func signed(_ seen: SeenRequest, _ gate: inout Ruling, _ route: inout Ruling) -> [Slot]? {
        // Without a key ID on the wire, another's deviceID names that install.
        let named =
            seen.usage.carried.contains("keyID") || seen.device == nil
            ? [:] : installs.filter { $1.deviceID == seen.device }
        let keyID = (named.count == 1 ? named.keys.first : nil) ?? seen[.keyID] ?? []
        gate.merge(seen.proofRuling)
        gate.refuse(
            .s1, "empty-header", .missingNonce,
            if: [Field.nonce, .timestamp].contains { seen.counts($0) && seen[$0]?.isEmpty == true })
        guard let install = installs[keyID],
            install.deviceID == seen.device || seen.device == nil || install.deviceID == nil
        else {
            gate.refuse(.s2, "install-unknown", .unknownInstall)
            return nil
        }
        if let signer = seen.sent.device?.keyID, signer != keyID {
            racers.isSuperset(of: [signer, keyID])
                ? gate.refuse(.s12, "keys-mixed", .mixedKeys)
                : gate.refuse(.s2, "other-installs-key", .otherInstallsKey)
        }
        let isForged = gate.breaks(.s1, .s2, .s5, .s12)
        let isOwnCount = install.countingRoute ?? seen.route.name == seen.route.name
        // An attestation over a new challenge takes the key, so no observer can bring that reset about.
        let isKeyHoldersReset = install.hasEnrolledAgain && seen.config.profile.route(.enrol)?.signsChallenge == true
        gate.refuseReuse(
            isKeyHoldersReset ? .a12 : .s4, "counter",
            install.hasEnrolledAgain ? .counterAfterEnrolment : isOwnCount ? .lowerCounter : .counterOnOtherRoute,
            if: seen.counter <= install.counter.lowerBound)
        gate.open(if: seen.counter <= install.counter.upperBound)
        gate.refuse(.a12, "replaced-key", .replacedKey, if: install.isReplaced)
        if let bound = seen.config.policies.maxCounterAdvance {
            gate.refuse(
                .s4, "counter-advance", .counterPastBound,
                if: Int(seen.counter) - Int(install.counter.upperBound) > bound)
            gate.open(if: Int(seen.counter) - Int(install.counter.lowerBound) > bound)
        }
        let timestamp = seen.judgeTimestamp(rule: .s6, &gate)
        judgeNonce(seen, in: "request", of: keyID, rule: .s7, &gate)
        useChallenge(seen, rules: (.s6, .s7), &gate)
        let published = perform(seen, isOtherwiseSound: gate.mustAccept, &route)

        // S8: a forgery spends nothing, a sound request spends whatever its route says, and the rest is left open.
        guard !isForged else { return published }
        let isSpent =
            seen.isAccepted
            || (gate.mustAccept && !route.isOpen && !route.breaks(.g3) && seen.keeps(.spending))
        if seen.isAccepted {
            installs[keyID]?.countingRoute = seen.route.name
            installs[keyID]?.hasEnrolledAgain = false
        }
        installs[keyID]?.counter =
            isSpent
            ? seen.counter...seen.counter : install.counter.lowerBound...max(install.counter.upperBound, seen.counter)
        spendNonce(seen, in: "request", of: keyID, timestamp: timestamp, certainly: isSpent)
        return published
    }

    /// The route's own part, by its effect. Returns the addresses that a publish names.
    private mutating func perform(_ seen: SeenRequest, isOtherwiseSound: Bool, _ route: inout Ruling) -> [Slot]? {
        switch seen.route.effect {
        case .claimSecret(.room):
            let isSound = isOtherwiseSound && route.mustAccept
            Self.register(seen, .roomID, in: &rooms, rules: (.r1, .r8), isOtherwiseSound: isSound, &route)
        case .claimSecret(.game):
            Self.register(seen, .credID, in: &games, rules: (.p1, .p8), isOtherwiseSound: false, &route)
        case .hold, .release, .publish: return section4(seen, &route)
        case .enrol, .join, nil: if seen.route.action.isOwnRoute { ownRoute(seen, &route) }
        }
        return nil
    }

    /// The room or game that a route of the user's own names, and the secret by which it proves that.
    private func ownRoute(_ seen: SeenRequest, _ ruling: inout Ruling) {
        let route = seen.route
        let stored = route.scope.flatMap { seen[$0.field] }.flatMap { route.scope == .room ? rooms[$0] : games[$0] }
        let rule: Rule = route.scope == .room ? .r3 : .p2
        if let scope = route.scope, stored == nil {
            !route.has(.secret) || seen.isLiteral(scope.field)
                ? ruling.open() : ruling.refuse(rule, "scope-unknown", .wrongKey)
        }
        // What such a route makes of an unusual name is its own affair.
        ruling.open(if: [Field.authorID, .deviceID, .nonce].contains { seen.step.values[$0]?.isPlainTerm == false })
        if route.has(.secret) { ruling.merge(seen.secretRuling(under: stored, rule: rule)) }
    }

    /// On any request: a MAC under a key of the app's, and the timestamp and nonce of a MAC that has no assertion beside it.
    private mutating func judgeMAC(_ seen: SeenRequest, _ ruling: inout Ruling) {
        let route = seen.route
        var own = route.has(.mac) && !route.has(.secret) ? seen.macRuling(under: nil, rule: .m1) : Ruling()
        if route.action == .message {
            own.refuse(.m1, "other-key", .wrongKey, if: seen.step.values[.key] != nil)
            own.refuse(
                .m1, "bar-in-nonce", .separatorInNonce,
                if: seen.usage.uses(.nonce) && seen[.nonce]?.contains(124) == true)
        }
        ruling.merge(own)
        guard !route.isSigned else { return }
        // A publish outside every game has no MAC, and so nothing that must be fresh.
        let covered = seen.sent.mac == nil ? [] : route.usage.authenticated
        let isInRoom = route.has(.secret) && route.scope == .room
        let timestamp = covered.contains("timestamp") ? seen.judgeTimestamp(rule: isInRoom ? .r5 : .m5, &ruling) : nil
        ruling.open(if: !covered.contains("timestamp") && seen.step.values[.timestamp] != nil)
        guard covered.contains("nonce") else { return ruling.open(if: seen.mayShareNonce) }
        // One nonce of two installs is left open, unless a room or a game is theirs in common.
        let scope = seen.step.scope.flatMap { seen[$0.kind.field] }
        let owner = route.name.bytes + [0] + (scope ?? (route.action == .message ? [] : seen.step.actor.bytes))
        judgeNonce(seen, in: "mac", of: owner, rule: isInRoom ? .r6 : .m3, &ruling)
        // M4 is a should rule. Its breach shows as a wrong refusal, which the judge charges to it.
        guard !own.breaks(.m1) || route.hasProof else { return }
        spendNonce(seen, in: "mac", of: owner, timestamp: timestamp, certainly: seen.isAccepted)
    }

    private mutating func section4(_ seen: SeenRequest, _ route: inout Ruling) -> [Slot]? {
        let action = seen.route.action
        let keyID = seen[.keyID] ?? []
        // Without App Attest an install shows only in what it registers.
        if !seen.config.profile.has(.enrol), installs[keyID] == nil { installs[keyID] = Install(deviceID: nil) }
        let credID = action == .publish ? seen[.credID] : nil
        let isAssigned = seen.config.profile.assignsAddresses
        let slots = seen.sent.addresses.map {
            Slot(
                scope: action == .publish ? credID?.text : $0.credID,
                address: seen.route.assigns(.address) ? seen[.address]?.text ?? "" : $0.address)
        }
        // What the server chose has a form of its own.
        let names =
            isAssigned ? seen.step.addresses.filter { !$0.address.isPlainTerm }.map { _ in "" } : slots.map(\.address)
        let isMalformed = (names + slots.compactMap(\.scope)).contains { !isIdentifier($0.bytes) }
        route.obscure(
            if: !(1...(seen.keeps(.addresses) ? 100 : 8)).contains(slots.count)
                || (isMalformed && !seen.keeps(.identifiers)))
        route.refuse(.p6, "empty-cred-id", if: slots.contains { $0.scope == "" })
        route.refuse(.g3, "malformed-address", if: isMalformed)
        route.open(if: seen.mayRefuseAddress)
        switch action {
        case .publish:
            publish(seen, credID: credID, &route)
            return slots
        case .unregister:
            // A deletion that names another token than the install's last need not remove anything.
            let isOthers = seen.usage.uses(.token) && installs[keyID]?.target?.token != seen.exchange.target.token
            route.open(if: isOthers)
            for slot in slots where seen.isAccepted && installs[keyID]?.slots[slot] != nil {
                installs[keyID]?.slots[slot] = isOthers ? false : nil
            }
        default:
            judgeTarget(seen, &route)
            guard seen.isAccepted else { break }
            let target = seen.exchange.target
            if !seen.keeps(.addresses), let install = installs[keyID], install.target ?? target != target {
                // Another design may keep a token for each address, or several for one.
                let isWhole = install.slots.keys.allSatisfy(slots.contains)
                route.obscure(if: !isWhole || !seen.config.profile.namesInstall(in: .register))
            }
            if isAssigned, let earlier = installs[keyID]?.slots {
                installs[keyID]?.slots = earlier.mapValues { _ in false }
            }
            if seen.config.policies.tokenFollowsLastInstall {
                for (key, earlier) in installs where key != keyID && earlier.target?.token == target.token {
                    installs[key]?.target = nil
                    installs[key]?.slots = earlier.slots.mapValues { _ in false }
                }
            }
            doubtSilencedAddresses()
            // A 410 that is still on its way may land after this registration.
            silences[target] = silences[target].flatMap { $0 == .certain || $0 == .held ? nil : .unknown }
            installs[keyID]?.target = target
            for slot in slots { installs[keyID]?.slots[slot] = true }
        }
        return nil
    }

    /// E1 and D6. The length and the case of a token are conventions.
    private func judgeTarget(_ seen: SeenRequest, _ route: inout Ruling) {
        let token = seen[.token] ?? Bytes(repeating: 48, count: 64)
        if seen.config.profile.namesEnvironment {
            let isOther = !Sink.environments.contains(seen[.environment]?.text ?? "sandbox")
            seen.keeps(.wire) ? route.refuse(.e1, "environment", if: isOther) : route.obscure(if: isOther)
        }
        let isMalformed = token.count < 64 || token.contains { $0.hexValue == nil }
        route.refuse(.d6, "token", .malformedToken, if: isMalformed)
        // A profile that decodes the token cannot decode such a one.
        route.obscure(if: (isMalformed || !token.count.isMultiple(of: 2)) && !seen.config.profile.sendsTokenAsText)
        route.open(if: !token.count.isMultiple(of: 2) || token.count > (seen.keeps(.identifiers) ? 200 : 64))
        route.obscure(if: token.contains { (65...70).contains($0) })
        route.obscure(if: !seen.keeps(.identifiers) && (token.count < 64 || token.contains(where: \.isSpace)))
    }

    private func publish(_ seen: SeenRequest, credID: Bytes?, _ route: inout Ruling) {
        if seen.route.namesDevice { judgeTarget(seen, &route) }
        guard seen.keeps(.payloads) else {
            // Which kinds and payloads there are is each design's own affair.
            // But text that it accepts must make a push that fits.
            let isLong = seen.step.values[.payload]?.hasPrefix("{mark}") == true && seen[.payload]?.count ?? 0 > 1000
            route.open(if: isLong)
            route.obscure(
                if: seen.step.values[.kind] != nil || (seen.step.values[.payload] != nil && !isLong)
                    || seen.has(.omit, .payload))
            return credID.map { judgeGame($0, seen, &route) } ?? route.open(if: !seen.config.profile.hasAccountScope)
        }
        seen.judgeIdentifiers(.kind, in: &route)
        if let payload = seen[.payload] {
            route.refuse(
                .d6, "payload", .malformedPayload,
                if: payload.count > 3000 || payload.contains { !$0.isAlphanumeric && !$0.isOne(of: "+/=-_") })
            route.open(if: payload.contains { $0.isOne(of: "-_") })
        }
        let isAccountKind = ["accountJoined", "accountSeen"].contains(seen[.kind]?.text)
        guard let credID else {
            route.refuse(.p6, "kind-needs-game", if: !isAccountKind)
            // A signature that nothing asks for is an unknown header.
            return route.open(if: seen.sent.mac != nil && seen.route.has(.secret))
        }
        route.open(if: isAccountKind)
        judgeGame(credID, seen, &route)
    }

    private func judgeGame(_ credID: Bytes, _ seen: SeenRequest, _ route: inout Ruling) {
        if games[credID] == nil {
            seen.isLiteral(.credID) ? route.obscure() : route.refuse(.p2, "game-unknown", .unknownGame)
        }
        if seen.route.has(.secret) { route.merge(seen.secretRuling(under: games[credID], rule: .p2)) }
    }

    /// P1 and P8, or R1 and R8.
    private static func register(
        _ seen: SeenRequest, _ field: Field, in secrets: inout [Bytes: Bytes], rules: (first: Rule, strong: Rule),
        isOtherwiseSound: Bool, _ ruling: inout Ruling
    ) {
        guard let id = seen[field], let secret = seen[.secret] else { return }
        seen.judgeIdentifiers(field, in: &ruling)
        let isWeak = !seen.route.assigns(.secret) && (secret.count != 32 || Set(secret).count == 1)
        seen.keeps(.identifiers)
            ? ruling.refuse(
                rules.strong, "weak-secret", .plainSecret, if: isWeak)
            : ruling.obscure(if: isWeak)
        guard let known = secrets[id] else {
            if seen.isAccepted { secrets[id] = secret }
            return
        }
        // Another design may refuse to open a room twice.
        ruling.open(if: field == .roomID && !seen.keeps(.registrations))
        if known != secret, isOtherwiseSound, ruling.mustAccept, seen.keeps(.registrations) { ruling.status = 409 }
        ruling.refuseReuse(
            rules.first, "second-secret", .secondSecret, if: known != secret)
    }

    private mutating func connect(_ seen: SeenRequest, _ ruling: inout Ruling) {
        let room = seen[.roomID] ?? []
        if rooms[room] == nil, seen.config.profile.has(.registerRoom) {
            seen.isLiteral(.roomID) ? ruling.obscure() : ruling.refuse(.r2, "room-unknown")
        }
        ruling.merge(seen.secretRuling(under: rooms[room], rule: .r3))
        ruling.open(if: seen.mayRefuseRole)
        seen.judgeIdentifiers(.authorID, .deviceID, in: &ruling)
        // The timestamp and the nonce of a signed connect are its assertion's.
        guard !seen.route.isSigned else { return }
        // A server may read the last of a repeated parameter, and that may be the one that was signed.
        let isForged = ruling.breaks(.r3, .r4) && seen.step.changes.extras(in: .query).isEmpty
        let timestamp = seen.judgeTimestamp(rule: .r5, &ruling)
        judgeNonce(seen, in: "room", of: room, rule: .r6, &ruling)
        // R7 is a should rule. Its breach shows as a wrong refusal, which the judge charges to it.
        if !isForged { spendNonce(seen, in: "room", of: room, timestamp: timestamp, certainly: seen.isAccepted) }
    }

    private func judgeNonce(_ seen: SeenRequest, in space: String, of owner: Bytes, rule: Rule, _ ruling: inout Ruling)
    {
        guard seen.mayShareNonce, let nonce = seen[.nonce] else { return }
        seen.judgeIdentifiers(.nonce, in: &ruling)
        let uses = nonces[NonceKey(space: space, nonce: nonce)] ?? [:]
        ruling.open(if: !uses.isEmpty || seen.isLiteral(.nonce))
        guard let use = uses[owner], use.isCertain else { return }
        ruling.refuseReuse(
            rule, "nonce-spent", .spentNonce,
            if: use.timestamp.map { seen.now - $0 <= seen.config.windows.maxSkew - seen.slack } ?? true)
    }

    private mutating func spendNonce(
        _ seen: SeenRequest, in space: String, of owner: Bytes, timestamp: Int?, certainly: Bool
    ) {
        guard seen.mayShareNonce, let nonce = seen[.nonce] else { return }
        let key = NonceKey(space: space, nonce: nonce)
        if certainly || nonces[key]?[owner] == nil {
            nonces[key, default: [:]][owner] = NonceUse(isCertain: certainly, timestamp: timestamp)
        }
    }
}
