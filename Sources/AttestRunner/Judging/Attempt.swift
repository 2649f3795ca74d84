import AttestCrypto
import AttestScenario

/// One play of a check, judged by the expectations of its steps. Its pushes are judged later, by `finalResult`.
package struct Attempt: Sendable {
    package var result: CheckResult
    /// The server gave no answer at some point, so it may be dead.
    var lostContact = false
    /// The check failed because something valid was refused, which a sick server would also do.
    var wasRefusal = false
    var missedMessage = false
    /// The status of the reply, and the action, that ended it.
    var lastStatus: Int?
    var lastAction: Action?
    var publications: [JudgedPublication] = []
    var inbox: Inbox?

    init(_ result: CheckResult) { self.result = result }

    /// Plays a check with new actors, and again after throttling or a stale connection.
    package static func play(_ check: Check, on stage: Stage, seed: UInt64, seesPushes: Bool, hasControls: Bool = true)
        -> Attempt
    {
        do {
            return try Pacer.retrying(on: stage.pacer) { mayReuse in
                func play(isPatient: Bool) throws -> Attempt {
                    let player = Player(stage, seed: Seed(seed)[check.id].mixed(with: .random()))
                    player.mayReuseConnections = mayReuse
                    var judge = Judge(check, player, seesPushes: seesPushes, hasControls: hasControls)
                    judge.isPatient = isPatient
                    return try judge.run()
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
