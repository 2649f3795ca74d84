import AttestCoding
import AttestCrypto
import AttestFaults

// Routes with a MAC, under a room's secret, a game's or the app's key. The room's grants a ticket (K3 and K4).

extension Service {
    private struct Faults {
        let mac: Fault
        var timestamp = Fault.routeTimestampUnchecked
        var nanTimestamp = Fault.routeNanTimestampAccepted
        var nonce = Fault.routeMACReplayable
    }

    /// Returns nil for a request to another route.
    func serveTickets(_ request: Incoming) throws -> JSON? {
        switch request.route {
        case "POST /rooms/*/ticket":
            let room = try request.pathID()
            let faults = Faults(
                mac: .ticketMACUnchecked, timestamp: .ticketTimestampUnchecked,
                nanTimestamp: .ticketNanTimestampAccepted, nonce: .ticketNonceUnchecked)
            return try granting(issueTicket(for: room)) {
                try requireMAC(request, key: secret(of: .room, room), faults)
            }
        case "GET /rooms/*/history": try spendTicket(request.query["ticket"] ?? "", in: request.pathID())
        case "POST /games/*/score":
            let faults = Faults(mac: .scoreMACUnchecked)
            try requireMAC(request, key: secret(of: .game, request.pathID()), faults)
        case "POST /feedback":
            let faults = Faults(mac: .feedbackMACUnchecked)
            try requireMAC(request, key: Fault.apiKey.bytes, faults)
        default: return nil
        }
        return [:]
    }

    private func requireMAC(_ request: Incoming, key: Bytes?, _ faults: Faults) throws {
        let timestamp = try request.header("X-Timestamp") ?? ""
        let nonce = try identifier(request.header("X-Nonce"))
        let message = [request.http.path, sha256(request.http.body).base64url, timestamp, nonce].joined(separator: "|")
        let expected = key.map { Digest.sha256.hmac(key: $0, message.bytes).base64url.bytes }
        let given = try request.header("X-Signature")?.bytes ?? []
        let space = NonceSpace(kind: "route", owner: request.http.path)
        let isSigned = expected.map { constantTimeEqual(given, $0) } == true || has(faults.mac)
        if !isSigned, has(.routeNonceSpentFirst), faults.mac == .feedbackMACUnchecked {
            try spend(nonce, in: space, timestamp: now)
        }
        try require(isSigned, 403, "mac-invalid")

        let time = timestamp.isDigits ? Double(timestamp) : nil
        let isFresh = time.map { abs(now.rounded(.down) - $0) <= settings.maxSkew } ?? has(faults.nanTimestamp)
        try require(isFresh || has(faults.timestamp), 401, .staleTimestamp)
        try require(!isSpent(nonce, in: space) || has(faults.nonce), 401, .spentNonce)
        try spend(nonce, in: space, timestamp: time)
    }

    private func issueTicket(for room: String) throws -> JSON {
        let ticket = Seed.random().bytes(16).hex
        try database.run("INSERT INTO tickets VALUES (?, ?)", ticket, room)
        return ["ticket": .string(ticket)]
    }

    private func spendTicket(_ ticket: String, in room: String) throws {
        let granted = try database.run("SELECT room FROM tickets WHERE ticket = ?", ticket).first?[0]
        try requireCredential(granted == room || (granted != nil && has(.ticketOpensAnyRoom)))
        try yield(under: .ticketRace)
        if !has(.ticketReusable) { try database.run("DELETE FROM tickets WHERE ticket = ?", ticket) }
    }
}
