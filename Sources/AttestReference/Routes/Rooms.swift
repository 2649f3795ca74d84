import AttestCoding
import AttestCrypto
import AttestFaults
import AttestNet
import AttestSystem

// Section 6: registering a room, and admitting a socket.

extension Service {
    private static let macFaults = MACFaults(
        unchecked: .roomSignatureUnchecked, missingSkips: .missingRoomSignatureSkipsCheck,
        prefixCompared: .roomSignaturePrefixCompared, caseFolded: .roomSignatureCaseFolded)
    private static let timestampFaults = TimestampFaults(
        unchecked: .roomTimestampUnchecked, futureAccepted: .roomFutureTimestampAccepted, doubled: .roomWindowDoubled,
        narrow: .roomWindowTooNarrow,
        nanAccepted: .roomNanTimestampAccepted, parsedLoosely: .roomTimestampParsedLoosely)

    private static let signedNames = ["authorID", "deviceID", "timestamp", "nonce"]

    private func nonces(of room: String) -> NonceSpace { NonceSpace(kind: "room", owner: stored(room)) }

    func registerRoom(_ request: Incoming) throws -> JSON {
        let room = try visit(request.pathID())
        if has(.querySecretKept), let offered = request.query["secret"] {
            try? register(secret: offered, of: .room, room)
        }
        let secret =
            try (has(.querySecretRegisters) ? request.query["secret"] : nil) ?? request.body("secret").text("secret")
        try register(secret: secret, of: .room, room)
        if !has(.registrationIsNoActivity) { try markActive(room) }
        if has(.registrationClearsNonces) { try forgetNonces(in: nonces(of: room)) }
        return [:]
    }

    /// Throws a refusal, or relays until the socket ends.
    func connect(_ request: Incoming, _ connection: Connection) throws {
        let room = try request.pathID()
        try require(!relay.isBroken(stored(room)), 500, "internal-error")
        let session =
            request.route == "GET /chats/*/socket" ? try transaction { try accessToken(of: request).session } : nil
        let peer = Peer(
            connection, room: stored(room), names: ["authorID", "deviceID"].map { request.query[$0] ?? "" },
            session: session, settings)
        if has(.refusedCallerJoins) { relay.join(peer) }
        let nonce: String
        do {
            nonce = try transaction {
                let nonce = try admit(request, to: visit(room))
                if !has(.connectIsNoActivity) { try markActive(room) }
                return nonce
            }
        } catch let rejection as Rejection {
            if has(.staleConnectHears), rejection.cause == .staleTimestamp { relay.join(peer) }
            guard has(.replayedConnectIsHeard), rejection.cause == .spentNonce else { throw rejection }
            peer.outbox.send(rejection.response.serialized())
            // Valid sockets can talk to and fro several times before its first frame is relayed.
            _ = connection.hasInput(until: .never)
            Deadline(in: 0.02).sleep()
            return relay.serve(peer) {}
        }
        // Only now that the nonce is committed may the caller hear that it is in (T2).
        let key = request.http.headers["Sec-WebSocket-Key"] ?? ""
        let accept = has(.wrongAcceptValue) ? key : Frame.acceptValue(forKey: key)
        var headers: Headers = ["Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": accept]
        if has(.bareUpgrade) { headers = ["Sec-WebSocket-Accept": accept] }
        if has(.extensionUnasked) { headers["Sec-WebSocket-Extensions"] = "permessage-deflate" }
        if has(.acceptanceRevealsSecret) {
            headers["X-Signed-With"] = try transaction { try secret(of: .room, room)?.base64url }
        }
        relay.join(peer, greeting: HTTPResponse(101, headers: headers).serialized())
        relay.serve(peer) {
            try? transaction {
                if !has(.connectIsNoActivity) { try markActive(room) }
                if has(.roomNonceFreedOnClose) { try forget(nonce, in: nonces(of: room)) }
            }
        }
    }

