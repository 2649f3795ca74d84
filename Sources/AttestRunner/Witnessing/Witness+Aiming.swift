import AttestCoding
import AttestProfile
import AttestScenario

// Many of a check's requests would change nothing even if they were applied: they name an address that is held
// already, or one that nobody holds. Before such a request is sent, it is given an effect that can be seen.

extension Witness {
    /// A request that is meant to be refused, with the valid steps that must come before it.
    struct Aim {
        var setUp: [Step] = []
        var step: Step
    }

    private var scope: String? { sight.reachesAccounts ? nil : Self.game }

    /// `later` starts with the step itself.
    func aim(_ step: Step, before later: ArraySlice<Step>) -> Aim {
        var aim = Aim(step: step)
        aim.step.steps = step.steps.map { profile.route(of: $0)?.effect == .hold ? marked($0) : $0 }
        switch profile.route(of: step)?.effect {
        case .hold:
            aim.step = marked(step)
            // An earlier request would hide a server that skips a check on an install's first.
            guard step.action == .register || installs[step.actor]?.storedCounter != 0, sight.sees(.token),
                let setUp = keepingAddress(of: step.actor, before: later)
            else { break }
            aim = Aim(setUp: setUp, step: aim.step.retargeted(nextNumber(), in: profile))
        case .release:
            guard sight.sees(.deletion), let setUp = keepingAddress(of: step.actor, before: later) else { break }
            aim.setUp = setUp
            aim.step.addresses.insert(keptAddress(of: step.actor), at: 0)
        case .publish:
            guard sight.sees(.push), profile.has(.register), ledger.holders(reachedBy: step).isEmpty else { break }
            let marker = "{witness address \(nextNumber())}"
            // A server that cannot read the credID may take the publish for the account's.
            let scopes = step.values[.credID].map { [$0] + (sight.reachesAccounts ? [nil] : []) } ?? [nil]
            let sent = scopes.prefix(profile.takesOneAddress(.register) ? 1 : 2)
            let hold = Step(.register, Self.actor, to: sent.map { Address(marker, in: $0) })
            aim.setUp = [hold]
            aim.step.addresses.insert(Address(marker), at: 0)
        case .claimSecret: aim.step = inScopeOfItsOwn(step)
        case .enrol, .join, nil: break
        }
        // Where only one address is sent, the witness's takes the place of a sound one.
        if profile.takesOneAddress(step.action), aim.step.addresses.count > 1 {
            let isSound = step.addresses.allSatisfy(\.address.isPlainTerm)
            aim.step.addresses = isSound ? [aim.step.addresses[0]] : step.addresses
        }
        return aim
    }

    /// With an address that no other request names. It goes first, since a list's defect is in its last entry.
    private func marked(_ registration: Step) -> Step {
        guard sight.sees(.address), profile.has(.register) else { return registration }
        var step = registration
        step.addresses = [Address("{witness address \(nextNumber())}", in: scope)] + step.listedAddresses
        return step
    }

    private func keptAddress(of actor: String) -> Address { Address("{address kept by \(actor)}", in: scope) }

    /// The steps after which an install holds an address that the scenario never names. Nil if there are none.
    private func keepingAddress(of actor: String, before later: ArraySlice<Step>) -> [Step]? {
        guard let install = installs[actor] else { return nil }
        if install.addresses.contains(keptAddress(of: actor)) { return [] }
        var hold = Step(.register, actor, install.targetTerms, to: [keptAddress(of: actor)])
        guard profile.isSigned(.register) else { return [hold] }
        guard let counter = quietRequest(by: actor, before: later)?.values[.counter] else { return nil }
        hold.values[.counter] = counter
        return [hold]
    }

    /// A registration that is refused for anything but an earlier secret moves to a game or a room that is new.
    private func inScopeOfItsOwn(_ registration: Step) -> Step {
        let field: Field = registration.action == .registerGame ? .credID : .roomID
        let offersOwnSecret =
            registration.values[.secret] != nil || registration.changes.contains { $0.field == .secret }
        let contests = offersOwnSecret && registration.scope.flatMap { secrets[$0] } != nil
        guard !contests, registration.values[field]?.isPlainTerm == true else { return registration }
        var step = registration
        step.values[field] = "{witness scope \(nextNumber())}"
        return step
    }
}

extension Step {
    /// A registration with another token and environment than the usual ones, unless it names its own.
    func retargeted(_ number: Int, in profile: Profile) -> Step {
        var step = self
        let usage = profile.usage(of: action)
        for (field, term) in [(Field.token, "{witness token \(number)}"), (.environment, "sandbox")]
        where usage?.uses(field) == true && values[field] == nil {
            step.values[field] = term
        }
        return step
    }
}
