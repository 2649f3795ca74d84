import AttestCoding
import AttestNet
import AttestSystem
import Testing

@Suite(.waits) struct Replies {
    private static let chunked = "Transfer-Encoding: chunked\r\n\r\n"
    private static let stream = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream; charset=utf-8\r\n"

    /// The reply of a server that sends this much, and then keeps the connection open.
    private func reply(to wire: String, stall: Double = 60, timeout: Double = 30) async throws -> HTTPResponse {
        let listener = try Listener { connection in
            _ = try? connection.reader.requestHead(until: Deadline(in: 30))
            try? connection.write(wire.bytes, until: Deadline(in: 30))
            _ = connection.hasInput(until: Deadline(in: 60))
        }
        defer { listener.stop() }
        let url = ServerURL(loopbackPort: listener.port)
        return try await Threads.run { try HTTPClient(stall: stall).get("/", at: url, until: Deadline(in: timeout)) }
    }

    @Test(arguments: [
        ("\r\ndata: a\n\ndata: b\n\n", "data: a\n\n"), ("\r\ndata: a\r\rdata: b", "data: a\r\r"),
        ("\r\n: ping\r\n\r\nevent: x\r\ndata: a\r\n\r\nmore", ": ping\r\n\r\nevent: x\r\ndata: a\r\n\r"),
        (chunked + "8\r\ndata: a\n\r\n3\r\n\nda\r\n", "data: a\n\n"),
    ])
    func aStreamEndsAtItsFirstEvent(wire: String, body: String) async throws {
        let reply = try await reply(to: Self.stream + wire)
        #expect(reply.body == body.bytes && reply.breakage == nil && !reply.keepsAlive)
    }

    @Test(arguments: ["Content-Length: 99999999999999999999\r\n\r\n", chunked + "300000\r\n", "\r\n"])
    func aLargeBodyEndsAtTheLimit(framing: String) async throws {
        let reply = try await reply(to: "HTTP/1.1 200 OK\r\n" + framing + String(repeating: "x", count: 3 << 20))
        #expect(reply.body.count == 1 << 20 && reply.breakage == nil && !reply.keepsAlive)
    }

    @Test func aBodyThatStallsAfterA2xxHasEnded() async throws {
        let reply = try await reply(to: "HTTP/1.1 201 Made\r\nContent-Length: 9\r\n\r\npart", stall: 0.5)
        #expect(reply.status == 201 && reply.body.text == "part" && reply.breakage == nil && !reply.keepsAlive)
    }

    @Test func aRefusalCountsThoughItsBodyBreaksOff() async throws {
        let stalled = try await reply(to: "HTTP/1.1 401 No\r\nContent-Length: 9\r\n\r\npart", timeout: 2)
        #expect(stalled.status == 401 && stalled.breakage == .timedOut)
        let garbled = try await reply(to: "HTTP/1.1 401 No\r\n" + Self.chunked + "1\r\nab\r\n")
        #expect(garbled.status == 401 && garbled.breakage == .malformed("a chunk is longer than its size"))
    }

    @Test func aFoldedHeaderIsUnfolded() throws {
        let wire = "HTTP/1.1 204 No Content\r\nX-One: a\r\n \t b\r\n\tc\r\nX-Two:\r\n d\r\n\r\n"
        let headers = try ByteReader(wire.bytes).response(to: "GET", until: .never).headers
        #expect(headers["X-One"] == "a b c" && headers["X-Two"] == "d")
    }

    @Test(
        arguments: [
            ("2", 2), ("0.25", 0.25), ("Mon, 12 Oct 2020 06:20:15 GMT", 3), ("Mon, 12 Oct 2020 06:20:00 GMT", 0),
            ("nan", nil), ("-1", nil), ("soon", nil),
        ] as [(String, Double?)])
    func retryAfterIsReadByTheRepliesOwnClock(text: String, seconds: Double?) {
        let reply = HTTPResponse(429, headers: ["Date": "Mon, 12 Oct 2020 06:20:12 GMT", "Retry-After": text])
        #expect(reply.retryAfter == seconds)
    }

}
