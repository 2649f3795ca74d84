import AttestCoding
import AttestMint
import AttestNet
import AttestScenario
import AttestSystem

/// What came next on a socket.
package enum Arrival: CustomStringConvertible {
    case message(Frame)
    case closed(String)
    /// Nothing that this play sent came in time. The text describes the last frame that it did not recognise.
    case nothing(stranger: String?)

    package var description: String {
        switch self {
        case .message(let frame): frame.summary
        case .closed(let cause): cause
        case .nothing(let stranger): stranger.map { "only " + $0 } ?? "nothing within the time-out"
        }
    }
}

extension Frame {
    package var summary: String { summary(showing: payload.prefix(200).text) }

    fileprivate func summary(showing text: String) -> String {
        let kind =
            [Opcode.text: "the text", Opcode.binary: "the binary message", Opcode.pong: "the pong frame"][opcode]
            ?? "a frame"
        return "\(kind) '\(text.shortened(to: 40))' (\(payload.count) bytes)"
    }
}

extension Player {
    /// The message that a `send` or `receive` step describes.
    package func message(of step: Step) -> Frame {
        let text = cast.expand(step.values[.text] ?? "") { special($0, at: stage.serverTime(for: .connect)) }
        let opcode = UInt8(truncatingIfNeeded: step.changes.opcode ?? 1) & 15
        return Frame(
            opcode,
            step.changes.filter { $0.field == .text && $0.verb == .edit }.compactMap(\.edit).reduce(text) {
                $1.apply(to: $0)
            })
    }

    /// Plays a `send`, `close` or `drop`. An error in writing shows later, as a closed socket.
    package func transmit(_ step: Step) {
        guard let socket = sockets[step.actor], socket.isUpgraded else { return }
        guard step.action == .send else {
            if step.action == .close { close(step.actor, waiting: min(timeout, 1)) }
            sockets[step.actor] = nil
            return
        }
        let deadline = Deadline(in: timeout)
        let (message, deviations) = (message(of: step), step.changes)
        sentMessages.insert(message.payload)
        let count = min(max(1, deviations.fragments ?? 1), 1000)
        var bytes = Bytes()
        for index in 0..<count {
            let part = message.payload[
                (message.payload.count * index / count)..<(message.payload.count * (index + 1) / count)]
            var frame = Frame(
                index == 0 ? message.opcode : Frame.Opcode.continuation, Array(part), isFinal: index == count - 1,
                isMasked: !deviations.has(framing: .unmasked))
            if deviations.has(framing: .reservedBits) { frame.reservedBits = 2 }
            if index == 1, deviations.has(framing: .pingBetween) {
                bytes += Frame(Frame.Opcode.ping, "between".bytes, isMasked: true).serialized
            }
            bytes += frame.serialized
        }
        socket.write(
            bytes: deviations.byteEdits.reduce(bytes) { $1.apply(to: $0) }, until: deadline)
    }

    /// Ends a socket with the closing handshake.
    func close(_ actor: String, waiting seconds: Double) {
        guard let socket = sockets.removeValue(forKey: actor), socket.isUpgraded else { return }
        let deadline = Deadline(in: seconds)
        socket.write(Frame(Frame.Opcode.close, Bytes(bigEndian: 1000, count: 2)), until: deadline)
        while let frame = try? socket.read(until: deadline), frame.opcode != Frame.Opcode.close {}
    }

    /// The next message that this play could have caused. The protocol does not forbid a server's own, so those are passed over.
    package func next(on actor: String, until given: Deadline? = nil) -> Arrival {
        guard let socket = sockets[actor], socket.isUpgraded else { return .closed("the socket is not open") }
        let deadline = given ?? Deadline(in: timeout)
        var stranger: Frame?
        do {
            while true {
                let frame = try socket.read(until: deadline)
                if frame.opcode == Frame.Opcode.close {
                    return .closed("the server closed the socket, with code \(frame.payload.prefix(2).bigEndian)")
                }
                if sentMessages.contains(frame.payload) || frame.payload == "pong".bytes { return .message(frame) }
                if !frame.isControl { stranger = frame }
            }
        } catch NetError.timedOut {
            // The answer below says so.
        } catch {
            return .closed("\(error)")
        }
        return .nothing(stranger: stranger.map(describe))
    }

    /// A frame of the server's own may hold a credential.
    private func describe(_ frame: Frame) -> String {
        let start = Array(frame.payload.prefix(64 << 10))
        let text = stage.secrets.current.adding(Secrets.suspects(in: start)).hiding(in: start.text)
        return frame.summary(showing: text)
    }

    /// Whether any message of this play has reached a connection whose upgrade was refused.
    package func overheard(by actor: String) -> Bool {
        // A barrier has passed, so whatever was written is already on its way.
        sockets[actor]?.hasReceived(anyOf: sentMessages.filter { $0.count >= 16 }, waiting: 0.01) == true
    }

    /// Sleeps, but answers the pings by which a server sees that an open socket is alive.
    func idle(until deadline: Deadline) {
        while !deadline.hasPassed, !Interrupt.isRequested {
            for actor in sockets.keys { _ = next(on: actor, until: Deadline(in: 0.02)) }
            min(deadline, Deadline(in: 0.5)).sleep()
        }
    }

    package func closeSockets() { sockets = [:] }
}
