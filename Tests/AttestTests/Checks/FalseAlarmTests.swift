import AttestChecks
import AttestCoding
import AttestFaults
import AttestNet
import AttestReference
import AttestRunner
import AttestSystem
import Testing

@Suite(.waits) struct FalseAlarms {
    private static let timeChecks = ["request/clock-off", "request/timestamp/stale", "request/timestamp/future", "R5"]

    /// The server is behind a gateway that drops its `Date`.
    private func runWithClock(aheadBy seconds: Double, faults: Set<Fault>) throws -> RunReport {
        let environment = testKeys.settings(Config(), sinkPorts: nil).merging(["PORT": "0"]) { $1 }
        var settings = try ReferenceSettings(environment: environment, faults: faults)
        settings.clock = { unixTime() + seconds }
        let server = try ReferenceServer(settings)
        defer { server.stop() }
        let gateway = try relay(to: ServerURL(loopbackPort: server.port)) { reply in reply.headers["Date"] = nil }
        defer { gateway.stop() }
        return try run(Target(pushingNowhereAt: gateway.port), only: Self.timeChecks)
    }

    @Test(arguments: [10.0, -40]) func aClockThatIsOffIsAllowedFor(_ seconds: Double) throws {
        let report = try runWithClock(aheadBy: seconds, faults: [])
        #expect(report.wrong == [])
        #expect(report.notes.joined().contains(seconds > 0 ? "s ahead of" : "s behind"))
    }

    @Test(arguments: [Fault.windowTooNarrow, .futureTimestampAccepted, .windowDoubled].map(\.name))
    func aWrongWindowIsNoClockDifference(_ name: String) throws {
        #expect(try runWithClock(aheadBy: 10, faults: [Fault(named: name)]).exitCode == 1)
    }

    @Test(arguments: [1, 2]) func aWrongRefusalIsChargedOnlyIfItComesAgain(times: Int) throws {
        let seen = Locked((requests: [Bytes](), refused: 0))
        try behindProxy { _, request in
            seen.with { seen in
                defer { seen.requests.append(request.serialized()) }
                guard seen.requests.contains(request.serialized()), seen.refused < times else { return nil }
                seen.refused += 1
                return HTTPResponse(403)
            }
        } body: { target in
            let report = try run(target, only: ["room/register/same-secret"])
            #expect(report.checks.map(\.status) == [times == 1 ? .pass : .fail])
            #expect(report.notes.joined().contains("not when played again") == (times == 1))
        }
    }

    @Test func cookiesAreKeptWithoutASetUp() throws {
        try standalone { target in
            let gateway = try relay(to: try #require(target.url)) { $0.headers["Set-Cookie"] = "visit=1; Path=/" }
            defer { gateway.stop() }
            let cookies = Locked<[String?]>([])
            let deployment = try Deployment(
                Target(pushingNowhereAt: gateway.port), config: .reference, keys: testKeys,
                observer: { exchange in
                    guard exchange.sent.step.action == .enrol else { return }
                    let cookie = exchange.sent.request.http.headers["Cookie"]
                    cookies.with { $0.append(cookie) }
                })
            _ = try Catalogue.run(Selection(only: ["attestation/valid"]), on: deployment, options: RunOptions())
            #expect(Set(cookies.current) == ["visit=1"])
        }
    }

    @Test(arguments: [
        ("connect: { query: { signature: null } }", "room/connect/other-secret", "does not send secret"),
        ("publish: { headers: null, body: { kind: '${kind}' } }", "publish/scope/other-game", "does not send credID"),
        ("enrol: { body: { a: '${base64(attestation)}' } }", "enrol/challenge/reused", "no defect with this profile"),
    ])
    func aDefectThatDoesNotReachTheWireSkips(operation: String, check: String, reason: String) throws {
        let profile = "{ extends: 'protocol', attestation: { clientData: 'fixed' }, operations: { \(operation) } }"
        let result = try #require(
            run(reference(), only: [check], config: Config(document("{ profile: \(profile) }"))).checks.first)
        #expect(result.status == .skip && result.reason?.contains(reason) == true, "\(result)")
    }

    @Test func aValidFormThatCrashesSaysNothingOfItsItems() throws {
        try standalone(.attestationExtensionsRefused) { target in
            let gateway = try relay(to: try #require(target.url)) { if $0.status / 100 == 4 { $0.status = 500 } }
            defer { gateway.stop() }
            let report = try run(Target(pushingNowhereAt: gateway.port), only: ["input/attestation/every-type"])
            #expect(report.checks.map(\.status) == [.skip])
        }
    }

    @Test func theSandboxAaguidIsLeftOpenInDevelopmentAlone() throws {
        var config = Config.reference
        config.isProduction = false
        let report = try run(reference(lenient: true), only: ["A9"], config: config)
        #expect(report.wrong == [] && report.checks.contains { $0.reason?.contains("left out") == true })
    }

    @Test func aCompressedReplyProvesNoAbsenceOfALeak() throws {
        try standalone { target in
            let gateway = try relay(to: try #require(target.url)) {
                if $0.status == 409 { $0.headers["Content-Encoding"] = "gzip" }
            }
            defer { gateway.stop() }
            let report = try run(Target(pushingNowhereAt: gateway.port), only: ["leaks/game-secret"])
            #expect(report.checks.map(\.status) == [.inconclusive] && report.exitCode == 3)
        }
    }
}
