import AttestCauses
import AttestChecks
import AttestFaults
import AttestNet
import AttestReference
import AttestRunner
import AttestSelfTest
import AttestSystem
import Testing

/// Runs that wait out real time-outs and windows.
@Suite(.waits) struct PatienceProofs {
    @Test func aServerThatFallsSilentForGoodFailsOnlyTheCheckThatSilencedIt() throws {
        var config = Config.reference
        config.sinkPorts = [try SparePort().number, try SparePort().number]
        config.timeout = 1.5
        // At a URL, so that the runner cannot restart it.
        let environment = testKeys.settings(config, sinkPorts: config.sinkPorts).merging(["PORT": "0"]) { $1 }
        let server = try ReferenceServer(ReferenceSettings(environment: environment, faults: [.closedConnectionKept]))
        defer { server.stop() }
        let target = Target(url: ServerURL(loopbackPort: server.port))
        let report = try run(target, only: ["push/after/close", "push/environment", "D4"], config: config)
        #expect(report.checks.filter { $0.status != .pass }.map(\.id) == ["push/after/close"])
        #expect(report.causes.map(\.example.evidence?.sent) == ["POST /publish, after APNs closed a connection"])
    }

    @Test func flowsThatSpoilEachOtherAreTriedAlone() throws {
        let config = ReferenceSetting.sessions.config()
        let report = try run(
            reference(.keysMixedInRace), only: ["users/race/keys", "credential/missing"], config: config)
        #expect(report.checks.filter { $0.status != .pass }.map(\.id) == ["users/race/keys"])
        #expect(report.exitCode == 1)
    }

    @Test func aRefusalThatOutlastsTheUsualRetriesIsWaitedOut() throws {
        try behindProxy { number, _ in
            (4...9).contains(number) ? HTTPResponse(429) : nil
        } body: { target in
            let alerts = Locked<[String]>([])
            var options = RunOptions()
            options.alert = { text in alerts.with { $0.append(text) } }
            let deployment = try Deployment(target, config: .reference, keys: testKeys)
            let report = try Catalogue.run(
                Selection(only: ["room/register/same-secret"]), on: deployment, options: options)
            #expect(report.checks.map(\.status) == [.pass])
            #expect(alerts.current.first?.contains("429 and no Retry-After") == true)
            #expect(report.notes.joined().contains("requests were slowed"))
        }
    }

    @Test func aNonceMayBeForgottenOnceItsTimestampIsStale() throws {
        var config = Config.reference
        config.windows.maxSkew = 4
        let environment = testKeys.settings(config, sinkPorts: nil).merging(["PORT": "0"]) { $1 }
        let server = try ReferenceServer(ReferenceSettings(environment: environment, faults: []))
        defer { server.stop() }
        let slowLink = try relay(to: ServerURL(loopbackPort: server.port)) { _ in Deadline(in: 0.15).sleep() }
        defer { slowLink.stop() }
        let target = Target(pushingNowhereAt: slowLink.port)
        let result = try #require(run(target, only: ["request/nonce/after-many"], config: config).checks.first)
        #expect(result.status == .inconclusive && result.reason?.contains("free to forget") == true, "\(result)")
    }
}
