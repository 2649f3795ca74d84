import AttestCoding
import AttestMint
import AttestProfile
import AttestRules
import AttestScenario

/// A request that the server refused, and the rule under which it had to.
package struct Refusal {
    package let exchange: Exchange
    package let rule: Rule
    /// Whether it lost a race.
    package let isRaced: Bool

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
package struct Look {
    package let trace: Trace
    /// Its expectation is what a sound server does.
    package let step: Step
    /// What it shows if it goes wrong, as the end of a sentence.
    package let sign: String
}

/// Follows a play, and knows how to see whether a refused request was applied all the same.
///
/// It only plans steps. A check's judge holds them to their expectations, and the fuzzer's model to the rules.
package final class Witness {
    /// What the server has acknowledged of an install.
    struct Install {
        /// The term under which it enrolled.
        let deviceID: String
        var counter: UInt32 = 0
        /// The highest counter that the server may have stored.
        var ceiling: UInt32 = 0
        /// The highest that was sent, a forger's too.
        var highest: UInt32 = 0
        var addresses: [Address] = []
        /// The terms of the token and the environment that it registered last.
        var target: [Field: String] = [:]
    }

    /// The witness's own install, and its game. They leave the scenario's counters and addresses alone.
    static let actor = "witness"
    static let game = "{witness game}"
    /// Its sockets.
    static let listeners = ["witness 1", "witness 2"]
    static let actors = [actor] + listeners

    let stage: Stage
    let sight: Sight
    private(set) var installs: [String: Install] = [:]
    private(set) var secrets: [Scope: Bytes] = [:]
    /// The refused requests whose marks no witness may show.
    var marked: [Refusal] = []
    /// The marks of the requests that were accepted, or were not meant to be refused.
    private(set) var acceptedMarks = Set<String>()
    /// Refusals that named a game or a room which had no secret.
    private(set) var unclaimed: [Refusal] = []
    /// Once the sink gives errors, a token may be silenced, and who holds an address says nothing of who is reached.
    private(set) var hasPushErrors = false
    private var serial = 0

    /// The play so far without its refused requests. A look that goes wrong after these too shows nothing.
    package private(set) var withoutRefusals: [Step] = []
    /// What it should have looked for, and could not.
    package var unseen = Set<Trace>()

    package init(_ stage: Stage, sight: Sight) {
        self.stage = stage
        self.sight = sight
    }

    var profile: Profile { stage.config.profile }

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
    package func observe(_ step: Step, _ exchanges: [Exchange] = [], refusals: [Refusal] = []) {
        hasPushErrors = hasPushErrors || step.action == .answerPush
        let accepted = exchanges.filter { $0.outcome == .accepted }
        if step.action == .together {
            withoutRefusals += accepted.map(\.sent.step)
        } else if accepted.count == exchanges.count {
            withoutRefusals.append(step)
        }
        for exchange in exchanges where exchange.sent.route.isSigned {
            let owner = exchange.sent.step.keyOwner
            guard var install = installs[owner] else { continue }
            install.highest = max(install.highest, exchange.sent.counter)
            if !refusals.contains(where: { $0.exchange === exchange && $0.isForgery }) {
                install.ceiling = max(install.ceiling, exchange.sent.counter)
            }
            installs[owner] = install
        }
        accepted.forEach(remember)
        for exchange in exchanges where exchange.sent.route.template.witness != nil {
            if !refusals.contains(where: { $0.exchange === exchange }) { acceptedMarks.insert(exchange.sent.mark) }
        }
        unclaimed += refusals.filter { refusal in
            guard let scope = refusal.step.scope, !refusal.step.action.isOwnRoute else { return false }
            return secrets[scope] == nil && profile.sends(.secret, in: scope.kind.registration)
        }
    }

    private func remember(_ exchange: Exchange) {
        let step = exchange.sent.step
        let route = exchange.sent.route
        // Without App Attest an install shows only in what it registers.
        if route.effect == .enrol || (route.effect == .hold && !route.isSigned), installs[step.actor] == nil {
            installs[step.actor] = Install(deviceID: step.values[.deviceID] ?? "{\(step.actor)}")
        }
        if route.isSigned { installs[step.keyOwner]?.counter = exchange.sent.counter }
        switch route.effect {
        case .hold:
            installs[step.actor]?.addresses += step.listedAddresses
            installs[step.actor]?.target = step.values.keeping(.token, .environment)
        case .release: installs[step.actor]?.addresses.removeAll(where: step.addresses.contains)
        case .claimSecret:
            if let scope = step.scope { secrets[scope] = exchange.value(.secret) ?? [] }
        default: break
        }
    }

    /// The installs that hold any of the addresses that a publish names.
    func holders(reachedBy publish: Step) -> [String] {
        let named = publish.addresses.map { Address($0.address, in: publish.values[.credID]) }
        return installs.filter { $1.addresses.contains(where: named.contains) }.keys.sorted()
    }

    /// A valid request that leaves an install's token and environment as they are. Nil if a later step names a
    /// counter that it would spend.
    func quietRequest(by actor: String, before later: ArraySlice<Step>) -> Step? {
        guard let install = installs[actor], case let counter = Int(install.ceiling) + 1, counter <= UInt32.max else {
            return nil
        }
        return isSpare(counter, of: actor, before: later) ? request(by: actor, counter: counter) : nil
    }

    /// Whether no later step names this counter, or a lower one.
    func isSpare(_ counter: Int, of actor: String, before later: ArraySlice<Step>) -> Bool {
        let named = Array(later).flattened.filter { $0.keyOwner == actor }.compactMap { $0.values[.counter] }
        return !named.contains { $0.isDigits && Int($0) ?? 0 <= counter }
    }

    func request(by actor: String, counter: Int) -> Step {
        var step = stage.plainRequest(by: actor)
        if profile.route(step.action)?.effect == .hold { step.values = installs[actor]?.target ?? [:] }
        step.values[.counter] = String(counter)
        return step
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
