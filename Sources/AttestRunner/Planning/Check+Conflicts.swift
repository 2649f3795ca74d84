import AttestProfile
import AttestScenario

// What a check takes for granted of addresses and roles, and another design may rule out.

extension Check {
    func conflict(with facts: Facts) -> Skip? {
        (sharedAddress(facts) ?? assignedAddress(facts.profile) ?? retakenRole(facts)).map { Skip(reason: $0) }
    }

    private var registrations: [Step] { steps.flattened.filter { $0.action == .register && !$0.isToBeRefused } }

    private func sharedAddress(_ facts: Facts) -> String? {
        let isChosen = facts.profile.assignsAddresses && !facts.profile.sends(.address, in: .register)
        guard facts.habits.hasOwnedAddresses || isChosen else { return nil }
        var owners: [Address: String] = [:]
        let isShared = registrations.contains { step in
            step.addresses.contains { owners.updateValue(step.actor, forKey: $0) ?? step.actor != step.actor }
        }
        return isShared ? "an address belongs to its first holder" : nil
    }

    private func assignedAddress(_ profile: Profile) -> String? {
        guard profile.assignsAddresses else { return nil }
        let held = Dictionary(grouping: registrations, by: \.actor).mapValues { Set($0.flatMap(\.addresses)) }
        if steps.contains(where: { $0.action == .unregister && held[$0.actor, default: []].count > 1 }) {
            return "the server chooses the addresses, and an install may have only one"
        }
        let isHeldForGrant = steps.contains { step in
            step.expectation?.delivery != nil && step.addresses.contains { held[Claim.holder(of: $0.address)] != nil }
        }
        return isHeldForGrant ? "there is no grant for an address that nobody holds" : nil
    }

    private func retakenRole(_ facts: Facts) -> String? {
        var taken = Set<[String?]>()
        let again = steps.flattened.first { step in
            step.action == .connect && !step.isToBeRefused && facts.habits.isSingleUse(facts.profile.route(of: step))
                && !taken.insert([step.values[.roomID], step.values[.role]]).inserted
        }
        return again.flatMap(facts.profile.route).map { "a room takes '\($0.name)' only once" }
    }
}
