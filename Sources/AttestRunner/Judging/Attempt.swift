import AttestCrypto
import AttestNet
import AttestScenario

/// A sign that a refused request was applied. It counts only if the same steps without the refusals do not show it.
struct Suspicion: Sendable {
    let trace: Trace
    let withoutRefusals: [Step]
}

/// One play of a check, judged by the expectations of its steps. Its pushes are judged later, by `judgePushes`.
struct Attempt: Sendable {
    let check: Check
    var ending: Ending
    /// The step at which it ended.
    var stepIndex = 0
    /// The server gave no answer at some point, so it may be dead.
    var lostContact = false
    /// Set if the breach is a sign that a refused request was applied.
    var suspicion: Suspicion?
    /// What its refusals may have left behind unseen.
    var unseen = Set<Trace>()
    /// The last request that was judged.
    var last: (action: Action, path: String, reply: HTTPResponse?, mayHavePushed: Bool)?
    /// The routes that refused a defective request.
    var refusingRoutes = Set<String>()
    /// Nil unless it ended on a publish, whose pushes may still come.
    var inbox: Inbox?
    /// Nil if the check says nothing about pushes.
    var pushes: PushLedger<PublishExpectation>?

    init(_ check: Check, _ ending: Ending) {
        self.check = check
        self.ending = ending
    }

    var result: CheckResult {
        var result = CheckResult(check, ending: ending)
        result.unseen = unseen
        if ending.isPass { result.provenRoutes = refusingRoutes }
        result.failedStep = ending.isFailure ? stepIndex : nil
        return result
    }

    /// Plays a check with new actors, and again after throttling or a stale connection.
    static func play(_ check: Check, on testbed: Testbed, means: Judge.Means) -> Attempt {
        do {
            return try Pacer.retrying(on: testbed.deployment.pacer) { mayReuse in
                func play(isPatient: Bool) throws -> Attempt {
                    let player = Player(testbed, seed: .random())
                    player.mayReuseConnections = mayReuse
                    player.probesPushes = means.probesPushes
                    return try Judge(check, player, means: means, isPatient: isPatient).run()
                }
                // A server may add a socket to its room a moment after the 101, so a lost message is tried with a pause there.
                let first = try play(isPatient: false)
                let missedMessage = first.ending.breach == .missingMessage || first.ending.doubt == .missingMessage
                return missedMessage ? try play(isPatient: true) : first
            }
        } catch {
            return Attempt(check, .undecided(.problem(testbed.deployment.secrets.hiding(in: "\(error)"))))
        }
    }
}
