import AttestCrypto
import AttestNet
import AttestProfile
import AttestScenario
import AttestSystem

/// Learns how a server refuses where that is not by a 4xx: with a 200 of another shape, or after a socket's upgrade.
///
/// A shape counts as a refusal only once the witness has seen that a forgery which got it had no effect. Every later
/// refusal of that shape is witnessed in its turn.
struct RefusalProbe: Sendable {
    struct Findings {
        var lesson: Lesson
        var forgeries: [AcceptedForgery]
        /// The routes that took no valid request.
        var closedRoutes: [String]
    }

    /// One forgery, and what came of it.
    private struct Sample: Sendable {
        let route: Route
        let change: Change
        let outcome: Outcome
        let response: HTTPResponse
        let reply: ReplyShape.Reply
        /// Nil if the change left the request as it was.
        let evidence: LazyEvidence?
        /// Whether its reply was no 4xx, and the profile says nothing about it.
        let isUnread: Bool
        let hasAllCaptures: Bool
        let wasClosed: Bool
    }

    private struct Survey: Sendable {
        var valid: [ReplyShape.Reply] = []
        var setUp: [ReplyShape.Reply] = []
        var forged: [Sample] = []
    }

    private enum Proof {
        case noEffect, effect, unseen
    }

    /// How many of the forgeries with one shape are tried under the witness.
    private static let proofsPerShape = 4

    let testbed: Testbed
    let seesPushes: Bool

    private var profile: Profile { testbed.profile }

    func learn(from routes: [Route]) -> Findings {
        let surveys = Threads.map(routes, jobs: 4, survey)
        var lesson = learnShapes(from: surveys)
        let upgrading = zip(routes, surveys).filter { $1.forged.contains { $0.reply.status == 101 } }.map(\.0)
        learnSockets(on: upgrading, adding: &lesson)
        var accepted: [AcceptedForgery] = []
        // An upgrade alone is no admission, and a timestamp is no forgery until the server's clock is known.
        for sample in surveys.flatMap(\.forged) where sample.reply.status != 101 {
            let outcome = (sample.isUnread ? lesson.habits.outcome(of: sample.response) : nil) ?? sample.outcome
            if outcome == .refused {
                lesson.habits.refusalMembers[sample.route.name, default: []].formUnion(sample.reply.members.map(\.path))
            } else if outcome == .accepted, let evidence = sample.evidence, sample.change.field != .timestamp {
                accepted.append(AcceptedForgery(route: sample.route, change: sample.change, evidence: evidence))
            }
        }
        let closed = zip(routes, surveys).filter { $1.valid.isEmpty && !forgeries(of: $0).isEmpty }
        return Findings(lesson: lesson, forgeries: accepted, closedRoutes: closed.map(\.0.name))
    }

    /// The same probe, on trial of a habit that it has not confirmed yet.
    private func assuming(_ habits: Habits) -> RefusalProbe {
        RefusalProbe(testbed: testbed.knowing(habits), seesPushes: seesPushes)
    }

    // MARK: Probing

    private func plain(_ route: Route, by actor: String = "probe") -> Step { profile.guardedStep(to: route, by: actor) }

    /// With its address held, since another design may refuse one that is not.
    private func valid(_ route: Route, by actor: String = "probe") -> [Step] {
        let step = plain(route, by: actor)
        let needsHolder =
            [.publish, .release].contains(route.effect) && profile.has(.register) && !profile.keeps(.addresses)
        let hold = Step(.register, actor, to: step.addresses.map { Address($0.address, in: step.values[.credID]) })
        return ((needsHolder ? [hold] : []) + [step]).map { $0.expecting(.setUp) }
    }

    private func forgeries(of route: Route) -> [Change] {
        let isClaim = route.scope.map { route.effect == .claimSecret($0) } == true
        let more: [Change] = isClaim ? [.omit(.secret)] : route.effect == .join ? [.set(.roomID, "{unknown}")] : []
        return (route.forgeries + more).filter { testbed.facts.skip(plain(route).applying([$0])) == nil }
    }

    private func survey(_ route: Route) -> Survey {
        let changes = forgeries(of: route)
        guard !changes.isEmpty else { return Survey() }
        let isEnrolment = route.effect == .enrol
        let forged = changes.indices.map {
            plain(route, by: isEnrolment ? "key \($0)" : "probe").applying([changes[$0]])
        }
        let valid = self.valid(route)
        var survey = play(valid + forged.map { $0.expecting(.either) }, on: route, changes: changes)
        // More valid replies show which of their members vary.
        if survey.forged.contains(where: \.isUnread) {
            let again = valid + (isEnrolment ? self.valid(route, by: "other") : valid)
            survey.valid += play(again, on: route, changes: []).valid
        }
        return survey
    }

    private func play(_ steps: [Step], on route: Route, changes: [Change]) -> Survey {
        let planned = SetUpPlanner.plan(steps, for: profile) {
            switch $0 {
            case .secret(let scope), .opener(let scope): scope.term != "{unknown}"
            case .enrolment, .grant: true
            }
        }
        let survey = try? Pacer.retrying(on: testbed.deployment.pacer) { mayReuse in
            let player = Player(testbed, seed: .random())
            player.mayReuseConnections = mayReuse
            var survey = Survey()
            var changes = changes[...]
            for step in planned {
                let change = step.expectation?.verdict == .either ? changes.popFirst() : nil
                // A forgery's reply need not hold what the profile captures.
                var handling = Handling(step.expectation)
                handling.mayClose = change != nil
                guard let exchange = try player.exchange(step, handling).last, let response = exchange.reply else {
                    break
                }
                let reply = ReplyShape.Reply(response)
                guard let change else {
                    guard exchange.outcome == .accepted else { break }
                    exchange.sent.route === route ? survey.valid.append(reply) : survey.setUp.append(reply)
                    continue
                }
                let isDeclared = profile.declaredOutcome(of: response, to: route.template) != nil
                survey.forged.append(
                    Sample(
                        route: route, change: change, outcome: exchange.outcome, response: response, reply: reply,
                        evidence: exchange.sent.isSoundAfterAll
                            ? nil : LazyEvidence { exchange.evidence(of: step, expected: "a refusal") },
                        isUnread: (200..<400).contains(reply.status) && !isDeclared,
                        hasAllCaptures: route.template.capturedNames.allSatisfy { exchange.captures[$0] != nil },
                        wasClosed: exchange.socket?.closeCode != nil))
            }
            return survey
        }
        return survey ?? Survey()
    }

