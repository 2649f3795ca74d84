import AttestChecks
import AttestNet
import AttestProfile
import AttestRunner
import AttestScenario
import Testing

/// A guard gets its family's cases at a site where the protocol has none, or has another kind.
@Suite struct Families {
    /// What is played of a check on the protocol with these changes, by site.
    private func played(_ id: String, with changes: String) throws -> [Check] {
        var config = Config.reference
        config.profile = try Profile(document("{ extends: 'protocol', \(changes) }"))
        let url = ServerURL(loopbackPort: 1)
        let planner = CheckPlanner(Facts(config, reach: Facts.Reach(url: url, roomURL: url)))
        return planner.plans(for: try #require(Catalogue.checks.first { $0.id == id })).filter { $0.skip == nil }
            .map(\.check)
    }

    private func changes(in checks: [Check]) -> [Change] { checks.flatMap(\.steps).flatMap(\.changes) }

    @Test func aPublishWithNoAssertionIsSentWithAnotherBodyThanItsDigest() throws {
        let unsigned = """
            operations: { publish: { assertion: false, headers: {
              'X-Timestamp': '${timestamp}', 'X-Nonce': '${nonce}', 'X-Body-SHA256': '${base64url(bodyHash)}' } } },
            values: { gameText: '${base64url(bodyHash)}|${timestamp}|${nonce}' }
            """
        #expect(try changes(in: played("route/game/other-request", with: unsigned)).contains(.signedOver(.body)))
    }

    @Test(arguments: [("room/connect/other-secret", "{other key}"), ("room/connect/default-key", "undefined")])
    func aSocketUnderAnAppsKeyIsTriedWithOthers(id: String, key: String) throws {
        let appKey = #"operations: { connect: { query: { signature: "${hex(hmac('app-key', roomText))}" } } }"#
        #expect(try changes(in: played(id, with: appKey)).contains(.macKey(key)))
    }

    @Test(arguments: [("nonce", ["enrol"]), ("concat(deviceID, nonce)", [])])
    func anEnrolmentsNonceIsSharedOnlyIfItsMACNamesNoDevice(covered: String, sites: [String]) throws {
        let mac = #"operations: { enrol: { headers: { N: "${nonce}", M: "${hex(hmac('app-key', \#(covered)))}" } } }"#
        #expect(try played("route/mac/replayed", with: mac).map(\.route) == sites)
    }

    @Test func aHexMACOnOneSiteLeavesTheCaseOfAnotherToBeTried() throws {
        let hex = #"operations: { connect: { query: { signature: "${hex(hmac(secret, roomText))}" } } }"#
        #expect(try played("room/connect/signature-other-case", with: hex).isEmpty)
        #expect(try played("publish/signature/other-case", with: hex).count == 1)
    }
}
