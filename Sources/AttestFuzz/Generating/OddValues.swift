import AttestCrypto

/// Odd values, from the protocol's limits and from the places where parsers differ.
extension Dice {
    mutating func identifier(near term: String) -> String {
        if chance(15) { return pick(Vocabulary.objectMembers) }
        if chance(25) { return word(from: pick(["0123456789", "01e-", "-_", "aA"])) }
        if chance(30) { return term + pick(["2", "_", "-x", "{a*104}", "{a*41}"]) }
        return pick([
            "", term + "{a*105}", term + "{a*1000}",
            term + pick(["|x", " x", "\n", "\0", ".", "/", "%", "é", "[", "'", "\"", ":", "\\", "😀"]), "|" + term,
        ])
    }

    private mutating func word(from alphabet: String) -> String {
        String((0..<within(1...6)).map { _ in pick(Array(alphabet)) })
    }

    mutating func timestamp(window: Int) -> String {
        if chance(55) {
            return pick([
                "{stale}", "{early}", "{oldest}", "{newest}", "{now-\(within(1...window))}",
                "{now+\(within(1...window))}", "{now-\(window * 3)}",
            ])
        }
        return pick([
            "0", "", "NaN", "abc", "null", "Infinity", "{now}000", "-{now}", "{now}x", "{now}.5", "{now}.0", "+{now}",
            "0{now}", "{now}e0", "{9*25}", "{now+4294967296}",
        ])
    }

    mutating func counter() -> String {
        if chance(55) { return pick(["+0", "+0", "-1", "-3", "+2", "+10", "+1000"]) }
        return chance(40) ? pick(["0", "1", "2"]) : String((1 << pick([7, 8, 15, 16, 24, 31, 32])) + within(-1...1))
    }

    mutating func token(near term: String) -> String {
        pick([
            term + term, "00" + term + term + term + "abcdef", term + "ab", term + "a", term + term + term + "{a*10}",
            "{a*62}", "", "{A*2}" + term, term + pick(["g", "\n", "/x", "?", " ", "é"]) + "0",
        ])
    }

    mutating func payload() -> String {
        if chance(55) { return chance(15) ? "" : word(from: "A0+/=") }
        return "{mark}"
            + pick([
                "{A*2984}", "{/*2984}", "{A*2985}", "{A*\(below(2984))}", "==", "+/=+/", "A", "-_", "!", "\"", " ",
                "\n", "é", "{\"*2100}", "{/*2100}", "{é*700}", "{é*2100}", "{<*700}",
            ])
    }
}
