import AttestCoding

/// Goes through the texts that an app may have signed, in the order of their cost.
struct Candidates {
    private static let highestCost = 72
    private static let mostLongTerms = 18

    private let short: [[Bytes]]
    private let long: [Term]
    private var text = Bytes()
    private var isOver = false
    /// Returns true to end the search.
    private let visit: (Bytes) -> Bool

    init(of terms: [Term], visit: @escaping (Bytes) -> Bool) {
        // Two terms with the same bytes are one guess. Which of them was meant is found afterwards.
        var known = Set<Bytes>()
        var byCost = [[Bytes]](repeating: [], count: (terms.last?.cost ?? 0) + 1)
        for term in terms where known.insert(term.bytes).inserted { byCost[term.cost].append(term.bytes) }
        short = byCost
        known = []
        let usual = terms.filter { $0.inLong != nil }.sorted { ($0.inLong?.with ?? 0) < ($1.inLong?.with ?? 0) }
            .filter { known.insert($0.bytes).inserted }.prefix(Self.mostLongTerms)
        long = usual.filter(\.leads).sorted { $0.cost < $1.cost } + usual.filter { !$0.leads }
        self.visit = visit
    }

    mutating func run() {
        for cost in 0...Self.highestCost where !isOver {
            for layout in Layout.short where layout.cost <= cost { fill(layout.gaps[...], for: cost - layout.cost) }
            for separator in Layout.separators {
                choose(from: long[...], chosen: [], for: cost - separator.cost - Layout.mostShortParts, separator.bytes)
            }
        }
    }

    private mutating func fill(_ gaps: ArraySlice<Bytes>, for budget: Int) {
        guard let gap = gaps.first else {
            isOver = visit(text)
            return
        }
        let start = text.count
        for cost in short.indices where gaps.count == 1 ? cost == budget : cost <= budget {
            for bytes in short[cost] where !isOver {
                text += bytes
                text += gap
                fill(gaps.dropFirst(), for: budget - cost)
                text.removeLast(text.count - start)
            }
        }
    }

    /// Picks the terms of a long formula. An order then costs as much as there are orders.
    private mutating func choose(from rest: ArraySlice<Term>, chosen: [Term], for budget: Int, _ separator: Bytes) {
        guard budget >= 0, !isOver else { return }
        if let next = rest.first, let cost = next.inLong {
            choose(from: rest.dropFirst(), chosen: chosen + [next], for: budget - cost.with, separator)
            choose(from: rest.dropFirst(), chosen: chosen, for: budget - cost.without, separator)
            return
        }
        guard chosen.count > Layout.mostShortParts else { return }
        let (leading, others) = (chosen.filter(\.leads).map(\.bytes), chosen.filter { !$0.leads }.map(\.bytes))
        if budget == Self.cost(ofOrdering: others.count) {
            text = Bytes(leading.joined(separator: separator))
            order(others, separator, isFirst: leading.isEmpty)
        }
        text = []
        if !leading.isEmpty, budget == Self.cost(ofOrdering: chosen.count) + 1 {
            order(leading + others, separator, isFirst: true)
        }
    }

    private static func cost(ofOrdering count: Int) -> Int {
        Int.bitWidth - (1...max(1, count)).reduce(1, *).leadingZeroBitCount - 1
    }

    private mutating func order(_ rest: [Bytes], _ separator: Bytes, isFirst: Bool) {
        if rest.isEmpty { isOver = visit(text) }
        let start = text.count
        for index in rest.indices where !isOver {
            var others = rest
            if !isFirst { text += separator }
            text += others.remove(at: index)
            order(others, separator, isFirst: false)
            text.removeLast(text.count - start)
        }
    }
}
