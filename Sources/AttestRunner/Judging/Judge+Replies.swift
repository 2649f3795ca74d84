import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario
import AttestSystem

// Whether a reply is the one that its step expects.

extension Judge {
    func judge(_ exchange: Exchange, of step: Step, _ expectation: Expectation, next: Step?) throws {
        attempt.last = (
            exchange.sent.step.action, exchange.sent.request.http.path, exchange.reply, exchange.mayHavePushed
        )
        // After trouble with APNs, a publish that hangs or fails has lost its push like any other (D8).
        if expectation.delivery != nil, exchange.outcome == .crashed,
            let trouble = player.inbox.pushes.first(where: \.answer.isTrouble)
        {
            var evidence = exchange.evidence(of: step, expected: "acceptance, and a push")
            evidence.sent += ", after \(trouble.fate)"
            throw Ending.breach(.missingPush, evidence)
        }
        attempt.lostContact = attempt.lostContact || exchange.lostContact
        // A refused challenge stands for its step only where it carried what the check is about.
        let carriedDefect =
            step.values[.deviceID] != nil || step.changes.has(framing: .claimed)
            || player.testbed.deployment.server?.lacksRoot == true
        let isFetch = exchange.sent.step.action == .challenge && step.action != .challenge && !carriedDefect
        let verdict = isFetch ? .setUp : expectation.verdict
        func evidence(expected: String? = nil, got: String? = nil) -> CheckResult.Evidence {
            exchange.evidence(of: step, expected: expected ?? verdict.demand, got: got)
        }
        if case .unreachable = exchange.failure, let unanswered {
            throw Ending.crash(unanswered, reason: "the server closed the connection, and then could not be reached")
        }
        unanswered = exchange.reply == nil ? unanswered ?? evidence(expected: "a server that stays up") : nil
        if exchange.reply?.status == 411, step.changes.has(framing: .chunked) {
            throw Ending.skipped(.byServer("the server answers 411 to a body in chunks, as HTTP allows"))
        }
        if verdict == .setUp, exchange.outcome == .refused, step.changes.contains(where: { $0.place == .member }) {
            throw Ending.skipped(.byServer("the server refuses an unknown field, as the protocol allows"))
        }
        if verdict == .setUp || verdict == .control, exchange.outcome != .accepted {
            throw Ending.undecided(verdict == .setUp ? .setUpRefused : .controlRefused, evidence())
        }
        if expectation.isPremise, verdict == .refused, exchange.outcome == .accepted || exchange.outcome == .crashed {
            throw Ending.skipped(.failedPremise)
        }
        switch exchange.outcome {
        case .crashed:
            if case .unreachable = exchange.failure { throw Ending.undecided(.unreachable, evidence()) }
            // A route that crashes on its control too says nothing about the defect.
            if let next, next.expectation?.verdict == .control,
                try player.exchange(next, Handling(next.expectation)).contains(where: {
                    $0.outcome == .crashed && $0.reply != nil
                })
            {
                throw Ending.undecided(.controlCrashed, evidence())
            }
            throw Ending.crash(evidence())
        case .unclear where verdict == .either || verdict == .unapplied: break
        case .unclear, .throttled: throw Ending.undecided(.unclearReply, evidence())
        case .accepted:
            if verdict == .refused, hasOutlivedNonce(exchange.sent) { throw Ending.undecided(.nonceOutlived) }
            if verdict == .refused { throw Ending.breach(.wrongAcceptance, evidence()) }
            noteNonce(of: exchange.sent)
            if try isReissued(in: exchange), verdict == .unseen {
                let got = "one that was spent, or that another caller has"
                throw Ending.breach(.wrongReply, evidence(expected: "a new challenge", got: got))
            }
            if expectation.isStrict, let flaw = exchange.handshakeFlaw {
                throw Ending.breach(.wrongReply, evidence(expected: "a 101 as RFC 6455 has it", got: flaw))
            }
            if step.action == .connect, check.rule == .l4, verdict == .accepted, !expectation.isStrict,
                let wanted = exchange.missingAcceptValue
            {
                let given = exchange.reply?.headers["Sec-WebSocket-Accept"] ?? "none"
                throw Ending.breach(.wrongReply, evidence(expected: "Sec-WebSocket-Accept: \(wanted)", got: given))
            }
        case .refused:
            attempt.refusingRoutes.insert(exchange.sent.route.name)
            if !means.hasControls, seemsUnrouted(exchange) { throw Ending.undecided(.unrouted, evidence()) }
            if verdict == .accepted || verdict == .unseen { throw Ending.breach(.wrongRefusal, evidence()) }
            if let status = expectation.status, player.profile.keeps(.registrations),
                exchange.isRefused(otherwiseThanBy: status)
            {
                throw Ending.breach(.wrongReply, evidence(expected: "a \(status)"))
            }
        }
        guard expectation.isDiscreet else { return }
        let discretion = "a reply that gives nothing away"
        if let leak = player.ledger.leak(in: exchange) {
            throw Ending.breach(.wrongReply, evidence(expected: discretion, got: "\(leak), in \(exchange.answer)"))
        }
        if !exchange.isReadable { throw Ending.undecided(.unreadableReply, evidence(expected: discretion)) }
    }

    /// Whether a nonce came again, with a new timestamp, after its first timestamp had gone stale. A server need not
    /// remember it for longer, and many steps over a slow link can take that long.
    private func hasOutlivedNonce(_ sent: Sent) -> Bool {
        guard let nonce = sent.step.values[.nonce], sent[.timestamp] != nil else { return false }
        return nonceEnds[nonce]?.hasPassed == true && sent.step.values[.timestamp] == nil
    }

    /// Notes when the timestamp that first came with a named nonce goes stale.
    private func noteNonce(of sent: Sent) {
        guard let nonce = sent.step.values[.nonce], sent[.timestamp] != nil, nonceEnds[nonce] == nil else { return }
        let lead = sent.step.values[.timestamp] == "{newest}" ? player.testbed.facts.newestLead : 0
        nonceEnds[nonce] = Deadline(in: Double(player.testbed.config.windows.maxSkew + lead))
    }

    /// Whether the exchange got a challenge that is spent, or is another caller's.
    private func isReissued(in exchange: Exchange) throws -> Bool {
        let step = exchange.sent.step
        if step.action == .enrol, let spent = exchange.value(.challenge) { challenges[spent] = .some(nil) }
        guard step.action == .challenge, let challenge = exchange.captures["challenge"] else { return false }
        guard let caller = challenges.updateValue(step.actor, forKey: challenge) else { return false }
        if caller == step.actor, step.expectation?.verdict != .unseen {
            throw Ending.skipped(.byServer("the server gives a caller its unspent challenge again, as it may"))
        }
        return caller != step.actor
    }

    /// With no control to show that the route is there, a mistyped path would pass for a refusal.
    private func seemsUnrouted(_ exchange: Exchange) -> Bool {
        let step = exchange.sent.step
        let isAnonymous = step.changes.contains { change in
            if case .credential(_, .forged(.missing)) = change { true } else { change == .unsigned }
        }
        guard step.action == .enrol || isAnonymous, let reply = exchange.reply else { return false }
        return [404, 405].contains(reply.status)
            && player.profile.declaredOutcome(of: reply, to: exchange.sent.route.template) == nil
    }
}

extension Expectation.Verdict {
    /// What a report gives as expected.
    fileprivate var demand: String {
        switch self {
        case .refused, .atMostOne: "a refusal"
        case .either, .unapplied: "an answer below 500"
        case .setUp, .control, .accepted, .unseen: "acceptance"
        }
    }
}
