import AttestCoding
import AttestSystem

extension ByteReader {
    /// Reads a reply, past any interim one but 101.
    package func response(to method: String, until deadline: Deadline) throws -> HTTPResponse {
        var budget = HTTPLimits.head
        while true {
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
            if status < 200, status != 101 { continue }
            reply.keepsAlive =
                status != 101 && version == "HTTP/1.1" && !reply.headers.lists("close", in: "Connection")
            if method == "HEAD" || [101, 204, 304].contains(status) { return reply }
            do {
                let framed = try body(reply.headers, limit: HTTPLimits.replyBody, until: deadline)
                reply.body = try framed ?? rest(limit: HTTPLimits.replyBody, until: deadline)
                if framed == nil { reply.keepsAlive = false }
            } catch let cause as NetError {
                throw NetError.brokenBody(status: status, cause)
            }
            return reply
        }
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

    /// Nil if the headers give the body no framing.
    package func body(_ headers: Headers, limit: Int, until deadline: Deadline) throws -> Bytes? {
        if headers["Transfer-Encoding"] != nil {
            guard headers.lists("chunked", in: "Transfer-Encoding") else {
                throw NetError.malformed("the Transfer-Encoding is not chunked")
            }
            return try chunks(limit: limit, until: deadline)
        }
        let lengths = headers.all("Content-Length")
        guard let length = lengths.first else { return nil }
        guard length.isDigits, lengths.allSatisfy({ $0 == length }) else {
            throw NetError.malformed("the Content-Length is malformed")
        }
        guard let count = Int(length), count <= limit else { throw Self.bodyOver(limit) }
        return try take(count, until: deadline)
    }

    private static func bodyOver(_ limit: Int) -> NetError { .tooLarge("the body is over \(limit >> 10) KiB") }

    private func headers(budget: inout Int, until deadline: Deadline) throws -> Headers {
        var headers = Headers(capacity: 8)
        while case let line = try line(budget: &budget, until: deadline), !line.isEmpty {
            guard let colon = line.firstIndex(of: 58), colon > line.startIndex,
                line[..<colon].allSatisfy({ (33...126).contains($0) })
            else {
                throw NetError.malformed("a header line is malformed")
            }
            var value = line[(colon + 1)...].drop { $0 == 32 || $0 == 9 }
            while value.last == 32 || value.last == 9 { value = value.dropLast() }
            headers.add(line[..<colon].text, value.text)
        }
        return headers
    }

    private func chunks(limit: Int, until deadline: Deadline) throws -> Bytes {
        var body = Bytes()
        while true {
            var budget = HTTPLimits.head
            let digits = try line(budget: &budget, until: deadline).prefix { $0 != 59 && $0 != 32 }
            guard digits.allSatisfy({ $0.hexValue != nil }), let size = Int(digits.text, radix: 16) else {
                throw NetError.malformed("a chunk's size is malformed")
            }
            if size == 0 {
                _ = try headers(budget: &budget, until: deadline)
                return body
            }
            guard size <= limit - body.count else { throw Self.bodyOver(limit) }
            body += try take(size, until: deadline)
            guard try line(budget: &budget, until: deadline).isEmpty else {
                throw NetError.malformed("a chunk is longer than its size")
            }
        }
    }

    private func rest(limit: Int, until deadline: Deadline) throws -> Bytes {
        var body = Bytes()
        do {
            while body.count <= limit { body += try some(until: deadline) }
        } catch NetError.closed {
            return body
        }
        throw Self.bodyOver(limit)
    }
}
