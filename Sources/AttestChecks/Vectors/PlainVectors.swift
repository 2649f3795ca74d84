import AttestCoding
import AttestMint
import AttestRunner
import AttestScenario

extension VectorMaker {
    /// The vectors that have no check of their own. They go first, so that the valid ones are the twins of the others.
    package static let plain: [(kind: Vector.Kind, check: Check)] = [
        (
            .receipts,
            Check("receipt/valid", .a15, "A receipt as Apple writes it is accepted.", vector: "valid") {
                Enrol(alice).accepted()
            }.needing(.verifiedReceipts)
        ),
        (
            .requests,
            Check("request/valid", .s10, "An ordinary signed request is accepted.", vector: "valid") {
                Request(alice).accepted()
            }
        ),
        (
            .publishes,
            Check("publish/valid", .p4, "A publish that is signed with its game's secret is accepted.", vector: "valid")
            {
                Publish(alice, to: home, in: game).accepted()
            }
        ),
        (
            .rooms,
            Check(
                "room/connect/valid", .r3, "A connect that is signed with its room's secret is accepted.",
                vector: "valid"
            ) {
                Connect(alice, to: room).accepted()
            }
        ),
        (
            .messages,
            Check("message/valid", .m2, "An ordinary signed message is accepted.", vector: "valid") {
                Message().accepted()
            }
        ),
    ]

    /// What only a library is asked: a server chooses its own environment and challenges, or is left free in it.
    package static let forLibraries: [(kind: Vector.Kind, check: Check)] = [
        (
            .attestations,
            Check(
                "attestation/development", .a11, for: .developmentKey, "In development, a development key is accepted.",
                vector: "valid"
            ) {
                Enrol(alice, .set(.appEnvironment, Cast.otherEnvironment)).accepted()
            }
        ),
        (
            .attestations,
            Check(
                "attestation/environment/production-in-development", .a9, for: .unknownAaguid,
                "In development, a production key is refused.",
                vector: "environment-mismatch"
            ) {
                Enrol(alice, .otherEnvironment).with(.set(.appEnvironment, Cast.otherEnvironment)).refused()
            }
        ),
        (
            .attestations,
            Check(
                "attestation/binary-challenge", .a11, for: .binaryChallenge, "A challenge may be any bytes.",
                vector: "valid"
            ) {
                Enrol(alice, .edit(.challenge, .replace([0xff, 0, 0xc0, 0x80] + Bytes(0xe0...0xfb)))).accepted()
            }
        ),
        (
            .attestations,
            Check(
                "attestation/unknown-extension", .a11, for: .attestationWithUnknownExtension,
                "An unknown key in the extensions map is passed over.",
                vector: "valid"
            ) {
                Enrol(alice, .ios27, .on(.unknownExtension)).accepted()
            }
        ),
        (
            .assertions,
            Check(
                "assertion/unknown-extension", .s10, for: .assertionWithUnknownExtension,
                "An unknown key in the extensions map is passed over.",
                vector: "valid"
            ) {
                Request(alice, .ios27, .on(.unknownExtension)).accepted()
            }
        ),
        (
            .receipts,
            Check(
                "receipt/other-signer", .a15, for: .receiptOfOtherSigner,
                "A receipt from another certificate under the receipt root is refused.",
                vector: "receipt-untrusted"
            ) {
                Enrol(alice, .on(.receiptOtherSigner)).refused()
            }
        ),
        (
            .policy,
            Check(
                "assertion/other-challenge", .s2, for: .otherChallengeInClientData,
                "A sound assertion is refused if its client data holds another challenge than the one issued.",
                vector: "challenge-mismatch"
            ) {
                Request(alice, .signedOver(.challenge)).refused()
            }
        ),
    ].map { ($0, $1.needing(.library)) }
}
