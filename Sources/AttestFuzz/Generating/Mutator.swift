import AttestScenario

/// Changes a scenario's order, actors and scopes.
struct Mutator: ScriptWriter {
    let script: Script

    func mutate(_ scenario: [Step], splicing other: [Step]) {
        script.steps = scenario
        for _ in 0..<dice.pick([1, 2, 3, 5]) where !script.steps.isEmpty {
            let index = dice.below(script.steps.count)
            switch dice.below(11) {
            case 0: script.steps.remove(at: index)
            case 1: script.steps.insert(script.steps[index], at: dice.within(index...script.steps.count))
            case 2: script.steps.swapAt(index, dice.below(script.steps.count))
            case 3: script.steps[index] = recast(script.steps[index])
            case 4, 5: script.steps[index] = generator.perturbed(script.steps[index])
            case 6: race(index)
            case 7: script.steps = script.steps.prefix(index + 1) + other.suffix(dice.within(1...12))
            case 8: _ = dice.chance(50) ? replayEarlier() : revisitEarlier()
            default:
                let tail = script.steps[index...]
                script.steps.removeLast(tail.count)
                for _ in 0..<dice.within(1...5) { generator.extend() }
                script.steps += tail
            }
        }
        if dice.chance(50) { readBack.everything() }
    }

    /// The same step by another actor, or in another scope.
    private func recast(_ original: Step) -> Step {
        var step = original
        if step.values[.roomID] != nil, dice.chance(40) {
            step.values[.roomID] = dice.pick(vocabulary.rooms)
        } else if step.values[.credID] != nil, dice.chance(40) {
            step.values[.credID] = dice.pick(vocabulary.games)
        } else {
            step.actor = dice.pick(vocabulary.sockets.contains(step.actor) ? vocabulary.sockets : vocabulary.installs)
        }
        return step
    }

    private func earlierRequest() -> Int? {
        let indices = script.steps.indices.filter {
            script.steps[$0].action.isRequest && script.steps[$0].action != .challenge
        }
        return indices.isEmpty ? nil : dice.chance(45) ? indices[indices.count - 1] : dice.pick(indices)
    }

    func replayEarlier() -> Bool {
        guard let index = earlierRequest() else { return false }
        replay(index)
        return true
    }

    func replay(_ index: Int) {
        let label = script.steps[index].label ?? Step.generatedLabel(index)
        script.steps[index].label = label
        script.steps += Array(repeating: Step(.replay, "replayer", [.step: label]), count: dice.pick([1, 1, 2]))
    }

    /// Gives a step a name for the value that it would otherwise draw fresh, so that another step can use it too.
    private func pinFreshValue(of index: Int) {
        let action = script.steps[index].action
        let field: Field =
            action == .enrol || profile.route(action)?.has(.challenge) == true ? .challenge : .nonce
        var pinned = script.steps[index]
        pinned.values[field] =
            pinned.values[field] ?? (field == .nonce ? "{once \(index)}" : "\(action == .enrol ? "e" : "r") \(index)")
        if action != .registerRoom, testbed.facts.skip(pinned) == nil { script.steps[index] = pinned }
    }

    /// Does an earlier step again with its nonce or challenge: as it was or made valid, by its actor or another, on its route or another.
    func revisitEarlier() -> Bool {
        guard let index = earlierRequest() else { return false }
        if dice.chance(65) { pinFreshValue(of: index) }
        var step = script.steps[index]
        step.label = nil
        if dice.chance(70) {
            (step.changes, step.values[.secret], step.values[.timestamp], step.values[.keyID]) = (
                [], dice.chance(30) ? step.values[.secret] : nil, nil, nil
            )
        }
        if dice.chance(60) { step.values[.counter] = nil }
        switch dice.below(8) {
        case 0: step = recast(step)
        case 1: step.values[.timestamp] = "{now-\(dice.within(1...9))}"
        case 2 where profile.isSigned(step.action):
            step = Step(.request, step.actor, step.values.keeping(.nonce, .challenge, .counter))
        case 2 where step.action == .message: step.values[.text] = "{other text}"
        case 2 where step.action == .enrol, 3 where step.action == .enrol:
            (step.values[.deviceID], step.actor) = (
                step.values[.deviceID] ?? "{\(step.actor)}", "new \(script.steps.count)"
            )
        default: break
        }
        script.steps.append(step)
        return true
    }

    /// Follows a defective step with its valid twin, which has the same nonce or challenge.
    func retry(_ index: Int, as plain: Step) {
        pinFreshValue(of: index)
        var twin = plain
        for (field, term) in script.steps[index].values.keeping(.nonce, .challenge) { twin.values[field] = term }
        script.steps.append(twin)
    }

    /// Undoes or replaces what a step did, and then does it again. A cache or a tombstone takes that for no change.
    func leaveAndReturn(to step: Step) {
        var away = step
        switch step.action {
        case .register where dice.chance(35): away = Step(.unregister, step.actor, to: step.addresses)
        case .register where dice.chance(50): away.values[.token] = "{spare of \(step.actor)}"
        case .register: away.values[.environment] = step.values[.environment] == nil ? "sandbox" : nil
        case .unregister: away.action = .register
        case .connect: away = Step(dice.pick([.close, .drop]), step.actor)
        case .request: return enrolAgain(step.actor)
        default: return
        }
        var again = step
        again.values[.counter] = nil
        again.values[.nonce] = nil
        away.values[.counter] = nil
        away.values[.nonce] = nil
        script.steps += [away, again]
        readBack.look(after: step)
    }

