import AttestCoding
import AttestCrypto
import AttestFaults
import AttestVerify

// Section 3.

/// The caller of a push route.
struct Install {
    let keyID: String
    let device: String
    var point = Bytes()
    var counter: UInt32 = 0

    var nonces: NonceSpace { NonceSpace(kind: "request", owner: keyID) }
}

/// The six headers of a signed request.
private struct Proof {
    let bodyHash, timestamp, nonce, device, keyID, assertion: String

    static let names = ["X-Body-SHA256", "X-Timestamp", "X-Nonce", "X-Device-ID", "X-Key-ID", "X-Assertion"]

    /// The values are in the order of `names`.
    init(_ values: [String]) {
        bodyHash = values[0]
        timestamp = values[1]
        nonce = values[2]
        device = values[3]
        keyID = values[4]
        assertion = values[5]
    }

    init(_ request: Incoming, gaps: Range<Int>) throws {
        let values = try Self.names.map(request.header)
        try require(values.indices.allSatisfy { values[$0] != nil || gaps.contains($0) }, 401, .missingHeader)
        self.init(values.map { $0 ?? "" })
    }

    func clientDataHash(for request: Incoming) -> Bytes {
        sha256(
            ["push-request-v1", request.http.method, request.http.path, bodyHash, timestamp, nonce, device, keyID]
                .joined(separator: "\n").bytes)
    }
}

extension Service {
    private static let timestampFaults = TimestampFaults(
        unchecked: .timestampUnchecked, futureAccepted: .futureTimestampAccepted, doubled: .windowDoubled,
        narrow: .windowTooNarrow,
        nanAccepted: .nanTimestampAccepted, parsedLoosely: .timestampParsedLoosely)

    /// Runs a route for an authenticated install.
    func signed<Result>(_ request: Incoming, _ route: (Install) throws -> Result) throws -> Result {
        let claimed = Install(
            keyID: request.http.headers["X-Key-ID"] ?? "", device: request.http.headers["X-Device-ID"] ?? "")
        if try isLetThrough(request) || isSignedWithGaps(request) { return try route(claimed) }
        let install: Install
        do {
            install = try authenticate(request) ?? claimed
        } catch let rejection as Rejection {
            applyAnyway(request, after: rejection, by: claimed) { _ = try route(claimed) }
            throw rejection
        }
        do {
            return try route(install)
        } catch {
            if has(.refusalRollsBack) { try database.script("ROLLBACK; BEGIN") }
            throw error
        }
    }

    /// Only under a fault does anything stand in for the headers (S1).
    private func isLetThrough(_ request: Incoming) -> Bool {
        let bearer = request.http.headers["Authorization"]
        return (has(.legacyBearer) && bearer == "Bearer " + Fault.leakedSecret)
            || (has(.unsetBearerMatches) && bearer == "Bearer undefined")
            || (has(.unsignedFallsThrough) && request.http.headers["X-Assertion"]?.isEmpty != false)
            || (has(.unregisterUnprotected) && request.http.method == "DELETE")
    }

    /// The fault in which a header that is missing goes into the signed text as a word.
    private func isSignedWithGaps(_ request: Incoming) throws -> Bool {
        let headers = request.http.headers
        guard has(.missingHeaderSignedAsText), headers["X-Nonce"] == nil || headers["X-Key-ID"] == nil else {
            return false
        }
        let points = try database.run("SELECT point FROM installs WHERE device = ?", headers["X-Device-ID"] ?? "")
        return Self.wordsForNothing.contains { word in
            let proof = Proof(Proof.names.map { headers[$0] ?? word })
            return points.contains { isSigned(proof, of: request, by: Bytes(base64: $0[0]) ?? []) }
        }
    }

    private func isSigned(_ proof: Proof, of request: Incoming, by point: Bytes) -> Bool {
        let examination = settings.verifier.examine(
            assertion: Bytes(base64: proof.assertion) ?? [], publicKey: point,
            clientDataHash: proof.clientDataHash(for: request), previousCounter: nil)
        return examination.refusal == nil
    }

