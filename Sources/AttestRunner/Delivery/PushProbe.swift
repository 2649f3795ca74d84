import AttestScenario
import AttestSystem

/// Asks for one push in each APNs environment, and sees whether it reaches either of the sink's ports.
struct PushProbe {
    enum Finding {
        case seen
        /// Every publish, or its set-up, was refused, so no push was asked for.
        case refused
        /// With the reason, and whether another push did come.
        case unseen(String, sawOthers: Bool)
    }

    private static let advice =
        "give the server APNS_SANDBOX_URL, APNS_PRODUCTION_URL and the APNs key from \(Workspace.defaultFolder)/server.env."

    let testbed: Testbed

    func run() -> Finding {
        guard testbed.deployment.sink != nil else {
            return .unseen(
                "no APNs sink is connected. Use --start, or run `attestcheck init` and \(Self.advice)", sawOthers: false
            )
        }
        let profile = testbed.profile
        let finding = run(in: profile.hasGames ? "{game}" : nil)
        if case .refused = finding, profile.hasGames, profile.hasAccountScope { return run(in: nil) }
        return finding
    }

    private func run(in game: String?) -> Finding {
        var hasSeen = false
        var missing: String?
        // Unless pushes may go anywhere, the first that is missing is the last that is asked for.
        for environment in Sink.environments where missing == nil || testbed.deployment.target.allowsUnseenPushes {
            let played = publish(to: environment, in: game)
            guard let inbox = played.inbox, played.last?.mayHavePushed == true || !inbox.pushes.isEmpty else {
                continue
            }
            if inbox.wait(until: Deadline(in: testbed.config.timeout), for: { !$0.isEmpty }) {
                testbed.deployment.pushGate.noteArrival()
                hasSeen = true
            } else {
                missing = reason(for: played, to: environment)
            }
        }
        return missing.map { .unseen($0, sawOthers: hasSeen) } ?? (hasSeen ? .seen : .refused)
    }

    private func publish(to environment: String, in game: String?) -> Attempt {
        var register = Step(.register, environment, to: [Address("{address}", in: game)])
        if testbed.profile.namesEnvironment { register.values[.environment] = environment }
        var publish = Step(.publish, "sender", to: [Address("{address}")])
        publish.values[.credID] = game
        let steps = testbed.profile.withSetUp([register, publish]).filter { testbed.profile.has($0.action) }
        var manner = Play.Manner()
        manner.probesPushes = true
        return testbed.attempt(Check(id: "probe", rule: .g1, sentence: "", steps: steps), manner)
    }

    private func reason(for played: Attempt, to environment: String) -> String {
        let answer = played.ending.evidence.map { "got \($0.got)" } ?? "was accepted"
        let subject = testbed.profile.namesEnvironment ? "a publish for \(environment)" : "a publish"
        let handshakes =
            testbed.deployment.sink?.standIn.traffic.failedHandshakes == 0
            ? "" : " A TLS handshake with the sink failed, so the server may not trust the CA in APNS_CA_FILE."
        return
            "\(subject) \(answer), and no push reached the sink, so a fake token may have gone to Apple. \(remedy)\(handshakes)"
    }

    private var remedy: String {
        guard let server = testbed.deployment.server else { return "To lead its pushes there, \(Self.advice)" }
        return server.standIns.pushAdvice
    }
}
