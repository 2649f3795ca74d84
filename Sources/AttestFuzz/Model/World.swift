import AttestCoding
import AttestRunner
import AttestScenario

/// One state that a correct server could be in. What the protocol leaves open is kept as a doubt, not as a guess.
struct World: Hashable {
    struct Slot: Hashable {
        let scope: String?
        let address: String
    }

    struct Install: Hashable {
        let deviceID: Bytes?
        /// The stored counter is one of these.
        var counter: ClosedRange<UInt32> = 0...0
        /// The route that accepted the latest counter.
        var countingRoute: String?
        /// Whether it has enrolled again since that.
        var hasEnrolledAgain = false
        var target: PushTarget?
        /// Whether its deviceID has enrolled another key since, where it may have only one.
        var isReplaced = false
        /// False for an address that a 410 may have removed.
        var slots: [Slot: Bool] = [:]
    }

    struct Challenge: Hashable {
        let device: Bytes?
        let caller: String
        let issued: Int
        var isSpent = false
        var isDoubtful = false

        /// Giving a caller its own unspent challenge again is left open.
        func mayBeReissued(as new: Challenge) -> Bool {
            !isSpent && (device == nil ? caller == new.caller : device == new.device)
        }
    }

    struct NonceKey: Hashable {
        /// `request`, `room` or `mac`.
        let space: String
        let nonce: Bytes
    }

    /// One owner's use of a nonce.
    struct NonceUse: Hashable {
        let isCertain: Bool
        let timestamp: Int?
    }

    /// What has become of an (environment, token) since APNs answered 410.
    enum Silence {
        /// The sink holds the 410 back, so a registration now comes after its push was sent (D9).
        case held
        case pending, certain, unknown
    }

    var installs: [Bytes: Install] = [:]
    var challenges: [Bytes: Challenge] = [:]
    var nonces: [NonceKey: [Bytes: NonceUse]] = [:]
    var games: [Bytes: Bytes] = [:]
    var rooms: [Bytes: Bytes] = [:]
    var silences: [PushTarget: Silence] = [:]
    var grants = GrantBook()
    /// The keys that have signed or enrolled in a race.
    var racers = Set<Bytes>()

    /// P3, P4 and D4: who a publish must reach, and who it may.
    func recipients(of slots: [Slot]) -> (required: Set<PushTarget>, allowed: Set<PushTarget>, counted: Set<PushTarget>)
    {
        var (required, counted) = (Set<PushTarget>(), Set<PushTarget>())
        for install in installs.values {
            guard let target = install.target, case let held = slots.compactMap({ install.slots[$0] }), !held.isEmpty
            else { continue }
            counted.insert(target)
            if held.contains(true), silences[target] == nil { required.insert(target) }
        }
        return (required, counted.filter { silences[$0] != .certain }, counted)
    }

    /// The same for a relay, which may or may not heed what APNs said of a token.
    func recipients(named target: PushTarget?) -> (
        required: Set<PushTarget>, allowed: Set<PushTarget>, counted: Set<PushTarget>
    ) {
        let named = Set([target].compactMap { $0 })
        return (named.filter { silences[$0] == nil }, named, named)
    }

    /// A 410 must silence a token, and `BadDeviceToken` may.
    mutating func noteAnswer(to push: Push) {
        guard push.answer.error?.isAboutDevice == true, silences[push.target] == nil else { return }
        silences[push.target] = push.answer.status != 410 ? .unknown : push.isLate ? .held : .pending
    }

    /// Nobody waits for a push to a target that may be silenced, so its answer may come at any time.
    mutating func notePublish(to targets: Set<PushTarget>) {
        for target in targets where silences[target] == .held { silences[target] = .unknown }
    }

    /// Unspent challenges and silenced pairs need not survive a restart.
    mutating func restart() {
        for text in challenges.keys { challenges[text]?.isDoubtful = true }
        silences = silences.mapValues { _ in .unknown }
        grants.doubtAll()
    }

    /// The second that D4 allows has passed.
    mutating func settleSilences() { silences = silences.mapValues { $0 == .pending ? .certain : $0 } }

    /// A silenced pair may lose its addresses, whichever installs have it now or take it later.
    mutating func doubtSilencedAddresses() {
        for (keyID, install) in installs where install.target.flatMap({ silences[$0] }) != nil {
            installs[keyID]?.slots = install.slots.mapValues { _ in false }
        }
    }
}
