import AttestProfile
import AttestScenario

extension Profile {
    /// The game that stands for the account, where every address needs one.
    package static let accountGame = "{account}"

    /// The steps that `binding` may change.
    private static let boundActions: [Action] = [.together, .request, .register, .unregister, .publish, .connect]

    /// A step as this profile's routes take it. One for `request` goes to the route that stands for that.
    package func binding(_ step: Step) -> Step {
        guard Self.boundActions.contains(step.action) else { return step }
        var bound = step
        bound.steps = step.steps.map(binding)
        // `register` takes such a step as it is.
        if step.action == .request, let route = route(.request), ![.request, .register].contains(route.action) {
            let plain = route.plainStep(by: step.actor)
            bound.action = plain.action
            bound.addresses = plain.addresses
            for (field, term) in plain.values { bound.values[field] = step.values[field] ?? term }
        }
        if route(of: bound)?.isRoomless == true { bound.values[.roomID] = nil }
        // Another design may give an address to one install alone.
        if !keeps(.addresses), route(of: step)?.effect == .hold, bound.listedAddresses == [Address("{own address}")] {
            bound.addresses = [Address("{own address of \(step.actor)}")]
        }
        return hasAccountScope || step.changes.has(.omit, .credID) ? bound : inGame(bound)
    }

    /// A valid request that meets every guard of its route. A publish proves a secret only in a game.
    package func guardedStep(to route: Route, by actor: String) -> Step {
        route.plainStep(by: actor).applying(route.effect == .publish && hasGames ? [.set(.credID, "{game}")] : [])
    }

    private func inGame(_ original: Step) -> Step {
        var step = original
        switch route(of: step)?.effect {
        case .publish: step.values[.credID] = step.values[.credID] ?? Self.accountGame
        case .hold, .release:
            step.addresses = step.listedAddresses.map { Address($0.address, in: $0.credID ?? Self.accountGame) }
        default: break
        }
        return step
    }
}
