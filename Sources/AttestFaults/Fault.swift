import AttestCoding

/// A realistic mistake that the reference server can be told to make. Each breaks one rule.
package enum Fault: String, CaseIterable, Sendable {
    // Input, identifiers and limits.
    case jsonErrorUnhandled, missingFieldUnhandled, wrongTypeUnhandled, listCoercedToText, shortInputUnhandled
    case decodingErrorUnhandled, macLengthUnhandled, invalidHttpUnhandled, unknownRouteUnhandled
    case missingUpgradeUnhandled, partialRegistration, objectAsMap, identifiersCaseFolded, identifiersTruncated
    case joinedKeysCollide, keysJoinedWithDash, keysJoinedBare, identifiersTooNarrow, identifiersUnchecked
    case identifierMayEndInNewline, bodyUnlimited, chunkedBodyUnlimited, bodyLimitInCharacters, bodyLimitTooLow
    case conflictRevealsSecret, refusalRevealsSecret, registrationRevealsTokens, acceptanceRevealsSecret
    case publishRevealsTokens, upgradeErrorUnhandled

    // Enrolment.
    case challengeUnchecked, challengeStoreIsObject, challengeMatchedByPrefix, challengeReusable, challengeRepeats
    case missingChallengeSkipsCheck, spentChallengeReissued, callerNamesApp, callerNamesEnvironment, challengeRace
    case challengeNeverExpires, challengeExpiresByDevice, challengeExpiresEarly, challengeNotBound, rootUnchecked
    case rootTakenFromChain, systemRootsTrusted, receiptRootTrusted, leafSignatureUnchecked, loneLeafAccepted
    case leafDatesUnchecked, issuerDatesUnchecked, caBitUnchecked, nonceUnchecked, nonceHalfCompared
    case nonceLengthUnchecked, missingNonceAccepted, nonceSearchedAnywhere, keyIdUnchecked, credentialIdUnchecked
    case leafKeyNotHashed, idsComparedByPrefix, rpIdUnchecked, rpIdHalfCompared, attestationCounterUnchecked
    case attestationCounterLowByte, aaguidUnchecked, aaguidNineBytes, formatUnchecked, coseKeyUnchecked
    case attestationDecodedLoosely, receiptUnderAttestationRoot, attestationExtensionsRefused, extensionsNeedFlag
    case accessControlCompared, buildNumberRequired, bundleVersionOneDigit, appStoreOnly, keyIdAsBase64url
    case leadingZeroDropped, leafLifetimeCapped, leafHighSRefused, oneKeyPerDevice, newKeyReplacesOld
    case keyMovesBetweenDevices, installKeyedBySpelling, enrolmentResetsCounter, keyStoredBeforeChecks
    case keyStoredBeforeChallenge, refusalRemovesInstall, replayedEnrolmentResetsCounter, challengeRemovesInstall
    case categoryUnchecked, categoryBigEndian, bundleVersionUnchecked, policyOnlyAtEnrolment, policyNeedsExtensions
    case receiptSignatureUnchecked, receiptChainUnchecked, receiptFieldsUnchecked, receiptAgeUnchecked, receiptOptional
    case chainInAnyOrder, attestationCodeHashRefused, macPolicyUnchecked

    // Signed requests.
    case legacyBearer, unsetBearerMatches, unsignedFallsThrough, unregisterUnprotected, missingHeaderSkipsCheck
    case missingHeaderSignedAsText, signatureUnchecked, signatureErrorIgnored, deviceIdNotMatched, anyKeyOfDevice
    case unknownInstallAccepted, assertionRpIdUnchecked, assertionRpIdHalfCompared, callerNamesAssertionsApp
    case counterUnchecked, counterMayRepeat, zeroCounterSkipsCheck, counterIncremented
    case counterStoredIn16Bits = "counter-stored-in-16-bits"
    case counterSharedByDevice, counterSharedByAll
    case staleCounterStored, retryAccepted, bodyHashUnchecked, bodyHashPrefixCompared, bodyHashSkippedOnDelete
    case reserialisedBodyAccepted, timestampUnchecked, futureTimestampAccepted, windowDoubled, nanTimestampAccepted
    case emptyFreshnessSkipsCheck
    case timestampParsedLoosely, requestChallengeUnchecked, requestNonceUnchecked, noncePerRoute
    case nonceKeyedWithTimestamp, nonceCacheSmall, enrolmentClearsNonces, nonceExpiresFromArrival
    case counterSpentBeforeVerifying, nonceSpentBeforeVerifying, bodyHashCheckedLast, routeRunsBeforeVerifying
    case refusalRollsBack, counterRace, nonceRace, nonceTakenAsDigest, atFlagPromisesData, assertionExtensionsRefused
    case highSRefused, shortSignatureRefused, counterReadAsSigned, counterGapRefused, bodyHashedAfterParsing
    case windowTooNarrow, attestationCheckedAgain, keyIdHeaderFormDecoded, storedKeyLosesZero, headerNamesCaseSensitive
    case chunkedBodyIgnored, webauthnFormAccepted, looseSignatureAccepted, assertionDecodedLoosely
    case assertionCodeHashRefused

    // The push routes and delivery.
    case gameSecretReplaced, gameConflictStillWrites, gameSecretHalfCompared, sameGameSecretRefused, gameRace
    case gameRaceLoserStored, publishUngated, missingGameSignatureSkipsCheck, gameSignaturePrefixCompared
    case gameSignatureCaseFolded, unknownGameHasEmptySecret, unknownGameSkipsCheck, accountKindSkipsSignature
    case publishRegistersGame, sendsBeforeChecking, addressesUnscoped, accountReachesGames, gameReachesAccount
    case onlyFirstAddressScoped, publishReachesWholeScope, publishReachesEveryone, addressMatchedWithLike
    case firstEntrysScopeForAll, onlyFirstAddressReached
    case listCappedAt50 = "list-capped-at-50"
    case oneHolderPerAddress, registrationRace
    case senderExcluded, duplicatesNotMerged, mergedByTokenAlone, registrationReplacesAddresses, registrationNeedsGame
    case emptyPublishRefused, tokenLengthFixed, accountKindsNeedGame, anyKindWithoutGame, accountKindsByPrefix
    case emptyCredIdIsAccount, unregisterFirstOnly, unregisterIgnoresScope, unregisterIgnoresInstall
    case unregisterRemovesAll, unheldAddressRefused, tokenStoredByDevice, tokenTakenFromOthers, gameSecretAnyLength
    case gameSecretOnlyZeroRefused, oddGameSecretRefused, weakGameSecretAccepted, environmentDefaulted, allToProduction
    case allToSandbox, firstEnvironmentKept, firstTokenKept, firstRecipientsHost, otherHostTriedOnError
    case jwtSignedByOtherKey, jwtInMilliseconds, topicIsAppId, payloadDecodedAgain, emptyPayloadDropped
    case missingPayloadSentEmpty, payloadSentTwice, payloadTruncated, accountKindsAsAlerts, gameKindsInBackground
    case jwtForEachPush, jwtAndConnectionForEachPush, goneIgnored, goneForEver, goneInBothEnvironments, errorStopsFanOut
    case errorFailsPublish, tokenUnchecked, payloadUnchecked

    // Talking to APNs.
    case priorityOutOfRange, pushIdWithoutHyphens, expirationInMilliseconds, collapseIdUnbounded, goawayIgnored
    case closedConnectionKept, pushesWaitInLine, expiredJwtKept, jwtKeepsIssueTime, anyErrorSilences, badRequestSilences
    case lateGoneSilences, lateGoneSilencesNewToken, goneSilencesFirstRecipient, connectionsLeaked, passingErrorSilences

    // Rooms.
    case roomSecretReplaced, roomConflictStillWrites, roomSecretHalfCompared, sameRoomSecretRefused
    case roomConflictIs403 = "room-conflict-is-403"
    case roomsShareGameSecrets, roomRace, roomRaceLoserStored
    case trustOnFirstUse, unknownRoomHasEmptySecret, refusedConnectClaimsRoom, roomSignatureUnchecked
    case missingRoomSignatureSkipsCheck, roomSignaturePrefixCompared, roomSignatureCaseFolded, roomIdFromQuery
    case missingValueSignedAsEmpty, missingValueSignedAsText, roomKeyFromQuery, querySecretAsCredential
    case querySecretRegisters, roomTimestampUnchecked, roomFutureTimestampAccepted, roomWindowDoubled
    case roomWindowTooNarrow, roomNanTimestampAccepted, roomTimestampParsedLoosely, roomNonceUnchecked
    case roomNonceFreedOnClose, roomNoncePerPeer, roomNonceKeyedWithTimestamp, roomNonceCacheSmall
    case registrationClearsNonces, roomNonceRace, roomNonceExpiresFromArrival, roomNonceSpentFirst, roomSecretAnyLength
    case roomSecretOnlyZeroRefused, oddRoomSecretRefused, weakRoomSecretAccepted, roomsJoinedByPrefix
    case messagesToAllRooms, refusedCallerJoins, echoedToSender, onlyFirstPeerReached, messagesDropped
    case binaryRelayedAsText, fragmentsRelayedSingly, messageLimitTooLow, textTrimmed, largeMessagesOvertaken
    case sameAuthorSkipped, pingUnanswered, pongToEveryone, pingMatchedLoosely, deadPeerStopsFanOut, badFrameClosesRoom
    case stalledPeerBlocks, wrongAcceptValue, pingFrameIgnored, unmaskedFrameAccepted, reservedOpcodeIgnored
    case invalidTextRelayed, messageUnlimited, limitPerFrame, busyRoomForgotten, connectIsNoActivity
    case registrationIsNoActivity, forgettingRevivesNonces, invalidHandshakeUpgraded, bareUpgrade, extensionUnasked
    case framesMasked, reservedBitSet, longFrameLengths

    // What a restart keeps.
    case installsInMemory, countersInMemory, secretsInMemory, addressesInMemory, deletionsInMemory
    case spentChallengesInMemory, noncesInMemory

    // Signed messages.
    case macUnchecked, macPrefixCompared, missingMacSkipsCheck, macStopsAtNul, macOverAsciiOnly, messageNonceMayHoldBar
    case leakedKeyAccepted, messageDecodedTwice, messageTrimmed, printableAsciiOnly
    case messageCappedAt255 = "message-capped-at-255"
    case falsyMessageRefused, messageNonceUnchecked
    case messageNonceKeyedWithText, messageNonceRace, messageNonceSpentFirst

    // Requests that are refused, and yet applied: one for each effect that the protocol has.
    case foreignRootKeepsKey, unknownChallengeKept, changedBodyKeepsCounter, unsignedRequestKeepsNonce
    case staleRequestKeepsToken, spentNonceKeepsEnvironment, oldCounterKeepsAddresses, forgedDeletionApplied
    case forgedGameSecretKept, querySecretKept, replayPushesAgain, staleConnectHears, replayedConnectIsHeard

    // The routes beside the protocol's. These show only under the session profile.
    case credentialUnchecked, accountUnguarded, tokenUnverified, tokenAlgNone, apiKeyPrefixCompared
    case refreshTokenGivesAccess, refusedNoteKept, refusalGrants, ticketOpensAnyRoom, ticketReusable, ticketRace
    case redeemUnguarded, ticketMACUnchecked, ticketTimestampUnchecked, ticketNonceUnchecked, scoreMACUnchecked
    case feedbackMACUnchecked, routeMACReplayable, routeTimestampUnchecked, routeNanTimestampAccepted
    case ticketNanTimestampAccepted, tokenKeyGuessable, tokenBringsKey, renewedTokenKept, logoutNotEnforced
    case logoutKeepsRefresh, logoutEndsAnySession, anyoneReadsNotes, anyoneAddsLines, anyoneDeletesNotes
    case tokenFitsAnyInstall, queryOverridesNote, sessionNamedByInstall, routeNonceSpentFirst
    // These show only where enrolment needs an account, and a socket a session.
    case keyOnTwoAccounts, socketSurvivesLogout, authorTakenFromMessage

    // Two installs at once, and input that only the code behind a guard reads.
    case keysMixedInRace, countersMixedInRace, extensionTypeUnhandled, nullMessageBreaksRoom, payloadLimitedAsText
    case priorityLeftOut, closeRemovesTwins

    // Ways round a guard that is itself sound, and what a server falls back on.
    case pathFoldedAfterGuard, methodFoldedAfterGuard, callerAsksForDevelopment, callerOverridesApp
    case debugFlagSkipsChecks, callerBringsExpectedValue, valueReadTwice, objectReadTwice, queryOverridesBody
    case callerNamesInstall, bodyHashedAsText, noRootFailsOpen, leakedKeySignsGames, leakedKeyIsFallback
    case leakedKeyOpensRooms

    // A declared policy that is not kept.
    case declaredOneKeyIgnored, declaredAdvanceRefused, declaredAdvanceUnbounded, declaredMacsServed
    case declaredAppsRefused, declaredPrefixOptional, declaredTokenStays

    // The rest need an odd value or a sequence of steps. They have no check of their own: they measure the fuzzer.
    case numericKindUnhandled, repeatedAddressUnhandled, trustedAfterTwenty, refusedReplayFreesNonce, repeatUnlocksGame
    case deletedAddressStaysDeleted, cannotReturnToSandbox, paddingOnlyPayloadDropped, thirdTryOpensRoom
    case length126Truncated = "length-126-truncated"
    case fragmentsShareBuffer

    /// The holes that Crossmate's audit found.
    package static let preAudit: Set<Fault> = [
        legacyBearer, allToProduction, publishUngated, addressesUnscoped, roomKeyFromQuery, trustOnFirstUse,
    ]

    /// What `legacyBearer` and the faults of a leaked key accept.
    package static let leakedSecret = "shipped-in-every-build"

    /// What `GET /status` demands, and what keys the MAC of `POST /feedback`.
    package static let apiKey = "reference-api-key-7f3a9c2e"

    package init(named name: String) throws {
        guard let fault = Self.allCases.first(where: { $0.name == name }) else {
            throw InputError.unknown("fault", name, among: Self.allCases.map(\.name))
        }
        self = fault
    }

    /// As `--fault` takes it: `ticketMACUnchecked` is `ticket-mac-unchecked`.
    package var name: String {
        let letters = Array(rawValue)
        return letters.indices.map { index in
            let startsWord =
                letters[index].isUppercase
                && (!letters[index - 1].isUppercase || letters.dropFirst(index + 1).first?.isLowercase == true)
            return (startsWord ? "-" : "") + letters[index].lowercased()
        }.joined()
    }

    package var isFuzzOnly: Bool { Self.allCases.drop { $0 != .numericKindUnhandled }.contains(self) }
}
