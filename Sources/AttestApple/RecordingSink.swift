import AttestCoding
import AttestNet
import AttestScenario
import AttestSystem

/// Both stand-ins for a user's own tests, with the routes under `/sink/` by which a test reads and steers them.
package final class RecordingSink: Sendable {
    package static let version = 1
    /// How many requests are kept, and for how many tokens a reply can be chosen.
    package static let limit = 1000
    /// How much of a request's body is kept, and how much of its headers.
    private static let textLimit = 8 << 10

    private struct State {
        var receipts: ReceiptService
        var script = PushScript<String>()
        /// Each as a line of JSON.
        var records: [Bytes] = []
        var dropped = 0
    }

    private let account: DeveloperAccount
    private let isOwnHost: @Sendable (String) -> Bool
    private let state: Locked<State>
    private let announce: @Sendable (Bytes) -> Void

    /// `announce` is given each request's record, as a line of JSON. `names` are the sink's own, beside loopback's.
    package init(
        account: DeveloperAccount, receipts: ReceiptService, names: [String],
        announce: @escaping @Sendable (Bytes) -> Void
    ) {
        let listensEverywhere = names.contains("0.0.0.0") || names.contains("::")
        isOwnHost = { host in
            // A web page can point its own name at the sink, but not an address.
            ServerURL.isLoopback(host) || names.contains { $0.lowercased() == host }
                || (listensEverywhere && ServerURL.isAddress(host))
        }
        self.account = account
        self.announce = announce
        state = Locked(State(receipts: receipts))
    }

    package func react(to visit: Visit) -> Reaction {
        guard visit.request.path.hasPrefix("/sink/") else {
            return visit.isForReceipt ? refreshReceipt(visit) : takePush(visit)
        }
        let headers = visit.request.headers
        guard headers["Origin"] == nil, let host = ServerURL.split(headers["Host"] ?? "")?.host,
            isOwnHost(host.lowercased())
        else {
            let cause =
                "web pages may not use the sink. To reach it by another name, give that as sink.host in the config"
            return .reply(HTTPResponse(403, json: ["error": .string(cause)]))
        }
        do {
            return .reply(try state.with { try Self.control(visit.request, &$0) })
        } catch {
            return .reply(HTTPResponse(400, json: ["error": .string("\(error)")]))
        }
    }

    private func takePush(_ visit: Visit) -> Reaction {
        let token = visit.request.deviceToken
        let objection = visit.objection(for: account)
        let chosen = objection == nil ? state.with { $0.script.take(for: token?.lowercased() ?? "") } : nil
        let cue = chosen ?? PushScript.Cue(objection.map { .error($0.error) } ?? .success)
        if chosen?.answer.status == 403 { visit.link.forgetProviderTokens() }
        let body = Array(visit.request.body.prefix(Self.textLimit))
        record(
            visit, service: "push",
            [
                "token": token.map { .string($0.shortened(to: 400)) },
                "payload": (try? JSON(parsing: body)) ?? .string(body.text),
                "status": cue.answer.status.map { JSON($0) },
                "reason": cue.answer == .success ? nil : .string(cue.answer.error?.rawValue ?? "\(cue.answer)"),
                "detail": objection.map { .string($0.detail) },
            ])
        return cue.reaction(to: visit)
    }

    private func refreshReceipt(_ visit: Visit) -> Reaction {
        let receipts = state.with(\.receipts)
        let (reply, objection) = receipts.answer(visit)
        record(
            visit, service: "receipt",
            [
                "status": JSON(reply.status), "reason": objection.map { .string($0.reason) },
                "detail": objection?.detail.map(JSON.string), "metric": objection == nil ? JSON(receipts.metric) : nil,
            ])
        return .reply(reply)
    }

    private func record(_ visit: Visit, service: String, _ outcome: JSON) {
        var room = Self.textLimit
        // The JWT may be made with a real key.
        let fields = visit.request.headers.fields.filter { $0.name.lowercased() != "authorization" }.prefix { field in
            room -= field.name.utf8.count + field.value.utf8.count + 8
            return room >= 0
        }
        let request: JSON = [
            "service": .string(service), "environment": .string(visit.environment), "time": JSON(visit.arrival),
            "protocol": .string(visit.isHTTP2 ? "HTTP/2" : "HTTP/1.1"), "tls": .bool(visit.link.isSecure),
            "headers": .object(fields.map { JSON.Member($0.name.lowercased(), .string($0.value)) }),
        ]
        let line = request.adding(outcome).inertLine
        state.with { state in
            state.records.append(line)
            guard state.records.count > Self.limit else { return }
            state.records.removeFirst()
            state.dropped += 1
        }
        announce(line)
    }

    private static func control(_ request: HTTPRequest, _ state: inout State) throws -> HTTPResponse {
        let (name, token) = request.path.dropFirst("/sink/".count).cut(at: "/")
        var body: Document { get throws { try Document(parsing: request.body, file: "the body") } }
        switch (request.method, name, token) {
        case ("GET", "requests", nil):
            let start = #"{"version":\#(version),"dropped":\#(state.dropped),"requests":["#.bytes
            let list = start + state.records.joined(separator: ",".bytes) + "]}".bytes
            return HTTPResponse(200, headers: ["Content-Type": "application/json"], body: list)
        case ("DELETE", "requests", nil):
            state.records = []
            state.dropped = 0
        case ("PUT", "replies", let token?): try choose(body, for: token.lowercased(), in: &state.script)
        case ("DELETE", "replies", nil): state.script.clear()
        case ("PUT", "receipts", nil): try choose(body, in: &state.receipts)
        default:
            let routes =
                "GET or DELETE /sink/requests, PUT /sink/replies/TOKEN, DELETE /sink/replies, PUT /sink/receipts"
            return HTTPResponse(404, json: ["error": .string("the sink's routes are \(routes)")])
        }
        return HTTPResponse(200, json: [:])
    }

    private static func choose(_ reply: Document, for token: String, in script: inout PushScript<String>) throws {
        try reply.allow(["status", "seconds"])
        guard (64...400).contains(token.utf8.count), ByteEncoding.hex.decode(token.bytes) != nil else {
            throw InputError("a token is 32 to 200 bytes, in hex")
        }
        guard script.keys.count < limit || script.keys.contains(token) else {
            throw InputError("replies are chosen for \(limit) tokens already: DELETE /sink/replies forgets them")
        }
        let status = try reply.required("status").json
        let delay = try reply["seconds"]?.number(in: 0...PushAnswer.longestDelay) ?? 0
        let answer = try PushAnswer(status.string ?? status.compact.text)
        guard !(201..<400).contains(answer.status ?? 200) else {
            throw InputError("APNs answers 200, or 400 and above")
        }
        if reply["seconds"] != nil { try answer.requireDelayable() }
        script.choose(answer, after: delay, for: token)
    }

    private static func choose(_ reply: Document, in receipts: inout ReceiptService) throws {
        try reply.allow(["metric", "status"])
        let status = try reply["status"]?.int(in: 200...599) ?? 200
        guard status == 200 || ReceiptService.outages[status] != nil else {
            throw InputError("'status' is 200 or one of \(ReceiptService.outages.keys.sorted())")
        }
        receipts.metric = try reply["metric"]?.int(in: ReceiptService.metrics) ?? receipts.metric
        receipts.outage = status == 200 ? nil : status
    }
}
