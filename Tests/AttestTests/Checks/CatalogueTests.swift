import AttestChecks
import AttestCoding
import AttestReference
import AttestRules
import AttestRunner
import AttestScenario
import Testing

@Suite struct Declarations {
    @Test func everyRuleHasACheck() {
        #expect(Set((Catalogue.checks + PinningCase.all.map(\.check)).map(\.rule)) == Set(Rule.allCases))
    }

    @Test func noTwoChecksShareAnIDOrTheirSteps() {
        #expect(Dictionary(grouping: Catalogue.checks, by: \.id).filter { $1.count > 1 }.keys.sorted() == [])
        let byContent = Dictionary(grouping: Catalogue.checks) { "\($0.needs) \($0.steps.map(\.json))" }
        #expect(byContent.values.filter { $0.count > 1 }.map { $0.map(\.id) } == [])
    }

    @Test func everyCheckNamesFaultsOfItsOwnRule() throws {
        for check in Catalogue.checks {
            #expect(try Set(check.faults.map { try Fault(named: $0).rule }) == [check.rule], "\(check.id)")
        }
        #expect(Set(Catalogue.checks.flatMap(\.faults)) == Set(Fault.all.filter { !$0.isFuzzOnly }.map(\.name)))
    }

    @Test func everyRefusalIsFollowedByARequestThatMustBeAccepted() {
        let lacking = Catalogue.checks.filter { check in
            guard let last = check.steps.lastIndex(where: { [.refused, .atMostOne].contains($0.expectation?.verdict) })
            else { return false }
            return !check.isForProduction
                && !check.steps[last...].contains {
                    $0.action.isRequest && [.control, .accepted, .setUp].contains($0.expectation?.verdict)
                }
        }
        #expect(lacking.map(\.id) == [])
    }

    @Test func everyScenarioSurvivesItsFileForm() throws {
        for check in Catalogue.checks {
            #expect(
                try Step.list(Document(parsing: JSON.array(check.steps.map(\.json)).pretty, file: check.id))
                    == check.steps)
        }
    }
}

@Suite struct Proofs {
    @Test func everyCheckFailsUnderEachOfItsFaults() {
        let rows = SelfTest.run(Fault.all.filter { !$0.isFuzzOnly }, withEveryCheck: false, jobs: 4)
        #expect(rows.filter { !$0.isProved }.map { "\($0.fault.name): \($0.declared.filter { !$0.isFailure })" } == [])
    }

    /// The lenient server takes the other choice on every open point, so a check that judged one would fail on either.
    @Test(arguments: [false, true]) func aCorrectServerPassesEverything(isLenient: Bool) throws {
        var config = isLenient ? Config.reference : .referenceWithOptionalRules
        config.timeout = 20
        let report = try run(reference(lenient: isLenient), config: config, slow: true)
        #expect(report.wrong == [])
        #expect(report.statuses == [.holds, .holds, .holds, .holds, .notChecked])
        #expect(report.checks.count { $0.status == .skip } == (isLenient ? 17 : 4))
    }

    @Test func theChecksOfOtherModesPassOnACorrectServer() {
        let others = Catalogue.checks.filter { $0.needs.contains(.requestChallenge) || $0.isForProduction }
        #expect(
            others.flatMap { SelfTest.play([$0], faults: []) }.map(\.status)
                == others.map { $0.isForProduction ? .unconfirmed : .pass })
    }

    @Test(arguments: [
        (Fault.legacyBearer, 0), (.allToProduction, 1), (.addressesUnscoped, 2), (.roomKeyFromQuery, 3),
        (.keyIdAsBase64url, -1),
    ])
    func aFaultBreaksItsOwnFindingAlone(fault: Fault, index: Int) throws {
        let report = try run(
            reference(fault), only: ["request/bearer", "attestation/key*", "push/environment", "publish/scope", "R4"])
        #expect(report.statuses.indices.filter { report.statuses[$0] == .broken } == (index < 0 ? [] : [index]))
        #expect(report.exitCode == 1)
    }
}
