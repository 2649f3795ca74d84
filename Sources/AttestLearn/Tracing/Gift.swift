import AttestCoding
import AttestNet
import AttestProfile

/// A value that a reply gave.
struct Gift: Sendable {
    /// The same for what one endpoint gives in one place of each of its replies.
    struct Source: Hashable, Sendable {
        let endpoint: Endpoint
        /// What a profile writes to capture it.
        let reading: Expression
    }

    private static let longest = 16 << 10

    let source: Source
    /// The request that got it, by its index among the capture's.
    let giver: Int
    let name: String
    let bytes: Bytes

    /// Whether it is unlikely to turn up in a request by chance.
    var isDistinctive: Bool { bytes.isOpaque || (bytes.count >= 12 && !bytes.contains(32)) || !bytes.isPrintable }

    var isChallenge: Bool {
        name.namesChallenge || (isDistinctive && !name.namesSecret && source.endpoint.path.namesChallenge)
    }

    var isCookie: Bool { if case .call(.cookie, _) = source.reading { true } else { false } }

    static func all(in reply: HTTPResponse, from endpoint: Endpoint, giver: Int) -> [Gift] {
        var gifts: [Gift] = []
        func add(_ bytes: Bytes, _ name: String, _ reading: Expression) {
            guard (1...longest).contains(bytes.count) else { return }
            gifts.append(
                Gift(source: Source(endpoint: endpoint, reading: reading), giver: giver, name: name, bytes: bytes))
        }
        func add(_ json: JSON, _ name: String, at path: [String]) {
            switch json {
            case .string(let text), .number(let text):
                add(text.bytes, name, Function.json(.literal(path.joined(separator: ".").bytes)))
            case .array(let items): for (index, item) in items.enumerated() { add(item, name, at: path + ["\(index)"]) }
            case .object(let members):
                // A key that is itself a token would put that token into the profile.
                for member in members where !member.key.contains(".") && !member.key.bytes.isOpaque {
                    add(member.value, member.key, at: path + [member.key])
                }
            case .bool, .null: break
            }
        }
        if reply.body.count <= HTTPLimits.replyBody, let json = try? JSON(parsing: reply.body.withoutByteOrderMark) {
            add(json, "value", at: [])
        } else {
            add(reply.body, "value", .name("reply"))
        }
        for (name, value) in reply.headers.fields where !name.lowercased().isRoutineHeader {
            add(value.bytes, name, Function.header(.literal(name.bytes)))
        }
        for line in reply.headers.all("Set-Cookie").flatMap({ $0.split(separator: "\n") }) {
            let (name, value) = line.cut(at: ";").head.cut(at: "=")
            add((value ?? "").trimmed.bytes, name.trimmed, Function.cookie(.literal(name.trimmed.bytes)))
        }
        return gifts
    }
}

/// A gift in a later request.
struct Use: Sendable {
    let gift: Gift
    let part: Part
    /// What the part encodes, if it is not the gift as it was given: the gift, or what that encodes.
    var content: Bytes?
}

/// Finds the reply that gave a value.
struct GiftIndex {
    private var byValue: [Bytes: [Gift]] = [:]
    private var byContent: [Bytes: Gift] = [:]
    /// What the app has sent by itself. A reply that repeats it gives nothing.
    private var sent = Set<Bytes>()

    mutating func add(_ gifts: [Gift]) {
        for gift in gifts where !gift.isDistinctive || !sent.contains(gift.bytes) {
            // Each endpoint counts once for a value, however often it repeats it.
            let earlier = byValue[gift.bytes]?.firstIndex {
                $0.source.endpoint == gift.source.endpoint && $0.name == gift.name
            }
            guard earlier == nil else { continue }
            byValue[gift.bytes, default: []].append(gift)
            if gift.bytes.isOpaque, let content = gift.bytes.decoded, byContent[content] == nil {
                byContent[content] = gift
            }
        }
    }

    /// `challenged` is the last request whose reply held a challenge.
    mutating func use(in part: Part, challenged: Int?) -> Use? {
        let givers = byValue[part.bytes]?.filter { gift in
            gift.isDistinctive || (gift.name.namesIdentifier && (part.area == .path || part.name.namesIdentifier))
                || (gift.name.isSpelledLike(part.name) && (gift.name.namesSecret || gift.giver == challenged))
        }
        // The request that made an object is a surer source than a list, which is empty on a fresh server.
        func merit(_ gift: Gift) -> [Int] {
            let endpoint = gift.source.endpoint
            let isRelated =
                part.area == .path ? endpoint.path.mentions(part.name.lowercased()) : gift.name.isSpelledLike(part.name)
            return [
                gift.isDistinctive || isRelated ? 1 : 0, gift.isDistinctive || endpoint.method != "GET" ? 1 : 0,
                -gift.giver,
            ]
        }
        if let gift = givers?.max(by: { merit($0).lexicographicallyPrecedes(merit($1)) }) {
            return Use(gift: gift, part: part)
        }
        if part.bytes.count >= 16, let content = part.bytes.decoded,
            let gift = byValue[content]?.first(where: \.isDistinctive) ?? byContent[content]
        {
            return Use(gift: gift, part: part, content: content)
        }
        if part.bytes.count <= 256 { sent.insert(part.bytes) }
        return nil
    }
}
