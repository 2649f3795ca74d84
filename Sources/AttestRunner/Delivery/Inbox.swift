import AttestApple
import AttestCoding
import AttestNet
import AttestScenario
import AttestSystem

/// The pushes of one play. They arrive for as long as this object lives.
package final class Inbox: Sendable {
    struct State {
        let tag: String
        fileprivate var pushes: [Push] = []
        fileprivate var script = PushScript<PushTarget>()
        fileprivate var keys: [String] = []
        /// The push whose JWT was called expired.
        fileprivate var expired: Push?
    }

    let tag: String
    private let sink: Sink?
    private let state: Locked<State>

    init(tag: String, sink: Sink?) {
        self.tag = tag
        self.sink = sink
        state = Locked(State(tag: tag))
        watch(token: tag)
    }

    deinit {
        state.with { $0.script.clear() }
        sink?.forget(state, under: state.with(\.keys))
    }

    package var pushes: [Push] { state.with(\.pushes) }

    /// Whether the reply to some token's next push will be late, or will not come.
    var holdsBack: Bool { state.with(\.script.holdsBack) }

    package var hasMetTrouble: Bool { state.with { $0.pushes.contains(where: \.answer.isTrouble) } }

    /// The earlier push whose answer best explains why this target has had none.
    package func likelyCause(ofMissing target: PushTarget) -> Push? {
        let unusual = pushes.filter { $0.answer != .success && !$0.hasExpiredToken }
        return unusual.last(where: \.answer.isTrouble) ?? unusual.last { $0.target == target } ?? unusual.last
    }

    func watch(token: String) {
        // An empty token would match every push that has no mark.
        guard !token.isEmpty else { return }
        state.with { $0.keys.append(token) }
        sink?.route(token, to: state)
    }

    /// Also sends the replies that are held back for `former`, which is where the install's pushes went before.
    func answer(_ target: PushTarget, with answer: PushAnswer, after delay: Double, former: PushTarget?) {
        // A JWT that is made in the second of the one that it replaces cannot have a new `iat`.
        if answer == .error(.expiredProviderToken) {
            sink?.lastNewProviderToken.map { Deadline(in: 1 - $0.elapsed) }?.sleep()
        }
        state.with { state in
            former.map { state.script.release($0) }
            state.script.choose(answer, after: delay, for: target)
        }
    }

    @discardableResult
    func wait(until deadline: Deadline, for condition: ([Push]) -> Bool) -> Bool {
        state.wait(until: deadline) { condition($0.pushes) }
    }
}

extension Inbox.State {
    private static let pushLimit = 2000

    /// Keeps a push, and returns how the scenario wants it answered.
    mutating func receive(_ received: Push) -> PushScript<PushTarget>.Cue {
        var push = received
        push.hasExpiredToken = expired.map(push.carriesToken) == true
        let expiry = PushAnswer.error(.expiredProviderToken)
        // A server may leave the size to APNs, and pass its refusal on.
        let usual = PushScript<PushTarget>.Cue(push.isTooLarge ? .error(.payloadTooLarge) : .success)
        let cue = push.hasExpiredToken ? PushScript.Cue(expiry) : script.take(for: push.target) ?? usual
        if cue.answer == expiry, !push.hasExpiredToken { expired = push }
        push.mark = push.request.body.find(tag.bytes).map { push.request.body[$0...].prefix(16).text } ?? ""
        push.answer = cue.answer
        push.isLate = cue.isHeldBack
        if pushes.count < Self.pushLimit { pushes.append(push) }
        return cue
    }
}
