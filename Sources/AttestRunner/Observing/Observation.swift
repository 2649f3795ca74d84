import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario

/// All that was seen of one request: its reply, and the decoy, socket or push that settles what that means.
package struct Observation {
    /// What an outcome rests on.
    package enum Basis: Equatable {
        case response
        /// Its 2xx seems to be another handler's. It may be the route's own where the two answer alike.
        case catchAll(mayBeRoute: Bool)
        /// What became of its socket, in words.
        case socket(String)
        /// Its push came, whatever the server then said or left unsaid.
        case push
        /// The server said only that nobody holds its address.
        case unheldAddress

        var isCatchAll: Bool { if case .catchAll = self { true } else { false } }
    }

    let sent: Sent
    let response: Response
    let handling: Handling
    /// Whether the server runs without its App Attest root.
    package var lacksRoot = false
    /// For a detour: the last reply of each outcome at the route's usual path, and that to a path which does not exist.
    package var usualReplies: [Outcome: HTTPResponse] = [:]
    package var decoyReply: HTTPResponse?
    /// For an upgraded connect that is doubted.
    package var presence: Presence?
    package var closeCode: Int?
    /// For a publish: its own pushes so far.
    var pushes: [Push] = []
    /// For a publish that got a 5xx: whether APNs refused its push, as it does one with a malformed token.
    var passesOnRefusalOfAPNs = false
    /// For a publish or a deletion.
    package var namesHeldAddress = true

    package init(_ sent: Sent, _ response: Response, _ handling: Handling) {
        self.sent = sent
        self.response = response
        self.handling = handling
    }

    /// The one place that decides an outcome.
    package func read(given facts: Facts) -> (outcome: Outcome, basis: Basis) {
        let plain = outcomeOfResponse(given: facts)
        if plain == .accepted, sent.revokesNothing { return (.refused, .response) }
        guard plain != .accepted else { return catchAll.map { (.refused, $0) } ?? readSocket(given: facts) }
        if isShownByPush { return (.accepted, .push) }
        if plain == .crashed, passesOnRefusalOfAPNs { return (.refused, .response) }
        if plain == .refused, findsNobody(given: facts) { return (.accepted, .unheldAddress) }
        // A server without its root may fail in any way, so long as it enrols nobody.
        return (lacksRoot ? .refused : plain, .response)
    }

    private func outcomeOfResponse(given facts: Facts) -> Outcome {
        switch response {
        case .reply(let reply, _): outcome(of: reply, given: facts)
        case .failure(.closed), .failure(.malformed): sent.mayClose ? .refused : .crashed
        case .failure(.timedOut): sent.isMangled ? .refused : .crashed
        case .failure: .crashed
        case .awaitingAPNs: .unclear
        case .assumed(let outcome, _): outcome
        }
    }

    private func outcome(of reply: HTTPResponse, given facts: Facts) -> Outcome {
        // A proxy says 502 when the server closes on it; 501 and 505 are HTTP's own refusals of odd requests.
        if sent.mayClose, [501, 502, 505].contains(reply.status) { return .refused }
        let isConnect = sent.route.opensSocket
        let outcome = facts.profile.outcome(of: reply, to: sent.route.template, isUpgrade: isConnect)
        if outcome == .accepted || outcome == .unclear, let learnt = facts.habits.outcome(of: reply),
            facts.profile.declaredOutcome(of: reply, to: sent.route.template) == nil
        {
            return learnt
        }
        // A detour that is redirected has not reached its handler, and an odd handshake that gets a page is not upgraded.
        if outcome == .unclear, sent.changes.detour != nil || (isConnect && handling.mayClose) { return .refused }
        return outcome == .crashed && sent.isInvalidHTTP ? .refused : outcome
    }

    /// A 200 for another spelling of a path may be a catch-all's, or another route's. It is the route's own only if it
    /// looks like that, and a path that does not exist gets another answer.
    private var catchAll: Basis? {
        guard let detour = sent.changes.detour, let reply = response.reply else { return nil }
        // A refusal that shows only in its body cannot be seen in the reply to a HEAD.
        let isUnread = detour == .head && usualReplies[.refused]?.status == reply.status
        if isUnread || usualReplies[.accepted].map(reply.resembles) == false { return .catchAll(mayBeRoute: false) }
        // A handler may take a method that it does not know for GET. Only the route's own reply tells the two apart.
        let hasGetBeside = sent.composer.profile.routes.contains {
            $0 !== sent.route && $0.template.method == "GET" && $0.template.hasSamePath(as: sent.route.template)
        }
        if detour == .lowerCaseMethod, hasGetBeside, usualReplies[.accepted] == nil {
            return .catchAll(mayBeRoute: true)
        }
        return decoyReply.map(reply.resembles) == true ? .catchAll(mayBeRoute: true) : nil
    }

    /// A 101 need not be an admission: many rooms check a caller after the upgrade, and then close or ignore its socket.
    private func readSocket(given facts: Facts) -> (Outcome, Basis) {
        guard let presence else { return (.accepted, .response) }
        let close = closeCode.map { "a close with code \($0)" }
        if presence.takesPart, let offence = presence.offence {
            return (.accepted, .socket(close.map { "\($0), and yet \(offence)" } ?? offence))
        }
        if let closeCode, let close {
            return (facts.profile.outcome(ofClose: closeCode, of: sent.route.template), .socket(close))
        }
        let isOutside = presence != .unknown || sent.step.changes.has(framing: .noFirstMessage)
        guard facts.doubtsEveryUpgrade, isOutside else { return (.accepted, .response) }
        return (.refused, .socket("it neither heard the room nor was heard in it"))
    }

    /// A publish to a relay, or to one address, may be answered with whatever APNs said. Any server may fail one whose
    /// push met trouble, or still be waiting for its push's reply. It has then accepted the publish all the same.
    private var isShownByPush: Bool {
        let isWaiting = response.reply == nil && response.failure == nil
        let isValid = handling.soundness != .defective && sent.changes.isEmpty
        // It may also wait for long before it tries again.
        let mayBeRelayed = response.reply != nil || response.failure == .timedOut
        func isForItsRecipient(_ push: Push) -> Bool {
            sent.route.namesDevice
                ? (sent.listedTokens + [sent[.token]?.text]).contains(push.target.token)
                : isValid && sent.composer.profile.takesOneAddress(.publish)
        }
        return pushes.contains { push in
            (isWaiting && push.isLate) || (isValid && push.answer.isTrouble && !push.hasExpiredToken)
                || (mayBeRelayed && push.answer != .success && isForItsRecipient(push))
        }
    }

    /// Whether a valid request was refused only because its address is not held, as a probe has seen this server do.
    /// Where a publish is sent for its pushes, that says that they are missing.
    private func findsNobody(given facts: Facts) -> Bool {
        guard handling.soundness == .sound, let status = facts.habits.unheldStatuses[sent.step.action] else {
            return false
        }
        return response.reply?.status == status && (handling.isForPushes || !namesHeldAddress)
    }
}

extension Facts {
    /// Where no valid socket may join, nothing has shown how the server refuses, so it may be in any way.
    var refusedSockets: Habits.RefusedSockets? { reach.allowsWrites ? habits.refusedSockets : .leftOpen }

    var doubtsEveryUpgrade: Bool { refusedSockets != nil || profile.upgradesBeforeChecking }
}

extension HTTPResponse {
    /// Whether the other's handler could have written this. Without its guard, a handler may leave members out.
    fileprivate func resembles(_ other: HTTPResponse) -> Bool {
        let mediaTypes = [self, other].map { $0.headers["Content-Type"]?.cut(at: ";").head }
        let keys = [self, other].map { Set((try? JSON(parsing: $0.body))?.members?.map(\.key) ?? []) }
        return status == other.status && mediaTypes[0] == mediaTypes[1]
            && (keys[0].isEmpty || !keys[0].isDisjoint(with: keys[1]))
    }
}
