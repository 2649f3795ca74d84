// Input that a server does not answer.

extension Mistake {
    static let crashes = [
        crash(
            "A request ends the server's process.",
            fix:
                "Catch every error that a request or a socket can raise, also in what runs after the reply. The output says where it was.",
            shownBy: .died),
        crash(
            "A forgery gets a 5xx or no answer, in place of a refusal.",
            fix:
                "Catch every error of the verifier, whatever its type, and answer with a 4xx. If a 5xx is meant, say so in the profile's `outcomes`.",
            shownBy: .crashed([
                .foreignRoot, .otherAttestationNonce, .otherApp, .forgedAssertion, .lowerCounter, .wrongKey,
                .unissuedChallenge,
            ]),
            explains: .crashed()
        ).onItsRoutes(),
        crash(
            "A malformed attestation or assertion gets a 5xx or no answer.",
            fix: """
                Check each member's presence, type and length before use, limit CBOR's depth, and turn every parser \
                error into a 4xx.
                """,
            shownBy: .crashed(
                [
                    .malformedAttestation, .badAttestationMember, .emptyChain, .notACertificate, .malformedAssertion,
                    .badAssertionMember, .forgedLeaf,
                ], .laxParsing,
                .rules(.a3, .a4, .a5, .a6, .a7, .a8, .a9, .a10, .a11, .a16, .s2, .s3, .s4, .s10, .s11, .a15)),
            explains: .crashed([.undecodableAttestation, .undecodableAssertion])),
        crash(
            "A body that is not a JSON object gets a 5xx or no answer.",
            fix: "Catch the parser's errors, limit its depth, and require an object.",
            shownBy: .crashed([.malformedJSON])),
        crash(
            "A request that lacks a field gets a 5xx or no answer.",
            fix: "Check that each field is there before using it.",
            shownBy: .crashed(
                [
                    .missingField, .missingDevice, .missingPushField, .valueLeftOut, .missingCredential, .missingMAC,
                    .missingTimestamp, .missingNonce, .missingBodyHash, .missingInstall, .missingSignedValue,
                    .noAssertion,
                ], .under(.a1, [.nearChallenge])),
            explains: .crashed(
                [
                    .malformedSecret, .refusedByRoute, .roomSecretInURL, .leakedBearer,
                    .unsetBearer,
                ], .under(.m1, [.missingMAC]), .under(.r3, [.missingMAC]))),
        crash(
            "A field of the wrong type gets a 5xx or no answer.",
            fix: "Check each field's type before using it.",
            shownBy: .crashed([
                .fieldOfWrongType, .nameOfWrongType, .pushFieldOfWrongType, .entryOfWrongType, .malformedSecret,
            ]),
            explains: .crashed([.emptyCredID, .macAsArray], .rules(.e1))),
        crash(
            "Text that does not decode gets a 5xx or no answer.",
            fix: "Catch the errors of base64 and percent decoding, and answer with a 4xx.",
            shownBy: .crashed([.undecodableAttestation, .undecodableAssertion, .badEscape]),
            explains: .crashed([.oddSignature, .respelledKeyID, .bodyHashInOtherCase])),
        crash(
            "A MAC or a credential of another length gets a 5xx or no answer.",
            fix: "Compare the lengths first: a constant-time comparison may throw when they differ.",
            shownBy: .crashed([.macOfWrongLength, .oddSignature, .shortCredential]),
            explains: .crashed([.missingMAC, .changedCredential, .secretAsCredential])),
        crash(
            "A forged credential gets a 5xx or no answer.",
            fix: "Catch every error of the token's parser and verifier, and answer with a 401.",
            shownBy: .crashed([
                .changedCredential, .unissuedCredential, .unsignedJWT, .jwtUnderEmptyKey, .changedClaims,
                .jwtUnderGuessedKey, .jwtWithOwnKey,
            ]),
            explains: .crashed(.credentials)),
        crash(
            "After a socket's message that is `null`, a scalar or of the wrong type, a connect gets a 5xx or no answer.",
            fix: "Check that a message is an object, and the type of each member, inside the handler's try.",
            shownBy: .crashed([.oddMessage])),
        crash(
            "Text that is too long for a push gets a 5xx or no answer.",
            fix: "Measure the finished JSON in bytes, and answer with a 4xx where it cannot be made to fit.",
            shownBy: .crashed([.oversizedPush])),
        crash(
            "An unknown path or method gets a 5xx or no answer.",
            fix: "Give the router a last handler that answers 404.",
            shownBy: .crashed([.unknownRoute, .detour]),
            explains: .crashed([.oddUpgradeTarget])),
        crash(
            "A malformed upgrade gets a 5xx or no answer.",
            fix:
                "Refuse what is no valid upgrade before making a socket, and catch every error, that of parsing its URL too.",
            shownBy: .crashed([.oddUpgradeTarget, .oddUpgradeHeaders, .invalidHandshake])),
        crash(
            "Invalid HTTP gets a 5xx or no answer.",
            fix: "Handle the errors of each connection.",
            shownBy: .crashed([.invalidHTTP])),
        crash(
            "A request to a room's socket that is no upgrade gets a 5xx or no answer.",
            fix: "Answer 426 when the upgrade headers are missing.",
            shownBy: .crashed([.noUpgrade]),
            explains: .crashed([.invalidHandshake])),
        crash(
            "One peer's broken frame or lost connection stops the server from answering.",
            fix: "Handle the error event of every socket.",
            shownBy: .crashed(
                [.acceptValue, .pingFrame, .invalidFrame, .messageTooLarge, .fragmentsTooLarge, .invalidServerFrame],
                .rules(.l3, .l4))),
    ]
}
