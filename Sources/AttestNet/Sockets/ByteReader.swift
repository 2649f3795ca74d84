import AttestCoding
import AttestSystem

/// Buffered, bounded reads from a stream.
package final class ByteReader {
    /// Returns more bytes, or none at the end of the stream.
    private let source: (Deadline) throws -> Bytes
    private var buffer = Bytes()
    private var offset = 0
    /// How many bytes have ever arrived.
    package private(set) var received = 0

    init(source: @escaping (Deadline) throws -> Bytes) { self.source = source }

    package convenience init(_ bytes: Bytes) {
        self.init { _ in [] }
        buffer = bytes
    }

    package var buffered: Int { buffer.count - offset }

    private func fill(until deadline: Deadline) throws {
        let more = try source(deadline)
        guard !more.isEmpty else { throw NetError.closed }
        received += more.count
        if buffered == 0 { buffer = more } else { buffer = buffer[offset...] + more }
        offset = 0
    }

    package func peek(_ count: Int, until deadline: Deadline) throws -> ArraySlice<UInt8> {
        while buffered < count { try fill(until: deadline) }
        return buffer[offset..<offset + count]
    }

    /// At least one byte, and at most `limit`.
    package func some(limit: Int = .max, until deadline: Deadline) throws -> Bytes {
        if buffered == 0 { try fill(until: deadline) }
        let count = min(limit, buffered)
        defer { offset += count }
        return Array(buffer[offset..<offset + count])
    }

    package func take(_ count: Int, until deadline: Deadline) throws -> Bytes {
        var output = Bytes()
        while output.count < count { output += try some(limit: count - output.count, until: deadline) }
        return output
    }

    /// A line without its CRLF or LF. Its length is taken from `budget`.
    func line(budget: inout Int, until deadline: Deadline) throws -> ArraySlice<UInt8> {
        var scanned = 0
        while true {
            let end = buffer[(offset + scanned)...].firstIndex(of: 10)
            guard (end ?? buffer.count) - offset < budget else {
                throw NetError.tooLarge("the headers are over \(HTTPLimits.head >> 10) KiB")
            }
            if let end {
                let line = buffer[offset..<end]
                (offset, budget) = (end + 1, budget - line.count - 1)
                return line.last == 13 ? line.dropLast() : line
            }
            scanned = buffered
            try fill(until: deadline)
        }
    }
}
