import AttestCrypto
import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

/// Makes one scenario, from nothing or from others. The dice and the run's tally decide everything.
struct Generator {
    static let maximumSteps = 200

    let abilities: Abilities
    var dice: Dice
    var steps: [Step] = []
    let swarm: Swarm
    let vocabulary: Vocabulary
    private let perturbation: Perturbation
    /// The kinds of step that this scenario does without, because the server is known to fail at them.
    private let deadEnds: Set<Step.Outline>
    /// A step after which the model may be able to say no more. It is kept for the end.
    private var lastWord: Step?

    var testbed: Testbed { abilities.testbed }
    var profile: Profile { testbed.profile }
    /// Whether the server takes every identifier, and every size, that the protocol allows.
    var isFree: Bool { perturbation.isFree }

    /// A calm generator adds nothing odd to the steps that it is given.
    init(_ abilities: Abilities, seed: Seed, isCalm: Bool = false) {
        self.abilities = abilities
        dice = Dice(seed)
        var config: Config { abilities.testbed.config }
        let isFree = config.profile.keeps(.identifiers) && config.profile.shapes.isEmpty
        swarm = isCalm ? .calm : Swarm(abilities, &dice)
        vocabulary = isCalm ? Vocabulary() : Vocabulary(for: swarm, isFree: isFree, &dice, abilities.tally)
        perturbation = Perturbation(
            profile: config.profile, vocabulary: vocabulary, window: config.windows.maxSkew,
            hasCounterBound: config.policies.maxCounterAdvance != nil, isFree: isFree, layer: swarm.layer)
        // Another value may show another fault at the same kind of step, so a few scenarios still go there.
        let goesAnywhere = dice.chance(10)
        deadEnds = isCalm || goesAnywhere ? [] : abilities.tally.deadEnds.current
    }

    /// Makes a scenario from nothing.
    mutating func invent() {
        // What is said in a room costs no request.
        let length = dice.pick([8, 14, 20, 30]) * (swarm.uses(.send) ? 2 : 1)
        gatherCrowd()
        if swarm.hoards, isFree, swarm.uses(.register) { hoardAddresses() }
        let limit = steps.count + length + 10
        for _ in 0..<length where steps.count < limit { extend() }
        readBack()
        if let lastWord { add(lastWord) }
    }

    /// Adds a step, with whatever must come first for it to get anywhere, and whatever the swarm has follow it.
    mutating func extend() {
        guard !swarm.actions.isEmpty else { return }
        if dice.chance(swarm.replayShare), replayEarlier() { return }
        if dice.chance(swarm.revisitShare), revisitEarlier() { return }
        let plain = profile.binding(plain(dice.pick(swarm.actions)))
        if plain.hasAddressList, isFree, dice.chance(swarm.spoilShare) { return spoilList(of: plain) }
        let isOdd = dice.chance(plain.action == .enrol ? 70 : swarm.oddShare)
        let step = isOdd ? perturbed(plain) : plain
        guard !step.mayEndJudging else {
            lastWord = step
            return
        }

        let needy = plain.applying(step.changes.filter(\.isAboutCredential))
        if dice.chance(swarm.earlyShare), !setUp(for: needy).isEmpty { steps.append(step) }
        introduce(needy)
        steps.append(step)
        let index = steps.count - 1
        if dice.chance(swarm.raceShare) || (!isOdd && wantsEarlyRace(of: step)) {
            race(index)
        } else if dice.chance(swarm.runShare), steps.count < 40 {
            runOn(index)
        } else if !isOdd, steps.count < 40, dice.chance(swarm.crowdOutShare) {
            crowdOut(index)
        } else if isOdd, step.action.isRequest, dice.chance(swarm.retryShare) {
            dice.chance(65) ? retry(index, as: plain) : replay(index)
        } else if !isOdd, dice.chance(swarm.returnShare) {
            leaveAndReturn(to: step)
        }
        if step.action == .challenge, dice.chance(60) { redeem(step) }
        if step.action == .answerPush, dice.chance(70) { followUp(step) }
        if step.action == .register || step.action == .unregister, dice.chance(swarm.lookShare) { look(after: step) }
    }

    /// A race is lost only now and then, so each operation gets a number of them early in a run.
    private mutating func wantsEarlyRace(of step: Step) -> Bool {
        swarm.racesEarly && dice.chance(50) && abilities.tally.isNew("race \(step.action)", limit: 20)
    }

    /// The step with a deviation or two, each the least tried of a few that the target can play.
    mutating func perturbed(_ step: Step) -> Step {
        var result = step
        for _ in 0..<dice.pick([1, 1, 1, 1, 2]) {
            var candidates: [[Change]] = []
            for _ in 0..<6 where candidates.count < 2 {
                var source = swarm.deviationSeeds.isEmpty ? dice : Dice(dice.pick(swarm.deviationSeeds))
                let changes = perturbation.draw(for: step, &source)
                if swarm.deviationSeeds.isEmpty { dice = source }
                if testbed.facts.skip(result.applying(changes)) == nil { candidates.append(changes) }
            }
            let chosen = abilities.tally.choose(from: candidates) { Self.likeness(of: $0, in: step.action) }
            result = result.applying(chosen ?? [])
        }
        if result.hasAddressList, profile.keeps(.addresses), dice.chance(12) { oddenAddresses(&result) }
        return result
    }

    /// The same for deviations that differ only in a position or a number.
    private static func likeness(of changes: [Change], in action: Action) -> [String] {
        [action.description] + changes.map { $0.description.bytes.prefix(40).filter { !$0.isDigit }.text }
    }

    /// Drops what the target cannot play, and keeps plays apart that share a server.
    mutating func finished() -> [Step] {
        var scenario = steps.prefix(Self.maximumSteps).filter { !deadEnds.contains($0.outline) }
        tame(&scenario)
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
