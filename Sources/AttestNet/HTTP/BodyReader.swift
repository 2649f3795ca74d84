import AttestCoding
import AttestSystem

/// Gives a message's body piece by piece, as it arrives and without its framing.
struct BodyReader {
    private enum Framing {
        case length, chunks, untilClose
    }

    private let source: ByteReader
    private var framing: Framing
    private var isInChunk = false
    /// How many bytes the length, or the present chunk, still promises.
    private(set) var announced = 0

    /// False if only the connection's end marks that of the body.
    var isFramed: Bool { framing != .untilClose }

    init(_ source: ByteReader, _ headers: Headers) throws {
        self.source = source
        if headers["Transfer-Encoding"] != nil {
            guard headers.lists("chunked", in: "Transfer-Encoding") else {
                throw NetError.malformed("the Transfer-Encoding is not chunked")
            }
            framing = .chunks
        } else if case let lengths = headers.all("Content-Length"), let length = lengths.first {
            guard length.isDigits, lengths.allSatisfy({ $0 == length }) else {
                throw NetError.malformed("the Content-Length is malformed")
            }
            framing = .length
            announced = Int(length) ?? .max
        } else {
            framing = .untilClose
        }
    }

    /// Nil at the end. The head of a chunk is an empty piece.
    mutating func next(until deadline: Deadline) throws -> Bytes? {
        if announced > 0 {
            let piece = try source.some(limit: announced, until: deadline)
            announced -= piece.count
            return piece
        }
        switch framing {
        case .length: return nil
        case .chunks:
            try beginChunk(until: deadline)
            return []
        case .untilClose:
            do { return try source.some(until: deadline) } catch NetError.closed { return nil }
        }
    }

    private mutating func beginChunk(until deadline: Deadline) throws {
        var budget = HTTPLimits.head
        guard try !isInChunk || source.line(budget: &budget, until: deadline).isEmpty else {
            throw NetError.malformed("a chunk is longer than its size")
        }
        let digits = try source.line(budget: &budget, until: deadline).prefix { $0 != 59 && $0 != 32 }
        guard digits.allSatisfy({ $0.hexValue != nil }), let size = Int(digits.text, radix: 16) else {
            throw NetError.malformed("a chunk's size is malformed")
        }
        announced = size
        isInChunk = true
        guard size == 0 else { return }
        _ = try source.headers(budget: &budget, until: deadline)
        framing = .length
    }
}
