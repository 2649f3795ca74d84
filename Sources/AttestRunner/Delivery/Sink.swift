import AttestCoding
import AttestNet
import AttestSystem

/// An APNs environment and a device token.
package struct PushTarget: Hashable, Sendable, CustomStringConvertible {
    package var environment: String
    package var token: String

    package init(environment: String, token: String) { (self.environment, self.token) = (environment, token) }

    package var description: String { "\(token.shortened(to: 8)) in \(environment)" }
}

/// A request that reached the sink.
package struct Push: Sendable {
    package let target: PushTarget
    package let request: HTTPRequest
    package let json: JSON?
    let arrival: Double
    /// The status that the sink answered with.
    package fileprivate(set) var status = 200

    /// Whether the server may stop sending to the token, though D4 does not demand it.
    package var maySilence: Bool { status == 400 }

    var mayBeRetried: Bool { status == 429 || status >= 500 }

    /// The start of the payload, which names the publish. It may be anywhere in the body.
    fileprivate(set) var mark = ""
}

/// Stands in for APNs, with one port for each environment. It takes HTTP/1.1 and cleartext HTTP/2.
package final class Sink: Sendable {
    package static let environments = ["sandbox", "production"]

    fileprivate struct Routes {
        /// By the tag that starts a play's marks, and by its tokens.
        var inboxes: [String: Locked<Inbox.State>] = [:]
        var providerTokens = Set<String>()
        var mostTokensOnAConnection = 0
    }

    private let listeners: [Listener]
    private let start = Deadline(in: 0)
    fileprivate let routes = Locked(Routes())

    var ports: [Int] { listeners.map(\.port) }

    /// How many different JWTs have come, up to 100.
    package var providerTokenCount: Int { routes.with { $0.providerTokens.count } }

    /// Nil unless one connection has carried more JWTs than Apple allows: a new one every 20 minutes (D3).
    package var renewalComplaint: String? {
        let most = routes.with { $0.mostTokensOnAConnection }
        return most > 2 + Int(start.elapsed) / 1200 ? "\(most) different JWTs on one connection" : nil
    }

    init(host: String, ports: [Int]) throws {
        listeners = try zip(Self.environments, ports).map { [routes] environment, port in
            do {
                return try Listener(host: host, port: port) { connection in
                    var tokens = Set<String>()
                    HTTP2Session.serveEither(connection, bodyLimit: 64 << 10) { request in
                        if tokens.count < 100, tokens.insert(request.headers["authorization"] ?? "").inserted {
                            routes.with { $0.mostTokensOnAConnection = max($0.mostTokensOnAConnection, tokens.count) }
                        }
                        return Self.receive(request, in: environment, routes)
                    }
                }
            } catch {
                throw InputError("The APNs sink \(error). Is another run using this config? Its `sink` sets the ports.")
            }
        }
    }

    func stop() {
        for listener in listeners { listener.stop() }
    }

    private static func receive(_ request: HTTPRequest, in environment: String, _ routes: Locked<Routes>)
        -> HTTPResponse
    {
        guard request.method == "POST", request.target.hasPrefix("/3/device/") else {
            return HTTPResponse(404, json: ["reason": "BadPath"])
        }
        let token = request.target.bytes.dropFirst(10)
        var push = Push(
            target: PushTarget(environment: environment, token: (Array(token).percentDecoded ?? Array(token)).text),
            request: request, json: try? JSON(parsing: request.body), arrival: unixTime())
        let inbox = routes.with { routes in
            if routes.providerTokens.count < 100 {
                routes.providerTokens.insert(request.headers["authorization"] ?? "")
            }
            let tag = String(push.json?["payload"]?.string?.prefix(12) ?? "")
            return routes.inboxes[tag] ?? routes.inboxes[push.target.token]
        }
        inbox?.with { state in
            push.mark = request.body.find(state.tag.bytes).map { request.body[$0...].prefix(16).text } ?? ""
            push.status = state.answers[push.target] ?? 200
            if state.pushes.count < 2000 { state.pushes.append(push) }
        }
        guard push.status != 200 else {
            return HTTPResponse(200, headers: ["apns-id": "00000000-0000-4000-8000-000000000000"])
        }
        let reason =
            [400: "BadDeviceToken", 403: "Forbidden", 410: "Unregistered", 429: "TooManyRequests"][push.status]
            ?? "InternalServerError"
        return HTTPResponse(
            push.status,
            json: ["reason": .string(reason), "timestamp": push.status == 410 ? JSON(Int(push.arrival * 1000)) : nil])
    }
}

/// The pushes of one play. They arrive for as long as this object lives.
package final class Inbox: Sendable {
    fileprivate struct State {
        let tag: String
        var pushes: [Push] = []
        var answers: [PushTarget: Int] = [:]
        var keys: [String] = []
    }

    let tag: String
    private let sink: Sink?
    private let state: Locked<State>

    init(tag: String, sink: Sink?) {
        self.tag = tag
        self.sink = sink
        state = Locked(State(tag: tag))
        watch(token: tag)
    }

    deinit {
        let keys = state.current.keys
        sink?.routes.with { routes in for key in keys where routes.inboxes[key] === state { routes.inboxes[key] = nil }
        }
    }

    package var pushes: [Push] { state.with { $0.pushes } }

    func watch(token: String) {
        // An empty token would match every push that has no mark.
        guard !token.isEmpty else { return }
        state.with { $0.keys.append(token) }
        sink?.routes.with { $0.inboxes[token] = state }
    }

    func answer(_ target: PushTarget, with status: Int) { state.with { $0.answers[target] = status } }

    @discardableResult
    func wait(until deadline: Deadline, for condition: ([Push]) -> Bool) -> Bool {
        state.wait(until: deadline) { condition($0.pushes) }
    }
}
