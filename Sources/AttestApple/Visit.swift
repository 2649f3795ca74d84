import AttestNet
import AttestSystem

/// A request that has reached a stand-in.
package struct Visit: Sendable {
    package let request: HTTPRequest
    /// `sandbox` or `production`.
    package let environment: String
    package let isHTTP2: Bool
    package let link: Link
    package let arrival = unixTime()

    package var isForReceipt: Bool { request.path == ReceiptService.path }

    /// Why APNs would refuse it. It is asked once for each visit, since it counts the connection's JWTs.
    package func objection(for account: DeveloperAccount) -> PushObjection? {
        if let objection = PushObjection.first(to: self, for: account) { return objection }
        guard link.countProviderToken(of: request) > Link.providerTokenLimit(after: link.opened.elapsed) else {
            return nil
        }
        return PushObjection(.tooManyProviderTokenUpdates, "the JWT was renewed twice within 20 minutes")
    }
}

/// One connection to a stand-in.
package final class Link: Sendable {
    package let isSecure: Bool
    /// A client that has shown a certificate needs no JWT. The stand-in takes any.
    package let hasClientCertificate: Bool
    fileprivate let opened = Deadline(in: 0)
    private let isClosed = Locked(false)
    /// The hash of each JWT, with its number from 1.
    private let providerTokens = Locked([Int: Int]())

    init(isSecure: Bool, hasClientCertificate: Bool) {
        self.isSecure = isSecure
        self.hasClientCertificate = hasClientCertificate
    }

    package var isOpen: Bool { !isClosed.current }

    /// How many JWTs Apple allows on one connection: the first, one renewal, and one more every 20 minutes (D3).
    package static func providerTokenLimit(after seconds: Double) -> Int { 2 + Int(seconds) / 1200 }

    /// Returns which of the connection's JWTs the request carries, from 1. Past 100 they are no longer told apart.
    package func countProviderToken(of request: HTTPRequest) -> Int {
        let hash = request.headers["authorization"].hashValue
        return providerTokens.with { numbers in
            let number = numbers[hash] ?? numbers.count + 1
            if number <= 100 { numbers[hash] = number }
            return number
        }
    }

    /// A server that was told that its JWT is bad may make a new one.
    func forgetProviderTokens() { providerTokens.with { $0 = [:] } }

    func noteClosing() { isClosed.with { $0 = true } }
}
