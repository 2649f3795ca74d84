import AttestCoding
import AttestNet
import AttestScenario
import AttestSystem

/// Sends requests to the server.
struct Network: Transport {
    let client: HTTPClient

    func greet(_ deployment: Deployment) throws -> Int {
        let timeout = deployment.config.timeout
        var clockDifference = 0
        for url in deployment.urls {
            deployment.pacer.wait()
            // The root path is none of the profile's, so it need not be answered at all.
            let greeting = Result { try client.get("/", at: url, until: Deadline(in: timeout)) }
            if let problem = obstacle(in: greeting, at: url, timeout: timeout) { throw InputError(problem) }
            guard let reply = try? greeting.get() else { continue }
            if let date = reply.date { clockDifference = date - Int(deployment.clock()) }
            if let seconds = reply.retryAfter { deployment.pacer.hold(for: min(seconds, Pacer.longestWait)) }
        }
        return clockDifference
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

    func send(_ sent: Sent, _ dispatch: Dispatch) throws -> Response {
        let start = unixTime()
        let deadline = Deadline(in: dispatch.timeout)
        let mayWait = sent.route.effect == .publish && !sent.isMangled && dispatch.inbox.holdsBack
        // A server that does not know chunks leaves them unread, and the next request would get the blame.
        let isOrdinary = !sent.route.opensSocket && !sent.mayClose && !sent.changes.has(framing: .chunked)
        let line = Result {
            try client.begin(
                sent.request.bytes, to: sent.request.url, reusing: dispatch.mayReuseConnections && isOrdinary,
                until: deadline)
        }
        if mayWait, let line = try? line.get(), waitsForAPNs(on: line, dispatch.inbox, since: start, until: deadline) {
            return .awaitingAPNs(line)
        }
        return try response(to: sent, on: line, until: deadline)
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
    func race(_ rivals: [Sent], _ dispatch: Dispatch) throws -> [Response] {
        let lines = rivals.map { sent in
            Result {
                try client.begin(
                    sent.request.bytes.dropLast(), to: sent.request.url, reusing: false,
                    until: Deadline(in: dispatch.timeout))
            }
        }
        let deadline = Deadline(in: dispatch.timeout)
        for (sent, line) in zip(rivals, lines) {
            try? line.get().connection.write(sent.request.bytes.suffix(1), until: deadline)
        }
        return try zip(rivals, lines).map { try response(to: $0, on: $1, until: max(deadline, Deadline(in: 0.01))) }
    }

    private func response(to sent: Sent, on begun: Result<HTTPClient.Line, any Error>, until deadline: Deadline) throws
        -> Response
    {
        do {
            let line = try begun.get()
            // A mangled request may be incomplete, and the server would rightly wait for the rest.
            if sent.isMangled { line.connection.finishSending() }
            let reply = try client.reply(on: line, to: sent.request.http.method, until: deadline)
            guard sent.route.opensSocket else { return .reply(reply) }
            let socket = RoomSocket(line.connection, isUpgraded: reply.status == 101)
            if let first = sent.request.firstMessage, socket.isUpgraded {
                socket.write(Frame(Frame.Opcode.text, first), until: deadline)
            }
            return .reply(reply, socket)
        } catch is HTTPClient.StaleConnection {
            throw PlayError.staleConnection
        } catch let failure as NetError {
            return .failure(failure)
        }
    }
}
