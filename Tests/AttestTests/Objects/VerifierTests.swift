import AttestCoding
import AttestCrypto
import AttestMint
import AttestVerify
import Foundation
import Testing

@Suite struct MinterAndVerifier {
    private let hash = sha256("challenge".bytes)
    private let verifier: Verifier
    private var device: FakeDevice { FakeDevice(appID: appID, authority: testKeys.authority, seed: 1) }

    init() throws {
        verifier = try Verifier(
            appID: appID, rootPEM: testKeys.authority.rootPEM, receiptRootPEM: testKeys.authority.receiptRootPEM)
    }

    @Test func whateverIsMintedWithoutADefectVerifies() throws {
        try forEachSeed(40) { dice in
            let traits: [Deviation] = [
                .setting(.generation, dice.pick(Generation.allCases).rawValue),
                .setting(.key, dice.pick(KeyShape.allCases).rawValue),
            ]
            var device = FakeDevice(appID: appID, authority: testKeys.authority, seed: dice.next(), traits: traits)
            let (hash, date) = (
                dice.bytes(dice.below(50)),
                Date(timeIntervalSince1970: Double(dice.within(1_600_000_000...2_400_000_000)))
            )
            let variant: [Deviation] = dice.pick([[], [.highS], [.on(.shortR)], [.on(.shortS)], [.on(.longLivedLeaf)]])
            let key = try verifier.verify(
                attestation: device.attest(clientDataHash: hash, at: date, variant), keyID: device.keyID,
                clientDataHash: hash, at: date
            ).get()
            let previous = UInt32(dice.below(Int(UInt32.max)))
            device.counter = previous
            #expect(
                try verifier.verify(
                    assertion: device.assert(clientDataHash: hash, variant), publicKey: key, clientDataHash: hash,
                    previousCounter: previous
                ).get() == previous + 1)
        }
    }

    @Test func aSeedAndAClockDecideEveryByte() {
        func mint(_ seed: UInt64) -> Bytes {
            FakeDevice(appID: appID, authority: TestAuthority(seed: seed), seed: seed).attest(
                clientDataHash: hash, at: Date(timeIntervalSince1970: 1.8e9))
        }
        #expect(mint(5) == mint(5))
        #expect(mint(5) != mint(6))
    }

    @Test func everyTruncationIsRefusedAsSuch() {
        var device = device
        let (minted, assertion) = (
            Minting(device, []).attestation(clientDataHash: hash, at: 1_800_000_000),
            device.assert(clientDataHash: hash)
        )
        let cases: [(ObjectKind, Bytes, Reason)] = [
            (.attestation, minted.object, .malformedCBOR), (.assertion, assertion, .malformedCBOR),
            (.receipt, minted.receipt, .receiptMalformed),
        ]
        for (kind, object, reason) in cases {
            let others = object.indices.filter { count in
                let refusal = kind.outline(of: Array(object[..<count])).refusal
                return refusal?.reason != reason || refusal?.detail.contains("truncated") != true
            }
            #expect(others == [], "\(kind)")
        }
    }

    @Test(arguments: [
        (Bytes(repeating: 0x81, count: 100_000), "nests more than 16"), ([0x9a, 0x10, 0, 0, 0], "declares a length"),
        ([0x5b] + Bytes(repeating: 0xff, count: 8), "declares a length"),
        ([0x9f] + Bytes(repeating: 0, count: 9000), "more than 4096 items"),
    ])
    func hostileCBORIsRefusedByName(object: Bytes, cause: String) {
        #expect(ObjectKind.attestation.outline(of: object).refusal?.detail.contains(cause) == true)
    }

    @Test func aReceiptNeedsASignerThatIsMarkedAsOne() {
        let result = verifier.verify(
            attestation: device.attest(clientDataHash: hash, [.on(.receiptOtherSigner)]), keyID: device.keyID,
            clientDataHash: hash)
        #expect { try result.get() } throws: { ($0 as? Refusal)?.reason == .receiptUntrusted }
    }

    @Test(arguments: [
        (sha256(sha256("Y2hhbGxlbmdl".bytes)), [Deviation](), "hashed once more"),
        ("Y2hhbGxlbmdl".bytes, [], "not hashed"),
        (sha256("challenge".bytes), [], "decoded bytes (base64)"),
        (sha256("Y2hhbGxlbmdl".bytes), [.on(.nonceAsDigest)], "as in WebAuthn"),
    ])
    func mixUpsAreNamed(signed: Bytes, deviations: [Deviation], name: String) {
        var device = device
        let data = "Y2hhbGxlbmdl".bytes
        let examination = verifier.examine(
            assertion: device.assert(clientDataHash: signed, deviations), publicKey: device.publicKey,
            clientDataHash: sha256(data), previousCounter: 0)
        #expect(
            MixUps.explain(examination, clientData: data, clientDataHash: sha256(data), publicKey: device.publicKey)?
                .contains(name) == true)
    }
}
