/// Why an exchange over a socket did not finish.
package enum NetError: Error, CustomStringConvertible, Equatable {
    /// No connection could be made, so nothing was sent.
    case unreachable(String)
    /// The peer's certificate was refused.
    case tls(String)
    /// The peer may not speak TLS at all.
    case noHandshake(String)
    case timedOut
    case closed
    case malformed(String)
    case tooLarge(String)

    package var description: String {
        switch self {
        case .unreachable(let cause): "cannot connect: \(cause)"
        case .tls(let cause): "TLS failed: \(cause)"
        case .noHandshake(let cause): "TLS failed: no handshake (\(cause)). Does this port speak TLS?"
        case .timedOut: "no complete answer within the time-out"
        case .closed: "the connection was closed"
        case .malformed(let cause), .tooLarge(let cause): cause
        }
    }
}
