import AttestCoding
import AttestCrypto
import AttestFaults

/// Games and rooms register their secrets alike (P1, P8, R1, R8), each with faults of its own.
struct SecretKind {
    let name: String
    let replaced, conflictWrites, halfCompared, sameRefused, race, loserStored, anyLength, onlyZeroRefused: Fault
    let weakAccepted, oddRefused: Fault

    static let game = SecretKind(
        name: "game", replaced: .gameSecretReplaced, conflictWrites: .gameConflictStillWrites,
        halfCompared: .gameSecretHalfCompared,
        sameRefused: .sameGameSecretRefused, race: .gameRace, loserStored: .gameRaceLoserStored,
        anyLength: .gameSecretAnyLength,
        onlyZeroRefused: .gameSecretOnlyZeroRefused, weakAccepted: .weakGameSecretAccepted,
        oddRefused: .oddGameSecretRefused)
    static let room = SecretKind(
        name: "room", replaced: .roomSecretReplaced, conflictWrites: .roomConflictStillWrites,
        halfCompared: .roomSecretHalfCompared,
        sameRefused: .sameRoomSecretRefused, race: .roomRace, loserStored: .roomRaceLoserStored,
        anyLength: .roomSecretAnyLength,
        onlyZeroRefused: .roomSecretOnlyZeroRefused, weakAccepted: .weakRoomSecretAccepted,
        oddRefused: .oddRoomSecretRefused)
}

extension Service {
    private func table(_ kind: SecretKind) -> String { has(.roomsShareGameSecrets) ? "room" : kind.name }

    func secret(of kind: SecretKind, _ id: String) throws -> Bytes? {
        try database.run("SELECT secret FROM secrets WHERE kind = ? AND id = ?", table(kind), stored(id)).first.flatMap
        { Bytes(base64: $0[0]) }
    }

    func store(_ secret: Bytes, of kind: SecretKind, _ id: String) throws {
        try database.run(
            "INSERT OR REPLACE INTO secrets VALUES (?, ?, ?, ?)", table(kind), stored(id), secret.base64, now)
    }

    /// The first secret stays.
    func register(secret text: String, of kind: SecretKind, _ id: String) throws {
        let (offered, known) = (try decode(text, as: .base64url), try secret(of: kind, id))
        // Which refusal a weak second secret gets is left open.
        if known == nil || !isLenient {
            try require(offered.count == 32 || has(kind.anyLength), 400, "secret-wrong-length")
            try require(!isWeak(offered, kind), 400, "secret-weak")
        }
        guard let known, !has(kind.replaced),
            !(has(.repeatUnlocksGame) && known != offered && tally[kind.name + id] != nil)
        else {
            try yield(under: kind.race)
            try yield(under: kind.loserStored)
            let isLate = try has(kind.loserStored) && secret(of: kind, id) ?? offered != offered
            try store(offered, of: kind, id)
            return try require(!isLate, 409, "secret-conflict")
        }
        if has(kind.conflictWrites) { try store(offered, of: kind, id) }
        let isSame = has(kind.halfCompared) ? known.prefix(16) == offered.prefix(16) : constantTimeEqual(known, offered)
        let status = kind.name == "room" && has(.roomConflictIs403) ? 403 : 409
        try require(
            isSame && !has(kind.sameRefused), status,
            has(.conflictRevealsSecret) ? "expected \(known.base64url)" : "secret-conflict")
        if has(.repeatUnlocksGame) { tally["game" + id] = 1 }
    }

    private func isWeak(_ secret: Bytes, _ kind: SecretKind) -> Bool {
        guard let first = secret.first, !has(kind.weakAccepted) else { return false }
        if has(kind.onlyZeroRefused) { return secret.allSatisfy { $0 == 0 } }
        if has(kind.oddRefused) { return first == 0 || Set(secret).count < 8 || secret.base64url.hasPrefix("-") }
        return secret.allSatisfy { $0 == first }
    }

    func wrongSignature(under secret: Bytes) -> Rejection {
        Rejection(403, has(.refusalRevealsSecret) ? "not signed with \(secret.base64url)" : "mac-invalid")
    }
}
