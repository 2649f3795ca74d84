import AttestChecks
import AttestCoding
import AttestFaults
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
            #expect(Set(check.faults.map(\.rule)) == [check.rule], "\(check.id)")
        }
        #expect(Set(Catalogue.checks.flatMap(\.faults)) == Set(Fault.allCases.filter { !$0.isFuzzOnly }))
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
