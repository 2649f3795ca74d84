import AttestCoding
import AttestProfile
import AttestRules
import AttestRunner
import AttestScenario
import AttestSystem

// From a failure to a reproducer: grouped, held against a control, reproduced, shrunk and saved.

extension Fuzzer {
    private static let shrinkSeconds = 60.0

    private var progress: (seconds: Double, requests: Int) { (start.elapsed, deployment.pacer.sent) }

    /// Waits for the other threads to finish their scenarios, and keeps them out.
    func alone(_ body: () -> Void) {
        while !state.with({ state in
            defer { state.isExclusive = true }
            return !state.isExclusive
        }) { state.wait(until: .never) { !$0.isExclusive } }
        state.wait(until: .never) { $0.playing == 0 }
        if !state.current.isOver { body() }
        state.with { $0.isExclusive = false }
    }

    /// Counts a failure that was seen before, or that the baseline lists. Returns false if it is new.
    private func count(_ failure: Failure, steps: Int) -> Bool {
        let key = failure.signature + (failure.forgery.map { " \($0)" } ?? "")
        return state.with { state in
            if let index = state.groups[key] {
                state.report.failures[index].count += 1
                return true
            }
            let entry = options.baseline.fuzzSignatures.first(where: failure.repeats)
            let isSame: (Discovery) -> Bool = { found in
                guard found.failure.family == failure.family, found.failure.forgery == failure.forgery else {
                    return false
                }
                return failure.repeats(Glob(found.failure.signature))
                    || (found.isKnown && entry.map(found.failure.repeats) == true)
            }
            if let index = state.report.failures.firstIndex(where: isSame) {
                state.groups[key] = index
                state.report.failures[index].count += 1
            } else if entry != nil {
                state.report.failures.append(
                    Discovery(
                        failure: failure, steps: steps, file: nil, isReproducible: true, isKnown: true,
                        foundAfter: progress))
            } else {
                return false
            }
            return true
        }
    }

    /// Does nothing with a play that did not fail.
    func triage(_ review: Review, on bench: Bench) {
        guard let failure = review.failure, deployment.config.exemption(for: failure.rule) == nil,
            !Interrupt.isRequested || failure.breach == .wrongAcceptance
        else { return }
        let steps = review.playedSteps
        let foundAfter = progress
        // Only an acceptance, a leak or a stray delivery says something about a server that may be sick.
        let needsHealth = ![.wrongAcceptance, .wrongDelivery, .leak].contains(failure.breach)
        if !needsHealth, count(failure, steps: steps.count) { return }
        // A race is to blame only if its requests are not also accepted one after another.
        if failure.breach == .wrongAcceptance, steps.last?.action == .together,
            case let serial = bench.play(Shrinker.withoutRaces(steps), isWitnessed: review.isWitnessed),
            serial.failure?.breach == .wrongAcceptance
        {
            return triage(serial, on: bench)
        }
        var other: Review?
        alone {
            let wasHealthy = !needsHealth || bench.isHealthy
            guard wasHealthy || bench.restore() else { return giveUp(on: bench, after: steps) }
            if [.d8, .d11].contains(failure.rule), deployment.server == nil, isSilent(after: failure, steps, on: bench)
            {
                return
            }
            if wasHealthy, count(failure, steps: steps.count) { return }
            guard let confirmed = bench.confirm(review) else {
                return note("A failure showed once, and playing it again did not confirm it: \(failure.signature).")
            }
            guard confirmed.steps == review.steps, confirmed.failure?.family == failure.family else {
                other = confirmed
                return
            }
            let again = reproduce(review, steps, on: bench, tries: 3)
            // What a sick server did, or a connection that another thread's scenario broke, counts only if it comes again.
            guard again != nil || (wasHealthy && !failure.lostContact) else { return }
            if !wasHealthy, count(failure, steps: steps.count) { return }
            let (smallest, final) =
                again != nil && options.shrinks
                ? shrink(review, again ?? failure, on: bench) : (steps, again ?? failure)
            if !count(final, steps: smallest.count) {
                record(final, smallest, isReproducible: again != nil, foundAfter: foundAfter)
            }
        }
        other.map { triage($0, on: bench) }
        if failure.breach == .wrongAcceptance {
            tryBluntForgeries(at: bench.testbed.profile.route(of: failure.step), on: bench)
        }
    }

