import AttestCoding
import AttestProfile
import AttestScenario
import AttestSystem

/// In a room for two, the valid socket in the other role than a doubtful one's. It stands in for the two listeners.
struct Counterpart {
    /// A suspect's own message may get it closed, so it only listens for this long first.
    private static let secondsToListen = 0.15
    /// What is still on its way after a close has this long to come.
    private static let secondsAfterClose = 0.05

    private let suspect: Listeners.Suspect
    private let listeners: Listeners

    init(of suspect: Listeners.Suspect, among listeners: Listeners) {
        self.suspect = suspect
        self.listeners = listeners
    }

    private var player: Player { listeners.player }
    private var habits: Habits { player.testbed.facts.habits }

    /// If the other role is empty, a listener takes it, by a connect like `model`.
    func presence(connecting model: Step) throws -> Presence {
        guard let own = player.profile.route(of: suspect.connect), let other = player.profile.counterpart(of: own)
        else { return .unknown }
        if let holder = player.sockets.holder(of: other, in: suspect.connect.scope) {
            return try presence(beside: holder)
        }
        guard !listeners.sparesRoles || (habits.room != nil && !habits.isSingleUse(other)) else { return .unknown }
        let name = Listeners.names[other === player.profile.roles.first ? 0 : 1]
        defer { if !habits.isSingleUse(other) { player.sockets.close(name, waiting: 0.2) } }
        guard try listeners.join(model.applying([.set(.role, other.role ?? "")]), as: name) else { return .unknown }
        return try presence(beside: name)
    }

    private func presence(beside name: String) throws -> Presence {
        guard let peer = player.sockets.member(name) else { return .unknown }
        let speaks = [peer, suspect].map { habits.relays(from: player.profile.route(of: $0.connect)) }
        let call = speaks[0] ? try listeners.utterance(listeners.newText(), by: peer) : nil
        if let call, isCarried(call, to: suspect.socket, until: Deadline(in: Self.secondsToListen)) { return .hears }
        let intrusion = speaks[1] ? try listeners.intrusion(of: suspect) : nil
        var deadline = max(listeners.deadline, Deadline(in: listeners.patience))
        var wait = 0.02
        while !deadline.hasPassed, !Interrupt.isRequested {
            if let intrusion, isCarried(intrusion, to: peer.socket, waiting: wait) { return .isHeard }
            if let call, isCarried(call, to: suspect.socket, waiting: wait) { return .hears }
            if peer.socket.awaitClose(until: Deadline(in: 0.001)) { return .unknown }
            let isOut = !suspect.socket.isUpgraded || suspect.socket.awaitClose(until: Deadline(in: 0.001))
            if isOut { deadline = min(deadline, Deadline(in: max(Self.secondsAfterClose, listeners.patience))) }
            wait *= 2
        }
        return suspect.socket.hasReceived(anyOf: player.sockets.messages, waiting: 0) ? .readsHistory : .absent
    }

    /// A server may seat a socket a moment after its 101, so a lost message is sent again.
    func isCarried(_ utterance: Listeners.Utterance, to ear: RoomSocket, until deadline: Deadline) -> Bool {
        var wait = 0.02
        while !isCarried(utterance, to: ear, waiting: wait) {
            guard !deadline.hasPassed, ear.closeCode == nil, ear.isUpgraded, !Interrupt.isRequested else {
                return false
            }
            wait *= 2
        }
        return true
    }

    private func isCarried(_ utterance: Listeners.Utterance, to ear: RoomSocket, waiting seconds: Double) -> Bool {
        let deadline = Deadline(in: seconds)
        utterance.socket.write(utterance.message, until: Deadline(in: player.timeout))
        repeat {
            if ear.hasReceived(anyOf: [utterance.text], waiting: 0.002) { return true }
            // A connection that has ended is read at once.
            min(deadline, Deadline(in: 0.002)).sleep()
        } while !deadline.hasPassed
        return false
    }
}
