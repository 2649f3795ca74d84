import AttestCoding
import AttestCrypto
import AttestLearn
import AttestMint
import AttestProfile

/// An app whose requests go straight into a HAR file. It knows nothing of profiles.
struct RecordedApp {
    struct Request {
        var method = "POST"
        var target: String
        var headers: [(String, String)] = []
        var body = ""
    }

    static let now = 1_800_000_000
    private static let authority = TestAuthority(seed: 1)

    var entries: [JSON] = []
    var dice: Dice
    private var device: FakeDevice

    init(seed: UInt64 = 1) {
        dice = Dice(Seed(seed))
        device = FakeDevice(appID: appID, authority: Self.authority, seed: seed)
    }

    var keyID: String { device.keyID.base64 }
    var har: Bytes { (["log": ["entries": .array(entries)]] as JSON).compact }

    mutating func token() -> String { dice.bytes(24).hex }
    mutating func attestation(of data: Bytes) -> Bytes { device.attest(clientDataHash: sha256(data)) }
    mutating func assertion(of data: Bytes) -> Bytes { device.assert(clientDataHash: sha256(data)) }

    mutating func send(_ request: Request, status: Int = 200, reply: JSON = [:], headers: [(String, String)] = []) {
        func fields(_ pairs: [(String, String)]) -> JSON {
            .array(pairs.map { ["name": .string($0), "value": .string($1)] })
        }
        entries.append([
            "startedDateTime": .string(CivilTime(Self.now).iso8601),
            "request": [
                "method": .string(request.method), "url": .string("https://api.test.example" + request.target),
                "headers": fields(request.headers), "postData": ["text": .string(request.body)],
            ],
            "response": [
                "status": JSON(status), "headers": fields(headers), "content": ["text": .string(reply.compact.text)],
            ],
        ])
    }

    mutating func fetchChallenge() -> String {
        let challenge = dice.bytes(32).base64
        send(Request(method: "GET", target: "/challenge"), reply: ["challenge": .string(challenge)])
        return challenge
    }

    mutating func enrol(reply: JSON = [:]) {
        let challenge = fetchChallenge()
        let body: JSON = [
            "key": .string(keyID), "challenge": .string(challenge),
            "object": .string(attestation(of: challenge.bytes).base64),
        ]
        send(Request(target: "/enrol", body: body.compact.text), reply: reply)
    }

    /// With the key ID and the assertion in headers.
    mutating func send(_ request: Request, signing data: Bytes, reply: JSON = [:], headers: [(String, String)] = []) {
        var signed = request
        signed.headers += [("X-Key-ID", keyID), ("X-Assertion", assertion(of: data).base64)]
        send(signed, reply: reply, headers: headers)
    }

    func lesson(literals: [String] = [], seconds: Double = 60) throws -> Lesson {
        Lesson(from: try Capture(har: har, file: "app.har"), search: Search(literals: literals, seconds: seconds))
    }

    func comparison(with text: String) throws -> Comparison {
        Comparison(of: try Profile(document(text), isPlayed: false), with: try Capture(har: har, file: "app.har"))
    }
}
