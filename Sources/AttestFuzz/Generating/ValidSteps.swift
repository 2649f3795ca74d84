import AttestProfile
import AttestRunner
import AttestScenario

/// Draws steps without a defect, in the values of the scenario's vocabulary and swarm. The server's state may still
/// forbid one.
struct ValidSteps: ScriptWriter {
    let script: Script

    func scope() -> String? {
        abilities.areas.contains(.games) && (!profile.hasAccountScope || dice.chance(72))
            ? vocabulary.games[dice.chance(62) ? 0 : 1] : nil
    }

    func plain(_ action: Action) -> Step {
        let install = dice.pick(vocabulary.installs)
        let room = vocabulary.rooms[dice.chance(72) ? 0 : 1]
        var step = Step(action, install)
        switch action {
        case .enrol:
            if dice.chance(60) {
                step.actor = "new \(script.steps.count)"
                if dice.chance(30) { step.values[.deviceID] = vocabulary.deviceID(of: install) }
            } else {
                step.values[.deviceID] = vocabulary.deviceID(of: install)
            }
            if dice.chance(6) { step.changes.append(setUp.keyShape()) }
        case .challenge: step.values[.challenge] = dice.pick(["e1", "e2"])
        case .request:
            if dice.chance(20), let last = script.steps.last(where: { $0.action == .enrol }) { step.actor = last.actor }
        // Only a first registration can be applied by mistake, so some are for a scope of their own.
        case .registerGame:
            step.values[.credID] = dice.chance(30) ? "{g\(script.steps.count + 3)}" : dice.pick(vocabulary.games)
        case .registerRoom: step.values[.roomID] = dice.chance(40) ? "{r\(script.steps.count + 3)}" : room
        case .register, .unregister, .publish: step = pushStep(action, by: install)
        case .answerPush: step.values[.status] = apns.pushAnswer().description
        case .connect:
            step = Step(action, dice.pick(vocabulary.sockets), [.roomID: room])
            if !profile.roles.isEmpty { step.values[.role] = dice.pick(profile.roles).role }
            for field in [Field.authorID, .deviceID] where dice.chance(swarm.twinSocketShare) {
                step.values[field] = dice.pick(vocabulary.aliases)
            }
        case .send: step = speech(by: dice.pick(vocabulary.sockets))
        case .message: step.values[.text] = dice.text(named: "m\(dice.below(50))", around: [1, 255, 256, 999, 1000])
        case .route:
            let route = profile.route(action)
            step = route?.plainStep(by: install, in: route?.scope == .room ? room : dice.pick(vocabulary.games)) ?? step
        default: step.actor = dice.pick(vocabulary.sockets)
        }
        varyFreshness(of: &step)
        return step
    }

    /// Sets a value, unless the target could then not play the step.
    private func offer(_ field: Field, _ term: String, to step: inout Step) {
        let candidate = step.applying([.set(field, term)])
        if testbed.facts.skip(candidate) == nil { step = candidate }
    }

    private func varyFreshness(of step: inout Step) {
        guard let route = profile.route(of: step) else { return }
        if route.has(.nonce), dice.chance(swarm.nonceShare) { step.values[.nonce] = dice.pick(vocabulary.nonces) }
        if route.usage.uses(.timestamp), dice.chance(swarm.timestampShare) {
            offer(.timestamp, dice.pick(["{oldest}", "{newest}", "{now-\(dice.within(1...9))}"]), to: &step)
        }
        guard route.isSigned else { return }
        let actor = step.actor
        if let boundary = swarm.counterBoundary,
            !script.steps.contains(where: { $0.actor == actor && $0.values[.counter] != nil })
        {
            step.values[.counter] = String(boundary - dice.within(1...3))
        } else if dice.chance(swarm.counterShare) {
            let gap = String(dice.pick(Boundaries.counters.prefix(9).map { $0 }) + dice.within(-1...1))
            step.values[.counter] = dice.pick(["+0", "-1", "-2", "+2", "1", "9", "+" + gap, "+" + gap, "-" + gap])
        }
    }

    private func pushStep(_ action: Action, by install: String) -> Step {
        var step = Step(action, install)
        if action == .publish { step.values[.credID] = scope() }
        for _ in 0..<dice.pick([1, 1, 1, 2, 2, 3]) {
            step.addresses.append(Address(dice.pick(vocabulary.addresses), in: action == .publish ? nil : scope()))
        }
        if profile.keeps(.addresses), dice.chance(swarm.longListShare) {
            step.addresses = lists.lengthened(step, to: dice.listLength())
        }
        if action != .publish, dice.chance(action == .unregister ? 60 : 20) { lists.relateAddresses(of: &step) }
        if profile.takesOneAddress(action) { step.addresses = [step.addresses[0]] }

        if profile.route(action)?.givesTarget == true {
            if profile.namesEnvironment, dice.chance(swarm.sandboxShare) { step.values[.environment] = "sandbox" }
            if dice.chance(swarm.tokenShare) { step.values[.token] = dice.pick(vocabulary.tokens) }
        }
        if action == .publish, profile.keeps(.payloads) {
            if dice.chance(swarm.contentShare) { offer(.payload, dice.legalPayload(), to: &step) }
            if dice.chance(swarm.contentShare / 2) {
                offer(.kind, step.values[.credID] == nil ? "accountJoined" : dice.legalKind(), to: &step)
            }
        }
        return step
    }

    /// A message, perhaps in fragments, and perhaps left unfinished while other things happen.
    func speech(by socket: String) -> Step {
        var text = "{m\(script.steps.count)}"
        if dice.chance(swarm.contentShare) {
            let sizes = Boundaries.frames.filter { $0 <= testbed.config.messageLimit }
            let again = dice.chance(15) ? script.steps.last { $0.action == .send }?.values[.text] : nil
            text = again ?? dice.text(named: "m\(script.steps.count)", around: sizes.isEmpty ? [1] : sizes)
        }
        var step = Step(.send, socket, [.text: text])
        if dice.chance(swarm.binaryShare) {
            step.changes.append(.opcode(2))
            if dice.chance(25), !text.contains("*") { step.changes.append(.edit(.text, .append(dice.bytes(6)))) }
        }
        // A server may or may not take `ping` in fragments for a ping.
        if dice.chance(swarm.fragmentShare), text != "ping" || step.changes.opcode != nil {
            step.changes.append(.fragments(dice.pick([2, 2, 3, 3, 4, 5, 7, 17, 40])))
            if dice.chance(25) { step.changes.append(.framing(.pingBetween)) }
        }
        if profile.keeps(.verbatimRooms), dice.chance(swarm.pauseShare) {
            step.changes.append(.pause(dice.pick([0, 0, 0, -1, -1, -1, 1, 2, 3, 5, 7])))
        }
        return step
    }
}
