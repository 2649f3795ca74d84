import AttestCoding

/// A choice that a sound server may make, and that the config can declare.
package enum Policy: String, CaseIterable, Sendable {
    case oneKeyPerDevice, maxCounterAdvance, refusesMacs, bothEnvironments, otherBundleIDs, appIDPrefix
    case tokenFollowsLastInstall

    /// Its place in the config.
    var key: String { "policies." + rawValue }
}

/// The policies that the config declares.
package struct Policies: Sendable {
    package var hasOneKeyPerDevice = false
    /// By how much a counter may be above the stored one.
    package var maxCounterAdvance: Int?
    package var refusesMacs = false
    package var acceptsBothEnvironments = false
    package var otherBundleIDs: [String] = []
    /// The start of the App ID, where that is not the team ID.
    package var appIDPrefix: String?
    /// Whether a device token belongs to the install that registered it last, and to no other.
    package var tokenFollowsLastInstall = false

    package init() {}

    init(_ document: Document) throws {
        try document.allow(Policy.allCases.map(\.rawValue))
        func value(_ policy: Policy) -> Document? { document[policy.rawValue] }
        func name(_ place: Document, forbidding: StaticString) throws -> String {
            let text = try place.string()
            guard !text.isEmpty, !text.utf8.contains(where: { $0.isSpace || $0.isOne(of: forbidding) }) else {
                throw place.error("'\(text.shortened(to: 40))' cannot be a part of an App ID")
            }
            return text
        }
        hasOneKeyPerDevice = try value(.oneKeyPerDevice)?.bool() ?? false
        maxCounterAdvance = try value(.maxCounterAdvance)?.int(in: 1...1 << 31)
        tokenFollowsLastInstall = try value(.tokenFollowsLastInstall)?.bool() ?? false
        refusesMacs = try value(.refusesMacs)?.bool() ?? false
        acceptsBothEnvironments = try value(.bothEnvironments)?.bool() ?? false
        otherBundleIDs = try value(.otherBundleIDs)?.items().map { try name($0, forbidding: ",{") } ?? []
        appIDPrefix = try value(.appIDPrefix).map { try name($0, forbidding: ".,{") }
    }

    /// The variables that tell a started server of them.
    var settings: [String: String] {
        let all: [String: String?] = [
            "ONE_KEY_PER_DEVICE": hasOneKeyPerDevice ? "1" : nil,
            "MAX_COUNTER_ADVANCE": maxCounterAdvance.map(String.init),
            "REFUSE_MACS": refusesMacs ? "1" : nil, "APP_ATTEST_BOTH_ENVIRONMENTS": acceptsBothEnvironments ? "1" : nil,
            "APP_OTHER_BUNDLE_IDS": otherBundleIDs.isEmpty ? nil : otherBundleIDs.joined(separator: ","),
            "APP_ID_PREFIX": appIDPrefix, "TOKEN_FOLLOWS_LAST_INSTALL": tokenFollowsLastInstall ? "1" : nil,
        ]
        return all.compactMapValues { $0 }
    }
}

extension Config {
    func declares(_ policy: Policy) -> Bool {
        switch policy {
        case .oneKeyPerDevice: policies.hasOneKeyPerDevice
        case .maxCounterAdvance: policies.maxCounterAdvance != nil
        case .tokenFollowsLastInstall: policies.tokenFollowsLastInstall
        case .refusesMacs: policies.refusesMacs
        case .bothEnvironments: policies.acceptsBothEnvironments
        case .otherBundleIDs: !policies.otherBundleIDs.isEmpty
        case .appIDPrefix: policies.appIDPrefix ?? teamID != teamID
        }
    }

    /// Every App ID that the server accepts. The first is the usual one.
    package var appIDs: [String] {
        ([bundleID] + policies.otherBundleIDs).map { "\(policies.appIDPrefix ?? teamID).\($0)" }
    }
}
