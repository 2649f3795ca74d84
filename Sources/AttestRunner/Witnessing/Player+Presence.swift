import AttestCoding
import AttestNet
import AttestScenario
import AttestSystem

/// Whether a socket takes part in a room.
package enum Presence {
    case absent, hears, isHeard
    /// Two valid sockets did not hear each other, so nothing can be said of a third.
    case unknown

    /// What a refused socket did that it must not, as the end of a sentence.
    package var offence: String? {
        switch self {
        case .hears: "it hears the room"
        case .isHeard: "the room hears it"
        case .absent, .unknown: nil
        }
    }
}

extension Player {
    /// Has two valid sockets talk in a room, while the connection of a refused connect listens and speaks.
    ///
    /// The socket ledger does not know their messages, so the scenario's own sockets pass them over.
    package func presence(of refusal: Exchange?, in room: String) throws -> Presence {
        defer { for name in Witness.listeners { sockets.close(name, waiting: 0.2) } }
        for name in Witness.listeners {
            var connect = Step(.connect, name, [.roomID: room])
            if profile.usage(of: .connect)?.uses(.secret) == true { connect.values[.secret] = Cast.acknowledgedSecret }
            for step in setUp(for: connect) + [connect] {
                guard try exchange(step).first?.outcome == .accepted else { return .unknown }
            }
        }
        let suspect = refusal?.socket
        // It only listens at first: a frame on a connection that was not upgraded may well get that closed.
        guard let spoken = converse(interruptedBy: nil) else { return .unknown }
        if suspect?.hasReceived(anyOf: spoken, waiting: 0.003) == true { return .hears }
        guard let suspect else { return .absent }
        let intrusion = cast.expand("{witness intrusion \(serial)}")
        guard let heard = converse(interruptedBy: (suspect, intrusion)) else { return .unknown }
        return heard.contains(intrusion) ? .isHeard : .absent
    }

    /// Sends a message there and one back, so that the server has dealt with all that came before. Returns what
    /// the listeners heard first, or nil if one heard nothing.
    private func converse(interruptedBy intruder: (socket: RoomSocket, text: Bytes)?) -> [Bytes]? {
        let deadline = Deadline(in: min(timeout, max(1, stage.config.grace)))
        var heard: [Bytes] = []
        for (speaker, listener) in zip(Witness.listeners, Witness.listeners.reversed()) {
            serial += 1
            let text = cast.expand("{witness says \(serial)}")
            var arrival: Bytes?
            // A server may add a socket to its room a moment after the 101, so a lost message is sent again.
            while arrival == nil, !deadline.hasPassed, !Interrupt.isRequested {
                if let intruder { intruder.socket.write(text: intruder.text, until: deadline) }
                sockets[speaker]?.write(text: text, until: deadline)
                arrival = sockets[listener]?.awaitAny(
                    of: [intruder?.text, text].compactMap { $0 }, until: Deadline(in: 0.1))
            }
            guard let arrival else { return nil }
            heard.append(arrival)
        }
        return heard
    }
}
