import AttestFaults
import AttestNet
import AttestSystem

/// The connections to APNs. Each carries one push at a time, so a push that gets no answer holds up no other (D8), and
/// there are only as many as there are pushes at once (D10).
final class APNsConnections: Sendable {
    /// The faulty server would otherwise run out of descriptors.
    private static let leakLimit = 200

    private struct State {
        var idle: [ServerURL: [HTTP2Line]] = [:]
        /// The hosts whose dead connection a faulty server goes on using.
        var dead = Set<ServerURL>()
        var leaked: [HTTP2Line] = []
    }

    private let settings: ReferenceSettings
    private let plainClient = HTTPClient()
    private let state = Locked(State())

    init(_ settings: ReferenceSettings) { self.settings = settings }

    private func has(_ fault: Fault) -> Bool { settings.faults.contains(fault) }

    /// Nil if APNs gave no answer. A push whose connection had ended is sent once more, on a new one.
    func send(_ request: HTTPRequest, to url: ServerURL, until deadline: Deadline) -> HTTPResponse? {
        for mayReuse in [!has(.jwtAndConnectionForEachPush), false] where !state.with({ $0.dead.contains(url) }) {
            do {
                return try settings.isLenient
                    ? sendInHTTP1(request, to: url, mayReuse: mayReuse, until: deadline)
                    : sendInHTTP2(request, to: url, mayReuse: mayReuse, until: deadline)
            } catch NetError.timedOut {
                return nil
            } catch {
                if has(.closedConnectionKept) { state.with { _ = $0.dead.insert(url) } }
            }
        }
        return nil
    }

    private func sendInHTTP2(_ request: HTTPRequest, to url: ServerURL, mayReuse: Bool, until deadline: Deadline) throws
        -> HTTPResponse
    {
        let kept = mayReuse ? state.with { $0.idle[url]?.popLast() } : nil
        let line = try kept ?? connect(to: url, until: deadline)
        let reply = try line.send(request, until: deadline)
        if has(.goawayIgnored), line.isSentAway(within: 0.002) { state.with { _ = $0.dead.insert(url) } }
        state.with { state in
            if has(.connectionsLeaked) {
                state.leaked = state.leaked.suffix(Self.leakLimit) + [line]
            } else if !has(.jwtAndConnectionForEachPush), !line.isSentAway(within: 0) {
                state.idle[url, default: []].append(line)
            }
        }
        return reply
    }

    /// With a CA for the sink it is reached over TLS, whatever the URL's scheme.
    private func connect(to url: ServerURL, until deadline: Deadline) throws -> HTTP2Line {
        guard let trust = settings.apnsTrust else { return try HTTP2Line(to: url, trust: .system, until: deadline) }
        return try HTTP2Line(to: url.secured, trust: trust, until: deadline)
    }

    private func sendInHTTP1(_ request: HTTPRequest, to url: ServerURL, mayReuse: Bool, until deadline: Deadline) throws
        -> HTTPResponse
    {
        var plain = request
        plain.headers["Host"] = url.authority
        return try plainClient.send(
            plain.serialized(), method: plain.method, to: url, reusing: mayReuse, until: deadline)
    }
}
