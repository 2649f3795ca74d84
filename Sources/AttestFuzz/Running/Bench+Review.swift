import AttestRules
import AttestScenario

/// What the model demands of a request.
package enum Opinion: Equatable, Sendable {
    case accept
    /// With the rules that it breaks.
    case refuse([Rule])
    case open
    /// The model cannot tell what the request says, or what it did.
    case none
}

extension Bench {
    /// Plays a scenario under the model, and returns its opinion of each step's first request. A step that the model
    /// cannot follow is left out, so that the rest are judged too. `objection` is set if the server broke a rule.
    package func review(_ steps: [Step]) -> (opinions: [Int: Opinion], objection: String?) {
        var indices = Array(steps.indices)
        var opinions: [Int: Opinion] = [:]
        while true {
            let played = play(indices.map { steps[$0] }, isWitnessed: false)
            for (position, rulings) in played.record.rulings { opinions[indices[position]] = rulings.first?.opinion }
            guard let position = played.blindAt else {
                return (opinions, played.failure.map { "\($0.signature): \($0.evidence.got)" } ?? played.problem)
            }
            opinions[indices.remove(at: position)] = Opinion.none
        }
    }
}

extension Ruling {
    fileprivate var opinion: Opinion {
        if isOpaque { return .none }
        return breaches.isEmpty ? (isOpen ? .open : .accept) : .refuse(breaches.map(\.rule))
    }
}
