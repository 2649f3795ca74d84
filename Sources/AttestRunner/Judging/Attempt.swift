import AttestNet
import AttestScenario

/// What one play came to. Its pushes are judged later, by `auditPushes`.
package struct Attempt: Sendable {
    package var ending: Ending
    /// The step at which it ended. It is past the last if all were played.
    package internal(set) var stepIndex = 0
    /// The server gave no answer at some point, so it may be dead.
    var lostContact = false
    /// What its refusals may have left behind unseen.
    var unseen = Set<Trace>()
    /// The last of the scenario's own requests.
    var last: (action: Action, path: String, reply: HTTPResponse?, mayHavePushed: Bool)?
    /// The routes that refused a request.
    var refusingRoutes = Set<String>()
    /// Nil unless it ended on a publish, whose pushes may still come.
    var inbox: Inbox?
    /// Nil if its judge said nothing about pushes.
    package var pushes: PushLedger?

    package init(_ ending: Ending) { self.ending = ending }

    /// Is called again once the pushes that should not come have had their time.
    package mutating func auditPushes() {
        guard ending.failure == nil, let (found, index) = pushes.flatMap({ PushAudit($0).ending() }) else { return }
        guard ending.isPass || found.doubt == nil else { return }
        ending = found
        stepIndex = index
    }

    func result(of check: Check) -> CheckResult {
        var result = CheckResult(check, ending: ending)
        result.unseen = unseen.intersection(check.witnessed ?? unseen)
        for route in refusingRoutes where ending.isPass { result.sites[route] = .pass }
        if ending.failure != nil { result.failedStep = min(stepIndex, check.steps.count - 1) }
        return result
    }
}
