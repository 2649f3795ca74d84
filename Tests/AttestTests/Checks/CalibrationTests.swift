import AttestChecks
import AttestCoding
import AttestFaults
import AttestNet
import AttestReference
import AttestRunner
import AttestSystem
import Testing

/// The closes and the silences of sockets are in `Tests/Interop/test_designs.py`.
@Suite(.waits) struct Calibrating {
    private static let errorBodies = [
        #"{"ok": false, "at": NOW}"#, #"{"error": {"code": 7, "trace": NOW}}"#, "Denied at NOW",
    ]

    /// The reference server is behind a gateway that turns each 4xx into a 200 with this body.
    private func runBehindGateway(
        answering body: String = errorBodies[0], faults: Set<Fault> = [], only: [String], config: Config = .reference
    ) throws -> RunReport {
        var config = config
        config.sinkPorts = [try SparePort().number, try SparePort().number]
        let environment = testKeys.settings(config, sinkPorts: config.sinkPorts).merging(["PORT": "0"]) { $1 }
        let server = try ReferenceServer(ReferenceSettings(environment: environment, faults: faults))
        defer { server.stop() }
        let gateway = try relay(to: ServerURL(loopbackPort: server.port)) { reply in
            guard reply.status / 100 == 4 else { return }
            reply = HTTPResponse(200)
            reply.body = body.replacing("NOW", with: "\(unixTime())").bytes
        }
        defer { gateway.stop() }
        return try run(Target(url: ServerURL(loopbackPort: gateway.port)), only: only, config: config)
    }

    @Test(arguments: errorBodies) func aRefusalWithA200IsLearnt(_ body: String) throws {
        let report = try runBehindGateway(answering: body, only: ["A3", "S2", "S4"])
        #expect(report.wrong == [] && report.checks.count { $0.status == .pass } > 25)
        #expect(report.notes.contains { $0.contains("is a refusal: a forgery") })
    }

    @Test(arguments: Fault.applied.filter { [.a3, .s2, .s4, .p1].contains($0.rule) }.map(\.name))
    func anErrorBodyDoesNotExcuseARequestThatTookEffect(_ name: String) throws {
        let fault = try Fault(named: name)
        let checks = Catalogue.checks(naming: fault).map(\.id)
        let plain = try runBehindGateway(only: checks)
        let faulty = try runBehindGateway(faults: [fault], only: checks)
        #expect(plain.wrong == [])
        #expect(faulty.checks.contains { $0.isFailure && $0.evidence?.trace != nil })
    }

    @Test func aKeyThatWasKeptBreaksTheFindingWhateverTheReplySaid() throws {
        let report = try runBehindGateway(faults: [.foreignRootKeepsKey], only: ["attestation/chain/other-root"])
        #expect(report.statuses[0] == .broken)
    }

    @Test func aServerThatAcceptsAForgeryIsNotTakenToRefuseIt() throws {
        let report = try runBehindGateway(faults: [.counterUnchecked], only: ["S4", "A3"])
        #expect(Set(report.checks.filter(\.isFailure).map(\.rule)) == [.s4])
    }

    @Test func whereNoEffectCanBeSeenTheNoteSettlesIt() throws {
        func config(adding lines: String) throws -> Config {
            let route = "{ path: '/status', assertion: false, headers: { 'X-API-Key': \"${credential('KEY')}\" } }"
                .replacing("KEY", with: Fault.apiKey)
            return try Config(document("{ profile: { routes: { status: \(route) }, \(lines) } }"))
        }
        let doubted = try runBehindGateway(only: ["K1"], config: config(adding: ""))
        #expect(doubted.exitCode == 3 && !doubted.checks.contains { $0.isFailure || $0.status == .pass })
        let lines = try #require(doubted.notes.joined(separator: "\n").firstMatch(of: /outcomes: .*/)).output
        #expect(try runBehindGateway(only: ["K1"], config: config(adding: String(lines))).exitCode == 0)
    }

    @Test func anUnsignedValueThatTheServerIgnoresIsNoFailure() throws {
        let connect = """
            { query: { authorID: 'someone', user: '${authorID}',
              signature: "${base64url(hmac(secret, join('|', roomID, 'someone', deviceID, timestamp, nonce)))}" } }
            """
        let config = try Config(document("{ profile: { extends: 'protocol', operations: { connect: \(connect) } } }"))
        let report = try run(reference(), only: ["R3"], config: config)
        #expect(report.wrong == [])
        #expect(report.notes.contains { $0.contains("ignores the authorID of 'connect'") })
    }

    @Test(arguments: [Fault.timestampUnchecked, .requestNonceUnchecked, .deviceIdNotMatched].map(\.name))
    func aSignedValueThatTheServerIgnoresIsAFailure(_ name: String) throws {
        let fault = try Fault(named: name)
        let report = try run(reference(fault), only: [fault.rule.id])
        #expect(report.checks.contains(where: \.isFailure) && !report.notes.joined().contains("ignores"))
    }
}
