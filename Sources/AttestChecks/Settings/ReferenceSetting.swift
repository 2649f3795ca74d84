import AttestCoding
import AttestFaults
import AttestProfile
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
    /// With accounts, and with rooms whose sockets need a session and whose messages name their author.
    case logins
    /// With every policy that a config can declare.
    case policies

    private static let profiles = Dictionary(
        uniqueKeysWithValues: [Self.challenging, .claiming, .sessions, .logins].map { setting in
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
        } else if check.needs.contains(.logins) {
            self = .logins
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
        case .logins: SessionProfile.logins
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
            config.policies.tokenFollowsLastInstall = true
            config.policies.acceptsBothEnvironments = true
            config.policies.otherBundleIDs = ["com.example.clip", "com.example.watch"]
            config.policies.appIDPrefix = "LEGACY1234"
        }
        config.profile = profile
        return config
    }
}

extension Config {
    /// Declares what is true of the reference server, so that no check skips for want of it.
    package static var reference: Config {
        var config = Config()
        (config.leakedBearer, config.leakedKey) = (Fault.leakedSecret, Fault.leakedSecret)
        return config
    }

    /// The same, with the optional rules A14 and A15 switched on.
    package static var referenceWithOptionalRules: Config {
        var config = reference
        (config.allowedCategories, config.allowedBundleVersions, config.verifiesReceipts) = (
            [4, 2], ["1", "42"], true
        )
        return config
    }
}