    /// If the process has ended, finds the scenario that ends it again, and leaves it running. Returns whether it had.
    @discardableResult
    func traceDeath(within seconds: Double, on bench: Bench) -> Bool {
        guard deployment.watch?.hasDied(within: seconds) == true else { return false }
        var fatal: Review?
        alone {
            guard let death = deployment.watch?.takeDeath() else { return }
            let isUp = bench.supervisor.restart()
            for (steps, isWitnessed) in isUp ? state.current.latest : [] where fatal == nil && !Interrupt.isRequested {
                var review: Review?
                let attempt = bench.supervisor.inquest(isLikely: false) { awaitsDeath in
                    let played = bench.play(steps, isWitnessed: isWitnessed) { $0.awaitsDeath = awaitsDeath }
                    review = played
                    return played.attempt
                }
                attempt.map { review?.attempt = $0 }
                fatal = attempt == nil ? nil : review
            }
            state.with { $0.latest = [] }
            if fatal == nil { recordForRun(Failure(death, hiding: deployment.secrets)) }
            if !isUp { giveUp(on: bench, after: nil) }
        }
        fatal.map { triage($0, on: bench) }
        return true
    }

    /// One sighting is proof, so what a probe got through counts though no scenario has done the same.
    func recordProbedForgeries(on bench: Bench) {
        guard !bench.preflight.acceptedForgeries.isEmpty else { return }
        let facts = bench.testbed.facts
        let plans = options.dictionary.flatMap(CheckPlanner(facts).plans)
        for forgery in bench.preflight.acceptedForgeries {
            guard let failure = forgery.failure(among: plans, on: facts)?.failure else { continue }
            tryBluntForgeries(at: forgery.route, on: bench)
            let (isOver, found) = state.with { ($0.isOver, $0.report.failures.map(\.failure)) }
            if !isOver,
                !found.contains(where: { $0.step.action == failure.step.action && $0.breach == .wrongAcceptance })
            {
                recordForRun(failure)
            }
        }
    }

    /// A subtle forgery may have got through only because its guard is not there at all. The blunt ones tell.
    private func tryBluntForgeries(at route: Route?, on bench: Bench) {
        let profile = bench.testbed.profile
        guard let route,
            state.with({ !$0.isOver && $0.bluntlyTried.insert(route.name).inserted })
        else { return }
        let plain = profile.guardedStep(to: route, by: "a")
        for change in route.forgeries {
            let steps = profile.withSetUp([plain, plain.applying([change])].suffix(route.effect == .enrol ? 1 : 2))
            guard steps.allSatisfy({ bench.testbed.facts.skip($0) == nil }) else { continue }
            triage(bench.play(steps.map(\.withoutExpectation)), on: bench)
        }
    }

    /// Ends the run, with the failure, if a server that cannot be restarted no longer pushes even without trouble.
    private func isSilent(after failure: Failure, _ steps: [Step], on bench: Bench) -> Bool {
        let calm = steps.filter { $0.action != .answerPush }
        guard bench.playAlone(calm, isWitnessed: false).failure?.breach == .missingPush else { return false }
        if !count(failure, steps: steps.count) {
            record(failure, steps, isReproducible: true, foundAfter: progress)
        }
        note("The server has sent no push since APNs gave it trouble, so the run ended. With --start it would go on.")
        state.with { $0.isOver = true }
        return true
    }

    /// Sees that the server still serves. `problem` is why a scenario could not be played to its end.
    func recover(from problem: String?, on bench: Bench) {
        alone {
            guard !Interrupt.isRequested else { return }
            if bench.isHealthy {
                problem.map { note("A scenario ended early: \(deployment.secrets.hiding(in: $0).shortened(to: 60))") }
                return
            }
            if !bench.restore() { giveUp(on: bench, after: nil) }
        }
    }

    /// The failure of that play, if these steps come to it too.
    private func reproduce(_ review: Review, _ steps: [Step], on bench: Bench, tries: Int, timeout: Double? = nil)
        -> Failure?
    {
        for _ in 0..<(steps.contains { $0.action == .together } ? tries * 2 : tries) where !Interrupt.isRequested {
            let found = bench.playAlone(
                steps, isWitnessed: review.isWitnessed,
                grace: review.isLate ? min(deployment.config.grace, timeout ?? .infinity) : 0
            ) {
                $0.timeout = timeout
                $0.awaitsDeath = review.failure?.breach == .death
            }.failure
            let isDown = found?.lostContact == true && !bench.isHealthy && !bench.restore()
            // A lost peer is to blame only if the message is not lost without it too.
            let isPlainLoss = review.failure?.rule == .l3 && found?.rule == .l1
            if found?.family == review.failure?.family || isPlainLoss { return found }
            if isDown { break }
        }
        return nil
    }

