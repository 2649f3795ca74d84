import AttestCoding
import AttestNet
import AttestPlatform
import AttestScenario
import AttestSystem

/// The answers that a scenario or a user's test has chosen, by token.
package struct PushScript<Key: Hashable & Sendable>: Sendable {
    /// How one push is answered.
    package struct Cue: Sendable {
        package let answer: PushAnswer
        /// How long the reply is held back, unless it is released before.
        package var delay = 0.0
        fileprivate var isReleased = Locked(false)

        package init(_ answer: PushAnswer) { self.answer = answer }

        package var isHeldBack: Bool { delay > 0 || answer == .stall }
    }

    private var cues: [Key: Cue] = [:]
    /// What holds back the replies for each key. It outlasts a cue that serves one push.
    private var holds: [Key: Locked<Bool>] = [:]

    package init() {}

    var keys: some Collection<Key> { holds.keys }

    /// Whether the next push for some token will not be answered at once.
    package var holdsBack: Bool { cues.values.contains(where: \.isHeldBack) }

    /// Also releases the replies that the token's last answer holds back.
    package mutating func choose(_ answer: PushAnswer, after delay: Double, for key: Key) {
        var cue = Cue(answer)
        cue.delay = delay
        release(key)
        holds[key] = cue.isReleased
        cues[key] = cue
    }

    package func release(_ key: Key) { holds[key]?.with { $0 = true } }

    package mutating func clear() {
        holds.keys.forEach(release)
        self = Self()
    }

    /// Trouble happens once, so that a server's retry gets through.
    package mutating func take(for key: Key) -> Cue? {
        cues[key]?.answer.isTrouble == true ? cues.removeValue(forKey: key) : cues[key]
    }
}

extension PushScript.Cue {
    package func reaction(to visit: Visit) -> Reaction {
        let reply = reply(to: visit)
        if answer == .close { return .close }
        if answer == .goAway { return .replyAndLeave(reply, farewell: #"{"reason":"Shutdown"}"#.bytes) }
        guard isHeldBack else { return .reply(reply) }
        let due = answer == .stall ? Deadline.never : Deadline(in: delay)
        return .wait { [isReleased] in due.hasPassed || isReleased.current ? reply : nil }
    }

    private func reply(to visit: Visit) -> HTTPResponse {
        let given = visit.request.headers["apns-id"].flatMap { UUID(uuidString: $0) == nil ? nil : $0 }
        var reply = HTTPResponse(200, headers: ["apns-id": given ?? UUID().uuidString])
        guard case .refusal(let status, let error) = answer else {
            // Only the development environment keeps a delivery log, in which this names the push.
            if visit.environment == "sandbox" { reply.headers["apns-unique-id"] = UUID().uuidString.lowercased() }
            return reply
        }
        let timestamp = status == 410 ? JSON(Int(visit.arrival * 1000)) : nil
        reply = HTTPResponse(status, headers: reply.headers)
        reply.headers["content-type"] = "application/json"
        reply.body = (["reason": .string(error.rawValue), "timestamp": timestamp] as JSON).compact
        return reply
    }
}
