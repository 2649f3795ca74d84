import AttestCoding

// What a value, or its name, looks like. These only guess: a signature is the one thing that proves.

extension [UInt8] {
    var isHex: Bool { !isEmpty && count % 2 == 0 && allSatisfy { $0.hexValue != nil } }

    var isPrintable: Bool { allSatisfy { $0 >= 32 || $0.isSpace } && isUTF8 }

    var isJWT: Bool { starts(with: "eyJ".utf8) && count { $0.isOne(of: ".") } >= 2 && !contains(where: \.isSpace) }

    var isEmailAddress: Bool { count <= 254 && text.wholeMatch(of: /[^\s@\/]+@[^\s@\/]+\.[A-Za-z]{2,}/) != nil }

    var isUUID: Bool {
        count == 36
            && indices.allSatisfy { [8, 13, 18, 23].contains($0) ? self[$0].isOne(of: "-") : self[$0].hexValue != nil }
    }

    /// Whether a machine made it up, as it does a token. Words seldom change between digits, capitals and small letters.
    var isOpaque: Bool {
        guard count >= 16 else { return false }
        if isJWT || isUUID || (count >= 24 && isHex) { return true }
        let content = dropLast(suffix(2).count { $0.isOne(of: "=") })
        guard content.allSatisfy({ $0.isAlphanumeric || $0.isOne(of: "+/_-") }) else { return false }
        let kinds = content.filter(\.isAlphanumeric).map { $0.isDigit ? 0 : $0 & 32 + 1 }
        return zip(kinds, kinds.dropFirst()).count { $0 != $1 } >= Swift.max(6, count / 4)
    }

    /// What it encodes, if it is hex or base64.
    var decoded: Bytes? { (isHex ? ByteEncoding.hex : .base64).decode(self) }
}

extension String {
    private var letters: Bytes { lowercased().bytes.filter(\.isAlphanumeric) }

    func mentions(_ stems: String...) -> Bool {
        let letters = letters
        return stems.contains { letters.find($0.bytes) != nil }
    }

    /// Whether both are one name, in whatever case and with whatever marks between its words.
    func isSpelledLike(_ other: String) -> Bool { letters == other.letters }

    var namesChallenge: Bool { mentions("challenge", "nonce") }

    var namesIdentifier: Bool { lowercased().hasSuffix("id") || mentions("slug", "handle", "identifier") }

    var namesDevice: Bool { mentions("idfv") || (namesIdentifier && mentions("device", "install", "vendor")) }

    var namesFreeText: Bool {
        ["title", "text", "name", "note", "body", "content", "message", "description", "caption", "comment"].contains(
            where: isSpelledLike)
    }

    var namesSetting: Bool {
        mentions(
            "type", "scope", "platform", "version", "build", "locale", "lang", "country", "zone", "model", "provider",
            "method", "mode", "remember", "bundle", "client", "device", "audience", "source")
    }

    var namesSecret: Bool { FieldName(utf8).isTelling }
}

extension Part {
    /// A header that URLSession, a browser, a cache, a proxy or a tracer adds, and that says nothing of the app's design.
    var isRoutine: Bool {
        let header = name.lowercased()
        return area == .header && !place.contains(" piece ") && header.isRoutineHeader
    }
}

extension String {
    private static let routineHeaders: Set = [
        "host", "connection", "keep-alive", "upgrade", "te", "transfer-encoding", "expect", "priority", "via", "date",
        "user-agent", "referer", "cookie", "set-cookie", "cache-control", "pragma", "expires", "etag", "last-modified",
        "vary", "server", "age", "alt-svc", "dnt", "traceparent", "tracestate", "baggage", "sentry-trace", "newrelic",
        "content-length", "content-type", "content-encoding", "content-language", "strict-transport-security",
    ]

    /// For a name in lower case.
    var isRoutineHeader: Bool {
        Self.routineHeaders.contains(self)
            || ["accept-", "sec-", "proxy-", "if-", "x-forwarded-", "x-datadog-", "access-control-", "upload-"]
                .contains(where: hasPrefix)
    }
}
