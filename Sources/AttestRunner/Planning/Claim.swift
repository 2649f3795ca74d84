import AttestProfile
import AttestScenario

/// A grant, and whose it is. It belongs to the room or game that its request names, and otherwise to the install.
package struct Claim: Hashable {
    package let grant: Grant
    /// Nil for what a registration grants, which everyone in its room or game shares.
    private let actor: String?
    package private(set) var scope: Scope?

    /// The one that this step is granted, or would send.
    package init(_ grant: Grant, by step: Step) {
        self.grant = grant
        let kind = grant.source.scope
        actor = kind.map { grant.source.effect == .claimSecret($0) } == true ? nil : step.actor
        scope = kind.flatMap { step.scope?.kind == $0 ? step.scope : grant.source.plainStep(by: "").scope }
    }

    /// The one that a step sends where its route needs this grant. Nil if it sends none that set-up could fetch.
    init?(sentFor grant: Grant, in step: Step, _ profile: Profile) {
        switch step.changes.change(ofCredential: grant.name) {
        case .fromRefusal: return nil
        case .swapped(let name): self.init(profile.grant(named: name) ?? grant, by: step)
        case .grantedFor(let term):
            self.init(grant, by: step)
            scope = scope.map { Scope($0.kind, term) }
        case nil, .again, .forged, .text: self.init(grant, by: step)
        }
    }

    /// The valid request that gets it.
    var request: Step { grant.source.plainStep(by: actor ?? SetUpPlanner.host, in: scope?.term) }

    package static func == (left: Claim, right: Claim) -> Bool {
        left.grant.name == right.grant.name && left.actor == right.actor && left.scope == right.scope
    }

    package func hash(into hasher: inout Hasher) {
        hasher.combine(grant.name)
        hasher.combine(actor)
        hasher.combine(scope)
    }
}
