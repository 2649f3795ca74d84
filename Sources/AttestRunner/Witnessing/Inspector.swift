import AttestScenario
import AttestSystem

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
            let patience = patience(after: refusal)
            if refusal.step.action != .connect { Deadline(in: patience).sleep() }
            if refusal.step.action == .publish, witness.sees(.push) {
                let blame = blame(refusal, of: step, trace: .push, sign: "it was published", seen: nil, look: nil)
                play.pushes.forbidPushes(of: refusal.exchange, blaming: blame)
                witness.hasLooked = true
            }
            try trySocket(of: refusal, step, patience: patience)
            for look in witness.looks(after: refusal, before: later) where played.insert(look.step).inserted {
                try take(look, after: refusal, of: step)
            }
            if witness.hasSearchedReply(of: refusal) { witness.hasLooked = true }
            try charge(witness.findMark(of: refusal, before: later, playing: playAfterSetUp))
        }
    }

    /// A later step may hide what a refusal stores late, so a plain forgery's look waits. Pushes and marks need not.
    private func patience(after refusal: Refusal) -> Double {
        guard play.manner.looksLate, !witness.hasWaited else { return 0 }
        witness.hasWaited = true
        let traces = Trace.all(of: refusal.step.action, in: player.profile)
        let mayBeStored = traces.contains {
            $0.isEffect && witness.sight.sees($0) && ![.push, .mark, .grant].contains($0)
        }
        return mayBeStored ? player.testbed.config.grace : 0
    }

    /// Looks for the play's marks once more.
    var lateLook: LateLook? {
        witness.marked.isEmpty ? nil : LateLook { try charge(witness.findMarksAtEnd(playing: playAfterSetUp)) }
    }

    func finish() throws {
        if let (refusal, data) = witness.refusalWithData() {
            let evidence = refusal.evidence(of: refusal.step, leaving: .data, sign: "it holds \(data)", seen: nil)
            throw Failure(refusal.rule, .leak, refusal.step, cause: Trace.data.cause, evidence: evidence)
        }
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

    private func trySocket(of refusal: Refusal, _ step: Step, patience: Double = 0) throws {
        guard let room = witness.room(of: refusal) else { return }
        let suspect = refusal.exchange.socket.map { Listeners.Suspect(socket: $0, connect: refusal.step) }
        let presence = try Listeners(player: player, patience: patience).presence(of: suspect, in: room)
        if let offence = presence.offence {
            let evidence = refusal.evidence(of: step, leaving: .socket, sign: offence, seen: nil)
            throw Failure(refusal.rule, .leak, refusal.step, cause: Trace.socket.cause, evidence: evidence)
        }
        if presence == .unknown { witness.unseen.insert(.socket) } else { witness.hasLooked = true }
    }
}

/// A look that is taken after its play has ended. Only one thread at a time has it.
final class LateLook: @unchecked Sendable {
    private let look: () throws -> Void

    init(_ look: @escaping () throws -> Void) { self.look = look }

    /// Whatever else goes wrong by now is no longer the play's.
    func failure() -> Failure? {
        guard case .failure(let failure as Failure) = Result(catching: look) else { return nil }
        return failure.evidence.trace == .mark ? failure : nil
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
