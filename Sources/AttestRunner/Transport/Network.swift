import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario
import AttestSystem

/// Sends requests to the server, and reads the outcome of each from its reply.
struct Network: Transport {
    let client: HTTPClient

    func greet(_ stage: Stage) throws {
        for url in Set([stage.url, stage.roomURL].compactMap { $0 }) {
            stage.pacer.wait()
            // The root path is none of the profile's, so it need not be answered at all.
            let greeting = Result { try client.get("/", at: url, until: Deadline(in: stage.config.timeout)) }
            if let problem = obstacle(in: greeting, at: url, timeout: stage.config.timeout) {
                throw InputError(problem)
            }
            guard let reply = try? greeting.get() else { continue }
            if let date = reply.date { stage.clockDifference.with { $0 = date - Int(stage.clock()) } }
            if let seconds = reply.retryAfter { stage.pacer.hold(for: min(seconds, Pacer.longestWait)) }
        }
    }

    /// Why no request can be sent. Whatever else is wrong, the first real one will say.
    private func obstacle(in greeting: Result<HTTPResponse, any Error>, at url: ServerURL, timeout: Double) -> String? {
        var onlyHTTP2: String? {
            guard client.speaksHTTP2(url, until: Deadline(in: timeout)) else { return nil }
            return "\(url) speaks only HTTP/2, and attestcheck sends HTTP/1.1. Allow that too, or put a proxy in front."
        }
        do {
            return try greeting.get().status == 505 ? onlyHTTP2 : nil
        } catch NetError.unreachable(let cause) {
            return "Cannot connect to \(url): \(cause). Is the server running, and is the port right?"
        } catch NetError.timedOut {
            guard (try? client.isAttended(url, until: Deadline(in: timeout))) != true else { return nil }
            return
                "\(url) took the connection, but gave no answer within \(timeout) s. Is the server hung? --timeout allows longer."
        } catch NetError.noHandshake(let cause) {
            return onlyHTTP2
                ?? "TLS to \(url) failed, so nothing was sent: no handshake (\(cause)). Does this port speak TLS?"
        } catch NetError.tls(let cause) {
            return "TLS to \(url) failed, so nothing was sent: \(cause)."
        } catch {
            return onlyHTTP2
        }
    }

    func exchange(_ sent: Sent, as step: Step, by player: Player) throws -> Exchange {
        let start = unixTime()
        let deadline = Deadline(in: player.timeout)
        let mayWait = sent.route.effect == .publish && !sent.isMangled && player.inbox.holdsBack
        // A server that does not know chunks leaves them unread, and the next request would get the blame.
        let isOrdinary = sent.step.action != .connect && !sent.mayClose && !sent.changes.has(framing: .chunked)
        let line = Result {
            try client.begin(
                sent.request.bytes, to: sent.request.url, reusing: player.mayReuseConnections && isOrdinary,
                until: deadline)
        }
        if mayWait, let line = try? line.get(), waitsForAPNs(on: line, player.inbox, since: start, until: deadline) {
            player.unansweredLines.append(line)
            return Exchange(sent, outcome: .unclear, stage: player.stage)
        }
        return try receiveReply(to: sent, on: line, by: player, until: deadline)
    }

    /// Whether the server answers this publish only once APNs has, while the sink holds that reply back.
    private func waitsForAPNs(on line: HTTPClient.Line, _ inbox: Inbox, since start: Double, until deadline: Deadline)
        -> Bool
    {
        func hasReply(within seconds: Double) -> Bool { line.connection.hasInput(until: Deadline(in: seconds)) }
        while !deadline.hasPassed, !hasReply(within: 0.02) {
            if inbox.pushes.contains(where: { $0.isLate && $0.arrival >= start }) { return !hasReply(within: 0.1) }
        }
        return false
    }

    /// Every request goes out but for its last byte, on a new connection; then the last bytes go together. Kept
    /// connections would tie up a server's workers afterwards, and a crash on one would pass for a stale connection.
    func race(_ rivals: [Sent], by player: Player) throws -> [Exchange] {
        let lines = rivals.map { sent in
            Result {
                try client.begin(
                    sent.request.bytes.dropLast(), to: sent.request.url, reusing: false,
                    until: Deadline(in: player.timeout))
            }
        }
        let deadline = Deadline(in: player.timeout)
        for (sent, line) in zip(rivals, lines) {
            try? line.get().connection.write(sent.request.bytes.suffix(1), until: deadline)
        }
        return try zip(rivals, lines).map { sent, line in
            try receiveReply(to: sent, on: line, by: player, until: max(deadline, Deadline(in: 0.01)))
        }
    }

    private func receiveReply(
        to sent: Sent, on begun: Result<HTTPClient.Line, any Error>, by player: Player, until deadline: Deadline
    ) throws -> Exchange {
        let exchange = Exchange(sent, outcome: .crashed, stage: player.stage)
        do {
            let line = try begun.get()
            // A mangled request may be incomplete, and the server would rightly wait for the rest.
            if sent.isMangled { line.connection.finishSending() }
            let reply = try client.reply(on: line, to: sent.request.http.method, until: deadline)
            exchange.reply = reply
            exchange.outcome = outcome(of: reply, to: sent, on: player.stage)
            if sent.step.action == .connect {
                exchange.socket = RoomSocket(line.connection, isUpgraded: reply.status == 101)
            }
            if let first = sent.request.firstMessage, reply.status == 101 {
                exchange.socket?.write(text: first, until: deadline)
            }
        } catch is HTTPClient.StaleConnection {
            throw PlayError.staleConnection
        } catch let failure as NetError {
            exchange.failure = failure
            if isRefusal(failure, of: sent) { exchange.outcome = .refused }
        }
        return exchange
    }

    private func outcome(of reply: HTTPResponse, to sent: Sent, on stage: Stage) -> Outcome {
        let profile = stage.config.profile
        // A proxy says 502 when the server closes on it; 501 and 505 are HTTP's own refusals of odd requests.
        if sent.mayClose, [501, 502, 505].contains(reply.status) { return .refused }
        let outcome = profile.outcome(of: reply, to: sent.route.template, isUpgrade: sent.step.action == .connect)
        if outcome == .accepted || outcome == .unclear, let learnt = stage.calibration.with({ $0.outcome(of: reply) }),
            profile.declaredOutcome(of: reply, to: sent.route.template) == nil
        {
            return learnt
        }
        // A detour that is redirected has not reached its handler, and an odd handshake that gets a page is not upgraded.
        let isOddConnect = sent.step.action == .connect && sent.step.expectation?.mayClose == true
        if outcome == .unclear, sent.changes.detour != nil || isOddConnect { return .refused }
        return outcome == .crashed && sent.isInvalidHTTP ? .refused : outcome
    }

    private func isRefusal(_ failure: NetError, of sent: Sent) -> Bool {
        switch failure {
        case .closed, .malformed: sent.mayClose
        case .timedOut: sent.isMangled
        case .unreachable, .tls, .noHandshake, .tooLarge: false
        }
    }
}
