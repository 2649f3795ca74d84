import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario
import AttestSystem

extension Frame {
    static let normalClose = Frame(Opcode.close, Bytes(bigEndian: 1000, count: 2))
}

/// A play's sockets: which room each is in, and what was said there. Checks and the fuzzer both judge by it.
package final class SocketLedger {
    private struct Entry {
        let socket: RoomSocket
        /// Nil for a caller that was refused, or that has forfeited its place.
        var room: Bytes?
        let isRefused: Bool
        let connect: Step
        /// The credentials that opened it.
        let grants: [Bytes]
        /// Outside the protocol: the room's messages that have come, and that no step has waited for yet.
        var heard = Set<Bytes>()
        /// Its messages that are not wholly written yet.
        var paused: [Frame] = []
        /// The sockets that have connected since the first of those was begun.
        var latecomers = Set<String>()
    }

    private let testbed: Testbed
    private var entries: [String: Entry] = [:]
    /// Each message of the play, and the room in which it was last sent.
    private var origins: [Bytes: Bytes] = [:]
    /// Whether a socket of the scenario has left its room.
    package private(set) var hasLostPeer = false

    init(testbed: Testbed) { self.testbed = testbed }

    subscript(actor: String) -> RoomSocket? { entries[actor]?.socket }

    package var hasMessages: Bool { origins.keys.contains { $0 != "ping".bytes } }
    package var members: [String] { entries.filter { $1.room != nil }.keys.sorted() }
    package var refusedCallers: [String] { entries.filter { $1.isRefused }.keys.sorted() }

    /// Those of this play's messages that are too long to turn up by chance.
    var messages: [Bytes] { origins.keys.filter { $0.count >= 16 } }

    package func room(of actor: String) -> Bytes? { entries[actor]?.room }
    package func flaw(at actor: String) -> String? { entries[actor]?.socket.flaw }
    package func grants(of actor: String) -> [Bytes] { entries[actor]?.grants ?? [] }
    func connect(of actor: String) -> Step? { entries[actor]?.connect }
    package func origin(of message: Frame) -> Bytes? { origins[message.payload] }

    /// Whether what this socket sends is relayed, as far as is known.
    package func speaks(_ actor: String) -> Bool {
        testbed.facts.habits.relays(from: connect(of: actor).flatMap(testbed.profile.route))
    }

    func member(_ actor: String) -> Listeners.Suspect? {
        entries[actor].map { Listeners.Suspect(socket: $0.socket, connect: $0.connect) }
    }

    /// The socket that was admitted to this role of a room.
    func holder(of role: Route, in room: Scope?) -> String? {
        callers(of: role, in: room).first { entries[$0]?.room != nil }
    }

    private func callers(of role: Route, in room: Scope?) -> [String] {
        guard role.role != nil else { return [] }
        return entries.filter { $1.connect.scope == room && testbed.profile.route(of: $1.connect) === role }.keys
            .sorted()
    }

    /// Closes this play's sockets in a connect's role, so that the server judges it by its guard alone. A plain connect
    /// needs none of that where it replaces the holder.
    func vacateRole(for sent: Sent) {
        let step = sent.step
        let isPlain = step.changes.isEmpty && step.label == nil && step.values == step.values.keeping(.roomID, .role)
        let habits = testbed.facts.habits
        if isPlain, habits.room?.replacesHolder == true { return }
        for actor in callers(of: sent.route, in: step.scope) {
            expel(actor)
            close(actor, waiting: 1)
        }
    }

    /// The other sockets of an actor's room.
    package func peers(of actor: String) -> [String] {
        members.filter { $0 != actor && room(of: $0) == room(of: actor) }
    }

    /// Takes the connection of a connect. It replaces the actor's earlier one.
    func add(_ exchange: Exchange, as actor: String) {
        guard let socket = exchange.socket else { return }
        let isAccepted = exchange.outcome == .accepted
        expel(actor)
        // A replayed connect is its first sender's twin, which a room may evict.
        if isAccepted, !testbed.profile.keeps(.verbatimRooms) { expel(exchange.sent.step.actor) }
        if isAccepted { callers(of: exchange.sent.route, in: exchange.sent.step.scope).forEach(expel) }
        entries[actor] = Entry(
            socket: socket, room: isAccepted ? exchange.sent[.roomID] : nil, isRefused: !isAccepted,
            connect: exchange.sent.step, grants: exchange.sent.grants.map(\.value))
        for (name, entry) in entries where !entry.paused.isEmpty { entries[name]?.latecomers.insert(actor) }
        // The connection ends when it is released, which a `drop` relies on.
        if isAccepted { exchange.socket = nil }
    }

    /// From now on nothing is due to this socket, though it can still be read.
    package func expel(_ actor: String) {
        hasLostPeer = hasLostPeer || room(of: actor) != nil
        entries[actor]?.room = nil
    }

    /// Returns the messages that are now wholly written, in their order.
    func send(_ message: Frame, as bytes: Bytes, from actor: String, pause: Int?, until deadline: Deadline) -> [Frame] {
        guard let entry = entries[actor], entry.socket.isUpgraded else { return [] }
        origins[message.payload] = entry.room ?? []
        guard let pause else {
            entry.socket.write(bytes: bytes, until: deadline)
            return endPause(of: actor) + [message]
        }
        entry.socket.write(bytes: bytes, pausingAfter: pause, until: deadline)
        defer { entries[actor]?.paused.append(message) }
        return pause == 0 ? [] : endPause(of: actor)
    }

    /// Writes what a socket has held back, and returns those messages.
    package func resume(_ actor: String, until deadline: Deadline) -> [Frame] {
        guard let entry = entries[actor], !entry.paused.isEmpty else { return [] }
        entry.socket.write(bytes: [], until: deadline)
        return endPause(of: actor)
    }

    package func hasLatecomers(_ actor: String) -> Bool { entries[actor]?.latecomers.isEmpty == false }

    /// A socket that joined in the middle of a message may get it or not, so nothing more is due to it.
    private func endPause(of actor: String) -> [Frame] {
        guard let entry = entries[actor], !entry.paused.isEmpty else { return [] }
        for socket in entry.latecomers where room(of: socket) == entry.room { expel(socket) }
        entries[actor]?.paused = []
        entries[actor]?.latecomers = []
        return entry.paused
    }

    func drop(_ actor: String) {
        guard entries[actor]?.isRefused == false else { return }
        expel(actor)
        entries[actor] = nil
    }

    /// Ends a socket with the closing handshake.
    package func close(_ actor: String, waiting seconds: Double) {
        guard let socket = entries.removeValue(forKey: actor)?.socket, socket.isUpgraded else { return }
        let deadline = Deadline(in: seconds)
        socket.write(.normalClose, until: deadline)
        while let frame = try? socket.read(until: deadline), frame.opcode != Frame.Opcode.close {}
    }

    package func forgetAll() { entries = [:] }

    /// The next message that this play could have caused. A server's own are not forbidden, so those are passed over.
    ///
    /// Outside the protocol a room may echo, repeat and reorder, so only `wanted` and another room's messages count.
    package func next(at actor: String, wanted: Frame?, until deadline: Deadline) -> Arrival {
        guard let socket = self[actor], socket.isUpgraded else { return .closed("the socket is not open") }
        var stranger: Frame?
        do {
            while true {
                if let wanted, !wanted.isControl, entries[actor]?.heard.remove(wanted.payload) != nil {
                    return .message(wanted)
                }
                let frame = try socket.read(until: deadline)
                if frame.opcode == Frame.Opcode.close {
                    return .closed("the server closed the socket, with code \(frame.payload.prefix(2).bigEndian)")
                }
                if testbed.profile.keeps(.verbatimRooms) {
                    if origins[frame.payload] != nil || frame.payload == "pong".bytes { return .message(frame) }
                } else if let arrival = frame.isControl ? (frame == wanted ? frame : nil) : stray(in: frame, at: actor)
                {
                    return .message(arrival)
                }
                if !frame.isControl { stranger = frame }
            }
        } catch NetError.timedOut {
            return .nothing(stranger: stranger.map(describe))
        } catch {
            return .closed("\(error)")
        }
    }

    /// Notes the messages that are anywhere in a frame, and returns one that is of another room.
    private func stray(in frame: Frame, at actor: String) -> Frame? {
        let found = origins.filter { text, _ in frame.payload.find(text) != nil }
        entries[actor]?.heard.formUnion(found.keys)
        guard let room = room(of: actor), let stray = found.first(where: { $0.value != room }) else { return nil }
        return Frame(Frame.Opcode.text, stray.key)
    }

    /// What the server has said to one of a room's sockets that reads as an error or a limit.
    func complaint(in room: Bytes?) -> String? {
        let frames = entries.values.filter { $0.room == room }.flatMap { $0.socket.latestFrames() }
        let limits = ["limit", "too many", "too fast", "slow", "thrott", "wait", "later"].map(\.bytes)
        let complaint = frames.first { frame in
            guard !origins.keys.contains(where: { frame.payload.find($0) != nil }) else { return false }
            let words = frame.payload.text.lowercased().bytes
            return limits.contains { words.find($0) != nil }
                || !ReplyShape.Reply(HTTPResponse(200, body: frame.payload)).alarms.isEmpty
        }
        return complaint.map(describe)
    }

    /// A frame of the server's own may hold a credential.
    private func describe(_ frame: Frame) -> String {
        frame.summary(showing: Censor(testbed.deployment.secrets.all).excerpt(ofReply: frame.payload))
    }

    /// Whether any message of this play has reached a caller that was refused.
    package func hasOverheard(_ actor: String) -> Bool {
        // A barrier has passed, so whatever was written is already on its way.
        self[actor]?.hasReceived(anyOf: messages, waiting: 0.01) == true
    }

    /// Sleeps, but answers the pings by which a server sees that an open socket is alive.
    func idle(until deadline: Deadline) {
        while !deadline.hasPassed, !Interrupt.isRequested {
            for actor in entries.keys { _ = next(at: actor, wanted: nil, until: Deadline(in: 0.02)) }
            min(deadline, Deadline(in: 0.5)).sleep()
        }
    }
}
