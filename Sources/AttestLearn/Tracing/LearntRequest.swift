import AttestCoding
import AttestProfile
import AttestScenario

/// One request of the profile that is being written. `Flow` fills it in.
final class LearntRequest {
    enum Role: String {
        case challenge, requestChallenge, enrol, connect, route
    }

    let role: Role
    /// The request that it is written from.
    let sample: Sighting
    /// All that the capture has of it.
    let sightings: [Sighting]
    var name: String
    var findings: [Field: Search.Finding] = [:]
    /// For a `requestChallenge`: the request that the sample was fetched for.
    var announced: Sighting?
    /// What it calls each gift that it sends or signs.
    var giftNames: [Gift.Source: String] = [:]
    var captures: [String: Expression] = [:]
    var grants: [String: Expression] = [:]
    var isOnce = false
    /// Why it is commented out.
    var omission: String?
    /// What could not be proved of it.
    var doubts: [String] = []

    init(_ role: Role, sample: Sighting, among sightings: [Sighting]) {
        self.role = role
        self.sample = sample
        self.sightings = sightings
        name = role.rawValue
    }

    func formula(for kind: Field) -> Formula? { if case .proved(let all) = findings[kind] { all.first } else { nil } }

    /// The names in its formulas.
    var signedPlaces: [String] { [Field.attestation, .assertion].flatMap { formula(for: $0)?.expression.names ?? [] } }

    var signedGifts: [Gift] { signedPlaces.compactMap(sample.gift) }

    /// The gifts that it sends, cookies too.
    var uses: [Use] { sample.uses.values.sorted { $0.part.place < $1.part.place } }
}
