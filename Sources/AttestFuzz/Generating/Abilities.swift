import AttestRunner
import AttestScenario

/// What a target can be asked.
struct Abilities: Sendable {
    let testbed: Testbed
    let areas: [Area]
    let allowsRaces: Bool
    let actions: [Action]
    /// The mixes of actions that a scenario can draw from. One that is listed twice is twice as likely.
    let mixes: [[Action]]
    let tally = Tally()

    init(_ testbed: Testbed, areas: [Area], seesPushes: Bool, allowsRaces: Bool) {
        self.testbed = testbed
        self.areas = areas
        self.allowsRaces = allowsRaces
        let profile = testbed.profile
        let talks = areas.contains(.rooms) && profile.hasRooms && testbed.facts.habits.relaysAnything
        let requests = profile.routes.map(\.action) + [.request, .send, .close, .drop]
        actions =
            requests.filter { action in
                guard let route = profile.route(action) else { return !action.isRequest && talks }
                guard route.effect != .publish || testbed.deployment.pushGate.ban == nil else { return false }
                return areas.contains(Area(of: route.action))
            } + (seesPushes ? [.answerPush] : [])
        let push: [Action] = [.register, .register, .register, .unregister, .publish, .publish, .publish]
        let relay: [Action] = [.send, .send, .send, .send, .send, .send, .send, .send, .connect, .close, .drop]
        let admission: [Action] = [.connect, .connect, .connect, .connect, .registerRoom, .close, .send]
        let all: [[Action]] = [
            [.enrol], [.enrol, .enrol, .enrol, .challenge, .request, .request], [.request],
            [.request, .request, .request, .enrol],
            push, push, push, push + [.unregister, .registerGame, .request], push + [.answerPush, .answerPush],
            push + [.enrol], [.publish, .publish, .publish, .registerGame],
            admission, admission, relay, relay, relay + [.connect, .registerRoom], [.message],
            push + relay + [.registerRoom, .registerGame, .enrol, .message],
        ]
        let standard = all.map { [actions] in $0.filter(actions.contains) }.filter { !$0.isEmpty }
        // The profile's own routes get half of the scenarios or more: all together, and a few neighbours at a time.
        let own = actions.filter(\.isOwnRoute)
        let few = own.indices.map { Array((own[$0...] + own).prefix(min(3, own.count))) }
        mixes = standard + few + Array(repeating: own, count: own.isEmpty ? 0 : max(1, standard.count - few.count))
    }
}
