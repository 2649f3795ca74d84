import AttestCauses
import AttestChecks
import AttestCoding
import AttestFaults
import AttestFuzz
import AttestNet
import AttestProfile
import AttestRunner
import AttestSystem
import Testing

@Suite(.waits) struct Fuzzing {
    private let folder: TemporaryFolder

    init() throws { folder = try TemporaryFolder() }

    private func fuzz(
        _ target: Target, cases: Int, config: Config = .reference,
        _ adjust: (inout FuzzOptions) throws -> Void = { _ in }
    ) throws
        -> FuzzReport
    {
        var options = FuzzOptions()
        (options.cases, options.jobs, options.isStrict, options.outFolder) = (cases, 1, true, folder.path + "/out")
        try adjust(&options)
        return try Fuzzer(Deployment(target, config: config, keys: testKeys), options: options).run()
    }

    @Test func aPushWithoutAMarkStillCountsAfterLaterRequests() throws {
        let scenario = """
            { version: 1, steps: [
              { do: "enrol", actor: "a" },
              { do: "register", actor: "a", addresses: [{ address: "{home}" }] },
              { do: "publish", actor: "a", values: { kind: "accountSeen", payload: "AA" }, addresses: [{ address: "{home}" }] },
              { do: "unregister", actor: "a", addresses: [{ address: "{away}" }] },
            ] }
            """
        #expect(try replay([folder.file("unmarked.json", scenario)], on: reference()).map(\.status) == [.pass])
    }

    @Test(arguments: [false, true]) func findsNothingOnACorrectServer(isLenient: Bool) throws {
        let report = try fuzz(reference(lenient: isLenient), cases: 60)
        #expect(report.failures.map(\.failure.signature) == [])
        #expect(report.exitCode == 0 && report.cases == 60)
        #expect(report.authenticated * 2 >= report.protected && report.protected > 300)
    }

    @Test func findsNothingOnSoundRoutesAndReachesThemAll() throws {
        let report = try fuzz(reference(), cases: 120, config: ReferenceSetting.sessions.config())
        #expect(report.failures.map(\.failure.signature) == [])
        #expect(report.notes.count == 1 && report.notes[0].hasSuffix("what a route with no witness does."))
    }

    @Test func findsAnUnguardedTokenRoute() throws {
        let config = ReferenceSetting.sessions.config()
        let report = try fuzz(reference(.accountUnguarded), cases: 1000, config: config) { $0.failsFast = true }
        #expect(report.failures.first?.failure.signature.hasPrefix("fuzz/K1/route:account/") == true)
    }

    @Test(arguments: [302, 403, 500]) func aServerThatStopsServingIsNoCleanRun(status: Int) throws {
        let config = try Config(
            document("{ profile: { extends: 'protocol', operations: { connect: null, registerRoom: null } } }"))
        try behindProxy { count, _ in
            count > 60 ? HTTPResponse(status) : nil
        } body: { target in
            let report = try fuzz(target, cases: 100, config: config) { ($0.isStrict, $0.allowsRaces) = (false, false) }
            #expect(report.exitCode == 3 && report.failures.isEmpty)
            #expect(report.notes.joined().contains("A valid request got: \(status)"), "\(report.notes)")
        }
    }

    @Test func oneSeedYieldsTheSameScenarios() throws {
        let digests = try [UInt64(7), 7, 8].map { seed in
            try fuzz(reference(), cases: 25) { ($0.seed, $0.allowsRaces) = (seed, false) }.digest
        }
        #expect(digests[0] == digests[1] && digests[0] != digests[2])
    }

    @Test func aFailureIsShrunkSavedReplayedAndBaselined() throws {
        let report = try fuzz(reference(.counterUnchecked), cases: 300) { $0.failsFast = true }
        let found = try #require(report.failures.first)
        let path = try #require(found.file)
        #expect(report.exitCode == 1 && found.failure.rule == .s4 && found.steps <= 3)
        #expect(try replay([path], on: reference(.counterUnchecked)).map(\.status) == [.fail])
        #expect(try replay([path], on: reference()).map(\.status) == [.pass])

        let baseline = try Baseline(path: folder.file("baseline", "fuzz/S4/*\nfuzz/R1/registerRoom/status\n"))
        let again = try fuzz(reference(.counterUnchecked), cases: report.cases) { $0.baseline = baseline }
        #expect(again.exitCode == 0 && again.failures.first?.isKnown == true && again.failures.first?.file == nil)
        #expect(again.notes.joined().contains("fuzz/R1/registerRoom/status did not show"))
    }

