import AttestCoding
import AttestFaults

// What a session's token opens: each install's own notes (K6 and K7).

extension Service {
    /// Returns nil for a request to another route.
    func serveNotes(_ request: Incoming) throws -> JSON? {
        switch request.route {
        case "POST /notes": return try addNote(request)
        case "GET /notes":
            let rows = try database.run("SELECT text FROM notes WHERE install = ?", accessToken(of: request).subject)
            return ["notes": JSON(rows.map { $0[0] })]
        case "GET /notes/*/text":
            return [
                "text": .string(try note(request.pathID(), for: accessToken(of: request), unless: .anyoneReadsNotes))
            ]
        case "POST /notes/*/text": return try signed(request) { try addLine(request, by: $0) }
        case "DELETE /notes/*/text":
            _ = try note(request.pathID(), for: accessToken(of: request), unless: .anyoneDeletesNotes)
            // The row stays, so that its ID is not given out again.
            try database.run("UPDATE notes SET install = NULL WHERE rowid = ?", request.pathID())
            return [:]
        default: return nil
        }
    }

    private func addNote(_ request: Incoming) throws -> JSON {
        func keep(for install: String) throws -> JSON {
            let text = try request.body("text").text("text")
            return [
                "id": .string(try database.run("INSERT INTO notes VALUES (?, ?) RETURNING rowid", install, text)[0][0])
            ]
        }
        let token = read(bearer(request))
        if has(.refusedNoteKept), !token.isGenuine { _ = try keep(for: token.subject) }
        return try keep(for: accessToken(of: request).subject)
    }

    private func addLine(_ request: Incoming, by signer: Install) throws -> JSON {
        var token = try verified(request.http.headers["X-Access-Token"], for: .access)
        // Only under a fault is there no signer.
        if !signer.point.isEmpty {
            let isFitting = token.subject == signer.keyID || !token.isOwn || has(.tokenFitsAnyInstall)
            try require(isFitting, 403, "token-of-other-install")
            token.subject = signer.keyID
        }
        let id = try (has(.queryOverridesNote) ? request.query["note"] : nil) ?? request.pathID()
        let text = try note(id, for: token, unless: .anyoneAddsLines) + "\n" + request.body("text").text("text")
        try database.run("UPDATE notes SET text = ? WHERE rowid = ?", text, id)
        return [:]
    }

    /// The text of a note that is the token's own. A fault that lets a forged token in lets it do anything.
    private func note(_ id: String, for token: SessionToken, unless fault: Fault) throws -> String {
        let row = try database.run("SELECT install, text FROM notes WHERE rowid = ? AND install NOT NULL", id).first
        guard let row, row[0] == token.subject || !token.isOwn || has(fault) else {
            throw Rejection(404, "no-such-note")
        }
        return row[1]
    }
}
