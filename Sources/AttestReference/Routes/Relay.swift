import AttestCoding
import AttestFaults
import AttestNet
import AttestSystem

/// One socket in a room.
final class Peer: Sendable {
    let connection: Connection
    let outbox: Outbox
    let room: String
    /// The authorID and the deviceID.
    let names: [String]
    /// Set for a chat's socket, whose messages are JSON with an author.
    let session: String?
    let hasVanished = Locked(false)

    init(_ connection: Connection, room: String, names: [String], session: String?, _ settings: ReferenceSettings) {
        (self.connection, self.names, self.session) = (connection, names, session)
        self.room = settings.faults.contains(.roomsJoinedByPrefix) ? room.prefix(16).lowercased() : room
        outbox = Outbox(connection, limit: settings.isLenient ? 1 << 20 : 4 << 20)
    }
}

/// Carries messages between the sockets of each room (R9, and L1 to L4).
final class Relay: Sendable {
    private struct Violation: Error {
        let closeCode: Int
    }

    private let settings: ReferenceSettings
    private let rooms = Locked<[String: [Peer]]>([:])
    /// Only a fault keeps fragments by their room.
    private let sharedAssemblers = Locked<[String: MessageAssembler]>([:])

    private let brokenRooms = Locked(Set<String>())

    init(_ settings: ReferenceSettings) { self.settings = settings }

    /// Only a fault breaks a room.
    func isBroken(_ room: String) -> Bool { brokenRooms.with { $0.contains(room) } }

    /// K8.
    func closeSockets(of session: String) {
        for peer in rooms.with({ $0.values.joined().filter { $0.session == session } }) { peer.connection.close() }
    }

    private func has(_ fault: Fault) -> Bool { settings.faults.contains(fault) }

    func isOccupied(_ room: String) -> Bool { rooms.with { $0[room] != nil } }

    /// The greeting goes out in the same step, so no message can come before it or be missed after it.
    func join(_ peer: Peer, greeting: Bytes = []) {
        rooms.with { rooms in
            peer.outbox.send(greeting)
            rooms[peer.room] = rooms[peer.room, default: []].filter { $0 !== peer } + [peer]
        }
    }

    /// Reads until the socket ends. `onEnd` runs before the peer can see that it has.
    func serve(_ peer: Peer, onEnd: () -> Void) {
        var closeCode: Int? = 1000
        do {
            try read(from: peer)
        } catch NetError.closed {
            closeCode = nil
        } catch NetError.tooLarge {
            closeCode = 1009
        } catch {
            closeCode = (error as? Violation)?.closeCode ?? 1002
        }
        onEnd()
        if closeCode == nil, has(.deadPeerStopsFanOut) { return peer.hasVanished.with { $0 = true } }
        let others = rooms.with { rooms in
            let others = rooms[peer.room, default: []].filter {
                $0 !== peer && !(has(.closeRemovesTwins) && $0.names[0] == peer.names[0])
            }
            rooms[peer.room] = others.isEmpty ? nil : others
            return others
        }
        guard let closeCode else { return peer.connection.close() }
        if closeCode != 1000, has(.badFrameClosesRoom) { for other in others { other.connection.close() } }
        peer.outbox.send(Frame(Frame.Opcode.close, Bytes(bigEndian: closeCode, count: 2)).serialized)
        peer.outbox.flush(until: Deadline(in: 2))
        peer.connection.closeGently()
        peer.connection.close()
    }

