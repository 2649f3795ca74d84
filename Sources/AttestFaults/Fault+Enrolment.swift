// Mistakes in enrolment.

extension Fault {
    package static let challengeUnchecked = Fault(
        "challenge-unchecked", .a1, "A challenge that was never issued passes.")
    package static let challengeStoreIsObject = Fault(
        "challenge-store-is-object", .a1, "Challenges are looked up in a JavaScript object, which has a `constructor`.")
    package static let challengeMatchedByPrefix = Fault(
        "challenge-matched-by-prefix", .a1, "The start of a challenge finds it.")
    package static let challengeReusable = Fault("challenge-reusable", .a1, "A challenge is never spent.")
    package static let challengeRepeats = Fault(
        "challenge-repeats", .a1, "An unspent challenge is given to the next caller too.")
    package static let spentChallengeReissued = Fault(
        "spent-challenge-reissued", .a1, "A device gets its last challenge again, though that is spent.")
    package static let callerNamesApp = Fault(
        "caller-names-app", .a7, "An enrolment's X-App-ID header says which App ID to expect.")
    package static let callerNamesEnvironment = Fault(
        "caller-names-environment", .a9, "An enrolment's X-App-Environment header says which aaguid to expect.")
    package static let challengeRace = Fault(
        "challenge-race", .a1, "A challenge is spent a moment after it is checked.")
    package static let challengeNeverExpires = Fault(
        "challenge-never-expires", .a1, "A challenge's age is not checked.")
    package static let challengeExpiresByDevice = Fault(
        "challenge-expires-by-device", .a1, "A device's challenges share one expiry, which each new one puts off.")
    package static let challengeExpiresEarly = Fault(
        "challenge-expires-early", .a1, "A challenge lasts a tenth of its time.")
    package static let challengeNotBound = Fault("challenge-not-bound", .a2, "Any device may use a challenge.")
    package static let rootUnchecked = Fault("root-unchecked", .a3, "Nothing checks who signed the intermediate.")
    package static let rootTakenFromChain = Fault(
        "root-taken-from-chain", .a3, "A third certificate in x5c serves as the root.")
    package static let systemRootsTrusted = Fault(
        "system-roots-trusted", .a3, "The system's roots count beside the configured one.")
    package static let receiptRootTrusted = Fault(
        "receipt-root-trusted", .a3, "The receipt root shares a store with the attestation root.")
    package static let leafSignatureUnchecked = Fault(
        "leaf-signature-unchecked", .a3, "Nothing checks who signed the leaf.")
    package static let loneLeafAccepted = Fault(
        "lone-leaf-accepted", .a3, "The loop over the chain does nothing for one certificate.")
    package static let leafDatesUnchecked = Fault("leaf-dates-unchecked", .a3, "The leaf's dates are not checked.")
    package static let issuerDatesUnchecked = Fault(
        "issuer-dates-unchecked", .a3, "The intermediate's dates are not checked.")
    package static let caBitUnchecked = Fault("ca-bit-unchecked", .a4, "Any certificate may issue leaves.")
    package static let nonceUnchecked = Fault("nonce-unchecked", .a5, "The nonce is not compared.")
    package static let nonceHalfCompared = Fault(
        "nonce-half-compared", .a5, "Only the nonce's first 16 bytes are compared.")
    package static let nonceLengthUnchecked = Fault(
        "nonce-length-unchecked", .a5, "The nonce is compared as far as the shorter value goes.")
    package static let missingNonceAccepted = Fault(
        "missing-nonce-accepted", .a5, "A leaf without the extension skips the check.")
    package static let nonceSearchedAnywhere = Fault(
        "nonce-searched-anywhere", .a5, "The nonce may be in any extension.")
    package static let keyIdUnchecked = Fault(
        "key-id-unchecked", .a6, "The key ID is not compared with the leaf's key.")
    package static let credentialIdUnchecked = Fault(
        "credential-id-unchecked", .a6, "The credential ID is not compared.")
    package static let leafKeyNotHashed = Fault(
        "leaf-key-not-hashed", .a6, "The key ID is only compared with the credential ID.")
    package static let idsComparedByPrefix = Fault(
        "ids-compared-by-prefix", .a6, "The IDs are compared in their first 16 bytes at most.")
    package static let rpIdUnchecked = Fault("rp-id-unchecked", .a7, "An attestation's RP ID hash is not compared.")
    package static let rpIdHalfCompared = Fault(
        "rp-id-half-compared", .a7, "Only the first 16 bytes of an attestation's RP ID hash are compared.")
    package static let attestationCounterUnchecked = Fault(
        "attestation-counter-unchecked", .a8, "An attestation may have any counter.")
    package static let attestationCounterLowByte = Fault(
        "attestation-counter-low-byte", .a8, "Only the last byte of an attestation's counter is read.")
    package static let aaguidUnchecked = Fault("aaguid-unchecked", .a9, "The aaguid is not compared.")
    package static let aaguidNineBytes = Fault("aaguid-nine-bytes", .a9, "Only `appattest` is compared.")
    package static let formatUnchecked = Fault("format-unchecked", .a10, "`fmt` is not compared.")
    package static let coseKeyUnchecked = Fault("cose-key-unchecked", .a10, "The COSE key is not compared.")
    package static let attestationDecodedLoosely = Fault(
        "attestation-decoded-loosely", .a10, "An attestation may repeat keys, and be followed by more bytes.")
    package static let receiptUnderAttestationRoot = Fault(
        "receipt-under-attestation-root", .a11, "The receipt is checked against the attestation root.")
    package static let attestationExtensionsRefused = Fault(
        "attestation-extensions-refused", .a11, "Nothing may follow the COSE key.")
    package static let extensionsNeedFlag = Fault(
        "extensions-need-flag", .a11, "An extensions map is refused unless the ED flag is set.")
    package static let accessControlCompared = Fault(
        "access-control-compared", .a11, "The access-control extension must have macOS's value.")
    package static let buildNumberRequired = Fault(
        "build-number-required", .a11, "The leaf must name an OS build, which iOS 14 to 16 do not.")
    package static let bundleVersionOneDigit = Fault(
        "bundle-version-one-digit", .a11, "The extensions map is read at fixed offsets.")
    package static let appStoreOnly = Fault(
        "app-store-only", .a11, "Other validation categories are refused, though none were declared.")
    package static let keyIdAsBase64url = Fault(
        "key-id-as-base64url", .a11, "The key ID is compared in the URL-safe alphabet.")
    package static let leadingZeroDropped = Fault(
        "leading-zero-dropped", .a11, "A coordinate passes through a big integer, and loses a leading zero.")
    package static let leafLifetimeCapped = Fault(
        "leaf-lifetime-capped", .a11, "A leaf may be valid for a month at most.")
    package static let leafHighSRefused = Fault("leaf-high-s-refused", .a11, "A leaf's signature must have a low s.")
    package static let oneKeyPerDevice = Fault("one-key-per-device", .a11, "A deviceID cannot enrol a second key.")
    package static let keyMovesBetweenDevices = Fault(
        "key-moves-between-devices", .a12, "A key can be enrolled under a second deviceID.")
    package static let installKeyedBySpelling = Fault(
        "install-keyed-by-spelling", .a18, "Each spelling of a key ID is an install of its own.")
    package static let enrolmentResetsCounter = Fault(
        "enrolment-resets-counter", .a12, "Enrolling again sets the counter to 0.")
    package static let replayedEnrolmentResetsCounter = Fault(
        "replayed-enrolment-resets-counter", .a18, "An enrolment with a spent challenge sets its key's counter to 0.")
    package static let challengeRemovesInstall = Fault(
        "challenge-removes-install", .a13, "Asking for a challenge deletes the device's installs.")
    package static let keyStoredBeforeChecks = Fault(
        "key-stored-before-checks", .a13, "The key is stored before the attestation is judged.")
    package static let refusalRemovesInstall = Fault(
        "refusal-removes-install", .a13, "The clean-up after a refusal deletes the device's installs.")
    package static let categoryUnchecked = Fault("category-unchecked", .a14, "The validation category is not compared.")
    package static let categoryBigEndian = Fault("category-big-endian", .a14, "The category is read as big-endian.")
    package static let bundleVersionUnchecked = Fault(
        "bundle-version-unchecked", .a14, "The bundle version is not compared.")
    package static let policyOnlyAtEnrolment = Fault(
        "policy-only-at-enrolment", .a14, "Assertions may carry any category or version.")
    package static let policyNeedsExtensions = Fault(
        "policy-needs-extensions", .a14, "A device that sends no category is refused.")
    package static let receiptSignatureUnchecked = Fault(
        "receipt-signature-unchecked", .a15, "The receipt's signature is not verified.")
    package static let receiptChainUnchecked = Fault(
        "receipt-chain-unchecked", .a15, "Any certificate may sign a receipt.")
    package static let receiptFieldsUnchecked = Fault(
        "receipt-fields-unchecked", .a15, "The receipt's App ID and leaf are not compared.")
    package static let receiptAgeUnchecked = Fault("receipt-age-unchecked", .a15, "A receipt may have any age.")
    package static let receiptOptional = Fault(
        "receipt-optional", .a15, "A missing or unreadable receipt skips the check.")
    package static let missingChallengeSkipsCheck = Fault(
        "missing-challenge-skips-check", .a1,
        "Without a challenge, the attestation may be over the text that stands for none.")
    package static let newKeyReplacesOld = Fault(
        "new-key-replaces-old", .a11, "A device's second key removes its first.")
    package static let keyStoredBeforeChallenge = Fault(
        "key-stored-before-challenge", .a13, "The key is stored before the challenge is checked.")
    package static let chainInAnyOrder = Fault("chain-in-any-order", .a3, "The intermediate may come before the leaf.")
    package static let attestationCodeHashRefused = Fault(
        "attestation-code-hash-refused", .a11,
        "An attestation's extensions map may hold only the version and the category.")
    package static let macPolicyUnchecked = Fault(
        "mac-policy-unchecked", .a16, "A Mac's access policy is not compared.")

