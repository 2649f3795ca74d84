import AttestCoding
import AttestCrypto
import AttestFaults

// An app's own API (K1 and K2): an assertion is swapped for two JWTs, and the other routes take those.

extension Service {
    private enum Use: String {
        case access, refresh
    }

    /// Returns nil for a request to another route.
    func serveSession(_ request: Incoming) throws -> JSON? {
        switch request.route {
        case "POST /session":
            let claimed = request.http.headers["X-Key-ID"] ?? ""
            return try granting(tokens(for: claimed)) { try signed(request) { _ in } }
        case "POST /session/refresh":
            let token = request.http.headers["X-Refresh-Token"]
            return try granting(tokens(for: read(token).subject)) { _ = try subject(of: token, for: .refresh) }
        case "POST /redeem": return has(.redeemUnguarded) ? [:] : try signed(request) { _ in [:] }
        case "POST /notes": return try addNote(request)
        case "GET /notes":
            let rows = try database.run("SELECT text FROM notes WHERE install = ?", subject(of: bearer(request)))
            return ["notes": JSON(rows.map { $0[0] })]
        case "GET /account": return ["install": .string(has(.accountUnguarded) ? "" : try subject(of: bearer(request)))]
        case "GET /status":
            let key = (request.http.headers["X-API-Key"] ?? "").bytes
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

    private func addNote(_ request: Incoming) throws -> JSON {
        func keep(for install: String) throws {
            try database.run("INSERT INTO notes VALUES (?, ?)", install, request.body("text").text("text"))
        }
        let token = read(bearer(request))
        if has(.refusedNoteKept), !token.isGenuine { try keep(for: token.subject) }
        try keep(for: subject(of: bearer(request)))
        return [:]
    }

    private func bearer(_ request: Incoming) -> String? {
        guard case ("Bearer", let token)? = request.http.headers["Authorization"]?.cut(at: " ") else { return nil }
        return token
    }

    private func tokens(for install: String) -> JSON {
        [
            "access_token": .string(token(.access, for: install)),
            "refresh_token": .string(token(.refresh, for: install)),
        ]
    }

    private func token(_ use: Use, for install: String) -> String {
        let claims: JSON = [
            "sub": .string(install), "use": .string(use.rawValue), "jti": .string(Seed.random().alphanumerics(12)),
        ]
        let signedPart = [["alg": "HS256", "typ": "JWT"], claims].map(\.compact.base64url).joined(separator: ".")
        return signedPart + "." + signature(over: signedPart)
    }

    private func signature(over text: String) -> String { Digest.sha256.hmac(key: tokenKey, text.bytes).base64url }

    private func read(_ token: String?) -> (subject: String, use: Use?, isGenuine: Bool) {
        let parts = (token ?? "").split(separator: ".", omittingEmptySubsequences: false).map(String.init)
        let objects = parts.prefix(2).compactMap { try? JSON(parsing: Bytes(base64: $0) ?? []) }
        guard objects.count == 2 else { return ("", nil, false) }
        let isGenuine =
            (parts.count == 3 && constantTimeEqual(parts[2].bytes, signature(over: parts[0] + "." + parts[1]).bytes))
            || has(.tokenUnverified) || (has(.tokenAlgNone) && objects[0]["alg"]?.string?.lowercased() == "none")
        return (objects[1]["sub"]?.string ?? "", objects[1]["use"]?.string.flatMap(Use.init), isGenuine)
    }

    /// The install that a token was issued to.
    private func subject(of text: String?, for use: Use = .access) throws -> String {
        let token = read(text)
        try requireCredential(token.isGenuine && (token.use == use || has(.refreshTokenGivesAccess)))
        return token.subject
    }
}
