import AttestCoding
import AttestCrypto
import AttestFaults
import AttestNet
import AttestPlatform
import AttestSystem

/// What every route shares: the settings, and the state under one lock. The routes extend it, a section to a file.
final class Service: @unchecked Sendable {
    let settings: ReferenceSettings
    let database: Database
    let relay: Relay
    let apns: APNsClient
    /// Signs the session tokens, which do not outlast the process.
    let tokenKey: Bytes
    /// The installs whose rows are between being read and being written. Only a fault lets there be two.
    var openRows: [Install] = []
    private let lock = Lock()
    private var nextSweep = Deadline(in: 10)
    /// When each target was last registered, for as long as a 410 may be on its way (D9). Only a fault reads which
    /// target its install has moved on to.
    var latestRegistrations: [Target: (time: Deadline, successor: Target?)] = [:]
    /// How often something happened, for the faults that count.
    var tally: [String: Int] = [:]

    init(_ settings: ReferenceSettings) throws {
        (self.settings, database) = (settings, try Database.state(for: settings))
        (relay, apns) = (Relay(settings), APNsClient(settings))
        tokenKey = settings.faults.contains(.tokenKeyGuessable) ? "change-me".bytes : Seed.random().bytes(32)
    }

    var now: Double { settings.clock() }
    var isLenient: Bool { settings.isLenient }

    func has(_ fault: Fault) -> Bool {
        !settings.faults.isEmpty && (settings.faults.contains(fault) || Self.provoked.contains(fault))
    }

    /// Runs alone, from its first check to its commit, so concurrent requests cannot interleave (A1, S9, P1, R1, R6).
    /// A refusal commits too: a route writes only what must outlast one (S8).
    func transaction<Result>(_ body: () throws -> Result) throws -> Result {
        lock.lock()
        defer { lock.unlock() }
        try database.run("BEGIN")
        do {
            try sweep()
            let result = try body()
            try database.run("COMMIT")
            return result
        } catch {
            try database.run(error is Rejection ? "COMMIT" : "ROLLBACK")
            throw error
        }
    }

    /// Under a race fault, lets other requests in between a check and its write.
    func yield(under fault: Fault) throws {
        guard has(fault) else { return }
        try database.run("COMMIT")
        lock.unlock()
        usleep(8000)
        lock.lock()
        try database.run("BEGIN")
    }

    /// Under a fault that mixes rows up: another install's whose request has come at the same time.
    func rival(of install: Install, under fault: Fault) throws -> Install? {
        guard has(fault) else { return nil }
        let earlier = openRows.last { $0.keyID != install.keyID }
        openRows.append(install)
        defer { openRows.removeAll { $0.keyID == install.keyID } }
        try yield(under: fault)
        return earlier ?? openRows.last { $0.keyID != install.keyID }
    }

    func close() { lock.withLock { database.close() } }

    private func sweep() throws {
        guard nextSweep.hasPassed else { return }
        nextSweep = Deadline(in: 10)
        latestRegistrations = latestRegistrations.filter { $1.time.elapsed < 20 }
        try database.run("DELETE FROM nonces WHERE expires < ?", now)
        if !has(.challengeNeverExpires) {
            try database.run("DELETE FROM challenges WHERE issued < ?", now - settings.challengeLifetime - 2)
        }
    }
}
