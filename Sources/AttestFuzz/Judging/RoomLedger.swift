import AttestCoding
import AttestNet
import AttestRules
import AttestRunner
import AttestScenario

/// Which sockets are in which room, and what each must hear (R9, and L1 to L4).
struct RoomLedger {
    private var members: [String: Bytes] = [:]
    private var refused = Set<String>()
    /// The room in which each message was last sent.
    private var origins: [Bytes: Bytes] = [:]
    private var hasLostPeer = false

    func isMember(_ socket: String) -> Bool { members[socket] != nil }

    func state(of socket: String) -> Int {
        min(3, members.values.count { $0 == members[socket] }) * 2 + (hasLostPeer ? 1 : 0)
    }

    mutating func connected(_ seen: Observation, as socket: String, isRace: Bool, _ player: Player) throws {
        hasLostPeer = hasLostPeer || members[socket] != nil
        // Other plays are in a literal room too, so its traffic is not judged.
        members[socket] = seen.isAccepted && !seen.isLiteral(.roomID) ? seen[.roomID] : nil
        if seen.isAccepted { refused.remove(socket) } else { refused.insert(socket) }
        guard seen.isAccepted, let accept = seen.exchange.missingAcceptValue else {
            // A server may add a socket to its room a moment after the 101. In a race the socket may be a rival's.
            if members[socket] != nil, !isRace { try barrier(at: socket, player) }
            return
        }
        throw Failure(
            .l4, .wrongAcceptance, seen.step, cause: "accept-value",
            evidence: seen.exchange.evidence(of: seen.step, expected: "Sec-WebSocket-Accept: \(accept)"))
    }

    /// Closes a socket that is no part of the scenario.
    mutating func dismiss(_ socket: String, _ player: Player) {
        player.transmit(Step(.close, socket))
        members[socket] = nil
        refused.remove(socket)
    }

    /// Plays a step. Returns false if what the server does next is left open.
    mutating func perform(_ step: Step, _ player: Player) throws -> Bool {
        guard let room = members[step.actor] else { return true }
        player.transmit(step)
        guard step.action == .send else {
            (members[step.actor], hasLostPeer) = (nil, true)
            return true
        }
        let (message, deviations) = (player.message(of: step), step.changes)
        let isFragmented = deviations.fragments ?? 1 > 1
        let isPing = message == Frame(Frame.Opcode.text, "ping".bytes)
        if !deviations.byteEdits.isEmpty || message.opcode == Frame.Opcode.close || (isPing && isFragmented) {
            return false
        }
        origins[message.payload] = room

        let breaches: [(String, Bool)] = [
            ("unmasked", deviations.has(framing: .unmasked)), ("reserved-bits", deviations.has(framing: .reservedBits)),
            ("opcode", ![1, 2, 9, 10].contains(message.opcode)),
            ("control-frame", message.isControl && (isFragmented || message.payload.count > 125)),
            ("invalid-text", message.opcode == Frame.Opcode.text && !message.payload.isUTF8),
            ("too-large", message.payload.count > player.stage.config.messageLimit),
        ]
        if let cause = breaches.first(where: \.1)?.0 {
            (members[step.actor], hasLostPeer) = (nil, true)
            let arrival = player.next(on: step.actor)
            if case .closed = arrival { return true }
            throw Failure(
                .l4, .wrongAcceptance, step, cause: cause,
                evidence: CheckResult.Evidence(
                    sent: step.summary, expected: "the sender's socket to be closed", got: "\(arrival)"))
        }
        if message.opcode == Frame.Opcode.ping {
            try expect(Frame(Frame.Opcode.pong, message.payload), at: step.actor, rule: .l4, step, player)
        }
        if isPing { try expect(Frame(Frame.Opcode.text, "pong".bytes), at: step.actor, rule: .l2, step, player) }
        guard !isPing, !message.isControl else { return true }
        let peers = members.keys.sorted().filter { members[$0] == room && $0 != step.actor }
        for socket in peers { try expect(message, at: socket, rule: hasLostPeer ? .l3 : .l1, step, player) }
        // With nobody to show that the server has dealt with the message, a later peer could rightly still get it.
        if peers.isEmpty { try barrier(at: step.actor, player) }
        return true
    }

    /// Anything that comes before the pong should not have come.
    private func barrier(at socket: String, _ player: Player) throws {
        let ping = Step(.send, socket, [.text: "ping"])
        player.transmit(ping)
        try expect(Frame(Frame.Opcode.text, "pong".bytes), at: socket, rule: .l2, ping, player)
    }

    /// At the end, no socket may have anything more to read.
    func confirmSilence(_ player: Player) throws {
        guard !origins.isEmpty else { return }
        for socket in members.keys.sorted() { try barrier(at: socket, player) }
        guard let socket = refused.sorted().first, player.overheard(by: socket) else { return }
        throw Failure(
            .r9, .leak, Step(.send, socket), cause: "refused-caller",
            evidence: CheckResult.Evidence(
                sent: "a refused connect", expected: "nothing for \(socket)", got: "a room's message"))
    }

    private func expect(_ wanted: Frame, at socket: String, rule: Rule, _ step: Step, _ player: Player) throws {
        let arrival = player.next(on: socket)
        let evidence = CheckResult.Evidence(
            sent: step.summary, expected: "\(wanted.summary) at \(socket)", got: "\(arrival)")
        guard case .message(let frame) = arrival else {
            var failure = Failure(rule, .missingDelivery, step, cause: "missing-message", evidence: evidence)
            if case .closed = arrival { failure.lostContact = true }
            throw failure
        }
        guard frame != wanted else { return }
        let isForeign = origins[frame.payload].map { $0 != members[socket] } == true
        throw Failure(
            ["ping", "pong"].contains(frame.payload.text) ? .l2 : isForeign ? .r9 : .l1, .wrongDelivery, step,
            cause: "stray-message", evidence: evidence)
    }
}
