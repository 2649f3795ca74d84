import AttestCoding
import AttestCrypto
import AttestFaults
import AttestNet
import AttestSystem

// Section 4: who a publish reaches.

/// Where pushes for an install go.
struct Target: Hashable {
    var environment: String
    var token: String
}

struct Publication {
    let kind: String
    let payload: String?
    let isAccountKind: Bool
    var targets: [Target] = []
    /// The secret of its game, which only a fault has a use for.
    var secret: Bytes?
}

extension Service {
    private static let macFaults = MACFaults(
        unchecked: .publishUngated, missingSkips: .missingGameSignatureSkipsCheck,
        prefixCompared: .gameSignaturePrefixCompared, caseFolded: .gameSignatureCaseFolded)

    func publish(_ request: Incoming) throws -> HTTPResponse {
        var released: Publication?
        let result = Result {
            try transaction { try signed(request) { try resolve(request, from: $0, releasing: &released) } }
        }
        // APNs is called outside the lock: before the reply, or by the lenient server after it.
        var isDelivered = true
        if let released, isLenient {
            Threads.start { _ = self.deliver(released) }
        } else if let released {
            isDelivered = deliver(released)
        }
        try require(isDelivered || !has(.errorFailsPublish), 502, "apns-failed")
        let tokens = has(.publishRevealsTokens) ? JSON(released?.targets.map(\.token) ?? []) : nil
        let secret = has(.acceptanceRevealsSecret) ? released?.secret.map { JSON.string($0.base64url) } : nil
        return HTTPResponse(200, json: ["recipients": JSON(try result.get()), "tokens": tokens, "signedWith": secret])
    }

    /// Returns the count of recipients, and sets `released` once the pushes may go.
    private func resolve(_ request: Incoming, from install: Install, releasing released: inout Publication?) throws
        -> Int
    {
        let fields = try request.body("credID", "kind", "addresses", "payload")
        let (credID, kind) = (try fields.credID(), try fields.identifier("kind"))
        try require(!has(.numericKindUnhandled) || !kind.isDigits, 500, "internal-error")
        let slots = try fields.addresses().map { slot(try identifier(text($0)), in: credID) }
        let isAccountKind =
            has(.accountKindsByPrefix)
            ? kind.lowercased().hasPrefix("account") : ["accountJoined", "accountSeen"].contains(kind)
        var publication = Publication(kind: kind, payload: try payload(fields), isAccountKind: isAccountKind)

        let resolved = try targets(of: slots, sender: install)
        publication.targets = try resolved.filter {
            try database.run(
                "SELECT 1 FROM silenced WHERE (environment = ? OR ? = '1') AND token = ?", $0.environment,
                has(.goneInBothEnvironments) ? 1 : 0, $0.token
            ).isEmpty
        }
        if has(.sendsBeforeChecking) { released = publication }
        if let credID {
            if has(.acceptanceRevealsSecret) { publication.secret = try secret(of: .game, credID) }
            if !(has(.accountKindSkipsSignature) && isAccountKind) { try requireGameSignature(request, for: credID) }
            try require(!isAccountKind || isLenient || has(.accountKindSkipsSignature), 400, "account-kind-in-game")
        } else {
            try require(
                (isAccountKind && !has(.accountKindsNeedGame)) || has(.anyKindWithoutGame), 403, "game-required")
        }
        try require(!resolved.isEmpty || !has(.emptyPublishRefused), 404, "no-recipients")
        released = publication
        return isLenient ? resolved.count : publication.targets.count
    }

    /// P2.
    private func requireGameSignature(_ request: Incoming, for credID: String) throws {
        func isSigned(with key: Bytes) throws -> Bool {
            let values = try ["X-Body-SHA256", "X-Timestamp", "X-Nonce"].map { try request.header($0) ?? "" }
            let message = values.joined(separator: "|").bytes
            return try isRight(
                request.header("X-Game-Signature"), key: key, message: message, as: .base64url, Self.macFaults)
        }
        if has(.leakedKeySignsGames), try isSigned(with: Fault.leakedSecret.bytes) { return }
        guard let secret = try secret(of: .game, credID) ?? (has(.unknownGameHasEmptySecret) ? [] : nil) else {
            if has(.publishRegistersGame) { try store(Seed.random().bytes(32), of: .game, credID) }
            return try require(has(.unknownGameSkipsCheck) || has(.publishUngated), 403, "game-unknown")
        }
        guard try isSigned(with: secret) else { throw wrongSignature(under: secret) }
    }

    /// P3 and P4.
    private func targets(of slots: [Slot], sender: Install) throws -> [Target] {
        var (targets, seen) = ([Target](), Set<Target>())
        for (index, slot) in slots.prefix(has(.onlyFirstAddressReached) ? 1 : has(.listCappedAt50) ? 50 : .max)
            .enumerated()
        {
            var filter = "address = ?1 AND scope = ?2"
            if has(.addressesUnscoped) || (has(.accountReachesGames) && slot.scope.isEmpty)
                || (has(.onlyFirstAddressScoped) && index > 0)
            {
                filter = "address = ?1"
            }
            if has(.gameReachesAccount) { filter = "address = ?1 AND scope IN (?2, '')" }
            if has(.publishReachesWholeScope), !slot.scope.isEmpty { filter = "scope = ?2" }
            if has(.publishReachesEveryone) { filter = "?1 = ?1 AND ?2 = ?2" }
            if has(.addressMatchedWithLike) { filter = "address LIKE ?1 || '%' AND scope = ?2" }
            let holders = try database.run(
                "SELECT environment, token, key FROM addresses JOIN installs ON key = install WHERE held AND token != '' AND \(filter)",
                slot.address, slot.scope)
            for row in holders where row[2] != sender.keyID || !has(.senderExcluded) {
                let isNew = seen.insert(Target(environment: has(.mergedByTokenAlone) ? "" : row[0], token: row[1]))
                    .inserted
                if isNew || has(.duplicatesNotMerged) { targets.append(Target(environment: row[0], token: row[1])) }
            }
        }
        return targets
    }

    /// D6.
    private func payload(_ fields: Fields) throws -> String? {
        guard let value = fields.json["payload"], value != .null || !isLenient else { return nil }
        let payload = try text(value)
        let isValid =
            payload.utf8.count <= 3000
            && payload.utf8.allSatisfy { $0.isAlphanumeric || $0.isOne(of: isLenient ? "+/=-_" : "+/=") }
        let isLongText = has(.payloadLimitedAsText) && (1000...5100).contains(payload.count)
        try require(isValid || isLongText || has(.payloadUnchecked), 400, "malformed-payload")
        return payload
    }
}
