import AttestProfile
import AttestScenario

extension Check.Need {
    /// Nil if the need is met.
    func skip(given facts: Facts) -> Skip? {
        let config = facts.config
        let profile = config.profile
        func unless(_ isMet: Bool, _ reason: String, bearing: Skip.Bearing = .none) -> Skip? {
            isMet ? nil : Skip(reason: reason, bearing: bearing)
        }
        func secret(_ value: String?, _ what: String, _ option: String) -> Skip? {
            guard let value else {
                return Skip(
                    reason: "give \(option) VALUE, or \(option) none if no \(what) ever shipped", bearing: .gap)
            }
            return unless(value != "none", "\(option) none says that no \(what) ever shipped", bearing: .assumption)
        }
        switch self {
        case .slow, .routes, .logins: return nil
        case .namesOtherInstall:
            let usage = profile.usage(of: .request)
            return unless(
                usage?.carried.contains("keyID") == true || profile.sends(.deviceID, in: .request),
                "the profile's signed requests send neither a key ID nor a deviceID")
        case .severalUsers:
            return unless(
                profile.hasSeveralUsers, "every install logs in to one account, so there is no second user",
                bearing: .assumption)
        case .protocolWire:
            return unless(
                profile.keeps(.wire), "it is about the protocol's own wire, and this profile does not extend it")
        case .convention:
            return unless(
                !profile.conventions.isEmpty, "it is a convention of the protocol, which this profile does not extend")
        case .protocolRelay:
            return unless(profile.keeps(.verbatimRooms), "it is a convention of the protocol's rooms")
        case .everyCase: return nil
        case .registeredRooms:
            let isOwned = profile.has(.registerRoom) || profile.letsFirstCallerSetSecret
            return unless(isOwned, "the profile's rooms need no registration")
        case .namedInstall(let action):
            // A relay has no installs, and each publish says all.
            let isNamed = !profile.has(action) || profile.namesInstall(in: action)
            return unless(isNamed, "the profile's '\(action)' does not say whose it is")
        case .policy(let policy):
            return unless(config.declares(policy), "the config does not declare \(policy.key)")
        case .carried(let field, let action):
            return unless(
                profile.usage(of: action)?.carried.contains(field.rawValue) == true,
                "the profile's '\(action)' does not send \(field)")
        case .boundChallenge:
            return unless(
                [Field.deviceID, .keyID].contains { profile.usage(of: .challenge)?.uses($0) == true },
                "the profile's challenge names no device")
        case .requestChallenge:
            return unless(
                profile.route(.request)?.challenge != nil,
                "it is for wires where each request answers a challenge; the profile has no 'requestChallenge'")
        case .encodedKeyID:
            return unless(profile.encodesKeyID(in: .enrol), "the profile's 'enrol' sends no key ID")
        case .tokenAsText:
            return unless(profile.sendsTokenAsText, "the profile sends a token's bytes, and not its text")
        case .casedMAC(let action):
            let source = action == .connect ? profile.ticket(for: action)?.source.action : nil
            return unless(
                profile.usage(of: source ?? action)?.encodings["mac"] != .hex,
                "the MAC is hex, whose case does not matter")
        case .freeIdentifier(let field):
            return unless(
                profile.hasFree(field), "the profile gives \(field) a fixed shape")
        case .forgettableRoom:
            return unless(
                config.windows.roomIdle + 3 <= config.windows.width - 2 * facts.margin,
                "with these windows a nonce's timestamp goes stale before its room can be forgotten")
        case .pushHalf:
            return unless(
                facts.reach.url != nil && profile.has(.registerGame), "there is no push half")
        case .leakedBearer: return secret(config.leakedBearer, "bearer secret", "--leaked-bearer")
        case .leakedKey: return secret(config.leakedKey, "other key", "--leaked-key")
        case .anyLeakedKey:
            return unless(![nil, "none"].contains(config.leakedKey), "no --leaked-key was given")
        case .library: return Skip(reason: "it is for verifier libraries alone")
        case .allowedCategories:
            return unless(!config.allowedCategories.isEmpty, "the config declares no allowedCategories")
        case .allowedBundleVersions:
            return unless(!config.allowedBundleVersions.isEmpty, "the config declares no allowedBundleVersions")
        case .verifiedReceipts: return unless(config.verifiesReceipts, "the config does not declare verifiesReceipts")
        }
    }
}
