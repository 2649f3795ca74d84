import AttestCoding
import AttestSystem
import CNGHTTP2

/// A client's HTTP/2 connection, which carries one request at a time. One thread may use it at a time.
package final class HTTP2Line: @unchecked Sendable {
    private let url: ServerURL
    private let connection: Connection
    private let session = HTTP2Session(isServer: false, bodyLimit: HTTPLimits.replyBody)

    /// An `http` URL is reached in cleartext, with prior knowledge.
    package init(to url: ServerURL, trust: TLSTrust, until deadline: Deadline) throws {
        self.url = url
        connection = try Connection.open(url, trust: trust, asksForHTTP2: true, until: deadline)
        session.announce([(NGHTTP2_SETTINGS_ENABLE_PUSH, 0)])
    }

    /// Whether the server has sent GOAWAY, or does so within this many seconds.
    package func isSentAway(within seconds: Double) -> Bool {
        if seconds > 0 { _ = try? session.receive(connection.reader.some(until: Deadline(in: seconds))) }
        return !session.isAlive
    }

    package func send(_ request: HTTPRequest, until deadline: Deadline) throws -> HTTPResponse {
        let stream = session.send(request, to: url)
        while true {
            try connection.write(session.output(), until: deadline)
            guard session.isOpen(stream) else { throw NetError.closed }
            guard let message = try session.receive(connection.reader.some(until: deadline)).first else { continue }
            return HTTPResponse(Int(message.fields[":status"] ?? "") ?? 0, headers: message.fields, body: message.body)
        }
    }
}
