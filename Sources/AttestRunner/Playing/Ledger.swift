import AttestCoding
import AttestMint
import AttestNet
import AttestProfile
import AttestScenario

/// What the actors of one play hold. They take it from the replies, as real ones would.
package final class Ledger {
    struct Install {
        var device: FakeDevice
        let app: (id: String, environment: AttestEnvironment)
        /// The term of the deviceID under which it enrolled.
        var deviceID: String
        /// Whether the server has accepted its enrolment. Without App Attest it shows only in what it registers.
        var isKnown = false
        /// The counter of the last request that was accepted under its key ID.
        var storedCounter: UInt32 = 0
        /// Where it last registered for pushes, and the terms that it gave for that.
        var target: PushTarget? { didSet { formerTarget = oldValue } }
        var targetTerms: [Field: String] = [:]
        private(set) var formerTarget: PushTarget?
        var addresses: [Address] = []
    }

    private let profile: Profile
    var installs: [String: Install] = [:]
    var sessions: [String: Session] = [:]
    var wallet = Wallet()
    /// Knows what has been set up so far.
    var planner: SetUpPlanner
    /// How many requests and messages have been made.
    var serial = 0
    /// The secret that the server last accepted for each game and room.
    private(set) var secrets: [Scope: Bytes] = [:]
    /// The IDs and secrets that the server chose, by the terms that stand for them.
    private(set) var assigned: [String: Bytes] = [:]
    /// The same for addresses.
    private(set) var assignedAddresses: [String: Bytes] = [:]
    /// The last reply of each outcome that each route gave at its usual path.
    private(set) var usualReplies: [String: [Outcome: HTTPResponse]] = [:]
    /// The secrets that the server acknowledged, and the tokens with the install of each.
    private var confidences: [(value: Bytes, owner: String?)] = []

    init(_ profile: Profile) {
        self.profile = profile
        planner = SetUpPlanner(profile)
    }

    func record(_ exchange: Exchange) {
        let step = exchange.sent.step
        let route = exchange.sent.route
        if exchange.sent.changes.detour == nil {
            usualReplies[route.name, default: [:]][exchange.outcome] = exchange.reply
        }
        if let jar = sessions[step.actor]?.cookies { sessions[step.actor]?.cookies = jar.adding(exchange.newCookies) }
        for (name, value) in exchange.grantedAnyway { wallet.keep(value, ofRefusal: name) }
        if exchange.isSuccess, !route.template.revoked.isEmpty { wallet.revoke(by: exchange.sent) }
        if !makesOtherScope(exchange.sent) { deposit(grantsOf: exchange, to: step) }
        if route === profile.route(of: step) { planner.note(step, succeeded: exchange.outcome == .accepted) }
        guard exchange.isSuccess else { return }
        if [.enrol, .setUp].contains(step.action) { sessions[step.actor]?.captures.merge(exchange.captures) { $1 } }
        if route.isSigned, let counter = installs[step.actor]?.device.counter {
            installs[step.actor]?.device.counter = max(counter, exchange.sent.counter)
            installs[step.keyOwner]?.storedCounter = exchange.sent.counter
        }
        recordEffect(of: exchange)
    }

    /// Where the server chooses the ID, a second registration makes another room or game, which no step names.
    private func makesOtherScope(_ sent: Sent) -> Bool {
        sent.step.scope.map { sent.route.effect == .claimSecret($0.kind) && assigned[$0.term] != nil } == true
    }

    private func deposit(grantsOf exchange: Exchange, to step: Step) {
        let granted = Claim.all(grantedTo: step, on: exchange.sent.route, profile).compactMap { claim in
            exchange.captures[claim.grant.name].map { (claim, $0) }
        }
        if !granted.isEmpty { wallet.deposit(Dictionary(granted) { first, _ in first }) }
    }

    /// A server may retire an install's earlier addresses, so from now on each of its terms stands for the newest.
    private func assign(_ address: Bytes, by exchange: Exchange) {
        let step = exchange.sent.step
        // A registration that names an address may ask for a share in it.
        if !exchange.sent.route.usage.uses(.address) {
            for other in installs.keys where other != step.actor {
                installs[other]?.addresses.removeAll(where: step.listedAddresses.contains)
            }
        }
        for held in installs[step.actor]?.addresses ?? [] {
            assignedAddresses[held.address] = address
            wallet.forgetGrants(ofAddress: held.address)
            deposit(grantsOf: exchange, to: Step(step.action, step.actor, to: [held]))
        }
    }

    private func recordEffect(of exchange: Exchange) {
        let step = exchange.sent.step
        switch exchange.sent.route.effect {
        case .enrol:
            installs[step.actor]?.isKnown = true
            if let term = step.values[.deviceID] { installs[step.actor]?.deviceID = term }
        case .hold:
            if !exchange.sent.route.isSigned { installs[step.actor]?.isKnown = true }
            installs[step.actor]?.target = exchange.target
            installs[step.actor]?.targetTerms = step.values.keeping(.token, .environment)
            installs[step.actor]?.addresses += step.listedAddresses
            if profile.assignsAddresses, let address = exchange.value(.address) { assign(address, by: exchange) }
            confidences.append((exchange.target.token.bytes, step.actor))
        case .release: installs[step.actor]?.addresses.removeAll(where: step.addresses.contains)
        case .claimSecret:
            if let scope = step.scope, !makesOtherScope(exchange.sent) {
                secrets[scope] = exchange.value(.secret) ?? []
                assigned[scope.term] = exchange.captures[scope.kind.field.rawValue]
                assigned[scope.secretTerm] = exchange.captures[Field.secret.rawValue]
            }
            confidences += ByteEncoding.allCases.map { ($0.encode(exchange.value(.secret) ?? []), nil) }
        case .publish, .join, nil: break
        }
    }

    /// The installs that hold any of the addresses that a publish names.
    func holders(reachedBy publish: Step) -> [String] {
        let named = publish.addresses.map { Address($0.address, in: publish.values[.credID]) }
        return installs.filter { $1.addresses.contains(where: named.contains) }.keys.sorted()
    }

    /// By anyone for a publish, and by its own install for a deletion.
    func isHeld(anyAddressOf step: Step) -> Bool {
        guard step.action != .publish else { return !holders(reachedBy: step).isEmpty }
        return installs[step.actor]?.addresses.contains(where: step.addresses.contains) == true
    }

    /// What a reply gives away (G5): a stored secret, or another install's token. Quoting the request is no leak.
    package func leak(in exchange: Exchange) -> String? {
        guard !confidences.isEmpty, exchange.captures[Field.secret.rawValue] == nil, let reply = exchange.reply else {
            return nil
        }
        let text = reply.body + reply.headers.fields.flatMap(\.value.bytes)
        let found = confidences.first { value, owner in
            owner != exchange.sent.step.actor && value.count >= 32 && text.find(value) != nil
                && exchange.sent.request.bytes.find(value) == nil
                && value != installs[exchange.sent.step.actor]?.target?.token.bytes
        }
        return found.map { $0.owner == nil ? "a stored secret" : "another install's device token" }
    }
}
