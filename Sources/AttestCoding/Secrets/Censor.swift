/// Makes outside text fit to show. It hides the secrets that are known, and whatever stands in a secret's place.
package struct Censor {
    /// How much of a message is looked at: more than any report shows of one.
    private static let window = 8 << 10
    /// How far past the window a secret is followed, so that no half of one is left.
    private static let overhang = 8 << 10

    private let spellings: [Bytes]

    package init(_ secrets: Secrets) { spellings = secrets.spellings }

    package func hiding(in text: String) -> String { hiding(in: text.bytes).text }

    package func hiding(in bytes: Bytes) -> Bytes {
        Self.hiding(known(in: bytes) + SecretPlaces(in: bytes).ranges, in: bytes[...])
    }

    package func hidingInCommand(_ text: String) -> String {
        let bytes = text.bytes
        let places = SecretPlaces(in: bytes)
        return Self.hiding(known(in: bytes) + places.ranges + places.afterOptions, in: bytes[...]).text
    }

    /// For our own words, in which a telling name is only what a sentence is about.
    package func hidingKnown(in text: String) -> String { Self.hiding(known(in: text.bytes), in: text.bytes[...]).text }

    /// The start of a message. Its cost does not grow with the message.
    package func excerpt(of message: Bytes) -> String { excerpt(of: message) { _ in [] } }

    /// The same for a server's message, in which a long random word may be a credential too, unless `isPublic`.
    package func excerpt(ofReply message: Bytes, isPublic: (Bytes) -> Bool = { _ in false }) -> String {
        excerpt(of: message) { start in
            start.split { !$0.isAlphanumeric && !$0.isOne(of: "+/_-.~%") }
                .filter { $0.startIndex < Self.window && Self.looksRandom($0) && !isPublic(Array($0)) }.map(\.indices)
        }
    }

    private func excerpt(of message: Bytes, also more: (Bytes) -> [Range<Int>]) -> String {
        let start = Array(message.prefix(Self.window + Self.overhang))
        return Self.hiding(
            known(in: start) + SecretPlaces(in: start).ranges + more(start), in: start.prefix(Self.window)
        ).text
    }

    private func known(in text: Bytes) -> [Range<Int>] {
        var ranges: [Range<Int>] = []
        for spelling in spellings {
            var from = 0
            while let start = text.find(spelling, from: from) {
                from = start + spelling.count
                ranges.append(start..<from)
            }
        }
        return ranges
    }

    /// Ranges that overlap get one placeholder.
    private static func hiding(_ ranges: [Range<Int>], in text: ArraySlice<UInt8>) -> Bytes {
        var output = Bytes()
        var done = 0
        for range in ranges.sorted(by: { $0.lowerBound < $1.lowerBound }) where range.lowerBound < text.endIndex {
            if range.lowerBound >= done { output += text[done..<range.lowerBound] + Secrets.placeholder.utf8 }
            done = max(done, range.upperBound)
        }
        return output + text[min(done, text.endIndex)...]
    }

    /// Prose and names seldom go from a letter to a digit and back, or to a capital after every few letters.
    private static func looksRandom(_ word: ArraySlice<UInt8>) -> Bool {
        guard word.count >= 16 else { return false }
        let pairs = zip(word, word.dropFirst()).filter { $0.isAlphanumeric && $1.isAlphanumeric }
        let digitTurns = pairs.count { $0.isDigit != $1.isDigit }
        let caseTurns = pairs.count { $0 >= UInt8(ascii: "a") && $1.isLetter && $1 < UInt8(ascii: "a") }
        return digitTurns >= 2 || (digitTurns + caseTurns) * 6 >= word.count || word.allSatisfy(\.isDigit)
    }
}
