import AttestCoding
import COpenSSL

/// A source of reproducible bytes. Each use has a label, so that adding one never changes another.
package struct Seed: Hashable, Sendable {
    private let state: Bytes

    package init(_ label: String) { state = sha256(label.bytes) }
    package init(_ number: UInt64) { self.init("attestcheck seed \(number)") }
    private init(state: Bytes) { self.state = state }

    /// From the system's generator.
    package static func random() -> Seed {
        var state = Bytes(repeating: 0, count: 32)
        let status = RAND_bytes(&state, 32)
        precondition(status == 1, "the system's random generator failed")
        return Seed(state: state)
    }

    package subscript(label: String) -> Seed { Seed(state: Digest.sha256.hash(state, label.bytes)) }

    package func bytes(_ count: Int) -> Bytes {
        var output = Digest.sha256.hash(state, [0, 0, 0, 0])
        while output.count < count { output += Digest.sha256.hash(state, Bytes(bigEndian: output.count, count: 4)) }
        output.removeLast(output.count - count)
        return output
    }

    package func alphanumerics(_ count: Int) -> String { alphanumericBytes(count).text }

    package func alphanumericBytes(_ count: Int) -> Bytes {
        let alphabet = Self.alphabet
        var output = bytes(count)
        for index in output.indices { output[index] = alphabet[Int(output[index] % 62)] }
        return output
    }

    private static let alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz".bytes
}

/// A fast generator (SplitMix64) for choices. Its draws are its own, so that a seed outlives a change of toolchain.
@usableFromInline
package struct Dice: Sendable {
    private var state: UInt64

    package init(_ seed: Seed) { state = seed.bytes(8).bigEndian }

    package mutating func next() -> UInt64 {
        state &+= 0x9e37_79b9_7f4a_7c15
        var mixed = (state ^ state >> 30) &* 0xbf58_476d_1ce4_e5b9
        mixed = (mixed ^ mixed >> 27) &* 0x94d0_49bb_1331_11eb
        return mixed ^ mixed >> 31
    }

    @usableFromInline package mutating func below(_ limit: Int) -> Int { Int(next() % UInt64(limit)) }
    package mutating func within(_ range: ClosedRange<Int>) -> Int { range.lowerBound + below(range.count) }
    package mutating func chance(_ percent: Int) -> Bool { below(100) < percent }
    @inlinable package mutating func pick<Item>(_ items: [Item]) -> Item { items[below(items.count)] }
    package mutating func bytes(_ count: Int) -> Bytes { (0..<count).map { _ in UInt8(truncatingIfNeeded: next()) } }
}
