// Mistakes in signed requests.

extension Fault {
    package static let legacyBearer = Fault("legacy-bearer", .s1, "The old bearer secret still opens the push routes.")
    package static let unsetBearerMatches = Fault(
        "unset-bearer-matches", .s1, "The bearer is compared with a setting that is no longer set.")
    package static let unsignedFallsThrough = Fault(
        "unsigned-falls-through", .s1, "A request with no assertion is let through.")
    package static let unregisterUnprotected = Fault(
        "unregister-unprotected", .s1, "DELETE /register is outside the middleware.")
    package static let missingHeaderSkipsCheck = Fault(
        "missing-header-skips-check", .s1, "A missing timestamp, nonce or body hash skips its check.")
    package static let signatureUnchecked = Fault(
        "signature-unchecked", .s2, "The assertion's signature is not verified.")
    package static let signatureErrorIgnored = Fault(
        "signature-error-ignored", .s2, "A signature that cannot be parsed counts as right.")
    package static let deviceIdNotMatched = Fault(
        "device-id-not-matched", .s2, "The install is found by its key ID alone.")
    package static let anyKeyOfDevice = Fault("any-key-of-device", .s2, "Any key of the deviceID may sign.")
    package static let unknownInstallAccepted = Fault(
        "unknown-install-accepted", .s2, "An install that is not found skips verification.")
    package static let assertionRpIdUnchecked = Fault(
        "assertion-rp-id-unchecked", .s3, "An assertion's RP ID hash is not compared.")
    package static let assertionRpIdHalfCompared = Fault(
        "assertion-rp-id-half-compared", .s3, "Only the first 16 bytes of an assertion's RP ID hash are compared.")
    package static let callerNamesAssertionsApp = Fault(
        "caller-names-assertions-app", .s3, "A signed request's X-App-ID header says which App ID to expect.")
    package static let counterUnchecked = Fault("counter-unchecked", .s4, "The counter is not compared.")
    package static let counterMayRepeat = Fault("counter-may-repeat", .s4, "The counter is compared with >=.")
    package static let zeroCounterSkipsCheck = Fault(
        "zero-counter-skips-check", .s4, "A counter of 0 skips the check, as in WebAuthn.")
    package static let counterIncremented = Fault(
        "counter-incremented", .s4, "The stored counter grows by one, whatever was sent.")
    package static let counterStoredIn16Bits = Fault(
        "counter-stored-in-16-bits", .s4, "The stored counter loses its upper half.")
    package static let counterSharedByDevice = Fault(
        "counter-shared-by-device", .s4, "The keys of a deviceID share a counter.")
    package static let staleCounterStored = Fault(
        "stale-counter-stored", .s4, "A refused counter replaces the stored one.")
    package static let retryAccepted = Fault(
        "retry-accepted", .s4, "A request with the last counter and a spent nonce passes as a retry.")
    package static let bodyHashUnchecked = Fault(
        "body-hash-unchecked", .s5, "The body is not compared with its signed hash.")
    package static let bodyHashPrefixCompared = Fault(
        "body-hash-prefix-compared", .s5, "The body hash is compared in its first 16 characters at most.")
    package static let bodyHashSkippedOnDelete = Fault(
        "body-hash-skipped-on-delete", .s5, "DELETE is taken to have no body.")
    package static let reserialisedBodyAccepted = Fault(
        "reserialised-body-accepted", .s5, "The hash of the parsed and rewritten JSON counts too.")
    package static let timestampUnchecked = Fault(
        "timestamp-unchecked", .s6, "A signed request's timestamp is not checked.")
    package static let futureTimestampAccepted = Fault(
        "future-timestamp-accepted", .s6, "Only the past side of the window is checked.")
    package static let windowDoubled = Fault("window-doubled", .s6, "The window is twice as wide as it is set.")
    package static let nanTimestampAccepted = Fault(
        "nan-timestamp-accepted", .s6, "A timestamp that is no number makes the comparison false.")
    package static let timestampParsedLoosely = Fault(
        "timestamp-parsed-loosely", .s6, "Whatever follows the digits is ignored.")
    package static let requestChallengeUnchecked = Fault(
        "request-challenge-unchecked", .s6, "A request's challenge need not have been issued.")
    package static let requestNonceUnchecked = Fault(
        "request-nonce-unchecked", .s7, "A signed request's nonce is not checked.")
    package static let noncePerRoute = Fault("nonce-per-route", .s7, "Each route has its own nonces.")
    package static let nonceKeyedWithTimestamp = Fault(
        "nonce-keyed-with-timestamp", .s7, "A nonce is spent only together with its timestamp.")
    package static let nonceCacheSmall = Fault("nonce-cache-small", .s7, "Only an install's last 32 nonces are kept.")
    package static let enrolmentClearsNonces = Fault(
        "enrolment-clears-nonces", .s7, "Enrolling again forgets the install's nonces.")
    package static let nonceExpiresFromArrival = Fault(
        "nonce-expires-from-arrival", .s7, "A nonce is kept for one window from its arrival.")
    package static let counterSpentBeforeVerifying = Fault(
        "counter-spent-before-verifying", .s8, "The counter is stored before the signature is verified.")
    package static let nonceSpentBeforeVerifying = Fault(
        "nonce-spent-before-verifying", .s8, "The nonce is stored before the signature is verified.")
    package static let bodyHashCheckedLast = Fault(
        "body-hash-checked-last", .s8, "The body is compared after the counter and nonce are spent.")
    package static let routeRunsBeforeVerifying = Fault(
        "route-runs-before-verifying", .s8, "The route runs even when the middleware refuses.")
    package static let refusalRollsBack = Fault(
        "refusal-rolls-back", .s8, "A route's refusal rolls back the counter and nonce.")
    package static let counterRace = Fault("counter-race", .s9, "The counter is stored a moment after it is checked.")
    package static let nonceRace = Fault("nonce-race", .s9, "The nonce is stored a moment after it is checked.")
    package static let nonceTakenAsDigest = Fault(
        "nonce-taken-as-digest", .s10, "The signature is verified as in WebAuthn.")
    package static let atFlagPromisesData = Fault(
        "at-flag-promises-data", .s10, "The AT flag is taken to promise credential data.")
    package static let assertionExtensionsRefused = Fault(
        "assertion-extensions-refused", .s10, "An assertion's authenticator data must have 37 bytes.")
    package static let highSRefused = Fault("high-s-refused", .s10, "An assertion's signature must have a low s.")
    package static let shortSignatureRefused = Fault(
        "short-signature-refused", .s10, "r and s must have 32 bytes each.")
    package static let counterReadAsSigned = Fault(
        "counter-read-as-signed", .s10, "The counter is a signed 32-bit number.")
    package static let counterGapRefused = Fault("counter-gap-refused", .s10, "The counter must grow by exactly one.")
    package static let bodyHashedAfterParsing = Fault(
        "body-hashed-after-parsing", .s10, "The hash is taken over the parsed and rewritten JSON.")
    package static let windowTooNarrow = Fault("window-too-narrow", .s10, "The window is a quarter of what is set.")
    package static let attestationCheckedAgain = Fault(
        "attestation-checked-again", .s10, "The stored attestation is checked against each later request.")
    package static let keyIdHeaderFormDecoded = Fault(
        "key-id-header-form-decoded", .s10, "A `+` in X-Key-ID becomes a space.")
    package static let storedKeyLosesZero = Fault(
        "stored-key-loses-zero", .s10, "A stored coordinate loses its leading zero.")
    package static let headerNamesCaseSensitive = Fault(
        "header-names-case-sensitive", .s10, "Header names must have the manual's capitals.")
    package static let chunkedBodyIgnored = Fault(
        "chunked-body-ignored", .s10, "A body without a Content-Length is read as empty.")
    package static let webauthnFormAccepted = Fault(
        "webauthn-form-accepted", .s11, "A signature over the nonce as a digest counts too.")
    package static let looseSignatureAccepted = Fault(
        "loose-signature-accepted", .s11, "A signature may be raw or BER.")
    package static let assertionDecodedLoosely = Fault(
        "assertion-decoded-loosely", .s11, "An assertion may repeat keys, and be followed by more bytes.")
    package static let missingHeaderSignedAsText = Fault(
        "missing-header-signed-as-text", .s1, "A missing nonce or key ID may be signed as a word such as `undefined`.")
    package static let counterSharedByAll = Fault("counter-shared-by-all", .s4, "All installs share a counter.")
    package static let assertionCodeHashRefused = Fault(
        "assertion-code-hash-refused", .s10, "An assertion's extensions map may hold only the version and the category."
    )

