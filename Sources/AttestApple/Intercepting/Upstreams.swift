import AttestCoding
import AttestNet

/// Answers in the place of every outside host but those of APNs and the receipt service, so that no request of a run
/// costs the server's owner money.
package struct Upstreams: Sendable {
    private var stubs: [String: HTTPResponse] = [:]

    package init() {}

    /// A host as hosts are compared here.
    static func plainName(_ host: String) -> String {
        String(host.lowercased().dropLast(host.hasSuffix(".") ? 1 : 0).prefix(253))
    }

    /// Has every request for a host answered with 200 and this body.
    package mutating func stub(_ host: String, with body: Bytes) throws {
        let name = Self.plainName(host.trimmed)
        guard !name.isEmpty, name.utf8.allSatisfy({ $0.isAlphanumeric || $0.isOne(of: ".-_") }) else {
            throw InputError("a stub's host is a name alone, such as api.example.com, and not '\(host)'")
        }
        guard StandIn.appleHosts[name] == nil, !ServerURL.isLoopback(name) else {
            throw InputError("\(name) takes no stub: the sink answers for Apple's hosts, and loopback is left alone")
        }
        stubs[name] = HTTPResponse(200, headers: ["Content-Type": Self.contentType(of: body)], body: body)
    }

    /// Client libraries choose their parser by it.
    private static func contentType(of body: Bytes) -> String {
        if (try? JSON(parsing: body)) != nil { return "application/json" }
        return ["data:", "event:"].contains { body.starts(with: $0.bytes) } ? "text/event-stream" : "text/plain"
    }

    func answer(_ request: HTTPRequest, for host: String) -> HTTPResponse {
        let cause = "attestcheck answered in the place of \(host): give --stub \(host)=FILE, or name it in NO_PROXY"
        var reply = stubs[host] ?? HTTPResponse(502, json: ["error": .string(cause)])
        if request.method == "HEAD" { reply.body = [] }
        return reply
    }

    /// What a report says of the outside hosts that the server asked for.
    package func remarks(on asked: Set<String>) -> [String] {
        let others = asked.filter { StandIn.appleHosts[$0] == nil }.sorted()
        func sentence(_ hosts: [String], _ text: (String) -> String) -> String? {
            hosts.isEmpty ? nil : text(hosts.listed(atMost: hosts.count))
        }
        return [
            sentence(others.filter { stubs[$0] == nil }) {
                "The server called \($0), and the sink answered with 502. --stub HOST=FILE answers with a file, and "
                    + "NO_PROXY lets the server reach a host."
            },
            sentence(others.filter { stubs[$0] != nil }) { "The server called \($0), and --stub answered." },
            sentence(stubs.keys.filter { !asked.contains($0) }.sorted()) { "No call to \($0) came to its --stub." },
        ].compactMap { $0 }
    }
}
