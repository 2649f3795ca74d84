import AttestMint
import AttestScenario

/// The combinations of model state, operation and reply that a play reached. There are finitely many.
struct Coverage {
    private(set) var features = Set<String>()
    /// The same without the states and deviations: each operation with each kind of reply.
    private(set) var outline = Set<String>()
    /// Set once a step's result could depend on the play's salt or timing. Nothing later counts, so that one seed
    /// always grows the same corpus.
    private var isClosed = false

    mutating func add(_ step: Step, state: String, result: String) {
        guard !isClosed else { return }
        isClosed =
            step.action == .together || step.values[.timestamp]?.hasPrefix("{now") == true
            || step.deviations.contains { $0.verb == .spelling || (try? Edit($0.value ?? "")) != nil }
        features.insert("\(step.action.rawValue) \(isClosed ? "" : state + " " + result)")
        outline.insert("\(step.action.rawValue) \(isClosed ? "" : result)")
        for deviation in step.deviations {
            features.insert("\(step.action.rawValue) \(deviation.name) \(isClosed ? "" : result)")
        }
    }

    mutating func add(_ step: Step, _ seen: Observation, ruling: Ruling?, before world: World) {
        guard !isClosed else { return }
        let install = seen[.keyID].flatMap { world.installs[$0] }
        let state = [
            world.installs.count, world.games.count + world.rooms.count, install?.slots.count ?? 0,
            seen.exchange.recipients ?? 0,
        ].map { String(min($0, 2)) }
        add(
            step, state: state.joined(),
            result:
                "\(ruling?.breaches.first?.cause ?? (ruling?.isOpen == true ? "open" : "sound")) \(seen.exchange.reply?.status ?? 0)"
        )
    }
}