    /// Checks S1 to S7, then spends the counter and the nonce (S8).
    private func authenticate(_ request: Incoming) throws -> Install? {
        let freshness = has(.emptyFreshnessSkipsCheck) ? 1..<(settings.challengesRequests ? 3 : 2) : 0..<0
        let proof = try Proof(request, gaps: has(.missingHeaderSkipsCheck) ? 0..<3 : freshness)
        guard let install = try findInstall(proof, for: request) else {
            try require(has(.unknownInstallAccepted), 401, "install-unknown")
            return nil
        }
        if !has(.bodyHashCheckedLast) { try requireBodyHash(proof.bodyHash, of: request) }

        let (hash, point) = (
            proof.clientDataHash(for: request),
            has(.storedKeyLosesZero) && Self.hasLeadingZero(install.point) ? [] : install.point
        )
        var verifier = settings.verifier
        if has(.callerNamesAssertionsApp) { verifier.appID = try request.header("X-App-ID") ?? verifier.appID }
        let examination = verifier.examine(
            assertion: try decode(proof.assertion, as: .base64), publicKey: point, clientDataHash: hash,
            previousCounter: nil)
        try require(
            !has(.extensionTypeUnhandled) || examination.refusal?.reason != .malformedExtensions, 500, "internal-error")
        let counter = examination.authData?.counter ?? 0
        let nonce =
            proof.nonce + (has(.noncePerRoute) ? request.route : has(.nonceKeyedWithTimestamp) ? proof.timestamp : "")
        let wasSpent = try isSpent(nonce, in: install.nonces)
        // Whether a rightly signed request spends these when it is refused is left open.
        let spendsAnyway = isLenient && examination.steps.contains { $0.reason == .signatureInvalid && $0.passed }
        if spendsAnyway || has(.counterSpentBeforeVerifying) {
            try store(counter: max(counter, install.counter), of: install)
        }
        if spendsAnyway || has(.nonceSpentBeforeVerifying) { try spend(nonce, in: install.nonces, timestamp: now) }
        try judge(examination, isAttestation: false) {
            overlooks($0, inAssertion: examination, point: point, clientDataHash: hash)
        }

        let timestamp = proof.timestamp.isEmpty ? now : try freshTimestamp(proof.timestamp, Self.timestampFaults)
        if has(.retryAccepted), wasSpent, counter == install.counter { return install }
        try requireGrowth(to: counter, of: install)
        try requireBoundedAdvance(from: install.counter, to: counter)
        try yield(under: .counterRace)
        try store(counter: counter, of: install, unless: wasSpent)
        if !proof.nonce.isEmpty { try requireUnspent(proof, wasSpent: wasSpent, of: install) }
        try yield(under: .nonceRace)
        try spend(nonce, in: install.nonces, timestamp: has(.nonceExpiresFromArrival) ? now : timestamp)
        try mixUp(Install(keyID: install.keyID, device: install.device, point: install.point, counter: counter))
        if has(.nonceCacheSmall) { try forgetNonces(in: install.nonces, keepingLast: 32) }
        if has(.bodyHashCheckedLast) { try requireBodyHash(proof.bodyHash, of: request) }
        return install
    }

    /// Only under a fault does a request save what another has loaded (S12).
    func mixUp(_ install: Install) throws {
        if let other = try rival(of: install, under: .keysMixedInRace) {
            try database.run("UPDATE installs SET point = ? WHERE key = ?", other.point.base64, install.keyID)
        }
        if install.counter > 0, let other = try rival(of: install, under: .countersMixedInRace) {
            try store(counter: other.counter, of: install)
        }
    }