    @Test func onlyAFileThatWasAScenarioIsSetAside() throws {
        let damaged = try [
            folder.file("corpus/a.json", "{\"steps\": ["), folder.file("corpus/0123456789ab.json", ""),
            folder.file("corpus/c.json", #"{"version": 1, "steps": [{"do": "enroll"}]}"#),
        ]
        let others = try [
            folder.file("corpus/newer.json", #"{"version": 99, "steps": [{"do": "fly"}]}"#),
            folder.file("corpus/package.json", #"{"name": "app", "version": "1.0.0"}"#),
            folder.file("corpus/job.json", #"{"steps": [{"run": "make"}]}"#), folder.file("corpus/broken.json", "{"),
        ]
        let report = try fuzz(reference(), cases: 3) { $0.corpusFolder = folder.path + "/corpus" }
        #expect(damaged.allSatisfy { !Files.exists($0) && Files.exists($0 + ".damaged") })
        #expect(try Files.read(damaged[0] + ".damaged").text == "{\"steps\": [")
        #expect(others.allSatisfy(Files.exists))
        #expect((damaged + others).allSatisfy(report.notes.joined().contains))
    }

    @Test func aPartOfTheProfileThatWasNotReachedLeavesNoVerdict() throws {
        let config = try Config(
            document("{ profile: { extends: 'protocol', operations: { challenge: { path: '/chalenge' } } } }"))
        let report = try fuzz(reference(), cases: 2, config: config)
        #expect(report.exitCode == 3 && report.notes.contains { $0.contains("GET /chalenge") })
    }

    @Test func aPruningThatWasCutShortRemovesNothing() throws {
        let config = try Config(
            document("{ profile: { extends: 'protocol', operations: { connect: null, registerRoom: null } } }"))
        try behindProxy { count, _ in
            count > 60 ? HTTPResponse(500) : nil
        } body: { target in
            let fuzzer = Fuzzer(try Deployment(target, config: config, keys: testKeys), options: FuzzOptions())
            let seeds = try Files.list(projectRoot + "/Corpus/seeds", suffix: ".json").map { path in
                try folder.file("corpus/" + (path.split(separator: "/").last ?? ""), Files.read(path).text)
            }
            let result = try fuzzer.prune(folder.path + "/corpus")
            #expect(result.kept == nil && seeds.allSatisfy(Files.exists))
            #expect(result.notes.joined().contains("The server stopped working after"))
        }
    }

    @Test func aPushWithoutAMarkIsNoDuplicateOfARacingOne() throws {
        let publish = "do: 'publish', addresses: [{ address: '{h}' }]"
        let file = try folder.file(
            "race.json",
            """
            { steps: [
              { do: 'enrol', actor: 'a' }, { do: 'enrol', actor: 'b' },
              { do: 'register', actor: 'b', addresses: [{ address: '{h}' }] },
              { do: 'together', steps: [
                { \(publish), actor: 'a' }, { \(publish), actor: 'b', deviations: ['omit:payload'] }] }] }
            """)
        #expect(try replay(Array(repeating: file, count: 5), on: reference()).allSatisfy { $0.status == .pass })
    }

    private static let enrolment = "{ do: 'enrol', actor: 'a' }, "

    @Test(
        arguments: [
            (
                Fault.leafKeyNotHashed,
                "{ do: 'enrol', actor: 'a', deviations: ['other-root', 'x5c=genuine-leaf,trusted'] }",
                "the key in the leaf"
            ),
            (
                .objectReadTwice, "{ do: 'enrol', actor: 'a', deviations: ['forged-leaf', 'decoy-before=x5c'] }",
                "a key twice"
            ),
            (
                .counterReadAsSigned, enrolment + "{ do: 'request', actor: 'a', values: { counter: '2147483648' } }",
                "2^31"
            ),
        ].map { ($0.name, $1, $2) })
    func aFailureIsNamedForWhatTheServerGotWrong(fault: String, steps: String, title: String) throws {
        let results = try replay([folder.file("s.json", "{ steps: [\(steps)] }")], on: reference(Fault(named: fault)))
        let titles = Cause.all(in: results).map(\.title)
        #expect(titles.count == 1 && titles[0].contains(title), "\(titles)")
    }

    @Test(arguments: [
        (Fault.jsonErrorUnhandled.name, "input/enrol/malformed-json"),
        (Fault.shortInputUnhandled.name, "attestation/truncated"),
    ])
    func aCrashHasTheTitleThatARunGivesIt(fault: String, check: String) throws {
        let report = try fuzz(reference(Fault(named: fault)), cases: 200) {
            $0.dictionary = Catalogue.checks
            $0.failsFast = true
        }
        let played = try run(reference(Fault(named: fault)), only: [check])
        #expect(report.asRun { $0 }.causes.map(\.title) == played.causes.map(\.title) && played.exitCode == 1)
    }

    @Test func aCounterThatARaceHasLoweredIsChargedToTheRace() throws {
        let requests = [90, 91, 92, 93].map {
            "{ do: 'registerGame', actor: 'a', values: { credID: '{g}', counter: '\($0)' } }"
        }
        let race = "{ do: 'together', steps: [\(requests.reversed().joined(separator: ", "))] }"
        // A reproducer with a race gets several tries.
        let text = "{ signature: 'fuzz/S4/registerGame/counter', steps: [\(Self.enrolment)\(race), \(requests[3])] }"
        let titles = Cause.all(in: try replay([folder.file("s.json", text)], on: reference(.counterRace))).map(\.title)
        #expect(titles.map { $0.contains("at once") } == [true], "\(titles)")
    }

    @Test func aConnectThatOneReadingFindsSignedMaySpendItsNonce() throws {
        let connect = "do: 'connect', actor: 's', values: { roomID: '{r}', nonce: '{n}' }"
        let text = """
            { steps: [
              { do: 'registerRoom', actor: 'host', values: { roomID: '{r}' } },
              { \(connect), deviations: ['mac-over:timestamp=text:{stale}', 'query:timestamp={stale}'] },
              { \(connect) },
            ] }
            """
        #expect(try replay([folder.file("s.json", text)], on: reference(lenient: true)).map(\.status) == [.pass])
    }

    @Test func aCrashOnAValidEnrolmentIsALockout() throws {
        try standalone(.attestationExtensionsRefused) { target in
            let gateway = try relay(to: try #require(target.url)) { if $0.status / 100 == 4 { $0.status = 500 } }
            defer { gateway.stop() }
            let file = try folder.file(
                "s.json", "{ steps: [{ do: 'enrol', actor: 'a', deviations: ['generation=ios-27'] }] }")
            let results = try replay([file], on: Target(pushingNowhereAt: gateway.port))
            #expect(results.map(\.status) == [.crash] && Cause.all(in: results).map(\.severity) == [.lockout])
        }
    }

    @Test func onlyTheProtocolsOwnWireMustSignTheVeryBytes() throws {
        let deployment = try ReferenceSetting.sessions.deployment(faults: [.reserialisedBodyAccepted])
        defer { deployment.close() }
        let bench = Bench(try deployment.open(), notebook: Notebook(hiding: deployment.secrets))
        let statuses = try ["request", "route:redeem"].map { action in
            let step = "{ do: '\(action)', actor: 'a', deviations: ['respaced', 'signed-over:body=compact'] }"
            return bench.replay(try ScenarioFile(document("{ steps: [\(Self.enrolment)\(step)] }")), id: action).status
        }
        #expect(statuses == [.fail, .pass])
    }

    @Test func aReplaySaysWhichStepsWereNotJudged() throws {
        let steps = "{ do: 'wait', values: { seconds: '0.25' } }, { do: 'send', actor: 'nobody' }"
        let start = Deadline(in: 0)
        let results = try replay([folder.file("s.json", "{ steps: [\(steps)] }")], on: reference())
        #expect(results.map(\.reason) == ["the model did not judge step 2"])
        #expect(start.elapsed >= 0.25)
    }

    @Test func theSeedCorpusPasses() throws {
        let results = try replay(Files.list(projectRoot + "/Corpus/seeds", suffix: ".json"), on: reference())
        #expect(results.count > 10)
        #expect(results.filter { $0.status != .pass }.map(\.description) == [])
    }
}
