import AttestProfile
import AttestScenario

/// A grant, and whose it is. It belongs to the room, game or address that its request names, or else to the install.
package struct Claim: Hashable {
    package let grant: Grant
    /// Nil for what a registration grants, which everyone in its room or game shares.
    package private(set) var actor: String?
    package private(set) var scope: Scope?
    package private(set) var address: String?

    /// The one that this step is granted, or would send.
    package init(_ grant: Grant, by step: Step) {
        self.grant = grant
        let kind = grant.source.scope
        address = grant.belongsToAddress ? step.listedAddresses.first?.address : nil
        actor = address != nil || kind.map { grant.source.effect == .claimSecret($0) } == true ? nil : step.actor
        scope = kind.flatMap { step.scope?.kind == $0 ? step.scope : grant.source.plainStep(by: "").scope }
    }

    /// Those that an accepted step is granted. What comes with an address serves its holder's other requests too.
    package static func all(grantedTo step: Step, on route: Route, _ profile: Profile) -> [Claim] {
        route.givenNames.compactMap(profile.grant).flatMap { grant in
            [Claim(grant, by: step)] + (grant.belongsToAddress ? [Claim(grant, by: Step(.setUp, step.actor))] : [])
        }
    }

    /// The one that a step sends where its route needs this grant. Nil if it sends none that set-up could fetch.
    init?(sentFor grant: Grant, in step: Step, _ profile: Profile) {
        switch step.changes.change(ofCredential: grant.name) {
        case .fromRefusal: return nil
        case .swapped(let name): self.init(profile.grant(named: name) ?? grant, by: step)
        case .grantedFor(let term):
            self.init(grant, by: step)
            scope = scope.map { Scope($0.kind, term) }
            address = address.map { _ in term }
        case .heldBy(let owner):
            self.init(grant, by: step)
            actor = actor.map { _ in owner }
        case nil, .again, .superseded, .revoked, .forged, .guessed, .text: self.init(grant, by: step)
        }
    }

    /// Whether it is that of the step's install, or is shared by the room or game that the step names.
    package func isHeld(by step: Step) -> Bool {
        actor.map { $0 == step.actor } ?? (scope != nil && scope == step.scope)
    }

    /// The valid request that gets it.
    var request: Step {
        guard let address else { return grant.source.plainStep(by: actor ?? SetUpPlanner.host, in: scope?.term) }
        return Step(grant.source.action, Self.holder(of: address), to: [Address(address)])
    }

    /// Who registers an address only so that there is a grant for it.
    static func holder(of address: String) -> String { "holder of " + address.filter { !"{}".contains($0) } }

    package static func == (left: Claim, right: Claim) -> Bool {
        left.grant.name == right.grant.name && left.actor == right.actor && left.scope == right.scope
            && left.address == right.address
    }

    package func hash(into hasher: inout Hasher) {
        hasher.combine(grant.name)
        hasher.combine(actor)
        hasher.combine(scope)
        hasher.combine(address)
    }
}
