// Mistakes in section 1: input, identifiers and limits.

extension Fault {
    package static let jsonErrorUnhandled = Fault(
        "json-error-unhandled", .g1, "A body that is not a JSON object raises.")
    package static let missingFieldUnhandled = Fault("missing-field-unhandled", .g1, "A missing field raises.")
    package static let wrongTypeUnhandled = Fault("wrong-type-unhandled", .g1, "A field of the wrong type raises.")
    package static let listCoercedToText = Fault(
        "list-coerced-to-text", .g1, "A list of one string passes for that string.")
    package static let shortInputUnhandled = Fault(
        "short-input-unhandled", .g1, "A truncated or malformed App Attest object raises.")
    package static let decodingErrorUnhandled = Fault(
        "decoding-error-unhandled", .g1, "Bad base64 or a bad percent-escape raises.")
    package static let macLengthUnhandled = Fault(
        "mac-length-unhandled", .g1, "The constant-time comparison raises when the lengths differ.")
    package static let invalidHttpUnhandled = Fault(
        "invalid-http-unhandled", .g1, "Invalid HTTP falls through to a default handler, which answers 200.")
    package static let unknownRouteUnhandled = Fault(
        "unknown-route-unhandled", .g1, "An unknown route or method raises.")
    package static let missingUpgradeUnhandled = Fault(
        "missing-upgrade-unhandled", .g1, "A socket request that is no upgrade raises.")
    package static let partialRegistration = Fault(
        "partial-registration", .g1, "Each address is stored as it is read, so a refused list is applied in part.")
    package static let objectAsMap = Fault(
        "object-as-map", .g2, "A JavaScript object serves as a map, so `__proto__` and `constructor` are taken.")
    package static let identifiersCaseFolded = Fault(
        "identifiers-case-folded", .g2, "Identifiers are stored without their case.")
    package static let identifiersTruncated = Fault(
        "identifiers-truncated", .g2, "Only an identifier's first 64 characters are stored.")
    package static let joinedKeysCollide = Fault("joined-keys-collide", .g2, "The parts of a key are joined with `_`.")
    package static let identifiersTooNarrow = Fault(
        "identifiers-too-narrow", .g2, "Identifiers must have 4 to 64 letters or digits.")
    package static let identifiersUnchecked = Fault("identifiers-unchecked", .g3, "Any text is an identifier.")
    package static let identifierMayEndInNewline = Fault(
        "identifier-may-end-in-newline", .g3, "The identifier pattern ends in `$`, which allows a final line end.")
    package static let bodyUnlimited = Fault("body-unlimited", .g4, "A body may have any size.")
    package static let chunkedBodyUnlimited = Fault(
        "chunked-body-unlimited", .g4, "Only Content-Length is compared with the limit.")
    package static let bodyLimitInCharacters = Fault(
        "body-limit-in-characters", .g4, "The limit is compared with the length of the decoded text.")
    package static let bodyLimitTooLow = Fault("body-limit-too-low", .g4, "The limit is 64,000 bytes.")
    package static let conflictRevealsSecret = Fault(
        "conflict-reveals-secret", .g5, "A conflict's reply quotes the stored secret.")
    package static let refusalRevealsSecret = Fault(
        "refusal-reveals-secret", .g5, "The reply to a wrong signature quotes the stored secret.")
    package static let publishRevealsTokens = Fault(
        "publish-reveals-tokens", .g5, "A publish's reply lists the tokens.")
    package static let acceptanceRevealsSecret = Fault(
        "acceptance-reveals-secret", .g5, "The reply to a publish or a connect that is accepted holds the secret.")
    package static let registrationRevealsTokens = Fault(
        "registration-reveals-tokens", .g5, "The reply to a registration or a deletion lists every token.")
    package static let keysJoinedBare = Fault(
        "keys-joined-bare", .g2, "The parts of a key are joined with nothing between them.")
    package static let keysJoinedWithDash = Fault(
        "keys-joined-with-dash", .g2, "The parts of a key are joined with `-`.")
    package static let upgradeErrorUnhandled = Fault(
        "upgrade-error-unhandled", .g1, "An upgrade whose target or Origin is no URL raises.")

    static let general: [Fault] = [
        jsonErrorUnhandled, missingFieldUnhandled, wrongTypeUnhandled, listCoercedToText, shortInputUnhandled,
        decodingErrorUnhandled, macLengthUnhandled, invalidHttpUnhandled, unknownRouteUnhandled,
        missingUpgradeUnhandled, partialRegistration, objectAsMap, identifiersCaseFolded, identifiersTruncated,
        joinedKeysCollide, keysJoinedWithDash, keysJoinedBare, identifiersTooNarrow, identifiersUnchecked,
        identifierMayEndInNewline, bodyUnlimited,
        chunkedBodyUnlimited, bodyLimitInCharacters, bodyLimitTooLow, conflictRevealsSecret, refusalRevealsSecret,
        registrationRevealsTokens, acceptanceRevealsSecret,
        publishRevealsTokens,
        upgradeErrorUnhandled,
    ]
}
