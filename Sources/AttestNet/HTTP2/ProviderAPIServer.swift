import AttestCoding
import AttestSystem
import CNGHTTP2

/// What a server does about a request.
package enum Reaction: Sendable {
    case reply(HTTPResponse)
    /// Replies, and then sends GOAWAY with these bytes as its debug data. HTTP/1.1 closes the connection instead.
    case replyAndLeave(HTTPResponse, farewell: Bytes)
    /// Closes the connection without a reply.
    case close
    /// Is asked again and again, until it has a reply or the client gives up.
    case wait(for: @Sendable () -> HTTPResponse?)
}

/// Serves one connection in HTTP/2 with the settings of APNs, or in HTTP/1.1 if that is what the peer speaks.
package struct ProviderAPIServer {
    /// A handler that returns nil has taken an HTTP/1.1 connection over.
    package typealias Handler = (_ request: HTTPRequest, _ isHTTP2: Bool) -> Reaction?

    private static let preface = "PRI * HT".bytes
    /// A longer body is cut just after this many bytes.
    private static let bodyLimit = 64 << 10
    /// HTTP/1.1 must read a body before it can answer, and refuses one that is longer than this.
    private static let readingLimit = 32 << 20
    private static let streamLimit: UInt32 = 1000
    private static let idleSeconds = 3600.0
    /// How often a reaction that waits is asked.
    private static let pollSeconds = 0.02

    private let connection: Connection
    private let handler: Handler

    package static func serve(_ connection: Connection, _ handler: @escaping Handler) {
        guard let start = try? connection.reader.peek(preface.count, until: Deadline(in: idleSeconds)) else { return }
        let server = ProviderAPIServer(connection: connection, handler: handler)
        if start.elementsEqual(preface) {
            try? server.serveHTTP2()
        } else {
            connection.serveHTTP(bodyLimit: readingLimit, server.answerHTTP1)
        }
    }

    private func answerHTTP1(_ whole: HTTPRequest) -> HTTPResponse? {
        var request = whole
        request.body = Array(whole.body.prefix(Self.bodyLimit + 1))
        switch handler(request, false) {
        case .reply(let reply): return reply
        case .replyAndLeave(var reply, _):
            reply.keepsAlive = false
            return reply
        case .close, nil: return nil
        case .wait(let poll):
            while connection.isIdle, !Interrupt.isRequested {
                if let reply = poll() { return reply }
                Deadline(in: Self.pollSeconds).sleep()
            }
            return nil
        }
    }

    private func serveHTTP2() throws {
        let session = HTTP2Session(isServer: true, bodyLimit: Self.bodyLimit)
        try write(Self.greeting(of: session))
        var waiting: [Int32: @Sendable () -> HTTPResponse?] = [:]
        var isFirst = true
        while session.isAlive {
            let messages = try receive(on: session, isPolling: !waiting.isEmpty)
            for message in messages {
                if isFirst { session.announce([(NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, Self.streamLimit)]) }
                isFirst = false
                switch handler(HTTPRequest(message), true) {
                case .reply(let reply): session.respond(to: message.stream, with: reply)
                case .replyAndLeave(let reply, let farewell):
                    session.respond(to: message.stream, with: reply)
                    try write(session.output())
                    session.goAway(saying: farewell)
                case .wait(let poll): waiting[message.stream] = poll
                case .close, nil: return try write(session.output())
                }
            }
            waiting = waiting.filter { stream, poll in
                guard let reply = poll() else { return session.isOpen(stream) }
                session.respond(to: stream, with: reply)
                return false
            }
            try write(session.output())
        }
        connection.closeGently()
    }

    /// APNs allows one stream until a request has come. A client cannot know that before this frame reaches it, so
    /// nghttp2, which would refuse its early streams, is told the full limit, and the frame's last value is changed.
    private static func greeting(of session: HTTP2Session) -> Bytes {
        session.announce([
            (NGHTTP2_SETTINGS_HEADER_TABLE_SIZE, 4096), (NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, 65535),
            (NGHTTP2_SETTINGS_MAX_FRAME_SIZE, 16384), (NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE, 8000),
            (NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, streamLimit),
        ])
        return session.output().dropLast(4) + Bytes(bigEndian: 1, count: 4)
    }

    private func receive(on session: HTTP2Session, isPolling: Bool) throws -> [HTTP2Session.Message] {
        let deadline = Deadline(in: isPolling ? Self.pollSeconds : Self.idleSeconds)
        do {
            return try session.receive(connection.reader.some(until: deadline))
        } catch NetError.timedOut where !Interrupt.isHurried {
            if !isPolling { session.goAway(saying: #"{"reason":"IdleTimeout"}"#.bytes) }
            return []
        }
    }

    private func write(_ frames: Bytes) throws { try connection.write(frames, until: Deadline(in: 30)) }
}

extension HTTPRequest {
    fileprivate init(_ message: HTTP2Session.Message) {
        self.init(message.fields[":method"] ?? "", message.fields[":path"] ?? "", body: message.body)
        for (name, value) in message.fields.fields where !name.hasPrefix(":") { headers.add(name, value) }
        headers["host"] = message.fields[":authority"] ?? headers["host"]
    }
}
