import AttestMint
import AttestRunner
import AttestScenario

/// Adds what must come before a step, for it to get anywhere.
struct SetUpWriter: ScriptWriter {
    let script: Script

    /// Adds a step after its implied set-up.
    func add(_ step: Step) {
        script.steps += steps(before: step)
        script.steps.append(step)
    }

    /// The implied set-up that a step still lacks. Its enrolments are varied a little.
    func steps(before step: Step) -> [Step] {
        guard let route = profile.route(of: step), route.isSigned || step.scope != nil || !route.needs.isEmpty
        else { return [] }
        var planner = SetUpPlanner(profile)
        for done in script.steps {
            let isSound = done.changes.allSatisfy(\.shapesKey)
            // A refused enrolment or registration is followed by a sound one.
            if isSound || profile.route(of: done)?.effect == nil { planner.note(done, succeeded: isSound) }
        }
        let actors = vocabulary.installs + vocabulary.sockets + [SetUpPlanner.host]
        let implied = planner.setUp(for: step) { prerequisite in
            if case .enrolment(let actor) = prerequisite { actors.contains(actor) } else { true }
        }
        return implied.map { $0.action == .enrol ? varied(enrolment: $0) : $0 }
    }

    private func varied(enrolment: Step) -> Step {
        var step = enrolment
        step.values[.deviceID] = vocabulary.deviceID(of: step.actor)
        let policies = testbed.config.policies
        if !policies.otherBundleIDs.isEmpty, dice.chance(30) { step.values[.appID] = "{last-other-app}" }
        if policies.appIDPrefix != nil, dice.chance(4) { step.values[.appID] = "{team-as-prefix}" }
        if policies.acceptsBothEnvironments, dice.chance(30) { step.values[.appEnvironment] = Cast.otherEnvironment }
        // An unusual key is searched for, which takes milliseconds.
        if dice.chance(6) { step.changes = [keyShape()] }
        return step
    }

    func keyShape() -> Change {
        .setting(.key, dice.pick(KeyShape.allCases, for: "key", in: abilities.tally).rawValue)
    }

    /// Adds a step's set-up, and what makes its effect visible. `audienceShare` is for a publish that reaches nobody.
    func introduce(_ step: Step, audienceShare: Int = 40) {
        func isMissing(_ action: Action, _ matches: (Step) -> Bool) -> Bool {
            !script.steps.contains { $0.action == action && $0.changes.allSatisfy(\.shapesKey) && matches($0) }
        }
        script.steps += steps(before: step)
        if step.action == .publish, profile.has(.register),
            let address = step.addresses.first(where: { vocabulary.addresses.contains($0.address) })?.address,
            case let wanted = Address(address, in: step.values[.credID]),
            isMissing(.register, { $0.addresses.contains(wanted) }), dice.chance(audienceShare)
        {
            var register = valid.plain(.register)
            register.addresses = [wanted]
            add(register)
        }
        if step.action == .send {
            // A message that nobody hears says little about the room.
            for socket in [step.actor, vocabulary.sockets[0], vocabulary.sockets[1]] where !isConnected(socket) {
                var connect = valid.plain(.connect)
                connect.actor = socket
                // The first two sockets make a pair.
                if let seat = vocabulary.sockets.firstIndex(of: socket), seat < profile.roles.count {
                    connect.values[.role] = profile.roles[seat].role
                }
                add(connect)
            }
        }
    }

    /// Whether a socket's last step leaves it open, if that went as planned.
    func isConnected(_ socket: String) -> Bool {
        let last = script.steps.last { $0.actor == socket && [.connect, .close, .drop].contains($0.action) }
        return last?.action == .connect && last?.changes.isEmpty == true
    }

    /// Puts a large cast at one address or in one room, which the dice alone would never do.
    func gatherCrowd() {
        if vocabulary.installs.count > 3, profile.has(.register) {
            let address = Address(vocabulary.addresses[0], in: valid.scope())
            for install in vocabulary.installs { add(Step(.register, install, to: [address])) }
            readBack.look(at: [address])
        }
        guard vocabulary.sockets.count > 4, swarm.uses(.connect) else { return }
        for socket in vocabulary.sockets { add(Step(.connect, socket, [.roomID: vocabulary.rooms[0]])) }
    }
}
