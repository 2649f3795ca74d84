import AttestCoding
import AttestProfile
import AttestScenario
import AttestSystem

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
    /// How long ago it was revoked, if it was.
    package let secondsRevoked: Double?
}

/// What the server has granted in one play.
struct Wallet {
    private struct Purse {
        var latest: Bytes
        var unused: [Bytes] = []
        /// The last two that were sent, the older first.
        var sent: [Bytes] = []
        var revoked: Bytes?
    }

    private var purses: [Claim: Purse] = [:]
    private var fromRefusals: [String: Bytes] = [:]
    /// For each value, all that its reply granted.
    private var companions: [Bytes: [Claim: Bytes]] = [:]
    private var revocations: [Bytes: Deadline] = [:]
    /// The credentials, which no report may show.
    private(set) var secrets: [Bytes] = []

    /// Takes what one reply has granted.
    mutating func deposit(_ granted: [Claim: Bytes]) {
        for (claim, value) in granted {
            purses[claim, default: Purse(latest: value)].latest = value
            if claim.grant.isOnce { purses[claim]?.unused.append(value) }
            if claim.grant.isCredential { secrets.append(value) }
            companions[value] = granted
            revocations[value] = nil
        }
    }

    /// For an address's term that now stands for another address, which the earlier grants do not open.
    mutating func forgetGrants(ofAddress term: String) { purses = purses.filter { $0.key.address != term } }

    /// Notes what a logout has ended: the grants that it sent and those that came with them, or else the latest.
    mutating func revoke(by logout: Sent) {
        func isEnded(_ claim: Claim) -> Bool {
            claim.isHeld(by: logout.step) && logout.route.template.revoked.contains(claim.grant.name)
        }
        guard logout.step.changes.allSatisfy({ !$0.isAboutCredential }) else { return }
        let sent = logout.grants.flatMap { companions[$0.value] ?? [:] }.filter { isEnded($0.key) }
        for (claim, value) in sent.isEmpty ? purses.filter({ isEnded($0.key) }).map({ ($0, $1.latest) }) : sent {
            purses[claim]?.revoked = value
            revocations[value] = Deadline(in: 0)
        }
    }

    func latest(_ claim: Claim) -> Bytes? { purses[claim]?.latest }

    func isRevoked(_ claim: Claim) -> Bool { latest(claim).flatMap { revocations[$0] } != nil }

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
                displaced: isUsual ? nil : usual, isUsual: isUsual,
                secondsRevoked: value.flatMap { revocations[$0]?.elapsed })
        }
        guard let claim = Claim(sentFor: grant, in: step, profile) else {
            return presenting(fromRefusals[grant.name], from: .refusal)
        }
        let sent = purses[claim]?.sent ?? []
        let earlier: Bytes? =
            switch step.changes.change(ofCredential: grant.name) {
            case .again: sent.last
            case .superseded: sent.dropLast().last
            case .revoked: purses[claim]?.revoked
            default: nil
            }
        let value = earlier ?? purses[claim]?.unused.popLast() ?? purses[claim]?.latest
        if earlier == nil, let value { purses[claim]?.sent = sent.suffix(1) + [value] }
        return presenting(value ?? shared[claim.grant.name], from: .granted(claim))
    }
}
