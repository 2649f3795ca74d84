// Mistakes in rooms.

extension Fault {
    package static let roomSecretReplaced = Fault("room-secret-replaced", .r1, "A later secret replaces a room's.")
    package static let roomConflictStillWrites = Fault(
        "room-conflict-still-writes", .r1, "A second secret gets 409, but is stored.")
    package static let roomSecretHalfCompared = Fault(
        "room-secret-half-compared", .r1, "A room's secrets are compared in their first 16 bytes.")
    package static let sameRoomSecretRefused = Fault(
        "same-room-secret-refused", .r1, "A room cannot be registered twice, even with its own secret.")
    package static let roomConflictIs403 = Fault("room-conflict-is-403", .r1, "A second secret gets 403.")
    package static let roomsShareGameSecrets = Fault(
        "rooms-share-game-secrets", .r1, "Rooms and games have one table of secrets.")
    package static let roomRace = Fault("room-race", .r1, "A room's secret is stored a moment after the look-up.")
    package static let roomRaceLoserStored = Fault(
        "room-race-loser-stored", .r1, "Each concurrent first secret is written, though only one is acknowledged.")
    package static let trustOnFirstUse = Fault(
        "trust-on-first-use", .r2, "The first caller of an unregistered room is let in, and defines it.")
    package static let unknownRoomHasEmptySecret = Fault(
        "unknown-room-has-empty-secret", .r2, "An unregistered room's key is empty.")
    package static let refusedConnectClaimsRoom = Fault(
        "refused-connect-claims-room", .r2, "A connect to an unknown room creates it before refusing.")
    package static let roomSignatureUnchecked = Fault(
        "room-signature-unchecked", .r3, "A connect's signature is not verified.")
    package static let missingRoomSignatureSkipsCheck = Fault(
        "missing-room-signature-skips-check", .r3, "A connect's signature is checked only when there is one.")
    package static let roomSignaturePrefixCompared = Fault(
        "room-signature-prefix-compared", .r3, "A connect's signature is compared in its first 16 characters at most.")
    package static let roomSignatureCaseFolded = Fault(
        "room-signature-case-folded", .r3, "A connect's signature is compared without case.")
    package static let roomIdFromQuery = Fault(
        "room-id-from-query", .r3, "The signed roomID, and its secret, may come from the query.")
    package static let missingValueSignedAsEmpty = Fault(
        "missing-value-signed-as-empty", .r3, "A missing value is signed as empty text.")
    package static let roomKeyFromQuery = Fault(
        "room-key-from-query", .r4, "A secret in the query is the key that checks the signature.")
    package static let querySecretAsCredential = Fault(
        "query-secret-as-credential", .r4, "The right secret in the query replaces the signature.")
    package static let querySecretRegisters = Fault(
        "query-secret-registers", .r4, "A room can be registered with a secret in the query.")
    package static let roomTimestampUnchecked = Fault(
        "room-timestamp-unchecked", .r5, "A connect's timestamp is not checked.")
    package static let roomFutureTimestampAccepted = Fault(
        "room-future-timestamp-accepted", .r5, "Only the past side of a connect's window is checked.")
    package static let roomWindowDoubled = Fault(
        "room-window-doubled", .r5, "A connect's window is twice as wide as it is set.")
    package static let roomWindowTooNarrow = Fault(
        "room-window-too-narrow", .r5, "A connect's window is a quarter of what is set.")
    package static let roomNanTimestampAccepted = Fault(
        "room-nan-timestamp-accepted", .r5, "A connect's timestamp that is no number makes the comparison false.")
    package static let roomTimestampParsedLoosely = Fault(
        "room-timestamp-parsed-loosely", .r5, "Whatever follows the digits of a connect's timestamp is ignored.")
    package static let roomNonceUnchecked = Fault("room-nonce-unchecked", .r6, "A connect's nonce is not checked.")
    package static let roomNonceFreedOnClose = Fault(
        "room-nonce-freed-on-close", .r6, "A nonce is spent only while its socket is open.")
    package static let roomNoncePerPeer = Fault(
        "room-nonce-per-peer", .r6, "Each author and device has its own nonces.")
    package static let roomNonceKeyedWithTimestamp = Fault(
        "room-nonce-keyed-with-timestamp", .r6, "A connect's nonce is spent only together with its timestamp.")
    package static let roomNonceCacheSmall = Fault(
        "room-nonce-cache-small", .r6, "Only a room's last 16 nonces are kept.")
    package static let registrationClearsNonces = Fault(
        "registration-clears-nonces", .r6, "Registering a room again forgets its nonces.")
    package static let roomNonceRace = Fault(
        "room-nonce-race", .r6, "A connect's nonce is stored a moment after it is checked.")
    package static let roomNonceExpiresFromArrival = Fault(
        "room-nonce-expires-from-arrival", .r6, "A connect's nonce is kept for one window from its arrival.")
    package static let roomNonceSpentFirst = Fault(
        "room-nonce-spent-first", .r7, "A connect's nonce is stored before its signature is verified.")
    package static let roomSecretAnyLength = Fault("room-secret-any-length", .r8, "A room secret may have any length.")
    package static let roomSecretOnlyZeroRefused = Fault(
        "room-secret-only-zero-refused", .r8, "Only the all-zero room secret is weak.")
    package static let roomsJoinedByPrefix = Fault(
        "rooms-joined-by-prefix", .r9, "Sockets are grouped by the first 16 characters of the roomID, without case.")
    package static let messagesToAllRooms = Fault(
        "messages-to-all-rooms", .r9, "A message goes to every socket of the server.")
    package static let refusedCallerJoins = Fault(
        "refused-caller-joins", .r9, "A socket joins its room before it is verified.")
    package static let echoedToSender = Fault("echoed-to-sender", .l1, "A message also goes to its sender.")
    package static let onlyFirstPeerReached = Fault(
        "only-first-peer-reached", .l1, "A message reaches one other socket.")
    package static let binaryRelayedAsText = Fault("binary-relayed-as-text", .l1, "Every message is relayed as text.")
    package static let fragmentsRelayedSingly = Fault(
        "fragments-relayed-singly", .l1, "Each fragment is relayed as a message.")
    package static let messageLimitTooLow = Fault("message-limit-too-low", .l1, "A message may have 64,000 bytes.")
    package static let textTrimmed = Fault(
        "text-trimmed", .l1, "Text loses its outer white space, and is dropped if that leaves nothing.")
    package static let largeMessagesOvertaken = Fault(
        "large-messages-overtaken", .l1, "Large messages are relayed later than small ones.")
    package static let sameAuthorSkipped = Fault(
        "same-author-skipped", .l1, "Sockets that share the sender's authorID or deviceID are skipped.")
    package static let pingUnanswered = Fault("ping-unanswered", .l2, "`ping` is relayed like any text.")
    package static let pongToEveryone = Fault("pong-to-everyone", .l2, "`pong` goes to the whole room.")
    package static let pingMatchedLoosely = Fault(
        "ping-matched-loosely", .l2, "Any message that starts with `ping`, in any case, is a ping.")
    package static let deadPeerStopsFanOut = Fault(
        "dead-peer-stops-fan-out", .l3, "A vanished peer stays in the list, and its error ends the loop.")
    package static let badFrameClosesRoom = Fault(
        "bad-frame-closes-room", .l3, "One peer's protocol error closes every socket of the room.")
    package static let stalledPeerBlocks = Fault("stalled-peer-blocks", .l3, "The relay waits for each peer to read.")
    package static let wrongAcceptValue = Fault("wrong-accept-value", .l4, "`Sec-WebSocket-Accept` echoes the key.")
    package static let pingFrameIgnored = Fault("ping-frame-ignored", .l4, "A ping frame gets no pong.")
    package static let unmaskedFrameAccepted = Fault(
        "unmasked-frame-accepted", .l4, "A client's frame need not be masked.")
    package static let reservedOpcodeIgnored = Fault(
        "reserved-opcode-ignored", .l4, "A frame with a reserved opcode is skipped.")
    package static let invalidTextRelayed = Fault("invalid-text-relayed", .l4, "Text is not checked for UTF-8.")
    package static let messageUnlimited = Fault("message-unlimited", .l4, "A message may have any size.")
    package static let limitPerFrame = Fault("limit-per-frame", .l4, "The size limit applies to each fragment alone.")
    package static let busyRoomForgotten = Fault("busy-room-forgotten", .l5, "An open socket does not keep a room.")
    package static let connectIsNoActivity = Fault(
        "connect-is-no-activity", .l5, "A room's idle time counts from its registration.")
    package static let forgettingRevivesNonces = Fault(
        "forgetting-revives-nonces", .l5, "A forgotten room's nonces are forgotten with it.")
    package static let weakRoomSecretAccepted = Fault(
        "weak-room-secret-accepted", .r8, "A room's secret may be all zeros.")
    package static let oddRoomSecretRefused = Fault(
        "odd-room-secret-refused", .r8, "A room's secret that only looks weak is refused.")
    package static let missingValueSignedAsText = Fault(
        "missing-value-signed-as-text", .r3, "A missing value may be signed as a word such as `undefined`.")
    package static let messagesDropped = Fault("messages-dropped", .l1, "A message is relayed to nobody.")
    package static let registrationIsNoActivity = Fault(
        "registration-is-no-activity", .l5, "Registering a room again does not start its idle time afresh.")
    package static let invalidHandshakeUpgraded = Fault(
        "invalid-handshake-upgraded", .l4, "A rightly signed connect is upgraded, whatever its method and headers.")
    package static let bareUpgrade = Fault("bare-upgrade", .l4, "The 101 has no Upgrade or Connection header.")
    package static let extensionUnasked = Fault(
        "extension-unasked", .l4, "The 101 names an extension that the client did not offer.")
    package static let framesMasked = Fault("frames-masked", .l4, "Messages are relayed in masked frames.")
    package static let reservedBitSet = Fault("reserved-bit-set", .l4, "Relayed frames have a reserved bit set.")
    package static let longFrameLengths = Fault(
        "long-frame-lengths", .l4, "Every relayed frame has an eight-byte length.")

