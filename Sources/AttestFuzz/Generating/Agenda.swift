import AttestCrypto
import AttestRules
import AttestRunner
import AttestScenario
import AttestSystem

/// The deviations and odd values that the checks know of, and that this run has not sent yet.
///
/// It is a dictionary, as other fuzzers have one of tokens. It takes single steps, with no order and no expectation,
/// so that a deviation which is declared once is also tried in other company, and is judged by the model.
final class Agenda: Sendable {
    struct Idea: Hashable {
        let action: Action
        let changes: [Change]
        /// Set if they are what is odd about it.
        let addresses: [Address]?
        /// Whether the game or the room that it names had a secret. Nil if it names none.
        let isScopeClaimed: Bool?
    }

    /// The ideas of a hand have one action, so that they share their set-up.
    private static let handSize = 20
    /// The values that mean the same in any scenario.
    private static let portableFields: [Field] = [
        .counter, .timestamp, .nonce, .token, .environment, .kind, .payload, .text, .authorID, .deviceID, .secret, .key,
        .appID, .appEnvironment,
    ]

    /// These show only in a sequence of several users' steps, so their checks' steps are taken whole.
    private static let sequences: Set<Defect?> = [
        .supersededCredential, .revokedCredential, .socketAfterLogout, .propertyOfOtherUser, .credentialOfOtherUser,
        .keyOfOtherLogin, .mixedKeys, .mixedCounters, .otherAuthor, .tokenOfEarlierInstall, .overriddenObject,
        .oddMessage,
    ]

    /// Openings for scenarios, with no expectation.
    let openings: [[Step]]
    private let undealtOpenings: Locked<[[Step]]>
    private let hands: Locked<[[Idea]]>

    init(_ checks: [Check], for abilities: Abilities, seed: Seed) {
        var dice = Dice(seed)
        let plans = checks.flatMap(CheckPlanner(abilities.testbed.facts).plans).filter { $0.skip == nil }
        let whole = plans.map(\.check).filter { Self.sequences.contains($0.defect) }
        openings = dice.shuffled(whole.map { $0.steps.map(\.withoutExpectation) })
        undealtOpenings = Locked(openings)
        let known = plans.map(\.check).filter { !Self.sequences.contains($0.defect) }.map(\.steps).flatMap(Self.ideas)
            .uniqued
        let ideas = dice.shuffled(known.filter { abilities.actions.contains($0.action) })
        let dealt = ideas.map(\.action).uniqued.flatMap { action in
            let alike = ideas.filter { $0.action == action }
            return stride(from: 0, to: alike.count, by: Self.handSize).map { Array(alike[$0...].prefix(Self.handSize)) }
        }
        hands = Locked(dice.shuffled(dealt))
    }

    func deal() -> [Idea]? { hands.with { $0.popLast() } }

    /// Each opening is dealt once.
    func dealOpening() -> [Step]? { undealtOpenings.with { $0.popLast() } }

    /// Takes back what a scenario ended too early to send.
    func takeBack(_ ideas: [Idea]) {
        if !ideas.isEmpty { hands.with { $0.insert(ideas, at: 0) } }
    }

    private static func ideas(in steps: [Step]) -> [Idea] {
        var claimed = Set<Scope>()
        return steps.compactMap { step in
            defer {
                let isRefused = step.expectation?.verdict.isAboutRefusal == true
                if let scope = step.scope, step.action == scope.kind.registration, !isRefused { claimed.insert(scope) }
            }
            let values = step.values.filter { field, term in
                if field == .roomID || field == .credID { return !term.isPlainTerm }
                // Other plays would get the pushes of a literal token.
                return portableFields.contains(field) && ![Cast.acknowledgedSecret, Cast.listedTokens].contains(term)
                    && !(field == .token && Cast.isLiteral(term) && step.expectation?.verdict != .refused)
            }
            let isOddList =
                step.addresses.count > 3
                || step.addresses.contains { !$0.address.isPlainTerm || $0.credID?.isPlainTerm == false }
            let changes =
                Field.allCases.compactMap { field in values[field].map { Change.set(field, $0) } } + step.changes
            let isUnclaimed = step.scope.map { !claimed.contains($0) && step.action != $0.kind.registration } == true
            guard step.action.isRequest || step.action == .send, !changes.isEmpty || isOddList || isUnclaimed
            else { return nil }
            return Idea(
                action: step.action, changes: changes, addresses: isOddList ? step.addresses : nil,
                isScopeClaimed: step.scope.map(claimed.contains))
        }
    }
}

/// Writes the scenario that tries a hand of ideas.
struct IdeaWriter: ScriptWriter {
    let script: Script

    /// A scenario that tries each idea once, and the step that each became.
    func trying(_ ideas: [Agenda.Idea]) -> (steps: [Step], tries: [(idea: Agenda.Idea, step: Step)]) {
        var tries: [(idea: Agenda.Idea, step: Step)] = []
        for idea in ideas {
            let plain = profile.binding(carrier(of: idea))
            var step = plain.applying(idea.changes)
            step.addresses = idea.addresses ?? step.addresses
            guard tamer.tame(&step) else { continue }
            var needy = plain.applying(step.changes.filter(\.isAboutCredential))
            if let scope = step.scope {
                needy.values[scope.kind.field] = idea.isScopeClaimed == true ? scope.term : nil
                if idea.isScopeClaimed == true, step.action == scope.kind.registration { setUp.add(needy) }
            }
            if step.action == .unregister { setUp.add(Step(.register, step.actor, to: plain.addresses)) }
            setUp.introduce(needy, audienceShare: 100)
            script.steps.append(step)
            tries.append((idea, step))
            // A frame that breaks a rule costs its socket.
            if step.action == .send, !step.changes.isEmpty { script.steps.append(Step(.drop, step.actor)) }
        }
        readBack.everything()
        return (generator.finished(), tries)
    }

    /// The valid step to which an idea is applied. Nothing but the idea may be a reason to refuse it.
    private func carrier(of idea: Agenda.Idea) -> Step {
        var step = valid.plain(idea.action)
        // A counter that is given as a number may leave its key unusable.
        let setsCounter = idea.changes.contains { $0.field == .counter }
        if vocabulary.installs.contains(step.actor) { step.actor = vocabulary.installs[setsCounter ? 1 : 0] }
        if step.action == .enrol { step = Step(.enrol, "new \(script.steps.count)") }
        for kind in [Scope.Kind.room, .game] where step.action.inputs.contains(kind.field) {
            guard step.scope?.kind == kind || step.action == .publish else { continue }
            let usual = kind == .room ? vocabulary.rooms[0] : vocabulary.games[0]
            step.values[kind.field] = idea.isScopeClaimed.map { $0 ? usual : "{unclaimed \(script.steps.count)}" }
        }
        return step
    }
}
