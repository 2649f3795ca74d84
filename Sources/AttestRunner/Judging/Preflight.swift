import AttestCoding
import AttestMint
import AttestProfile
import AttestRules
import AttestScenario
import AttestSystem

/// What the plain flows showed, before any check ran.
package struct Preflight: Sendable {
    package enum State: Sendable {
        case works
        /// The server does not have this part.
        case absent(String)
        /// `isServersFault`: it was shown to accept only what no real device sends.
        case broken(String, isServersFault: Bool)
        /// Its first request was refused just as an unknown path is: either absent or broken, as the other parts show.
        case unrouted(seen: String, cause: String)

        /// The state of an area that rests on this one. Nil if that can be tried.
        fileprivate var inherited: State? {
            switch self {
            case .works: nil
            case .broken(let cause, _): .broken(cause, isServersFault: false)
            case .absent, .unrouted: self
            }
        }
    }

    /// Why the sink sees no pushes.
    package struct Blindness: Sendable {
        package let reason: String
        /// Whether the server was told where the sink is.
        var isUnexpected = false

        /// What that makes of a check that is about pushes.
        package func result(of check: Check) -> CheckResult {
            CheckResult(check, ending: isUnexpected ? .undecided(.problem(reason)) : .skipped(.byServer(reason)))
        }
    }

    private let profile: Profile
    package private(set) var states: [Area: State] = [:]
    /// Nil if the sink sees pushes.
    package private(set) var blindness: Blindness?

    package private(set) var sight = Sight()
    /// What was learnt of how the server refuses, of the values that it ignores, and of its clock.
    package private(set) var lessons: [String] = []

    package init(_ stage: Stage, asking questions: Questions, seed: UInt64) {
        profile = stage.config.profile
        states = Self.states(of: questions.areas, on: stage, seed: seed)
        let hasAnyPart = states.keys.contains(where: works)
        states = states.mapValues { state in
            guard case .unrouted(let seen, let cause) = state else { return state }
            return hasAnyPart ? .absent(seen) : .broken(cause, isServersFault: false)
        }
        // With nothing there at all, the URL is more likely wrong than every part left out.
        if !hasAnyPart,
            states.values.allSatisfy({ if case .absent = $0 { true } else { false } })
        {
            states = states.mapValues { state in
                guard case .absent(let cause) = state else { return state }
                return .broken(
                    "No route was found: \(cause). Is the URL right, path prefix included? \(Self.routeHint(stage))",
                    isServersFault: false)
            }
        }
        let triesPushes = questions.needsPushes && works(.requests)
        if triesPushes { blindness = Self.blindness(of: stage, withGames: works(.games), seed: seed) }
        calibrate(on: stage, seesPushes: triesPushes && blindness == nil, seed: seed)
        for area in Area.all(of: profile) where questions.timedAreas.contains(area) && works(area) {
            guard let offset = ClockProbe(area: area, stage: stage, seed: seed).offset() else { continue }
            stage.hiddenClockOffsets.with { $0[area] = offset }
            lessons.append(
                "\(area.subject): the server's clock is about \(abs(offset)) s \(offset > 0 ? "ahead of" : "behind") this machine's, so timestamps were moved to match."
            )
        }
        guard hasAnyPart else { return }
        let traces = questions.traces.filter {
            switch $0 {
            case .roomSecret, .socket: works(.rooms)
            case .key, .challenge, .counter: works(.enrolment)
            case .address, .deletion, .token, .gameSecret, .push: works(.requests)
            case .grant, .mark, .ownEffect: true
            }
        }
        sight = Sight(of: traces, on: stage, seesPushes: triesPushes && blindness == nil, seed: seed)
    }

    private mutating func calibrate(on stage: Stage, seesPushes: Bool, seed: UInt64) {
        let routes = profile.routes.filter { works(Area(of: $0.action)) }
        lessons = RefusalProbe(stage: stage, seesPushes: seesPushes, seed: seed).learn(from: routes)
        // What looked like the acceptance of a valid request may have been a refusal.
        if !lessons.isEmpty {
            let again = Self.states(of: Set(states.keys.filter(works)), on: stage, seed: seed)
            states.merge(again) { $1 }
        }
        if works(.requests) { lessons += AddressProbe(stage: stage, seed: seed).learn() }
        lessons += IdleValueProbe(stage: stage, seed: seed).learn(from: routes.filter { works(Area(of: $0.action)) })
    }

    /// Tries each area once those that it rests on are known. It shares the fate of one of them that does not work.
    private static func states(of areas: Set<Area>, on stage: Stage, seed: UInt64) -> [Area: State] {
        var prerequisites: [Area: [Area]] = [:]
        var unexplored = Array(areas)
        while let area = unexplored.popLast() {
            guard prerequisites[area] == nil else { continue }
            prerequisites[area] = area.prerequisites(on: stage)
            unexplored += prerequisites[area] ?? []
        }
        var states: [Area: State] = [:]
        while case let open = prerequisites.filter({ states[$0.key] == nil }), !open.isEmpty {
            // A ticket's route rests on a room's registration, and the room's connect on that route.
            let ready = open.filter { $0.value.allSatisfy { states[$0] != nil } }
            let found = Threads.map((ready.isEmpty ? open : ready).map { ($0, $1) }, jobs: 4) {
                [states] area, earlier in
                let inherited = earlier.lazy.compactMap { states[$0]?.inherited }.first
                return (area, inherited ?? state(of: area, on: stage, seed: seed))
            }
            states.merge(found) { $1 }
        }
        return states
    }

    package func works(_ area: Area) -> Bool { if case .works = states[area] { true } else { false } }

    /// Whether a plain flow fails, and the server was not shown to be at fault.
    var isMisconfigured: Bool {
        func isBroken(byServer: Bool) -> Bool {
            states.values.contains { if case .broken(_, byServer) = $0 { true } else { false } }
        }
        return isBroken(byServer: false) && !isBroken(byServer: true)
    }

    /// Each different cause, once.
    package var notes: [String] {
        let causes = Area.all(of: profile).compactMap { area -> String? in
            if case .broken(let cause, _) = states[area] { cause } else { nil }
        }
        return causes.enumerated().filter { !causes[..<$0.offset].contains($0.element) }.map(\.element)
    }

    /// The result of a check that cannot usefully run.
    package func verdict(on check: Check) -> CheckResult? {
        let areas = Area.all(in: check.steps, profile)
        for area in areas {
            switch states[area] {
            case .absent(let cause):
                return Skip(
                    reason: "the server seems not to have this part: \(cause)",
                    bearing: check.needs.contains(.pushHalf) && area != .rooms ? .none : .runGap
                ).result(check)
            case .broken(let cause, true) where check.isBaseline && area == areas.last:
                let evidence = CheckResult.Evidence(
                    sent: check.steps.last?.summary ?? "", expected: "acceptance", got: cause)
                var result = CheckResult(check, ending: .breach(.wrongRefusal, evidence))
                result.failedStep = check.steps.count - 1
                return result
            case .broken:
                let cause = "the plain, valid flow of \(area) was not accepted; the notes say why"
                return CheckResult(check, ending: .undecided(.problem(cause)))
            default: continue
            }
        }
        return nil
    }

    static func attempt(_ steps: [Step], on stage: Stage, seed: UInt64, seesPushes: Bool = false, sight: Sight? = nil)
        -> Attempt
    {
        Attempt.play(
            Check(id: "probe", rule: .g1, sentence: "", steps: stage.planning(steps)), on: stage, seed: seed,
            means: Judge.Means(seesPushes: seesPushes, sight: sight))
    }

    private static func state(of area: Area, on stage: Stage, seed: UInt64) -> State {
        let steps = area.probe(on: stage)
        if let skip = steps.lazy.compactMap(stage.skip).first { return .absent(skip.reason) }
        let plain = attempt(steps, on: stage, seed: seed)
        guard !plain.ending.isPass else { return .works }
        guard let evidence = plain.ending.evidence else {
            return .broken(
                "A valid request could not be completed: \(plain.ending.reason ?? "").", isServersFault: false)
        }
        let seen = "\(evidence.sent.cut(at: ":").head) got \(evidence.got)"
        let isFirst = plain.last?.action == (area == .enrolment ? .challenge : steps[0].action)
        let isMissing = [404, 405, 501].contains(plain.last?.reply?.status) && isFirst
        // The signed message route is optional, and has a key that a server of its own would not share.
        let isUnasked =
            area == .messages && stage.config.profile.isProtocol && stage.config.messageKey == nil
            && [400, 401, 403, 404, 426].contains(plain.last?.reply?.status) && stage.keys.rootFile == nil
            && stage.server == nil
        let isOptional = !area.isOwnRoute && (area != .rooms || stage.target.roomURL == nil)
        if (isMissing && isOptional) || isUnasked { return .absent(seen) }
        if plain.last?.action == steps.last?.action, !plain.lostContact,
            let found = Diagnosis.find(steps, on: stage, seed: seed)
        {
            return .broken(
                "A valid request was refused: \(seen). \(found.text)", isServersFault: found.refusesRealDevices)
        }
        let cause = "A valid request was not accepted: \(seen). \(likelyCause(plain, area, stage))"
        // Some servers authenticate before they route, and so refuse an unknown path with 401 or the like.
        if isFirst, isOptional, [.rooms, .messages].contains(area), let url = stage.url(for: steps[0].action),
            let reply = try? stage.client.ping(
                url, path: "/attestcheck-no-such-route", until: Deadline(in: stage.config.timeout)),
            reply.status / 100 == 4, reply.status == plain.last?.reply?.status,
            reply.body == plain.last?.reply?.body
        {
            return .unrouted(seen: seen, cause: cause)
        }
        return .broken(cause, isServersFault: false)
    }

    private static func routeHint(_ stage: Stage) -> String {
        stage.config.profile.isProtocol
            ? "For other routes, write a profile." : "Compare that method and path in the profile with the server's."
    }

    private static func likelyCause(_ plain: Attempt, _ area: Area, _ stage: Stage) -> String {
        guard let status = plain.last?.reply?.status else {
            return "The server hangs or breaks the connection, or does not speak HTTP here (is it https?)."
                + (stage.server?.lastOutput ?? "")
        }
        if status / 100 == 3 {
            return
                "Give the URL that it redirects to. If a redirect is how it refuses, say so in a profile's `outcomes`."
        }
        if status < 300 { return "That is not how this operation is accepted. Is this the right server?" }
        if status == 404 || status == 405 { return "The route seems not to exist. \(routeHint(stage))" }
        let crash = status >= 500 ? "The server crashed on it; its log should say why. " : ""
        guard plain.last?.action == .enrol else {
            return crash
                + (crash.isEmpty
                    ? "Either it refuses everything (a gateway that wants credentials?), or its wire is not the profile's. --verbose shows what was signed."
                    : stage.server?.lastOutput ?? "")
        }
        let expected =
            "App ID \(stage.config.appID) and the \(stage.config.isProduction ? "production" : "development") environment"
        if let server = stage.server {
            return crash
                + "Most likely it does not trust the test root. It must trust the file in $APP_ATTEST_ROOT_CERT_FILE (\(server.rootFile) in this run), and expect \(expected)."
                + (crash.isEmpty ? "" : server.lastOutput)
        }
        guard let file = stage.keys.rootFile else {
            return crash
                + "It cannot know this run's test root. Run `attestcheck init`, have the server trust \(Files.absolute(Workspace.defaultFolder))/root.pem, and run again; or use --start."
        }
        return crash
            + "Most likely it does not trust the test root. It must trust \(file) in place of Apple's root, and expect \(expected)."
    }

    /// Publishes to both environments. Any push at all shows that the server reaches the sink.
    private static func blindness(of stage: Stage, withGames: Bool, seed: UInt64) -> Blindness? {
        let connect =
            "give the server APNS_SANDBOX_URL, APNS_PRODUCTION_URL and the APNs key from \(Workspace.defaultFolder)/server.env"
        guard stage.sink != nil else {
            return Blindness(reason: "no APNs sink is connected: use --start, or run `attestcheck init` and \(connect)")
        }
        var publish = Step(.publish, "sender", withGames ? [.credID: "{game}"] : [:])
        publish.addresses = [Address("{address}")]
        publish.expectation = Expectation(.setUp)
        publish.expectation?.delivery = Delivery(["sandbox", "production"], focus: .scope)
        var steps = withGames ? [Step(.registerGame, "sender", [.credID: "{game}"])] : []
        for environment in Sink.environments {
            var register = Step(.register, environment)
            if stage.config.profile.namesEnvironment { register.values[.environment] = environment }
            register.addresses = [Address("{address}", in: publish.values[.credID])]
            steps.append(register)
        }
        let played = attempt(steps + [publish], on: stage, seed: seed)
        let deadline = Deadline(in: stage.config.timeout)
        if !played.ending.isPass || played.pushes?.inbox.wait(until: deadline, for: { !$0.isEmpty }) == true {
            if !stage.config.profile.namesEnvironment, let push = played.pushes?.inbox.pushes.first {
                stage.calibration.with { $0.soleEnvironment = push.target.environment }
            }
            return nil
        }
        guard stage.server == nil else {
            return Blindness(
                reason:
                    "no push reached the sink, though the server was given APNS_SANDBOX_URL and APNS_PRODUCTION_URL. Does it read them, and can it reach them (--sink-listen)?",
                isUnexpected: true)
        }
        return Blindness(reason: "no push reached the sink: \(connect)")
    }
}
