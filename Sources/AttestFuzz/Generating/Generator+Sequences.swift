import AttestScenario

// Mutations of a scenario's order, actors and scopes.

extension Generator {
    mutating func mutate(_ scenario: [Step], splicing other: [Step]) {
        steps = scenario
        for _ in 0..<dice.pick([1, 2, 3, 5]) where !steps.isEmpty {
            let index = dice.below(steps.count)
            switch dice.below(11) {
            case 0: steps.remove(at: index)
            case 1: steps.insert(steps[index], at: dice.within(index...steps.count))
            case 2: steps.swapAt(index, dice.below(steps.count))
            case 3: steps[index] = recast(steps[index])
            case 4, 5: steps[index] = perturbed(steps[index])
            case 6: race(index)
            case 7: steps = steps.prefix(index + 1) + other.suffix(dice.within(1...12))
            case 8: _ = dice.chance(50) ? replayEarlier() : revisitEarlier()
            default:
                let tail = steps[index...]
                steps.removeLast(tail.count)
                for _ in 0..<dice.within(1...5) { extend() }
                steps += tail
            }
        }
        if dice.chance(50) { readBack() }
    }

    /// The same step by another actor, or in another scope.
    private mutating func recast(_ original: Step) -> Step {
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

    private mutating func earlierRequest() -> Int? {
        let indices = steps.indices.filter { steps[$0].action.isRequest && steps[$0].action != .challenge }
        return indices.isEmpty ? nil : dice.chance(45) ? indices[indices.count - 1] : dice.pick(indices)
    }

    mutating func replayEarlier() -> Bool {
        guard let index = earlierRequest() else { return false }
        replay(index)
        return true
    }

    mutating func replay(_ index: Int) {
        let label = steps[index].label ?? Step.generatedLabel(index)
        steps[index].label = label
        steps += Array(repeating: Step(.replay, "replayer", [.step: label]), count: dice.pick([1, 1, 2]))
    }

    /// Gives a step a name for the value that it would otherwise draw fresh, so that another step can use it too.
    private mutating func pinFreshValue(of index: Int) {
        let action = steps[index].action
        let field: Field =
            action == .enrol || profile.route(action)?.has(.challenge) == true ? .challenge : .nonce
        var pinned = steps[index]
        pinned.values[field] =
            pinned.values[field] ?? (field == .nonce ? "{once \(index)}" : "\(action == .enrol ? "e" : "r") \(index)")
        if action != .registerRoom, testbed.facts.skip(pinned) == nil { steps[index] = pinned }
    }

    /// Does an earlier step again with its nonce or challenge: as it was or made valid, by its actor or another, on its route or another.
    mutating func revisitEarlier() -> Bool {
        guard let index = earlierRequest() else { return false }
        if dice.chance(65) { pinFreshValue(of: index) }
        var step = steps[index]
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
            (step.values[.deviceID], step.actor) = (step.values[.deviceID] ?? "{\(step.actor)}", "new \(steps.count)")
        default: break
        }
        steps.append(step)
        return true
    }

    /// Follows a defective step with its valid twin, which has the same nonce or challenge.
    mutating func retry(_ index: Int, as plain: Step) {
        pinFreshValue(of: index)
        var twin = plain
        for (field, term) in steps[index].values.keeping(.nonce, .challenge) { twin.values[field] = term }
        steps.append(twin)
    }

    /// Undoes or replaces what a step did, and then does it again. A cache or a tombstone takes that for no change.
    mutating func leaveAndReturn(to step: Step) {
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
        steps += [away, again]
        look(after: step)
    }

    /// Enrols an install a second time, perhaps with its key ID in another spelling, and then uses an old counter.
    private mutating func enrolAgain(_ install: String) {
        let spelling: [Change] = isFree && dice.chance(50) ? [.spelling(.keyID, .base64url)] : []
        var enrolment = Step(.enrol, install).applying(spelling)
        enrolment.values[.deviceID] = vocabulary.deviceID(of: install)
        steps += [enrolment, Step(.request, install, [.counter: "+0"]).applying(spelling)]
    }

