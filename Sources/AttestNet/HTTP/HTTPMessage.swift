import AttestCoding
import AttestSystem

package enum HTTPLimits {
    /// The start line and headers together.
    package static let head = 64 << 10
    package static let replyBody = 1 << 20
}

/// Header fields in their order, found without regard to case.
package struct Headers: Sendable, ExpressibleByDictionaryLiteral {
    package private(set) var fields: [(name: String, value: String)]

    package init(dictionaryLiteral elements: (String, String)...) { fields = elements.map { (name: $0, value: $1) } }

    package init() { fields = [] }

    package func all(_ name: String) -> [String] { fields.compactMap { Self.same($0.name, name) ? $0.value : nil } }

    /// The first value. Setting one replaces all of that name.
    package subscript(name: String) -> String? {
        get { fields.first { Self.same($0.name, name) }?.value }
        set {
            fields.removeAll { Self.same($0.name, name) }
            if let newValue { add(name, newValue) }
        }
    }

    package mutating func add(_ name: String, _ value: String) { fields.append((name, value)) }

    mutating func continueLast(with more: String) {
        let last = fields.count - 1
        fields[last].value += fields[last].value.isEmpty || more.isEmpty ? more : " " + more
    }

    /// Whether a comma-separated header holds this lower-case word.
    package func lists(_ word: String, in name: String) -> Bool {
        fields.contains { field in
            guard Self.same(field.name, name) else { return false }
            var value = field.value
            return value.withUTF8 { $0.split { $0 == 44 || $0.isSpace }.contains { Self.same($0.text, word) } }
        }
    }

    private static func same(_ left: String, _ right: String) -> Bool {
        left.utf8.count == right.utf8.count
            && (left == right || left.utf8.elementsEqual(right.utf8) { $0 == $1 || ($0 ^ $1 == 32 && $0.isLetter) })
    }

    fileprivate func message(startLine: String, body: Bytes) -> Bytes {
        let lines = [startLine] + fields.map { "\($0.name): \($0.value)" }
        return (lines.joined(separator: "\r\n") + "\r\n\r\n").bytes + body
    }
}

package struct HTTPRequest: Sendable {
    package var method: String
    /// The path and query, as sent.
    package var target: String
    package var headers: Headers
    package var body: Bytes

    package init(_ method: String, _ target: String, headers: Headers = [:], body: Bytes = []) {
        (self.method, self.target, self.headers, self.body) = (method, target, headers, body)
    }

    package var path: String { target.cut(at: "?").head }

    /// The bytes on the wire, with the body's framing added unless a header already claims one.
    package func serialized(chunked: Bool = false) -> Bytes {
        var (headers, content) = (headers, body)
        if chunked {
            headers["Transfer-Encoding"] = "chunked"
            let size = body.count / 3 + 1
            let chunks = stride(from: 0, to: body.count, by: size).map { body[$0..<min($0 + size, body.count)] } + [[]]
            content = chunks.flatMap { "\(String($0.count, radix: 16))\r\n".bytes + $0 + [13, 10] }
        } else if !body.isEmpty || method != "GET", headers["Content-Length"] == nil,
            headers["Transfer-Encoding"] == nil
        {
            headers["Content-Length"] = String(body.count)
        }
        return headers.message(startLine: "\(method) \(target) HTTP/1.1", body: content)
    }
}

package struct HTTPResponse: Sendable {
    package var status: Int
    package var reason: String
    package var headers: Headers
    package var body: Bytes
    /// Whether the connection can carry another request.
    package var keepsAlive = true
    /// Why the body broke off, if it did.
    package var breakage: NetError?

    private static let reasons = [
        101: "Switching Protocols", 200: "OK", 400: "Bad Request", 401: "Unauthorized", 403: "Forbidden",
        404: "Not Found", 409: "Conflict", 413: "Content Too Large", 500: "Internal Server Error", 502: "Bad Gateway",
    ]

    package init(_ status: Int, reason: String? = nil, headers: Headers = [:], body: Bytes = []) {
        (self.status, self.reason, self.headers, self.body) = (
            status, reason ?? Self.reasons[status] ?? "Status", headers, body
        )
    }

    package init(_ status: Int, json: JSON) {
        self.init(status, headers: ["Content-Type": "application/json"], body: json.compact)
    }

    /// The time by its sender's clock.
    package var date: Int? { headers["Date"].flatMap(CivilTime.seconds(httpDate:)) }

    /// For a reply that asks to try later, in how many seconds. A date counts from the reply's own.
    package var retryAfter: Double? {
        guard status >= 400, let text = headers["Retry-After"] else { return nil }
        let delay = text.utf8.allSatisfy { $0.isDigit || $0.isOne(of: ".") } ? Double(text) : nil
        let untilDate = CivilTime.seconds(httpDate: text).map { Double($0) - (date.map(Double.init) ?? unixTime()) }
        return (delay ?? untilDate).map { min(max($0, 0), 1e6) }
    }

    package func serialized(withBody: Bool = true) -> Bytes {
        var headers = headers
        if status != 101 { headers["Content-Length"] = String(body.count) }
        if !keepsAlive { headers["Connection"] = "close" }
        return headers.message(startLine: "HTTP/1.1 \(status) \(reason)", body: withBody ? body : [])
    }
}
