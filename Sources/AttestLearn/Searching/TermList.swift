import AttestCoding
import AttestProfile

/// Lists the terms that are tried for one request.
struct TermList {
    private struct Value {
        let expression: Expression
        var cost: Int
        var name: String?
        var inLong: (with: Int, without: Int)?
        var leads = false
        var isGift = false
    }

    static let mostValues = 200

    /// The cheapest first.
    private(set) var terms: [Term] = []
    /// The names of the values, for the user.
    private(set) var tried: [String] = []
    private let known: [String: Bytes]

    init(for sighting: Sighting, proof: Proof, literals: [String]) {
        known = sighting.values
        let values =
            literals.map { Value(expression: .literal($0.bytes), cost: 0, inLong: (0, 4), leads: true) }
            + Self.requestValues(of: sighting, beside: proof) + Self.partValues(of: sighting, beside: proof)
            + sighting.offered.map { gift in
                let distance = min(sighting.index - gift.giver, 3)
                let cost = gift.isChallenge ? 2 : (gift.isDistinctive ? 4 : 6) + distance
                return Value(
                    expression: .name(gift.place), cost: cost, name: gift.name, inLong: gift.isChallenge ? (1, 1) : nil,
                    isGift: true)
            }
        var listed = Set<Expression>()
        for value in values.sorted(by: { $0.cost < $1.cost }).prefix(Self.mostValues)
        where listed.insert(value.expression).inserted {
            add(value)
            if case .name(let name) = value.expression { tried.append(name) }
        }
        terms.sort { $0.cost < $1.cost }
    }

    private static func requestValues(of sighting: Sighting, beside proof: Proof) -> [Value] {
        let (method, target) = (Expression.name("method"), Expression.name("target"))
        var values = [
            Value(expression: method, cost: 2, inLong: (0, 2), leads: true),
            Value(expression: .name("path"), cost: 2, inLong: (0, 2), leads: true),
            Value(expression: Function.concat(method, " ", .name("path")), cost: 4),
            Value(expression: Function.base64(.name("keyID")), cost: 5), Value(expression: .name("host"), cost: 7),
        ]
        if !proof.place.hasPrefix("query") {
            values += [
                Value(expression: target, cost: 3, inLong: (3, 0), leads: true),
                Value(expression: Function.concat(method, " ", target), cost: 4),
                Value(expression: Function.concat(.name("origin"), target), cost: 6),
            ]
        }
        if !proof.place.hasPrefix("body") { values.append(Value(expression: .name("body"), cost: 1, inLong: (3, 0))) }
        return values
    }

    private static func partValues(of sighting: Sighting, beside proof: Proof) -> [Value] {
        let unplayable = ["header host", "header cookie", "header accept-encoding", "header content-length"]
        return sighting.exchange.parts.filter { !unplayable.contains($0.place) }.flatMap { outer in
            (outer.isRoutine ? [outer] : outer.all).compactMap { part in
                let gift = sighting.uses[part.place]?.gift
                guard part.place != "body", !part.all.contains(where: { $0.place == proof.place }),
                    part.area != .path || gift != nil || part.bytes.isOpaque
                else { return nil }
                let isOwnHeader = part.area == .header && part.place == outer.place && !part.isRoutine
                let cost = cost(of: part, gift: gift, isOwnHeader: isOwnHeader, at: sighting.entry.time)
                var value = Value(expression: .name(part.place), cost: cost, name: part.name, isGift: gift != nil)
                let varies = cost <= 3 || part.bytes.isOpaque
                if isOwnHeader || varies { value.inLong = isOwnHeader && varies ? (0, 2) : (1, 1) }
                return value
            }
        }
    }

    private static func cost(of part: Part, gift: Gift?, isOwnHeader: Bool, at time: Int?) -> Int {
        if gift?.isChallenge == true { return 1 }
        let isFresh = part.name.mentions("nonce", "time") || part.bytes.isUUID || part.time(near: time) != nil
        if isFresh || part.place.hasSuffix(" inside") { return 2 }
        if gift != nil { return 3 }
        if part.isRoutine { return 8 }
        if part.place.contains(" piece ") { return 7 }
        return isOwnHeader ? 4 : 5
    }

    private mutating func add(_ value: Value) {
        let plain = value.expression
        let isBody = plain == .name("body")
        guard let bytes = plain.evaluated(with: known), !bytes.isEmpty || isBody else { return }
        terms.append(
            Term(
                expression: plain, bytes: bytes, cost: value.cost, inLong: value.inLong, leads: value.leads,
                mayBeHash: value.isGift))
        let hash = Function.sha256(plain)
        func add(_ form: Expression, extra: Int, inLong: Int? = nil) {
            guard let bytes = form.evaluated(with: known) else { return }
            terms.append(
                Term(
                    expression: form, bytes: bytes, cost: value.cost + extra, inLong: inLong.map { ($0, 0) },
                    mayBeHash: value.isGift && form != hash))
        }
        // Swift's encoders escape a slash unless they are told not to.
        func add(json form: Expression, extra: Int) {
            if form != plain { add(form, extra: extra) }
            if form != plain || !isBody { add(Function.escapeSlashes(form), extra: extra + 2) }
        }
        let isLikely = value.cost <= 2
        if bytes.count >= 8, !plain.isLiteral {
            if bytes.isHex { add(Function.unhex(plain), extra: isLikely ? 1 : 4) }
            let decoder: Function = bytes.contains { $0.isOne(of: "-_") } ? .unbase64url : .unbase64
            if !bytes.isUUID, ByteEncoding.base64.decode(bytes) != nil {
                add(decoder(plain), extra: isLikely && !bytes.isHex ? 1 : 4)
            }
        }
        let hashCost = isBody ? 2 : isLikely ? 5 : 8
        add(hash, extra: hashCost)
        for encoder in [Function.hex, .base64, .base64url] {
            add(encoder(hash), extra: hashCost, inLong: isBody ? 3 : nil)
        }
        if bytes.first?.isOne(of: "{[") == true {
            add(json: plain, extra: 0)
            add(json: Function.sortedJSON(plain), extra: 2)
        }
        guard let name = value.name, bytes.isUTF8 else { return }
        let opening = Expression.literal("{".bytes + JSON.string(name).compact + ":".bytes)
        add(json: Function.concat(opening, Function.jsonString(plain), "}"), extra: isLikely ? 3 : 8)
        if (try? JSON(parsing: bytes)) != nil { add(Function.concat(opening, plain, "}"), extra: isLikely ? 5 : 8) }
    }
}
