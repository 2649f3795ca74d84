import AttestCoding
import AttestMint
import AttestNet
import AttestSystem

/// The two ports that stand in for Apple's hosts, the sandbox's and production's. Each takes TLS and cleartext, and
/// HTTP/2 and HTTP/1.1. Each is also an HTTPS proxy that answers for every host itself, and forwards nothing.
package final class StandIn: Sendable {
    package static let environments = ["sandbox", "production"]
    /// The hosts of APNs and of the receipt service, each with its environment.
    package static let appleHosts = [
        "api.sandbox.push.apple.com": "sandbox", "api.development.push.apple.com": "sandbox",
        "api.push.apple.com": "production", "data-development.appattest.apple.com": "sandbox",
        "data.appattest.apple.com": "production",
    ]

    /// What has come to the ports.
    package struct Traffic: Sendable {
        /// The first hosts that were asked for, but for the sink's own names.
        package var hosts = Set<String>()
        package var failedHandshakes = 0
        /// Those that may carry pushes.
        package var openConnections = 0
    }

    private let listeners: [Listener]
    private let reception: Reception

    package var ports: [Int] { listeners.map(\.port) }
    package var traffic: Traffic { reception.traffic.current }

    /// - Parameters:
    ///   - names: Those by which a server may reach it, beside loopback's.
    ///   - upstreams: Given if connections that are meant for any host are led here.
    package init(
        host: String, ports: [Int], names: [String], authority: TLSAuthority, upstreams: Upstreams? = nil,
        handler: @escaping @Sendable (Visit) -> Reaction
    ) throws {
        let reception = Reception(authority: authority, names: names + [host], upstreams: upstreams, handler: handler)
        self.reception = reception
        listeners = try zip(Self.environments, ports).map { environment, port in
            do {
                return try Listener(host: host, port: port) { reception.serve($0, in: environment) }
            } catch {
                throw InputError("The APNs sink \(error). Is another run using this config? Its `sink` sets the ports.")
            }
        }
    }

    package func stop() {
        for listener in listeners { listener.stop() }
    }
}
