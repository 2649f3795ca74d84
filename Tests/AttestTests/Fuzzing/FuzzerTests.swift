import AttestChecks
import AttestCoding
import AttestFuzz
import AttestNet
import AttestReference
import AttestRunner
import AttestSystem
import Testing

@Suite struct Fuzzing {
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
        return try Fuzzer(Stage(target, config: config, keys: testKeys), options: options).run()
    }

    private func replay(_ paths: [String], on target: Target) throws -> [CheckResult] {
        let stage = try Stage(target, config: .reference, keys: testKeys)
        defer { stage.close() }
        try stage.open()
        let bench = Bench(stage, seed: 1)
        return try paths.map { bench.replay(try ScenarioFile(Files.document($0)), id: $0) }
    }

    @Test(arguments: [false, true]) func findsNothingOnACorrectServer(isLenient: Bool) throws {
        let report = try fuzz(reference(lenient: isLenient), cases: 60)
        #expect(report.failures.map(\.failure.signature) == [])
        #expect(report.exitCode == 0 && report.cases == 60)
        #expect(report.authenticated * 2 >= report.protected && report.protected > 300)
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

    @Test func aDamagedCorpusFileIsMovedAsideAndANewerOneLeft() throws {
        let (damaged, newer) = (
            try folder.file("corpus/a.json", "{\"steps\": ["), try folder.file("corpus/b.json", "{\"version\": 99}")
        )
        let report = try fuzz(reference(), cases: 3) { $0.corpusFolder = folder.path + "/corpus" }
        #expect(try Files.read(damaged + ".damaged").text == "{\"steps\": [")
        #expect(!Files.exists(damaged) && Files.exists(newer) && report.notes.count == 2)
        #expect(Files.list(folder.path + "/corpus", suffix: ".json").count > 1)
    }

    @Test func theSeedCorpusPasses() throws {
        let results = try replay(Files.list(projectRoot + "/Corpus/seeds", suffix: ".json"), on: reference())
        #expect(results.count > 10)
        #expect(results.filter { $0.status != .pass }.map(\.description) == [])
    }

    /// The lenient server pushes after it answers, and again after an error. A retry races the next step, hence the rounds.
    @Test(arguments: ["retry-after-refused-replay", "retry-during-next-publish"])
    func aRetriedPushIsNotChargedToAnotherPublish(_ name: String) throws {
        let paths = Array(repeating: "\(projectRoot)/Corpus/regressions/\(name).json", count: 5)
        #expect(try replay(paths, on: reference(lenient: true)).filter { $0.status != .pass }.map(\.description) == [])
    }

    /// Each regression of a fault is named for it.
    @Test(arguments: Fault.all.filter(\.isFuzzOnly).map(\.name)) func aRegressionFailsUnderItsFaultAlone(_ name: String)
        throws
    {
        let path = "\(projectRoot)/Corpus/regressions/\(name).json"
        #expect(try replay([path], on: reference(Fault(named: name))).map(\.isFailure) == [true])
        #expect(try replay([path], on: reference()).map(\.status) == [.pass])
    }
}
