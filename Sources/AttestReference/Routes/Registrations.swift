import AttestCoding
import AttestSystem

// Section 4: games, tokens and addresses.

/// An address in its scope. The account scope is empty, which no credID can be.
struct Slot: Hashable {
    let scope: String
    let address: String
}

extension Service {
    func slot(_ address: String, in credID: String?) -> Slot {
        if has(.joinedKeysCollide) { return Slot(scope: "", address: (credID ?? "") + "_" + address) }
        if let joint { return Slot(scope: "", address: [credID, address].compactMap { $0 }.joined(separator: joint)) }
        return Slot(scope: stored(credID ?? ""), address: stored(address))
    }

    func slot(of entry: JSON) throws -> Slot {
        let fields = try Fields(entry, known: ["address", "credID"], self)
        return slot(try fields.identifier("address"), in: try fields.credID())
    }

    func registerGame(_ request: Incoming) throws -> JSON {
        try register(secret: request.body("secret").text("secret"), of: .game, request.pathID())
        return [:]
    }

    func register(_ request: Incoming, for signer: Install) throws -> JSON {
        var install = signer
        if has(.callerNamesInstall), let device = request.query["deviceID"],
            let key = try database.run("SELECT key FROM installs WHERE device = ?", device).first?[0]
        {
            install = Install(keyID: key, device: device)
        }
        let fields = try request.body("token", "environment", "addresses")
        var target = Target(environment: try environment(fields), token: try token(fields.text("token")))
        var slots = try fields.addresses().map { entry in
            let slot = try slot(of: entry)
            if has(.partialRegistration) { try hold([slot], at: target, for: install) }
            return slot
        }
        if has(.firstEntrysScopeForAll) { slots = slots.map { Slot(scope: slots[0].scope, address: $0.address) } }
        if has(.registrationNeedsGame) {
            try require(
                slots.allSatisfy { try $0.scope.isEmpty || secret(of: .game, $0.scope) != nil }, 404, "game-unknown")
        }
        try require(!has(.repeatedAddressUnhandled) || Set(slots).count == slots.count, 500, "internal-error")
        if has(.registrationReplacesAddresses) {
            try database.run("DELETE FROM addresses WHERE install = ?", install.keyID)
        }
        if let old = try database.run(
            "SELECT environment, token FROM installs WHERE key = ? AND token != ''", install.keyID
        ).first {
            if has(.firstEnvironmentKept) || (has(.cannotReturnToSandbox) && old[0] == "production") {
                target.environment = old[0]
            }
            if has(.firstTokenKept) { target.token = old[1] }
            latestRegistrations[Target(environment: old[0], token: old[1])]?.successor = target
        }
        try hold(slots, at: target, for: install)
        return try acknowledgement()
    }

    private func acknowledgement() throws -> JSON {
        guard has(.registrationRevealsTokens) else { return [:] }
        return ["devices": JSON(try database.run("SELECT token FROM installs").map { $0[0] })]
    }

    private func hold(_ slots: [Slot], at target: Target, for install: Install) throws {
        if has(.tokenTakenFromOthers) || (settings.tokenFollowsLastInstall && !has(.declaredTokenStays)) {
            try database.run("UPDATE installs SET token = '' WHERE token = ?", target.token)
        }
        try database.run(
            "UPDATE installs SET environment = ?, token = ? WHERE key = ?", target.environment, target.token,
            install.keyID)
        if has(.tokenStoredByDevice) {
            try database.run(
                "UPDATE installs SET environment = ?, token = ? WHERE device = ?", target.environment, target.token,
                install.device)
        }
        latestRegistrations[target] = (Deadline(in: 0), nil)
        if !has(.goneForEver) {
            try database.run(
                "DELETE FROM silenced WHERE environment = ? AND token = ?", target.environment, target.token)
        }
        for slot in slots {
            if has(.oneHolderPerAddress) {
                try database.run("DELETE FROM addresses WHERE address = ? AND scope = ?", slot.address, slot.scope)
            }
            if has(.registrationRace) { try writeBackHolders(of: slot) }
            try database.run(
                "INSERT OR \(has(.deletedAddressStaysDeleted) ? "IGNORE" : "REPLACE") INTO addresses VALUES (?, ?, ?, 1)",
                slot.address, slot.scope, install.keyID)
        }
    }

    /// Loses whoever registers the address between the reading and the writing.
    private func writeBackHolders(of slot: Slot) throws {
        let rows = "addresses WHERE address = ? AND scope = ?"
        let known = try database.run("SELECT install FROM \(rows)", slot.address, slot.scope)
        try yield(under: .registrationRace)
        for row in try database.run("SELECT install FROM \(rows)", slot.address, slot.scope) where !known.contains(row)
        {
            try database.run("DELETE FROM \(rows) AND install = ?", slot.address, slot.scope, row[0])
        }
    }

    /// P7.
    func unregister(_ request: Incoming, for install: Install) throws -> JSON {
        let slots = try request.body("addresses").addresses().map(slot(of:))
        var filter = "address = ?1 AND scope = ?2 AND install = ?3"
        if has(.unregisterIgnoresScope) { filter = "address = ?1 AND install = ?3" }
        if has(.unregisterIgnoresInstall) { filter = "address = ?1 AND scope = ?2" }
        if has(.unregisterRemovesAll) { filter = "install = ?3" }
        for slot in slots.prefix(has(.unregisterFirstOnly) ? 1 : .max) {
            let removed = try database.run(
                "UPDATE addresses SET held = 0 WHERE \(filter) RETURNING 1", slot.address, slot.scope, install.keyID)
            try require(!removed.isEmpty || !has(.unheldAddressRefused), 404, "address-unknown")
        }
        return try acknowledgement()
    }

    /// E1.
    private func environment(_ fields: Fields) throws -> String {
        if has(.environmentDefaulted) { return fields.json["environment"] == "sandbox" ? "sandbox" : "production" }
        let name = try fields.text("environment")
        try require(name == "sandbox" || name == "production", 400, "environment-unknown")
        return name
    }

    /// D6.
    private func token(_ text: String) throws -> String {
        let bytes = (isLenient ? text.lowercased() : text).bytes
        let isValid =
            (64...(isLenient ? 400 : 200)).contains(bytes.count)
            && bytes.allSatisfy { $0.isOne(of: "0123456789abcdef") }
            && (isLenient || bytes.count.isMultiple(of: 2))
        try require(
            (isValid || has(.tokenUnchecked)) && (bytes.count == 64 || !has(.tokenLengthFixed)), 400, "malformed-token")
        return bytes.text
    }
}
