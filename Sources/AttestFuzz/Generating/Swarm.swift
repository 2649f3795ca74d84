import AttestCrypto
import AttestScenario

/// What one scenario does, and how often.
///
/// Most habits are off in most scenarios, and frequent in the rest. A sequence that needs three rare things in a row
/// is then likely in a few scenarios, where an even mix would make it unlikely in all. Each share is a percentage.
struct Swarm {
    /// One that is listed twice is twice as likely.
    var actions: [Action] = []
    /// Names the mix that the actions were taken from.
    var theme = ""

    // Steps that must be refused, or may be.
    var oddShare = 0
    /// If set, the roll that picks the layer for every signed request, so that the scenario digs into that layer.
    var layer: Int?
    /// If there are any, each deviation is drawn with one of these, so that the same few come again and again.
    var deviationSeeds: [Seed] = []

    // Sequences.
    var replayShare = 0
    var revisitShare = 0
    /// After a deviation: the same step, made valid or sent again.
    var retryShare = 0
    /// A change, its opposite, and the first again.
    var returnShare = 0
    /// A step before its set-up, and again after it.
    var earlyShare = 0
    var raceShare = 0
    /// Whether it races the operations that the run has seldom raced.
    var racesEarly = false
    var runShare = 0
    /// After a step: many of its kind under other names.
    var crowdOutShare = 0
    /// In place of a list: one whose last entry is bad.
    var spoilShare = 0
    /// After a change to the addresses: a publish that shows it.
    var lookShare = 0

    // Values that are legal, or that the server's state decides about.
    var hoards = false
    var longListShare = 0
    var sandboxShare = 0
    var tokenShare = 0
    var nonceShare = 0
    var counterShare = 0
    /// A boundary that each install's counter is about to cross.
    var counterBoundary: Int?
    var timestampShare = 0
    var contentShare = 0
    var twinSocketShare = 0
    var fragmentShare = 0
    var pauseShare = 0
    var binaryShare = 0

    /// Does nothing unusual by itself.
    static let calm = Swarm()

    func uses(_ wanted: Action...) -> Bool { wanted.contains(where: actions.contains) }
}

extension Swarm {
    init(_ abilities: Abilities, _ dice: inout Dice) {
        guard !abilities.mixes.isEmpty else { return }
        let index = dice.pick(Array(abilities.mixes.indices), for: "mix", in: abilities.tally)
        let mix = abilities.mixes[index]
        theme = String(abilities.mixes.firstIndex(of: mix) ?? index)
        // Each action is left out, kept or made commoner. The mix's first is what the others are about.
        actions = mix.uniqued.flatMap { action in
            let weight = dice.pick(action == mix[0] ? [1, 1, 2] : [0, 1, 1, 1, 1, 3])
            return Array(repeating: action, count: weight * mix.count { $0 == action })
        }

        func share(_ options: Int...) -> Int { dice.pick(options) }
        oddShare = share(0, 0, 0, 10, 25, 50, 70)
        replayShare = share(0, 0, 4, 20)
        revisitShare = share(0, 0, 10, 30)
        retryShare = share(0, 0, 60)
        returnShare = share(0, 0, 25)
        earlyShare = share(0, 0, 5, 50)
        raceShare = share(0, 0, 0, 3, 20)
        racesEarly = dice.chance(50)
        runShare = share(0, 0, 0, 0, 0, 0, 6)
        crowdOutShare = share(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 10)
        spoilShare = share(0, 0, 0, 0, 0, 20)
        lookShare = share(0, 0, 30, 80)
        hoards = dice.chance(15)
        longListShare = share(0, 0, 0, 20, 60)
        sandboxShare = share(0, 50, 50, 90)
        tokenShare = share(0, 30, 90)
        nonceShare = share(0, 0, 6, 40)
        counterShare = share(0, 0, 0, 25)
        timestampShare = share(0, 0, 0, 50)
        contentShare = share(0, 30, 90)
        twinSocketShare = share(0, 30, 90)
        fragmentShare = share(0, 20, 70)
        pauseShare = share(0, 0, 20, 60)
        binaryShare = share(0, 30, 70)

        layer = dice.pick([nil, nil, nil, 0, 30, 60, 60, 60, 90])
        if dice.chance(12) { deviationSeeds = (0..<dice.within(1...3)).map { _ in Seed(dice.next()) } }
        if dice.chance(30), abilities.testbed.config.policies.maxCounterAdvance == nil {
            counterBoundary = dice.pick(Boundaries.counters, for: "counter \(theme)", in: abilities.tally)
        }
    }
}

extension Array where Element: Hashable {
    /// The first of each, in their order.
    var uniqued: [Element] {
        var seen = Set<Element>()
        return filter { seen.insert($0).inserted }
    }
}
