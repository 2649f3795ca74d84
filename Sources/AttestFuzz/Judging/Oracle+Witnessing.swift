import AttestRules
import AttestRunner
import AttestScenario

/// The refused request that is charged if the witness's look breaks a rule.
struct Blame: Sendable {
    let rule: Rule
    let step: Step
    let trace: Trace
    let control: [Step]
    let evidence: LazyEvidence

    func charging(_ failure: Failure) -> Failure {
        guard ![.crash, .hang, .leak].contains(failure.kind), failure.control == nil else { return failure }
        func combined() -> CheckResult.Evidence {
            var combined = evidence.value
            combined.got += ". Then \(failure.evidence.sent) got: \(failure.evidence.got)"
            return combined
        }
        var charged = Failure(rule, failure.kind, step, cause: "applied-\(trace.rawValue)", evidence: combined())
        // A control may be saved as a reproducer, which the model must judge.
        charged.control = control.map(\.withoutExpectation)
        return charged
    }
}

// A refused request changes no state of the model. The witness's looks are judged like any other steps, so one that
// meets a changed server breaks a rule.

extension Oracle {
    func look(after step: Step, _ exchanges: [Exchange], _ rulings: [Ruling]) throws {
        guard let witness else { return }
        let refusals = zip(exchanges, rulings).compactMap { exchange, ruling -> Refusal? in
            guard exchange.outcome == .refused, let rule = ruling.gravestRule,
                testbed.config.exemption(for: rule) == nil
            else { return nil }
            return Refusal(exchange, rule: rule, isRaced: step.action == .together)
        }
        witness.observe(step, exchanges, refusals: refusals)
        for refusal in refusals {
            if let room = witness.room(of: refusal),
                let offence = try player.presence(of: refusal.exchange, in: room).offence
            {
                throw Failure(
                    refusal.rule, .leak, refusal.exchange.sent.step, cause: "applied-\(Trace.socket.rawValue)",
                    evidence: refusal.evidence(of: step, leaving: .socket, sign: offence, seen: nil))
            }
            for look in witness.looks(after: refusal) { try play(look, after: refusal, by: witness) }
            try charge(witness.findMark(of: refusal, playing: playAfterSetUp))
        }
    }

    func finishWitnessing() throws {
        guard let witness else { return }
        for (look, refusal) in witness.closingLooks() { try play(look, after: refusal, by: witness) }
        try charge(witness.findMarksAtEnd(playing: playAfterSetUp))
    }

    private func charge(_ sighting: Sighting?) throws {
        guard let sighting else { return }
        throw Failure(
            sighting.refusal.rule, .wrongAcceptance, sighting.refusal.exchange.sent.step,
            cause: "applied-\(Trace.mark.rawValue)", evidence: sighting.evidence)
    }

    @discardableResult
    private func playOwn(_ step: Step, blame: Blame? = nil) throws -> Exchange? {
        let exchanges = try player.exchange(step)
        witness?.observe(step, exchanges)
        try judge(exchanges, of: step, blame: blame)
        return exchanges.first { $0.sent.step.action == step.action }
    }

    private func playAfterSetUp(_ step: Step) throws -> Exchange? {
        for earlier in player.ledger.setUp(forWitness: step) { try playOwn(earlier) }
        return try playOwn(step)
    }

    private func play(_ look: Look, after refusal: Refusal, by witness: Witness) throws {
        for step in player.ledger.setUp(forWitness: look.step) { try playOwn(step) }
        let refused = refusal.exchange.sent.step
        let control = witness.withoutRefusals + [look.control]
        let blame = Blame(
            rule: refusal.rule, step: refused, trace: look.trace, control: control,
            evidence: LazyEvidence { refusal.evidence(of: refused, leaving: look.trace, sign: look.sign, seen: nil) })
        do {
            try playOwn(look.step, blame: blame)
        } catch let failure as Failure {
            throw blame.charging(failure)
        }
        if look.step.action == .connect { sockets.close(look.step.actor, waiting: 0.2) }
    }
}
