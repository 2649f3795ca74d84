import AttestCoding
import AttestFaults
import AttestNet

// Under a fault of G6, something in one request turns other faults on, for that request alone.

extension Service {
    @TaskLocal static var provoked = Set<Fault>()

    private static let unguarded: Set<Fault> = [
        .signatureUnchecked, .credentialUnchecked, .roomSignatureUnchecked, .macUnchecked, .ticketMACUnchecked,
        .scoreMACUnchecked, .feedbackMACUnchecked,
    ]

    /// The request as a faulty router reads it, and the faults that it turns on.
    func provocation(by original: HTTPRequest) -> (request: HTTPRequest, faults: Set<Fault>) {
        var request = original
        if has(.pathFoldedAfterGuard) { request.target = Self.folded(request.target) }
        if has(.methodFoldedAfterGuard) {
            let method = request.headers["X-HTTP-Method-Override"] ?? request.method.uppercased()
            request.method = method == "HEAD" ? "GET" : method
        }
        let seemsOpen = has(.pathFoldedAfterGuard) && request.target.bytes.dropFirst().text.contains("/attest/")
        let isRespelled = request.target != original.target || request.method != original.method
        var faults = isRespelled || seemsOpen ? Self.unguarded : []

        let names = Self.names(in: request)
        func turnOn(_ effects: Fault..., under fault: Fault, by words: String..., times: Int = 1) {
            if has(fault), names.count(where: { words.contains(where: $0.hasSuffix) }) >= times {
                faults.formUnion(effects)
            }
        }
        turnOn(
            .aaguidUnchecked, under: .callerAsksForDevelopment, by: "development", "sandbox", "production",
            "environment", "env")
        turnOn(
            .rpIdUnchecked, .assertionRpIdUnchecked, under: .callerOverridesApp, by: "bundleid", "identifier", "bundle")
        turnOn(
            .rootUnchecked, .signatureUnchecked, .roomSignatureUnchecked, under: .debugFlagSkipsChecks, by: "debug",
            "simulator", "skipattestation")
        turnOn(.nonceUnchecked, .signatureUnchecked, under: .callerBringsExpectedValue, by: "hash", "publickey", "pem")
        turnOn(.counterUnchecked, under: .callerBringsExpectedValue, by: "signcount", "counter")
        turnOn(.nonceUnchecked, .challengeUnchecked, under: .valueReadTwice, by: "challenge", times: 2)
        turnOn(
            .timestampUnchecked, .roomTimestampUnchecked, .roomSignatureUnchecked, under: .valueReadTwice,
            by: "timestamp", times: 2)
        turnOn(
            .requestNonceUnchecked, .roomNonceUnchecked, .roomSignatureUnchecked, .messageNonceUnchecked, .macUnchecked,
            under: .valueReadTwice, by: "nonce", times: 2)
        turnOn(.publishUngated, .addressesUnscoped, under: .valueReadTwice, by: "credid", times: 2)
        return (request, faults)
    }

    /// The letters of each parameter's, header's and member's name, in lower case.
    private static func names(in request: HTTPRequest) -> [String] {
        let parameters = (request.target.cut(at: "?").tail ?? "").split(separator: "&").map { $0.cut(at: "=").head }
        let members = (try? JSON(parsing: request.body))?.members?.map(\.key) ?? []
        return (parameters + request.headers.fields.map(\.name) + members).map { $0.lowercased().filter(\.isLetter) }
    }

    private static func folded(_ target: String) -> String {
        let (path, query) = target.cut(at: "?")
        var segments: [String] = []
        for segment in path.cut(at: ";").head.split(separator: "/").dropFirst(path.hasPrefix("http") ? 2 : 0) {
            if segment == ".." { _ = segments.popLast() } else if segment != "." { segments.append(String(segment)) }
        }
        // An identifier is never the first segment or the last.
        for index in Set([0, segments.count - 1]) where segments.indices.contains(index) {
            let word = segments[index].cut(at: ".").head
            segments[index] = (word.bytes.percentDecoded?.text ?? word).lowercased()
        }
        return "/" + segments.joined(separator: "/") + (query.map { "?" + $0 } ?? "")
    }
}
