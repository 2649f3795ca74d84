import AttestCoding
import AttestProfile
import AttestReference
import AttestRunner
import AttestScenario

/// A way to set the reference server up, with the config that describes it. Most checks apply to the usual one.
package enum ReferenceSetting: Hashable, Sendable {
    case usual
    /// With A14 and A15.
    case optionalRules
    case shortWindows
    /// It trusts none of the run's roots.
    case production
    /// A challenge from the server takes the place of each request's nonce.
    case challenging
    /// Each request names its app in headers.
    case claiming
    /// With the routes of the session profile.
    case sessions
    /// With every policy that a config can declare.
    case policies

    private static let keys = Keys()
    private static let profiles = Dictionary(
        uniqueKeysWithValues: [Self.challenging, .claiming, .sessions].map { setting in
            do {
                return (setting, try Profile(Document(parsing: setting.profileText.bytes, file: "\(setting)")))
            } catch {
                preconditionFailure("\(error)")
            }
        })

    package init(for check: Check) {
        if check.isAboutPolicy {
            self = .policies
        } else if [.a14, .a15].contains(check.rule) {
            self = .optionalRules
        } else if check.waitsOutWindow {
            self = .shortWindows
        } else if check.isForProduction {
            self = .production
        } else if check.needs.contains(.requestChallenge) {
            self = .challenging
        } else if check.needs.contains(.routes) {
            self = .sessions
        } else {
            self = check.claimsAnotherApp ? .claiming : .usual
        }
    }

    package var profile: Profile { Self.profiles[self] ?? .builtIn }

    private var profileText: String {
        self == .sessions ? SessionProfile.text : "{ extends: 'protocol', \(profileChanges) }"
    }

    private var profileChanges: String {
        switch self {
        case .challenging:
            """
            values: { nonce: "${challenge}" },
            routes: { \(SessionProfile.signedRoutes) },
            operations: {
              connect: null, registerRoom: null, message: null,
              requestChallenge: {
                path: "/attest/challenge", query: { deviceID: "${deviceID}" }, capture: { challenge: "${json('challenge')}" },
              },
            }
            """
        case .claiming: #"headers: { "X-App-ID": "${appID}", "X-App-Environment": "production" }"#
        case .usual, .optionalRules, .shortWindows, .production, .sessions, .policies: ""
        }
    }

    package func config() -> Config {
        var config = self == .optionalRules ? Config.referenceWithOptionalRules : .reference
        config.shortWindows = nil
        if self == .shortWindows {
            config.windows = .short
            config.windows.maxSkew = 13
        }
        if self == .policies {
            config.windows.maxFuture = 30
            config.policies.hasOneKeyPerDevice = true
            config.policies.maxCounterAdvance = 1000
            config.policies.refusesMacs = true
            config.policies.acceptsBothEnvironments = true
            config.policies.otherBundleIDs = ["com.example.clip", "com.example.watch"]
            config.policies.appIDPrefix = "LEGACY1234"
        }
        config.profile = profile
        return config
    }

    package func deployment(faults: Set<Fault>, timeout: Double = 2, grace: Double = 0.1) throws -> Deployment {
        var launcher = ReferenceLauncher(faults: faults)
        if self == .production { launcher.overrides["APP_ATTEST_ROOT_CERT_PEM"] = Self.keys.authority.impostor.rootPEM }
        if self == .challenging { launcher.overrides["REQUEST_CHALLENGES"] = "1" }
        var config = config()
        config.timeout = timeout
        config.grace = grace
        return try Deployment(Target(launcher: launcher), config: config, keys: Self.keys)
    }

    /// Plays checks against a fresh server.
    func play(_ checks: [Check], faults: Set<Fault>, jobs: Int = 8, isSlow: Bool = true, grace: Double = 0.1)
        -> [CheckResult]
    {
        var options = RunOptions()
        options.isSlow = isSlow
        options.jobs = jobs
        options.isAppleRootOnly = self == .production
        do {
            return Runner(try deployment(faults: faults, grace: grace), options: options).run(checks).checks
        } catch {
            return checks.map { CheckResult($0, .inconclusive, reason: "\(error)") }
        }
    }
}
