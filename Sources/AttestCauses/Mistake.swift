import AttestRules
import AttestRunner

/// Something that a server's author can get wrong, and what must then fail on any server, in `run` and in `fuzz`.
package struct Mistake: Sendable {
    /// Makes the mistakes of one severity, so that a table reads `lockout("…", shownBy: …)`.
    struct Maker {
        let severity: Cause.Severity
        var who: Cause.Who?

        /// - Parameters:
        ///   - signs: The failures that show it. Any one will do, and the first is the best example.
        ///   - secondSigns: If given, one of these must have failed too.
        ///   - contradictions: Checks that cannot pass where a server has this mistake.
        ///   - consequences: The failures that it brings about, and that alone would mean something else.
        func callAsFunction(
            _ title: String, fix: String? = nil, shownBy signs: Signs..., and secondSigns: Signs...,
            unlessPassed contradictions: Signs..., explains consequences: Signs...
        ) -> Mistake {
            Mistake(
                severity: severity, who: who, title: title, fix: fix, signs: Signs(signs),
                secondSigns: Signs(secondSigns), contradictions: Signs(contradictions),
                consequences: Signs(consequences))
        }
    }

    // A bypass is named for who can use it.
    static let anyone = Maker(severity: .bypass, who: .anyone)
    static let app = Maker(severity: .bypass, who: .app)
    static let user = Maker(severity: .bypass, who: .user)
    static let observer = Maker(severity: .bypass, who: .observer)
    static let lockout = Maker(severity: .lockout)
    static let delivery = Maker(severity: .delivery)
    static let crash = Maker(severity: .crash)
    static let hardening = Maker(severity: .hardening)

    /// Of two that account for the same failures, the earlier is taken.
    package static let all: [Mistake] = [
        bypasses, attestations, realDevices, enrolment, assertions, freshness, credentials, users, secrets, publishing,
        pushes, apnsTrouble, rooms, relay, messages, appliedRefusals, input, crashes, restarts, pinning,
    ].flatMap { $0 }

    package let severity: Cause.Severity
    let who: Cause.Who?
    package let title: String
    /// Nil where the rule's own fix says it all.
    let fix: String?
    fileprivate let signs: Signs
    fileprivate let secondSigns: Signs
    fileprivate let contradictions: Signs
    fileprivate let consequences: Signs
    /// For a mistake of some routes: the consequences that show on the others too.
    fileprivate var remoteConsequences: Signs?
    /// For one that would allow a replay: what is left to say where another guard stops every replay.
    private(set) var flaw: String?

    /// It is a mistake of some routes, and on any other explains only these failures.
    func onItsRoutes(elsewhere consequences: Signs...) -> Mistake {
        var mistake = self
        mistake.remoteConsequences = Signs(consequences)
        return mistake
    }

    /// Where another guard stops the replay, it is hardening, and only this is claimed.
    func unlessReplayIsStopped(_ flaw: String) -> Mistake {
        var mistake = self
        mistake.flaw = flaw
        return mistake
    }

    package var defects: [Defect] { [signs, secondSigns, contradictions, consequences].flatMap(\.defects) }

    /// A lockout is never hidden in a bypass or a 5xx, nor an accepted forgery in a lockout.
    func mayAccount(for failure: CheckResult) -> Bool {
        guard failure.isMust, failure.evidence?.trace == nil else { return true }
        return switch failure.breach {
        case .wrongRefusal, .validCrash: severity == .lockout || severity == .delivery
        case .wrongAcceptance, .leak: severity != .lockout
        case .wrongReply, .wrongDelivery, .missingPush, .missingMessage, .crash, .hang, .death, nil: true
        }
    }

    /// The indices of the failures that show it. Empty if it has not shown.
    func signs(among failures: [CheckResult]) -> [Int] {
        let first = signs.indices(in: failures).filter { mayAccount(for: failures[$0]) }
        let second = first.isEmpty ? [] : secondSigns.indices(in: failures).filter { mayAccount(for: failures[$0]) }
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
        let isThere = routes.isSuperset(of: failure.routes)
        return (isThere ? consequences : remoteConsequences ?? consequences).include(failure)
            && mayAccount(for: failure)
    }
}
