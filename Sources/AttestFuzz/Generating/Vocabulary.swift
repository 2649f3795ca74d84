import AttestCrypto
import AttestScenario

/// The few names that one scenario uses. They are few so that steps meet, and often nearly equal so that a server
/// which confuses them shows it.
struct Vocabulary {
    let installs: [String]
    let sockets = ["s1", "s2", "s3", "s4"]
    private(set) var games = ["{g1}", "{g2}"]
    private(set) var rooms = ["{r1}", "{r2}"]
    private(set) var addresses = ["{h1}", "{h2}", "{h3}"]
    private(set) var nonces = ["{n1}", "{n2}"]

    static let objectMembers = ["__proto__", "constructor", "toString", "hasOwnProperty", "undefined", "null", "0"]

    init(_ dice: inout Dice, isFree: Bool) {
        installs = Array(["a", "b", "c"].prefix(dice.within(1...3)))
        guard isFree else { return }
        if dice.chance(12) { games = Self.twins("g1", &dice) }
        if dice.chance(15) { rooms = Self.twins("r1", &dice) }
        if dice.chance(15) { addresses = Self.twins("h1", &dice) }
        if dice.chance(15) { nonces = Self.twins("n1", &dice) }
        if dice.chance(6) {
            // Pairs that join to the same text.
            let joint = dice.pick(["", "-", "_", "_"])
            (games, addresses) = (["{x}\(joint){y}", "{x}"], ["{z}", "{y}\(joint){z}"])
            (rooms, nonces) = (games, addresses)
        }
        if dice.chance(10) { rooms = games }
        if dice.chance(4) { games[0] = dice.pick(Self.objectMembers) }
        if dice.chance(4) { rooms[0] = dice.pick(Self.objectMembers) }
    }

    /// Two valid identifiers that are nearly the same.
    private static func twins(_ name: String, _ dice: inout Dice) -> [String] {
        let (term, filler) = ("{\(name)}", dice.pick([8, 40, 103]))
        return dice.pick([
            [term, "{\(name)^}"], [term, term + "2"], ["\(term){a*\(filler)}1", "\(term){a*\(filler)}2"],
            [term + "_a", term + "xa"], [term + "-", "-" + term],
        ])
    }
}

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
                "\n", "é",
            ])
    }

    mutating func text() -> String {
        if chance(40) {
            return "{m\(below(50))}"
                + (chance(50)
                    ? ""
                    : pick([" ", "\n", "\0tail", "é tail", "😀", "&a=b", "+", "%41", "%", "|", "\u{feff}", "e\u{301}"]))
        }
        if chance(50) { return "{x*\(pick([0, 1, 124, 125, 126, 127, 128, 255, 256, 999, 1000, 1001, 1500]))}" }
        return pick(["ping", "ping", "pong", "PING", "ping ", "pings", " ", "", "0", "null", "[1.0, 2]"])
    }
}
