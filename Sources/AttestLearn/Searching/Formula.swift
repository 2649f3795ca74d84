import AttestCoding
import AttestCrypto
import AttestProfile

/// One account of what an app gives to its device. Its names are those of `Sighting.values`.
struct Formula: Sendable {
    private static let mostReadings = 64
    private static let mostSteps = 200_000

    let expression: Expression
    /// Whether it is the clientDataHash itself, and not what is hashed.
    var isHash = false
    let cost: Int

    func hash(with values: [String: Bytes]) -> Bytes? {
        expression.evaluated(with: values).map { isHash ? $0 : sha256($0) }
    }

    /// Every way to spell a text with these terms, the likeliest first. A signature proves bytes, and not their meaning.
    static func readings(of text: Bytes, in terms: [Term]) -> [Formula] {
        var found: [Formula] = []
        var steps = 0
        func read(from start: Int, _ parts: [Term], _ gaps: [Bytes]) {
            for term in terms where steps < mostSteps && text[start...].starts(with: term.bytes) {
                let end = start + term.bytes.count
                for (gap, _) in Layout.separators where text[end...].starts(with: gap) {
                    steps += 1
                    // An empty body would fit anywhere, so only a separator shows that it is there.
                    let isHidden = term.bytes.isEmpty && gap.isEmpty && gaps.last?.isEmpty != false && !text.isEmpty
                    guard !isHidden, !(text.isEmpty && !parts.isEmpty) else { continue }
                    if end + gap.count == text.count, let layout = Layout(gaps: gaps + [gap]) {
                        found.append(Formula(parts + [term], layout))
                    }
                    let mayGoOn = parts.count + 1 < Layout.mostShortParts || gaps.allSatisfy { $0 == gap }
                    if mayGoOn, parts.count < 20 { read(from: end + gap.count, parts + [term], gaps + [gap]) }
                }
            }
        }
        read(from: 0, [], [])
        return Array(found.sorted { $0.cost < $1.cost }.prefix(mostReadings))
    }
}

extension Formula {
    fileprivate init(_ terms: [Term], _ layout: Layout) {
        let pieces = zip(terms, layout.gaps).flatMap { [$0.expression] + ($1.isEmpty ? [] : [.literal($1)]) }
        self.init(
            expression: pieces.count == 1 ? pieces[0] : .call(.concat, pieces),
            cost: terms.map(\.cost).reduce(layout.cost, +))
    }
}