    static let enrolment: [Fault] = [
        challengeUnchecked, challengeStoreIsObject, challengeMatchedByPrefix, challengeReusable, challengeRepeats,
        missingChallengeSkipsCheck,
        spentChallengeReissued, callerNamesApp, callerNamesEnvironment,
        challengeRace, challengeNeverExpires, challengeExpiresByDevice, challengeExpiresEarly, challengeNotBound,
        rootUnchecked,
        rootTakenFromChain, systemRootsTrusted, receiptRootTrusted, leafSignatureUnchecked, loneLeafAccepted,
        leafDatesUnchecked, issuerDatesUnchecked, caBitUnchecked, nonceUnchecked, nonceHalfCompared,
        nonceLengthUnchecked, missingNonceAccepted, nonceSearchedAnywhere, keyIdUnchecked, credentialIdUnchecked,
        leafKeyNotHashed, idsComparedByPrefix, rpIdUnchecked, rpIdHalfCompared, attestationCounterUnchecked,
        attestationCounterLowByte, aaguidUnchecked, aaguidNineBytes, formatUnchecked, coseKeyUnchecked,
        attestationDecodedLoosely, receiptUnderAttestationRoot, attestationExtensionsRefused, extensionsNeedFlag,
        accessControlCompared, buildNumberRequired, bundleVersionOneDigit, appStoreOnly, keyIdAsBase64url,
        leadingZeroDropped, leafLifetimeCapped, leafHighSRefused, oneKeyPerDevice, newKeyReplacesOld,
        keyMovesBetweenDevices,
        installKeyedBySpelling,
        enrolmentResetsCounter, keyStoredBeforeChecks, keyStoredBeforeChallenge, refusalRemovesInstall,
        replayedEnrolmentResetsCounter, challengeRemovesInstall, categoryUnchecked, categoryBigEndian,
        bundleVersionUnchecked, policyOnlyAtEnrolment, policyNeedsExtensions, receiptSignatureUnchecked,
        receiptChainUnchecked, receiptFieldsUnchecked, receiptAgeUnchecked, receiptOptional,
        chainInAnyOrder, attestationCodeHashRefused, macPolicyUnchecked,
    ]
}
