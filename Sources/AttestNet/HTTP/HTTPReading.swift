import AttestCoding
import AttestSystem

extension ByteReader {
    /// Reads a reply, past any interim one but 101. Once its head has come it counts, whatever becomes of its body.
    ///
    /// - Parameter stall: How long the body of a 2xx may pause before it is taken to have ended.
    package func response(to method: String, until deadline: Deadline, stall: Double? = nil) throws -> HTTPResponse {
        var budget = HTTPLimits.head
        var reply = try replyHead(budget: &budget, until: deadline)
        while reply.status < 200, reply.status != 101 { reply = try replyHead(budget: &budget, until: deadline) }
        if method == "HEAD" || [101, 204, 304].contains(reply.status) { return reply }

        let pause = reply.status / 100 == 2 ? stall : nil
        var events = reply.isEventStream ? EventScanner() : nil
        do {
            var body = try BodyReader(self, reply.headers)
            while let part = try body.next(until: pause.map { min(deadline, Deadline(in: $0)) } ?? deadline) {
                reply.body += part
                guard let end = events?.endOfFirstEvent(in: reply.body) ?? Self.cut(reply.body) else { continue }
                reply.body.removeSubrange(min(end, reply.body.count)...)
                reply.keepsAlive = false
                return reply
            }
            if !body.isFramed { reply.keepsAlive = false }
        } catch let cause as NetError {
            reply.keepsAlive = false
            if cause != .timedOut || pause == nil { reply.breakage = cause }
        }
        return reply
    }

    /// Where a body that has grown past the limit ends.
    private static func cut(_ body: Bytes) -> Int? { body.count > HTTPLimits.replyBody ? HTTPLimits.replyBody : nil }

    private func replyHead(budget: inout Int, until deadline: Deadline) throws -> HTTPResponse {
        let start = try line(budget: &budget, until: deadline)
        var unread = start
        func word() -> String {
            let word = unread.drop { $0 == 32 }.prefix { $0 != 32 }
            unread = unread[word.endIndex...]
            return word.text
        }
        let version = word()
        guard version.hasPrefix("HTTP/1."), let status = Int(word()), (100...599).contains(status) else {
            // The line is kept whole, so that whoever shortens it can first hide a secret in it.
            throw NetError.malformed("the reply is not HTTP/1.1: it starts '\(start.text)'")
        }
        var reply = HTTPResponse(
            status, reason: unread.dropFirst().text, headers: try headers(budget: &budget, until: deadline))
        reply.keepsAlive = status != 101 && version == "HTTP/1.1" && !reply.headers.lists("close", in: "Connection")
        return reply
    }

    /// Reads a request up to its body.
    package func requestHead(until deadline: Deadline) throws -> (request: HTTPRequest, keepsAlive: Bool) {
        var budget = HTTPLimits.head
        let start = try line(budget: &budget, until: deadline)
        let words = start.split(separator: 32, omittingEmptySubsequences: false).map { $0.text }
        guard words.count == 3, ["HTTP/1.1", "HTTP/1.0"].contains(words[2]),
            start.allSatisfy({ (32...126).contains($0) })
        else {
            throw NetError.malformed("the request line is malformed")
        }
        let request = HTTPRequest(words[0], words[1], headers: try headers(budget: &budget, until: deadline))
        return (request, words[2] == "HTTP/1.1" && !request.headers.lists("close", in: "Connection"))
    }

    /// A request has a body only if its headers frame one.
    package func requestBody(_ headers: Headers, limit: Int, until deadline: Deadline) throws -> Bytes {
        var reader = try BodyReader(self, headers)
        var body = Bytes()
        while reader.isFramed {
            guard reader.announced <= limit - body.count else {
                throw NetError.tooLarge("the body is over \(limit >> 10) KiB")
            }
            guard let part = try reader.next(until: deadline) else { break }
            body += part
        }
        return body
    }

    /// A line that starts with white space continues the one before it (RFC 9112, 5.2).
    func headers(budget: inout Int, until deadline: Deadline) throws -> Headers {
        func trimmed(_ text: ArraySlice<UInt8>) -> String {
            var value = text.drop { $0 == 32 || $0 == 9 }
            while value.last == 32 || value.last == 9 { value = value.dropLast() }
            return value.text
        }
        var headers = Headers()
        while case let line = try line(budget: &budget, until: deadline), let first = line.first {
            if first == 32 || first == 9, !headers.fields.isEmpty {
                headers.continueLast(with: trimmed(line))
                continue
            }
            guard let colon = line.firstIndex(of: 58), colon > line.startIndex,
                line[..<colon].allSatisfy({ (33...126).contains($0) })
            else {
                throw NetError.malformed("a header line is malformed")
            }
            headers.add(line[..<colon].text, trimmed(line[(colon + 1)...]))
        }
        return headers
    }
}
