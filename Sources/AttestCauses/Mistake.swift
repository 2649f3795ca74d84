import AttestRules
import AttestRunner

/// Something that a server's author can get wrong, and what must then fail on any server, in `run` and in `fuzz`.
package struct Mistake: Sendable {
    /// Makes the mistakes of one severity, so that a table reads `bypass("…", shownBy: …)`.
    struct Maker {
        let severity: Cause.Severity

        /// - Parameters:
        ///   - signs: The failures that show it. Any one will do, and the first is the best example.
        ///   - secondSigns: If given, one of these must have failed too.
        ///   - contradictions: Checks that cannot pass on a server with this mistake.
        ///   - consequences: The failures that it brings about, and that alone would mean something else.
        func callAsFunction(
            _ title: String, fix: String? = nil, shownBy signs: Signs..., and secondSigns: Signs...,
            unlessPassed contradictions: Signs..., explains consequences: Signs...
        ) -> Mistake {
            // A real device that crashes the server is locked out all the same.
            let crashes = severity == .lockout ? [Signs.crashed(Signs(signs.filter(\.arePlain)))] : []
            return Mistake(
                severity: severity, title: title, fix: fix, signs: Signs(signs + crashes),
                secondSigns: Signs(secondSigns),
                contradictions: Signs(contradictions), consequences: Signs(consequences))
        }
    }

    static let bypass = Maker(severity: .bypass)
    static let lockout = Maker(severity: .lockout)
    static let delivery = Maker(severity: .delivery)
    static let crash = Maker(severity: .crash)
    static let hardening = Maker(severity: .hardening)

    /// Of two that account for the same failures, the earlier is taken.
    package static let all: [Mistake] = [
        bypasses, attestations, realDevices, enrolment, assertions, freshness, credentials, secrets, publishing,
        pushes, apnsTrouble, rooms, relay, messages, appliedRefusals, input, crashes, restarts, pinning,
    ].flatMap { $0 }

    package let severity: Cause.Severity
    package let title: String
    /// Nil where the rule's own fix says it all.
    let fix: String?
    fileprivate let signs: Signs
    fileprivate let secondSigns: Signs
    fileprivate let contradictions: Signs
    fileprivate let consequences: Signs
    /// For a mistake of some routes: the consequences that show on the others too.
    fileprivate var remoteConsequences: Signs?

    /// It is a mistake of some routes, and on any other explains only these failures.
    func onItsRoutes(elsewhere consequences: Signs...) -> Mistake {
        var mistake = self
        mistake.remoteConsequences = Signs(consequences)
        return mistake
    }

    package var defects: [Defect] { [signs, secondSigns, contradictions, consequences].flatMap(\.defects) }

    /// The indices of the failures that show it. Empty if it has not shown.
    func signs(among failures: [CheckResult]) -> [Int] {
        let first = signs.indices(in: failures)
        let second = first.isEmpty ? [] : secondSigns.indices(in: failures)
        guard secondSigns.isEmpty || !second.isEmpty else { return [] }
        var seen = Set<Int>()
        return (first + second).filter { seen.insert($0).inserted }
    }

    /// `routes` are those on which it has shown. What passed only on others says nothing against it.
    func isRuledOut(by results: [CheckResult], on routes: Set<String>) -> Bool {
        results.contains { result in
            guard contradictions.include(result) else { return false }
            return result.sites.isEmpty ? result.status == .pass : routes.contains { result.sites[$0] == .pass }
        }
    }

    /// `routes` are those on which it has shown.
    func explains(_ failure: CheckResult, on routes: Set<String>) -> Bool {
        guard let remoteConsequences, !routes.isSuperset(of: failure.routes) else {
            return consequences.include(failure)
        }
        return remoteConsequences.include(failure)
    }
}
