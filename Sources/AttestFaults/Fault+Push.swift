// Mistakes in the push routes and delivery.

extension Fault {
    package static let gameSecretReplaced = Fault("game-secret-replaced", .p1, "A later secret replaces a game's.")
    package static let gameConflictStillWrites = Fault(
        "game-conflict-still-writes", .p1, "A second secret is refused, but stored.")
    package static let gameSecretHalfCompared = Fault(
        "game-secret-half-compared", .p1, "A game's secrets are compared in their first 16 bytes.")
    package static let sameGameSecretRefused = Fault(
        "same-game-secret-refused", .p1, "A game cannot be registered twice, even with its own secret.")
    package static let gameRace = Fault("game-race", .p1, "A game's secret is stored a moment after the look-up.")
    package static let gameRaceLoserStored = Fault(
        "game-race-loser-stored", .p1, "Each concurrent first secret is written, though only one is acknowledged.")
    package static let publishUngated = Fault("publish-ungated", .p2, "A publish needs no game signature.")
    package static let missingGameSignatureSkipsCheck = Fault(
        "missing-game-signature-skips-check", .p2, "The game signature is checked only when there is one.")
    package static let gameSignaturePrefixCompared = Fault(
        "game-signature-prefix-compared", .p2, "A game signature is compared in its first 16 characters at most.")
    package static let gameSignatureCaseFolded = Fault(
        "game-signature-case-folded", .p2, "A game signature is compared without case.")
    package static let unknownGameHasEmptySecret = Fault(
        "unknown-game-has-empty-secret", .p2, "An unregistered game's key is empty.")
    package static let unknownGameSkipsCheck = Fault(
        "unknown-game-skips-check", .p2, "An unregistered game needs no signature.")
    package static let accountKindSkipsSignature = Fault(
        "account-kind-skips-signature", .p2, "An account kind needs no signature, even with a credID.")
    package static let publishRegistersGame = Fault(
        "publish-registers-game", .p2, "A publish to an unknown game claims its credID.")
    package static let sendsBeforeChecking = Fault(
        "sends-before-checking", .p2, "Pushes go out before the game signature is checked.")
    package static let addressesUnscoped = Fault("addresses-unscoped", .p3, "An address is found in any scope.")
    package static let accountReachesGames = Fault(
        "account-reaches-games", .p3, "A publish without a credID has no scope filter.")
    package static let gameReachesAccount = Fault(
        "game-reaches-account", .p3, "A game's publish also finds account addresses.")
    package static let onlyFirstAddressScoped = Fault(
        "only-first-address-scoped", .p3, "The scope is checked for the first address alone.")
    package static let publishReachesWholeScope = Fault(
        "publish-reaches-whole-scope", .p3, "A publish reaches every address of its game.")
    package static let addressMatchedWithLike = Fault(
        "address-matched-with-like", .p3, "Addresses are matched with SQL's LIKE, as prefixes.")
    package static let firstEntrysScopeForAll = Fault(
        "first-entrys-scope-for-all", .p3, "A registration puts every address in the first one's scope.")
    package static let onlyFirstAddressReached = Fault(
        "only-first-address-reached", .p4, "Only the first address of a publish is resolved.")
    package static let listCappedAt50 = Fault(
        "list-capped-at-50", .p4, "Only the first 50 addresses of a publish are resolved.")
    package static let oneHolderPerAddress = Fault(
        "one-holder-per-address", .p4, "Registering an address takes it from its other holders.")
    package static let senderExcluded = Fault("sender-excluded", .p4, "The sender gets no push.")
    package static let duplicatesNotMerged = Fault(
        "duplicates-not-merged", .p4, "A token gets one push for each address and install.")
    package static let mergedByTokenAlone = Fault(
        "merged-by-token-alone", .p4, "One token in two environments gets one push.")
    package static let registrationReplacesAddresses = Fault(
        "registration-replaces-addresses", .p4, "Registering drops the install's earlier addresses.")
    package static let registrationNeedsGame = Fault(
        "registration-needs-game", .p4, "An address is refused until its game is registered.")
    package static let emptyPublishRefused = Fault(
        "empty-publish-refused", .p4, "A publish that resolves nobody gets a 404.")
    package static let tokenLengthFixed = Fault("token-length-fixed", .p4, "A token must have 64 digits.")
    package static let accountKindsNeedGame = Fault("account-kinds-need-game", .p5, "Every publish needs a credID.")
    package static let anyKindWithoutGame = Fault(
        "any-kind-without-game", .p6, "Any kind may be published without a credID.")
    package static let accountKindsByPrefix = Fault(
        "account-kinds-by-prefix", .p6, "Any kind that starts with `account` is an account kind.")
    package static let emptyCredIdIsAccount = Fault(
        "empty-cred-id-is-account", .p6, "An empty or null credID means the account scope.")
    package static let unregisterFirstOnly = Fault(
        "unregister-first-only", .p7, "Only the first address of a deletion is removed.")
    package static let unregisterIgnoresScope = Fault(
        "unregister-ignores-scope", .p7, "A deletion removes the address from every scope.")
    package static let unregisterIgnoresInstall = Fault(
        "unregister-ignores-install", .p7, "A deletion removes the address from every install.")
    package static let unregisterRemovesAll = Fault(
        "unregister-removes-all", .p7, "A deletion removes all of the install's addresses.")
    package static let unheldAddressRefused = Fault(
        "unheld-address-refused", .p7, "Deleting an address that the install does not hold gets a 404.")
    package static let tokenStoredByDevice = Fault(
        "token-stored-by-device", .p7, "The installs of a deviceID share a token.")
    package static let tokenTakenFromOthers = Fault(
        "token-taken-from-others", .p7, "Registering a token removes it from other installs.")
    package static let gameSecretAnyLength = Fault("game-secret-any-length", .p8, "A game secret may have any length.")
    package static let gameSecretOnlyZeroRefused = Fault(
        "game-secret-only-zero-refused", .p8, "Only the all-zero game secret is weak.")
    package static let environmentDefaulted = Fault(
        "environment-defaulted", .e1, "Anything but `sandbox` means production.")
    package static let allToProduction = Fault("all-to-production", .e2, "Every push goes to production.")
    package static let allToSandbox = Fault("all-to-sandbox", .e2, "Every push goes to the sandbox.")
    package static let firstEnvironmentKept = Fault(
        "first-environment-kept", .e2, "Registering again does not change the environment.")
    package static let firstTokenKept = Fault("first-token-kept", .e2, "Registering again does not change the token.")
    package static let firstRecipientsHost = Fault(
        "first-recipients-host", .e2, "All pushes of a publish go to the first recipient's host.")
    package static let otherHostTriedOnError = Fault(
        "other-host-tried-on-error", .e2, "A push that APNs refuses is tried in the other environment.")
    package static let jwtSignedByOtherKey = Fault(
        "jwt-signed-by-other-key", .d1, "The JWT is signed with a key that is not the APNs key.")
    package static let jwtInMilliseconds = Fault("jwt-in-milliseconds", .d1, "`iat` is in milliseconds.")
    package static let topicIsAppId = Fault("topic-is-app-id", .d1, "`apns-topic` has the team ID in it.")
    package static let payloadDecodedAgain = Fault(
        "payload-decoded-again", .d2, "The payload is decoded and encoded again.")
    package static let emptyPayloadDropped = Fault("empty-payload-dropped", .d2, "An empty payload is left out.")
    package static let payloadSentTwice = Fault("payload-sent-twice", .d2, "The payload is also the alert's text.")
    package static let accountKindsAsAlerts = Fault("account-kinds-as-alerts", .d2, "Account kinds are sent as alerts.")
    package static let gameKindsInBackground = Fault(
        "game-kinds-in-background", .d2, "Every kind is sent in the background.")
    package static let jwtForEachPush = Fault("jwt-for-each-push", .d3, "Each push gets a new JWT.")
    package static let jwtAndConnectionForEachPush = Fault(
        "jwt-and-connection-for-each-push", .d3, "Each push gets a new JWT, on a new connection.")
    package static let goneIgnored = Fault("gone-ignored", .d4, "A 410 changes nothing.")
    package static let goneForEver = Fault("gone-for-ever", .d4, "Registering again does not revive a token.")
    package static let goneInBothEnvironments = Fault(
        "gone-in-both-environments", .d4, "A 410 silences the token in both environments.")
    package static let errorStopsFanOut = Fault("error-stops-fan-out", .d5, "The first APNs error ends the loop.")
    package static let errorFailsPublish = Fault(
        "error-fails-publish", .d5, "An APNs error becomes the publish's reply.")
    package static let tokenUnchecked = Fault("token-unchecked", .d6, "Any text is a token.")
    package static let payloadUnchecked = Fault("payload-unchecked", .d6, "Any text is a payload.")
    package static let weakGameSecretAccepted = Fault(
        "weak-game-secret-accepted", .p8, "A game's secret may be all zeros.")
    package static let oddGameSecretRefused = Fault(
        "odd-game-secret-refused", .p8, "A game's secret that only looks weak is refused.")
    package static let publishReachesEveryone = Fault(
        "publish-reaches-everyone", .p3, "A publish reaches every install that has a token.")
    package static let missingPayloadSentEmpty = Fault(
        "missing-payload-sent-empty", .d2, "A publish with no payload is pushed with an empty one.")
    package static let payloadTruncated = Fault("payload-truncated", .d2, "A payload is cut to 2,048 characters.")

