import AttestCrypto
import AttestScenario

/// A sign that a refused request was applied. It counts only if the same steps without the refusals do not show it.
struct Suspicion: Sendable {
    let trace: Trace
    let withoutRefusals: [Step]
}

/// One play of a check, judged by the expectations of its steps. Its pushes are judged later, by `judgePushes`.
package struct Attempt: Sendable {
    package var result: CheckResult
    /// The server gave no answer at some point, so it may be dead.
    var lostContact = false
    /// The check failed because something valid was refused, which a sick server would also do.
    var wasRefusal = false
    /// The check is inconclusive because its set-up, or its control, was not accepted.
    var lackedSetUp = false
    var lackedControl = false
    var missedMessage = false
    var missedPush = false
    var suspicion: Suspicion?
    /// The status of the reply, and the action, that ended it.
    var lastStatus: Int?
    var lastAction: Action?
    var publications: [JudgedPublication] = []
    var inbox: Inbox?

    init(_ result: CheckResult) { self.result = result }

    /// Whether it ended on something that did not happen, as it can once on a sound server.
    var mayBeChance: Bool { wasRefusal || lackedSetUp || lackedControl || missedPush }

    /// Plays a check with new actors, and again after throttling or a stale connection.
    static func play(_ check: Check, on stage: Stage, seed: UInt64, means: Judge.Means) -> Attempt {
        do {
            return try Pacer.retrying(on: stage.pacer) { mayReuse in
                func play(isPatient: Bool) throws -> Attempt {
                    let player = Player(stage, seed: Seed(seed)[check.id].mixed(with: .random()))
                    player.mayReuseConnections = mayReuse
                    return try Judge(check, player, means: means, isPatient: isPatient).run()
                }
                // A server may add a socket to its room a moment after the 101, so a lost message is tried with a pause there.
                let first = try play(isPatient: false)
                return first.missedMessage ? try play(isPatient: true) : first
            }
        } catch {
            return Attempt(CheckResult(check, .inconclusive, reason: stage.redacted("\(error)")))
        }
    }
}
