import AttestCrypto
import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

/// Grows a scenario step by step, with the deviations and sequels that its swarm favours.
struct Generator: ScriptWriter {
    static let maximumSteps = 200

    let script: Script

    /// Makes a scenario from nothing.
    func invent() {
        // What is said in a room costs no request.
        let length = dice.pick([8, 14, 20, 30]) * (swarm.uses(.send) ? 2 : 1)
        setUp.gatherCrowd()
        if swarm.hoards, isFree, swarm.uses(.register) { lists.hoardAddresses() }
        let limit = script.steps.count + length + 10
        for _ in 0..<length where script.steps.count < limit { extend() }
        readBack.everything()
        if let lastWord = script.lastWord { setUp.add(lastWord) }
    }

    /// Adds a step, with whatever must come first for it to get anywhere, and whatever the swarm has follow it.
    func extend() {
        guard !swarm.actions.isEmpty else { return }
        if dice.chance(swarm.replayShare), mutator.replayEarlier() { return }
        if dice.chance(swarm.revisitShare), mutator.revisitEarlier() { return }
        let plain = profile.binding(valid.plain(dice.pick(swarm.actions)))
        if plain.hasAddressList, isFree, dice.chance(swarm.spoilShare) { return lists.spoilList(of: plain) }
        let isOdd = dice.chance(plain.action == .enrol ? 70 : swarm.oddShare)
        let step = isOdd ? perturbed(plain) : plain
        guard !step.mayEndJudging else {
            script.lastWord = step
            return
        }

        let needy = plain.applying(step.changes.filter(\.isAboutCredential))
        if dice.chance(swarm.earlyShare), !setUp.steps(before: needy).isEmpty { script.steps.append(step) }
        setUp.introduce(needy)
        script.steps.append(step)
        let index = script.steps.count - 1
        if dice.chance(swarm.raceShare) || (!isOdd && wantsEarlyRace(of: step)) {
            mutator.race(index)
        } else if dice.chance(swarm.runShare), script.steps.count < 40 {
            mutator.runOn(index)
        } else if !isOdd, script.steps.count < 40, dice.chance(swarm.crowdOutShare) {
            mutator.crowdOut(index)
        } else if isOdd, step.action.isRequest, dice.chance(swarm.retryShare) {
            dice.chance(65) ? mutator.retry(index, as: plain) : mutator.replay(index)
        } else if !isOdd, dice.chance(swarm.returnShare) {
            mutator.leaveAndReturn(to: step)
        }
        if step.action == .challenge, dice.chance(60) { mutator.redeem(step) }
        if step.action == .answerPush, dice.chance(70) { apns.followUp(step) }
        if step.action == .register || step.action == .unregister, dice.chance(swarm.lookShare) {
            readBack.look(after: step)
        }
    }

    /// A race is lost only now and then, so each operation gets a number of them early in a run.
    private func wantsEarlyRace(of step: Step) -> Bool {
        swarm.racesEarly && dice.chance(50) && abilities.tally.isNew("race \(step.action)", limit: 20)
    }

    /// The step with a deviation or two, each the least tried of a few that the target can play.
    func perturbed(_ step: Step) -> Step {
        var result = step
        for _ in 0..<dice.pick([1, 1, 1, 1, 2]) {
            var candidates: [[Change]] = []
            for _ in 0..<6 where candidates.count < 2 {
                var source = swarm.deviationSeeds.isEmpty ? dice : Dice(dice.pick(swarm.deviationSeeds))
                let changes = script.perturbation.draw(for: step, &source)
                if swarm.deviationSeeds.isEmpty { dice = source }
                if testbed.facts.skip(result.applying(changes)) == nil { candidates.append(changes) }
            }
            let chosen = abilities.tally.choose(from: candidates) { Self.likeness(of: $0, in: step.action) }
            result = result.applying(chosen ?? [])
        }
        if result.hasAddressList, profile.keeps(.addresses), dice.chance(12) { lists.oddenAddresses(&result) }
        return result
    }

    /// The same for deviations that differ only in a position or a number.
    private static func likeness(of changes: [Change], in action: Action) -> [String] {
        [action.description] + changes.map { $0.description.bytes.prefix(40).filter { !$0.isDigit }.text }
    }

    /// Drops what the target cannot play, and keeps plays apart that share a server.
    func finished() -> [Step] {
        var scenario = script.steps.prefix(Self.maximumSteps).filter { !script.deadEnds.contains($0.outline) }
        tamer.tame(&scenario)
        return scenario
    }
}

extension Step {
    fileprivate var hasAddressList: Bool { [.register, .unregister, .publish].contains(action) && !addresses.isEmpty }

    /// Whether the model is likely to be unable to tell what the server made of it.
    fileprivate var mayEndJudging: Bool {
        changes.contains { change in
            switch change {
            case .bytes, .opcode(8), .framing(.noUpgrade), .header("Content-Type", "text/plain"): true
            case .field(.path, .edit), .field(.method, .edit), .field(.credID, .omit), .field(.address, .omit): true
            case .field(.keyID, .encoded), .field(.secret, .encoded): true
            case .field(.body, .edit(let edit)): ![.text("null"), .text("[]"), .empty, .cut(-1)].contains(edit)
            default: false
            }
        }
    }
}
