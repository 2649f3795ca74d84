import AttestCoding
import AttestCrypto
import AttestMint
import AttestNet
import AttestScenario
import Foundation
import Testing

extension Dice {
    fileprivate mutating func string() -> String {
        (0..<below(6)).map { _ in pick(["a", "\"", "\\", "\n", "\0", "é", "😀", "/", " ", "\u{2028}"]) }.joined()
    }

    fileprivate mutating func json(depth: Int = 0) -> JSON {
        switch below(depth < 4 ? 6 : 4) {
        case 0: pick([.null, .bool(true), .bool(false)])
        case 1: JSON(Int(truncatingIfNeeded: next()))
        case 2, 3: .string(string())
        case 4: .array((0..<below(4)).map { _ in json(depth: depth + 1) })
        default: .object((0..<below(4)).map { _ in JSON.Member(string(), json(depth: depth + 1)) })
        }
    }

    fileprivate mutating func cbor(depth: Int = 0) -> CBOR {
        switch below(depth < 4 ? 7 : 4) {
        case 0: .unsigned(next() >> below(64))
        case 1: .negative(next() >> below(64))
        case 2: .bytes(bytes(pick([0, 23, 24, 255, 256])))
        case 3: .text(string())
        case 4: .tagged(UInt64(chance(50) ? below(24) : below(1000)), cbor(depth: depth + 1))
        case 5: .array((0..<below(4)).map { _ in cbor(depth: depth + 1) })
        default: .map((0..<below(4)).map { _ in CBOR.Entry(cbor(depth: 4), cbor(depth: depth + 1)) })
        }
    }
}

