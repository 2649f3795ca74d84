import AttestProfile
import AttestRules
import AttestRunner

/// The guards that still stand at each route: those of the profile that no failure has shown to be broken.
struct Defences {
    private let routes: [Route]
    private let failures: [CheckResult]

    init(of profile: Profile?, after failures: [CheckResult]) {
        routes = profile?.routes ?? []
        self.failures = failures
    }

    private func stands(_ kind: GuardKind, at route: Route) -> Bool {
        route.guardKinds.contains(kind) && !failures.contains { $0.breaks(kind, at: route) }
    }

    /// False where nothing is known of the routes.
    private func holds(onRoutesOf checks: [CheckResult], _ condition: (Route) -> Bool) -> Bool {
        let names = Set(checks.flatMap(\.routes))
        let sites = routes.filter { names.contains($0.name) }
        return !sites.isEmpty && sites.allSatisfy(condition)
    }

    /// Whether an attestation that has been used is refused afterwards.
    private var takesEnrolmentOnce: Bool {
        let reuses: [Defect?] = [.spentChallenge, .unissuedChallenge, .otherAttestationNonce]
        return routes.contains { route in
            route.effect == .enrol && route.signsChallenge
                && !failures.contains { reuses.contains($0.defect) && $0.routes.contains(route.name) }
        }
    }

    /// What refuses a signed request the second time, as a clause. Nil if nothing does.
    func replayStopper(despite checks: [CheckResult]) -> String? {
        func stop(_ kinds: GuardKind..., signing isSigned: (Route) -> Bool) -> Bool {
            holds(onRoutesOf: checks) { route in
                route.effect == .enrol
                    || (route.isSigned && isSigned(route) && kinds.allSatisfy { stands($0, at: route) })
            }
        }
        if stop(.challenge, signing: \.signsChallenge) { return "one-time challenges stop a replay" }
        if checks.allSatisfy({ $0.defect == .respelledKeyID }), takesEnrolmentOnce {
            return "only a second attestation of one key could use that"
        }
        if stop(.nonce, .timestamp, signing: { $0.signs(.nonce) && $0.signs(.timestamp) }) {
            return "nonces and timestamps stop a replay"
        }
        // The first is the mistake's sign. What it brings about may come under other rules.
        let isAboutNonces = checks.first.map { $0.rule == .s7 || $0.defect == .racedNonce } == true
        let others = failures.filter { failure in !checks.contains { $0.id == failure.id } }
        let isCounted = holds(onRoutesOf: checks) { route in
            route.effect == .enrol || (route.isSigned && !others.contains { $0.breaks(.assertion, at: route) })
        }
        return isAboutNonces && isCounted ? "the counter stops a replay" : nil
    }

    /// Whether only an enrolled install, or a login, gets as far as these failures.
    func demandUser(before checks: [CheckResult]) -> Bool {
        holds(onRoutesOf: checks) { route in
            let isEarned = route.needs.contains { $0.isCredential && !$0.source.guards.isEmpty }
            return stands(.assertion, at: route) || (isEarned && stands(.credential, at: route))
        }
    }
}
