import AttestCoding
import AttestSystem

/// Sends bytes exactly as given, and keeps connections for reuse. It repairs nothing and follows no redirect.
package final class HTTPClient: Sendable {
    /// A kept connection was closed just as a request went out. The server may or may not have read it.
    package struct StaleConnection: Error {}

    private let trust: TLSTrust
    private let kept = Locked<[ServerURL: [Connection]]>([:])

    package init(trust: TLSTrust = .system) { self.trust = trust }

    package func open(_ url: ServerURL, until deadline: Deadline) throws -> Connection {
        try Connection.open(url, trust: trust, until: deadline)
    }

    package func send(_ bytes: Bytes, method: String, to url: ServerURL, reusing: Bool = true, until deadline: Deadline)
        throws -> HTTPResponse
    {
        var reused: Connection?
        while reusing, reused == nil, let candidate = kept.with({ $0[url]?.popLast() }) {
            if candidate.isIdle { reused = candidate }
        }
        let connection = try reused ?? open(url, until: deadline)
        let before = connection.reader.received
        // A server may answer, and close, before it has read everything. Its answer still counts.
        try? connection.write(bytes, until: deadline)
        do {
            let reply = try connection.reader.response(to: method, until: deadline)
            if reusing, reply.keepsAlive { kept.with { $0[url, default: []].append(connection) } }
            return reply
        } catch NetError.closed where reused != nil && connection.reader.received == before {
            throw StaleConnection()
        }
    }

    package func closeKeptConnections() { kept.with { $0 = [:] } }
}
