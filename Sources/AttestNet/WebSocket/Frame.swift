import AttestCoding
import AttestCrypto
import AttestSystem

/// One frame of RFC 6455, valid or not.
package struct Frame: Equatable, Sendable {
    package enum Opcode {
        package static let continuation: UInt8 = 0
        package static let text: UInt8 = 1
        package static let binary: UInt8 = 2
        package static let close: UInt8 = 8
        package static let ping: UInt8 = 9
        package static let pong: UInt8 = 10
    }

    package var opcode: UInt8
    package var payload: Bytes
    package var isFinal = true
    package var isMasked = false
    package var reservedBits: UInt8 = 0

    package init(_ opcode: UInt8, _ payload: Bytes, isFinal: Bool = true, isMasked: Bool = false) {
        (self.opcode, self.payload, self.isFinal, self.isMasked) = (opcode, payload, isFinal, isMasked)
    }

    package var isControl: Bool { opcode >= 8 }

    package var serialized: Bytes {
        let (count, maskBit) = (payload.count, isMasked ? UInt8(0x80) : 0)
        var head: Bytes = [(isFinal ? 0x80 : 0) | reservedBits << 4 | opcode & 15]
        if count < 126 {
            head.append(maskBit | UInt8(count))
        } else {
            head += [maskBit | (count < 65536 ? 126 : 127)] + Bytes(bigEndian: count, count: count < 65536 ? 2 : 8)
        }
        guard isMasked else { return head + payload }
        let mask = Bytes(bigEndian: UInt32.random(in: 1...UInt32.max), count: 4)
        return head + mask + Self.masking(payload, with: mask)
    }

    package init(from reader: ByteReader, limit: Int, until deadline: Deadline) throws {
        let head = try reader.take(2, until: deadline)
        var length = UInt64(head[1] & 127)
        if length >= 126 { length = try reader.take(length == 126 ? 2 : 8, until: deadline).bigEndian }
        guard length <= limit else { throw NetError.tooLarge("a WebSocket frame claims \(length) bytes") }
        let mask = head[1] & 0x80 == 0 ? nil : try reader.take(4, until: deadline)
        let payload = try reader.take(Int(length), until: deadline)
        self.init(
            head[0] & 15, mask.map { Self.masking(payload, with: $0) } ?? payload, isFinal: head[0] & 0x80 != 0,
            isMasked: mask != nil)
        reservedBits = head[0] >> 4 & 7
    }

    private static func masking(_ payload: Bytes, with mask: Bytes) -> Bytes {
        var output = payload
        var index = 0
        while index < output.count {
            output[index] ^= mask[index & 3]
            index += 1
        }
        return output
    }

    /// The `Sec-WebSocket-Accept` for a `Sec-WebSocket-Key`.
    package static func acceptValue(forKey key: String) -> String {
        Digest.sha1.hash((key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11").bytes).base64
    }
}

/// Joins fragments into messages. Control frames pass straight through.
package struct MessageAssembler: Sendable {
    private let limit: Int
    private var partial: Frame?

    package init(limit: Int) { self.limit = limit }

    /// Returns a whole message or a control frame, once there is one.
    package mutating func add(_ frame: Frame) throws -> Frame? {
        if frame.isControl {
            guard frame.isFinal, frame.payload.count <= 125 else {
                throw NetError.malformed("a control frame is fragmented or too long")
            }
            return frame
        }
        guard (frame.opcode == Frame.Opcode.continuation) == (partial != nil) else {
            throw NetError.malformed("a fragment is out of place")
        }
        var message = partial ?? Frame(frame.opcode, [])
        partial = nil
        message.payload += frame.payload
        guard message.payload.count <= limit else {
            throw NetError.tooLarge("a WebSocket message is over \(limit >> 10) KiB")
        }
        if !frame.isFinal { partial = message }
        return frame.isFinal ? message : nil
    }
}
