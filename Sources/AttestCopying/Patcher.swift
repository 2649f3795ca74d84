import AttestCoding
import AttestMint

/// Puts twins in the place of Apple's roots, and the sink in the place of its hosts, in the bytes of any file.
package struct Patcher: Sendable {
    /// No spelling of a certificate is longer.
    package static let reach = 16 << 10

    private let swaps: [Swap]
    private let sieve: Sieve

    package init(trusting authority: TestAuthority, leading hosts: [String: Int]) {
        swaps = authority.standIns.flatMap(Swap.all(of:by:)) + hosts.flatMap(Swap.all(ofHost:port:))
        sieve = Sieve(for: swaps)
    }

    /// Returns the subjects that were replaced. What is only begun in the last `sparing` bytes is left for later.
    package func patch(_ content: inout Bytes, sparing: Int = 0) -> Set<String> {
        var subjects = Set<String>()
        var start = 0
        while start < content.count - sparing, let hit = sieve.firstHit(in: content, start..<content.count - sparing) {
            let place = max(0, hit - Self.reach)..<min(content.count, hit + 2 * Self.reach)
            var region = Array(content[place])
            let found = Notation.allCases.flatMap {
                patch(&region, in: $0, before: hit - place.lowerBound + Self.reach)
            }
            if !found.isEmpty { content.replaceSubrange(place, with: region) }
            subjects.formUnion(found)
            start = hit + Self.reach / 2
        }
        return subjects
    }

    /// What starts at `end` or later may be cut off, and is left.
    private func patch(_ text: inout Bytes, in notation: Notation, before end: Int) -> [String] {
        let signs = notation.signs(in: text)
        var values = signs.map(\.value)
        var edits: [(place: Range<Int>, spelling: Bytes)] = []
        var subjects: [String] = []
        // A binary's contents must stay where they are.
        let isBinary = text.contains(0)
        for swap in swaps where swap.notations.contains(notation) {
            var from = 0
            while let (range, new) = swap.match(in: values, from: from), signs[range.lowerBound].place.lowerBound < end
            {
                from = range.upperBound
                let own = zip(signs[range].map(\.place), notation.spellings(of: new, replacing: signs[range], in: text))
                guard !isBinary || own.allSatisfy({ $0.count == $1.count }) else { continue }
                values.replaceSubrange(range, with: new)
                edits += own.map { ($0, $1) }
                subjects.append(swap.subject)
            }
        }
        for edit in edits.sorted(by: { $0.place.lowerBound > $1.place.lowerBound }) {
            text.replaceSubrange(edit.place, with: edit.spelling)
        }
        return subjects
    }
}
