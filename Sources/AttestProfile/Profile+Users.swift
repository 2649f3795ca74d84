import AttestCoding
import AttestScenario

// Whose things are, as far as a profile shows that.

extension Profile {
    /// False if every install logs in to one account, so that what is one's is the other's too.
    package var hasSeveralUsers: Bool {
        let logins = (installSetUp + routes).filter {
            $0.template.readsReply && !$0.hasProof && $0.needs.isEmpty && $0.scope == nil && $0.effect == nil
                && ($0.action == .setUp || !$0.template.grantedNames.isEmpty)
        }
        return !runSetUp.contains(where: \.template.readsReply) && logins.allSatisfy(\.makesOwnAccount)
    }

    /// The routes after which this credential is dead.
    package func revokers(of name: String) -> [Route] { routes.filter { $0.template.revoked.contains(name) } }

    /// Whether anyone who knows a deviceID may be able to enrol a key for it, and be taken for that install.
    package var leavesNameUnproved: Bool {
        guard let enrol = route(.enrol), enrol.usage.uses(.deviceID), !enrol.has(.mac), enrol.credentials.isEmpty,
            installSetUp.isEmpty
        else { return false }
        let handles = ["keyID", "publicKey"] + enrol.template.capturedNames + enrol.template.grantedNames
        let signed = routes.filter(\.isSigned)
        return !signed.isEmpty
            && signed.allSatisfy { $0.usage.uses(.deviceID) && $0.usage.carried.isDisjoint(with: handles) }
    }
}

extension Route {
    /// What it names that an earlier request of the same install has made.
    package var objects: [Grant] {
        needs.filter { !$0.isCredential && $0.source.action.isOwnRoute && $0.source.writes && $0.source.scope == nil }
    }

    /// Whether it ends this credential and grants none, so that a dead one gets nothing by being accepted.
    package func onlyRevokes(_ name: String) -> Bool {
        template.grantedNames.isEmpty && template.revoked.contains(name)
    }

    /// Whether a server can tell which install it is from.
    package var showsUser: Bool { isSigned || needs.contains(where: \.isPersonal) }

    /// For a login. With a password, it is the name beside that which must differ.
    fileprivate var makesOwnAccount: Bool {
        let fields = usage.bodyFields
        guard template.hasBody || !usage.fixedCredentials.isEmpty, !usage.isRandom else { return true }
        guard fields.contains(where: { FieldName($0.name.utf8).isTelling || $0.values.contains("credential") }) else {
            return usage.uses(.deviceID) || usage.uses(.keyID)
        }
        return fields.contains { $0.values.contains("deviceID") && !$0.name.lowercased().contains("id") }
    }
}

extension Grant {
    /// Whether it is a credential of one install, and not of a room, a game or an address.
    package var isPersonal: Bool { isCredential && source.scope == nil && !belongsToAddress }

    package var lastsUntilNext: Bool { source.template.singleUses[name] == .untilNext }
}
