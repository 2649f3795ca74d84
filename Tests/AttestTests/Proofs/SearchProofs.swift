import AttestChecks
import AttestCoding
import AttestCrypto
import AttestFaults
import AttestFuzz
import AttestProfile
import AttestRunner
import AttestScenario
import AttestSelfTest
import AttestSystem
import Testing

/// How deep the fuzzer gets with a number of requests. With one job and no races, a seed decides all of it.
@Suite(.waits) struct SearchProofs {
    private let folder: TemporaryFolder

    init() throws { folder = try TemporaryFolder() }

    /// A strict search with one job, which ends at its first failure and does not shrink it.
    private func search(
        on deployment: Deployment, _ adjust: (inout FuzzOptions) -> Void
    ) async throws -> FuzzReport {
        var options = FuzzOptions()
        options.failsFast = true
        options.jobs = 1
        options.isStrict = true
        options.shrinks = false
        options.outFolder = folder.path
        adjust(&options)
        return try await Threads.run { [options] in try Fuzzer(deployment, options: options).run() }
    }

    private func search(
        _ target: Target, requests: Int, dictionary: [Check] = [], failsFast: Bool = true, shrinks: Bool = false
    ) async throws -> FuzzReport {
        try await search(on: Deployment(target, config: .reference, keys: testKeys)) { options in
            options.maximumRequests = requests
            options.dictionary = dictionary
            options.failsFast = failsFast
            options.shrinks = shrinks
            options.allowsRaces = false
        }
    }

    @Test(
        arguments: [
            Fault.refusedReplayFreesNonce, .repeatUnlocksGame, .deletedAddressStaysDeleted, .cannotReturnToSandbox,
            .fragmentsShareBuffer,
        ].map(\.name))
    func findsAFaultThatNeedsASequence(_ name: String) async throws {
        let known = try ScenarioFile(Files.document("\(projectRoot)/Corpus/regressions/\(name).json"))
        let report = try await search(reference(Fault(named: name)), requests: 20_000, shrinks: true)
        #expect(report.failures.map(\.failure.rule) == [known.rule])
    }

    @Test(
        arguments: [
            Fault.keyOnTwoAccounts, .socketSurvivesLogout, .authorTakenFromMessage, .logoutKeepsRefresh,
            .anyoneDeletesNotes, .anyoneAddsLines, .keysMixedInRace, .routeNonceSpentFirst,
        ])
    func findsAFaultThatNeedsTwoUsersALogoutOrAForgery(_ fault: Fault) async throws {
        let setting = ReferenceSetting(for: Catalogue.checks(naming: fault)[0])
        let report = try await search(on: setting.deployment(faults: [fault])) { options in
            options.maximumRequests = 20_000
            options.dictionary = Catalogue.checks
        }
        #expect(report.failures.map(\.failure.rule) == [fault.rule])
    }

    @Test(arguments: [Fault.priorityOutOfRange, .closedConnectionKept, .lateGoneSilences, .connectionsLeaked])
    func findsAMistakeInTalkingToAPNs(_ fault: Fault) async throws {
        var config = Config.reference
        config.profile = try Profile(
            document("{ extends: 'protocol', operations: { connect: null, registerRoom: null, message: null } }"))
        let report = try await search(on: Deployment(reference(fault), config: config, keys: testKeys)) {
            $0.cases = 200
        }
        #expect(report.failures.map(\.failure.rule) == [fault.rule])
    }

    @Test func aDeviationOfTheDictionaryIsSentEarly() async throws {
        let fault = try Fault(named: "receipt-root-trusted")
        let dictionary = Catalogue.checks.filter { $0.id == "attestation/chain/receipt-root" }
        let with = try await search(reference(fault), requests: 300, dictionary: dictionary)
        let without = try await search(reference(fault), requests: 300)
        #expect(with.failures.map(\.failure.signature) == ["fuzz/A3/enrol/receipt-root"])
        #expect(without.failures.isEmpty)
    }

    @Test func theWholeDictionaryRaisesNoAlarmOnACorrectServer() async throws {
        let report = try await search(reference(), requests: 8_000, dictionary: Catalogue.checks)
        #expect(report.failures.map(\.failure.signature) == [])
        #expect(report.exitCode == 0 && report.requests >= 8_000)
    }

    @Test func aCommonFailureDoesNotHideARareOne() async throws {
        let server = reference(.counterUnchecked, .deletedAddressStaysDeleted)
        let report = try await search(server, requests: 6_000, failsFast: false)
        #expect(Set(report.failures.map(\.failure.rule.rawValue.first)).isSuperset(of: ["s", "p"]))
    }

    @Test func aNumericNameIsFreshInEachPlayAndKeptWithinOne() {
        let cast = Cast(seed: Seed(1), prefix: "ac-")
        let other = Cast(seed: Seed(2), prefix: "ac-")
        let number = cast.expand("{n#}")
        #expect(Int(number.text)?.description == number.text && number.count == 15)
        #expect(number == cast.expand("{n#}") && number != other.expand("{n#}") && number != cast.expand("{m#}"))
    }
}
