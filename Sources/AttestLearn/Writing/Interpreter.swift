import AttestCoding
import AttestCrypto
import AttestProfile
import AttestScenario

/// Says what one value of a request is, as an expression that has nothing secret of the capture in it.
struct Interpreter {
    private static let longestLiteral = 2000
    private static let instancesCompared = 20

    private let request: LearntRequest
    private let vocabulary: Vocabulary
    /// What a part may be, or may encode.
    private var known: [(expression: Expression, bytes: Bytes)] = []
    /// The values at each place, over several requests.
    private let instances: [String: [Bytes]]

    private var sample: Sighting { request.sample }

    init(_ request: LearntRequest, vocabulary: Vocabulary) {
        self.request = request
        self.vocabulary = vocabulary
        let sample = request.sample
        let parts = request.sightings.prefix(Self.instancesCompared).flatMap { $0.exchange.parts.flatMap(\.all) }
        instances = Dictionary(grouping: parts, by: \.place).mapValues { $0.map(\.bytes) }
        known = sample.exchange.proofs.map { (.name($0.kind.rawValue), $0.object) }
        if let key = sample.exchange.key {
            known += [(.name("keyID"), key.identifier), (.name("publicKey"), key.point)]
        }
        known.append((Function.sha256(.name("body")), sha256(sample.entry.request.body)))
        if let next = request.announced?.entry.request {
            known += [(.name("forPath"), next.path.bytes), (.name("forMethod"), next.method.bytes)]
            known += [(Function.sha256(.name("forBody")), sha256(next.body)), (.name("forBody"), next.body)]
        }
        let own = sample.entry.request
        known += [
            (.name("path"), own.path.bytes), (.name("target"), own.target.bytes), (.name("method"), own.method.bytes),
        ]
        for kind in sample.endpoint.objects {
            guard let hash = request.formula(for: kind)?.hash(with: sample.values) else { continue }
            known.append(
                (.name(kind == .assertion && request.role == .enrol ? "assertionDataHash" : "clientDataHash"), hash))
        }
    }

    /// What the capture shows the part to be, as a whole.
    func recognise(_ part: Part) -> Expression? {
        if let use = sample.uses[part.place], let gift = expression(for: use.gift) {
            guard let content = use.content else { return gift }
            let decoder: Function = use.gift.bytes.isHex ? .unhex : .unbase64
            return spelling(of: part)(content == use.gift.bytes ? gift : decoder(gift))
        }
        if part.area != .path, part.bytes.count > 1,
            let same = known.first(where: {
                $0.bytes == part.bytes && part.place != "body" || $0.bytes == part.bytes && !$0.bytes.isPrintable
            })
        {
            return same.expression
        }
        if part.bytes.count >= 16, let content = part.bytes.decoded,
            let match = known.first(where: { $0.bytes == content })
        {
            return spelling(of: part)(match.expression)
        }
        return part.time(near: sample.entry.time)
    }

    func expression(for gift: Gift) -> Expression? {
        request.giftNames[gift.source].map(Expression.name) ?? (gift.isCookie ? gift.source.reading : nil)
    }

    func spelling(of part: Part) -> Spelling {
        Spelling.of([part.bytes] + (instances[part.place] ?? [])) ?? Spelling.of([part.bytes]) ?? .base64
    }

    /// Whether its pieces mean nothing apart.
    func isOneValue(_ part: Part) -> Bool { isOneSecret(part) || part.name.namesDevice || part.bytes.isEmailAddress }

    /// Whether it must be taken as one secret, though it has parts.
    func isOneSecret(_ part: Part) -> Bool {
        let hasScheme = part.form == .joined(32) && part.parts.count == 2 && part.parts[0].bytes.allSatisfy(\.isLetter)
        let isExplained = part.all.contains { inner in
            sample.uses[inner.place] != nil || sample.exchange.proofs.contains { $0.place == inner.place }
        }
        return (isSecret(part) || isOfAccount(part)) && !isExplained && !(hasScheme && part.area == .header)
    }

    private func isSecret(_ part: Part) -> Bool {
        // A bare `key` is as often that of a setting.
        let isPlainKey = part.name.isSpelledLike("key") && part.area == .body && part.bytes.count < 16
        let isCode = part.name.mentions("code", "pin") && isOfAccount(part)
        return part.area != .path && (part.name.namesSecret || isCode) && !isPlainKey && !part.bytes.isEmpty
    }