    // MARK: Sockets

    /// Some forgery was upgraded. It is played again, and this time judged by what its socket can do.
    private func learnSockets(on routes: [Route], adding lesson: inout Lesson) {
        var habits = lesson.habits
        habits.refusedSockets = .closed
        let refused = routes.flatMap { assuming(habits).survey($0).forged }.filter {
            $0.reply.status == 101 && $0.outcome == .refused
        }
        guard !refused.isEmpty else { return }
        let isClosed = refused.allSatisfy(\.wasClosed)
        lesson.habits.refusedSockets = isClosed ? .closed : .leftOpen
        let method = profile.hasRooms ? " Each socket was judged by whether it hears the room or is heard in it." : ""
        lesson.notes.append("A refused socket is upgraded, and then \(isClosed ? "closed" : "ignored")." + method)
    }

    // MARK: Replies

    private func learnShapes(from surveys: [Survey]) -> Lesson {
        if let doubt = surveys.lazy.compactMap(refusesEverything).first { return doubt }
        let valid = surveys.flatMap { $0.valid + $0.setUp }
        let refusesByStatus = surveys.flatMap(\.forged).contains {
            $0.reply.status / 100 == 4 && $0.route.effect != .join && !$0.change.isOmission
        }
        var candidates: [(shape: ReplyShape, sample: Sample)] = []
        for survey in surveys where !survey.valid.isEmpty {
            for sample in survey.forged where sample.isUnread {
                let own = ReplyShape.all(of: sample.reply, against: survey.valid).filter {
                    !valid.contains(where: $0.matches)
                }
                // Beside a 4xx for other forgeries, a reply that is merely different is an acceptance.
                let shape = own.first { $0.readsAsError(in: sample.reply) } ?? (refusesByStatus ? nil : own.first)
                if let shape { candidates.append((shape, sample)) }
            }
        }
        var shapes: [ReplyShape] = []
        for candidate in candidates where !shapes.contains(candidate.shape) { shapes.append(candidate.shape) }

        var learnt = testbed.facts.habits
        var supposed = learnt
        supposed.refusals = shapes
        let notes = shapes.compactMap { shape -> String? in
            let samples = candidates.filter { $0.shape == shape }.map(\.sample)
            var hadEffect = false
            var tried = 0
            for sample in samples where tried < Self.proofsPerShape {
                switch assuming(supposed).proof(of: sample) {
                case .noEffect:
                    learnt.refusals.append(shape)
                    return
                        "A reply that \(shape) is a refusal: a forgery that got one from '\(sample.route.name)' had no effect."
                case .effect:
                    hadEffect = true
                    tried += 1
                case .unseen: break
                }
            }
            guard !hadEffect else { return nil }
            learnt.doubts.append(shape)
            return advice(
                "A forgery's reply from '\(samples[0].route.name)' \(shape), and its effect cannot be seen", shape,
                samples[0].reply)
        }
        return Lesson(habits: learnt, notes: notes)
    }

    /// Nothing tells a server that refuses everything with a 200 from one that accepts everything, but for its words.
    private func refusesEverything(_ survey: Survey) -> Lesson? {
        guard let reply = survey.valid.first, let route = survey.forged.first?.route,
            survey.forged.allSatisfy(\.isUnread)
        else { return nil }
        let alarming = reply.alarms.first { (survey.valid + survey.forged.map(\.reply)).allSatisfy($0.matches) }
        guard let alarming else { return nil }
        var habits = testbed.facts.habits
        habits.doubts = [alarming]
        let observation = "The reply from '\(route.name)' \(alarming), to a valid request and a forged one alike"
        return Lesson(habits: habits, notes: [advice(observation, alarming, reply)])
    }

    private func advice(_ observation: String, _ shape: ReplyShape, _ reply: ReplyShape.Reply) -> String {
        "\(observation), so there is no verdict on such a reply. If it is a refusal, add this to the profile, and "
            + "otherwise the same with `accepted`: outcomes: { refused: [\(shape.condition(for: reply))] }"
    }

    private func proof(of sample: Sample) -> Proof {
        let route = sample.route
        // Without the handle that an enrolment gives, its key is of no use.
        if route.effect == .enrol, !sample.hasAllCaptures { return .noEffect }
        let traces = Set(Trace.all(of: route.action, in: profile).filter(\.isEffect))
        guard !traces.isEmpty else { return .unseen }
        let sight = Sight(of: traces, on: testbed, seesPushes: seesPushes)
        let earlier = route.effect == .enrol ? [] : valid(route)
        let forgery = plain(route).applying([sample.change]).expecting(.unapplied)
        var attempt = testbed.probe(earlier + [forgery], Play.Manner(seesPushes: seesPushes, sight: sight))
        if attempt.pushes != nil { Deadline(in: testbed.config.grace).sleep() }
        attempt.auditPushes()
        return attempt.ending.isPass ? .noEffect : attempt.ending.breach?.isCrash != false ? .unseen : .effect
    }
}
