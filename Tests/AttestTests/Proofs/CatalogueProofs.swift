import AttestChecks
import AttestCoding
import AttestCrypto
import AttestFaults
import AttestNet
import AttestRunner
import AttestScenario
import AttestSelfTest
import AttestSystem
import Testing

@Suite(.waits) struct CatalogueProofs {
    @Test func everyCheckFailsUnderEachOfItsFaults() async throws {
        let rows = try await Threads.run {
            SelfTest.run(Fault.allCases.filter { !$0.isFuzzOnly }, withEveryCheck: false, jobs: 4)
        }
        #expect(rows.filter { !$0.isProved }.map { "\($0.fault.name): \($0.declared.filter { !$0.isFailure })" } == [])
    }

    @Test func everyCaseFailsOnSomeFaultyServer() async throws {
        let cases = Catalogue.checks.flatMap(CheckCase.all)
        let proofs = try await Threads.run { CaseProof.run(cases, jobs: 4) }
        #expect(cases.map(\.name).filter { proofs[$0] == nil } == [])
        #expect(proofs.values.count { !$0.isOfOwnRule } <= 25)
    }

    @Test func everyCaseDiffersOnTheWireFromItsControl() async throws {
        let alike = try await Threads.run { try Catalogue.checks.flatMap(Self.casesSentLikeTheirControl) }
        #expect(alike == [])
    }

    private static func casesSentLikeTheirControl(in check: Check) throws -> [String] {
        let target = Target(url: try ServerURL("http://server.invalid"))
        let config = ReferenceSetting(for: check).config()
        let testbed = try Deployment(target, config: config, keys: testKeys, standIn: Rehearsal(), clock: { 1e9 })
            .open()
        // Offline, every challenge is the same, and so is every grant. The runner compares those when it has them.
        let alike = try CheckCase.all(in: check).filter { item in
            let grants = config.profile.route(item.step.action)?.needs ?? []
            guard item.step.expectation?.verdict.isAboutRefusal == true, item.step.values[.challenge] == nil,
                grants.allSatisfy({ item.step.changes.change(ofCredential: $0.name) == nil }),
                let control = check.control(of: item.index)
            else { return false }
            let before = item.alone(keepingEarlierCases: false).steps.dropLast()
            let earlier = before.filter { config.profile.isSigned($0.action) }.suffix(3)
            let sent = try [item.step, control].map { step in
                let player = Player(testbed, seed: Seed(1))
                return try (earlier + [step]).flatMap { try player.exchange($0, Handling($0.expectation)) }.last?.sent
                    .request.bytes
            }
            return sent[0] == sent[1]
        }
        let planned = CheckPlanner(testbed.facts).plans(for: check.replacingSteps(check.steps))
        return alike.map(\.name) + (planned.map(\.check.steps) == [check.steps] ? [] : [check.id])
    }

    /// The lenient server takes the other choice on every open point, so a check that judged one would fail on either.
    @Test(arguments: [false, true]) func aCorrectServerPassesEverything(isLenient: Bool) async throws {
        let report = try await Threads.run {
            var config = isLenient ? Config.reference : .referenceWithOptionalRules
            config.timeout = 20
            return try run(reference(lenient: isLenient), config: config, slow: true)
        }
        #expect(report.wrong == [])
        #expect(report.statuses == [.holds, .holds, .holds, .holds, .notChecked])
        // The checks that need another setting are played in the next test.
        let skipped = Set(report.checks.filter { $0.status == .skip }.map(\.id))
        let settings: [ReferenceSetting] = [.usual, .shortWindows] + (isLenient ? [] : [.optionalRules])
        let due = Catalogue.checks.filter { settings.contains(ReferenceSetting(for: $0)) }
        // The lenient server refuses a field that it does not know, and a check whose set-up has one then skips.
        func needsUnknownField(_ check: Check) -> Bool {
            check.steps.contains { $0.expectation?.verdict == .setUp && !$0.changes.extras(in: .member).isEmpty }
        }
        #expect(due.filter { skipped.contains($0.id) && !(isLenient && needsUnknownField($0)) }.map(\.id) == [])
        #expect(report.findings.flatMap(\.restsOn) == [])
    }

    @Test func theChecksOfOtherModesPassOnACorrectServer() {
        let others = Catalogue.checks.filter {
            [.challenging, .production, .claiming, .sessions, .logins, .policies].contains(ReferenceSetting(for: $0))
        }
        let wrong = others.flatMap { check in
            SelfTest.play(check, faults: []).filter { $0.status != (check.isForProduction ? .unconfirmed : .pass) }
        }
        #expect(wrong.map { "\($0.id): \($0.status), \($0.reason ?? "")" } == [])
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
