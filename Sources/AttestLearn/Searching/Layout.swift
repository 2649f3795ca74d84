import AttestCoding

/// What stands between the parts of a formula, and after its last.
struct Layout: Sendable {
    /// Each with its cost.
    static let separators: [(bytes: Bytes, cost: Int)] = [
        ("", 0), ("\n", 0), ("|", 1), (".", 1), (":", 1), (" ", 2), (",", 5), ("\r\n", 6), (";", 6), ("&", 6), ("-", 6),
        ("_", 6), ("\0", 6),
    ].map { ($0.0.bytes, $0.1) }

    static let mostShortParts = 3
    private static let unusualCost = 6

    /// One for each part: what follows it.
    let gaps: [Bytes]
    let cost: Int

    /// Nil for a long formula with more than one separator.
    init?(gaps: [Bytes]) {
        let inner = Set(gaps.dropLast())
        let used = gaps.last?.isEmpty == true ? inner : Set(gaps)
        guard gaps.count <= Self.mostShortParts || used.count == 1 else { return nil }
        let surprises = max(0, used.count - 1) + (gaps.last?.isEmpty == true ? 0 : 1)
        self.gaps = gaps
        cost =
            gaps.count - 1 + surprises * Self.unusualCost
            + Self.separators.filter { used.contains($0.bytes) }.map(\.cost).reduce(0, +)
    }

    /// Those of up to three parts. One that ends in a separator has no other.
    static let short: [Layout] = {
        let all = separators.map(\.bytes)
        let mixed = all.flatMap { first in all.map { [first, $0, []] } }
        let closed = (1...mostShortParts).flatMap { count in all.dropFirst().map { Array(repeating: $0, count: count) }
        }
        return ([[[]]] + all.map { [$0, []] } + mixed + closed).compactMap(Layout.init)
    }()
}