    private func read(from peer: Peer) throws {
        let limit = has(.messageUnlimited) ? 16 << 20 : has(.messageLimitTooLow) ? 64000 : 64 << 10
        var assembler = MessageAssembler(limit: has(.limitPerFrame) ? 16 << 20 : limit)
        while true {
            var frame = try Frame(from: peer.connection.reader, limit: limit, until: .never)
            guard frame.isMasked || has(.unmaskedFrameAccepted), frame.reservedBits == 0 else {
                throw Violation(closeCode: 1002)
            }
            guard frame.opcode & 7 <= 2 else {
                if has(.reservedOpcodeIgnored) { continue }
                throw Violation(closeCode: 1002)
            }
            if has(.fragmentsRelayedSingly) { frame = Frame(max(frame.opcode, Frame.Opcode.text), frame.payload) }
            let whole =
                has(.fragmentsShareBuffer)
                ? try sharedAssemblers.with { try $0[peer.room, default: assembler].add(frame) }
                : try assembler.add(frame)
            guard let message = whole else { continue }
            switch message.opcode {
            case Frame.Opcode.close: return
            case Frame.Opcode.pong: continue
            case Frame.Opcode.ping:
                if !has(.pingFrameIgnored) { peer.outbox.send(Frame(Frame.Opcode.pong, message.payload).serialized) }
            default: try receive(message, from: peer, wasFragmented: frame.opcode == Frame.Opcode.continuation)
            }
        }
    }

    private func receive(_ message: Frame, from sender: Peer, wasFragmented: Bool) throws {
        let isText = message.opcode == Frame.Opcode.text
        guard !isText || message.payload.isUTF8 || has(.invalidTextRelayed) else { throw Violation(closeCode: 1007) }
        if has(.nullMessageBreaksRoom), message.payload == "null".bytes {
            brokenRooms.with { _ = $0.insert(sender.room) }
        }
        guard sender.session == nil else { return chat(message, from: sender) }
        // Whether a fragmented `ping` is a ping is left open.
        var isPing =
            isText && message.payload == "ping".bytes && !(wasFragmented && settings.isLenient) && !has(.pingUnanswered)
        if has(.pingMatchedLoosely) { isPing = message.payload.prefix(4).text.lowercased() == "ping" }
        if isPing {
            let pong = Frame(Frame.Opcode.text, "pong".bytes)
            if has(.pongToEveryone) { fanOut(pong, from: sender) }
            return sender.outbox.send(pong.serialized)
        }
        var message = message
        if has(.binaryRelayedAsText) { message = Frame(Frame.Opcode.text, message.payload.text.bytes) }
        if has(.length126Truncated), message.payload.count == 126 { message.payload.removeLast() }
        if has(.textTrimmed), isText { message.payload = message.payload.text.trimmed.bytes }
        if has(.textTrimmed), message.payload.isEmpty { return }
        guard has(.largeMessagesOvertaken), message.payload.count > 1024 else { return fanOut(message, from: sender) }
        Threads.start { [message] in
            Deadline(in: 0.1).sleep()
            self.fanOut(message, from: sender)
        }
    }

    /// R10.
    private func chat(_ message: Frame, from sender: Peer) {
        guard let json = try? JSON(parsing: message.payload), let text = json["text"]?.string else { return }
        let author = has(.authorTakenFromMessage) ? json["author"] : .string(sender.names[0])
        fanOut(Frame(Frame.Opcode.text, (["author": author, "text": .string(text)] as JSON).compact), from: sender)
    }

    private func serialized(_ message: Frame) -> Bytes {
        var frame = message
        frame.isMasked = has(.framesMasked)
        if has(.reservedBitSet) { frame.reservedBits = 4 }
        guard has(.longFrameLengths) else { return frame.serialized }
        return [0x80 | frame.opcode, 127] + Bytes(bigEndian: frame.payload.count, count: 8) + frame.payload
    }

    private func fanOut(_ message: Frame, from sender: Peer) {
        if has(.messagesDropped) { return }
        let bytes = serialized(message)
        let peers = rooms.with { has(.messagesToAllRooms) ? Array($0.values.joined()) : $0[sender.room] ?? [] }
        for peer in peers where peer !== sender || has(.echoedToSender) {
            if has(.sameAuthorSkipped), zip(peer.names, sender.names).contains(where: ==) { continue }
            if peer.hasVanished.current { return }
            peer.outbox.send(bytes)
            if has(.stalledPeerBlocks) { peer.outbox.flush(until: Deadline(in: 30)) }
            if has(.onlyFirstPeerReached) { return }
        }
    }
}
