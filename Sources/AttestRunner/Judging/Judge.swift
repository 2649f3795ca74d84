import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario
import AttestSystem

/// Walks a check's steps until one is not as expected.
struct Judge {
    private struct Ending: Error {
        let status: CheckResult.Status
        var reason: String?
        var evidence: CheckResult.Evidence?
    }

    let check: Check
    let player: Player
    let seesPushes: Bool
    let hasControls: Bool
    /// Whether to pause after each connect.
    var isPatient = false
    private var attempt: Attempt
    private var challenges = Set<Bytes>()

    init(_ check: Check, _ player: Player, seesPushes: Bool, hasControls: Bool) {
        (self.check, self.player, self.seesPushes, self.hasControls) = (check, player, seesPushes, hasControls)
        attempt = Attempt(CheckResult(check, .pass))
    }

    mutating func run() throws -> Attempt {
        // Without controls, the steps that must be refused are all that can be played.
        let steps = hasControls ? check.steps : check.steps.filter { $0.expectation?.verdict == .refused }
        do {
            for (index, step) in steps.enumerated() {
                guard !Interrupt.isRequested else { throw Ending(status: .inconclusive, reason: "interrupted") }
                try play(step, next: steps.dropFirst(index + 1).first)
            }
            if !hasControls {
                throw Ending(
                    status: .unconfirmed, reason: "refused, but with --apple-root-only no control can be accepted")
            }
        } catch let ending as Ending {
            attempt.result = CheckResult(
                check, ending.status, reason: ending.reason.map(player.stage.redacted), evidence: ending.evidence)
        }
        if !attempt.publications.isEmpty { attempt.inbox = player.inbox }
        return attempt
    }

    private mutating func play(_ step: Step, next: Step?) throws {
        let expectation = step.expectation ?? Expectation(.setUp)
        switch step.action {
        case .wait, .restart, .answerPush: try player.arrange(step)
        case .send, .close, .drop: player.transmit(step)
        case .receive, .awaitClose, .hearNothing:
            if !player.stage.isOffline { try listen(step, isBarrier: expectation.verdict != .accepted) }
        default:
            let exchanges = try player.exchange(step)
            guard !player.stage.isOffline else { return }
            guard !exchanges.isEmpty else {
                throw Ending(status: .inconclusive, reason: "the step '\(step.summary)' has nothing to send")
            }
            if isPatient, step.action == .connect { Deadline(in: 0.1).sleep() }
            for exchange in exchanges { try judge(exchange, of: step, expectation, next: next) }
            guard expectation.verdict == .atMostOne, case let accepted = exchanges.filter({ $0.outcome == .accepted }),
                accepted.count > 1
            else { return }
            throw Ending(
                status: .fail,
                evidence: accepted[1].evidence(
                    of: step, expected: "one accepted at most",
                    got: "\(accepted.count) of \(exchanges.count) accepted"))
        }
    }

