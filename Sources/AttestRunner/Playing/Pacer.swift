import AttestCoding
import AttestNet
import AttestSystem

/// Why a play cannot go on.
package enum PlayError: Error, CustomStringConvertible {
    /// Signed bytes are never sent twice by accident, so the scenario starts over with new actors.
    case throttled(retryAfter: Double, answer: String)
    /// The same for a 429 that does not say how long to wait. `isNew` is false if its route has refused ever since the last.
    case limited(isNew: Bool)
    /// The same for a 503 or the like that does not say when to come back.
    case unavailable(answer: String)
    /// A rate limit would make it take long, and it is not worth that.
    case stretched
    case staleConnection
    case publishingStopped
    case inconclusive(String)

    package var description: String {
        let advice = "Lower --rate, or lift its limit for the test"
        return switch self {
        case .throttled(let seconds, let answer):
            "the server kept throttling, with \(answer) and Retry-After \(Int(seconds.rounded(.up))) s. \(advice)"
        case .unavailable(let answer): "the server kept answering \(answer)"
        case .stretched: "it takes more requests than the server's rate limit allows"
        case .publishingStopped: "publishing was stopped; the notes say why"
        case .limited: "the server kept throttling (429, with no Retry-After). \(advice)"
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
    /// A server that has been unavailable for so long has stopped serving.
    private static let longestOutage = 15.0

    private struct State {
        var interval: Double
        var next = Deadline(in: 0)
        var heldUntil = Deadline(in: 0)
        var sent = 0
        var limit = RateLimit()
        var listener: @Sendable (String) -> Void = { _ in }

        /// Set while every reply says that the server is unavailable.
        var outage: (start: Deadline, seconds: Double, answer: String)?

        var shutOut: PlayError? {
            if let outage, outage.seconds > Pacer.longestOutage { return .unavailable(answer: outage.answer) }
            if limit.isHopeless { return .inconclusive(PlayError.limited(isNew: false).description) }
            guard heldUntil.remaining > Pacer.longestWait else { return nil }
            return .inconclusive("the server asked, with Retry-After, for a wait of over \(Int(Pacer.longestWait)) s")
        }

        mutating func slowDownALittle() { interval = max(interval, min(max(interval * 1.5, 0.005), 0.5)) }
    }

    private let state: Locked<State>

    init(rate: Double?) { state = Locked(State(interval: rate.map { 1 / $0 } ?? 0)) }

    /// How many requests have gone out.
    package var sent: Int { state.with { $0.sent } }

    /// Whether a run takes so long that its user should hear of each failure as it comes.
    var isSlow: Bool { state.with { $0.interval >= 0.1 || $0.limit.isRefusing } }

    /// `listener` is told at once when the server throttles, and what was done about it.
    package func tell(_ listener: @escaping @Sendable (String) -> Void) { state.with { $0.listener = listener } }

    /// What a report says of the limit, if the server showed one.
    var remark: String? { state.with { $0.limit.wasMet ? Self.remark(interval: $0.interval) : nil } }

    private static func remark(interval: Double) -> String {
        let pace = interval > 0 ? ", so requests were slowed to \(Int(60 / interval)) a minute" : ""
        return "The server throttles with 429 and no Retry-After\(pace). Lift its limit for the test, or give --rate."
    }

    /// Why nothing more is sent. Nil while there is hope.
    var shutOut: PlayError? { state.with(\.shutOut) }

    var isSlowedByLimit: Bool { state.with { $0.limit.wasMet && $0.interval >= 0.1 } }

    /// Whether the last reply said that the server is unavailable.
    var isUnavailable: Bool { state.with { $0.outage != nil } }

    func wait() {
        while true {
            let turn: Deadline? = state.with { state in
                let earliest = max(state.next, state.heldUntil)
                guard earliest.hasPassed || Interrupt.isRequested || state.shutOut != nil else { return earliest }
                state.next = Deadline(in: max(state.interval, state.limit.probingInterval))
                state.sent += 1
                return nil
            }
            guard let turn else { return }
            turn.sleep()
        }
    }

    func hold(for seconds: Double) {
        state.with { state in
            if state.heldUntil.hasPassed { state.slowDownALittle() }
            state.heldUntil = max(state.heldUntil, Deadline(in: seconds))
        }
    }

    /// Learns from a reply that was not throttled.
    func noteAnswer(on route: String) {
        state.with { state in
            state.outage = nil
            guard let fitting = state.limit.noteAnswer(on: route) else { return }
            state.slowDownALittle()
            guard fitting > state.interval else { return }
            state.interval = fitting
            state.next = Deadline(in: fitting)
            state.listener(Self.remark(interval: fitting))
        }
    }

    /// Learns from a reply that was, and returns the error that starts its play over.
    func noteThrottling(_ reply: HTTPResponse?, quoted answer: @autoclosure () -> String, on route: String) -> PlayError
    {
        if let seconds = reply?.retryAfter {
            hold(for: seconds)
            return .throttled(retryAfter: seconds, answer: answer())
        }
        guard reply?.status == 429 else {
            let quoted = answer()
            state.with { state in
                let start = state.outage?.start ?? Deadline(in: 0)
                state.outage = (start, start.elapsed, quoted)
            }
            return .unavailable(answer: quoted)
        }
        return state.with { state in
            if !state.limit.wasMet {
                state.listener("The server throttles with 429 and no Retry-After. Waiting to learn its rate limit.")
            }
            let isNew = state.limit.noteRefusal(on: route)
            state.next = max(state.next, Deadline(in: state.limit.probingInterval))
            return .limited(isNew: isNew)
        }
    }

    /// Runs a play again after throttling or a stale connection. `play` is told whether it may reuse connections.
    package static func retrying<Result>(on pacer: Pacer, _ play: (Bool) throws -> Result) throws -> Result {
        var attempt = 0
        var mayReuse = true
        var mayRetry: Bool { attempt < retries && pacer.shutOut == nil && !Interrupt.isRequested }
        while true {
            do {
                return try play(mayReuse)
            } catch PlayError.staleConnection where mayReuse {
                mayReuse = false
            } catch PlayError.throttled(let seconds, _) where mayRetry {
                pacer.hold(for: seconds)
                attempt += 1
            } catch PlayError.unavailable where mayRetry {
                pacer.hold(for: 0.25 * Double(1 << attempt))
                attempt += 1
            } catch PlayError.limited(let isNew) where mayRetry {
                if isNew { attempt += 1 }
            }
        }
    }
}
