import AttestChecks
import AttestFaults
import AttestFuzz
import AttestProfile
import AttestRunner
import AttestSelfTest
import AttestSystem
import Foundation
import Testing

/// One mistake in each kind of guard, at each kind of site where a profile can put it. `run` and `fuzz` must give
/// it the same title, and no other.
@Suite(.waits) struct GuardProofs {
    struct Planted: Sendable, CustomTestStringConvertible {
        let testDescription: String
        let site: String
        var faults: Set<Fault> = []
        var setting = ReferenceSetting.sessions
        /// What the profile says beside the setting's. The reference server does not look at a guard that is added so.
        var claim: String?

        init(_ guardKind: String, on site: String, _ fault: Fault, under setting: ReferenceSetting = .sessions) {
            (testDescription, self.site, faults, self.setting) = ("\(guardKind) on \(site)", site, [fault], setting)
        }

        init(_ guardKind: String, on site: String, claiming fields: String, under setting: ReferenceSetting = .sessions)
        {
            (testDescription, self.site, self.setting) = ("\(guardKind) on \(site)", site, setting)
            claim =
                "\(Profile.builtIn.routes.contains { $0.name == site } ? "operations" : "routes"): { \(site): { \(fields) } }"
        }
    }

    private static let bearer = #"headers: { Authorization: "Bearer ${access}" }"#

    private static let planted = [
        Planted("attestation", on: "enrol", .rootUnchecked),
        Planted("assertion", on: "redeem", .redeemUnguarded),
        Planted("assertion", on: "register", .signatureUnchecked),
        Planted("assertion", on: "connect", claiming: "assertion: true"),
        Planted("challenge", on: "enrol", .challengeUnchecked),
        Planted("challenge", on: "redeem", .requestChallengeUnchecked, under: .challenging),
        Planted("MAC", on: "feedback", .feedbackMACUnchecked),
        Planted("MAC", on: "publish", .publishUngated),
        Planted("MAC", on: "register", claiming: #"headers: { "X-MAC": "${hex(hmac(apiKey, body))}" }"#),
        Planted("MAC", on: "connect", .roomSignatureUnchecked),
        Planted("timestamp", on: "feedback", .routeNanTimestampAccepted),
        Planted("timestamp", on: "register", .nanTimestampAccepted),
        Planted("timestamp", on: "connect", .roomNanTimestampAccepted),
        Planted("nonce", on: "feedback", .routeMACReplayable),
        Planted("nonce", on: "register", .requestNonceUnchecked),
        Planted("nonce", on: "connect", .roomNonceUnchecked),
        Planted("credential", on: "account", .accountUnguarded),
        Planted("credential", on: "register", claiming: bearer),
        Planted("credential", on: "connect", claiming: bearer),
        Planted(
            "secret", on: "peek",
            claiming: #"""
                path: "/attest/challenge", query: { deviceID: "d", room: "${roomID}" }, assertion: false,
                headers: { "X-Secret": "${hex(secret)}" }
                """#),
    ]

    private let folder: TemporaryFolder

    init() throws { folder = try TemporaryFolder() }

    @Test(arguments: planted) func runAndFuzzGiveItOneTitle(_ planted: Planted) throws {
        let profile = try profile(for: planted)
        func deployment() throws -> Deployment {
            try planted.setting.deployment(faults: planted.faults, profile: profile)
        }

        let run = try Catalogue.run(Selection(), on: deployment(), options: RunOptions())
        #expect(run.causes.count == 1 && run.exitCode == 1, "\(run.causes.map(\.title))")
        #expect(run.checks.contains { $0.sites[planted.site] == .fail })

        var options = FuzzOptions()
        options.dictionary = Catalogue.checks
        options.jobs = 1
        options.shrinks = false
        options.allowsRaces = false
        options.outFolder = folder.path
        func fuzz(requests: Int) throws -> RunReport {
            options.maximumRequests = requests
            return try Fuzzer(deployment(), options: options).run().asRun { $0 }
        }
        // Most show early. Each new check shuffles the agenda, and its last ideas need the hunt's whole budget.
        var fuzzed = try fuzz(requests: 4_000)
        if fuzzed.causes.isEmpty { fuzzed = try fuzz(requests: 20_000) }
        fuzzed.profile = profile
        #expect(fuzzed.causes.map(\.title) == run.causes.map(\.title), "\(fuzzed.causes.map { $0.checks.map(\.id) })")
    }

    private func profile(for planted: Planted) throws -> Profile {
        guard let claim = planted.claim else { return planted.setting.profile }
        try SessionProfile.text.write(toFile: folder.path + "/sessions.json5", atomically: false, encoding: .utf8)
        try "{ extends: 'sessions.json5', \(claim) }".write(
            toFile: folder.path + "/claim.json5", atomically: false, encoding: .utf8)
        return try Profile(path: folder.path + "/claim.json5")
    }
}
