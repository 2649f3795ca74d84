import AttestCauses
import AttestChecks
import AttestCoding
import AttestNet
import AttestRunner
import AttestSystem
import Testing

@Suite(.waits) struct Verdicts {
    @Test func f1NeedsTheOldBearerToHaveBeenTried() throws {
        let report = try run(reference(), only: ["F1"], config: Config())
        #expect(report.statuses[0] == .partial)
        #expect(report.findings[0].note?.contains("--leaked-bearer") == true)
    }

    @Test func deselectingLeavesAFindingPartialAndFailsRequire() throws {
        var report = try run(reference(), only: ["R4"])
        #expect(report.statuses == [.notChecked, .notChecked, .notChecked, .partial, .notChecked])
        #expect(report.exitCode == 0)
        report.required = [.f4]
        #expect(report.exitCode == 3)
    }

    @Test func withoutASinkNothingAboutDeliveryHoldsButAWrongCountStillFails() throws {
        try standalone { target in
            let report = try run(target, only: ["F2", "F3"])
            #expect(report.statuses[1...2] == [.partial, .partial])
            #expect(report.findings[1].note?.contains("attestcheck init") == true)
        }
        try standalone(.addressesUnscoped) { target throws in
            #expect(try run(target, only: ["P3"]).statuses[2] == .broken)
        }
    }

    @Test func aLockoutHidesNoOpenRoute() throws {
        let report = try run(reference(.nonceTakenAsDigest, .unsignedFallsThrough), only: ["S1", "S4", "S10"])
        #expect(report.causes.map(\.severity) == [.bypass, .lockout])
        #expect(report.checks.first { $0.id == "assertion/counter/lower" }?.status == .pass)
    }

    @Test func aTokenThatTheAppDecodesCannotBeMalformed() throws {
        let register = "register: { body: { token: '${base64(unhex(token))}' } }"
        let config = try Config(document("{ profile: { extends: 'protocol', operations: { \(register) } } }"))
        let report = try run(reference(), only: ["register/malformed-token"], config: config)
        #expect(report.checks.map(\.status) == [.skip])
    }

    @Test func shouldRulesFailTheRunOnlyWhenStrict() throws {
        var report = try run(reference(.challengeNotBound), only: ["A2"])
        #expect(report.exitCode == 0)
        report.isStrict = true
        #expect(report.exitCode == 1)
    }

    @Test func anInapplicableRuleIsSkippedWithItsReasonAndDoesNotCount() throws {
        let config = try Config(document("{ inapplicable: { R4: 'Our gateway strips it.' } }"))
        let report = try run(reference(.roomKeyFromQuery), only: ["F4"], config: config)
        #expect(report.statuses[3] == .holds)
        #expect(report.checks.first { $0.rule == .r4 }?.reason?.contains("Our gateway strips it.") == true)
    }

    @Test func throttlingIsWaitedOutWithNewActors() throws {
        let seen = Locked<[(request: Bytes, time: Double)]>([])
        let throttled = Locked<Int?>(nil)
        // Only the check itself sends one request twice.
        try behindProxy { _, request in
            seen.with { seen in
                defer { seen.append((request.serialized(), unixTime())) }
                guard throttled.current == nil, seen.last?.request == request.serialized() else { return nil }
                throttled.with { $0 = seen.count }
                return HTTPResponse(429, headers: ["Retry-After": "1"])
            }
        } body: { target in
            let report = try run(target, only: ["room/register/same-secret"])
            let requests = seen.current
            let index = try #require(throttled.current)
            #expect(report.checks.map(\.status) == [.pass])
            #expect(requests[index + 1].time - requests[index].time >= 1)
            #expect(requests[index + 1].request != requests[index].request)
        }
    }
}
