import AttestCoding
import AttestSystem

/// Writes to a connection in order, without ever making the caller wait for a slow reader.
package final class Outbox: Sendable {
    private struct State {
        var queue: [Bytes] = []
        /// Bytes that are queued or being written.
        var backlog = 0
    }

    private let connection: Connection
    private let limit: Int
    private let state = Locked(State())

    /// The connection is closed when its peer falls more than `limit` bytes behind.
    package init(_ connection: Connection, limit: Int) { (self.connection, self.limit) = (connection, limit) }

    package func send(_ bytes: Bytes) {
        state.with { state in
            let isIdle = state.backlog == 0
            let rest = bytes.dropFirst(isIdle ? connection.writeWithoutWaiting(bytes) : 0)
            guard !rest.isEmpty else { return }
            guard state.backlog + rest.count <= limit else { return connection.close() }
            state.queue.append(Array(rest))
            state.backlog += rest.count
            if isIdle { Threads.start(drain) }
        }
    }

    /// Waits until everything is written, or the deadline passes.
    package func flush(until deadline: Deadline) { state.wait(until: deadline) { $0.backlog == 0 } }

    @Sendable private func drain() {
        while true {
            let bytes = state.with { $0.queue.removeFirst() }
            try? connection.write(bytes, until: .never)
            let isDone = state.with {
                $0.backlog -= bytes.count
                return $0.backlog == 0
            }
            if isDone { return }
        }
    }
}
