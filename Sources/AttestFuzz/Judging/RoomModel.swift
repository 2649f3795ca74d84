import AttestCoding
import AttestNet
import AttestRules
import AttestRunner
import AttestScenario
import AttestSystem

/// Works out what each socket must hear after a step, and has the `RoomJudge` listen for that.
struct RoomModel {
    private static let pong = Frame(Frame.Opcode.text, "pong".bytes)

    let player: Player

    private var sockets: SocketLedger { player.sockets }
    private var testbed: Testbed { player.testbed }

    /// A room with two roles may end, or keep a role taken, once either has left.
    var mayHaveEnded: Bool { sockets.hasLostPeer && !testbed.profile.roles.isEmpty }

    /// A socket's situation, for the coverage.
    func state(of socket: String) -> Int {
        let size = sockets.room(of: socket) == nil ? 0 : sockets.peers(of: socket).count + 1
        return min(3, size) * 2 + (sockets.hasLostPeer ? 1 : 0)
    }

    func connected(_ seen: SeenRequest, as socket: String, isRace: Bool) throws {
        guard seen.isAccepted else { return }
        let judge = RoomJudge(player, after: seen.step)
        try judge.requireAcceptValue(seen.exchange)
        try judge.requireValidUpgrade(seen.exchange)
        // Other plays are in a literal room too, so its traffic is not judged.
        // Nor is it known which of a race's sockets has kept a role.
        if seen.isLiteral(.roomID) || (isRace && seen.route.role != nil) { return sockets.expel(socket) }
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
        // The room may drop such a message, or its sender.
        if step.isOddMessage || step.values[.authorID] != nil {
            try resume(step.actor)
            try Speaker(for: player).transmit(step)
            try RoomJudge(player, after: step).requireTrueAuthor()
            return sockets.expel(step.actor)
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
            throw Ending.undecided(.unfollowed)
        }
        if let offence {
            sockets.expel(step.actor)
            let isTooLarge = message.payload.count > testbed.config.messageLimit
            return try RoomJudge(player, after: step).expectClose(of: step.actor, for: offence, isTooLarge: isTooLarge)
        }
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
        let peers = sockets.speaks(step.actor) ? sockets.peers(of: step.actor) : []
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
        guard let socket = sockets.refusedCallers.first else { return }
        try RoomJudge(player, after: Step(.send, socket)).requireUnheard(by: socket)
    }

    private func expect(_ wanted: Frame, at socket: String, rule: Rule, _ step: Step) throws {
        let judge = RoomJudge(player, after: step)
        // Where no barrier shows that a socket has joined, a lost message is sent once more.
        let mayRepeat = !testbed.profile.keeps(.verbatimRooms) && !wanted.isControl
        do {
            try judge.expect(wanted, at: socket, rule: rule, isStrict: true, within: mayRepeat ? 0.2 : nil)
        } catch let loss as Failure where loss.breach == .missingMessage && mayHaveEnded {
            throw Ending.undecided(.unfollowed)
        } catch let loss as Failure where mayRepeat && loss.breach == .missingMessage && !loss.lostContact {
            try Speaker(for: player).transmit(step)
            try judge.expect(wanted, at: socket, rule: rule, isStrict: true)
        }
    }
}
