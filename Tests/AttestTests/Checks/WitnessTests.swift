import AttestChecks
import AttestCoding
import AttestFaults
import AttestFuzz
import AttestReport
import AttestRunner
import AttestSystem
import Testing

@Suite(.waits) struct Witnesses {
    @Test(arguments: Fault.applied.map(\.name)) func aRefusalThatIsAppliedBreaksItsRulesFinding(_ name: String) throws {
        let fault = try Fault(named: name)
        let checks = Catalogue.checks(naming: fault).map(\.id)
        let report = try run(reference(fault), only: checks)
        #expect(report.findings.filter { $0.status == .broken }.map(\.finding) == [fault.rule.finding])
        #expect(report.checks.first { $0.isFailure }?.evidence?.got.contains(", and yet ") == true)
    }

    /// Each of these servers shows the sign that a witness looks for, whether or not a request was refused before.
    @Test(arguments: [
        (Fault.unknownInstallAccepted, "attestation/chain/other-root", Trace.key),
        (.counterMayRepeat, "assertion/counter/after-gap", .counter),
        (.unknownGameSkipsCheck, "game/register/wrong-length", .gameSecret),
        (.publishReachesEveryone, "assertion/signature/other-key", .address),
    ])
    func anotherFaultIsNotChargedToARefusal(fault: Fault, check: String, trace: Trace) throws {
        let result = try #require(run(reference(fault), only: [check]).checks.first)
        #expect(result.status == .pass && result.unseen.contains(trace))
    }

    @Test func anEnrolmentThatWasAcceptedLeavesNoKeyWrongly() throws {
        let report = try run(reference(.aaguidUnchecked), only: ["A13"])
        #expect(report.checks.allSatisfy { $0.status == .pass })
    }

    @Test(arguments: [
        (
            Fault.foreignRootKeepsKey, "{ do: 'enrol', actor: 'a', deviations: ['other-root'] }",
            "fuzz/A3/enrol/applied-key"
        ),
        (
            .staleConnectHears,
            "{ do: 'registerRoom', values: { roomID: '{r}' } }, { do: 'connect', values: { roomID: '{r}', timestamp: '{stale}' } }",
            "fuzz/R5/connect/applied-socket"
        ),
        // The key works, but so does any other, so the refusal is not to blame.
        (
            .unknownInstallAccepted, "{ do: 'enrol', actor: 'a', deviations: ['other-root'] }",
            "fuzz/S2/request/install-unknown"
        ),
    ])
    func theModelChargesTheRuleOfTheRefusal(fault: Fault, steps: String, signature: String) throws {
        let deployment = try Deployment(reference(fault), config: .reference, keys: testKeys)
        defer { deployment.close() }
        let result = Bench(try deployment.open(), notebook: Notebook(hiding: deployment.secrets)).replay(
            try ScenarioFile(document("{ steps: [\(steps)] }")), id: "")
        #expect(result.reason?.hasPrefix(signature) == true, "\(result)")
    }

    @Test func holdsSaysWhatItRestsOnInEveryFormat() throws {
        let config = try Config(document("{ leakedBearer: 'none', inapplicable: { S3: 'One app has the keys.' } }"))
        try standalone { target in
            let report = try run(target, only: ["F1"], config: config)
            let assumptions = [
                "One app has the keys.", "--leaked-bearer none", "decoy root was not tried",
                "tokens and environments; pushes",
            ]
            #expect(report.statuses[0] == .holds)
            #expect(assumptions.allSatisfy(report.findings[0].restsOn.joined().contains))
            for format in ReportFormat.allCases {
                let lines = format.render(report).text.split(separator: "\n").filter { $0.contains("rests on") }
                #expect(assumptions.allSatisfy(lines.joined().contains), "\(format)")
            }
        }
    }
}

extension Fault {
    /// Those under which a request is refused, and yet applied.
    static let applied: [Fault] = [
        foreignRootKeepsKey, unknownChallengeKept, changedBodyKeepsCounter, unsignedRequestKeepsNonce,
        staleRequestKeepsToken, spentNonceKeepsEnvironment, oldCounterKeepsAddresses, forgedDeletionApplied,
        forgedGameSecretKept, querySecretKept, replayPushesAgain, staleConnectHears, replayedConnectIsHeard,
    ]
}