    /// Tries wait less long for what does not come. The result is then confirmed with the full time-out.
    private func shrink(_ review: Review, _ failure: Failure, on bench: Bench) -> ([Step], Failure) {
        let steps = review.playedSteps
        let deadline = Deadline(in: Self.shrinkSeconds)
        let quick = min(deployment.config.timeout, deployment.urls.first?.isLoopback == false ? 2 : 0.25)
        let smallest = Shrinker.shrink(steps) {
            !deadline.hasPassed && self.reproduce(review, $0, on: bench, tries: 1, timeout: quick) != nil
        }
        if deadline.hasPassed { note("Shrinking \(failure.family) was cut short after \(Int(Self.shrinkSeconds)) s.") }
        guard smallest != steps, let confirmed = reproduce(review, smallest, on: bench, tries: 3) else {
            return (steps, failure)
        }
        return (smallest, confirmed)
    }

    private func record(_ failure: Failure, _ steps: [Step], isReproducible: Bool, foundAfter: (Double, Int)) {
        var file = ScenarioFile(steps)
        (file.signature, file.rule, file.isReproducible) = (failure.signature, failure.rule, isReproducible)
        let evidence: JSON = [
            "sent": .string(failure.evidence.sent.inert), "expected": .string(failure.evidence.expected.inert),
            "got": .string(failure.evidence.got.inert),
        ]
        // Windows and CI artefacts refuse other characters.
        let name = failure.family.utf8.dropFirst(Baseline.fuzzPrefix.count).map {
            $0.isAlphanumeric || $0.isOne(of: "._") ? $0 : UInt8(ascii: "-")
        }.text
        let path = save(file.json(evidence: evidence), as: "\(name)-\(file.digest)")
        state.with { state in
            state.report.failures.append(
                Discovery(
                    failure: failure, steps: steps.count, file: path, isReproducible: isReproducible, isKnown: false,
                    foundAfter: foundAfter))
            if options.failsFast, !state.report.counted.isEmpty { state.isOver = true }
        }
    }

    private func save(_ json: JSON, as name: String) -> String? {
        do {
            try ScenarioFile.file(at: "\(options.outFolder)/\(name).json").write(json.pretty)
            return "\(options.outFolder)/\(name).json"
        } catch {
            note("\(error). The scenario was: \(json.compact.text)")
            return nil
        }
    }

    private func giveUp(on bench: Bench, after steps: [Step]?) {
        guard !Interrupt.isRequested else { return }
        let last = steps.flatMap {
            save(ScenarioFile($0).json(), as: "last-before-controls-failed-\(ScenarioFile($0).digest)")
        }
        note(
            "Valid requests stopped being accepted, so nothing more can be judged. "
                + (bench.symptom.map { $0 + " " } ?? "") + "If a database fills up, give --reset."
                + (last.map { " The last scenario is in \($0)." } ?? "") + (deployment.watch?.lastOutput ?? ""))
        state.with { ($0.report.lostControls, $0.isOver) = (true, true) }
    }

    /// A server that accepts only what no device sends has failed before any fuzzing.
    func recordRefusedDevices(_ bench: Bench) {
        for area in [Area.enrolment, .requests] {
            guard case .broken(_, let failure?) = bench.preflight.states[area] else { continue }
            let steps = [Step(.enrol, "a"), failure.step].uniqued
            if !count(failure, steps: steps.count) {
                record(failure, steps, isReproducible: true, foundAfter: progress)
            }
        }
    }

    /// D3 and D10 are about a whole run. Each worker may have a JWT, and one more every 20 minutes or after a restart,
    /// and a connection to each environment.
    func judgeWholeRun(on bench: Bench) {
        guard let sink = deployment.sink else { return }
        let mayHaveRenewed = start.elapsed >= 1200 || bench.supervisor.hasRestored
        if let seen = sink.complaint(ofProviderTokens: mayHaveRenewed ? 0 : sink.providerTokens.count) {
            recordForRun(.d3, cause: "provider-tokens", expected: "a JWT for each worker", got: seen)
        }
        if let seen = Sink.complaint(ofConnections: sink.openConnections, toHosts: 2) {
            recordForRun(.d10, cause: "connections", expected: "a few connections", got: seen)
        }
    }

    private func recordForRun(_ rule: Rule, cause: String, expected: String, got: String) {
        let evidence = CheckResult.Evidence(sent: "the run's publishes", expected: expected, got: got)
        recordForRun(Failure(rule, .wrongDelivery, Step(.publish), cause: cause, evidence: evidence))
    }

    /// A failure that no scenario shows.
    private func recordForRun(_ failure: Failure) {
        guard deployment.config.exemption(for: failure.rule) == nil, !count(failure, steps: 0) else { return }
        let found = Discovery(
            failure: failure, steps: 0, file: nil, isReproducible: failure.breach == .wrongDelivery, isKnown: false,
            foundAfter: progress)
        state.with { state in
            state.report.failures.append(found)
            if options.failsFast, !state.report.counted.isEmpty { state.isOver = true }
        }
    }
}
