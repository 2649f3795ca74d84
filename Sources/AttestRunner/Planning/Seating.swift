import AttestProfile
import AttestScenario

/// Gives each socket of a scenario one of a room's two roles.
///
/// The profile's `connect` is the role that the scenario is about. Where sockets only try to get in, all take that
/// one, in turn. Where they talk, the first to speak takes it, and its listener the other.
struct Seating {
    /// The role of a third socket in a room.
    static let noSeat = "no seat"

    private let roles: [String]
    private let opener: String
    private let steps: [Step]

    /// Nil if the profile has no roles.
    init?(of steps: [Step], in profile: Profile) {
        guard let lead = profile.route(.connect), let role = lead.role, let other = profile.counterpart(of: lead)?.role
        else { return nil }
        roles = [role, other]
        opener = profile.roles[0].role ?? role
        self.steps = steps
    }

    var seated: [Step] {
        var result = steps.map(seating)
        // The room is opened before its second socket comes.
        for index in result.indices.dropFirst() where result[index].values[.role] == opener {
            let pair = result[(index - 1)...index]
            if pair.allSatisfy(isMember), pair.first?.scope == pair.last?.scope, pair.first?.values[.role] != opener {
                result.swapAt(index - 1, index)
            }
        }
        return result
    }

    private func isMember(_ step: Step) -> Bool { step.action == .connect && !step.isToBeRefused }

    private func seating(_ original: Step) -> Step {
        var step = original
        step.steps = step.steps.map(seating)
        guard step.values[.role] == nil, step.action == .connect || step.action == .send else { return step }
        step.values[.role] = step.isToBeRefused ? roles[0] : role(of: step.actor)
        return step
    }

    private func role(of socket: String) -> String {
        let speakers = steps.filter { $0.action == .send }.map(\.actor)
        let members = steps.filter(isMember)
        guard !speakers.isEmpty, let own = members.first(where: { $0.actor == socket }) else { return roles[0] }
        let peers = members.filter { $0.scope == own.scope }.map(\.actor)
        var seats: [String] = []
        for peer in speakers.filter(peers.contains) + peers where !seats.contains(peer) { seats.append(peer) }
        return zip(seats, roles).first { $0.0 == socket }?.1 ?? Self.noSeat
    }
}
