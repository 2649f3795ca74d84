import AttestProfile
import AttestScenario

extension Route {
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
