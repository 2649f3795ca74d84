import AttestApple
import AttestCoding
import AttestMint
import AttestProfile
import AttestRules
import AttestScenario
import AttestSystem

/// The server's three windows, in seconds.
package struct Windows: Sendable {
    package var maxSkew = 120
    /// How far ahead a timestamp may be, where that is not `maxSkew`.
    package var maxFuture: Int?
    package var challengeLifetime = 300
    package var roomIdle = 600

    package var future: Int { maxFuture ?? maxSkew }
    var width: Int { maxSkew + future }

    package static let standard = Windows()
    /// For a second copy of a started server, so that `--slow` takes under a minute.
    package static let short = Windows(maxSkew: 22, challengeLifetime: 10, roomIdle: 8)
}

/// What the runner knows about the server under test.
package struct Config: Sendable {
    package static let version = 1

    package var teamID = "ATTESTCHK1"
    package var bundleID = "com.example.attestcheck"
    package var isProduction = true
    package var profile = Profile.builtIn
    package var windows = Windows()
    package var policies = Policies()
    /// Nil where no second copy of the server can be started.
    package var shortWindows: Windows? = .short
    package var bodyLimit = 64 << 10
    package var messageLimit = 64 << 10
    package var timeout = 5.0
    package var grace = 1.0
    /// Requests a second. Nil is no limit on loopback, and a gentle one elsewhere.
    package var rate: Double?
    /// `none` declares that none ever shipped.
    package var leakedBearer: String? { didSet { leakedBearer = Self.leaked(leakedBearer) } }
    package var leakedKey: String? { didSet { leakedKey = Self.leaked(leakedKey) } }
    package var messageKey: String?
    package var allowedCategories: [Int] = []
    package var allowedBundleVersions: [String] = []
    package var verifiesReceipts = false
    package var hasRoomPort = false
    /// Rules or check IDs, each with the reason why it does not apply.
    package var inapplicable: [(pattern: String, reason: String)] = []
    package var sinkListen = "127.0.0.1"
    /// The name by which the server reaches the sink, if that is not `sinkListen`.
    package var sinkHost: String?
    /// The sandbox's port and production's.
    package var sinkPorts: [Int]?
    /// What the stand-in for the receipt service says of every device.
    package var riskMetric = 1

    /// By how much a store may lag behind its writes.
    var longestLag: Double { 1.2 * grace }

    /// Where a process on this machine finds the sink.
    var sinkAddress: String { ["0.0.0.0", "::"].contains(sinkListen) ? "127.0.0.1" : sinkListen }

    /// The name by which the server reaches the sink.
    package var sinkName: String { sinkHost ?? sinkAddress }

    package var appID: String { "\(policies.appIDPrefix ?? teamID).\(bundleID)" }

    /// False if a part of it is the placeholder, or it starts with something that is no team's ID.
    package var hasRealAppID: Bool {
        let prefix = appID.cut(at: ".").head
        return prefix != Config().teamID && bundleID != Config().bundleID && prefix == prefix.uppercased()
    }

    var environment: AttestEnvironment { isProduction ? .production : .development }

    package init() {}

    static func requireKnownKeys(in document: Document) throws {
        try document.requireVersion(version)
        try document.allow([
            "version", "teamID", "bundleID", "environment", "profile", "windows", "shortWindows", "limits",
            "timeoutSeconds", "graceSeconds", "rate",
            "leakedBearer", "leakedKey", "messageKey", "allowedCategories", "allowedBundleVersions", "verifiesReceipts",
            "separateRoomPort", "inapplicable", "sink", "policies",
        ])
    }

    package init(_ document: Document) throws {
        try Self.requireKnownKeys(in: document)
        teamID = try document["teamID"]?.string().trimmed ?? teamID
        bundleID = try document["bundleID"]?.string().trimmed ?? bundleID
        if let environment = document["environment"] {
            isProduction = try environment.choice("environment") == AttestEnvironment.production
        }
        if let given = document["profile"] {
            profile =
                try given.json.string.map {
                    try Profile(path: Files.resolve($0, beside: document.file))
                } ?? Profile(given)
        }
        try readTimesAndLimits(document)
        policies = try document["policies"].map(Policies.init) ?? policies
        try readSecrets(document)
        allowedCategories = try document["allowedCategories"]?.items().map { try $0.int(in: 0...255) } ?? []
        allowedBundleVersions = try document["allowedBundleVersions"]?.items().map { try $0.string() } ?? []
        (verifiesReceipts, hasRoomPort) = (
            try document["verifiesReceipts"]?.bool() ?? false, try document["separateRoomPort"]?.bool() ?? false
        )
        inapplicable =
            try document["inapplicable"]?.members().map { pattern, reason in
                guard Rule(id: pattern) != nil || pattern.contains("/") else {
                    throw reason.error(InputError.unknown("rule", pattern, among: Rule.allCases.map(\.id)))
                }
                guard try !reason.string().trimmed.isEmpty else {
                    throw reason.error("give the reason, which the report prints")
                }
                return (pattern, try reason.string())
            } ?? []
        if let sink = document["sink"] {
            try sink.allow(["listen", "host", "sandboxPort", "productionPort", "riskMetric"])
            riskMetric = try sink["riskMetric"]?.int(in: ReceiptService.metrics) ?? riskMetric
            (sinkListen, sinkHost) = (try sink["listen"]?.string() ?? sinkListen, try sink["host"]?.string())
            if sink["sandboxPort"] != nil || sink["productionPort"] != nil {
                sinkPorts = try ["sandboxPort", "productionPort"].map { try sink.required($0).int(in: 1...65535) }
            }
        }
    }

    private mutating func readSecrets(_ document: Document) throws {
        func secret(_ key: String) throws -> String? {
            if let given = document[key], given.json == "" { throw given.error("it is empty") }
            return try document[key]?.string()
        }
        leakedBearer = try secret("leakedBearer")
        leakedKey = try secret("leakedKey")
        messageKey = try secret("messageKey")
    }

    /// `None` says that nothing leaked, as `none` does. Tried as a secret, it would be refused, and prove nothing.
    private static func leaked(_ value: String?) -> String? { value?.trimmed.lowercased() == "none" ? "none" : value }

    private mutating func readTimesAndLimits(_ document: Document) throws {
        try document["windows"]?.allow(["maxSkewSeconds", "maxFutureSeconds", "challengeTTLSeconds", "roomIdleSeconds"])
        windows.maxSkew = try document["windows"]?["maxSkewSeconds"]?.int(in: 1...86400) ?? windows.maxSkew
        windows.maxFuture = try document["windows"]?["maxFutureSeconds"]?.int(in: 0...86400)
        windows.challengeLifetime =
            try document["windows"]?["challengeTTLSeconds"]?.int(in: 1...86400) ?? windows.challengeLifetime
        windows.roomIdle = try document["windows"]?["roomIdleSeconds"]?.int(in: 1...86400) ?? windows.roomIdle
        if try document["shortWindows"]?.bool() == false { shortWindows = nil }
        try document["limits"]?.allow(["bodyBytes", "messageBytes"])
        bodyLimit = try document["limits"]?["bodyBytes"]?.int(in: 16384...Edit.maximumSize) ?? bodyLimit
        messageLimit = try document["limits"]?["messageBytes"]?.int(in: 4096...Edit.maximumSize) ?? messageLimit
        timeout = try document["timeoutSeconds"]?.number(in: 0.05...600) ?? timeout
        grace = try document["graceSeconds"]?.number(in: 0...600) ?? grace
        rate = try document["rate"]?.number(in: 0.01...1_000_000)
    }

    /// Reads `TEAMID.bundle.id`.
    package mutating func setAppID(_ text: String) throws {
        guard case (let team, let bundle?) = text.trimmed.cut(at: "."), !team.isEmpty, !bundle.isEmpty else {
            throw InputError("'\(text)' is not an App ID: it is the team ID, a dot, and the bundle ID")
        }
        (teamID, bundleID) = (team, bundle)
    }

    /// Why the config says that this rule, or this check, does not apply.
    package func exemption(for rule: Rule, id: String = "") -> String? {
        inapplicable.first { Rule(id: $0.pattern) == rule || Glob($0.pattern).matches(id) }?.reason
    }
}

package enum AttestEnvironment: String, CaseIterable, Sendable {
    case production, development
}
