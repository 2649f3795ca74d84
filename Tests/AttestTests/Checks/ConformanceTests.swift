import AttestChecks
import AttestRunner
import AttestSystem
import Testing

/// One run serves all the cases, because the absence of a push is judged once, after the last check.
private let report = Task {
    guard let url = variables["ATTESTCHECK_URL"] else { return try await Threads.run { try run(reference()) } }
    var conformance = try Conformance(url: url, roomURL: variables["ATTESTCHECK_ROOM_URL"])
    (conformance.configPath, conformance.leakedBearer) = (
        variables["ATTESTCHECK_CONFIG"], variables["ATTESTCHECK_LEAKED_BEARER"]
    )
    return try await conformance.run()
}

/// The catalogue against the server at `ATTESTCHECK_URL`, or else against the reference server.
@Suite struct Server {
    @Test(arguments: Conformance.checkIDs) func check(_ id: String) async throws {
        let run = try await report.value
        let result = try #require(run.checks.first { $0.id == id })
        if result.status == .skip { print("skipped \(id): \(result.reason ?? "")") }
        #expect(
            [.pass, .skip].contains(result.status),
            "\(result) \(result.status == .inconclusive ? run.notes.joined(separator: " ") : "")")
    }

    @Test func someCheckRan() async throws { #expect(try await report.value.checks.contains { $0.status == .pass }) }
}