    static let rooms: [Fault] = [
        roomSecretReplaced, roomConflictStillWrites, roomSecretHalfCompared, sameRoomSecretRefused, roomConflictIs403,
        roomsShareGameSecrets, roomRace, roomRaceLoserStored, trustOnFirstUse, unknownRoomHasEmptySecret,
        refusedConnectClaimsRoom,
        roomSignatureUnchecked, missingRoomSignatureSkipsCheck, roomSignaturePrefixCompared, roomSignatureCaseFolded,
        roomIdFromQuery, missingValueSignedAsEmpty, missingValueSignedAsText, roomKeyFromQuery, querySecretAsCredential,
        querySecretRegisters,
        roomTimestampUnchecked, roomFutureTimestampAccepted, roomWindowDoubled, roomWindowTooNarrow,
        roomNanTimestampAccepted, roomTimestampParsedLoosely, roomNonceUnchecked, roomNonceFreedOnClose,
        roomNoncePerPeer, roomNonceKeyedWithTimestamp, roomNonceCacheSmall, registrationClearsNonces, roomNonceRace,
        roomNonceExpiresFromArrival, roomNonceSpentFirst, roomSecretAnyLength, roomSecretOnlyZeroRefused,
        oddRoomSecretRefused, weakRoomSecretAccepted,
        roomsJoinedByPrefix, messagesToAllRooms, refusedCallerJoins, echoedToSender, onlyFirstPeerReached,
        messagesDropped,
        binaryRelayedAsText, fragmentsRelayedSingly, messageLimitTooLow, textTrimmed, largeMessagesOvertaken,
        sameAuthorSkipped, pingUnanswered, pongToEveryone, pingMatchedLoosely, deadPeerStopsFanOut, badFrameClosesRoom,
        stalledPeerBlocks, wrongAcceptValue, pingFrameIgnored, unmaskedFrameAccepted, reservedOpcodeIgnored,
        invalidTextRelayed, messageUnlimited, limitPerFrame, busyRoomForgotten, connectIsNoActivity,
        registrationIsNoActivity,
        forgettingRevivesNonces,
        invalidHandshakeUpgraded, bareUpgrade, extensionUnasked, framesMasked, reservedBitSet, longFrameLengths,
    ]
}
