import AttestScenario

extension Refusal {
    /// `step` is the scenario's, and `seen` is what the witness then saw.
    package func evidence(of step: Step, leaving trace: Trace, sign: String, seen: Exchange?) -> CheckResult.Evidence {
        var evidence = exchange.evidence(of: step, expected: "a refusal, with no effect")
        evidence.trace = trace
        evidence.got += ", and yet \(sign)"
        guard let seen else { return evidence }
        if seen.sent.step.action != .publish || seen.outcome != .accepted {
            evidence.got += ": \(seen.requestLine) got \(seen.answer)"
        }
        evidence.exchange = evidence.exchange.map { $0 + "\n\nThen:\n" + seen.transcript(width: 1000) }
        return evidence
    }
}

// Plays the witness's steps around a refusal. One that cannot be played leaves its trace unseen, and the check goes on.

extension Judge {
    func aimed(_ step: Step, before later: ArraySlice<Step>) throws -> Step {
        let aim = witness.aim(step, before: later)
        // Those steps may use up a grant that was fetched for this one.
        guard try aim.setUp.isEmpty || playSetUp(aim.setUp) && playSetUp(player.ledger.setUp(forWitness: aim.step))
        else {
            witness.unseen.formUnion(Trace.all(of: step.action, in: player.profile).filter { $0 != .counter })
            return step
        }
        return aim.step
    }

    func look(after refusals: [Refusal], of step: Step, before later: ArraySlice<Step>) throws {
        // The losers of a race have some looks in common.
        var played = Set<Step>()
        for refusal in refusals {
            if refusal.step.action == .publish { expectNoPush(after: refusal, of: step) }
            try trySocket(of: refusal, step)
            for look in witness.looks(after: refusal, before: later) where played.insert(look.step).inserted {
                try play(look, after: refusal, of: step)
            }
            if witness.hasSearchedReply(of: refusal) { hasLooked = true }
            try charge(witness.findMark(of: refusal, before: later, playing: playAfterSetUp))
        }
    }

    func finishWitnessing() throws {
        guard means.sight != nil else { return }
        for (look, refusal) in witness.closingLooks() { try play(look, after: refusal, of: refusal.step) }
        // Only now has each of these rooms a secret, so that valid sockets can join it.
        for refusal in witness.unclaimed { try trySocket(of: refusal, refusal.step) }
        try charge(witness.findMarksAtEnd(playing: playAfterSetUp))
        if !witness.marked.isEmpty, !witness.unseen.contains(.mark) { hasLooked = true }
        guard hasLooked || !check.steps.contains(where: { $0.expectation?.verdict == .unapplied }) else {
            let reason = Trace.caveat(for: witness.unseen) ?? "the server refused none of the requests that it is about"
            throw Ending.skipped(.byServer(reason))
        }
    }

    private func charge(_ sighting: Sighting?) throws {
        guard let sighting else { return }
        throw Ending.breach(.wrongAcceptance, sighting.evidence)
    }

    private func playSetUp(_ steps: [Step]) throws -> Bool {
        try steps.allSatisfy { try playAfterSetUp($0)?.outcome == .accepted }
    }

    /// Nil if the step, or what it needs, could not be played.
    private func playAfterSetUp(_ step: Step) throws -> Exchange? {
        guard player.testbed.facts.skip(step) == nil,
            try player.ledger.setUp(forWitness: step).allSatisfy({ try exchange($0)?.outcome == .accepted })
        else { return nil }
        return try exchange(step)
    }

    /// Nil if the step ended at its challenge.
    private func exchange(_ step: Step) throws -> Exchange? {
        let exchanges = try player.exchange(step, Handling(step.expectation))
        witness.observe(step, exchanges)
        attempt.lostContact = attempt.lostContact || exchanges.contains(where: \.lostContact)
        // On a relay every publish brings a push, which must not be taken for a refused one's.
        for exchange in exchanges where exchange.sent.route.effect == .publish && step.expectation?.delivery == nil {
            record(exchange, nil) { exchange.evidence(of: step, expected: "") }
        }
        return exchanges.first { $0.sent.step.action == step.action }
    }

    private func play(_ look: Look, after refusal: Refusal, of step: Step) throws {
        let isReady = try playSetUp(player.ledger.setUp(forWitness: look.step))
        let suspicion = Suspicion(trace: look.trace, withoutRefusals: witness.withoutRefusals + [look.control])
        let seen = isReady ? try exchange(look.step) : nil
        if look.step.action == .connect { player.sockets.close(look.step.actor, waiting: 0.2) }
        switch (look.step.expectation?.verdict, seen?.outcome, seen) {
        case (.refused, .accepted, _), (.accepted, .refused, _):
            attempt.suspicion = suspicion
            throw Ending.breach(
                seen?.outcome == .refused ? .wrongRefusal : .wrongAcceptance,
                refusal.evidence(of: step, leaving: look.trace, sign: look.sign, seen: seen))
        case (.setUp, .accepted, let seen?):
            record(seen, look.step.expectation?.delivery, suspicion: suspicion) {
                refusal.evidence(of: step, leaving: look.trace, sign: look.sign, seen: seen)
            }
        // A request that crashes the server has not worked either. That it crashes is another check's business.
        case (.refused, .refused, _), (.refused, .crashed, _), (.accepted, .accepted, _): break
        default:
            witness.unseen.insert(look.trace)
            return
        }
        hasLooked = true
    }

    private func expectNoPush(after refusal: Refusal, of step: Step) {
        guard witness.sees(.push) else { return }
        let suspicion = Suspicion(trace: .push, withoutRefusals: witness.withoutRefusals)

        record(refusal.exchange, Delivery([], focus: .scope), suspicion: suspicion) {
            refusal.evidence(of: step, leaving: .push, sign: "it was published", seen: nil)
        }
        hasLooked = true
    }

    private func trySocket(of refusal: Refusal, _ step: Step) throws {
        guard let room = witness.room(of: refusal) else { return }
        let presence = try player.presence(of: refusal.exchange, in: room)
        if let offence = presence.offence {
            throw Ending.breach(.wrongDelivery, refusal.evidence(of: step, leaving: .socket, sign: offence, seen: nil))
        }
        if presence == .unknown { witness.unseen.insert(.socket) } else { hasLooked = true }
    }
}
