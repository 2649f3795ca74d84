import AttestCoding
import AttestProfile
import AttestScenario

/// A part of the server whose plain, valid flow must work before any refusal from it means something.
package enum Area: Hashable, Sendable, CustomStringConvertible {
    case enrolment, requests, games, rooms, messages
    /// One of the profile's own.
    case route(String)

    private static let standard: [Area] = [.enrolment, .requests, .games, .rooms, .messages]

    package static func all(of profile: Profile) -> [Area] {
        standard + profile.routes.filter(\.action.isOwnRoute).map { .route($0.name) }
    }

    /// The area that an action belongs to, and whose clock judges its timestamp.
    package init(of action: Action) {
        switch action {
        case .challenge, .enrol: self = .enrolment
        case .registerRoom, .connect, .send, .receive, .awaitClose, .hearNothing, .close, .drop: self = .rooms
        case .message: self = .messages
        case .route(let name): self = .route(name)
        default: self = .requests
        }
    }

    /// The areas that these steps need. The last is the one that they are about.
    static func all(in steps: [Step], _ profile: Profile) -> [Area] {
        let requests = steps.flattened.filter(\.action.isRequest)
        var needed = Set(requests.map { Area(of: $0.action) })
        if requests.contains(where: { profile.isSigned($0.action) }) { needed.insert(.enrolment) }
        if requests.contains(where: { $0.action == .publish && $0.values[.credID] != nil }) { needed.insert(.games) }
        var areas = standard.filter(needed.contains)
        for request in requests where request.action.isOwnRoute {
            areas.removeAll { $0 == Area(of: request.action) }
            areas.append(Area(of: request.action))
        }
        return areas
    }

    package var description: String {
        switch self {
        case .enrolment: "enrolment"
        case .requests: "requests"
        case .games: "games"
        case .rooms: "rooms"
        case .messages: "messages"
        case .route(let name): "the route '\(name)'"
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
        case .route(let name): "Requests to '\(name)'"
        }
    }

    var isOwnRoute: Bool { if case .route = self { true } else { false } }

    package func isDescribed(by profile: Profile) -> Bool {
        self == .games ? profile.has(.registerGame) : profile.routes.contains { Area(of: $0.action) == self }
    }

    /// The areas that must work before this one can be tried.
    package func prerequisites(given facts: Facts) -> [Area] {
        Area.all(in: plainFlow(given: facts), facts.profile).filter { $0 != self }
    }

    /// Each plain flow, for `--dry-run`. One that another begins with is left out.
    package static func plainFlows(given facts: Facts) -> [Check] {
        let flows = all(of: facts.profile).map { (area: $0, steps: $0.plainFlow(given: facts)) }.filter { flow in
            flow.steps.allSatisfy { facts.skip($0) == nil }
        }
        return flows.filter { flow in
            !flows.contains { $0.area != flow.area && $0.steps.starts(with: flow.steps) { $0.summary == $1.summary } }
        }.map { Check(id: "\($0.area)", rule: .g1, sentence: "", steps: $0.steps) }
    }

    /// The plain flow, with its set-up. Its last step is the one that a diagnosis varies.
    func plainFlow(given facts: Facts) -> [Step] { facts.profile.withSetUp(requests(by: "probe", given: facts)) }

    private func requests(by actor: String, given facts: Facts) -> [Step] {
        let profile = facts.profile
        switch self {
        case .enrolment: return [Step(.enrol, actor)]
        case .requests:
            let route = profile.routes.first { $0.action.isProtected }
            let isRequest = profile.route(.request).map { [.request, .register].contains($0.action) } == true
            return [isRequest ? Step(.request, actor) : route?.plainStep(by: actor) ?? Step(.register, actor)]
        case .games:
            let register = Step(.register, actor, to: [Address("{address}", in: "{game}")])
            let publish = Step(.publish, actor, [.credID: "{game}"], to: [Address("{address}")])
            return [Step(.registerGame, actor, [.credID: "{game}"])] + (facts.skip(register) == nil ? [register] : [])
                + [publish]
        case .rooms:
            let actions: [Action] = profile.has(.registerRoom) ? [.registerRoom, .connect] : [.connect]
            let second = profile.roles.dropFirst().map { $0.plainStep(by: "second " + actor) }
            return actions.map { Step($0, actor, [.roomID: "{room}"]) } + second
        case .messages: return [Step(.message, actor)]
        case .route(let name): return [profile.route(.route(name))?.plainStep(by: actor) ?? Step(.route(name), actor)]
        }
    }
}

extension Profile {
    /// A probe's steps, with all of their set-up.
    package func withSetUp(_ steps: [Step]) -> [Step] {
        SetUpPlanner.plan(Adapter.adapt(steps, to: self), for: self) { _ in true }
    }

    /// A valid request to the route that gets the checks of assertions.
    func plainRequest(by actor: String) -> Step { binding(Step(.request, actor)) }
}
