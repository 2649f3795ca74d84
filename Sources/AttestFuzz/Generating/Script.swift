import AttestCrypto
import AttestProfile
import AttestRunner
import AttestScenario

/// One scenario while it is written, and the choices that hold for all of it. The dice and the run's tally decide
/// everything.
final class Script {
    let abilities: Abilities
    let swarm: Swarm
    let vocabulary: Vocabulary
    let perturbation: Perturbation
    /// The kinds of step that it does without, because the server is known to fail at them.
    let deadEnds: Set<Step.Outline>
    var dice: Dice
    var steps: [Step] = []
    /// A step after which the model may be able to say no more. It is kept for the end.
    var lastWord: Step?

    /// A calm script adds nothing odd to the steps that it is given.
    init(_ abilities: Abilities, seed: Seed, isCalm: Bool = false) {
        let config = abilities.testbed.config
        let isFree = config.profile.keeps(.identifiers) && config.profile.shapes.isEmpty
        var dice = Dice(seed)
        self.abilities = abilities
        swarm = isCalm ? .calm : Swarm(abilities, &dice)
        vocabulary = isCalm ? Vocabulary() : Vocabulary(for: swarm, isFree: isFree, &dice, abilities.tally)
        perturbation = Perturbation(
            profile: config.profile, vocabulary: vocabulary, window: config.windows.maxSkew,
            hasCounterBound: config.policies.maxCounterAdvance != nil, isFree: isFree, layer: swarm.layer)
        // Another value may show another fault at the same kind of step, so a few scenarios still go there.
        let goesAnywhere = dice.chance(10)
        deadEnds = isCalm || goesAnywhere ? [] : abilities.tally.deadEnds.current
        self.dice = dice
    }
}

/// Something that writes a part of a script, and may call on the others for theirs.
protocol ScriptWriter {
    var script: Script { get }
}

extension ScriptWriter {
    var dice: Dice {
        get { script.dice }
        nonmutating set { script.dice = newValue }
    }

    var abilities: Abilities { script.abilities }
    var swarm: Swarm { script.swarm }
    var vocabulary: Vocabulary { script.vocabulary }
    var testbed: Testbed { abilities.testbed }
    var profile: Profile { testbed.profile }
    /// Whether the server takes every identifier, and every size, that the protocol allows.
    var isFree: Bool { script.perturbation.isFree }

    var generator: Generator { Generator(script: script) }
    var valid: ValidSteps { ValidSteps(script: script) }
    var setUp: SetUpWriter { SetUpWriter(script: script) }
    var lists: ListWriter { ListWriter(script: script) }
    var apns: APNsWriter { APNsWriter(script: script) }
    var mutator: Mutator { Mutator(script: script) }
    var readBack: ReadBack { ReadBack(script: script) }
    var tamer: Tamer { Tamer(script: script) }
}
