import AttestRunner
import AttestScenario

/// What a target can be asked.
struct Abilities: Sendable {
    let stage: Stage
    let areas: [Area]
    let allowsRaces: Bool
    let actions: [Action]
    /// The mixes of actions that a scenario can draw from. One that is listed twice is twice as likely.
    let mixes: [[Action]]

    init(_ stage: Stage, areas: [Area], seesPushes: Bool, allowsRaces: Bool) {
        (self.stage, self.areas, self.allowsRaces) = (stage, areas, allowsRaces)
        actions = Action.allCases.filter { action in
            let area: Area =
                action.isSigned || action == .answerPush
                ? .requests
                : [.enrol, .challenge].contains(action) ? .enrolment : action == .message ? .messages : .rooms
            guard areas.contains(area) else { return false }
            return action == .answerPush
                ? seesPushes : !action.isRequest || stage.config.profile.operation(for: action) != nil
        }
        let push: [Action] = [
            .request, .registerGame, .register, .register, .register, .unregister, .publish, .publish, .publish,
            .publish,
        ]
        let relay: [Action] = [.connect, .connect, .send, .send, .send, .send, .send, .close, .drop]
        let all: [[Action]] = [
            [.enrol], [.enrol, .enrol, .enrol, .enrol, .challenge, .request, .request], [.request],
            [.request, .request, .request, .enrol],
            push, push, push + [.answerPush], push + [.enrol],
            [.registerGame, .publish, .publish], [.registerRoom, .connect, .connect, .connect, .close], relay,
            relay + [.registerRoom], [.message],
            push + relay + [.registerRoom, .enrol, .message],
        ]
        mixes = all.map { [actions] in $0.filter(actions.contains) }.filter { !$0.isEmpty }
    }
}
