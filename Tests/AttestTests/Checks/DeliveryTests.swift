import AttestChecks
import AttestCoding
import AttestFaults
import AttestNet
import AttestReference
import AttestRunner
import AttestSelfTest
import AttestSystem
import Testing

@Suite(.waits) struct Deliveries {
    /// A reference server that pushes to the sink, and that the runner cannot restart.
    private func runAtURL(_ faults: Set<Fault>, only: [String]) throws -> RunReport {
        var config = Config.reference
        config.sinkPorts = [try SparePort().number, try SparePort().number]
        config.timeout = 1.5
        let environment = testKeys.settings(config, sinkPorts: config.sinkPorts).merging(["PORT": "0"]) { $1 }
        let server = try ReferenceServer(ReferenceSettings(environment: environment, faults: faults))
        defer { server.stop() }
        return try run(Target(url: ServerURL(loopbackPort: server.port)), only: only, config: config)
    }

    @Test func aServerThatFallsSilentForGoodFailsOnlyTheCheckThatSilencedIt() async throws {
        let report = try await Threads.run {
            try runAtURL([.closedConnectionKept], only: ["push/after/close", "push/environment", "D4"])
        }
        #expect(report.checks.filter { $0.status != .pass }.map(\.id) == ["push/after/close"])
        #expect(report.causes.map(\.example.evidence?.sent) == ["POST /publish, after APNs closed a connection"])
    }

    @Test func aJWTThatFollowsARefusalIsNotHeldAgainstTheServer() async throws {
        let complaint = try await Threads.run {
            let deployment = try ReferenceSetting.usual.deployment(faults: [], timeout: 20)
            let check = try #require(Catalogue.checks.first { $0.id == "push/after/expired-jwt" })
            let report = Runner(deployment, options: RunOptions()).run([check, check, check])
            #expect(report.checks.map(\.status) == [.pass, .pass, .pass])
            return deployment.sink?.providerTokens.renewalComplaint
        }
        #expect(complaint == nil)
    }

    @Test(arguments: [false, true]) func pushesInHTTP1GetANote(isLenient: Bool) throws {
        let report = try run(reference(lenient: isLenient), only: ["push/topic"])
        #expect(report.exitCode == 0)
        #expect(report.notes.joined().contains("HTTP/1.1") == isLenient)
    }
}
