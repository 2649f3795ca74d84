import AttestCrypto
import AttestScenario
import AttestSystem

/// Takes one scenario from its first step to its ending: the player sends, the judge judges, and the witness looks into
/// each refusal. Checks, probes and the fuzzer all play through it.
package final class Play {
    /// How a scenario is to be played.
    package struct Manner: Sendable {
        package var seesPushes = false
        /// Nil if refusals are not witnessed at all.
        package var sight: Sight?
        /// In place of the config's.
        package var timeout: Double?
        /// Whether to witness only a refusal whose reply says nothing.
        var witnessesSparingly = false
        /// A server may add a socket to its room a moment after the 101, so a repetition pauses there.
        var isPatient = false
        /// A store may lag, so a repetition waits out the grace before the step that went wrong.
        package var pausesBefore: Int?
        /// Whether to give a started server time to die after each step.
        package var awaitsDeath = false
        /// Whether a 5xx ends the play, so that what the server prints next is about that request.
        var stopsAtCrash = false
        /// Whether the witness waits out the grace after the first refusal.
        var looksLate = false
        var yieldsToLimit = false
        var probesPushes = false

        package init(seesPushes: Bool = false, sight: Sight? = nil) {
            self.seesPushes = seesPushes
            self.sight = sight
        }
    }

    /// What a server prints, or dies of, after its reply has had this long.
    package static let aftermath = 0.2

    package let player: Player
    package let manner: Manner
    package var pushes: PushLedger
    let steps: [Step]
    let witness: Witness?
    private(set) var trespasses = TrespassJudge()
    var attempt = Attempt(.pass)

    /// That of the step which is being played.
    package var index: Int { attempt.stepIndex }

    private init(_ steps: [Step], on testbed: Testbed, _ manner: Manner) {
        // With a fresh salt, a play never meets its own past on the server.
        let player = Player(testbed, seed: .random())
        player.timeout = manner.timeout ?? player.timeout
        player.probesPushes = manner.probesPushes
        player.yieldsToLimit = manner.yieldsToLimit
        self.player = player
        self.steps = steps
        self.manner = manner
        witness = manner.sight.map { Witness(of: player, sight: $0) }
        pushes = PushLedger(inbox: player.inbox, testbed: testbed, seesPushes: manner.seesPushes)
    }

    /// Plays with new actors, and again after throttling or a stale connection. The judge is that of the last try.
    package static func run<Umpire: Judge>(
        _ steps: [Step], on testbed: Testbed, _ manner: Manner, judgedBy makeJudge: (Play) -> Umpire
    ) -> (attempt: Attempt, judge: Umpire?) {
        do {
            return try Pacer.retrying(on: testbed.deployment.pacer) { mayReuse in
                let play = Play(steps, on: testbed, manner)
                play.player.mayReuseConnections = mayReuse
                let judge = makeJudge(play)
                return (try play.run(judgedBy: judge), judge)
            }
        } catch PlayError.unavailable(let answer) {
            return (Attempt(.undecided(.unavailable(answer))), nil)
        } catch {
            return (Attempt(.undecided(.problem(testbed.deployment.secrets.hiding(in: "\(error)")))), nil)
        }
    }

    private func run(judgedBy judge: any Judge) throws -> Attempt {
        let deployment = player.testbed.deployment
        let inspector = witness.map { Inspector(witness: $0, play: self, judge: judge) }
        defer {
            player.sockets.forgetAll()
            if deployment.server?.lacksRoot == true { try? deployment.server?.restart() }
        }
        do {
            // Each further push of a server that has fallen silent would cost a time-out.
            for step in steps where !pushes.isSilentAfterTrouble {
                guard !Interrupt.isRequested else { throw Ending.undecided(.interrupted) }
                if index == manner.pausesBefore { Deadline(in: player.testbed.config.longestLag).sleep() }
                let result = Result { try perform(step, judge, inspector) }
                if manner.awaitsDeath { try requireLife(after: step) }
                try result.get()
                attempt.stepIndex += 1
            }
            try inspector?.finish()
            try judge.finish()
            attempt.lateLook = inspector?.lateLook
        } catch let failure as Failure {
            attempt.ending = .failed(failure)
        } catch let ending as Ending {
            attempt.ending = ending
        } catch PlayError.stretched {
            attempt.ending = .skipped(Skip(reason: "\(PlayError.stretched)", bearing: .assumption))
        } catch PlayError.inconclusive(let cause) {
            attempt.ending = .undecided(.problem(deployment.secrets.hiding(in: cause)))
        }
        attempt.unseen = witness?.unseen ?? []
        // After a step that could not be followed, a push could be anyone's.
        if pushes.isJudged, attempt.ending.doubt != .unfollowed { attempt.pushes = pushes }
        if attempt.last?.action == .publish { attempt.inbox = player.inbox }
        // The look holds this play, which must not hold the look in its turn.
        defer { attempt.lateLook = nil }
        return attempt
    }

    private func requireLife(after step: Step) throws {
        let isPlain =
            step.changes.isEmpty && step.expectation?.verdict.isAboutRefusal != true && index + 1 < steps.count
        let watch = player.testbed.deployment.watch
        if let death = watch?.takeDeath(within: isPlain ? Self.aftermath / 10 : Self.aftermath) {
            throw Failure(death, after: step, player.lastSent)
        }
    }

    private func perform(_ step: Step, _ judge: any Judge, _ inspector: Inspector?) throws {
        switch step.action {
        case .wait, .restart, .answerPush:
            try Surroundings(of: player).arrange(step)
            judge.note(step)
        case .send, .close, .drop, .receive, .awaitClose, .hearNothing: try judge.converse(step)
        default: return try request(step, judge, inspector, isWitnessed: !manner.witnessesSparingly)
        }
        witness?.observe(step)
    }

    private func request(_ step: Step, _ judge: any Judge, _ inspector: Inspector?, isWitnessed: Bool) throws {
        let isAimed = isWitnessed && judge.foreseesRefusal(of: step)
        let sent = try (isAimed ? inspector?.aimed(step, before: steps[index...]) : nil) ?? step
        let exchanges = try player.exchange(sent, judge.handling(of: step))
        if !isWitnessed, exchanges.contains(where: \.basis.isCatchAll) {
            return try request(step, judge, inspector, isWitnessed: true)
        }
        for exchange in exchanges {
            let request = exchange.sent
            attempt.last = (request.step.action, request.request.http.path, exchange.reply, exchange.mayHavePushed)
            attempt.lostContact = attempt.lostContact || exchange.lostContact
            if exchange.outcome == .refused { attempt.refusingRoutes.insert(request.route.name) }
            if exchange.outcome == .accepted { attempt.acceptingRoutes.insert(request.route.name) }
        }
        if manner.isPatient, step.action == .connect { Deadline(in: 0.1).sleep() }
        for exchange in exchanges { try trespasses.judge(exchange, of: step) }
        let refusals = try judge.judge(exchanges, of: step).filter { _ in isWitnessed }
        witness?.observe(sent, exchanges, refusals: refusals)
        try inspector?.look(after: refusals, of: step, before: steps[index...].dropFirst())
    }
}
