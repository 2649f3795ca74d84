import AttestProfile
import AttestScenario

extension Route {
    /// For each of its guards, what gets through after a valid request only if the guard is hardly looked at.
    package var forgeries: [Change] {
        let otherSecret = Change.set(.secret, "{other secret}")
        let isClaim = scope.map { effect == .claimSecret($0) } == true && usage.uses(.secret)
        return (isClaim ? [otherSecret] : [])
            + guards.flatMap { kind -> [Change] in
                switch kind {
                case .attestation: [.mint(.otherRoot), .on(.forgedLeaf), .part(.clientDataHash, .other), .otherApp]
                case .assertion: (isSigned ? [.set(.counter, "+0")] : []) + [.otherKey, .omit(.assertion)]
                case .challenge: [.edit(.challenge, .other)]
                case .mac: has(.secret) ? [] : [.macKey("{other key}")]
                case .secret: [otherSecret]
                case .timestamp: [.set(.timestamp, "{stale}")]
                case .nonce: []
                case .credential(let name): [Forgery.neverIssued, .missing].map { .credential(name, .forged($0)) }
                }
            }
    }
}