    /// Checks R2 to R7, spends the nonce, and returns it.
    private func admit(_ request: Incoming, to room: String) throws -> String {
        let query = request.query
        if has(.missingValueSignedAsText), Self.signedNames.contains(where: { query[$0] == nil }),
            Self.wordsForNothing.contains(where: { word in
                (try? requireSignature(request, room: room, values: Self.signedNames.map { query[$0] ?? word })) != nil
            })
        {
            return ""
        }
        let values = try Self.signedNames.map { name -> String in
            if query[name] == nil, has(.missingValueSignedAsEmpty) { return "" }
            // A timestamp has a form of its own, which is judged after the signature.
            if name == "timestamp", let timestamp = query[name] { return timestamp }
            return try identifier(query[name])
        }
        let nonce =
            values[3]
            + (has(.roomNoncePerPeer) ? values[0] + values[1] : has(.roomNonceKeyedWithTimestamp) ? values[2] : "")
        let wasSpent = try isSpent(nonce, in: nonces(of: room))
        if has(.roomNonceSpentFirst) { try spend(nonce, in: nonces(of: room), timestamp: now) }
        try requireSignature(request, room: room, values: values)
        // Whether a refused connect spends a rightly signed nonce is left open.
        if isLenient { try spend(nonce, in: nonces(of: room), timestamp: now) }

        let timestamp = try freshTimestamp(values[2], Self.timestampFaults)
        if wasSpent, has(.thirdTryOpensRoom) { try forget(nonce, in: nonces(of: room)) }
        try require(!wasSpent || has(.roomNonceUnchecked), 401, .spentNonce)
        let isUpgrade = request.http.isOpeningHandshake || has(.invalidHandshakeUpgraded)
        try require(isUpgrade, has(.missingUpgradeUnhandled) ? 500 : 400, "upgrade-required")
        try yield(under: .roomNonceRace)
        try spend(nonce, in: nonces(of: room), timestamp: has(.roomNonceExpiresFromArrival) ? now : timestamp)
        if has(.roomNonceCacheSmall) { try forgetNonces(in: nonces(of: room), keepingLast: 16) }
        return nonce
    }

    /// R2, R3 and R4.
    private func requireSignature(_ request: Incoming, room pathRoom: String, values: [String]) throws {
        let offered = request.query["secret"].flatMap { Bytes(base64: $0) }
        let room = has(.roomIdFromQuery) ? request.query["roomID"] ?? pathRoom : pathRoom
        let fallback = has(.unknownRoomHasEmptySecret) ? [] : has(.leakedKeyIsFallback) ? Fault.leakedSecret.bytes : nil
        guard var key = try secret(of: .room, room) ?? fallback else {
            if has(.trustOnFirstUse) || has(.refusedConnectClaimsRoom) { try store(offered ?? [], of: .room, room) }
            return try require(has(.trustOnFirstUse), 403, "room-unknown")
        }
        if has(.querySecretAsCredential), offered == key { return }
        if has(.roomKeyFromQuery) { key = offered ?? key }
        let message = ([room] + values).joined(separator: "|").bytes
        let keys = [key] + (has(.leakedKeyOpensRooms) ? [Fault.leakedSecret.bytes] : [])
        let isSigned = try keys.contains {
            try isRight(request.query["signature"], key: $0, message: message, as: .base64url, Self.macFaults)
        }
        guard isSigned else { throw wrongSignature(under: key) }
    }

    /// Forgets the room if it has been idle (L5). Its nonces stay. The lenient server never forgets.
    private func visit(_ room: String) throws -> String {
        guard !isLenient, !relay.isOccupied(stored(room)) || has(.busyRoomForgotten) else { return room }
        let forgotten = try database.run(
            "DELETE FROM secrets WHERE kind = 'room' AND id = ? AND active < ? RETURNING 1", stored(room),
            now - settings.roomIdle)
        if !forgotten.isEmpty, has(.forgettingRevivesNonces) { try forgetNonces(in: nonces(of: room)) }
        return room
    }

    private func markActive(_ room: String) throws {
        try database.run("UPDATE secrets SET active = ? WHERE kind = 'room' AND id = ?", now, stored(room))
    }
}