    static let push: [Fault] = [
        gameSecretReplaced, gameConflictStillWrites, gameSecretHalfCompared, sameGameSecretRefused, gameRace,
        gameRaceLoserStored,
        publishUngated, missingGameSignatureSkipsCheck, gameSignaturePrefixCompared, gameSignatureCaseFolded,
        unknownGameHasEmptySecret, unknownGameSkipsCheck, accountKindSkipsSignature, publishRegistersGame,
        sendsBeforeChecking, addressesUnscoped, accountReachesGames, gameReachesAccount, onlyFirstAddressScoped,
        publishReachesWholeScope, publishReachesEveryone, addressMatchedWithLike, firstEntrysScopeForAll,
        onlyFirstAddressReached,
        listCappedAt50, oneHolderPerAddress, senderExcluded, duplicatesNotMerged, mergedByTokenAlone,
        registrationReplacesAddresses, registrationNeedsGame, emptyPublishRefused, tokenLengthFixed,
        accountKindsNeedGame, anyKindWithoutGame, accountKindsByPrefix, emptyCredIdIsAccount, unregisterFirstOnly,
        unregisterIgnoresScope, unregisterIgnoresInstall, unregisterRemovesAll, unheldAddressRefused,
        tokenStoredByDevice, tokenTakenFromOthers, gameSecretAnyLength, gameSecretOnlyZeroRefused, oddGameSecretRefused,
        weakGameSecretAccepted, environmentDefaulted,
        allToProduction, allToSandbox, firstEnvironmentKept, firstTokenKept, firstRecipientsHost, otherHostTriedOnError,
        jwtSignedByOtherKey, jwtInMilliseconds, topicIsAppId, payloadDecodedAgain, emptyPayloadDropped,
        missingPayloadSentEmpty, payloadSentTwice, payloadTruncated,
        accountKindsAsAlerts, gameKindsInBackground, jwtForEachPush, jwtAndConnectionForEachPush, goneIgnored,
        goneForEver, goneInBothEnvironments,
        errorStopsFanOut, errorFailsPublish, tokenUnchecked, payloadUnchecked,
    ]
}