    /// Enrols an install a second time, perhaps with its key ID in another spelling, and then uses an old counter.
    private func enrolAgain(_ install: String) {
        let spelling: [Change] = isFree && dice.chance(50) ? [.spelling(.keyID, .base64url)] : []
        var enrolment = Step(.enrol, install).applying(spelling)
        enrolment.values[.deviceID] = vocabulary.deviceID(of: install)
        script.steps += [enrolment, Step(.request, install, [.counter: "+0"]).applying(spelling)]
    }

    /// Uses a challenge that was just fetched, for its own device or for another.
    func redeem(_ fetch: Step) {
        let actor = dice.chance(50) ? fetch.actor : "new \(script.steps.count)"
        script.steps.append(Step(.enrol, actor, fetch.values.keeping(.challenge)))
    }

    /// A new, valid request with the nonce or the challenge of an earlier one, or of any if none is given.
    func reuseFreshValue(of given: Int? = nil) {
        guard let index = given ?? earlierRequest(), script.steps[index].action != .registerRoom else { return }
        pinFreshValue(of: index)
        var step = script.steps[index]
        step.label = nil
        step.changes = []
        step.values[.counter] = nil
        step.values[.timestamp] = nil
        script.steps.append(step)
    }

    /// A long run of a step, and then an old counter and its first nonce again.
    func runOn(_ index: Int) {
        var repeated = script.steps[index]
        guard repeated.action != .enrol, repeated.action != .together else { return }
        repeated.changes = []
        repeated.label = nil
        repeated.values = repeated.values.keeping(.roomID, .credID, .text)
        script.steps[index] = repeated
        if repeated.action.isRequest { pinFreshValue(of: index) }
        script.steps += Array(
            repeating: repeated, count: dice.pick([11, 17, 21, 33, 51, 65, 101, 129], for: "run", in: abilities.tally))
        if profile.isSigned(repeated.action) { script.steps.append(repeated.applying([.set(.counter, "-1")])) }
        script.steps.append(script.steps[index])
    }

    /// Follows a step with many of its kind under other names, and then asks for what it left behind. A cache of
    /// bounded size has dropped that by then.
    func crowdOut(_ index: Int) {
        let step = script.steps[index]
        let sizes = step.scope == nil && step.action != .challenge ? [5, 9, 17, 33] : [17, 33, 65, 101]
        let others = (0..<dice.pick(sizes, for: "crowd out \(step.action)", in: abilities.tally)).map {
            "passer \(index).\($0)"
        }
        switch step.action {
        case .challenge:
            script.steps += others.map { Step(.challenge, $0, [.challenge: $0]) }
            script.steps.append(Step(.enrol, step.actor, step.values.keeping(.challenge)))
        case .registerRoom, .registerGame:
            guard let scope = step.scope else { return }
            script.steps += others.map { Step(step.action, step.actor, [scope.kind.field: "{\($0)}"]) }
            readBack.useSecrets(of: scope, offered: [nil], claimShare: 100)
        case .request where profile.has(.enrol):
            pinFreshValue(of: index)
            script.steps += others.flatMap { [Step(.enrol, $0), Step(.request, $0)] }
            script.steps.append(Step(.request, step.actor, [.counter: "+0"]))
            script.steps.append(Step(.request, step.actor, script.steps[index].values.keeping(.nonce, .challenge)))
        default: break
        }
    }

    /// Runs a step at the same moment as rivals that share its nonce, counter, challenge or identifier.
    func race(_ index: Int) {
        guard script.steps[index].action.isRequest, script.steps[index].action != .challenge else { return }
        if [.register, .unregister, .publish].contains(script.steps[index].action), profile.keeps(.addresses),
            vocabulary.installs.count > 1, dice.chance(40)
        {
            return overlap(index)
        }
        let sharesCounter = profile.isSigned(script.steps[index].action) && dice.chance(40)
        if sharesCounter { script.steps[index].values[.counter] = "+1" } else { pinFreshValue(of: index) }
        var race = Step(.together)
        race.steps = (0..<dice.within(2...3)).map { number in
            var rival = script.steps[index]
            rival.label = nil
            switch rival.action {
            case .enrol:
                (rival.values[.deviceID], rival.actor) = (
                    rival.values[.deviceID] ?? "{\(rival.actor)}", "rival \(index).\(number)"
                )
            case .registerRoom: rival.values = [.roomID: "{contested \(index)}", .secret: "{secret \(number)}"]
            case .registerGame where !sharesCounter:
                rival.values = [.credID: "{contested \(index)}", .secret: "{secret \(number)}"]
            case .connect: rival.actor = "s\(number + 1)"
            default: break
            }
            return rival
        }
        script.steps[index] = race
    }

    /// Has several installs do the same at one moment. They contend for nothing, so each must have its effect.
    private func overlap(_ index: Int) {
        let later = script.steps[(index + 1)...]
        var step = script.steps[index]
        step.label = nil
        step.values = step.values.keeping(.credID, .environment)
        script.steps.removeLast(later.count + 1)
        var race = Step(.together)
        for install in vocabulary.installs.prefix(3) {
            step.actor = install
            script.steps += setUp.steps(before: step)
            race.steps.append(step)
        }
        script.steps += [race] + later
    }
}
