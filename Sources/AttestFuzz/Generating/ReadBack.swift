import AttestCoding
import AttestRunner
import AttestScenario

/// Adds valid steps that show what the server has made of the earlier ones. The model knows what each must come to, so
/// nothing here needs to know which of the earlier steps were accepted.
struct ReadBack: ScriptWriter {
    let script: Script

    func everything() {
        let done = script.steps.flattened
        speakInRooms(after: done)
        readAddresses(after: done)
        useSecrets(after: done)
        useKeys(after: done)
        replaySpent()
        useUnspentNonce()
    }

    private func some<Item: Hashable>(_ limit: Int, of items: [Item]) -> [Item] {
        Array(dice.shuffled(items.uniqued).prefix(limit))
    }

    /// One publish to addresses that share a scope.
    func look(at addresses: [Address]) {
        guard let first = addresses.first, abilities.actions.contains(.publish), profile.has(.register) else { return }
        let limit = profile.keeps(.addresses) ? 100 : 8
        var publish = Step(.publish, vocabulary.installs[0], to: addresses.prefix(limit).map { Address($0.address) })
        publish.values[.credID] = first.credID
        setUp.add(publish)
    }

    func look(after step: Step) {
        guard !step.addresses.isEmpty else { return }
        look(at: [step.addresses[dice.edge(ofListOf: step.addresses.count)]])
    }

    /// A publish reaches an install once, however many of its addresses it names. So an address that should be held
    /// is tried alone, and those that should not be are tried together.
    private func readAddresses(after done: [Step]) {
        let changes = done.filter { ($0.action == .register || $0.action == .unregister) && !$0.addresses.isEmpty }
        guard !changes.isEmpty else { return }
        var held: [String: Set<Address>] = [:]
        var edges: [Address] = []
        for step in changes {
            if step.action == .register {
                held[step.actor, default: []].formUnion(step.addresses)
            } else {
                held[step.actor]?.subtract(step.addresses)
            }
            edges += step.addresses.count <= 3 ? step.addresses : [step.addresses[step.addresses.count - 1]]
            edges += (0..<2).map { _ in step.addresses[dice.edge(ofListOf: step.addresses.count)] }
        }
        func isHeld(_ address: Address) -> Bool { held.values.contains { $0.contains(address) } }
        for address in some(6, of: edges.filter(isHeld)) { look(at: [address]) }

        let named = changes.flatMap(\.addresses).map(\.address).filter { $0.isPlainTerm }
        let games: [String?] = abilities.areas.contains(.games) ? vocabulary.games : []
        for scope in games + (profile.hasAccountScope ? [nil] : []) {
            look(at: (vocabulary.addresses + named).uniqued.map { Address($0, in: scope) }.filter { !isHeld($0) })
        }
        // A cache may still hold the answer to an earlier publish.
        for earlier in some(1, of: done.filter { $0.action == .publish && $0.changes.isEmpty }) {
            setUp.add(Step(.publish, earlier.actor, earlier.values.keeping(.credID), to: earlier.addresses))
        }
    }

    /// Each secret that was offered for a game or a room is tried, whether it won, lost or was refused.
    private func useSecrets(after done: [Step]) {
        let claims = done.filter { $0.action == .registerRoom || $0.action == .registerGame }
        for scope in some(2, of: claims.compactMap(\.scope)) {
            let offered = claims.filter { $0.scope == scope }.map { $0.values[.secret] }
            useSecrets(of: scope, offered: offered, claimShare: 30)
        }
    }

    /// Nil stands for the scope's own secret. `claimShare` is how often the scope is first claimed once more.
    func useSecrets(of scope: Scope, offered: [String?], claimShare: Int) {
        let install = vocabulary.installs[0]
        let name: [Field: String] = [scope.kind.field: scope.term]
        let use =
            scope.kind == .room
            ? Step(.connect, "latecomer", name) : Step(.publish, install, name, to: [Address("{unheld 0}")])
        var offered = offered
        if dice.chance(claimShare) {
            let secret = dice.pick([nil, "{other secret}", "{other secret}"])
            var again = Step(scope.kind.registration, scope.kind == .room ? SetUpPlanner.host : install, name)
            again.values[.secret] = secret
            setUp.add(again)
            if scope.kind == .game, dice.chance(50) { mutator.replay(script.steps.count - 1) }
            offered.append(secret)
        }
        for secret in some(3, of: offered) {
            setUp.add(secret.map { use.applying([.set(.secret, $0)]) } ?? use)
        }
    }

    /// Each key is tried, whether its enrolment was accepted or not, and so is a counter that it has used.
    private func useKeys(after done: [Step]) {
        guard abilities.actions.contains(.request) else { return }
        let enrolments = done.filter { $0.action == .enrol }
        for actor in some(swarm.uses(.enrol) ? 4 : 1, of: enrolments.map(\.actor)) {
            if dice.chance(50) {
                script.steps.append(Step(.request, actor, [.counter: dice.pick(["+0", "+0", "-1", "1"])]))
            }
            setUp.add(Step(.request, actor))
        }
        // Installs that share a device, or have devices that are nearly the same, are the likeliest to be confused.
        let pair = some(2, of: enrolments.filter(\.changes.isEmpty).map(\.actor))
        guard pair.count == 2, dice.chance(vocabulary.deviceIDs.isEmpty ? 10 : 60) else { return }
        script.steps.append(Step(.request, pair[0], [.keyID: pair[1]]))
    }

    private func replaySpent() {
        for _ in 0..<dice.pick([0, 1, 1, 2]) {
            if dice.chance(40) { _ = mutator.replayEarlier() } else { mutator.reuseFreshValue() }
        }
    }

    /// A forgery must leave its nonce to the true request.
    private func useUnspentNonce() {
        let forgeries = script.steps.indices.filter { index in
            let step = script.steps[index]
            return step.forgesProof(on: profile) && profile.route(of: step)?.has(.nonce) == true
        }
        for index in some(2, of: forgeries) { mutator.reuseFreshValue(of: index) }
    }

    private func speakInRooms(after done: [Step]) {
        let sockets = done.filter { $0.action == .connect }.map(\.actor).uniqued
        guard sockets.count > 1 else { return }
        for socket in sockets { script.steps.append(Step(.send, socket, [.text: "{last word of \(socket)}"])) }
    }
}
