import AttestScenario

// Mutations of a scenario's order, actors and scopes.

extension Generator {
    mutating func mutate(_ scenario: [Step], splicing other: [Step]) -> [Step] {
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
        return finished()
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
        let label = steps[index].label ?? Step.generatedLabel(index)
        steps[index].label = label
        steps += Array(repeating: Step(.replay, "replayer", [.step: label]), count: dice.pick([1, 1, 2]))
        return true
    }

    /// Gives a step a name for the value that it would otherwise draw fresh, so that another step can use it too.
    private mutating func pinFreshValue(of index: Int) {
        let action = steps[index].action
        let field: Field =
            action == .enrol || profile.route(action)?.has(.challenge) == true ? .challenge : .nonce
        var pinned = steps[index]
        pinned.values[field] =
            pinned.values[field] ?? (field == .nonce ? "{once \(index)}" : "\(action == .enrol ? "e" : "r") \(index)")
        if action != .registerRoom, stage.skip(pinned) == nil { steps[index] = pinned }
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
        case 2 where step.action == .message: step.values[.text] = dice.text()
        case 2 where step.action == .enrol, 3 where step.action == .enrol:
            (step.values[.deviceID], step.actor) = (step.values[.deviceID] ?? "{\(step.actor)}", "new \(steps.count)")
        default: break
        }
        steps.append(step)
        return true
    }

    /// A long run of a step, and then its first nonce, or an old counter, again.
    mutating func runOn(_ index: Int) {
        var repeated = steps[index]
        guard repeated.action != .enrol, repeated.action != .together else { return }
        (repeated.changes, repeated.label) = ([], nil)
        repeated.values = repeated.values.keeping(.roomID, .credID)
        steps[index] = repeated
        if repeated.action.isRequest { pinFreshValue(of: index) }
        steps += Array(repeating: repeated, count: dice.pick([12, 24, 40, 70]))
        if profile.isSigned(repeated.action), dice.chance(50) {
            repeated.values[.counter] = "-1"
        } else {
            repeated = steps[index]
        }
        steps.append(repeated)
    }

    /// Runs a step at the same moment as rivals that share its nonce, counter, challenge or identifier.
    mutating func race(_ index: Int) {
        guard steps[index].action.isRequest, steps[index].action != .challenge else { return }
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
            case .connect: rival.actor = vocabulary.sockets[number]
            default: break
            }
            return rival
        }
        steps[index] = race
    }
}
