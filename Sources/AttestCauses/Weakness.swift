import AttestCoding
import AttestProfile
import AttestRunner
import AttestScenario

/// Something that the profile itself shows to be unprotected, so that no check can be played against it.
package struct Weakness: Sendable {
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
        return [
            weakness(
                "challenge-unsigned",
                "The device does not sign the challenge, so a captured proof goes with any fresh one.",
                fix: "Put the challenge in clientData, in the app and on the server."
            ) { $0.hasProof && $0.challenge != nil && !$0.usage.signed.contains("challenge") },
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
                "body-unsigned", "The body is not signed, so whoever intercepts a request can change it.",
                fix: "Sign the SHA-256 of the body, or of its content if the body holds the assertion or the MAC."
            ) { $0.isAuthenticated && $0.template.hasBody && !$0.signsItsBody },
            weakness(
                "path-unsigned", "The path is not signed, so a signature for a harmless route opens any other.",
                fix: "Sign the path, and on the server take it from the request."
            ) { profile.lets($0, standFor: "path", by: \.template.fixedPath) },
            weakness(
                "method-unsigned", "The method is not signed, so a signature fits any method that its path has.",
                fix: "Sign the method, and on the server take it from the request."
            ) { profile.lets($0, standFor: "method", by: \.template.method) },
            weakness(
                "nonce-unsigned", "The nonce is not signed, so a captured request can be sent again with a new one.",
                fix: "Sign the nonce, in the app and on the server."
            ) { $0.has(.nonce) && !$0.signs("nonce") && !$0.signs("challenge") },
            weakness(
                "timestamp-unsigned", "The timestamp is not signed, so a captured request can be made to look fresh.",
                fix: "Sign the timestamp, in the app and on the server."
            ) { $0.has(.timestamp) && !$0.signs("timestamp") && !$0.signs("challenge") },
            weakness(
                "secret-in-url", "A lasting secret is in the URL, so it reaches the logs of every proxy on the way.",
                fix: "Send it in a header or the body, or swap it for a ticket that works once."
            ) { $0.hasSecretInURL },
        ].compactMap { $0 }
    }
}

extension Profile {
    /// Whether a route leaves this part unsigned. For a MAC that matters only beside another request that differs in it,
    /// and whose MAC is made in the same way.
    fileprivate func lets(_ route: Route, standFor name: String, by part: (Route) -> String?) -> Bool {
        guard route.isAuthenticated, !route.signs(name) else { return false }
        return route.isSigned
            || routes.contains {
                !$0.isSigned && $0.usage.authenticated == route.usage.authenticated && part($0) != part(route)
            }
    }
}

extension Route {
    fileprivate var isAuthenticated: Bool { isSigned || has(.mac) }

    /// By its assertion or by its MAC.
    fileprivate func signs(_ name: String) -> Bool { usage.signed.contains(name) || usage.authenticated.contains(name) }

    /// A MAC may cover each of the body's values by name.
    fileprivate var signsItsBody: Bool {
        let values = usage.inBody.subtracting(["mac", "body", "bodyHash"]).filter {
            Field(rawValue: $0) != nil || $0 == "mark"
        }
        return signs("body") || signs("content") || usage.inBody.contains("clientData")
            || (!isSigned && !values.isEmpty && values.allSatisfy(signs))
    }

    /// A challenge that is fetched and not signed is a weakness of its own.
    fileprivate var isFresh: Bool {
        challenge != nil || needs.contains(where: \.isOnce)
            || !usage.signed.union(usage.authenticated).isDisjoint(with: ["timestamp", "nonce"])
    }

    fileprivate var hasSecretInURL: Bool {
        let passing = needs.filter { !$0.isCredential || $0.isOnce }.map(\.name)
        return !usage.inURL.isDisjoint(with: ["secret"] + credentials.filter { !passing.contains($0) })
    }
}

extension RunReport {
    package var weaknesses: [Weakness] { profile.map(Weakness.all) ?? [] }
}
