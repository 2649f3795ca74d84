import AttestApple
import AttestCoding
import AttestNet
import AttestScenario

/// An APNs environment and a device token.
package struct PushTarget: Hashable, Sendable, CustomStringConvertible {
    /// Where no request names an environment, a server may try either host, and both count as this one.
    static let unnamedEnvironment = "production"

    package var environment: String
    package var token: String

    package init(environment: String, token: String) {
        self.environment = environment
        self.token = token
    }

    package var description: String { "\(token.shortened(to: 8)) in \(environment)" }
}

/// A request that reached the sink.
package struct Push: Sendable {
    package let target: PushTarget
    let visit: Visit
    let json: JSON?
    let token: ProviderToken?
    /// The start of the payload, which names the publish. It may be anywhere in the body.
    var mark = ""
    package internal(set) var answer = PushAnswer.success
    /// Whether its reply was held back.
    package internal(set) var isLate = false
    /// Whether it was refused for carrying a JWT that the sink had already called expired. It then reached nobody.
    var hasExpiredToken = false

    var request: HTTPRequest { visit.request }
    var arrival: Double { visit.arrival }
    var isTooLarge: Bool { PushObjection.toPayload(of: request)?.error == .payloadTooLarge }

    /// Whether it has that push's JWT, or on that connection one with the same `iat`. On another connection, that
    /// may be the JWT of a worker that started in the same second.
    func carriesToken(of other: Push) -> Bool {
        let headers = [self, other].map { $0.request.headers["authorization"] }
        guard !visit.link.hasClientCertificate else { return false }
        guard visit.link === other.visit.link else { return headers[0] == headers[1] }
        return token?.issued == other.token?.issued
    }

    /// A server may send a push again that APNs did not take for a passing reason, or did not answer in time.
    var mayBeRetried: Bool { isLate || answer.status.map { $0 == 403 || $0 == 429 || $0 >= 500 } ?? true }
}

extension Push {
    /// What became of it, in words.
    package var fate: String {
        switch answer {
        case .success: "APNs took a push"
        case .refusal(let status, let error):
            "APNs answered a push to \(target) with \(isLate ? "a late " : "")\(status) \(error.rawValue)"
        case .goAway: "APNs sent GOAWAY"
        case .close: "APNs closed a connection"
        case .stall: "APNs left a push to \(target) unanswered"
        }
    }
}
