import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario

/// What a probe has shown: the server's habits as they are now known, and a sentence for each that is new.
struct Lesson {
    var habits: Habits
    var notes: [String] = []
}

/// What the probes before the checks have shown of a server.
package struct Habits: Sendable {
    enum RefusedSockets {
        case closed, leftOpen
    }

    /// How a room of another design than the protocol's behaves.
    struct Room {
        /// The connects, by name, whose sockets' messages are relayed.
        var speakers: Set<String>
        /// Whether a valid socket takes its role from the one that holds it.
        var replacesHolder = false
        /// The roles that cannot be taken again once their socket has left.
        var singleUseRoles = Set<String>()

        var relays: Bool { !speakers.isEmpty }
    }

    /// Replies that are no 4xx, and after which a forgery was seen to have had no effect.
    var refusals: [ReplyShape] = []
    /// Replies that look like refusals, where no effect can be seen.
    var doubts: [ReplyShape] = []
    /// Set if a connect that is refused may have been upgraded first.
    var refusedSockets: RefusedSockets?
    var room: Room?
    /// For each route, the values that it sends and that guard nothing.
    var ignoredValues: [String: [Field]] = [:]
    /// For each route, the members that its refusals have.
    var refusalMembers: [String: Set<String>] = [:]
    /// What an area's attestations or assertions must have, though no real device's do.
    var variants: [Area: [Change]] = [:]
    /// For how many seconds the store may not yet show a write, or a new challenge.
    var lag = 0.0
    var challengeLag = 0.0

    /// The status with which a publish or a deletion is refused if nobody holds its address.
    var unheldStatuses: [Action: Int] = [:]
    /// Whether an address is refused to all but its first holder.
    var hasOwnedAddresses = false

    /// Whether a deviceID that has a key is refused another.
    var refusesSecondKey = false

    /// The server's clock minus ours, as its Date header shows.
    var clockDifference = 0
    /// By how much the clock that checks an area's timestamps is ahead of ours, where `Date` does not show that.
    var hiddenClockOffsets: [Area: Int] = [:]

    /// Whether a valid request may be refused for who holds its address.
    package func mayRefuseAddress(in action: Action) -> Bool {
        unheldStatuses[action] != nil || (hasOwnedAddresses && action != .publish)
    }

    /// Whether what a socket of this connect sends is relayed, as far as is known.
    package func relays(from connect: Route?) -> Bool { room?.speakers.contains(connect?.name ?? "") != false }

    package var relaysAnything: Bool { room?.relays != false }

    package func isSingleUse(_ role: Route?) -> Bool { room?.singleUseRoles.contains(role?.name ?? "") == true }

    func lag(after route: Route) -> Double {
        if route.action == .challenge { return challengeLag }
        let isStored = route.effect.map { $0 != .publish && $0 != .join } ?? !route.template.grantedNames.isEmpty
        return isStored ? lag : 0
    }

    /// What a reply means that would otherwise be an acceptance, or unclear.
    func outcome(of reply: HTTPResponse) -> Outcome? {
        guard !refusals.isEmpty || !doubts.isEmpty, reply.status != 101, case let read = ReplyShape.Reply(reply) else {
            return nil
        }
        if refusals.contains(where: { $0.matches(read) }) { return .refused }
        return doubts.contains { $0.matches(read) } ? .unclear : nil
    }
}
