// Identifiers, limits, malformed input and what replies give away.

extension Mistake {
    static let input = [
        anyone("A reply gives away a stored secret, or another device's token.", shownBy: .rules(.g5)),
        hardening(
            "A value of the wrong type is taken for text.",
            fix: "Require each field to be a string before using it.",
            shownBy: [.fieldOfWrongType, .nameOfWrongType, .pushFieldOfWrongType, .malformedSecret]),
        hardening(
            "A request that is malformed or incomplete is accepted.",
            fix: "Check that the body is a JSON object with each required field, and refuse what does not decode.",
            shownBy: [
                .malformedJSON, .missingField, .missingDevice, .fieldOfWrongType, .nameOfWrongType,
                .undecodableAttestation, .undecodableAssertion, .missingPushField, .pushFieldOfWrongType,
                .entryOfWrongType, .malformedSecret, .oddSignature, .noUpgrade, .badEscape, .unknownRoute, .invalidHTTP,
                .oddUpgradeTarget, .oddUpgradeHeaders,
            ]),
        hardening(
            "An attestation that is cut short or malformed is accepted.",
            fix: "Require each member with its type and its length, and refuse on any parser error.",
            shownBy: [.malformedAttestation, .badAttestationMember, .notACertificate], explains: .laxParsing),
        hardening(
            "Authenticator data that ends early is accepted, though only Apple or an enrolled key could sign it.",
            fix: "Check the length of authData before reading each of its fields.",
            shownBy: [.shortAuthData]),
        anyone(
            "Anyone can enrol a fake device by sending no certificate.",
            fix: "Require two certificates in x5c.",
            shownBy: [.emptyChain],
            explains: [.badAttestationMember, .notACertificate]),
        anyone(
            "An assertion that is cut short or malformed is accepted.",
            fix: "Require each member with its type and its least length, and refuse on any parser error.",
            shownBy: [.malformedAssertion, .badAssertionMember], explains: .laxParsing),
        lockout(
            "Some valid identifiers are refused.",
            fix: "Allow 1 to 128 letters, digits, - and _, or give the identifiers' shapes in the profile.",
            shownBy: [.unusualName, .unusualRoom],
            explains: .refused(.rules(.g2))),
        lockout(
            "An identifier such as __proto__ is refused, or meets other state.",
            fix: "Keep state in a real map, and not in a plain object.",
            shownBy: [.objectMemberName, .objectMemberAddress, .objectMemberRoom]),
        delivery(
            "Identifiers that differ in case share their state.",
            fix: "Compare identifiers by case, in the database's collation too.",
            shownBy: [.gameInOtherCase, .addressInOtherCase, .deviceInOtherCase, .nonceInOtherCase, .roomInOtherCase],
            explains: [.deletionOfOtherAddress, .similarRoom, .nearAddress]),
        delivery(
            "Long identifiers that differ only at their end share their state.",
            fix: "Store identifiers whole: a column may be cutting them.",
            shownBy: [.longNames],
            explains: [.nonceInOtherCase, .roomInOtherCase]),
        delivery(
            "Different pairs of identifiers share their state, since they are joined into one key.",
            fix: "Keep the parts of a compound key apart.",
            shownBy: [.joinedAddress, .joinedAccount, .joinedRoomNonce]),
        hardening(
            "A malformed identifier is accepted, and could move a boundary in a signed string.",
            shownBy: .rules(.g3),
            explains: [.emptyCredID, .separatorInNonce]),
        lockout("A body that is within the limit is refused.", shownBy: [.bodyAtLimit]),
        hardening(
            "Anyone can fill the server's memory: a body over the limit is accepted.",
            shownBy: [.bodyTooLarge, .chunkedBodyTooLarge]),
    ]
}
