import AttestCoding
import AttestNet
import AttestVerify

/// A refusal. Its reason is a fixed word, and never quotes the request or stored state (G5).
struct Rejection: Error {
    /// The reasons that some fault acts on.
    enum Cause: Equatable {
        case missingHeader, wrongBodyHash, staleTimestamp, spentNonce
        case verifier(Reason)

        var reason: String {
            switch self {
            case .missingHeader: "header-missing"
            case .wrongBodyHash: "body-hash-mismatch"
            case .staleTimestamp: "timestamp-not-fresh"
            case .spentNonce: "nonce-spent"
            case .verifier(let reason): reason.rawValue
            }
        }
    }

    let status: Int
    private let reason: String
    private(set) var cause: Cause?
    /// What a fault adds to the body.
    var extra: JSON = [:]

    init(_ status: Int, _ reason: String) {
        self.status = status
        self.reason = reason
    }

    init(_ status: Int, _ cause: Cause) {
        self.init(status, cause.reason)
        self.cause = cause
    }

    var response: HTTPResponse { HTTPResponse(status, json: extra.adding(["error": .string(reason)])) }
}

func require(_ condition: Bool, _ status: Int, _ reason: String) throws {
    guard condition else { throw Rejection(status, reason) }
}

func require(_ condition: Bool, _ status: Int, _ cause: Rejection.Cause) throws {
    guard condition else { throw Rejection(status, cause) }
}
