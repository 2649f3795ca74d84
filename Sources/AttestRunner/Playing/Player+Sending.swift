import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario
import AttestSystem

// From a prepared request to its outcome.
extension Player {
    func send(_ prepared: Prepared, as step: Step) throws -> Exchange {
        if stage.isOffline { return try pretend(prepared, refused: step.expectation?.verdict == .refused) }
        return try conclude(prepared) { exchange in
            let deadline = Deadline(in: timeout)
            // A server that does not know chunks leaves them unread, and the next request would get the blame.
            let isOrdinary =
                prepared.step.action != .connect && !prepared.mayClose
                && !prepared.step.changes.has(framing: .chunked)
            let line = try stage.client.begin(
                prepared.request.bytes, to: prepared.request.url, reusing: mayReuseConnections && isOrdinary,
                until: deadline)
            return try reply(on: line, in: exchange, actor: step.actor, until: deadline)
        }
    }

    /// Every request goes out but for its last byte, on a new connection; then the last bytes go together. Kept
    /// connections would tie up a server's workers afterwards, and a crash on one would pass for a stale connection.
    func race(_ ready: [Prepared]) throws -> [Exchange] {
        if stage.isOffline { return try ready.enumerated().map { try pretend($1, refused: $0 > 0) } }
        let lines = ready.map { prepared in
            Result {
                try stage.client.begin(
                    prepared.request.bytes.dropLast(), to: prepared.request.url, reusing: false,
                    until: Deadline(in: timeout))
            }
        }
        let deadline = Deadline(in: timeout)
        for (prepared, line) in zip(ready, lines) {
            try? line.get().connection.write(prepared.request.bytes.suffix(1), until: deadline)
        }
        return try zip(ready, lines).map { prepared, line in
            try conclude(prepared) { exchange in
                try reply(
                    on: line.get(), in: exchange, actor: prepared.step.actor, until: max(deadline, Deadline(in: 0.01)))
            }
        }
    }

    private func reply(on line: HTTPClient.Line, in exchange: Exchange, actor: String, until deadline: Deadline) throws
        -> HTTPResponse
    {
        let prepared = exchange.prepared
        // A mangled request may be incomplete, and the server would rightly wait for the rest.
        if prepared.isMangled { line.connection.finishSending() }
        let reply = try stage.client.reply(on: line, to: prepared.request.http.method, until: deadline)
        if prepared.step.action == .connect {
            let socket = RoomSocket(line.connection, isUpgraded: reply.status == 101)
            sockets[actor] = socket
            if !socket.isUpgraded { exchange.refusedSocket = socket }
        }
        return reply
    }

    private func conclude(_ prepared: Prepared, _ transfer: (Exchange) throws -> HTTPResponse) throws -> Exchange {
        let exchange = Exchange(prepared, outcome: .crashed, stage: stage)
        do {
            let reply = try transfer(exchange)
            exchange.reply = reply
            exchange.outcome = profile.outcome(
                of: reply, to: prepared.composer.template, isUpgrade: prepared.step.action == .connect)
            // A proxy says 502 when the server closes on it; 501 and 505 are HTTP's own refusals of odd requests.
            if prepared.mayClose, [501, 502, 505].contains(reply.status) { exchange.outcome = .refused }
            // A runtime may answer invalid HTTP with any 5xx, before the application sees it (G1).
            if prepared.isInvalidHTTP, exchange.outcome == .crashed { exchange.outcome = .refused }
        } catch is HTTPClient.StaleConnection {
            throw PlayError.staleConnection
        } catch let failure as NetError {
            exchange.failure = failure
            switch failure {
            case .closed, .malformed: if prepared.mayClose { exchange.outcome = .refused }
            case .brokenBody(let status, _): if prepared.mayClose, status / 100 == 4 { exchange.outcome = .refused }
            case .timedOut: if prepared.isMangled { exchange.outcome = .refused }
            default: break
            }
        }
        stage.observer?(exchange)
        if exchange.outcome == .throttled {
            if let seconds = exchange.reply?.retryAfter { stage.pacer.hold(for: seconds) }
            throw PlayError.throttled(retryAfter: exchange.reply?.retryAfter)
        }
        try readCaptures(exchange)
        remember(exchange)
        return exchange
    }

    private func pretend(_ prepared: Prepared, refused: Bool) throws -> Exchange {
        let exchange = Exchange(prepared, outcome: refused ? .refused : .accepted, stage: stage)
        for name in prepared.composer.template.capturedNames {
            exchange.captures[name] = (profile.isProtocol ? TextEncoding.base64url : .hex).encode(
                cast.seed[name].bytes(32))
        }
        stage.observer?(exchange)
        remember(exchange)
        return exchange
    }

    private func readCaptures(_ exchange: Exchange) throws {
        guard let reply = exchange.reply else { return }
        let (step, composer) = (exchange.prepared.step, exchange.prepared.composer)
        for (name, value) in reply.cookies { sessions[step.actor]?.cookies[name] = value }
        guard exchange.outcome == .accepted || (step.action == .setUp && exchange.outcome == .unclear),
            composer.template.hasCaptures
        else { return }
        exchange.captures = try composer.captures(from: reply, cookies: sessions[step.actor]?.cookies ?? [:])
        if step.action != .publish, !exchange.prepared.mayClose,
            let missing = composer.template.capturedNames.first(where: { exchange.captures[$0] == nil })
        {
            throw PlayError.inconclusive(
                "the reply to \(exchange.route) holds no '\(missing)' where the profile looks for it. Is this the right server? It was: \(exchange.answer)"
            )
        }
    }
}

extension HTTPResponse {
    /// The cookies that it sets, with nil for one that it deletes.
    var cookies: [String: String?] {
        var cookies: [String: String?] = [:]
        for header in headers.all("Set-Cookie") {
            let parts = header.split(separator: ";").map { $0.cut(at: "=") }
            guard let (name, value) = parts.first else { continue }
            let isDeleted = parts.dropFirst().contains { name, value in
                let attribute = name.trimmed.lowercased()
                return (attribute == "max-age" && Int(value?.trimmed ?? "") ?? 1 <= 0)
                    || (attribute == "expires"
                        && CivilTime.seconds(httpDate: value?.trimmed ?? "") ?? .max < Int(unixTime()))
            }
            cookies[name.trimmed] = .some(isDeleted ? nil : value?.trimmed)
        }
        return cookies
    }
}
