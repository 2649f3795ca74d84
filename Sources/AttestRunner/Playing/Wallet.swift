import AttestCoding
import AttestProfile
import AttestScenario

/// A granted value as one request used it, before any forgery.
package struct Presented {
    package enum Origin {
        case granted(Claim)
        case refusal
        /// Nothing was granted, so the player made something up.
        case nowhere
    }

    /// The grant in whose place it was sent.
    package let grant: Grant
    package let value: Bytes
    package let origin: Origin
    /// What the step would have sent without its changes, if that is another value.
    let displaced: Bytes?
    /// Whether it is that very value.
    package let isUsual: Bool
}

/// What the server has granted in one play.
struct Wallet {
    private struct Purse {
        var latest: Bytes
        var unused: [Bytes] = []
        var lastSent: Bytes?
    }

    private var purses: [Claim: Purse] = [:]
    private var fromRefusals: [String: Bytes] = [:]
    /// The credentials, which no report may show.
    private(set) var secrets: [Bytes] = []

    mutating func deposit(_ value: Bytes, as claim: Claim) {
        purses[claim, default: Purse(latest: value)].latest = value
        if claim.grant.isOnce { purses[claim]?.unused.append(value) }
        if claim.grant.isCredential { secrets.append(value) }
    }

    mutating func keep(_ value: Bytes, ofRefusal name: String) {
        fromRefusals[name] = value
        secrets.append(value)
    }

    func hasUnused(_ claim: Claim) -> Bool { purses[claim]?.unused.isEmpty == false }

    /// What a step sends for a grant. `shared` is what the run's set-up gave, and `madeUp` stands in for nothing.
    mutating func present(
        _ grant: Grant, in step: Step, _ profile: Profile, shared: [String: Bytes], madeUp: @autoclosure () -> Bytes
    ) -> Presented {
        let usual = purses[Claim(grant, by: step)]?.latest ?? shared[grant.name]
        func presenting(_ value: Bytes?, from origin: Presented.Origin) -> Presented {
            let isUsual = value != nil && value == usual
            return Presented(
                grant: grant, value: value ?? madeUp(), origin: value == nil ? .nowhere : origin,
                displaced: isUsual ? nil : usual, isUsual: isUsual)
        }
        guard let claim = Claim(sentFor: grant, in: step, profile) else {
            return presenting(fromRefusals[grant.name], from: .refusal)
        }
        let earlier = step.changes.change(ofCredential: grant.name) == .again ? purses[claim]?.lastSent : nil
        let value = earlier ?? purses[claim]?.unused.popLast() ?? purses[claim]?.latest
        purses[claim]?.lastSent = value
        return presenting(value ?? shared[claim.grant.name], from: .granted(claim))
    }
}
