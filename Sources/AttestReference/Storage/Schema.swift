import AttestCoding
import AttestFaults
import AttestSystem

extension Database {
    static let version = 1

    /// Opens the server's state: in `STATE_DIR`, where a commit survives `kill -9`, or else in memory.
    static func state(for settings: ReferenceSettings) throws -> Database {
        try settings.stateFolder.map(Files.makeFolder)
        let database = try Database(path: settings.stateFolder.map { $0 + "/reference.sqlite" } ?? ":memory:")
        let found = Int(try database.run("PRAGMA user_version")[0][0]) ?? 0
        guard found <= version else {
            throw InputError(
                "the state in STATE_DIR has format version \(found), and this server reads up to \(version)")
        }
        try database.script(
            """
            PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS challenges (challenge TEXT PRIMARY KEY, device TEXT, issued REAL, spent INT);
            CREATE INDEX IF NOT EXISTS challenges_by_device ON challenges (device);
            CREATE TABLE IF NOT EXISTS installs (
                key TEXT PRIMARY KEY, device TEXT, point TEXT, counter INT, environment TEXT, token TEXT);
            CREATE INDEX IF NOT EXISTS installs_by_device ON installs (device);
            CREATE TABLE IF NOT EXISTS nonces (
                kind TEXT, owner TEXT, nonce TEXT, expires REAL, PRIMARY KEY (kind, owner, nonce));
            CREATE TABLE IF NOT EXISTS secrets (kind TEXT, id TEXT, secret TEXT, active REAL, PRIMARY KEY (kind, id));
            CREATE TABLE IF NOT EXISTS addresses (
                address TEXT, scope TEXT, install TEXT, held INT, PRIMARY KEY (address, scope, install));
            CREATE TABLE IF NOT EXISTS silenced (environment TEXT, token TEXT, PRIMARY KEY (environment, token));
            CREATE TABLE IF NOT EXISTS notes (install TEXT, text TEXT);
            CREATE INDEX IF NOT EXISTS notes_by_install ON notes (install);
            CREATE TABLE IF NOT EXISTS logouts (session TEXT PRIMARY KEY);
            CREATE TABLE IF NOT EXISTS renewals (token TEXT PRIMARY KEY, predecessor TEXT);
            CREATE TABLE IF NOT EXISTS accounts (key TEXT PRIMARY KEY, account TEXT);
            CREATE TABLE IF NOT EXISTS tickets (ticket TEXT PRIMARY KEY, room TEXT);
            PRAGMA user_version = \(version);
            """)
        let losses: [(Fault, String)] = [
            (.installsInMemory, "DELETE FROM installs"), (.countersInMemory, "UPDATE installs SET counter = 0"),
            (.secretsInMemory, "DELETE FROM secrets"), (.addressesInMemory, "DELETE FROM addresses"),
            (.deletionsInMemory, "UPDATE addresses SET held = 1"),
            (.spentChallengesInMemory, "UPDATE challenges SET spent = 0"),
            (.noncesInMemory, "DELETE FROM nonces"),
        ]
        for (fault, sql) in losses where settings.faults.contains(fault) { try database.run(sql) }
        if settings.isLenient { try database.script("DELETE FROM challenges; DELETE FROM silenced") }
        // A socket may have been open until now, so every room's idle time starts afresh (L5).
        try database.run("UPDATE secrets SET active = ?", settings.clock())
        return database
    }
}
