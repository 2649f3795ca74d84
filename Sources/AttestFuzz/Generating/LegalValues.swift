import AttestCrypto
import AttestMint

/// Where storage, batching and encodings change their behaviour.
enum Boundaries {
    /// A further digit, and the ends of the integer and floating-point types.
    static let counters = [10, 100, 128, 256, 1000, 1 << 15, 1 << 16, 1 << 24, 1 << 31, 1_000_000_000, 1 << 32 - 40]
    /// The usual sizes of batches, pages and pools.
    static let batches = [4, 5, 8, 10, 16, 20, 25, 30, 32, 40, 50, 64, 100]
    /// The forms of a frame's length, and the usual sizes of buffers.
    static let frames = [1, 124, 125, 126, 127, 128, 255, 256, 1024, 4096, 8192, 16384, 32767, 32768, 65535, 65536]
}

/// Values that every server must take, and that some part of a real one mistakes.
extension Dice {
    /// Two valid identifiers that are nearly the same. A fresh term has up to 24 characters.
    mutating func twins(_ name: String, for topic: String, in tally: Tally) -> [String] {
        let term = "{\(name)}"
        let digits = "{\(name)#}"
        let long = "{a*\(pick([8, 40, 103, 103]))}"
        let short = "{a*\(below(4))}"
        let pairs = [
            [term, "{\(name)^}"],
            [term, term + "2"],
            [term, pick(["x", "-", "_", "0"]) + term],
            [term, term + pick(["-", "_", "_x", "-x"])],
            [term + long + "1", term + long + "2"],
            ["1" + long + term, "2" + long + term],
            // A wildcard of SQL's LIKE.
            [term + "_a", term + "xa"],
            [term + "-a", term + "_a"],
            // The same bytes as base64, and the same hash under a sum or under Java's.
            [term + short + "A", term + short + "B"],
            pick([[term + "ab", term + "ba"], [term + "Aa", term + "BB"]]),
            // The same number.
            [digits, "0" + digits],
            pick([[digits + "00001", digits + "00002"], [digits + "0", digits + "e1"]]),
        ]
        return shuffled(pick(pairs, for: topic, in: tally))
    }

    /// Two valid device tokens that are nearly the same, or are unusual.
    mutating func twinTokens(for topic: String, in tally: Tally) -> [String] {
        let pairs = [
            ["{t}", "{t}00"],
            ["{t}", "00{t}"],
            ["{t}{0*134}01", "{t}{0*134}02"],
            ["01{t}", "02{t}"],
            ["{t#}", "{u#}"],
            ["{t}{u}{f*32}", "{t}{v}{f*32}"],
        ]
        return shuffled(pick(pairs, for: topic, in: tally))
    }

    /// Leaves a secret valid, with bytes that a C string, a big integer, a text column or plain base64 would lose.
    mutating func secretEdit(for topic: String, in tally: Tally) -> Edit {
        let edits: [Edit] = [
            .overwrite(0, [0]), .overwrite(-1, [0]), .overwrite(1, [0]), .overwrite(0, [0xfb, 0xef, 0xbe]),
            .overwrite(0, [0xff, 0xff, 0xff]), .overwrite(-1, [pick([0x20, 0x0a])]), .overwrite(0, [0x20]),
            .overwrite(0, [7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7]),
        ]
        return pick(edits, for: topic, in: tally)
    }

    mutating func listLength() -> Int { min(100, pick(Boundaries.batches) + pick([0, 1, 1])) }

    /// An index at an end of a list, or on either side of the end of a batch.
    mutating func edge(ofListOf count: Int) -> Int {
        let inner = Boundaries.batches.flatMap { [$0 - 1, $0] }.filter { $0 < count }
        return inner.isEmpty || chance(45) ? pick([0, count - 1, count - 1]) : pick(inner)
    }

    mutating func legalPayload() -> String {
        if chance(35) {
            return pick([
                "", "0", "00", "007", "1e5", "12345678901234567890", "+1", "null", "true", "false", "=", "====", "=A",
                "A", "A=B", "/", "//", "+",
            ])
        }
        let unit = pick(["A", "/", "/", "+", "=", "0", "1"])
        let size = pick([1, 2, 3, 239, 240, 1008, 1009, 2032, 2033, 2983, 2984, 2984])
        return chance(20) ? "{\(unit)*\(size + 16)}" : "{mark}{\(unit)*\(size)}" + (size < 2000 ? pick(["", "="]) : "")
    }

    mutating func legalKind() -> String {
        pick([
            "0", "007", "1e5", "null", "true", "aps", "constructor", "__proto__", "toString", "-", "_", "Move", "a-b_c",
            "{k*128}", "{k*65}", "account", "accountSeen2", "accountseen", "AccountJoined", "xaccountSeen",
        ])
    }

    /// `sizes` are the lengths in bytes that matter to whatever carries the text.
    mutating func text(named name: String, around sizes: [Int]) -> String {
        switch below(10) {
        case 0...3:
            let odd = pick([
                " ", "  ", "\n", "\r\n", "\t", "\0", "é", "e\u{301}", "\u{212b}", "\u{fb01}", "😀", "&a=b", "+", "%41",
                "%2541", "%", "|", "#", "?", ";", "=", "\\", "\"", "'", "<b>", "$&", "\u{feff}", "\u{fffd}", "\u{2028}",
                "\u{a0}", "\u{7f}", "\u{ffff}",
            ])
            switch below(3) {
            case 0: return "{\(name)}\(odd)"
            case 1: return "\(odd){\(name)}"
            default: return "{\(name)}\(odd)tail\(odd)end"
            }
        case 4...7:
            let unit = pick(["x", "x", "é", "€", "😀", "%", " "])
            let size = pick(sizes)
            return "{x*\(size % unit.utf8.count)}{\(unit)*\(size / unit.utf8.count)}"
        default:
            return pick([
                "ping", "ping", "pong", "PING", "ping ", "ping\n", " ping", "pings", "\"ping\"", " ", "", "", "0",
                "007",
                "null", "false", "[1.0, 2]", "1e3",
            ])
        }
    }
}
