import AttestChecks
import AttestCoding
import AttestNet
import AttestReport
import AttestRunner
import AttestSystem
import Testing

/// A way to answer every request, and a word that the report must then have.
enum Misbehaviour: String, CaseIterable {
    case accepts = "holds no 'challenge'"
    case refuses = "refuses everything"
    case crashes = "failed on it"
    case missing = "No route was found"
    case silent = "Is the server hung?"
    case drips = "no complete answer within"
    case redirects = "redirects to"
    case throttles = "kept throttling"
    case endlessBody = "It was: 200 OK X-More"
    case endlessHeaders = "headers are over"
    case resets = "connection was closed"
    case badChunks = "chunk's size"
    case compressed = "compressed with gzip"
    case notHTTP = "not HTTP/1.1"

    func answer(on connection: Connection) throws {
        func send(_ text: String) throws { try connection.write(text.bytes, until: Deadline(in: 5)) }
        let statuses: [Misbehaviour: Int] = [
            .accepts: 200, .refuses: 403, .crashes: 500, .missing: 404, .redirects: 302, .throttles: 429,
            .compressed: 200,
        ]
        if let status = statuses[self] {
            let headers: Headers = [
                "Location": "https://elsewhere.invalid/", "Retry-After": "0",
                "Content-Encoding": self == .compressed ? "gzip" : "identity",
            ]
            return connection.serveHTTP(bodyLimit: 1 << 20) { _ in
                HTTPResponse(status, headers: headers, body: "{}".bytes)
            }
        }
        if self == .silent { return Deadline(in: 10).sleep() }
        _ = try connection.reader.requestHead(until: Deadline(in: 5))
        try send(self == .notHTTP ? "SSH-2.0-server ready\r\n" : "HTTP/1.1 200 OK\r\n")
        switch self {
        case .drips, .endlessHeaders, .endlessBody:
            if self == .endlessBody { try send("\r\n") }
            for _ in 0..<2000 {
                try send(self == .drips ? "x" : "X-More: " + String(repeating: "x", count: 4000) + "\r\n")
                if self == .drips { Deadline(in: 0.05).sleep() }
            }
        case .resets: return connection.resetOnRelease()
        case .badChunks: try send("Transfer-Encoding: chunked\r\n\r\nzz\r\n")
        default: break
        }
        while (try? connection.reader.some(until: Deadline(in: 10))) != nil {}
    }
}

@Suite(.waits) struct HostileServers {
    private func play(
        only: [String] = [], secure: Bool = false, _ serve: @escaping @Sendable (Connection) throws -> Void
    ) throws -> RunReport {
        let listener = try Listener { try? serve($0) }
        defer { listener.stop() }
        var config = Config.reference
        config.timeout = 2
        return try run(
            Target(url: ServerURL(loopbackPort: listener.port, isSecure: secure)), only: only, config: config)
    }

    @Test(arguments: Misbehaviour.allCases) func nothingHoldsAndTheCauseIsNamed(_ misbehaviour: Misbehaviour) throws {
        let report = try play { try misbehaviour.answer(on: $0) }
        #expect(!report.statuses.contains(.holds))
        // A 200 counts, whatever its body does.
        let accepting: [Misbehaviour] = [.accepts, .compressed, .endlessBody, .badChunks]
        #expect(report.exitCode == (accepting.contains(misbehaviour) ? 1 : 3))
        #expect(report.notes.joined().contains(misbehaviour.rawValue), "\(report.notes)")
    }

    @Test func aClosedPortIsNamed() throws {
        let report = try run(Target(url: ServerURL(loopbackPort: SparePort().number)))
        #expect(report.exitCode == 3 && !report.statuses.contains(.holds))
        #expect(report.notes.joined().contains("Is the server running"))
    }

    @Test func aStalledHandshakeIsNamed() throws {
        let report = try play(secure: true) { connection in
            while (try? connection.reader.some(until: Deadline(in: 10))) != nil {}
        }
        #expect(report.notes.joined().contains("the handshake stalled"))
    }

