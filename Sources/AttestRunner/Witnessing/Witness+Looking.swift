import AttestCoding
import AttestMint
import AttestProfile
import AttestScenario

// The steps that show what a refused request has left behind. Its pushes need no step, and its socket is tried by
// `Listeners`.

extension Witness {
    /// `later` is the rest of the scenario, which the looks must not disturb.
    func looks(after refusal: Refusal, before later: ArraySlice<Step> = []) -> [Look] {
        // The counter comes first: any other request of the same install would move it.
        let route = refusal.exchange.sent.route
        var looks = route.isSigned ? counterLooks(refusal, later) : []
        switch route.effect {
        case .enrol:
            if profile.has(.request) { looks += keyLooks(refusal) + harmLooks(refusal, later) }
            looks += challengeLooks(refusal)
        case .hold: looks += registrationLooks(refusal.step)
        case .release: looks += deletionLooks(refusal.step)
        case .claimSecret: looks += secretLooks(refusal)
        case .publish, .join: break
        case nil: unseen.formUnion(Trace.all(of: route.action, in: profile).filter { $0 == .ownEffect })
        }
        looks += grantLooks(refusal, later)
        return looks.filter { facts.skip($0.step) == nil }
    }

    /// For the end of a play: each game and room that only refused requests have named must still be free.
    func closingLooks() -> [(look: Look, refusal: Refusal)] {
        var named = Set(secrets.keys)
        return unclaimed.compactMap { refusal in
            let isRoom = refusal.step.values[.roomID] != nil
            let values = refusal.step.values.keeping(.roomID, .credID)
            guard let scope = refusal.step.scope, values.values.allSatisfy(\.isPlainTerm),
                named.insert(scope).inserted, sees(isRoom ? .roomSecret : .gameSecret)
            else { return nil }
            var claim = Step(isRoom ? .registerRoom : .registerGame, Self.actor, values)
            claim.values[.secret] = "{witness secret}"
            let look = Look(
                trace: isRoom ? .roomSecret : .gameSecret, step: claim.expecting(.accepted),
                sign: "the \(isRoom ? "room" : "game") is taken")
            return (look, refusal)
        }
    }

    /// The room of a refused connect, if valid sockets can be put in it.
    func room(of refusal: Refusal) -> String? {
        let isOpen = refusal.step.scope.flatMap { secrets[$0] } != nil || !profile.has(.registerRoom)
        guard refusal.step.action == .connect, profile.hasRooms, isOpen, sees(.socket) else { return nil }
        return refusal.step.values[.roomID]
    }

    // Enrolments.

    /// The key is tried under each ID that it could have been stored with, and as each key that the object holds.
    private func keyLooks(_ refusal: Refusal) -> [Look] {
        let enrolment = refusal.step
        var probe = request(by: enrolment.actor, counter: nextCounter(of: enrolment.keyOwner))
        for (field, term) in enrolment.values.keeping(.deviceID, .keyID) { probe.values[field] = term }
        if let own = installs[enrolment.actor], enrolment.keyOwner == enrolment.actor {
            let namesDevice = profile.usage(of: probe.action)?.carried.contains("deviceID") == true
            guard namesDevice, enrolment.values[.deviceID] ?? own.deviceID != own.deviceID else { return [] }
        }
        guard sees(.key) else { return [] }
        let otherID = enrolment.changes.filter { $0.field == .keyID && $0.verb == .edit }
        let holdsOtherKey = enrolment.changes.has(.otherLeafKey) || enrolment.changes.has(.otherCOSEKey)
        let variants = [[]] + (otherID.isEmpty ? [] : [otherID]) + (holdsOtherKey ? [[Change.otherKey]] : [])
        return variants.map { Look(trace: .key, step: probe.applying($0).expecting(.refused), sign: "its key works") }
    }

    /// An install whose deviceID or key ID the enrolment used still works, and keeps its counter.
    private func harmLooks(_ refusal: Refusal, _ later: ArraySlice<Step>) -> [Look] {
        let step = refusal.step
        let named = installs.filter { $0 == step.keyOwner || $1.deviceID == step.values[.deviceID] }.keys.sorted()
        guard let victim = named.first, sees(.counter) else { return [] }
        let valid = quietRequest(by: victim, before: later).map {
            Look(trace: .counter, step: $0.expecting(.accepted), sign: "an install that had enrolled no longer works")
        }
        return [loweredCounterLook(of: victim), valid].compactMap { $0 }
    }

