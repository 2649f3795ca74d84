// Input that a server does not answer.

extension Mistake {
    static let crashes = [
        crash(
            "A forged attestation or assertion gets a 5xx or no answer: the verifier's errors are not caught.",
            fix: "Catch every error of the verifier, whatever its type, and answer with a 4xx.",
            shownBy: .crashed([.foreignRoot, .otherAttestationNonce, .otherApp, .forgedAssertion, .lowerCounter]),
            explains: .crashed(
                [
                    .malformedAttestation, .badAttestationMember, .emptyChain, .notACertificate, .malformedAssertion,
                    .badAssertionMember, .undecodableAttestation, .undecodableAssertion,
                ], .enrolments, .requests)),
        crash(
            "Anyone can make the server crash or hang, with a malformed attestation or assertion.",
            fix: """
                Check each member's presence, type and length before use, limit CBOR's depth, and turn every parser \
                error into a 4xx.
                """,
            shownBy: .crashed(
                [
                    .malformedAttestation, .badAttestationMember, .emptyChain, .notACertificate, .malformedAssertion,
                    .badAssertionMember,
                ], .rules(.a3, .a4, .a5, .a6, .a7, .a8, .a9, .a10, .a11, .a16, .s2, .s3, .s4, .s10, .s11, .a15)),
            explains: .crashed([.undecodableAttestation, .undecodableAssertion])),
        crash(
            "Anyone can make the server crash, with a body that is not a JSON object.",
            fix: "Catch the parser's errors, limit its depth, and require an object.",
            shownBy: .crashed([.malformedJSON])),
        crash(
            "Anyone can make the server crash, by leaving a field out.",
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
            "Anyone can make the server crash, with a field of the wrong type.",
            fix: "Check each field's type before using it.",
            shownBy: .crashed([
                .fieldOfWrongType, .nameOfWrongType, .pushFieldOfWrongType, .entryOfWrongType, .malformedSecret,
            ]),
            explains: .crashed([.emptyCredID, .macAsArray], .rules(.e1))),
        crash(
            "Anyone can make the server crash, with text that does not decode.",
            fix: "Catch the errors of base64 and percent decoding, and answer with a 4xx.",
            shownBy: .crashed([.undecodableAttestation, .undecodableAssertion, .badEscape]),
            explains: .crashed([.oddSignature, .respelledKeyID, .bodyHashInOtherCase])),
        crash(
            "Anyone can make the server crash, with a MAC or a credential of another length.",
            fix: "Compare the lengths first: a constant-time comparison may throw when they differ.",
            shownBy: .crashed([.macOfWrongLength, .oddSignature, .shortCredential]),
            explains: .crashed([.missingMAC, .changedCredential, .secretAsCredential])),
        crash(
            "A forged credential gets a 5xx or no answer.",
            fix: "Catch every error of the token's parser and verifier, and answer with a 401.",
            shownBy: .crashed([
                .changedCredential, .unissuedCredential, .unsignedJWT, .jwtUnderEmptyKey, .changedClaims,
            ]),
            explains: .crashed(.credentials)),
        crash(
            "Anyone can make the server crash, with an unknown path or method.",
            fix: "Give the router a last handler that answers 404.",
            shownBy: .crashed([.unknownRoute, .detour]),
            explains: .crashed([.oddUpgradeTarget])),
        crash(
            "Anyone can make the server crash, with a malformed upgrade.",
            fix: "Catch every error in the upgrade's handler, that of parsing its URL too, and close the socket.",
            shownBy: .crashed([.oddUpgradeTarget, .oddUpgradeHeaders, .invalidHandshake])),
        crash(
            "Anyone can make the server crash, with invalid HTTP.",
            fix: "Handle the errors of each connection.",
            shownBy: .crashed([.invalidHTTP])),
        crash(
            "A request to a room's socket that is no upgrade crashes the server.",
            fix: "Answer 426 when the upgrade headers are missing.",
            shownBy: .crashed([.noUpgrade]),
            explains: .crashed([.invalidHandshake])),
        crash(
            "One peer's broken frame or lost connection ends the server.",
            fix: "Handle the error event of every socket.",
            shownBy: .crashed(
                [.acceptValue, .pingFrame, .invalidFrame, .messageTooLarge, .fragmentsTooLarge, .invalidServerFrame],
                .rules(.l3, .l4))),
    ]
}
