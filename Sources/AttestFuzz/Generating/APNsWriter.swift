import AttestRunner
import AttestScenario

/// Writes scenarios in which APNs does something unusual (D4, D8, D9 and D11).
struct APNsWriter: ScriptWriter {
    private static let troubles: [PushAnswer] = [.goAway, .close, .stall, .error(.expiredProviderToken)]

    let script: Script

    /// The scenarios that wait, or need the server to themselves, are too dear to leave to the dice. Each kind comes
    /// once early in a run, and then seldom. Nil if it is not this case's turn.
    func scheduled(forCase number: Int) -> [Step]? {
        let kinds = Self.troubles.count + (profile.has(.register) ? 2 : 0)
        let interval = number <= 25 * kinds ? 25 : 2000
        guard abilities.actions.contains(.answerPush), number.isMultiple(of: interval) else { return nil }
        let kind = (number / interval) % kinds
        let scope = valid.scope()
        func register(_ install: String) -> Step {
            Step(.register, install, to: [Address("{at \(install)}", in: scope)])
        }
        func publish(to install: String) -> Step {
            var step = Step(.publish, "a", to: [Address("{at \(install)}")])
            step.values[.credID] = scope
            return step
        }
        var core = [register("a"), register("b")]
        if kind < Self.troubles.count {
            core += [.apns(answers: Self.troubles[kind], for: "a"), publish(to: "a"), publish(to: "b")]
        } else {
            var again = register("a")
            if kind == kinds - 1 { again.values[.token] = "{spare}" }
            core += [.apns(answers: .error(.unregistered), for: "a", after: 1.5), publish(to: "a"), again]
            core += [.apns(answers: .success, for: "a"), Step(.wait, "", [.seconds: "0.1"]), publish(to: "a")]
        }
        for step in Adapter.adapt(core, of: .d8, to: profile) { setUp.add(step) }
        return generator.finished()
    }

    func pushAnswer() -> PushAnswer {
        let errors = APNsError.allCases.map(PushAnswer.error).filter { !$0.isTrouble }
        // Senders have most code for the errors that pass, and for those about the token.
        let passing = errors.filter { [429, 500, 503].contains($0.status) }
        switch dice.below(10) {
        case 0..<4: return dice.pick(errors, for: "error", in: abilities.tally)
        case 4..<6: return dice.pick(passing, for: "passing error", in: abilities.tally)
        default: return dice.pick([.error(.badDeviceToken), .error(.unregistered), .error(.unregistered), .success])
        }
    }

    /// A push meets the answer that was just chosen, and the next shows what the server made of it.
    func followUp(_ answer: Step) {
        guard let registration = script.steps.last(where: { $0.action == .register && $0.actor == answer.actor }),
            let held = registration.addresses.first
        else { return }
        var publish = Step(.publish, answer.actor, to: [Address(held.address)])
        publish.values[.credID] = held.credID
        // The answer must not be taken for that of the publish's other recipients.
        if dice.chance(50), !profile.takesOneAddress(.publish), profile.has(.register) {
            var neighbour = Step(.register, answer.actor == "a" ? "b" : "a", to: [Address("{beside}", in: held.credID)])
            // What APNs says of a token in one environment says nothing of it in the other.
            if isFree, dice.chance(50) {
                neighbour.values[.token] = registration.values[.token] ?? "{\(answer.actor)}"
                neighbour.values[.environment] = registration.values[.environment] == nil ? "sandbox" : nil
            }
            setUp.add(neighbour)
            publish.addresses.insert(Address("{beside}"), at: dice.below(2))
        }
        // A server may give up on a token, or on a connection, after some errors in a row.
        let isGone = answer.pushAnswer?.status == 410
        let repeats = dice.pick([1, 3, 5, 10], for: "in a row \(answer.pushAnswer?.status ?? 0)", in: abilities.tally)
        for _ in 0..<(isGone ? 1 : repeats) { setUp.add(publish) }
        // D4 gives the server a second to act on a 410.
        let waits = isGone && dice.chance(40)
        if waits { script.steps.append(Step(.wait, "", [.seconds: Pause.afterGone.rawValue])) }
        script.steps += [.apns(answers: .success, for: answer.actor), publish]
        guard waits else { return }
        // The token comes back, with the same install or another.
        let actor = dice.chance(70) ? answer.actor : dice.pick(vocabulary.installs)
        var again = Step(.register, actor, registration.values.keeping(.token, .environment), to: [held])
        again.values[.token] = again.values[.token] ?? "{\(answer.actor)}"
        // It may first turn up in the other environment, where it was never gone, or be gone a second time.
        if profile.namesEnvironment, dice.chance(50) {
            var elsewhere = again
            elsewhere.values[.environment] = again.values[.environment] == "sandbox" ? nil : "sandbox"
            setUp.add(elsewhere)
            script.steps.append(publish)
        }
        setUp.add(again)
        script.steps.append(publish)
        if dice.chance(30) { followUp(after: actor) }
    }

    private func followUp(after revived: String) {
        let gone = Step.apns(answers: .error(.unregistered), for: revived)
        script.steps.append(gone)
        followUp(gone)
    }
}