    /// A challenge that was not good enough for one key is not good enough for the next.
    private func challengeLooks(_ refusal: Refusal) -> [Look] {
        guard [.a1, .a2, .t2].contains(refusal.rule), !refusal.isRaced, let sent = refusal.exchange.value(.challenge),
            sees(.challenge)
        else { return [] }
        let device = refusal.step.values[.deviceID] ?? installs[refusal.step.actor]?.deviceID
        let again = Step(.enrol, "witness key \(nextNumber())", [.deviceID: device ?? "{\(refusal.step.actor)}"])
        let step = again.applying([.edit(.challenge, .replace(sent))]).expecting(.refused)
        return [Look(trace: .challenge, step: step, sign: "its challenge works from then on")]
    }

    // Signed requests.

    private func counterLooks(_ refusal: Refusal, _ later: ArraySlice<Step>) -> [Look] {
        let (owner, sent) = (refusal.step.keyOwner, refusal.exchange.sent)
        guard let install = installs[owner], !refusal.isRaced, sees(.counter) else { return [] }
        var looks = sent.counter < install.storedCounter ? [loweredCounterLook(of: owner)] : []
        if refusal.isForgery, var valid = quietRequest(by: owner, before: later) {
            let sharing = valid.applying([.set(.nonce, sent.nonceTerm)])
            let isNamedLater = later.contains { $0.values[.nonce] == sent.nonceTerm }
            if sent.nonceTerm.isPlainTerm, !isNamedLater, facts.skip(sharing) == nil { valid = sharing }
            looks.append(Look(trace: .counter, step: valid.expecting(.accepted), sign: "its counter or nonce is spent"))
        }
        return looks.compactMap { $0 }
    }

    private func loweredCounterLook(of actor: String) -> Look? {
        guard let counter = installs[actor]?.storedCounter, counter > 0 else { return nil }
        let old = request(by: actor, counter: Int(counter)).expecting(.refused)
        return Look(trace: .counter, step: old, sign: "the stored counter is lower than before")
    }

    private func registrationLooks(_ step: Step) -> [Look] {
        let held = installs[step.actor]?.addresses ?? []
        let isMove = step.values.keeping(.token, .environment) != installs[step.actor]?.targetTerms
        let added =
            !profile.assignsAddresses && sees(.address)
            ? publish(toFirstOf: step.listedAddresses.filter { !held.contains($0) }) : nil
        let moved = isMove && sees(.token) ? publish(toFirstOf: held.reversed()) : nil
        return [
            added.map { Look(trace: .address, step: $0, sign: "its address is held") },
            moved.map { Look(trace: .token, step: $0, sign: "the install's token or environment has changed") },
        ].compactMap { $0 }
    }

    private func deletionLooks(_ step: Step) -> [Look] {
        let held = installs[step.actor]?.addresses ?? []
        guard sees(.deletion), let publish = publish(toFirstOf: step.addresses.filter(held.contains)) else { return [] }
        return [Look(trace: .deletion, step: publish, sign: "its address is gone")]
    }

    /// A publish to the first of these addresses that the witness can reach. It must reach the address's holders.
    private func publish(toFirstOf addresses: [Address]) -> Step? {
        let reachable = addresses.first { entry in
            guard entry.address.isPlainTerm else { return false }
            return entry.credID.map { $0 == Self.game || secrets[Scope(.game, $0)] != nil } ?? sight.reachesAccounts
        }
        guard let reachable, !hasPushErrors else { return nil }
        var step = Step(.publish, Self.actor, to: [Address(reachable.address)])
        step.values[.credID] = reachable.credID
        if reachable.credID != nil { step.values[.secret] = Cast.acknowledgedSecret }
        return step.expecting(.setUp, reaching: ledger.holders(reachedBy: step))
    }

    // Games and rooms.

    private func secretLooks(_ refusal: Refusal) -> [Look] {
        let registration = refusal.step
        let trace: Trace = registration.action == .registerRoom ? .roomSecret : .gameSecret
        guard let scope = registration.scope, sees(trace) else { return [] }
        let prover = profile.proverOfRoomSecret ?? .connect
        var use = Step(prover, Self.actor, registration.values.keeping(.roomID, .credID, .secret))
        if trace == .gameSecret {
            use.action = .publish
            use.addresses = [Address("{unheld address}")]
        }
        let known = secrets[scope]
        let offered = refusal.exchange.value(.secret) ?? refusal.exchange.sent.intended(.secret)
        let edits = registration.changes.filter { $0.field == .secret && $0.verb == .edit }
        let new = Look(trace: trace, step: use.applying(edits).expecting(.refused), sign: "its secret works")
        let old = Look(
            trace: trace, step: use.applying([.set(.secret, Cast.acknowledgedSecret)]).expecting(.accepted),
            sign: "the earlier secret no longer works")
        // A registration that is refused says nothing against a second one for a room that is still free.
        let isFree = known == nil && use.action == .registerRoom
        return (offered == known || isFree ? [] : [new]) + (known == nil ? [] : [old])
    }
}
