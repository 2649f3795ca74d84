import AttestCoding
import AttestNet
import AttestRules
import AttestRunner
import AttestScenario
import AttestSystem

// What each socket must hear (R9, and L1 to L4).

extension Oracle {
    private static let pong = Frame(Frame.Opcode.text, "pong".bytes)

    var sockets: SocketLedger { player.sockets }

    /// A socket's situation, for the coverage.
    func state(of socket: String) -> Int {
        let size = sockets.room(of: socket) == nil ? 0 : sockets.peers(of: socket).count + 1
        return min(3, size) * 2 + (sockets.hasLostPeer ? 1 : 0)
    }

    func connected(_ seen: SeenRequest, as socket: String, isRace: Bool) throws {
        guard seen.isAccepted else { return }
        if let accept = seen.exchange.missingAcceptValue {
            throw Failure(
                .l4, .wrongAcceptance, seen.step, cause: "accept-value",
                evidence: seen.exchange.evidence(of: seen.step, expected: "Sec-WebSocket-Accept: \(accept)"))
        }
        if let flaw = seen.exchange.handshakeFlaw {
            let evidence = seen.exchange.evidence(of: seen.step, expected: "a 101 as RFC 6455 has it", got: flaw)
            throw Failure(.l4, .wrongAcceptance, seen.step, cause: "invalid-101", evidence: evidence)
        }
        // Other plays are in a literal room too, so its traffic is not judged.
        if seen.isLiteral(.roomID) { return sockets.expel(socket) }
        // A server may add a socket to its room a moment after the 101. In a race the socket may be a rival's.
        if !isRace { try barrier(at: socket) }
    }

    /// Plays a `send`, `close` or `drop` of a room's member.
    func transmit(_ original: Step) throws {
        var step = original
        guard step.action == .send else {
            if step.action == .close { try resume(step.actor) }
            try Speaker(for: player).transmit(step)
            return
        }
        let message = Speaker(for: player).message(of: step)
        let isPing = message == Frame(Frame.Opcode.text, "ping".bytes)
        let offence = offence(of: message, in: step)
        let isRelayed = offence == nil && !isPing && !message.isControl && step.changes.byteEdits.isEmpty
        // A message can wait, or follow one that has waited, only where its peers will show that it has arrived.
        if !isRelayed || !testbed.profile.keeps(.verbatimRooms) || sockets.peers(of: step.actor).isEmpty
            || sockets.hasLatecomers(step.actor)
        {
            try resume(step.actor)
            step.changes.removeAll { if case .pause = $0 { true } else { false } }
        }
        let written = try Speaker(for: player).transmit(step)
        let isFragmented = step.changes.fragments ?? 1 > 1
        guard step.changes.byteEdits.isEmpty, message.opcode != Frame.Opcode.close, !(isPing && isFragmented) else {
            throw Blind()
        }
        if let offence { return try expectClose(after: step, for: offence) }
        if message.opcode == Frame.Opcode.ping {
            try expect(Frame(Frame.Opcode.pong, message.payload), at: step.actor, rule: .l4, step)
        }
        if isPing { try expect(Self.pong, at: step.actor, rule: .l2, step) }
        if isRelayed { try expectAtPeers(written, of: step) }
    }

    /// Finishes the messages that a socket has left unfinished.
    private func resume(_ socket: String) throws {
        let written = sockets.resume(socket, until: Deadline(in: player.timeout))
        try expectAtPeers(written, of: Step(.send, socket).applying([.pause(-1)]))
    }

    private func expectAtPeers(_ messages: [Frame], of step: Step) throws {
        guard !messages.isEmpty else { return }
        let peers = sockets.peers(of: step.actor)
        for socket in peers {
            for message in messages { try expect(message, at: socket, rule: sockets.hasLostPeer ? .l3 : .l1, step) }
        }
        // With nobody to show that the server has dealt with the message, a later peer could rightly still get it.
        if peers.isEmpty { try barrier(at: step.actor) }
    }