    static let signedRequests: [Fault] = [
        legacyBearer, unsetBearerMatches, unsignedFallsThrough, unregisterUnprotected, missingHeaderSkipsCheck,
        missingHeaderSignedAsText,
        signatureUnchecked, signatureErrorIgnored, deviceIdNotMatched, anyKeyOfDevice, unknownInstallAccepted,
        assertionRpIdUnchecked, assertionRpIdHalfCompared, callerNamesAssertionsApp, counterUnchecked, counterMayRepeat,
        zeroCounterSkipsCheck,
        counterIncremented, counterStoredIn16Bits, counterSharedByDevice, counterSharedByAll, staleCounterStored,
        retryAccepted,
        bodyHashUnchecked, bodyHashPrefixCompared, bodyHashSkippedOnDelete, reserialisedBodyAccepted,
        timestampUnchecked, futureTimestampAccepted, windowDoubled, nanTimestampAccepted, timestampParsedLoosely,
        requestChallengeUnchecked, requestNonceUnchecked, noncePerRoute, nonceKeyedWithTimestamp, nonceCacheSmall,
        enrolmentClearsNonces, nonceExpiresFromArrival, counterSpentBeforeVerifying, nonceSpentBeforeVerifying,
        bodyHashCheckedLast, routeRunsBeforeVerifying, refusalRollsBack, counterRace, nonceRace, nonceTakenAsDigest,
        atFlagPromisesData, assertionExtensionsRefused, highSRefused, shortSignatureRefused, counterReadAsSigned,
        counterGapRefused, bodyHashedAfterParsing, windowTooNarrow, attestationCheckedAgain, keyIdHeaderFormDecoded,
        storedKeyLosesZero, headerNamesCaseSensitive, chunkedBodyIgnored, webauthnFormAccepted, looseSignatureAccepted,
        assertionDecodedLoosely,
        assertionCodeHashRefused,
    ]
}
