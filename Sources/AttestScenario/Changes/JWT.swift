import AttestCoding
import AttestCrypto

/// A signed JSON Web Token (RFC 7519), which is known by its shape.
struct JWT {
    /// What tutorials, templates and fallbacks have for a secret. Each is tried in every spelling of `spellings`.
    private static let commonSecrets = [
        "secret", "change me", "change this", "change it", "change me please", "please change me",
        "change me in production", "change this in production", "jwt secret", "jwt secret key", "secret key",
        "my secret",
        "my secret key", "my jwt secret", "your secret", "your secret key", "your secret key here", "your jwt secret",
        "your secret key change in production", "your 256 bit secret", "super secret", "super secret key", "top secret",
        "dev secret", "dev secret key", "dev secret change me", "development secret", "default secret",
        "fallback secret",
        "test secret", "app secret", "keyboard cat", "shhhhh", "password", "default", "dev", "development", "test",
        "key",
        "jwt", "token", "admin", "secret123", "123456", "undefined", "null", "None",
        "a string secret at least 256 bits long",
    ].flatMap(spellings)
    private static let digests: [String: Digest] = ["HS256": .sha256, "HS384": .sha384, "HS512": .sha512]

    private var header: Bytes
    private var claims: Bytes
    let signature: Bytes

    init?(_ text: Bytes) {
        let parts = text.split(separator: UInt8(ascii: "."), omittingEmptySubsequences: false).map(Bytes.init)
        guard parts.count == 3, Self.read(parts[0])?["alg"] != nil, Self.read(parts[1])?.members != nil else {
            return nil
        }
        header = parts[0]
        claims = parts[1]
        signature = parts[2]
    }

    private static func spellings(of words: String) -> [String] {
        [" ", "", "-", "_"].map { words.substituting(" ", with: $0) }.flatMap { [$0, $0.uppercased()] }
    }

    private static func read(_ part: Bytes) -> JSON? {
        ByteEncoding.base64url.decode(part).flatMap { try? JSON(parsing: $0) }
    }

    private static func rewriting(_ part: Bytes, _ change: (JSON) -> JSON) -> Bytes {
        ByteEncoding.base64url.encode(change(read(part) ?? [:]).compact)
    }

    var signedPart: Bytes { header + ".".bytes + claims }

    func with(signature: Bytes) -> Bytes { signedPart + ".".bytes + signature }

    func signed(withKey key: Bytes, algorithm: String = "HS256") -> Bytes {
        let token = setting(algorithm: algorithm).marked
        return token.with(
            signature: (Self.digests[algorithm] ?? .sha256).hmac(key: key, token.signedPart).base64url.bytes)
    }

    /// Its own signature shows which guess is right, so that all of them cost one request.
    func signed(guessing word: String) -> Bytes {
        let algorithm = Self.read(header)?["alg"]?.string ?? ""
        guard let digest = Self.digests[algorithm] else { return signed(withKey: "secret".bytes) }
        let given = ByteEncoding.base64url.decode(signature)
        let guesses = [word, word.cut(at: ".").head, word.cut(at: ".").tail ?? ""] + Self.commonSecrets
        let key = guesses.first { digest.hmac(key: $0.bytes, signedPart) == given }
        return signed(withKey: (key ?? "secret").bytes, algorithm: algorithm)
    }

    var signedWithOwnSecret: Bytes {
        let key = Seed("forger").bytes(32)
        return bringing(["kty": "oct", "k": .string(key.base64url)]).signed(withKey: key)
    }

    var signedWithOwnPublicKey: Bytes {
        let key = PrivateKey(.p256, seed: Seed("forger"))
        let (x, y) = (Bytes(key.point[1...32]), Bytes(key.point[33...]))
        let token = bringing(["kty": "EC", "crv": "P-256", "x": .string(x.base64url), "y": .string(y.base64url)])
            .setting(algorithm: "ES256").marked
        return token.with(signature: key.sign(token.signedPart).raw.base64url.bytes)
    }

    /// Otherwise a server that signs with the forger's very key would be sent its own token.
    private var marked: JWT {
        var token = self
        token.claims = Self.rewriting(claims) { $0.adding(["attestcheck": 1]) }
        return token
    }

    private func bringing(_ key: JSON) -> JWT {
        var token = self
        token.header = Self.rewriting(header) { $0.setting("jwk", to: key) }
        return token
    }

    func setting(algorithm: String) -> JWT {
        var token = self
        token.header = Self.rewriting(header) { $0.setting("alg", to: .string(algorithm)) }
        return token
    }

    func changingClaims(_ change: (JSON) -> JSON) -> Bytes {
        var token = self
        token.claims = Self.rewriting(claims, change)
        return token.with(signature: signature)
    }
}

extension JSON {
    func setting(_ key: String, to value: JSON) -> JSON {
        .object([Member(key, value)] + (members ?? []).filter { $0.key != key })
    }
}
