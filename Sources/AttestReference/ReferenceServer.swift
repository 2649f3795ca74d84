import AttestCoding
import AttestNet

/// A conforming push and room server, which can be given faults. It serves until it is stopped or released.
package final class ReferenceServer: Sendable {
    static let bodyLimit = 64 << 10

    private let service: Service
    private let listeners: [Listener]

    package var port: Int { listeners[0].port }

    package init(_ settings: ReferenceSettings) throws {
        let service = try Service(settings)
        self.service = service
        let isUnlimited = [.bodyUnlimited, .chunkedBodyUnlimited, .bodyLimitInCharacters].contains(where: service.has)
        let limit = isUnlimited ? 16 << 20 : service.has(.bodyLimitTooLow) ? 64000 : Self.bodyLimit
        listeners = try [settings.port, settings.roomPort].compactMap { $0 }.map { port in
            try Listener(host: settings.host, port: port, identity: settings.identity) { connection in
                connection.serveHTTP(bodyLimit: limit, malformedStatus: service.has(.invalidHttpUnhandled) ? 200 : 400)
                {
                    service.respond(to: $0, on: connection)
                }
            }
        }
    }

    deinit { stop() }

    package func stop() {
        for listener in listeners { listener.stop() }
        service.close()
    }
}

extension Service {
    /// Returns nil once a socket has had the connection.
    fileprivate func respond(to request: HTTPRequest, on connection: Connection) -> HTTPResponse? {
        do {
            if has(.upgradeErrorUnhandled), request.headers["Upgrade"] != nil {
                try require(request.path != "//" && request.headers["Origin"] != "://", 500, "internal-error")
            }
            let (request, faults) = settings.faults.isEmpty ? (request, []) : provocation(by: request)
            var reply = try Self.$provoked.withValue(faults) { try route(try Incoming(request, self), connection) }
            reply?.headers["Date"] = CivilTime(Int(now)).httpDate
            return reply
        } catch {
            var reply = (error as? Rejection ?? Rejection(500, "internal-error")).response
            reply.headers["Date"] = CivilTime(Int(now)).httpDate
            return reply
        }
    }

    private func route(_ request: Incoming, _ connection: Connection) throws -> HTTPResponse? {
        func done(_ body: () throws -> JSON) throws -> HTTPResponse { HTTPResponse(200, json: try transaction(body)) }
        switch request.route {
        case "GET /attest/challenge": return try done { try issueChallenge(request) }
        case "POST /attest/register": return try done { try enrol(request) }
        case "POST /games/*/register": return try done { try signed(request) { _ in try registerGame(request) } }
        case "POST /register": return try done { try signed(request) { try register(request, for: $0) } }
        case "DELETE /register": return try done { try signed(request) { try unregister(request, for: $0) } }
        case "POST /publish": return try publish(request)
        case "POST /rooms/*/register": return try done { try registerRoom(request) }
        case "GET /message": return try done { try receiveMessage(request) }
        case "GET /rooms/*/socket", "POST /rooms/*/socket", "GET /chats/*/socket":
            try connect(request, connection)
            return nil
        default:
            return try done {
                guard let reply = try serveSession(request) ?? serveNotes(request) ?? serveTickets(request) else {
                    throw Rejection(has(.unknownRouteUnhandled) ? 500 : 404, "no-such-route")
                }
                return reply
            }
        }
    }
}
