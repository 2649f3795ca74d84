import AttestChecks
import AttestCoding
import AttestProfile
import AttestRunner
import Testing

@Suite(.waits) struct Designs {
    @Test func aServerThatKeepsEveryPolicyPassesEverything() throws {
        let report = try run(reference(), config: ReferenceSetting.policies.config())
        #expect(report.wrong == [])
        #expect(report.statuses == [.holds, .holds, .holds, .holds, .notChecked])
        let passed = Set(report.checks.filter { $0.status == .pass }.map(\.id))
        #expect(passed.isSuperset(of: Catalogue.checks.filter(\.isAboutPolicy).map(\.id)))
    }

    /// The server allows 120 s on both sides.
    @Test(arguments: [(30, "request/timestamp/future"), (300, "request/clock-off")])
    func theFutureWindowIsCheckedAtBothEdges(seconds: Int, failing: String) throws {
        let config = try Config(document("{ windows: { maxFutureSeconds: \(seconds) } }"))
        try standalone { target in
            let checks = ["request/timestamp/future", "request/timestamp/stale", "request/clock-off"]
            let report = try run(target, only: checks, config: config)
            #expect(report.checks.filter(\.isFailure).map(\.id) == [failing])
        }
    }

    @Test(arguments: [
        ("policies: { oneKey: true }", "policies: unknown key 'oneKey'"),
        ("policies: { maxCounterAdvance: 0 }", "policies.maxCounterAdvance: "),
        ("policies: { appIDPrefix: 'A.B' }", "policies.appIDPrefix: 'A.B' cannot be a part of an App ID"),
        ("policies: { otherBundleIDs: [''] }", "cannot be a part of an App ID"),
        ("profile: { extends: 'protocol', operations: { send: { body: { a: 1 } } } }", "use ${text}"),
        ("profile: { extends: 'protocol', operations: { send: { path: '/' } } }", "unknown key 'path'"),
        ("profile: { extends: 'protocol', operations: { publish: { first: 'a' } } }", "unknown key 'first'"),
        ("profile: { extends: 'protocol', operations: { connect: { first: { a: '${secret}' } } } }", "raw bytes"),
        ("profile: { extends: 'protocol', outcomes: { refused: [{ close: 401 }] } }", "close"),
        ("profile: { extends: 'protocol', outcomes: { refused: [{ close: true, status: 101 }] } }", "stands alone"),
    ])
    func aMistakeNamesItsKey(entry: String, message: String) {
        let found = complaint { try Config(document("{ \(entry) }")) }
        #expect(found.hasPrefix("test.json5: ") && found.contains(message), "\(found)")
    }
}
