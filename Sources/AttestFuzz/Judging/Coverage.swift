import AttestMint
import AttestScenario

/// The combinations of model state, operation and reply that a play reached. There are finitely many.
struct Coverage {
    struct Feature: Hashable {
        let action: Action
        var deviation: String?
        /// A few small counts, as one number.
        var state = 0
        var cause = ""
        var status = 0
    }

    private(set) var features: [Feature] = []
    /// Set once a step's result could depend on the play's salt or timing. Nothing later counts, so that one seed
    /// always grows the same corpus.
    private var isClosed = false

    /// The same without the states and deviations: each operation with each kind of reply.
    var outline: Set<Feature> { Set(features.map { Feature(action: $0.action, cause: $0.cause, status: $0.status) }) }

    mutating func add(_ step: Step, state: Int, cause: String = "", status: Int = 0) {
        guard !isClosed else { return }
        isClosed =
            step.action == .together || step.values[.timestamp]?.hasPrefix("{now") == true
            || step.changes.contains { $0.verb == .spelling || $0.edit != nil }
        let (cause, status) = isClosed ? ("", 0) : (cause, status)
        features.append(Feature(action: step.action, state: isClosed ? -1 : state, cause: cause, status: status))
        for deviation in step.changes {
            features.append(Feature(action: step.action, deviation: deviation.name, cause: cause, status: status))
        }
    }

    mutating func add(_ step: Step, _ seen: SeenRequest, ruling: Ruling?, before world: World) {
        guard !isClosed else { return }
        let install = world.installs.isEmpty ? nil : seen[.keyID].flatMap { world.installs[$0] }
        let counts = [
            world.installs.count, world.games.count + world.rooms.count, install?.slots.count ?? 0,
            seen.exchange.recipients ?? 0,
        ]
        add(
            step, state: counts.reduce(0) { $0 * 3 + min(max($1, 0), 2) },
            cause: ruling?.breaches.first?.cause ?? (ruling?.isOpen == true ? "open" : "sound"),
            status: seen.exchange.reply?.status ?? 0)
    }
}
