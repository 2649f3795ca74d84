import AttestCoding
import AttestProfile
import AttestScenario

/// What a run has shown of one guard of one request.
package struct GuardResult: Sendable {
    package enum Status: String, Sendable {
        /// It was forged and refused, beside a control that was accepted.
        case checked
        case broken, unchecked
        /// It was forged and refused, where no control can be accepted.
        case unconfirmed
    }

    package let route: String
    package let kind: GuardKind
    package let status: Status
    /// Why it is unchecked.
    package private(set) var reason: String?
    /// Whether it is unchecked though the user did not take it out, so that the run has no verdict.
    package private(set) var isOwed = false

    package var json: JSON {
        [
            "route": .string(route), "guard": .string(kind.rawValue), "status": .string(status.rawValue),
            "reason": reason.map { .string($0.inert) },
        ]
    }

    /// `results` has every check of the catalogue, whether or not it was selected.
    static func all(in results: [(check: Check, result: CheckResult)], given facts: Facts) -> [GuardResult] {
        facts.profile.routes.flatMap { route in
            route.guardKinds.compactMap { GuardResult($0, at: route, in: results, given: facts) }
        }
    }
}

extension GuardResult {
    /// Nil for a timestamp or a nonce that guards nothing.
    private init?(
        _ kind: GuardKind, at route: Route, in results: [(check: Check, result: CheckResult)], given facts: Facts
    ) {
        let field: Field? = [.timestamp: .timestamp, .nonce: .nonce][kind]
        self.route = route.name
        self.kind = kind
        let own = results.filter { $0.result.forgedGuard(at: route) == kind }
        let isBroken = results.contains { $0.result.breaks(kind, at: route) }
        if !isBroken, let field, !route.signs(field) || facts.ignores(field, in: route) { return nil }
        guard !isBroken, !own.contains(where: { $0.result.sites[route.name] == .pass }) else {
            status = isBroken ? .broken : .checked
            return
        }
        let aimed = own.filter { $0.check.forges(at: route, of: facts.profile) }.map(\.result)
        let skips = aimed.compactMap(\.skip)
        guard field == nil || aimed.contains(where: { $0.bearing != .none }) else { return nil }
        status = aimed.contains { $0.status == .unconfirmed } ? .unconfirmed : .unchecked
        guard status == .unchecked else { return }
        if aimed.contains(where: { $0.sites[route.name] == .crash }) {
            // Those checks have failed already.
            reason = "its forgeries got a 5xx or no answer, which is no refusal"
        } else if let undecided = aimed.first(where: { $0.wasInconclusive(at: route) }) {
            reason = undecided.reason
            isOwed = true
        } else {
            let waiver = skips.first(where: \.isWaived)
            reason = (waiver ?? skips.weightiest)?.reason ?? "no check can forge it there"
            isOwed = waiver == nil
        }
    }
}

extension CheckResult {
    fileprivate func wasInconclusive(at route: Route) -> Bool {
        isPerRoute ? sites[route.name] == .inconclusive : status == .inconclusive
    }
}

extension Check {
    fileprivate func forges(at route: Route, of profile: Profile) -> Bool {
        variants(on: profile).flatMap(\.steps).contains {
            $0.expectation?.verdict == .refused && profile.route(of: $0) === route
        }
    }
}
