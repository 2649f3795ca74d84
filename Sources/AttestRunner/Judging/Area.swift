import AttestCoding
import AttestProfile
import AttestScenario

/// A part of the server whose plain, valid flow must work before any refusal from it means something.
package enum Area: CaseIterable, Sendable {
    case enrolment, requests, games, rooms, messages

    /// The area whose clock judges an action's timestamp.
    package init(timing action: Action) {
        self = [.registerRoom, .connect].contains(action) ? .rooms : action == .message ? .messages : .requests
    }

    /// The area that must work before this one can be tried.
    package var prerequisite: Area? {
        switch self {
        case .requests: .enrolment
        case .games: .requests
        case .enrolment, .rooms, .messages: nil
        }
    }

    /// What is left untested without it, as the start of a sentence.
    package var subject: String {
        switch self {
        case .enrolment: "Enrolment and all signed requests"
        case .requests: "Signed requests"
        case .games: "Games"
        case .rooms: "Rooms"
        case .messages: "Signed messages"
        }
    }

    package func isDescribed(by profile: Profile) -> Bool {
        let actions: [Action] =
            switch self {
            case .enrolment: [.enrol]
            case .requests: Action.signed
            case .games: [.registerGame]
            case .rooms: [.registerRoom, .connect]
            case .messages: [.message]
            }
        return actions.contains { profile.operation(for: $0) != nil }
    }

    static func all(in steps: [Step]) -> [Area] {
        let steps = steps.flattened
        return allCases.filter { area in
            steps.contains { step in
                switch area {
                case .enrolment: step.action == .challenge || step.action == .enrol || step.action.isSigned
                case .requests: step.action.isSigned
                case .games: step.action == .publish && step.values[.credID] != nil
                case .rooms: step.action == .registerRoom || step.action == .connect
                case .messages: step.action == .message
                }
            }
        }
    }

    /// Each plain flow, for `--dry-run`. One that another contains is left out.
    package static func plainFlows(on stage: Stage) -> [Check] {
        let flows = allCases.map { ($0, $0.probe(on: stage)) }.filter { _, steps in
            steps.allSatisfy { stage.skip($0) == nil }
        }
        return flows.filter { area, _ in area != .enrolment || !flows.contains { $0.0 == .requests } }.map {
            Check(id: "\($0)", rule: .g1, sentence: "", steps: $1)
        }
    }

    /// The plain flow. Its last step is the one that a diagnosis varies.
    func probe(on stage: Stage) -> [Step] {
        var (register, publish) = (Step(.register, "probe"), Step(.publish, "probe", [.credID: "{game}"]))
        (register.addresses, publish.addresses) = ([Address("{address}", in: "{game}")], [Address("{address}")])
        let (enrol, room): (Step, ShortMap<Field, String>) = (Step(.enrol, "probe"), [.roomID: "{room}"])

        return switch self {
        case .enrolment: [enrol]
        case .requests: [enrol, stage.plainRequest(by: "probe")]
        case .games:
            [enrol, Step(.registerGame, "probe", [.credID: "{game}"])] + (stage.skip(register) == nil ? [register] : [])
                + [publish]
        case .rooms: [Step(.registerRoom, "probe", room), Step(.connect, "probe", room)]
        case .messages: [Step(.message, "probe")]
        }
    }
}

extension Stage {
    /// A valid request to the first protected route that the profile has.
    func plainRequest(by actor: String) -> Step {
        let action = Action.signed.first { config.profile.operation(for: $0) != nil } ?? .request
        var step = Step(action, actor, action == .registerGame ? [.credID: "{own game}"] : [:])
        if action == .unregister || action == .publish { step.addresses = [Address("{unheld address}")] }
        return step
    }
}
