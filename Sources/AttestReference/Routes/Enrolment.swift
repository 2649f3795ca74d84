import AttestCoding
import AttestCrypto
import AttestVerify

// Section 2. A key belongs to one deviceID (A12), so its key ID alone names an install.

extension Service {
    func issueChallenge(_ request: Incoming) throws -> JSON {
        let device = stored(try identifier(request.query["deviceID"]))
        if has(.challengeRemovesInstall) { try database.run("DELETE FROM installs WHERE device = ?", device) }
        if let earlier = try earlierChallenge(for: device) { return ["challenge": .string(earlier)] }
        if isLenient { try database.run("DELETE FROM challenges WHERE device = ?", device) }
        if has(.challengeExpiresByDevice) {
            try database.run("UPDATE challenges SET issued = ? WHERE device = ?", now, device)
        }
        let challenge = Seed.random().bytes(32).base64url
        try database.run("INSERT INTO challenges VALUES (?, ?, ?, 0)", challenge, device, now)
        return ["challenge": .string(challenge)]
    }

    /// Whether a caller gets its own unspent challenge again is left open. The lenient server gives it for a moment,
    /// and after that voids it.
    private func earlierChallenge(for device: String) throws -> String? {
        var filter = "device = ?1 AND NOT spent AND issued > ?2"
        if has(.challengeRepeats) { filter = "NOT spent AND ?1 = ?1 AND issued > ?2" }
        if has(.spentChallengeReissued) { filter = "device = ?1 AND issued > ?2" }
        guard isLenient || has(.challengeRepeats) || has(.spentChallengeReissued) else { return nil }
        return try database.run("SELECT challenge FROM challenges WHERE \(filter)", device, now - 2).first?[0]
    }

    func enrol(_ request: Incoming) throws -> JSON {
        let fields = try request.body("deviceID", "keyID", "challenge", "attestation")
        let device = stored(try fields.identifier("deviceID"))
        let (keyID, name) = (try decode(fields.text("keyID"), as: .base64), try installName(fields.text("keyID")))
        let attestation = sorted(try decode(fields.text("attestation"), as: .base64))
        func examine(_ challenge: String) throws -> Examination {
            try verifier(for: attestation, in: request).examine(
                attestation: attestation, keyID: keyID, clientDataHash: sha256(challenge.bytes), at: Int(now))
        }
        if has(.missingChallengeSkipsCheck), fields.json["challenge"] == nil,
            try Self.wordsForNothing.contains(where: { try examine($0).refusal == nil })
        {
            return [:]
        }
        let challenge = try fields.text("challenge")
        let examination = try examine(challenge)
        func store() throws {
            guard let point = examination.leaf?.publicKey else { return }
            try database.run(
                "INSERT INTO installs VALUES (?, ?, ?, 0, '', '') ON CONFLICT DO UPDATE SET device = ?2", name,
                device, point.base64)
        }
        if has(.keyStoredBeforeChallenge) { try store() }
        if has(.replayedEnrolmentResetsCounter) {
            try database.run(
                "UPDATE installs SET counter = 0 WHERE key = ? AND (SELECT spent FROM challenges WHERE challenge = ?)",
                name, challenge)
        }
        try requireUsable(challenge, by: device)
        try yield(under: .challengeRace)
        if isLenient { try spend(challenge: challenge) }
        if has(.keyStoredBeforeChecks) || (has(.foreignRootKeepsKey) && examination.refusal?.reason == .untrustedRoot) {
            try store()
        }
        if has(.refusalRemovesInstall), examination.refusal != nil {
            try database.run("DELETE FROM installs WHERE device = ?", device)
        }
        try require(
            !has(.extensionTypeUnhandled) || examination.refusal?.reason != .malformedExtensions, 500, "internal-error")
        try judge(examination, isAttestation: true) { overlooks($0, inAttestation: examination, keyID: keyID) }

        try requireServedPlatform(examination.authData)

        let owner = try database.run("SELECT device FROM installs WHERE key = ?", name).first?[0]
        try require(owner ?? device == device || has(.keyMovesBetweenDevices), 403, "key-has-another-device")
        try require(owner == nil || !isLenient, 409, "already-enrolled")
        if has(.oneKeyPerDevice), owner == nil {
            try require(
                database.run("SELECT 1 FROM installs WHERE device = ?", device).isEmpty, 409, "already-enrolled")
        }

        // Nothing is written until every check has passed (A13), and a stored counter is left alone (A12).
        if !has(.challengeReusable) { try spend(challenge: challenge) }
        try store()
        try mixUp(Install(keyID: name, device: device, point: examination.leaf?.publicKey ?? []))
        if has(.newKeyReplacesOld) || (settings.hasOneKeyPerDevice && !has(.declaredOneKeyIgnored)) {
            try database.run("DELETE FROM installs WHERE device = ? AND key != ?", device, name)
        }
        if has(.enrolmentResetsCounter) {
            try database.run("UPDATE installs SET counter = 0 WHERE key = ?", name)
        }
        if has(.enrolmentClearsNonces) { try forgetNonces(in: NonceSpace(kind: "request", owner: name)) }
        return [:]
    }

    /// A1 and A2.
    private func requireUsable(_ challenge: String, by device: String) throws {
        var rows = try database.run("SELECT device, issued, spent FROM challenges WHERE challenge = ?", challenge)
        if has(.challengeMatchedByPrefix) {
            rows = try database.run(
                "SELECT device, issued, spent FROM challenges WHERE device = ? AND instr(challenge, ?) = 1 ORDER BY rowid DESC",
                device, challenge)
        }
        guard let row = rows.first else {
            if has(.unknownChallengeKept) {
                try database.run("INSERT INTO challenges VALUES (?, ?, ?, 0)", challenge, device, now)
            }
            return try require(
                has(.challengeUnchecked) || (has(.challengeStoreIsObject) && Self.objectMembers.contains(challenge)),
                401, "challenge-unknown")
        }
        let lifetime = settings.challengeLifetime / (has(.challengeExpiresEarly) ? 10 : 1) + (isLenient ? 2 : 0)
        try require(now - (Double(row[1]) ?? 0) <= lifetime || has(.challengeNeverExpires), 401, "challenge-expired")
        try require(row[2] == "0", 401, "challenge-spent")
        try require(row[0] == device || has(.challengeNotBound), 403, "challenge-has-another-device")
    }

    private func spend(challenge: String) throws {
        try database.run("UPDATE challenges SET spent = 1 WHERE challenge = ?", challenge)
    }
}
