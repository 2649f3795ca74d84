import AttestCoding
import AttestNet
import AttestSystem

/// Why a play cannot go on.
package enum PlayError: Error, CustomStringConvertible {
    /// Signed bytes are never sent twice by accident, so the scenario starts over with new actors.
    case throttled(retryAfter: Double?)
    case staleConnection
    case inconclusive(String)

    package var description: String {
        switch self {
        case .throttled(let seconds):
            "the server kept throttling (408, 429 or 503\(seconds.map { ", Retry-After \(Int($0)) s" } ?? "")). Lower --rate, or lift its limit for the test"
        case .staleConnection: "the server kept closing connections"
        case .inconclusive(let cause): cause
        }
    }
}

/// Spaces requests out: for `--rate`, for `Retry-After`, and more each time that the server throttles.
package final class Pacer: Sendable {
    /// A longer `Retry-After` is honoured by giving up.
    static let longestWait = 60.0
    static let retries = 4

    private struct State {
        var interval: Double
        var next = Deadline(in: 0)
        var heldUntil = Deadline(in: 0)
        var sent = 0
    }

    private let state: Locked<State>

    init(rate: Double?) { state = Locked(State(interval: rate.map { 1 / $0 } ?? 0)) }

    /// How many requests have gone out.
    package var sent: Int { state.with { $0.sent } }

    var isShutOut: Bool { state.with { $0.heldUntil.remaining > Self.longestWait } }

    func wait() {
        while true {
            let turn: Deadline? = state.with { state in
                let earliest = max(state.next, state.heldUntil)
                guard earliest.hasPassed || Interrupt.isRequested || state.heldUntil.remaining > Self.longestWait else {
                    return earliest
                }
                (state.next, state.sent) = (Deadline(in: state.interval), state.sent + 1)
                return nil
            }
            guard let turn else { return }
            turn.sleep()
        }
    }

    func hold(for seconds: Double) {
        state.with { state in
            if state.heldUntil.hasPassed {
                state.interval = max(state.interval, min(max(state.interval * 1.5, 0.005), 0.5))
            }
            state.heldUntil = max(state.heldUntil, Deadline(in: seconds))
        }
    }

    /// Runs a play again after throttling or a stale connection. `play` is told whether it may reuse connections.
    package static func retrying<Result>(on pacer: Pacer, _ play: (Bool) throws -> Result) throws -> Result {
        var (attempt, mayReuse) = (0, true)
        while true {
            do {
                return try play(mayReuse)
            } catch PlayError.staleConnection where mayReuse {
                mayReuse = false
            } catch PlayError.throttled(let seconds)
                where attempt < retries && !pacer.isShutOut && !Interrupt.isRequested
            {
                pacer.hold(for: seconds ?? 0.25 * Double(1 << attempt))
                attempt += 1
            }
        }
    }
}

extension HTTPResponse {
    /// The `Retry-After` of a reply that asks to try later, in seconds.
    var retryAfter: Double? {
        guard status >= 400, let text = headers["Retry-After"] else { return nil }
        return (UInt32(text).map(Double.init) ?? CivilTime.seconds(httpDate: text).map { Double($0) - unixTime() }).map
        { min(max($0, 0), 1e6) }
    }
}
