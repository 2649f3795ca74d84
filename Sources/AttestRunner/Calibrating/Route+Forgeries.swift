import AttestProfile
import AttestScenario

extension Route {
    /// For each of its guards, what gets through only if the guard is not looked at.
    package var bluntForgeries: [Change] {
        guards.flatMap { kind -> [Change] in
            switch kind {
            case .attestation: [.mint(.otherRoot), .on(.forgedLeaf), .mint(.wrongNonce)]
            case .assertion: [.unsigned, .otherKey, .set(.counter, "+0")]
            case .challenge: [.edit(.challenge, .other)]
            case .mac where !has(.secret): [.macKey("{other key}")]
            case .mac, .secret: [.set(.secret, "{other secret}")]
            case .timestamp: [.set(.timestamp, "{stale}")]
            case .nonce: []
            case .credential(let name): [Forgery.missing, .neverIssued].map { .credential(name, .forged($0)) }
            }
        }
    }

    /// One way or a few to fail each of its guards, after a valid request.
    package var forgeries: [Change] {
        let otherSecret = Change.set(.secret, "{other secret}")
        let isClaim = scope.map { effect == .claimSecret($0) } == true && usage.uses(.secret)
        return (isClaim ? [otherSecret] : [])
            + guards.flatMap { kind -> [Change] in
                switch kind {
                case .attestation: [.mint(.otherRoot), .mint(.wrongNonce), .otherApp]
                case .assertion: [.set(.counter, "+0"), .otherKey, .omit(.assertion)]
                case .challenge: [.edit(.challenge, .other)]
                case .mac: [.edit(.mac, .flip(0))]
                case .secret: [otherSecret]
                case .timestamp: [.set(.timestamp, "{stale}")]
                case .nonce: []
                case .credential(let name): [.credential(name, .forged(.changedEnd))]
                }
            }
    }
}
