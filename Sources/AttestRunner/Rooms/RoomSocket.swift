import AttestCoding
import AttestNet
import AttestSystem

/// The client's end of a connect, whether or not it was upgraded.
package final class RoomSocket {
    private static let messageLimit = 2 << 20
    private static let backlogLimit = 256

    private let connection: Connection
    let isUpgraded: Bool
    /// What it says to see whether it is heard. It is the same each time, since it may be heard late.
    var intrusion: Bytes?
    private var hasFailed = false
    /// What a pause has held back. It goes before whatever is written next.
    private var unsent = Bytes()
    /// Frames that were read while looking for something else.
    private var backlog: [Frame] = []
    /// The last few that were read, for whatever purpose.
    private var latest: [Frame] = []
    /// Set once the server has closed. It is 1006 if the connection ended with no close frame.
    private(set) var closeCode: Int?
    /// The first thing that has come for which a strict client would fail the connection.
    private(set) var flaw: String?
    private var assembler = MessageAssembler(limit: messageLimit)

    init(_ connection: Connection, isUpgraded: Bool) {
        self.connection = connection
        self.isUpgraded = isUpgraded
        // A long run would otherwise fill the port range with sockets in TIME_WAIT.
        connection.resetOnRelease()
    }

    /// An error in writing shows later, as a closed socket or a missing message.
    func write(bytes: Bytes, until deadline: Deadline) {
        // After half a frame nothing more can be sent, and each try would wait out its own time-out.
        if !hasFailed { hasFailed = (try? connection.write(unsent + bytes, until: deadline)) == nil }
        unsent = []
    }

    /// Writes this many bytes, or with a negative count all but that many. At least one is held back.
    func write(bytes: Bytes, pausingAfter count: Int, until deadline: Deadline) {
        let length = count == 0 ? 0 : max(1, min(count < 0 ? bytes.count + count : count, bytes.count - 1))
        if length > 0 {
            write(bytes: Array(bytes.prefix(length)), until: deadline)
            // The server should meet this part alone.
            Deadline(in: 0.001).sleep()
        }
        unsent += bytes.dropFirst(length)
    }

    func write(_ frame: Frame, until deadline: Deadline) {
        var masked = frame
        masked.isMasked = true
        write(bytes: masked.serialized, until: deadline)
    }

    /// For a connection that was not upgraded: waits until the server shows that it has read all that was written.
    ///
    /// It sends a ping whose mask is two line ends. Whatever reads frames answers with a pong, and whatever reads HTTP
    /// meets the end of a malformed request, and answers that or closes.
    func awaitReaction(until deadline: Deadline) {
        write(bytes: [0x80 | Frame.Opcode.ping, 0x80] + "\r\n\r\n".bytes, until: deadline)
        _ = connection.hasInput(until: deadline)
    }

    /// The next whole message, pong or close. Pings are answered. A close is not, so that more can be heard after it.
    func read(until deadline: Deadline) throws -> Frame {
        backlog.isEmpty ? try receive(until: deadline) : backlog.removeFirst()
    }

    private func receive(until deadline: Deadline) throws -> Frame {
        do {
            let frame = try nextFrame(until: deadline)
            if latest.count == 8 { latest.removeFirst() }
            if !frame.isControl, frame.payload.count < 1024 { latest.append(frame) }
            if frame.opcode == Frame.Opcode.close, closeCode == nil {
                closeCode = frame.payload.count < 2 ? 1005 : Int(frame.payload.prefix(2).bigEndian)
            }
            return frame
        } catch {
            if error as? NetError != .timedOut, closeCode == nil { closeCode = 1006 }
            throw error
        }
    }

    /// The last few short messages that have come by now.
    func latestFrames() -> [Frame] {
        _ = awaitClose(until: Deadline(in: 0.002))
        return latest
    }

    /// Whether the server closes the socket in time.
    func awaitClose(until deadline: Deadline) -> Bool {
        while closeCode == nil, backlog.count < Self.backlogLimit, let frame = try? receive(until: deadline) {
            backlog.append(frame)
        }
        return closeCode != nil
    }

    private func nextFrame(until deadline: Deadline) throws -> Frame {
        while !deadline.hasPassed {
            // A frame that has begun is read to its end, or the next read would start inside it.
            _ = try connection.reader.peek(1, until: deadline)
            let end = max(deadline, Deadline(in: 1))
            let lengthByte = try connection.reader.peek(2, until: end).last ?? 0
            let frame = try Frame(from: connection.reader, limit: Self.messageLimit, until: end)
            flaw = flaw ?? frame.flaw(fromServerWith: lengthByte)
            guard let whole = try assembler.add(frame) else { continue }
            guard whole.opcode == Frame.Opcode.ping else { return whole }
            // A pong would end a pause early.
            if unsent.isEmpty { write(Frame(Frame.Opcode.pong, whole.payload), until: deadline) }
        }
        throw NetError.timedOut
    }

    /// Sends nothing more, and leaves the connection open for reading.
    func finishSending() { connection.finishSending() }

    func awaitFrame(holding text: Bytes, until deadline: Deadline) -> Frame? {
        while let frame = try? read(until: deadline) {
            if frame.payload.find(text) != nil { return frame }
        }
        return nil
    }

    /// The first of these texts that a message holds. Nil if none comes in time.
    func awaitAny(of texts: [Bytes], until deadline: Deadline) -> Bytes? {
        while let frame = try? read(until: deadline) {
            if let text = texts.first(where: { frame.payload.find($0) != nil }) { return text }
        }
        return nil
    }

    /// Whether any of these texts is in the bytes that have come, however they are framed.
    func hasReceived(anyOf texts: some Collection<Bytes>, waiting seconds: Double) -> Bool {
        if isUpgraded {
            while backlog.count < Self.backlogLimit, let frame = try? receive(until: Deadline(in: seconds)) {
                backlog.append(frame)
            }
            return backlog.contains { frame in texts.contains { frame.payload.find($0) != nil } }
        }
        var bytes = Bytes()
        while bytes.count < 1 << 20, let more = try? connection.reader.some(until: Deadline(in: seconds)) {
            bytes += more
        }
        return texts.contains { bytes.find($0) != nil }
    }
}