@Suite struct RoundTrips {
    @Test func textEncodings() {
        forEachSeed { dice in
            let bytes = dice.bytes(dice.below(70))
            #expect(bytes.base64 == Data(bytes).base64EncodedString())
            #expect(bytes.percentEncoded.percentDecoded == bytes)
            #expect(PEM.decode(PEM.encode(bytes)) == [bytes])
            for encoding in ByteEncoding.allCases { #expect(encoding.decodeCanonical(encoding.encode(bytes)) == bytes) }
        }
    }

    @Test(arguments: [
        ("-_8", "fbff"), ("+/8=", "fbff"), ("+_8==", "fbff"), ("QR", "41"), ("QQ=", "41"), ("", ""), ("==", ""),
        ("Q", nil), ("QQ=Q", nil), ("QQ===", nil), ("QUJD QUJD", nil), ("QUJD\n", nil), ("QUJ\0", nil),
    ])
    func spellingsOfBase64(text: String, hex: String?) { #expect(ByteEncoding.base64.decode(text.bytes)?.hex == hex) }

    @Test(arguments: [("0aFf", "Cv8="), ("", ""), ("a", nil), ("0g", nil), ("0a:ff", nil), ("0a\0\0", nil), ("é", nil)])
    func spellingsOfHex(text: String, base64: String?) {
        #expect(ByteEncoding.hex.decode(text.bytes)?.base64 == base64)
    }

    @Test func json() throws {
        try forEachSeed { dice throws in
            let value = dice.json()
            #expect(try JSON(parsing: value.compact) == value)
            #expect(try JSON(parsing: value.pretty, json5: true) == value)
            #expect((try? JSONSerialization.jsonObject(with: Data(value.compact), options: .fragmentsAllowed)) != nil)
        }
    }

    @Test(arguments: [CBOR.Lengths.shortest, .long, .indefinite]) func cbor(_ lengths: CBOR.Lengths) throws {
        try forEachSeed { dice throws in
            let item = dice.cbor()
            var reader = CBORReader(item.serialized(lengths)[...])
            #expect(try reader.read() == item)
            #expect(reader.rest.isEmpty)
        }
    }

    @Test func der() throws {
        try forEachSeed { dice throws in
            let (content, tag, oid) = (
                dice.bytes(dice.pick([0, 127, 128, 256, 1000])), dice.below(2000),
                "1.2.\(dice.below(1 << 30)).\(dice.below(200))"
            )
            let node = try ASN1Node(parsing: DER.indefinite(0x30, DER.oid(oid), DER.explicit(tag, DER.octets(content))))
            #expect(node[0]?.oid == oid)
            #expect(node[1]?.tagNumber == tag)
            #expect(node[1, 0]?.octets == content)
        }
    }

    @Test func times() {
        forEachSeed { dice in
            let seconds = dice.below(1 << 32)
            #expect(CivilTime.seconds(iso8601: CivilTime(seconds).iso8601) == seconds)
            #expect(CivilTime.seconds(httpDate: CivilTime(seconds).httpDate) == seconds)
        }
        #expect(CivilTime.seconds(httpDate: "Thu, 01-Jan-1970 00:00:01 GMT") == 1)
    }

    @Test(arguments: [
        ("1970-01-01T02:00:01.5+02:00", 1), ("1970-01-01 00:00:00-0130", 5400), ("1970-01-02", 86400),
        ("1970-01-01T00:00:00", nil), ("1970-13-01", nil), ("1970-01-01T00:00:00Zx", nil), ("1767225600", nil),
    ])
    func spellingsOfATime(text: String, seconds: Int?) { #expect(CivilTime.seconds(iso8601: text) == seconds) }

    @Test func httpAndFrames() throws {
        try forEachSeed(60) { dice in
            let body = dice.bytes(dice.pick([0, 1, 125, 126, 3000]))
            let reader = ByteReader(
                HTTPRequest("POST", "/a?b", headers: ["X-A": "b c"], body: body).serialized(chunked: dice.chance(50)))
            let head = try reader.requestHead(until: .never).request
            #expect(head.target == "/a?b" && head.headers["x-a"] == "b c")
            #expect(try reader.requestBody(head.headers, limit: 3000, until: .never) == body)
            #expect(
                try ByteReader(HTTPResponse(200, body: body).serialized()).response(to: "GET", until: .never).body
                    == body)
            let frame = Frame(UInt8(dice.below(16)), body, isFinal: dice.chance(50), isMasked: dice.chance(50))
            #expect(try Frame(from: ByteReader(frame.serialized), limit: 3000, until: .never) == frame)
        }
    }

    @Test(arguments: [
        Edit.other, .flip(-1), .cut(3), .skip(1), .overwrite(2, [9]), .insert(0, [1]), .append([0]), .text("a:b=c"),
        .replace([0xff]), .fill(3, [1, 2]), .transpose, .swapCase, .compact, .decode(.hex), .encode(.base64),
    ])
    func edits(_ edit: Edit) throws { #expect(try Edit(edit.description) == edit) }
}

@Suite struct AgainstTheSystem {
    @Test func aGlobMatchesAsFnmatchDoes() {
        forEachSeed(2000) { dice in
            let pattern = (0..<dice.below(6)).map { _ in dice.pick(["a", "b", "/", "*", "*", "?"]) }.joined()
            let name = (0..<dice.below(7)).map { _ in dice.pick(["a", "b", "/"]) }.joined()
            let folder = pattern + (pattern.hasSuffix("/") ? "*" : "/*")
            #expect(
                Glob(pattern).matches(name) == (fnmatch(pattern, name, 0) == 0 || fnmatch(folder, name, 0) == 0),
                "\(pattern) \(name)")
        }
    }

    @Test(arguments: [0, 1, 2, 3, 1000], ["", "x", "€"]) func aFillIsARepeatedString(count: Int, unit: String) {
        #expect(Edit.fill(count, unit.bytes).apply(to: [1]) == String(repeating: unit, count: count).bytes)
    }

    @Test func percentEscapesAreFoundations() {
        let unreserved = CharacterSet(
            charactersIn: "-._~0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")
        for text in ["plain-._~", (0..<128).map(UInt8.init).text + "é😀"] {
            #expect(text.bytes.percentEncoded.text == text.addingPercentEncoding(withAllowedCharacters: unreserved))
        }
    }
}

@Suite struct Strictness {
    @Test(arguments: ["{\"a\":1,}", "[01]", "{a:1}", "\"\n\"", "1 2", "[1.]", "", "'a'"])
    func jsonRefuses(_ text: String) { #expect(throws: InputError.self) { try JSON(parsing: text.bytes) } }

    @Test func jsonRefusesDeepNesting() {
        #expect(throws: InputError.self) { try JSON(parsing: String(repeating: "[", count: 100_000).bytes) }
    }

    @Test func suggestsNearNames() {
        #expect(InputError.nearest(to: "stirct", among: ["start", "strict"]) == "strict")
        #expect(InputError.nearest(to: "zebra", among: ["start", "strict"]) == nil)
    }

    @Test func serverURLs() throws {
        #expect(try ServerURL("wss://[::1]/api//v1/").description == "https://[::1]/api/v1")
        #expect(try ServerURL("ws://localhost:80").isLoopback)
        #expect(try !ServerURL("http://127.0.0.1.example.invalid").isLoopback)
        for text in ["localhost:1", "http://a:0", "http://u:p@a", "http://a?b", "http://"] {
            #expect(throws: InputError.self) { try ServerURL(text) }
        }
    }
}

@Suite struct EditsOfTexts {
    private static let seal = "1798912345678.c2VhbGVkIGJ5IHRoZSBzZXJ2ZXIhIQ=="

    @Test(arguments: [Edit.other, .truncated, .extended], 0...2)
    func changeMoreThanPaddingAtAnyDepth(_ edit: Edit, depth: Int) {
        let text = (0..<depth).reduce(Self.seal.bytes) { text, _ in text.base64.bytes }
        let essence = Edit.essence(of: edit.apply(to: text))
        #expect(essence != Edit.essence(of: text) && essence.starts(with: "1798912345678.".utf8))
    }
}
