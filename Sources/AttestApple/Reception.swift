import AttestCoding
import AttestMint
import AttestNet
import AttestSystem

/// Finds out what each connection to the stand-in speaks, and which host it is meant for.
struct Reception: Sendable {
    /// What a preload asks for in the handshake in place of an IP address, which a client does not send there.
    static let nameOfAnyAddress = "address.attestcheck.invalid"
    /// How long a new connection may stay silent, and then take over its handshake.
    private static let patience = 30.0
    /// How many hosts are named in a report, and how many certificates are kept.
    private static let hostLimit = 100

    let authority: TLSAuthority
    let names: [String]
    let upstreams: Upstreams?
    let handler: @Sendable (Visit) -> Reaction
    let traffic = Locked(StandIn.Traffic())
    /// By the name that they add to the sink's own.
    let identities = Locked([String?: TLSIdentity]())

    /// `tunnel` is the authority that the proxy was asked for.
    func serve(_ connection: Connection, in environment: String, tunnel: String? = nil) {
        guard let isSecure = try? connection.beginsWithTLS(until: Deadline(in: Self.patience)) else { return }
        if isSecure, (try? secure(connection, tunnel: tunnel)) == nil {
            return traffic.with { $0.failedHandshakes += 1 }
        }
        let link = Link(isSecure: isSecure, hasClientCertificate: connection.hasPeerCertificate)
        var isCounted = false
        defer {
            link.noteClosing()
            if isCounted { traffic.with { $0.openConnections -= 1 } }
        }
        ProviderAPIServer.serve(connection) { received, isHTTP2 in
            if received.method == "CONNECT", !isHTTP2, !isSecure, tunnel == nil {
                try? connection.write("HTTP/1.1 200 Connection established\r\n\r\n".bytes, until: Deadline(in: 5))
                serve(connection, in: environment, tunnel: received.target)
                return nil
            }
            let (request, host) = destination(of: received, tunnel: tunnel, isSecure: isSecure)
            if let host, StandIn.appleHosts[host] == nil {
                return .reply((upstreams ?? Upstreams()).answer(request, for: host))
            }
            if !isCounted { traffic.with { $0.openConnections += 1 } }
            isCounted = true
            let environment = host.flatMap { StandIn.appleHosts[$0] } ?? environment
            return handler(Visit(request: request, environment: environment, isHTTP2: isHTTP2, link: link))
        }
    }

    /// The request as its host would get it, and that host. It is nil for one that is meant for the sink itself.
    private func destination(of received: HTTPRequest, tunnel: String?, isSecure: Bool) -> (HTTPRequest, String?) {
        // Some clients ask a proxy for a whole https URL, and not for a tunnel.
        if received.target.hasPrefix("https://") {
            let (authority, path) = received.target.dropFirst("https://".count).cut(at: "/")
            var request = received
            request.target = "/" + (path ?? "")
            return (request, outsideHost(in: authority))
        }
        let named = upstreams != nil && isSecure ? received.headers["host"] : nil
        return (received, (tunnel ?? named).flatMap(outsideHost))
    }

    /// Notes the host of an authority, and returns it, unless it is the sink's own.
    private func outsideHost(in authority: String) -> String? {
        let host = Upstreams.plainName(ServerURL.split(authority)?.host ?? authority)
        let isOwn = ServerURL.isLoopback(host) || names.contains { $0.lowercased() == host }
        guard !isOwn, host != Self.nameOfAnyAddress else { return nil }
        traffic.with { if $0.hosts.count < Self.hostLimit { $0.hosts.insert(host) } }
        return host
    }

    private func secure(_ connection: Connection, tunnel: String?) throws {
        let first = try identity(alsoNamed: tunnel.flatMap(outsideHost))
        try connection.acceptTLS(as: first, until: Deadline(in: Self.patience)) { name in
            // A client that pins its host's certificate never sends a request, and is named all the same.
            _ = outsideHost(in: name)
            return try? identity(alsoNamed: Upstreams.plainName(name))
        }
    }

    private func identity(alsoNamed name: String?) throws -> TLSIdentity {
        if let known = identities.with({ $0[name] }) { return known }
        let chain = authority.serve(.valid, at: Int(unixTime()), alsoNamed: names + [name].compactMap { $0 })
        let identity = try TLSIdentity(chain: chain.certificates, key: chain.key, actsAsAPNs: true)
        identities.with { if $0.count < Self.hostLimit { $0[name] = identity } }
        return identity
    }
}