    /// What a value most likely is that nothing in the capture explains.
    func guess(_ part: Part) -> Expression {
        let (name, bytes) = (part.name, part.bytes)
        let changes = Set(instances[part.place] ?? []).count > 1
        let isFresh =
            name.mentions("nonce", "idempoten", "requestid", "traceid", "correlation")
            && !part.place.contains(" piece ")
        if name.namesDevice, part.area != .path || bytes.isOpaque {
            return vocabulary.identifier(.deviceID, like: bytes)
        }
        if isFresh || (bytes.isOpaque && name.namesChallenge) { return vocabulary.identifier(.nonce, like: bytes) }
        if bytes.isUUID, !isSecret(part) || name.namesIdentifier {
            return vocabulary.identifier(!changes && vocabulary.isSentAgain(bytes) ? .deviceID : .nonce, like: bytes)
        }
        let isPushToken =
            bytes.isHex && bytes.count >= 64 && name.mentions("token")
            && (name + sample.endpoint.path).mentions("push", "apns", "device", "notif")
        if isPushToken, part.area != .header { return .random(like: bytes) }
        let isScheme =
            part.place.hasSuffix(" piece 1") && part.area == .header && bytes.count < 16 && bytes.allSatisfy(\.isLetter)
        if bytes.isJWT || (isSecret(part) && !isScheme) { return credential(part) }
        if isOfAccount(part) { return vocabulary.variable(for: name) }
        if bytes.isEmailAddress { return "user@example.com" }
        // A mark in what a route makes is the evidence by which a run sees another user read it.
        if part.area == .body, name.namesFreeText, request.role == .route, !request.captures.isEmpty, !bytes.isOpaque {
            return .name("mark")
        }
        guard !bytes.isOpaque || name.mentions("version", "build", "commit") else {
            return standIn(for: part, changes: changes)
        }
        guard !bytes.isPrintable || bytes.count > Self.longestLiteral else { return .literal(bytes) }
        request.doubts.append("Its '\(name)' was \(bytes.count) bytes of the app's own, and a stand-in is sent.")
        return bytes.isPrintable ? "stand-in" : .random(like: bytes)
    }

    /// Whether it swaps what the user knows for a credential.
    private var isLogin: Bool {
        request.role == .route && sample.endpoint.objects.isEmpty && sample.endpoint.method != "GET"
            && !sample.uses.values.contains { $0.part.area != .body && $0.gift.name.namesSecret && !$0.gift.isCookie }
            && sample.gifts.contains { $0.isDistinctive && $0.name.namesSecret && !$0.isChallenge }
            && (!request.grants.isEmpty || sample.endpoint.path.mentions("login", "signin", "auth", "session", "token"))
    }

    /// No name shows which field of a login is its password, so only those that are plainly settings are copied.
    func isOfAccount(_ part: Part) -> Bool {
        part.area == .body && !part.bytes.isEmpty && !part.name.namesSetting && isLogin
    }

    /// A header or a parameter is there to be checked. What one body alone holds is as often the app's own data.
    private func credential(_ part: Part) -> Expression {
        let variable = vocabulary.variable(for: part.name.isEmpty ? "token" : part.name)
        if part.place.hasSuffix(" piece 2"), part.area == .header {
            request.doubts.append("\(variable.source) is its '\(part.name)' without the first word.")
        }
        let opensSomething = request.role != .route || !request.grants.isEmpty || isLogin
        guard part.area == .body, !opensSomething, !vocabulary.isSentElsewhere(part.bytes) else {
            return Function.credential(variable)
        }
        request.doubts.append(
            "'\(part.name)' is sent, and never forged. If the server must check it, write credential(\(variable.source))."
        )
        return variable
    }

    /// For a value that a machine made up. It may be a secret, so it is not copied.
    private func standIn(for part: Part, changes: Bool) -> Expression {
        let stays = !changes && (vocabulary.isSentAgain(part.bytes) || [.header, .query].contains(part.area))
        if part.area == .path {
            request.doubts.append(
                "No reply gave the part of its path after '\(part.name)', so that is read from the environment.")
            return vocabulary.variable(for: part.name + "_id")
        }
        if stays, part.name.namesIdentifier, part.name.mentions("user", "account") {
            return vocabulary.identifier(.deviceID, like: part.bytes)
        }
        if stays,
            request.sightings.count > 1 || vocabulary.isSentAgain(part.bytes)
                || !request.signedPlaces.contains(part.place)
        {
            request.doubts.append("'\(part.name)' is taken for a secret. If it is none, write it as text.")
            return credential(part)
        }
        if request.signedPlaces.contains(part.place), part.bytes.count <= 64 {
            return vocabulary.identifier(.nonce, like: part.bytes)
        }
        request.doubts.append("Nothing shows how the app makes '\(part.name)', so random bytes are sent.")
        return .random(like: part.bytes)
    }
}
