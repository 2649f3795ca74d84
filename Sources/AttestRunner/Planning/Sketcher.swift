import AttestCoding
import AttestCrypto
import AttestMint
import AttestProfile
import AttestScenario

/// Finds whether two steps differ on the wire, without a server and without minting.
struct Sketcher {
    /// Any moment will do, so long as it is the same for both.
    private static let now = 1_800_000_000

    private let facts: Facts
    private let terms: Terms

    init(_ facts: Facts) {
        self.facts = facts
        terms = Terms(
            cast: Cast(seed: Seed(0), prefix: "ac"), facts: facts, ledger: Ledger(facts.profile), messageKey: "key")
    }

    func sendsAlike(_ step: Step, _ other: Step) -> Bool { sketch(step).map { $0 == sketch(other) } == true }

    /// The request with stand-ins for keys, proofs and captures.
    private func sketch(_ original: Step) -> Bytes? {
        var step = original
        if facts.ignores(.deviceID, in: facts.profile.route(of: step)) { step.values[.deviceID] = nil }
        guard let route = facts.profile.route(of: step), let url = facts.url(for: step.action),
            var inputs = try? terms.inputs(for: step, on: route, to: url, at: Self.now)
        else { return nil }
        func standIn(_ parts: String?...) -> Bytes {
            sha256(JSON.array(parts.map { $0.map(JSON.string) ?? .null }).compact)
        }
        inputs.runsCommands = false
        inputs.values["keyID"] = standIn(step.values[.keyID] ?? step.actor)
        inputs.values["publicKey"] = standIn(step.actor)
        for name in facts.profile.captured(before: route) {
            let isFetched = route.challenge?.template.capturedNames.contains(name) == true
            inputs.values[name] = standIn(name, isFetched ? step.values[.challenge] : step.actor).hex.bytes
        }
        // What a change makes of a grant shows only once there is one, so each is taken to make a difference.
        for grant in route.needs {
            let change = step.changes.change(ofCredential: grant.name)
            inputs.values[grant.name] = standIn(grant.name, step.actor, change?.description).hex.bytes
        }
        let changes = terms.changes(of: step, secret: inputs.values["secret"], device: nil, at: Self.now)
        let object = "\(changes.deviations) \(terms.app(of: step))"
        inputs.prove = { standIn($1.hex, step.actor, step.values[.counter], object) + Bytes(0...255) }
        let composer = Composer(facts.profile, route: route, inputs: inputs, changes: changes)
        guard let request = try? composer.request(), let announcement = try? composer.announcement() else { return nil }
        // A challenge is another one if it is fetched for another request.
        let told = route.challenge?.usage.names.compactMap { announcement[$0] } ?? []
        return request.bytes + (request.firstMessage ?? []) + told.joined()
    }
}
