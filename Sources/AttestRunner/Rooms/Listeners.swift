import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario
import AttestSystem

/// Whether a socket takes part in a room.
package enum Presence: Sendable {
    case absent, hears, isHeard
    /// It takes no part, and yet it was sent what had been said before it came.
    case readsHistory
    /// Two valid sockets did not hear each other, so nothing can be said of a third.
    case unknown

    var takesPart: Bool { self == .hears || self == .isHeard }

    /// What a refused socket did that it must not, as the end of a sentence.
    package var offence: String? {
        switch self {
        case .hears: "it hears the room"
        case .isHeard: "the room hears it"
        case .readsHistory: "it is sent the room's earlier messages"
        case .absent, .unknown: nil
        }
    }
}

/// Two valid sockets that talk in a room, while the connection of a doubtful connect listens and speaks.
///
/// The socket ledger does not know their messages, so the scenario's own sockets pass them over.
struct Listeners {
    struct Suspect {
        let socket: RoomSocket
        let connect: Step
    }

    static let names = ["witness 1", "witness 2", "witness 3"]
    private static let pair = names.prefix(2)
    /// A server that leaves a refused connection open and unread costs this much for each.
    private static let secondsToReact = 0.15

    let player: Player
    /// For how long they go on listening for a suspect that they have not heard.
    var patience = 0.0
    /// Whether to leave a role free that the scenario may need, and that can perhaps be taken only once.
    var sparesRoles = false

    private var profile: Profile { player.profile }
    private var sockets: SocketLedger { player.sockets }
    private var timeout: Double { player.timeout }

    func presence(of suspect: Suspect?, in room: String) throws -> Presence {
        var connect = Step(.connect, "", [.roomID: room])
        if profile.sends(.secret, in: .connect), profile.has(.registerRoom) {
            connect.values[.secret] = Cast.acknowledgedSecret
        }
        return try presence(of: suspect, among: connect)
    }

    /// The same, with listeners that connect as this step does.
    func presence(of suspect: Suspect?, among model: Step) throws -> Presence {
        guard player.testbed.facts.habits.relaysAnything else { return .unknown }
        guard profile.roles.isEmpty else {
            return try suspect.map { try Counterpart(of: $0, among: self).presence(connecting: model) } ?? .absent
        }
        defer { for name in Self.pair { sockets.close(name, waiting: 0.2) } }
        guard try Self.pair.allSatisfy({ try join(model, as: $0) }) else { return .unknown }
        // It only listens at first: a frame on a connection that was not upgraded may well get that closed.
        guard let spoken = try converse(interruptedBy: nil) else { return .unknown }
        guard let suspect else { return .absent }
        let socket = suspect.socket
        if socket.hasReceived(anyOf: spoken, waiting: 0.003) { return .hears }
        let intrusion = try intrusion(of: suspect)
        let text = intrusion.text
        if !socket.isUpgraded {
            // The server may read this connection later than it reads the listeners'.
            socket.write(intrusion.message, until: Deadline(in: timeout))
            socket.awaitReaction(until: Deadline(in: Self.secondsToReact))
        }
        guard let heard = try converse(interruptedBy: intrusion) else { return .unknown }
        if heard.contains(text) || sockets[Self.names[0]]?.awaitAny(of: [text], until: Deadline(in: patience)) != nil {
            return .isHeard
        }
        if socket.isUpgraded, socket.hasReceived(anyOf: spoken + heard, waiting: 0.001) { return .hears }
        return socket.hasReceived(anyOf: sockets.messages, waiting: 0) ? .readsHistory : .absent
    }

    /// Connects a listener as this step does. Returns whether that was accepted.
    func join(_ model: Step, as name: String) throws -> Bool {
        var connect = model
        connect.actor = name
        for var step in player.ledger.setUp(forWitness: connect) + [connect] {
            if step.action.isOwnRoute, step.action == profile.proverOfRoomSecret {
                step.values[.secret] = Cast.acknowledgedSecret
            }
            guard try player.exchange(step).first?.outcome == .accepted else { return false }
        }
        return true
    }

    struct Utterance {
        let socket: RoomSocket
        let text: Bytes
        let message: Frame
    }

    func intrusion(of suspect: Suspect) throws -> Utterance {
        let text = suspect.socket.intrusion ?? newText()
        suspect.socket.intrusion = text
        return try utterance(text, by: suspect)
    }

    func utterance(_ text: Bytes, by speaker: Suspect) throws -> Utterance {
        Utterance(
            socket: speaker.socket, text: text, message: try Speaker(for: player).wrapped(text, by: speaker.connect))
    }

    func newText() -> Bytes {
        player.ledger.serial += 1
        return player.terms.cast.expand("{witness says \(player.ledger.serial)}")
    }

    /// For how long a message is waited for.
    var deadline: Deadline { Deadline(in: min(timeout, max(1, player.testbed.config.grace))) }

    /// Sends a message there and one back, so that the server has dealt with all that came before. Returns what
    /// the listeners heard first, or nil if one heard nothing.
    private func converse(interruptedBy intrusion: Utterance?) throws -> [Bytes]? {
        let deadline = deadline
        var heard: [Bytes] = []
        for (speaker, listener) in zip(Self.pair, Self.pair.reversed()) {
            let text = newText()
            guard let connect = sockets.connect(of: speaker), let ear = sockets[listener] else { return nil }
            var arrival: Bytes?
            // A server may add a socket to its room a moment after the 101, so a lost message is sent again.
            var wait = 0.02
            while arrival == nil, ear.closeCode == nil, !deadline.hasPassed, !Interrupt.isRequested {
                if let intrusion { intrusion.socket.write(intrusion.message, until: deadline) }
                sockets[speaker]?.write(try Speaker(for: player).wrapped(text, by: connect), until: deadline)
                arrival = ear.awaitAny(of: [intrusion?.text, text].compactMap { $0 }, until: Deadline(in: wait))
                wait *= 2
            }
            guard let arrival else { return nil }
            heard.append(arrival)
        }
        return heard
    }
}
