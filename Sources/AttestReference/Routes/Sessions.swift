import AttestCoding
import AttestCrypto
import AttestFaults

// An app's own logins (K1 to K5): an assertion is swapped for two JWTs, and the other routes take those.

/// What a JWT says, whether or not it is true.
struct SessionToken {
    enum Use: String {
        case access, refresh
    }

    var subject = ""
    var session = ""
    var use: Use?
    /// Whether this server has signed it.
    var isOwn = false
    /// Whether it passes for that, which under a fault is not the same.
    var isGenuine = false
}

extension Service {
    /// Returns nil for a request to another route.
    func serveSession(_ request: Incoming) throws -> JSON? {
        let headers = request.http.headers
        switch request.route {
        case "POST /accounts":
            let name = Seed.random().bytes(8).hex
            return ["account": .string(name + signature(over: name))]
        case "POST /accounts/attest": return try enrol(request, for: headers["X-Account"] ?? "")
        case "POST /session":
            let install = headers["X-Key-ID"] ?? ""
            let name = has(.sessionNamedByInstall) ? install : Seed.random().alphanumerics(12)
            let session = SessionToken(subject: install, session: name)
            return try granting(tokens(like: session)) { try signed(request) { _ in } }
        case "POST /session/refresh":
            let token = headers["X-Refresh-Token"]
            return try granting(tokens(like: read(token))) { _ = try verified(token, for: .refresh) }
        case "DELETE /session": return try end(accessToken(of: request).session)
        case "POST /session/end":
            let (access, refresh) = (
                try accessToken(of: request), try verified(headers["X-Refresh-Token"], for: .refresh)
            )
            let isOthers = access.isOwn && refresh.isOwn && access.subject != refresh.subject
            try require(!isOthers || has(.logoutEndsAnySession), 403, "token-of-other-install")
            return try end(refresh.session)
        case "POST /session/long": return try granting(renewal(after: "")) { try signed(request) { _ in } }
        case "POST /session/renew":
            let token = headers["X-Renewal"] ?? ""
            return try granting(renewal(after: token)) { try retirePredecessor(of: token) }
        case "POST /redeem": return has(.redeemUnguarded) ? [:] : try signed(request) { _ in [:] }
        case "GET /account":
            return ["install": .string(has(.accountUnguarded) ? "" : try accessToken(of: request).subject)]
        case "GET /status":
            let key = (headers["X-API-Key"] ?? "").bytes
            let isPrefix = has(.apiKeyPrefixCompared) && !key.isEmpty && Fault.apiKey.bytes.starts(with: key)
            try requireCredential(isPrefix || constantTimeEqual(key, Fault.apiKey.bytes))
            return [:]
        default: return nil
        }
    }

    func requireCredential(_ isRight: Bool) throws {
        try require(isRight || has(.credentialUnchecked), 401, "credential-invalid")
    }

    /// Makes the reply only once the check has passed (K2).
    func granting(_ grant: @autoclosure () throws -> JSON, after check: () throws -> Void) throws -> JSON {
        do {
            try check()
        } catch var rejection as Rejection where has(.refusalGrants) {
            rejection.extra = try grant()
            throw rejection
        }
        return try grant()
    }

    func bearer(_ request: Incoming) -> String? {
        guard case ("Bearer", let token)? = request.http.headers["Authorization"]?.cut(at: " ") else { return nil }
        return token
    }

    func accessToken(of request: Incoming) throws -> SessionToken { try verified(bearer(request), for: .access) }

    func read(_ token: String?) -> SessionToken {
        let parts = (token ?? "").split(separator: ".", omittingEmptySubsequences: false).map(String.init)
        let objects = parts.prefix(2).compactMap { try? JSON(parsing: Bytes(base64: $0) ?? []) }
        guard objects.count == 2 else { return SessionToken() }
        let (header, claims) = (objects[0], objects[1])
        let isOwn =
            parts.count == 3 && constantTimeEqual(parts[2].bytes, signature(over: parts[0] + "." + parts[1]).bytes)
        let isTrusted =
            has(.tokenUnverified) || (has(.tokenAlgNone) && header["alg"]?.string?.lowercased() == "none")
            || (has(.tokenBringsKey) && header["jwk"] != nil)
        return SessionToken(
            subject: claims["sub"]?.string ?? "", session: claims["sid"]?.string ?? "",
            use: claims["use"]?.string.flatMap(SessionToken.Use.init), isOwn: isOwn, isGenuine: isOwn || isTrusted)
    }

    /// A12: a key belongs to the account that enrolled it.
    private func enrol(_ request: Incoming, for account: String) throws -> JSON {
        try requireCredential(
            constantTimeEqual(account.dropFirst(16).bytes, signature(over: String(account.prefix(16))).bytes))
        let key = (try? JSON(parsing: request.http.body))?["keyID"]?.string ?? ""
        let owner = try database.run("SELECT account FROM accounts WHERE key = ?", key).first?[0]
        try require(owner ?? account == account || has(.keyOnTwoAccounts), 403, "key-has-another-account")
        let reply = try enrol(request)
        try database.run("INSERT OR IGNORE INTO accounts VALUES (?, ?)", key, account)
        return reply
    }

    private func end(_ session: String) throws -> JSON {
        try database.run("INSERT OR IGNORE INTO logouts VALUES (?)", session)
        if !has(.socketSurvivesLogout) { relay.closeSockets(of: session) }
        return [:]
    }

    private func renewal(after predecessor: String) throws -> JSON {
        let token = Seed.random().bytes(16).hex
        try database.run("INSERT INTO renewals VALUES (?, ?)", token, predecessor)
        return ["renewal": .string(token)]
    }

    /// K4: a token works until one that was given for it is used.
    private func retirePredecessor(of token: String) throws {
        let predecessor = try database.run("SELECT predecessor FROM renewals WHERE token = ?", token).first?[0]
        try requireCredential(predecessor != nil)
        if !has(.renewedTokenKept) { try database.run("DELETE FROM renewals WHERE token = ?", predecessor ?? "") }
    }

    private func tokens(like earlier: SessionToken) -> JSON {
        [
            "access_token": .string(token(.access, like: earlier)),
            "refresh_token": .string(token(.refresh, like: earlier)),
        ]
    }

    private func token(_ use: SessionToken.Use, like earlier: SessionToken) -> String {
        let claims: JSON = [
            "sub": .string(earlier.subject), "sid": .string(earlier.session), "use": .string(use.rawValue),
            "jti": .string(Seed.random().alphanumerics(12)),
        ]
        let signedPart = [["alg": "HS256", "typ": "JWT"], claims].map(\.compact.base64url).joined(separator: ".")
        return signedPart + "." + signature(over: signedPart)
    }

    private func signature(over text: String) -> String { Digest.sha256.hmac(key: tokenKey, text.bytes).base64url }

    func verified(_ text: String?, for use: SessionToken.Use) throws -> SessionToken {
        let token = read(text)
        let isSpared = has(use == .access ? .logoutNotEnforced : .logoutKeepsRefresh)
        let hasEnded = try !isSpared && !database.run("SELECT 1 FROM logouts WHERE session = ?", token.session).isEmpty
        try requireCredential(token.isGenuine && !hasEnded && (token.use == use || has(.refreshTokenGivesAccess)))
        return token
    }
}
