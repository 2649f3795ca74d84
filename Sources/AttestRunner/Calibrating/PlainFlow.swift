import AttestCoding
import AttestMint
import AttestProfile
import AttestScenario
import AttestSystem

/// Plays an area's valid requests, and finds out why they fail if they do.
struct PlainFlow {
    struct Finding: Sendable {
        let state: Preflight.State
        /// Set if the flow works only with these pauses, in seconds.
        var lags: (write: Double, challenge: Double)?
        /// Set if it works with these changes, which no real device makes.
        var variant: [Change]?

        init(_ state: Preflight.State) { self.state = state }

        /// Whether a part that the server has did not work at once.
        var hadTrouble: Bool { if case .broken = state { true } else { lags != nil } }
    }

    let area: Area
    let testbed: Testbed

    private var steps: [Step] { area.plainFlow(given: testbed.facts) }

    /// Without `diagnoses`, a flow that fails costs no further requests.
    func play(times: Int, diagnoses: Bool) -> Finding {
        if let skip = steps.lazy.compactMap(testbed.facts.skip).first { return Finding(.absent(skip.reason)) }
        guard let plain = firstFailure(in: steps.count > 1 ? times : 1, on: testbed) else { return Finding(.works) }
        if diagnoses, plain.ending.doubt == .setUpRefused, !plain.lostContact, let lags = lags() {
            var finding = Finding(.works)
            finding.lags = lags
            return finding
        }
        var variant: [Change]?
        var finding = Finding(state(after: plain, diagnoses: diagnoses, variant: &variant))
        finding.variant = variant
        return finding
    }

    func works(times: Int) -> Bool { firstFailure(in: times, on: testbed) == nil }

    private func firstFailure(in tries: Int, on testbed: Testbed) -> Attempt? {
        for _ in 0..<tries {
            if case let played = testbed.probe(steps), !played.ending.isPass { return played }
        }
        return nil
    }

    /// The shortest of a few pauses after which the store shows what the flow has written. Nil if none helps.
    private func lags() -> (write: Double, challenge: Double)? {
        func works(_ write: Double, _ challenge: Double, times: Int) -> Bool {
            var habits = testbed.facts.habits
            (habits.lag, habits.challengeLag) = (write, challenge)
            return firstFailure(in: times, on: testbed.knowing(habits)) == nil
        }
        let longest = testbed.config.longestLag
        guard works(steps.count > 1 ? longest : 0, longest, times: 1) else { return nil }
        let pauses = [0, longest / 8, longest / 2]
        let write = steps.count > 1 ? pauses.first { works($0, 0, times: 4) } : nil
        if let write { return write == 0 ? nil : (write, 0) }
        if steps.count > 1, works(longest, 0, times: 2) { return (longest, 0) }
        let both = pauses.first { works($0, $0, times: 4) } ?? longest
        return both == 0 ? nil : (both, both)
    }

    private func state(after plain: Attempt, diagnoses: Bool, variant: inout [Change]?) -> Preflight.State {
        if let ban = testbed.deployment.pushGate.ban, steps.last?.action == .publish {
            return .broken(ban, lockout: nil)
        }
        guard diagnoses, let evidence = plain.ending.evidence else {
            return .broken("A valid request could not be completed: \(plain.ending.reason ?? "").", lockout: nil)
        }
        let seen = "\(evidence.requestLine ?? evidence.sent) got \(evidence.got)"
        let isFirst = plain.last?.action == (area == .enrolment ? .challenge : steps[0].action)
        let isMissing = [404, 405, 501].contains(plain.last?.reply?.status) && isFirst
        // The signed message route is optional, and has a key that a server of its own would not share.
        let isUnasked =
            area == .messages && testbed.profile.keeps(.wire) && testbed.config.messageKey == nil
            && [400, 401, 403, 404, 426].contains(plain.last?.reply?.status) && testbed.deployment.keys.rootFile == nil
            && testbed.deployment.server == nil
        let isOptional =
            testbed.profile.keeps(.optionalHalves) && (area != .rooms || testbed.deployment.target.roomURL == nil)
        if (isMissing && isOptional) || isUnasked { return .absent(seen) }

        // The trials would bury what the server said of the plain request.
        let output = testbed.deployment.watch?.lastOutput ?? ""
        let canVary = plain.last?.action == steps.last?.action && !plain.lostContact
        let diagnosis = canVary ? Diagnosis(of: steps, at: plain.last?.path ?? "", on: testbed) : nil
        if diagnosis?.wasPassing == true { return .works }
        if let finding = diagnosis?.finding {
            variant = diagnosis?.variant
            let lockout = diagnosis?.lockout.map { explanation in
                let isEnrolment = area == .enrolment
                let step = Step(isEnrolment ? .enrol : .request, "a")
                var failure = Failure(isEnrolment ? .a11 : .s10, .wrongRefusal, step, evidence: evidence)
                failure.diagnosis = explanation
                return failure
            }
            return .broken("A valid request was refused: \(seen). \(finding)", lockout: lockout)
        }
        let cause =
            "A valid request was not accepted: \(seen). \(whatIsKnown(of: plain, diagnosis))\(output)"
        let mayBeUnrouted = isFirst && isOptional && [.rooms, .messages].contains(area)
        return mayBeUnrouted && isLikeUnknownPath(plain, at: steps[0].action)
            ? .unrouted(seen: seen, cause: cause) : .broken(cause, lockout: nil)
    }