    private mutating func judge(_ exchange: Exchange, of step: Step, _ expectation: Expectation, next: Step?) throws {
        (attempt.lastStatus, attempt.lastAction) = (exchange.reply?.status, exchange.prepared.step.action)
        attempt.lostContact = attempt.lostContact || exchange.lostContact
        func ending(_ status: CheckResult.Status, _ expected: String, got: String? = nil, reason: String? = nil)
            -> Ending
        {
            Ending(
                status: status, reason: reason, evidence: exchange.evidence(of: step, expected: expected, got: got))
        }
        // A refused challenge stands for its step only where the step's own deviceID is what the check is about.
        let isFetch =
            exchange.prepared.step.action == .challenge && step.action != .challenge && step.values[.deviceID] == nil
        let verdict = isFetch ? .setUp : expectation.verdict
        let wanted =
            [.refused, .atMostOne].contains(verdict)
            ? "a refusal" : verdict == .either ? "an answer below 500" : "acceptance"
        if exchange.reply?.status == 411, step.deviations.has(framing: .chunked) {
            throw Ending(status: .skip, reason: "the server answers 411 to a body in chunks, as HTTP allows")
        }
        if verdict == .setUp, exchange.outcome == .refused, step.deviations.contains(where: { $0.verb == .member }) {
            throw Ending(status: .skip, reason: "the server refuses an unknown field, as the protocol allows")
        }
        if verdict == .setUp || verdict == .control, exchange.outcome != .accepted {
            throw ending(.inconclusive, wanted, reason: "the \(verdict.rawValue) was not accepted")
        }
        switch exchange.outcome {
        case .crashed:
            if case .unreachable = exchange.failure {
                throw ending(.inconclusive, wanted, reason: "the server could not be reached")
            }
            // A route that crashes on its control too says nothing about the defect.
            if let next, next.expectation?.verdict == .control,
                try player.exchange(next).contains(where: { $0.outcome == .crashed && $0.reply != nil })
            {
                throw ending(.inconclusive, wanted, reason: "the control crashed too")
            }
            throw ending(.crash, wanted)
        case .unclear where verdict == .either: break
        case .unclear, .throttled:
            throw ending(
                .inconclusive, wanted,
                reason: "the reply is neither acceptance nor refusal; a profile's `outcomes` can say which it is")
        case .accepted:
            if verdict == .refused { throw ending(.fail, wanted) }
            if verdict == .unseen, !challenges.insert(exchange.captures["challenge"] ?? []).inserted {
                throw ending(.fail, "a new challenge", got: "one that was issued before")
            }
            if step.action == .connect, check.rule == .l4, verdict == .accepted {
                let accept = Frame.acceptValue(
                    forKey: exchange.prepared.request.http.headers["Sec-WebSocket-Key"] ?? "")
                guard exchange.reply?.headers["Sec-WebSocket-Accept"] == accept else {
                    throw ending(
                        .fail, "Sec-WebSocket-Accept: \(accept)",
                        got: exchange.reply?.headers["Sec-WebSocket-Accept"] ?? "none")
                }
            }
        case .refused:
            // With no control to show that the route is there, a mistyped path would pass for a refusal.
            if !hasControls, step.action == .enrol || step.deviations.has(framing: .unsigned),
                let reply = exchange.reply,
                [404, 405].contains(reply.status),
                player.profile.declaredOutcome(of: reply, to: exchange.prepared.composer.template) == nil
            {
                throw ending(
                    .inconclusive, wanted,
                    reason: "the route seems not to exist; if this is how it refuses, say so in a profile's `outcomes`")
            }
            attempt.wasRefusal = verdict == .accepted || verdict == .unseen
            if attempt.wasRefusal { throw ending(.fail, wanted) }
            if let status = expectation.status, status != exchange.reply?.status, player.profile.isProtocol {
                throw ending(.fail, "a \(status)")
            }
        }
        if expectation.isDiscreet, let leak = player.leak(in: exchange) {
            throw ending(.fail, "a reply that gives nothing away", got: "\(leak), in \(exchange.answer)")
        }
        if exchange.prepared.step.action == .publish { record(exchange, of: step, expectation.delivery) }
    }

    private mutating func record(_ exchange: Exchange, of step: Step, _ delivery: Delivery?) {
        guard check.steps.contains(where: { $0.expectation?.delivery != nil }) else { return }
        let required = Set(delivery?.installs.compactMap(player.target) ?? [])
        let publication = Publication(exchange, required: required, allowed: required)
        let recipients =
            exchange.outcome == .accepted
                && player.profile.operations["publish"]?.capturedNames.contains("recipients") == true
            ? exchange.recipients ?? -1 : nil
        attempt.publications.append(
            JudgedPublication(
                publication: publication, focus: delivery?.focus, recipients: recipients,
                evidence: LazyEvidence { exchange.evidence(of: step, expected: "") }))
        if seesPushes {
            player.inbox.awaitLast(of: attempt.publications.map(\.publication), until: Deadline(in: player.timeout))
        }
    }

    /// A barrier that does not come leaves the check inconclusive. A message that comes before it fails the check.
    private mutating func listen(_ step: Step, isBarrier: Bool) throws {
        guard player.sockets[step.actor] != nil else {
            throw Ending(status: .inconclusive, reason: "\(step.actor) has no socket")
        }
        let sends = check.steps.filter { $0.action == .send }.prefix(4).map(\.summary).joined(separator: "; ")
        func ending(_ status: CheckResult.Status, _ expected: String, _ got: Any) -> Ending {
            Ending(
                status: status, reason: status == .fail ? nil : "a message that the check rests on did not arrive",
                evidence: CheckResult.Evidence(sent: sends, expected: expected, got: "\(got)"))
        }
        if step.action == .hearNothing {
            if player.overheard(by: step.actor) {
                throw ending(.fail, "nothing for the refused caller", "the room's message")
            }
            return
        }
        let (wanted, arrival) = (player.message(of: step), player.next(on: step.actor))
        switch (step.action, arrival) {
        case (.awaitClose, .closed): return
        case (.awaitClose, _): throw ending(.fail, "the server to close \(step.actor)'s socket", arrival)
        case (_, .message(let frame)):
            if frame != wanted { throw ending(.fail, "\(wanted.summary) next at \(step.actor)", arrival) }
        default:
            if case .nothing(nil) = arrival { attempt.missedMessage = true }
            throw ending(isBarrier ? .inconclusive : .fail, "\(wanted.summary) at \(step.actor)", arrival)
        }
    }
}