    /// Each is a correct server for the one check that is run.
    @Test(arguments: [
        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n",
        "HTTP/1.0 200 OK\r\n\r\nto the end", "HTTP/1.1 204 Kept alive, then closed\n\n",
    ])
    func oddButValidRepliesAreUnderstood(_ reply: String) throws {
        let report = try play(only: ["room/register/same-secret"]) { connection in
            let request = try connection.reader.requestHead(until: Deadline(in: 5)).request
            _ = try connection.reader.requestBody(request.headers, limit: 1000, until: Deadline(in: 5))
            try connection.write(
                (request.headers["Upgrade"] == nil ? reply : "HTTP/1.1 101 Up\r\n\r\n").bytes, until: Deadline(in: 5))
            // The next request finds the connection open, and then loses it.
            if reply.contains("204") { _ = try connection.reader.some(until: Deadline(in: 5)) }
        }
        #expect(report.checks.map(\.status) == [.pass])
    }

    @Test func aFrameThatClaimsTwoToThe63BytesIsNotBelieved() throws {
        let report = try play(only: ["room/ping/answered"]) { connection in
            connection.serveHTTP(bodyLimit: 1000) { request in
                guard request.headers["Upgrade"] != nil else { return HTTPResponse(200) }
                try? connection.write(
                    HTTPResponse(101).serialized() + [0x81, 127, 0x80, 0, 0, 0, 0, 0, 0, 0], until: Deadline(in: 5))
                connection.closeGently()
                return nil
            }
        }
        #expect(report.checks.first?.evidence?.got.contains("claims 9223372036854775808 bytes") == true)
    }

    /// Reports cut a reply at 160 characters in one place, and at 1,000 in another.
    @Test(arguments: [0, 145, 985]) func noPartOfAnEchoedSecretIsReported(after offset: Int) throws {
        let secret = try #require(Config.reference.leakedBearer)
        let report = try play(only: ["room/register/second-secret"]) { connection in
            connection.serveHTTP(bodyLimit: 1000) {
                let echo = String(repeating: "x", count: offset) + secret
                return $0.headers["Upgrade"] == nil ? HTTPResponse(200, body: echo.bytes) : .briefUpgrade
            }
        }
        for format in ReportFormat.allCases where format != .text || offset < 160 {
            let output = format.render(report).text
            #expect(output.contains("hidden") && !output.contains(secret.prefix(8)), "\(format)")
        }
    }

    @Test func aSecretInAReplyThatIsNotHTTPIsNotReported() throws {
        let secret = try #require(Config.reference.leakedBearer)
        let report = try play(only: ["room/register/second-secret"]) { connection in
            _ = try connection.reader.requestHead(until: Deadline(in: 5))
            try connection.write("there is no such token as \(secret)\r\n".bytes, until: Deadline(in: 5))
            connection.closeGently()
        }
        let output = ReportFormat.json.render(report).text
        #expect(output.contains("no such token as <hidden>") && !output.contains(secret.prefix(8)))
    }

    @Test func aServersTextStaysTextInEveryFormat() throws {
        let nasty = "<script>alert(1)</script>]]>\n```\n# [x](y) \u{1b}[31m\0\u{202e}".bytes + [0xff]
        let report = try play(only: ["room/register/second-secret"]) { connection in
            connection.serveHTTP(bodyLimit: 1000) {
                $0.headers["Upgrade"] == nil ? HTTPResponse(200, body: nasty) : .briefUpgrade
            }
        }
        for format in ReportFormat.allCases {
            let output = format.render(report)
            #expect(output.text.contains("alert(1)"), "\(format)")
            #expect(
                output.isUTF8 && !output.contains { $0 < 32 && $0 != 10 }
                    && !output.text.unicodeScalars.contains("\u{202e}"), "\(format)")
            if format == .html || format == .junit {
                #expect(!output.text.contains("<script") && !output.text.contains("]]>"))
            }
            if format == .markdown {
                #expect(
                    output.text.split(separator: "\n").filter { $0.hasPrefix("```") }.allSatisfy {
                        $0.hasPrefix("````")
                    })
            }
        }
    }
}
