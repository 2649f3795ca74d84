import AttestCoding
import AttestSystem

/// Sends bytes exactly as given, and keeps connections for reuse. It repairs nothing and follows no redirect.
package final class HTTPClient: Sendable {
    /// A kept connection was closed just as a request went out. The server may or may not have read it.
    package struct StaleConnection: Error {}

    /// A connection that one request has to itself, until its reply is read.
    package struct Line {
        package let connection: Connection
        fileprivate let url: ServerURL
        fileprivate let isShared: Bool
    }

    let trust: TLSTrust
    private let stall: Double?
    private let kept = Locked<[Line]>([])

    /// `stall` is how long the body of a 2xx may pause before it is taken to have ended.
    package init(trust: TLSTrust = .system, stall: Double? = nil) {
        self.trust = trust
        self.stall = stall
    }

    /// With `reusing`, a kept connection if there is one, and it is kept again after the reply.
    package func line(to url: ServerURL, reusing: Bool, until deadline: Deadline) throws -> Line {
        while reusing, let line = kept.with({ kept in kept.lastIndex { $0.url == url }.map { kept.remove(at: $0) } }) {
            if line.connection.isIdle { return line }
        }
        return Line(connection: try Connection.open(url, trust: trust, until: deadline), url: url, isShared: reusing)
    }

    package func begin(_ bytes: Bytes, to url: ServerURL, reusing: Bool, until deadline: Deadline) throws -> Line {
        let line = try line(to: url, reusing: reusing, until: deadline)
        // A server may answer, and close, before it has read everything. Its answer still counts.
        try? line.connection.write(bytes, until: deadline)
        return line
    }

    package func reply(on line: Line, to method: String, until deadline: Deadline) throws -> HTTPResponse {
        let reader = line.connection.reader
        let before = reader.received
        do {
            let reply = try reader.response(to: method, until: deadline, stall: stall)
            if line.isShared, reply.keepsAlive { kept.with { $0.append(line) } }
            return reply
        } catch NetError.closed where before > 0 && reader.received == before {
            throw StaleConnection()
        } catch NetError.malformed(let cause) where before > 0 {
            throw NetError.malformed("on a kept connection, which an earlier request may have spoilt, " + cause)
        }
    }

    package func send(_ bytes: Bytes, method: String, to url: ServerURL, reusing: Bool = true, until deadline: Deadline)
        throws -> HTTPResponse
    {
        try reply(on: begin(bytes, to: url, reusing: reusing, until: deadline), to: method, until: deadline)
    }

    package func closeKeptConnections() { kept.with { $0 = [] } }
}