    /// Uses a challenge that was just fetched, for its own device or for another.
    mutating func redeem(_ fetch: Step) {
        let actor = dice.chance(50) ? fetch.actor : "new \(steps.count)"
        steps.append(Step(.enrol, actor, fetch.values.keeping(.challenge)))
    }

    /// A new, valid request with the nonce or the challenge of an earlier one.
    mutating func reuseFreshValue() -> Bool {
        guard let index = earlierRequest(), steps[index].action != .registerRoom else { return false }
        pinFreshValue(of: index)
        var step = steps[index]
        step.label = nil
        step.changes = []
        step.values[.counter] = nil
        step.values[.timestamp] = nil
        steps.append(step)
        return true
    }

    /// A long run of a step, and then an old counter and its first nonce again.
    mutating func runOn(_ index: Int) {
        var repeated = steps[index]
        guard repeated.action != .enrol, repeated.action != .together else { return }
        repeated.changes = []
        repeated.label = nil
        repeated.values = repeated.values.keeping(.roomID, .credID, .text)
        steps[index] = repeated
        if repeated.action.isRequest { pinFreshValue(of: index) }
        steps += Array(
            repeating: repeated, count: dice.pick([11, 17, 21, 33, 51, 65, 101, 129], for: "run", in: abilities.tally))
        if profile.isSigned(repeated.action) { steps.append(repeated.applying([.set(.counter, "-1")])) }
        steps.append(steps[index])
    }

    /// Follows a step with many of its kind under other names, and then asks for what it left behind. A cache of
    /// bounded size has dropped that by then.
    mutating func crowdOut(_ index: Int) {
        let step = steps[index]
        let sizes = step.scope == nil && step.action != .challenge ? [5, 9, 17, 33] : [17, 33, 65, 101]
        let others = (0..<dice.pick(sizes, for: "crowd out \(step.action)", in: abilities.tally)).map {
            "passer \(index).\($0)"
        }
        switch step.action {
        case .challenge:
            steps += others.map { Step(.challenge, $0, [.challenge: $0]) }
            steps.append(Step(.enrol, step.actor, step.values.keeping(.challenge)))
        case .registerRoom, .registerGame:
            guard let scope = step.scope else { return }
            steps += others.map { Step(step.action, step.actor, [scope.kind.field: "{\($0)}"]) }
            useSecrets(of: scope, offered: [nil], claimShare: 100)
        case .request where profile.has(.enrol):
            pinFreshValue(of: index)
            steps += others.flatMap { [Step(.enrol, $0), Step(.request, $0)] }
            steps.append(Step(.request, step.actor, [.counter: "+0"]))
            steps.append(Step(.request, step.actor, steps[index].values.keeping(.nonce, .challenge)))
        default: break
        }
    }

    /// Runs a step at the same moment as rivals that share its nonce, counter, challenge or identifier.
    mutating func race(_ index: Int) {
        guard steps[index].action.isRequest, steps[index].action != .challenge else { return }
        if [.register, .unregister, .publish].contains(steps[index].action), profile.keeps(.addresses),
            vocabulary.installs.count > 1, dice.chance(40)
        {
            return overlap(index)
        }
        let sharesCounter = profile.isSigned(steps[index].action) && dice.chance(40)
        if sharesCounter { steps[index].values[.counter] = "+1" } else { pinFreshValue(of: index) }
        var race = Step(.together)
        race.steps = (0..<dice.within(2...3)).map { number in
            var rival = steps[index]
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
        steps[index] = race
    }

    /// Has several installs do the same at one moment. They contend for nothing, so each must have its effect.
    private mutating func overlap(_ index: Int) {
        let later = steps[(index + 1)...]
        var step = steps[index]
        step.label = nil
        step.values = step.values.keeping(.credID, .environment)
        steps.removeLast(later.count + 1)
        var race = Step(.together)
        for install in vocabulary.installs.prefix(3) {
            step.actor = install
            steps += setUp(for: step)
            race.steps.append(step)
        }
        steps += [race] + later
    }
}
