import AttestCoding
import AttestNet
import AttestScenario
import AttestSystem

extension Player {
    /// The message that a `send` or `receive` step describes.
    package func message(of step: Step) -> Frame {
        var text = cast.expand(step.values[.text] ?? "") { special($0, at: stage.serverTime(for: .connect)) }
        for case .field(.text, .edit(let edit)) in step.changes { text = edit.apply(to: text) }
        return Frame(UInt8(step.changes.opcode ?? 1), text)
    }

    /// Plays a `send`, `close` or `drop`. An error in writing shows later, as a closed socket.
    package func transmit(_ step: Step) {
        switch step.action {
        case .send:
            let message = message(of: step)
            sockets.send(message, as: step.changes.framed(message), from: step.actor, until: Deadline(in: timeout))
        case .close:
            sockets.expel(step.actor)
            sockets.close(step.actor, waiting: min(timeout, 1))
        default: sockets.drop(step.actor)
        }
    }

    package func nextArrival(at actor: String) -> Arrival { sockets.next(at: actor, until: Deadline(in: timeout)) }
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
