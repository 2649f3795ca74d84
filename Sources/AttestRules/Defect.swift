/// What is wrong, or unusual, in a request that a check or the fuzzer sends. With the rule and the breach, it is what
/// a server's mistake is found from, so the same defect has the same name at every site.
package enum Defect: Sendable {
    // Timestamps, nonces and challenges.
    case staleTimestamp, futureTimestamp, farTimestamp, timestampNotANumber
    case spentNonce, spentNonceInOtherRequest, spentNonceOnOtherRoute, racedNonce, forgottenNonce
    case unissuedChallenge, nearChallenge, spentChallenge

    // MACs and secrets.
    case wrongKey, missingMAC, nearMAC, macOfWrongLength, macOverOtherValues, defaultKey, silentSocket
    case secondSecret, nearSecret, sameSecret, racedSecret, secretOfWrongLength, plainSecret

    // What real devices send.
    case plainAttestation, ios14Leaf, ios26Leaf, os27BetaAttestation, os27Attestation, macAttestation
    case attestationWithCodeHash, longBundleVersion, developmentSigned, keyIDWithPlusOrSlash, leadingZeroCoordinate
    case longLivedLeaf, highS, secondKey, plainAssertion, os27Assertion, os27Key, assertionWithCodeHash, shortSignature
    case counterGap, largeCounter, laterRequest, respacedJSON, requestClockOff, lowerCaseHeaders, chunkedBody

    // Malformed input.
    case malformedJSON, missingField, missingDevice, fieldOfWrongType, nameOfWrongType, undecodableAttestation
    case undecodableAssertion, missingPushField, pushFieldOfWrongType, entryOfWrongType, malformedSecret, oddSignature
    case noUpgrade, badEscape, unknownRoute, invalidHTTP, malformedAttestation, badAttestationMember, emptyChain
    case notACertificate, malformedAssertion, badAssertionMember, bodyTooLarge, chunkedBodyTooLarge, bodyAtLimit
    case tokenInErrorReply, overlongMember, shortAuthData, oddMessage

    // Identifiers.
    case objectMemberName, objectMemberAddress, objectMemberRoom, unusualName, unusualRoom, gameInOtherCase
    case addressInOtherCase, deviceInOtherCase, nonceInOtherCase, roomInOtherCase, longNames, joinedAddress
    case joinedAccount, joinedRoomNonce, malformedNonce, malformedAddress, malformedRoom

    // Attestations and enrolments.
    case repeatedChallenge, racedChallenge, expiredChallenge, ageingChallenge, foreignRoot, borrowedRoot
    case otherTrustedRoot, publicTestRoot, forgedLeaf, chainBehindForgedLeaf, reversedChain, loneLeaf
    case outdatedCertificate, otherAttestationNonce, valueLeftOut, otherKeyID, otherCredentialID, otherLeafKey
    case otherCurve, nearKeyID, nearCredentialID, otherApp, teamlessApp, otherAppOnOS27, claimedApp, otherEnvironment
    case claimedEnvironment, unknownAaguid, otherFormat, otherCOSEKey, repeatedMapKey, trailingBytes, keyOfOtherDevice
    case counterAfterEnrolment, counterAfterReplayedEnrolment, challengeInInstallsName, respelledKeyID
    case forbiddenCategory, allowedCategory, noCategory, forbiddenVersion, forbiddenVersionInAssertion
    case tamperedReceipt, receiptUnderOtherRoot, receiptOfOtherApp, receiptOfOtherKey, staleReceipt, unreadableReceipt
    case futureReceipt

    // Assertions.
    case noAssertion, leakedBearer, unsetBearer, missingTimestamp, missingNonce, missingBodyHash, missingInstall
    case unknownInstall, otherDevice, otherInstallsKey, movedAssertion, movedBodyHash, changedBody, bodyHashInOtherCase
    case respacedAfterSigning, bodyChangedAsText, spendingForgery, spendingChangedBody, refusedByRoute
    case forgedAssertion, unreadableSignature, forgedAssertionOnOS27, lowerCounter, sameCounter, zeroCounter
    case skippedCounter, oldLargeCounter, wrappedCounter, counterOfRefusal, counterOnOtherRoute, counterOfOtherInstall
    case replayedRequest, racedCounter, nonceAsDigest, signatureNotDER, nonceAfterEnrolment

    // Credentials.
    case missingCredential, changedCredential, credentialInOtherCase, shortCredential, unissuedCredential
    case swappedCredential, unsignedJWT, jwtUnderEmptyKey, changedClaims, jwtUnderGuessedKey, jwtWithOwnKey
    case supersededCredential, revokedCredential, socketAfterLogout, loginAfterLogout

    // Two users.
    case propertyOfOtherUser, credentialOfOtherUser, keyOfOtherLogin, mixedKeys, mixedCounters, otherAuthor
    case tokenOfEarlierInstall, overriddenObject

    // Games, addresses and pushes.
    case unknownGame, pushOfRefusal, accountKind, emptyCredID, addressOfOtherGame, addressOfOtherScope
    case addressesOfSeveralScopes, unnamedAddress, nearAddress, scopeOfEachEntry, severalAddresses, hundredthAddress
    case racedHolders
    case severalHolders, sendersOwnAddress, holderOfSeveralAddresses, tokenInBothEnvironments, earlierAddresses
    case addressBeforeGame, unheldAddress, longToken, deletion, deletionInOtherScope, deletionByOtherInstall
    case deletionByOtherKey, deletionOfOtherAddress, deletionOfUnheldAddress, tokenOfOtherKey, knownToken
    case eachEnvironment, changedTarget, refusedEnvironment, jwtSignature, jwtClaims, topic, payload, pushType
    case goneToken, goneTokenAgain, goneInOneEnvironment, errorOfOneRecipient, malformedToken, malformedPayload
    case pushHeaders, endedConnection, stalledPush, expiredJWT, errorOfRequest, passingError, lateGone
    case lateGoneOfOldToken, goneBesideOthers, pushAfterGone, oversizedPush, backgroundPriority

    // Rooms.
    case gameSecretInRoom, roomSecretInURL, missingSignedValue, keyInURL, secretAsCredential
    case connectClockOff, otherRoom, similarRoom, refusedCaller, severalPeers, bothWays, echo, binaryMessage, oddText
    case fragmentedMessage, largestMessage, messageOrder, twinPeers, nearPing, vanishingPeer, misbehavingPeer
    case returningPeer
    case acceptValue, pingFrame, invalidFrame, messageTooLarge, fragmentsTooLarge, roomInUse, nonceOfIdleRoom

    // Restarts.
    case keyAfterRestart, counterAfterRestart, secretAfterRestart, addressAfterRestart, deletionAfterRestart
    case challengeAfterRestart, nonceAfterRestart

    // Ways round a guard.
    case macAsArray, separatorInNonce, leakedMessageKey, detour, offeredEnvironment, offeredApp, offeredExemption
    case offeredProofValue, repeatedValue, offeredInstall, twoAppsInAttestation, twoChains, twoAppsInAssertion
    case oddUpgradeTarget, oddUpgradeHeaders, invalidHandshake, invalidUpgradeReply, invalidServerFrame, leakedSecret

    // Policies, and what only a library is sent.
    case replacedKey, counterPastBound, refusedMac, declaredApp, developmentKey, binaryChallenge
    case attestationWithUnknownExtension, assertionWithUnknownExtension, receiptOfOtherSigner
    case otherChallengeInClientData

    // Pinning.
    case otherCA, outdatedServerCertificate, brokenServerChain, systemRoot
}
