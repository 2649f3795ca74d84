/// Whose nonces these are.
struct NonceSpace {
    /// `request`, `room`, `message` or `route`.
    let kind: String
    let owner: String
}

extension Service {
    /// Whether two owners may use one nonce is left open; the lenient server keeps them together, and for ever.
    private func key(_ nonce: String, in space: NonceSpace) -> (owner: String, nonce: String) {
        if let joint { return ("", space.owner + joint + nonce) }
        return (isLenient ? "" : space.owner, stored(nonce))
    }

    func isSpent(_ nonce: String, in space: NonceSpace) throws -> Bool {
        let key = key(nonce, in: space)
        return try !database.run(
            "SELECT 1 FROM nonces WHERE kind = ? AND owner = ? AND nonce = ? AND expires >= ?", space.kind, key.owner,
            key.nonce, now
        ).isEmpty
    }

    /// Keeps the nonce for as long as its timestamp is fresh; without one, for good.
    func spend(_ nonce: String, in space: NonceSpace, timestamp: Double?) throws {
        let (key, expiry) = (
            key(nonce, in: space), (isLenient ? nil : timestamp).map { $0 + settings.maxSkew + 1 } ?? 1e18
        )
        try database.run("INSERT OR REPLACE INTO nonces VALUES (?, ?, ?, ?)", space.kind, key.owner, key.nonce, expiry)
    }

    // Only faults forget a nonce early.

    func forget(_ nonce: String, in space: NonceSpace) throws {
        try database.run(
            "DELETE FROM nonces WHERE kind = ? AND owner = ? AND nonce = ?", space.kind, space.owner, nonce)
    }

    func forgetNonces(in space: NonceSpace, keepingLast count: Int = 0) throws {
        let older = "SELECT rowid FROM nonces WHERE kind = ? AND owner = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        try database.run("DELETE FROM nonces WHERE rowid IN (\(older))", space.kind, space.owner, count)
    }
}
