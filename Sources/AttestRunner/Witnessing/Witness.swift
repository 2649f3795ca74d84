import AttestCoding
import AttestMint
import AttestProfile
import AttestRules
import AttestScenario

/// A request that the server refused, and the rule under which it had to.
package struct Refusal {
    let exchange: Exchange
    let rule: Rule
    /// Whether it lost a race.
    let isRaced: Bool

    package init(_ exchange: Exchange, rule: Rule, isRaced: Bool) {
        self.exchange = exchange
        self.rule = rule
        self.isRaced = isRaced
    }

    var step: Step { exchange.sent.step }

    /// Whether it may spend neither its counter nor its nonce (S8).
    var isForgery: Bool {
        [.s1, .s2, .s5].contains(rule)
            || step.changes.contains { $0 == .otherKey || $0 == .omit(.assertion) || $0.verb == .signedOver }
    }
}

/// A valid step that goes wrong if a refused request was applied.
struct Look {
    let trace: Trace
    /// Its expectation is what a sound server does.
    let step: Step
    /// What it shows if it goes wrong, as the end of a sentence.
    let sign: String
}

/// Follows a play, and knows how to see whether a refused request was applied all the same.
///
/// It only plans steps, which the `Inspector` plays.
final class Witness {
    /// The witness's own install, and its game. They leave the scenario's counters and addresses alone.
    static let actor = "witness"
    static let game = "{witness game}"

    let facts: Facts
    let ledger: Ledger
    let sight: Sight
    /// For each install, the highest counter that the server may have stored.
    private var ceilings: [String: UInt32] = [:]
    /// The highest that was sent, a forger's too.
    private(set) var highest: [String: UInt32] = [:]
    /// The refused requests whose marks no witness may show.
    var marked: [Refusal] = []
    /// The refusals of callers who proved nothing. None may hold what its route is there to give.
    private(set) var strangers: [Refusal] = []
    /// The marks of the requests that were accepted, or were not meant to be refused.
    private(set) var acceptedMarks = Set<String>()
    /// Refusals that named a game or a room which had no secret.
    private(set) var unclaimed: [Refusal] = []
    /// Once the sink gives errors, a token may be silenced, and who holds an address says nothing of who is reached.
    private(set) var hasPushErrors = false
    private var serial = 0

    /// The play so far without its refused requests. A look that goes wrong after these too shows nothing.
    private(set) var withoutRefusals: [Step] = []
    /// Whether any refusal's effect has been looked for.
    var hasLooked = false
    /// Whether it has given a refusal the time to take effect.
    var hasWaited = false
    /// What it should have looked for, and could not.
    var unseen = Set<Trace>()

    init(of player: Player, sight: Sight) {
        facts = player.testbed.facts
        ledger = player.ledger
        self.sight = sight
    }

    var profile: Profile { facts.profile }
    /// Those that the server has acknowledged.
    var installs: [String: Ledger.Install] { ledger.installs.filter(\.value.isKnown) }
    var secrets: [Scope: Bytes] { ledger.secrets }

    func nextNumber() -> Int {
        serial += 1
        return serial
    }

    /// Notes a trace that cannot be seen.
    func sees(_ trace: Trace) -> Bool {
        if !sight.sees(trace) { unseen.insert(trace) }
        return sight.sees(trace)
    }

    /// Is told of every step that is played, with its exchanges and those of them that had to be refused.
    func observe(_ step: Step, _ exchanges: [Exchange] = [], refusals: [Refusal] = []) {
        hasPushErrors = hasPushErrors || step.action == .answerPush
        let accepted = exchanges.filter { $0.outcome == .accepted }
        if step.action == .together {
            withoutRefusals += accepted.map(\.sent.step)
        } else if accepted.count == exchanges.count {
            withoutRefusals.append(step)
        }
        for exchange in exchanges where exchange.sent.route.isSigned {
            let owner = exchange.sent.step.keyOwner
            guard ledger.installs[owner]?.isKnown == true else { continue }
            highest[owner] = max(highest[owner] ?? 0, exchange.sent.counter)
            if !refusals.contains(where: { $0.exchange === exchange && $0.isForgery }) {
                ceilings[owner] = max(ceilings[owner] ?? 0, exchange.sent.counter)
            }
        }
        for exchange in exchanges where exchange.sent.route.template.witness != nil {
            if !refusals.contains(where: { $0.exchange === exchange }) { acceptedMarks.insert(exchange.sent.mark) }
        }
        strangers += refusals.filter { [.s1, .s2, .k1, .k3, .m1, .p2, .r2, .r3].contains($0.rule) }
        unclaimed += refusals.filter { refusal in
            guard let scope = refusal.step.scope, !refusal.step.action.isOwnRoute else { return false }
            return secrets[scope] == nil && profile.sends(.secret, in: scope.kind.registration)
        }
    }

    /// A valid request that leaves an install's token and environment as they are. Nil if a later step names a
    /// counter that it would spend.
    func quietRequest(by actor: String, before later: ArraySlice<Step>) -> Step? {
        let counter = nextCounter(of: actor)
        guard installs[actor] != nil, counter <= UInt32.max else { return nil }
        return isSpare(counter, of: actor, before: later) ? request(by: actor, counter: counter) : nil
    }

    /// The lowest that a sound server is sure to take.
    func nextCounter(of actor: String) -> Int { Int(max(ceilings[actor] ?? 0, profile.counterOfEnrolment)) + 1 }

    /// Whether no later step names this counter, or a lower one.
    func isSpare(_ counter: Int, of actor: String, before later: ArraySlice<Step>) -> Bool {
        let named = Array(later).flattened.filter { $0.keyOwner == actor }.compactMap { $0.values[.counter] }
        return !named.contains { $0.isDigits && Int($0) ?? 0 <= counter }
    }

    func request(by actor: String, counter: Int) -> Step {
        var step = profile.plainRequest(by: actor)
        if profile.route(of: step)?.effect == .hold { step.values = installs[actor]?.targetTerms ?? [:] }
        step.values[.counter] = String(counter)
        return step
    }
}

extension Ledger {
    /// What must be played before a step that the witness adds. Of the scenario's own actors it enrols none.
    func setUp(forWitness step: Step) -> [Step] {
        planner.setUp(for: step) { prerequisite in
            switch prerequisite {
            case .enrolment(let actor): actor == Witness.actor || Listeners.names.contains(actor)
            case .secret(let scope): scope.term == Witness.game || step.action.isOwnRoute
            case .grant: true
            case .opener: false
            }
        }
    }
}

extension Step {
    /// The install whose key ID it sends.
    var keyOwner: String { values[.keyID] ?? actor }
}

extension String {
    /// Whether a term is one fresh name, and so a well-formed identifier that no other play has.
    package var isPlainTerm: Bool { hasPrefix("{") && firstIndex(of: "}") == indices.last && !contains("*") }
}
