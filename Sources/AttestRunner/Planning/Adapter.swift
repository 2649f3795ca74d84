import AttestCoding
import AttestProfile
import AttestRules
import AttestScenario

/// Rewrites steps that were declared for the protocol, so that they ask the same of another design.
package struct Adapter {
    private let profile: Profile
    /// Who holds what, if every step that is not to be refused is accepted.
    private var holdings: [(actor: String, address: Address)] = []
    /// The terms of the token and the environment that each install registered last.
    private var targets: [String: [Field: String]] = [:]
    private var claimed = Set<Scope>()

    /// `rule` is that of the check. A probe has none.
    package static func adapt(_ steps: [Step], of rule: Rule? = nil, to profile: Profile) -> [Step] {
        // The other rules of pushes are about what is stored, and a relay stores nothing.
        let suitsRelay = [nil, .e1, .e2, .d1, .d2, .d3, .d5, .d6, .d7, .d8, .d10, .d11, .s4, .g1].contains(rule)
        var adapter = Adapter(profile: profile)
        let bound = steps.map(profile.binding)
        let adapted: [Step] = (Seating(of: bound, in: profile)?.seated ?? bound).map(adapter.leavingCounters).flatMap {
            step in
            let adapted = adapter.inAnyRoom(rule == .r3 || rule == .p2 ? adapter.withPlainSecret(step) : step)
            defer { adapter.note(step) }
            return profile.route(.publish)?.namesDevice == true && suitsRelay
                ? adapter.forRelay(adapted, inOneList: rule == .d5) : adapter.split(adapted)
        }
        guard let source = profile.ticket(for: .connect)?.source, source.action.isOwnRoute, source.has(.secret),
            let rule, [.r1, .r2, .r3, .r4].contains(rule) || (source.has(.mac) && [.r5, .r6, .r7].contains(rule))
        else { return adapted }
        return adapted.filter { $0.action != .close }.map { provingSecret(at: source, in: $0) }
    }

    /// Where a ticket opens the socket, a room's secret is proved to the route that grants the ticket.
    private static func provingSecret(at source: Route, in original: Step) -> Step {
        var step = original
        step.steps = step.steps.map { provingSecret(at: source, in: $0) }
        if step.action == .connect, !step.changes.has(framing: .noFirstMessage) {
            step.action = source.action
            step.values[.role] = nil
        }
        return step
    }

    /// The first counters may go to an enrolment, or to a signed request that fetches a grant for another.
    private func leavingCounters(_ original: Step) -> Step {
        guard
            profile.counterOfEnrolment > 0
                || profile.routes.contains(where: { $0.isSigned && $0.needs.contains(where: \.source.isSigned) })
        else { return original }
        var step = original
        step.steps = step.steps.map(leavingCounters)
        if let text = step.values[.counter], text.isDigits, let counter = Int(text), (1...200).contains(counter) {
            step.values[.counter] = String(counter + 8)
        }
        return step
    }

    private mutating func note(_ step: Step) {
        if step.action == .connect, let scope = step.scope { claimed.insert(scope) }
        guard !step.isToBeRefused else { return }
        switch step.action {
        case .register:
            holdings += step.addresses.map { (step.actor, $0) }
            targets[step.actor] = step.values.keeping(.token, .environment)
        case .unregister: holdings.removeAll { $0.actor == step.actor && step.addresses.contains($0.address) }
        case .registerRoom: if let scope = step.scope { claimed.insert(scope) }
        default: break
        }
    }

    private func holders(of addresses: [Address], in credID: String?) -> [String] {
        let named = addresses.map { Address($0.address, in: credID) }
        return Set(holdings.filter { named.contains($0.address) }.map(\.actor)).sorted()
    }

    /// Where a request sends its secret as it is, what a check does to a signature is done to that.
    private func withPlainSecret(_ original: Step) -> Step {
        let source = original.action == .connect ? profile.ticket(for: .connect)?.source : nil
        guard let route = source ?? profile.route(of: original), route.has(.secret), !route.has(.mac) else {
            return original
        }
        var step = original
        step.changes = step.changes.map { change in
            guard case .field(.mac, let edit) = change, change.verb == .omit || change.verb == .edit else {
                return change
            }
            // A MAC has 32 bytes, and a secret may have fewer, so these cuts count from its end.
            if case .edit(.cut(let kept)) = edit, kept >= 16 { return .field(.secret, .edit(.cut(kept - 32))) }
            return .field(.secret, edit)
        }
        return step
    }

    /// Another design may evict a twin, and may refuse to register a room twice.
    private func inAnyRoom(_ original: Step) -> Step {
        var step = original
        if step.action == .connect, !step.isToBeRefused, !profile.keeps(.verbatimRooms) {
            if step.values[.authorID] != Cast.returningAuthor { step.values[.authorID] = nil }
            step.values[.deviceID] = nil
        }
        guard step.action == .registerRoom, !profile.keeps(.registrations), step.scope.map(claimed.contains) == true
        else {
            return step
        }
        if step.expectation?.verdict == .control { step.values[.roomID] = "{control room}" }
        return step.expectation?.verdict == .setUp ? step.expecting(.either) : step
    }

    /// With one address to a request, a list becomes several requests. A defect is in a list's last entry.
    private func split(_ step: Step) -> [Step] {
        guard step.addresses.count > 1, profile.takesOneAddress(step.action) else { return [step] }
        var seen = Set<Address>()
        let addresses =
            step.isToBeRefused ? step.addresses.suffix(1) : step.addresses.filter { seen.insert($0).inserted }
        // Nobody has a grant for an address that nobody holds.
        let held = addresses.filter { !holders(of: [$0], in: step.values[.credID]).isEmpty }
        let needsHolder = profile.route(of: step)?.needs.contains(where: \.belongsToAddress) == true && !held.isEmpty
        return (needsHolder ? held : addresses).map { address in
            var part = step
            part.addresses = [address]
            let reached = holders(of: [address], in: step.values[.credID])
            part.expectation?.delivery?.installs.removeAll { !reached.contains($0) }
            return part
        }
    }

    /// A publish becomes one for each device, or with `inOneList` one for all, if the relay takes a list.
    private func forRelay(_ original: Step, inOneList: Bool) -> [Step] {
        var step = original
        switch step.action {
        case .register where step.isToBeRefused || step.expectation?.verdict == .control:
            step.action = .publish
            return [step]
        case .register: return []
        case .answerPush: return [naming(step.actor, in: step)]
        case .publish:
            let reached = holders(of: step.addresses, in: step.values[.credID])
            if reached.isEmpty { step.expectation?.delivery = nil }
            if inOneList, reached.count > 1, profile.usage(of: .publish)?.listsTokens == true {
                step.values[.token] = Cast.listedTokens
                step.addresses = reached.map { Address(token(of: $0)) }
                return [step]
            }
            return reached.isEmpty ? [step] : reached.map { naming($0, in: step) }
        default: return [step]
        }
    }

    private func token(of install: String) -> String { targets[install]?[.token] ?? "{\(install)}" }

    private func naming(_ install: String, in original: Step) -> Step {
        var step = original
        step.addresses = Array(step.addresses.prefix(1))
        step.values[.token] = token(of: install)
        step.values[.environment] = targets[install]?[.environment]
        return step
    }
}

extension Step {
    var isToBeRefused: Bool { expectation?.verdict.isAboutRefusal == true }
}