    /// Some servers authenticate before they route, and so refuse an unknown path with 401 or the like.
    private func isLikeUnknownPath(_ plain: Attempt, at action: Action) -> Bool {
        guard let reply = testbed.replyToUnknownPath(beside: action) else { return false }
        return reply.status / 100 == 4 && reply.status == plain.last?.reply?.status
            && reply.body == plain.last?.reply?.body
    }

    private func whatIsKnown(of plain: Attempt, _ diagnosis: Diagnosis?) -> String {
        guard let last = plain.last, let status = last.reply?.status else {
            return "The server hangs or breaks the connection, or does not speak HTTP here (is it https?)."
        }
        if status / 100 == 3 {
            return
                "Give the URL that it redirects to. If a redirect is how it refuses, say so in a profile's `outcomes`."
        }
        if status < 300 { return "That is not how this operation is accepted. Is this the right server?" }
        if status == 404 || status == 405 { return "The route seems not to exist. \(testbed.profile.routeHint)" }
        let start = (status >= 500 ? "The server failed on it. " : "") + (diagnosis?.tried ?? "")
        if last.action == .enrol {
            return whatRemainsOfEnrolment() + " " + start
                + "No request can show a mistake such as an aaguid that is compared without its padding, or a nonce that is read at the wrong offset. \(Profile.captureHint)"
        }
        if testbed.profile.isSigned(last.action) {
            return start
                + "It had just accepted this device's enrolment. Compare what it verifies on this route with what --verbose shows was signed. No request can show that it stored another key than the leaf's, or reads it back in another form. \(Profile.captureHint)"
        }
        guard status < 500, plain.stepIndex == 0 else { return start + "--verbose shows what was sent and signed." }
        return start
            + "Either it refuses everything (a gateway that wants credentials?), or its wire is not the profile's. --verbose shows what was signed."
    }

    /// A server that answers a foreign chain otherwise than the test root's has told the two apart.
    private func whatRemainsOfEnrolment() -> String {
        func answer(to changes: [Change]) -> [Bytes]? {
            let played = testbed.probe([Step(.enrol, "probe").applying(changes)])
            return played.last?.reply.map { [String($0.status).bytes, $0.body] }
        }
        let environment = testbed.config.isProduction ? "production" : "development"
        let expected = "App ID \(testbed.config.appID) and the \(environment) environment"
        guard
            let root = testbed.deployment.server.map({
                "the file in $APP_ATTEST_ROOT_CERT_FILE (\($0.rootFile) in this run)"
            })
                ?? testbed.deployment.keys.rootFile
        else {
            return
                "It cannot know this run's test root. Run `attestcheck init`, have the server trust \(Files.absolute(Workspace.defaultFolder))/root.pem, and run again; or use --start."
        }
        let standIns = testbed.deployment.server?.standIns
        if let option = standIns?.rootReplacer {
            return
                "\(option) has replaced its root. See that it expects \(expected), and that its wire is the profile's."
        }
        if let own = answer(to: []), own == answer(to: []), let foreign = answer(to: [.on(.otherRoot)]), foreign != own
        {
            return
                "A chain under another root gets another answer, so the root is probably not the reason. See that it expects \(expected), and that its wire is the profile's."
        }
        let advice =
            standIns?.rootAdvice ?? "If Apple's root is hard-coded in it, use --start with --intercept or --copy."
        let demand = "The server must trust \(root) in place of Apple's root, and expect \(expected)."
        return [standIns?.vainAttempt, demand, advice].compactMap { $0 }.joined(separator: " ")
    }
}

extension Profile {
    static let captureHint =
        "`attestcheck learn app.har --profile FILE` tests the profile's formulas on a capture of your app."

    /// What to do about a route that was not found.
    var routeHint: String {
        keeps(.wire)
            ? "For other routes, write a profile. In one that extends the protocol, set an operation that the server lacks to null."
            : "Compare that method and path in the profile with the server's."
    }
}
