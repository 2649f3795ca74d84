import AttestChecks
import AttestCoding
import AttestFaults
import AttestNet
import AttestReference
import AttestRunner
import AttestSystem
import Testing

@Suite(.waits) struct Bypasses {
    /// Runs the checks of detours behind a gateway that gives this reply wherever the server knows no route.
    private func run(withCatchAll page: HTTPResponse, faults: Set<Fault> = []) throws -> RunReport {
        let environment = testKeys.settings(Config(), sinkPorts: nil).merging(["PORT": "0"]) { $1 }
        let server = try ReferenceServer(ReferenceSettings(environment: environment, faults: faults))
        defer { server.stop() }
        let gateway = try relay(to: ServerURL(loopbackPort: server.port)) { if $0.status == 404 { $0 = page } }
        defer { gateway.stop() }
        return try AttestTests.run(Target(pushingNowhereAt: gateway.port), only: ["detour/assertion"])
    }

    private static let catchAlls = [
        HTTPResponse(200, headers: ["Content-Type": "text/html"]), HTTPResponse(200, json: [:]),
        HTTPResponse(308, headers: ["Location": "/"]),
    ]

    @Test(arguments: catchAlls.indices) func aCatchAllIsNoWayRoundAGuard(_ index: Int) throws {
        let report = try run(withCatchAll: Self.catchAlls[index])
        #expect(report.checks.map(\.status) == [.pass], "\(report.wrong)")
    }

    /// Where the catch-all answers as the handlers do, only the game that the forgery registered shows the hole.
    @Test(arguments: catchAlls.indices) func aCatchAllHidesNoWayRoundAGuard(_ index: Int) throws {
        let report = try run(withCatchAll: Self.catchAlls[index], faults: [.pathFoldedAfterGuard])
        #expect(report.checks.first?.routes.contains("registerGame") == true, "\(report.wrong)")
        #expect(report.statuses[0] == .broken)
    }

    @Test func aMissingCheckIsNotAlsoReportedAsAWayRoundIt() throws {
        let only = ["attestation/environment/other", "unsigned/environment"]
        let report = try AttestTests.run(reference(.aaguidUnchecked), only: only)
        #expect(report.checks.map(\.status) == [.fail, .skip])
    }

    @Test func aServerThatFailsWithoutItsRootGetsItBack() throws {
        let checks = Catalogue.checks.filter { $0.id == "restart/without-root" }
        var options = RunOptions()
        options.isSlow = true
        let deployment = try Deployment(reference(.noRootFailsOpen), config: .reference, keys: testKeys)
        let report = Runner(deployment, options: options).run(checks + checks)
        // The second play would be skipped if the foreign chain were still accepted at its start.
        #expect(report.checks.map(\.status) == [.fail, .fail])
    }
}
