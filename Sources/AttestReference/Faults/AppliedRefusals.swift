import AttestCoding
import AttestVerify

// What a faulty server does with a signed request that it has refused.

extension Service {
    /// `route` runs the request's own handler.
    func applyAnyway(_ request: Incoming, after rejection: Rejection, by install: Install, route: () throws -> Void) {
        func store(_ column: String) throws {
            guard let value = try JSON(parsing: request.http.body)[column]?.string else { return }
            try database.run("UPDATE installs SET \(column) = ? WHERE key = ? AND token != ''", value, install.keyID)
        }
        func holdAddresses() throws {
            for slot in try request.body("token", "environment", "addresses").addresses().map(slot(of:)) {
                try database.run(
                    "INSERT OR REPLACE INTO addresses VALUES (?, ?, ?, 1)", slot.address, slot.scope, install.keyID)
            }
        }
        func storeCounter() throws {
            let assertion = Bytes(base64: try request.header("X-Assertion") ?? "") ?? []
            let counter = ObjectKind.assertion.outline(of: assertion).authData?.counter ?? 0
            try database.run("UPDATE installs SET counter = max(counter, ? + 0) WHERE key = ?", counter, install.keyID)
        }
        func spendNonce() throws { try spend(request.header("X-Nonce") ?? "", in: install.nonces, timestamp: now) }

        let forged = Rejection.Cause.verifier(.signatureInvalid)
        let old = Rejection.Cause.verifier(.counterNotIncreased)
        switch (rejection.cause, request.route) {
        case _ where has(.routeRunsBeforeVerifying): try? route()
        case (.wrongBodyHash, _) where has(.changedBodyKeepsCounter): try? storeCounter()
        case (.missingHeader, _) where has(.unsignedRequestKeepsNonce): try? spendNonce()
        case (.staleTimestamp, "POST /register") where has(.staleRequestKeepsToken): try? store("token")
        case (.spentNonce, "POST /register") where has(.spentNonceKeepsEnvironment): try? store("environment")
        case (old, "POST /register") where has(.oldCounterKeepsAddresses): try? holdAddresses()
        case (old, "POST /publish") where has(.replayPushesAgain): try? route()
        case (forged, "DELETE /register") where has(.forgedDeletionApplied): try? route()
        case (forged, "POST /games/*/register") where has(.forgedGameSecretKept): try? route()
        default: break
        }
    }
}
