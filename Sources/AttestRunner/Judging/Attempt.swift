import AttestNet
import AttestScenario

/// What one play came to. What may come late is judged later, by `auditLateEffects`.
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
    /// The routes that refused a request, and those that accepted one.
    var refusingRoutes = Set<String>()
    package internal(set) var acceptingRoutes = Set<String>()
    /// Nil unless it ended on a publish, whose pushes may still come.
    var inbox: Inbox?
    /// Nil if its judge said nothing about pushes.
    package var pushes: PushLedger?
    /// Nil if no refusal has a mark to look for.
    var lateLook: LateLook?

    package init(_ ending: Ending) { self.ending = ending }

    package var awaitsLateEffects: Bool { pushes != nil || lateLook != nil }

    /// Is called once what should not come has had its time.
    package mutating func auditLateEffects() {
        if let failure = lateLook.take()?.failure() { ending = .failed(failure) }
        auditPushes()
    }

    /// Only where the play had the server to itself can its output be told from another's.
    package mutating func quoteOutput(of deployment: Deployment) {
        guard var failure = ending.failure, let mark = failure.printedBefore else { return }
        deployment.watch?.awaitOutput(after: mark)
        failure.output = deployment.watch?.excerpt(after: mark).map(deployment.secrets.hiding)
        ending = .failed(failure)
    }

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
