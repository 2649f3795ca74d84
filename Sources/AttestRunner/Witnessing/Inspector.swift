import AttestScenario

/// Plays the witness's steps around a refusal, before the play's own judge. One that cannot be played leaves its trace
/// unseen, and the play goes on.
struct Inspector {
    let witness: Witness
    let play: Play
    let judge: any Judge

    private var player: Player { play.player }

    /// `later` starts with the step itself.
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
            if refusal.step.action == .publish, witness.sees(.push) {
                let blame = blame(refusal, of: step, trace: .push, sign: "it was published", seen: nil, look: nil)
                play.pushes.forbidPushes(of: refusal.exchange, blaming: blame)
                witness.hasLooked = true
            }
            try trySocket(of: refusal, step)
            for look in witness.looks(after: refusal, before: later) where played.insert(look.step).inserted {
                try take(look, after: refusal, of: step)
            }
            if witness.hasSearchedReply(of: refusal) { witness.hasLooked = true }
            try charge(witness.findMark(of: refusal, before: later, playing: playAfterSetUp))
        }
    }

    func finish() throws {
        for (look, refusal) in witness.closingLooks() { try take(look, after: refusal, of: refusal.step) }
        // Only now has each of these rooms a secret, so that valid sockets can join it.
        for refusal in witness.unclaimed { try trySocket(of: refusal, refusal.step) }
        try charge(witness.findMarksAtEnd(playing: playAfterSetUp))
        if !witness.marked.isEmpty, !witness.unseen.contains(.mark) { witness.hasLooked = true }
    }

    private func charge(_ sighting: Sighting?) throws {
        guard let refusal = sighting?.refusal else { return }
        let evidence = refusal.evidence(
            of: refusal.step, leaving: .mark, sign: "its mark is listed", seen: sighting?.seen)
        throw Failure(refusal.rule, .wrongAcceptance, refusal.step, cause: Trace.mark.cause, evidence: evidence)
    }

    private func blame(_ refusal: Refusal, of step: Step, trace: Trace, sign: String, seen: Exchange?, look: Look?)
        -> Blame
    {
        Blame(
            rule: refusal.rule, step: refusal.step, trace: trace,
            control: witness.withoutRefusals + [look?.step.withFreshNonce].compactMap { $0 },
            evidence: LazyEvidence { refusal.evidence(of: step, leaving: trace, sign: sign, seen: seen) })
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
    private func exchange(_ step: Step, blaming: (Exchange?) -> Blame? = { _ in nil }) throws -> Exchange? {
        let exchanges = try player.exchange(step, Handling(step.expectation))
        let own = exchanges.first { $0.sent.step.action == step.action }
        let blame = blaming(own)
        witness.observe(step.withFreshNonce, exchanges)
        play.attempt.lostContact = play.attempt.lostContact || exchanges.contains(where: \.lostContact)
        do {
            try judge.judge(aside: exchanges, of: step, blame: blame)
        } catch let failure as Failure {
            // A look that is meant to be accepted, and should not have been, shows nothing about the refusal.
            let isOwnFault = failure.breach == .wrongAcceptance && step.expectation?.verdict == .accepted
            throw isOwnFault ? failure : blame?.charging(failure) ?? failure
        }
        return own
    }

    private func take(_ look: Look, after refusal: Refusal, of step: Step) throws {
        let isReady = try playSetUp(player.ledger.setUp(forWitness: look.step))
        let seen =
            !isReady
            ? nil
            : try exchange(look.step) {
                blame(refusal, of: step, trace: look.trace, sign: look.sign, seen: $0, look: look)
            }
        if look.step.action == .connect { player.sockets.close(look.step.actor, waiting: 0.2) }
        switch (look.step.expectation?.verdict, seen?.outcome) {
        // A request that crashes the server has not worked either.
        case (.refused, .refused), (.refused, .crashed), (.accepted, .accepted), (.setUp, .accepted):
            witness.hasLooked = true
        default: witness.unseen.insert(look.trace)
        }
    }

    private func trySocket(of refusal: Refusal, _ step: Step) throws {
        guard let room = witness.room(of: refusal) else { return }
        let suspect = refusal.exchange.socket.map { Listeners.Suspect(socket: $0, connect: refusal.step) }
        let presence = try Listeners(player: player).presence(of: suspect, in: room)
        if let offence = presence.offence {
            let evidence = refusal.evidence(of: step, leaving: .socket, sign: offence, seen: nil)
            throw Failure(refusal.rule, .leak, refusal.step, cause: Trace.socket.cause, evidence: evidence)
        }
        if presence == .unknown { witness.unseen.insert(.socket) } else { witness.hasLooked = true }
    }
}

extension Step {
    /// A look for a play that has no refused request. There the nonce that it took from one would be a later step's.
    fileprivate var withFreshNonce: Step {
        var step = self
        step.values[.nonce] = nil
        return step
    }
}