    /// S2: the deviceID and the key ID together.
    private func findInstall(_ proof: Proof, for request: Incoming) throws -> Install? {
        let keyID = try installName(
            has(.keyIdHeaderFormDecoded) ? String(proof.keyID.map { $0 == "+" ? " " : $0 }) : proof.keyID)
        guard let row = try database.run("SELECT device, point, counter FROM installs WHERE key = ?", keyID).first
        else { return nil }
        try require(row[0] == stored(proof.device) || has(.deviceIdNotMatched), 401, "install-unknown")
        var install = Install(
            keyID: keyID, device: row[0], point: Bytes(base64: row[1]) ?? [], counter: UInt32(row[2]) ?? 0)
        if has(.anyKeyOfDevice) {
            let points = try database.run("SELECT point FROM installs WHERE device = ?", row[0]).compactMap {
                Bytes(base64: $0[0])
            }
            install.point = points.first { isSigned(proof, of: request, by: $0) } ?? install.point
        }
        return install
    }

    /// S5.
    private func requireBodyHash(_ given: String, of request: Incoming) throws {
        if given.isEmpty || has(.bodyHashUnchecked)
            || (has(.bodyHashSkippedOnDelete) && request.http.method == "DELETE")
        {
            return
        }
        let body = request.http.body
        lazy var rewritten = (try? JSON(parsing: body))?.compact ?? body
        let expected = sha256(has(.bodyHashedAfterParsing) ? rewritten : body)
        if has(.bodyHashPrefixCompared), expected.base64url.hasPrefix(given.prefix(16)) { return }
        if has(.reserialisedBodyAccepted), sha256(rewritten).base64url == given { return }
        try require(decode(given, as: .base64url) == expected, 400, .wrongBodyHash)
    }

    /// S4.
    private func requireGrowth(to counter: UInt32, of install: Install) throws {
        if has(.counterUnchecked) || (has(.counterMayRepeat) && counter == install.counter)
            || (has(.zeroCounterSkipsCheck) && counter == 0)
        {
            return
        }
        if has(.trustedAfterTwenty), tally[install.keyID, default: 0] >= 20 { return }
        if has(.staleCounterStored), counter < install.counter { try store(counter: counter, of: install) }
        try require(counter > install.counter, 403, .verifier(.counterNotIncreased))
        try require(!has(.counterGapRefused) || counter - install.counter == 1, 403, "counter-gap")
        try require(!has(.attestationCheckedAgain) || install.counter == 0, 403, .verifier(.nonceMismatch))
        if has(.trustedAfterTwenty) { tally[install.keyID, default: 0] += 1 }
    }

    private func store(counter: UInt32, of install: Install, unless isRefused: Bool = false) throws {
        if isRefused { return }
        let value =
            has(.counterIncremented) ? install.counter &+ 1 : has(.counterStoredIn16Bits) ? counter & 0xffff : counter
        try database.run("UPDATE installs SET counter = ? WHERE key = ?", value, install.keyID)
        if has(.counterSharedByAll) { try database.run("UPDATE installs SET counter = ?", value) }
        if has(.counterSharedByDevice) {
            try database.run("UPDATE installs SET counter = ? WHERE device = ?", value, install.device)
        }
    }

    /// S7, and in the mode where each request answers a challenge, that this server issued the nonce.
    private func requireUnspent(_ proof: Proof, wasSpent: Bool, of install: Install) throws {
        _ = try identifier(proof.nonce)
        if settings.challengesRequests, !has(.requestChallengeUnchecked) {
            let rows = try database.run(
                "SELECT 1 FROM challenges WHERE challenge = ? AND device = ? AND issued >= ?", proof.nonce,
                install.device, now - settings.maxSkew)
            try require(!rows.isEmpty, 401, "challenge-unknown")
        }
        if wasSpent, has(.refusedReplayFreesNonce) { try forget(proof.nonce, in: install.nonces) }
        try require(!wasSpent || has(.requestNonceUnchecked), 403, .spentNonce)
    }
}
