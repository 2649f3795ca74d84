import AttestCoding
import CSQLite

/// A SQLite connection whose values are all text. One thread uses it at a time.
final class Database {
    private var handle: OpaquePointer?
    private var statements: [String: OpaquePointer] = [:]

    init(path: String) throws {
        guard sqlite3_open(path, &handle) == SQLITE_OK else { throw failure }
        sqlite3_busy_timeout(handle, 2000)
    }

    deinit { close() }

    private var failure: InputError { InputError("the database failed: \(String(cString: sqlite3_errmsg(handle)))") }

    func close() {
        for statement in statements.values { sqlite3_finalize(statement) }
        sqlite3_close(handle)
        (statements, handle) = ([:], nil)
    }

    func script(_ sql: String) throws {
        guard sqlite3_exec(handle, sql, nil, nil, nil) == SQLITE_OK else { throw failure }
    }

    /// Runs one statement, and returns its rows. NULL reads as empty text.
    @discardableResult
    func run(_ sql: String, _ values: any CustomStringConvertible...) throws -> [[String]] {
        var statement = statements[sql]
        guard statement != nil || sqlite3_prepare_v2(handle, sql, -1, &statement, nil) == SQLITE_OK else {
            throw failure
        }
        statements[sql] = statement
        defer { sqlite3_reset(statement) }
        for (index, text) in values.map(\.description).enumerated() {
            shim_bind_text(statement, Int32(index + 1), text, Int32(text.utf8.count))
        }
        var rows: [[String]] = []
        while case let status = sqlite3_step(statement), status != SQLITE_DONE {
            guard status == SQLITE_ROW else { throw failure }
            rows.append(
                (0..<sqlite3_column_count(statement)).map {
                    UnsafeBufferPointer(
                        start: sqlite3_column_text(statement, $0), count: Int(sqlite3_column_bytes(statement, $0))
                    ).text
                })
        }
        return rows
    }
}
