import AttestCoding
import AttestCrypto
import AttestFaults
import AttestNet
import AttestSystem
import AttestVerify

/// The reference server's settings: the protocol's variables, and how it is told to misbehave.
package struct ReferenceSettings: Sendable {
    package var faults: Set<Fault> = []
    /// Takes the other choice on every point that the protocol leaves open.
    package var isLenient = false
    package var identity: TLSIdentity?
    package var host = "127.0.0.1"
    package var clock: @Sendable () -> Double = unixTime

    let port: Int
    let roomPort: Int?
    let teamID: String
    let bundleID: String
    var verifier: Verifier
    let receiptRoots: [X509Certificate]
    let apnsURLs: [String: ServerURL]
    /// The sink's CA. Without it, pushes go in cleartext.
    let apnsTrust: TLSTrust?
    let apnsKey: PrivateKey?
    let apnsKeyID: String
    let stateFolder: String?
    let maxSkew: Double
    let maxFuture: Double
    let otherAppIDs: [String]
    let acceptsBothEnvironments: Bool
    let refusesMacs: Bool
    let hasOneKeyPerDevice: Bool
    let tokenFollowsLastInstall: Bool
    let maxCounterAdvance: Int?
    let challengeLifetime: Double
    let roomIdle: Double
    let messageKey: String?
    /// Whether a signed request's nonce must be a challenge from this server.
    let challengesRequests: Bool
    /// Only a fault ever trusts these.
    private(set) var systemRoots: [X509Certificate] = []

    package init(environment all: [String: String], faults: Set<Fault> = []) throws {
        let environment = all.filter { !$0.value.isEmpty }
        func required(_ name: String) throws -> String {
            guard let value = environment[name] else {
                throw InputError(
                    "\(name) is not set. `attestcheck init` writes the settings, and `serve` then finds them")
            }
            return value
        }
        func number(_ name: String) throws -> Int? {
            try environment[name].map { text in
                guard let value = UInt32(text), !name.hasSuffix("PORT") || value < 65536 else {
                    throw InputError("\(name) is not a usable whole number: '\(text)'")
                }
                return Int(value)
            }
        }
        func certificates(_ name: String) throws -> [X509Certificate]? {
            try environment[name].map {
                try X509Certificate.all(in: name.hasSuffix("PEM") ? $0.bytes : Files.read($0), named: name)
            }
        }
        func list(_ name: String) -> [String]? { environment[name]?.split(separator: ",").map(\.trimmed) }

        self.faults = faults
        (teamID, bundleID) = (try required("APP_TEAM_ID"), try required("APP_BUNDLE_ID"))
        (port, roomPort) = (try number("PORT") ?? 8787, try number("ROOM_PORT"))
        let attestEnvironment = try required("APP_ATTEST_ENVIRONMENT")
        guard ["production", "development"].contains(attestEnvironment) else {
            throw InputError("APP_ATTEST_ENVIRONMENT must be production or development")
        }
        func configuredRoots() throws -> [X509Certificate]? {
            try certificates("APP_ATTEST_ROOT_CERT_PEM") ?? certificates("APP_ATTEST_ROOT_CERT_FILE")
        }
        guard let roots = faults.contains(.noRootFailsOpen) ? (try? configuredRoots()) ?? [] : try configuredRoots()
        else {
            throw InputError("neither APP_ATTEST_ROOT_CERT_PEM nor APP_ATTEST_ROOT_CERT_FILE is set")
        }
        let prefix = environment["APP_ID_PREFIX"] ?? teamID
        otherAppIDs = list("APP_OTHER_BUNDLE_IDS")?.map { "\(prefix).\($0)" } ?? []
        acceptsBothEnvironments = environment["APP_ATTEST_BOTH_ENVIRONMENTS"] == "1"
        refusesMacs = environment["REFUSE_MACS"] == "1"
        hasOneKeyPerDevice = environment["ONE_KEY_PER_DEVICE"] == "1"
        tokenFollowsLastInstall = environment["TOKEN_FOLLOWS_LAST_INSTALL"] == "1"
        maxCounterAdvance = try number("MAX_COUNTER_ADVANCE")
        verifier = Verifier(
            appID: "\(prefix).\(bundleID)", isProduction: attestEnvironment == "production", roots: roots)
        verifier.allowedCategories = list("APP_ATTEST_ALLOWED_CATEGORIES").map { Set($0.compactMap { UInt32($0) }) }
        verifier.allowedBundleVersions = list("APP_ATTEST_ALLOWED_BUNDLE_VERSIONS").map(Set.init)
        receiptRoots = try certificates("APP_ATTEST_RECEIPT_ROOT_CERT_FILE") ?? []
        if environment["APP_ATTEST_VERIFY_RECEIPTS"] == "1" { verifier.receiptRoots = receiptRoots }
        if faults.contains(.systemRootsTrusted) { systemRoots = try certificates("SSL_CERT_FILE") ?? [] }

        apnsURLs = try ["sandbox": "APNS_SANDBOX_URL", "production": "APNS_PRODUCTION_URL"].compactMapValues { name in
            let url = try environment[name].map(ServerURL.init)
            guard url?.isSecure != true else {
                throw InputError(
                    "\(name) must be an http:// URL: the reference server pushes to a sink, never to Apple")
            }
            return url
        }
        apnsTrust = try (apnsURLs.isEmpty ? nil : certificates("APNS_CA_FILE")).map {
            TLSTrust(roots: $0, checksName: true)
        }
        apnsKey = apnsURLs.isEmpty ? nil : PrivateKey(pem: try required("APNS_KEY_PEM"))
        guard apnsURLs.isEmpty || apnsKey != nil else { throw InputError("APNS_KEY_PEM is not a P-256 key in PKCS#8") }
        apnsKeyID = apnsURLs.isEmpty ? "" : try required("APNS_KEY_ID")
        (stateFolder, messageKey) = (environment["STATE_DIR"], environment["MESSAGE_KEY"])
        maxSkew = Double(try number("MAX_SKEW_SECONDS") ?? 120)
        maxFuture = try number("MAX_FUTURE_SECONDS").map(Double.init) ?? maxSkew
        challengeLifetime = Double(try number("CHALLENGE_TTL_SECONDS") ?? 300)
        roomIdle = Double(try number("ROOM_IDLE_SECONDS") ?? 600)
        challengesRequests = environment["REQUEST_CHALLENGES"] == "1"
    }
}
