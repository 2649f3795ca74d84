import AttestCoding
import AttestProfile
import AttestScenario

/// Something that the profile itself shows to be unprotected, so that no check can be played against it.
package struct Weakness: Sendable {
    /// These two are the holes of F2 and F3, which are then absent by design.
    static let oneAPNsHost = "one-apns-host"
    static let unscopedPublish = "publish-unscoped"

    fileprivate static let unprovedName = "name-unproved"

    package let id: String
    /// What is unprotected, and what follows from that.
    package let title: String
    package let fix: String
    package let routes: [String]

    package var json: JSON {
        ["id": .string(id), "title": .string(title), "fix": .string(fix), "routes": JSON(routes)]
    }

    package static func all(in profile: Profile) -> [Weakness] {
        func weakness(_ id: String, _ title: String, fix: String, where isWeak: (Route) -> Bool) -> Weakness? {
            let routes = profile.routes.filter(isWeak).map(\.name)
            return routes.isEmpty ? nil : Weakness(id: id, title: title, fix: fix, routes: routes)
        }
        let unsigned = Set(profile.routes.flatMap(\.unsignedFields)).sorted()
        let logins = (profile.runSetUp + profile.installSetUp).flatMap(\.template.capturedNames)
        return [
            weakness(
                "challenge-unsigned",
                "The device does not sign the challenge, so a captured proof goes with any fresh one.",
                fix: "Put the challenge in clientData, in the app and on the server."
            ) { $0.hasProof && $0.challenge != nil && !$0.signsChallenge },
            weakness(
                "enrolment-unchallenged",
                "Enrolment answers no server challenge, so a recorded attestation can be sent again, and may reset the counter.",
                fix: "Issue a random challenge that works once, and have the device attest over it."
            ) { $0.action == .enrol && $0.challenge == nil },
            weakness(
                "no-freshness",
                "Nothing that is signed is fresh, so a request that an attacker holds back can be sent later.",
                fix: "Sign a server challenge, or a timestamp and a nonce, and check them."
            ) { $0.isAuthenticated && !$0.isFresh },
            weakness(
                "body-unsigned",
                "Whoever intercepts a request can change what is not signed in its body: \(unsigned.listed(atMost: 8)).",
                fix: "Sign the SHA-256 of the body, or of its content if the body holds the assertion or the MAC."
            ) { !$0.unsignedFields.isEmpty },
            weakness(
                "path-unsigned", "The path is not signed, so a signature for a harmless route opens any other.",
                fix: "Sign the path, and on the server take it from the request."
            ) { profile.lets($0, standFor: .path, by: \.template.fixedPath) },
            weakness(
                "method-unsigned", "The method is not signed, so a signature fits any method that its path has.",
                fix: "Sign the method, and on the server take it from the request."
            ) { profile.lets($0, standFor: .method, by: \.template.method) },
            weakness(
                "nonce-unsigned", "The nonce is not signed, so a captured request can be sent again with a new one.",
                fix: "Sign the nonce, in the app and on the server."
            ) { $0.has(.nonce) && !$0.signs(.nonce) && !$0.signsChallenge },
            weakness(
                "timestamp-unsigned", "The timestamp is not signed, so a captured request can be made to look fresh.",
                fix: "Sign the timestamp, in the app and on the server."
            ) { $0.has(.timestamp) && !$0.signs(.timestamp) && !$0.signsChallenge },
            weakness(
                "secret-in-url", "A lasting secret is in the URL, so it reaches the logs of every proxy on the way.",
                fix: "Send it in a header or the body, or swap it for a ticket that works once."
            ) { $0.hasSecretInURL },
            weakness(
                "grant-unguarded", "A request with no guard gives out a credential, so anyone can have one.",
                fix: "Ask for an assertion, a login or the room's secret before granting it."
            ) {
                $0.guards.isEmpty && !$0.template.grantedNames.isEmpty && !$0.assigns(.roomID)
                    && $0.usage.carried.isDisjoint(with: logins)
            },
            weakness(
                unprovedName,
                "Requests name their install only by a deviceID, so whoever learns one can enrol a key for it, and be that user.",
                fix: "Name an install by its key ID, or ask for a login before a deviceID gets another key."
            ) { $0.action == .enrol && profile.leavesNameUnproved },
            weakness(
                "room-open", "The socket has no guard, so whoever knows a room's ID can enter it.",
                fix: "If the rooms are not public, register a secret for each, or ask for a ticket."
            ) { $0.effect == .join && $0.guards.isEmpty },
            weakness(
                oneAPNsHost,
                "No request names an APNs environment, so the server must guess it, and a wrong guess loses pushes.",
                fix: "Have the app send its environment with its token, and choose APNs's host by that."
            ) { $0.givesTarget && profile.has(.publish) && !profile.namesEnvironment },
            weakness(
                unscopedPublish,
                "A publish proves no secret of its recipient's, so whoever may publish can push to any address it learns.",
                fix: "Give each address a scope with a secret or a grant, and have a publish prove that."
            ) { $0.effect == .publish && !$0.has(.secret) && profile.ticket(for: .publish) == nil },
        ].compactMap { $0 }
    }
}

extension Profile {
    /// Whether a route leaves this part unsigned. That matters only beside another request that differs in it, and
    /// that is signed in the same way.
    fileprivate func lets(_ route: Route, standFor field: Field, by part: (Route) -> String?) -> Bool {
        guard route.isAuthenticated, !route.signs(field) else { return false }
        return routes.contains {
            $0.isSigned == route.isSigned && part($0) != part(route)
                && ($0.isSigned || $0.usage.authenticated == route.usage.authenticated)
        }
    }
}

extension Route {
    private static let guardValues = [
        "assertion", "mac", "keyID", "clientData", "clientDataHash", "bodyHash", "timestamp", "nonce", "secret",
        "credential",
    ]

    fileprivate var isAuthenticated: Bool { isSigned || has(.mac) }

    /// The members of its body that no signature covers. Those that only carry a guard or the key ID are left out.
    fileprivate var unsignedFields: [String] {
        guard isAuthenticated, !signs(.body) else { return [] }
        let guarding = Self.guardValues + credentials + (challenge?.template.capturedNames ?? [])
        return usage.bodyFields.filter { field in
            field.values.isEmpty || !field.values.allSatisfy { guarding.contains($0) || signs(name: $0) }
        }.map { $0.name.isEmpty ? "all of it" : $0.name }
    }

    /// A challenge that is fetched and not signed is a weakness of its own.
    fileprivate var isFresh: Bool {
        challenge != nil || needs.contains(where: \.isOnce) || signs(.timestamp) || signs(.nonce)
    }

    fileprivate var hasSecretInURL: Bool {
        let passing = needs.filter { !$0.isCredential || $0.isOnce }.map(\.name)
        return !usage.inURL.isDisjoint(with: ["secret"] + credentials.filter { !passing.contains($0) })
    }
}

extension RunReport {
    package var weaknesses: [Weakness] {
        (profile.map(Weakness.all) ?? []).filter { !refusesSecondKey || $0.id != Weakness.unprovedName }
    }
}