    /// How a message breaks L4.
    private func offence(of message: Frame, in step: Step) -> String? {
        if step.changes.has(framing: .unmasked) { return "unmasked" }
        if step.changes.has(framing: .reservedBits) { return "reserved-bits" }
        if ![1, 2, 9, 10].contains(message.opcode) { return "opcode" }
        if message.isControl, step.changes.fragments ?? 1 > 1 || message.payload.count > 125 { return "control-frame" }
        if message.opcode == Frame.Opcode.text, !message.payload.isUTF8 { return "invalid-text" }
        return message.payload.count > testbed.config.messageLimit ? "too-large" : nil
    }

    private func expectClose(after step: Step, for cause: String) throws {
        sockets.expel(step.actor)
        let arrival = sockets.next(at: step.actor, wanted: nil, until: Deadline(in: player.timeout))
        if case .closed = arrival { return }
        let evidence = CheckResult.Evidence(
            sent: step.words, expected: "the sender's socket to be closed", got: "\(arrival)")
        throw Failure(.l4, .wrongAcceptance, step, cause: cause, evidence: evidence)
    }

    /// Anything that comes before the pong should not have come.
    private func barrier(at socket: String) throws {
        let isVerbatim = testbed.profile.keeps(.verbatimRooms)
        let ping = Step(.send, socket, [.text: "ping"]).applying(isVerbatim ? [] : [.opcode(9)])
        try Speaker(for: player).transmit(ping)
        let pong = isVerbatim ? Self.pong : Frame(Frame.Opcode.pong, Speaker(for: player).message(of: ping).payload)
        try expect(pong, at: socket, rule: isVerbatim ? .l2 : .l4, ping)
    }

    /// At the end, no socket may have anything more to read.
    func confirmSilence() throws {
        guard sockets.hasMessages else { return }
        for socket in sockets.members where sockets.room(of: socket) != nil { try resume(socket) }
        for socket in sockets.members { try barrier(at: socket) }
        guard let socket = sockets.refusedCallers.first, sockets.hasOverheard(socket) else { return }
        let evidence = CheckResult.Evidence(
            sent: "a refused connect", expected: "nothing for \(socket)", got: "a room's message")
        throw Failure(.r9, .leak, Step(.send, socket), cause: "refused-caller", evidence: evidence)
    }

    private func expect(_ wanted: Frame, at socket: String, rule: Rule, _ step: Step) throws {
        // Outside the protocol, no barrier shows that a socket has joined, so a lost message is sent once more.
        let mayRepeat = !testbed.profile.keeps(.verbatimRooms) && !wanted.isControl
        var arrival = sockets.next(at: socket, wanted: wanted, until: Deadline(in: mayRepeat ? 0.2 : player.timeout))
        if mayRepeat, case .nothing = arrival {
            try Speaker(for: player).transmit(step)
            arrival = sockets.next(at: socket, wanted: wanted, until: Deadline(in: player.timeout))
        }
        let evidence = CheckResult.Evidence(
            sent: step.words, expected: "\(wanted.summary) at \(socket)", got: "\(arrival)")
        guard case .message(let frame) = arrival else {
            var failure = Failure(rule, .missingDelivery, step, cause: "missing-message", evidence: evidence)
            if case .closed = arrival { failure.lostContact = true }
            throw failure
        }
        if let flaw = sockets.flaw(at: socket) {
            let evidence = CheckResult.Evidence(sent: step.words, expected: "a valid frame at \(socket)", got: flaw)
            throw Failure(.l4, .wrongDelivery, step, cause: "invalid-frame", evidence: evidence)
        }
        guard frame != wanted else { return }
        let isForeign = sockets.origin(of: frame).map { $0 != sockets.room(of: socket) } == true
        let broken: Rule = ["ping", "pong"].contains(frame.payload.text) ? .l2 : isForeign ? .r9 : .l1
        throw Failure(broken, .wrongDelivery, step, cause: "stray-message", evidence: evidence)
    }
}
