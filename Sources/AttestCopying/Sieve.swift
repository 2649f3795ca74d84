import AttestCoding

/// Finds, in one quick pass, the few places of a file at which a swap may be spelled out.
///
/// It looks at a window of the latest bytes, without zeros, spaces and punctuation, so a line end does not hide a match.
struct Sieve: Sendable {
    private static let windowLength = 12
    private static let windowMask: UInt64 = 1 << (5 * UInt64(windowLength)) - 1
    /// How far each byte moves the window. It is 0 for one that is passed over.
    private static let shifts: [UInt64] = (0...255).map { (byte: UInt8) in byte.isAlphanumeric || byte > 127 ? 5 : 0 }

    private var windows = Set<UInt64>()
    /// Which hashes any window has.
    private var hashes = [Bool](repeating: false, count: 1 << 18)

    init(for swaps: [Swap]) {
        for text in swaps.flatMap(Self.spellings) {
            let codes = text.filter { Self.shifts[Int($0)] > 0 }.map { UInt64($0 & 31) }
            for end in stride(from: Self.windowLength, through: min(codes.count, 60), by: 1) {
                windows.insert(codes[end - Self.windowLength..<end].reduce(0) { $0 << 5 | $1 })
            }
        }
        for window in windows { hashes[Self.hash(window)] = true }
    }

    private static func spellings(of swap: Swap) -> [Bytes] {
        let styles: [(UInt8) -> String] = [
            { [$0].hex }, { "x" + [$0].hex }, { "0x" + [$0].hex }, { "0x" + String($0, radix: 16) }, { String($0) },
            { String(Int8(bitPattern: $0)) },
        ]
        return [swap.old] + (swap.notations.contains(.hex) ? styles.map { swap.old.map($0).joined().bytes } : [])
    }

    private static func hash(_ window: UInt64) -> Int {
        Int(truncatingIfNeeded: (window &* 0x9e37_79b9_7f4a_7c15) >> 46)
    }

    /// The end of the first window in the range that belongs to a swap.
    func firstHit(in content: Bytes, _ range: Range<Int>) -> Int? {
        let (shifts, mask) = (Self.shifts, Self.windowMask)
        var window: UInt64 = 0
        for index in range {
            let shift = shifts[Int(content[index])]
            window = (window &<< shift | UInt64(content[index]) & (1 &<< shift &- 1)) & mask
            if hashes[Self.hash(window)], windows.contains(window) { return index }
        }
        return nil
    }
}
