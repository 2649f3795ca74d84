import AttestChecks
import AttestMint
import AttestVerify
import Foundation
import Testing

@Test func mintsAndVerifies() throws {
    let (authority, appID, hash) = (TestAuthority(), "ABCDE12345.com.example.app", [UInt8](repeating: 1, count: 32))
    var device = FakeDevice(appID: appID, authority: authority, traits: [.ios27])
    let verifier = try Verifier(appID: appID, rootPEM: authority.rootPEM, receiptRootPEM: authority.receiptRootPEM)

    let key = try verifier.verify(
        attestation: device.attest(clientDataHash: hash), keyID: device.keyID, clientDataHash: hash
    ).get()
    #expect(
        try verifier.verify(
            assertion: device.assert(clientDataHash: hash), publicKey: key, clientDataHash: hash, previousCounter: 0
        ).get() == 1)

    let forged = verifier.verify(
        assertion: device.assert(clientDataHash: hash, [.otherApp]), publicKey: key, clientDataHash: hash,
        previousCounter: 1)
    #expect { try forged.get() } throws: { ($0 as? Refusal)?.reason == .appIDMismatch }
}

@Test func runsTheChecks() async throws {
    var conformance = Conformance(startCommand: try #require(ProcessInfo.processInfo.environment["SERVER"]))
    conformance.only = ["F4"]
    let report = try await conformance.run()
    #expect(report.exitCode == 0)
    #expect(report.findings.first { $0.id == "F4" }?.status == .holds)
}
