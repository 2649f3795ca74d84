import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario
import AttestSystem

/// Plays the steps that a scenario's sockets take: `send`, `close` and `drop`.
package struct Speaker {
    private let player: Player

    package init(for player: Player) { self.player = player }

    private var profile: Profile { player.profile }
    private var sockets: SocketLedger { player.sockets }
    private var cast: Cast { player.terms.cast }
    private var timeout: Double { player.timeout }

    /// The message that a `send` or `receive` step describes, without the profile's envelope.
    package func message(of step: Step) -> Frame {
        let term = step.values[.text] ?? ""
        let opcode = UInt8(step.changes.opcode ?? 1)
        func edited(_ text: Bytes) -> Bytes { step.changes.editing(.text, text) }
        guard !profile.keeps(.verbatimRooms) else {
            let now = player.testbed.serverTime(for: .connect)
            return Frame(opcode, edited(cast.expand(term) { player.terms.special($0, at: now) }))
        }
        // Any room carries letters and digits as text. Of the edits, only those that break RFC 6455 are kept.
        let plain = cast.derive("message \(term) in \(sockets.room(of: step.actor)?.hex ?? "")", as: .identifier)
        let isBinary = opcode == Frame.Opcode.binary
        return Frame(isBinary ? Frame.Opcode.text : opcode, isBinary || edited(plain).isUTF8 ? plain : edited(plain))
    }

    /// A text in the profile's envelope, as the socket of this connect sends it. `send` may name another author, or
    /// spoil the envelope.
    func wrapped(_ text: Bytes, by connect: Step, as send: Step? = nil) throws -> Frame {
        let changes = send?.isOddMessage == true ? send?.changes ?? [] : []
        guard let envelope = profile.envelope else { return Frame(Frame.Opcode.text, changes.editing(.body, text)) }
        var step = Step(.send, connect.actor, connect.values.keeping(.roomID, .authorID, .deviceID)).applying(changes)
        step.values[.text] = text.text
        if let author = send?.values[.authorID] { step.values[.authorID] = author }
        let body = try player.prepare(step, on: envelope).request.http.body
        return Frame(envelope.template.isBinary ? Frame.Opcode.binary : Frame.Opcode.text, body)
    }

    /// An error in writing shows later, as a closed socket.
    ///
    /// Returns the messages that are now wholly written. A pause can leave that to a later step.
    @discardableResult
    package func transmit(_ step: Step) throws -> [Frame] {
        switch step.action {
        case .send:
            let message = message(of: step)
            var sent = message
            if let connect = sockets.connect(of: step.actor), sent.opcode == Frame.Opcode.text, sent.payload.isUTF8 {
                sent = try wrapped(message.payload, by: connect, as: step)
            }
            return sockets.send(
                message, as: step.changes.framed(sent), from: step.actor, pause: step.changes.pause,
                until: Deadline(in: timeout))
        case _ where step.changes.has(framing: .halfClosed):
            sockets.expel(step.actor)
            let socket = sockets[step.actor]
            step.action == .drop ? socket?.finishSending() : socket?.write(.normalClose, until: Deadline(in: timeout))
        case .close:
            sockets.expel(step.actor)
            sockets.close(step.actor, waiting: min(timeout, 1))
        default: sockets.drop(step.actor)
        }
        return []
    }
}

extension [Change] {
    /// The bytes of a message's frames.
    fileprivate func framed(_ message: Frame) -> Bytes {
        let count = fragments ?? 1
        let size = message.payload.count
        var bytes = Bytes()
        for index in 0..<count {
            let part = message.payload[(size * index / count)..<(size * (index + 1) / count)]
            var frame = Frame(
                index == 0 ? message.opcode : Frame.Opcode.continuation, Bytes(part), isFinal: index == count - 1,
                isMasked: !has(framing: .unmasked))
            if has(framing: .reservedBits) { frame.reservedBits = 2 }
            if index == 1, has(framing: .pingBetween) {
                bytes += Frame(Frame.Opcode.ping, "between".bytes, isMasked: true).serialized
            }
            bytes += frame.serialized
        }
        return byteEdits.reduce(bytes) { $1.apply(to: $0) }
    }
}
