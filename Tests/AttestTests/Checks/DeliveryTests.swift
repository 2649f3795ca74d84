import AttestChecks
import AttestCoding
import AttestRunner
import AttestSelfTest
import AttestSystem
import Testing

@Suite(.waits) struct Deliveries {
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
