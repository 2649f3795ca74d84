import AttestChecks
import AttestFuzz
import AttestRules
import AttestRunner
import AttestScenario
import AttestSystem
import Testing

/// The catalogue and the model are two statements of the rules. Each check is played under the model, on a sound server.
@Suite(.waits) struct AgreementProofs {
    private struct Review {
        var disagreements: [String] = []
        /// The check's ID, for each step that it judges and the model cannot follow.
        var unfollowed: [String] = []
    }

    @Test func theCatalogueAndTheModelAgreeOnEachStep() async throws {
        let reviews = try await Threads.run {
            // A production server accepts no valid request, and the model knows of none such.
            let checks = Catalogue.checks.filter { !$0.isForProduction }
            let groups = Dictionary(grouping: checks) { "\(ReferenceSetting(for: $0)) \(Self.needsServerAlone($0))" }
            return try Threads.map(Array(groups.values), jobs: groups.count) { group in
                Result { try Self.review(group) }
            }.flatMap { try $0.get() }
        }
        #expect(reviews.flatMap(\.disagreements).sorted() == [])
        // The model reads values, and never raw bytes.
        #expect(reviews.flatMap(\.unfollowed).sorted() == ["input/http/invalid", "room/peer/misbehaves"])
    }

    private static func needsServerAlone(_ check: Check) -> Bool { check.restarts || check.steps.troublesDelivery }

    private static func review(_ checks: [Check]) throws -> [Review] {
        let deployment = try ReferenceSetting(for: checks[0]).deployment(faults: [], timeout: 20)
        defer { deployment.close() }
        let bench = Bench(try deployment.open(), notebook: Notebook(hiding: deployment.secrets))
        let jobs = needsServerAlone(checks[0]) ? 1 : checks[0].waitsOutWindow ? checks.count : 2
        return Threads.map(checks, jobs: jobs) { review($0, on: bench) }
    }

    private static func review(_ check: Check, on bench: Bench) -> Review {
        // The model listens to sockets by itself, and judges a race of up to four.
        var steps = check.steps.filter { ![.receive, .awaitClose].contains($0.action) }
        for index in steps.indices { steps[index].steps = Array(steps[index].steps.prefix(3)) }
        let (opinions, objection) = bench.review(steps)
        var review = Review(disagreements: objection.map { ["\(check.id): \($0)"] } ?? [])
        for (index, step) in steps.enumerated() {
            guard let verdict = step.expectation?.verdict, let opinion = opinions[index] else { continue }
            let line = "\(check.id): \(step.summary.prefix(90)): \(verdict), but \(opinion)"
            switch (verdict, opinion) {
            case (.either, _), (.atMostOne, _): break
            case (_, .none): review.unfollowed.append(check.id)
            case (.refused, .refuse), (.unapplied, .refuse): break
            case (.setUp, .accept), (.control, .accept), (.accepted, .accept), (.unseen, .accept): break
            // A fuzzer's other jobs may use the same literal deviceID, and so void its challenge.
            case (.accepted, .open) where step.action == .enrol && step.values[.deviceID].map(Cast.isLiteral) == true:
                break
            // The model lets a server refuse any request of a race.
            case (.unseen, .open) where step.action == .together, (.setUp, .open) where step.action == .together: break
            // A check skips if the server refuses its unknown field.
            case (.setUp, .open), (.control, .open):
                if step.changes.allSatisfy({ $0.place != .member }) { fallthrough }
            default: review.disagreements.append(line)
            }
        }
        return review
    }
}
