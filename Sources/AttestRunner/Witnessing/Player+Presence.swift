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
    private static let listeners = ["witness 1", "witness 2"]

    /// Has two valid sockets talk in a room, while the connection of a refused connect listens and speaks.
    ///
    /// Their messages are not among `sentMessages`, so the scenario's own sockets pass them over.
    package func presence(of refusal: Exchange?, in room: String) throws -> Presence {
        defer { for name in Self.listeners { close(name, waiting: 0.2) } }
        for name in Self.listeners {
            var connect = Step(.connect, name, [.roomID: room])
            if profile.usage(of: .connect)?.uses(.secret) == true { connect.values[.secret] = Cast.acknowledgedSecret }
            guard try exchange(connect).first?.outcome == .accepted else { return .unknown }
        }
        let suspect = refusal?.refusedSocket
        let intrusion = cast.expand("{witness intrusion \(serial)}")
        let deadline = Deadline(in: min(timeout, max(1, stage.config.grace)))
        var spoken: [Bytes] = []
        // There and back, so that the server has dealt with the refused socket's frame by the end.
        for (speaker, listener) in zip(Self.listeners, Self.listeners.reversed()) {
            let text = cast.expand("{\(speaker) says \(serial)}")
            var heard: Bytes?
            // A server may add a socket to its room a moment after the 101, so a lost message is sent again.
            while heard == nil, !deadline.hasPassed, !Interrupt.isRequested {
                suspect?.write(text: intrusion, until: deadline)
                sockets[speaker]?.write(text: text, until: deadline)
                heard = sockets[listener]?.awaitAny(of: [intrusion, text], until: Deadline(in: 0.1))
            }
            guard heard == text else { return heard == nil ? .unknown : .isHeard }
            spoken.append(text)
        }
        return suspect?.hasReceived(anyOf: spoken, waiting: 0.003) == true ? .hears : .absent
    }
}
