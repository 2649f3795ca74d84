import AttestCoding
import AttestPlatform
import AttestSystem

/// Accepts connections, and gives each a thread. It stops when it is released.
package final class Listener: Sendable {
    package static let maximumConnections = 4096

    private struct State {
        var isStopped = false
        var isListening = true
        var open: [ObjectIdentifier: Connection] = [:]
    }

    package let port: Int
    /// Closing this end of a pipe wakes the thread that accepts. On macOS, `shutdown` of a listening socket does not.
    private let wakeEnd: Int32
    private let state = Locked(State())

    /// Port 0 takes a free one.
    package init(
        host: String = "127.0.0.1", port: Int = 0, identity: TLSIdentity? = nil,
        serve: @escaping @Sendable (Connection) -> Void
    ) throws {
        let descriptor = try SocketAddress.bound(host: host, port: port, over: .tcp)
        let ends: (reading: Int32, writing: Int32)
        do { ends = try makePipe() } catch {
            close(descriptor)
            throw error
        }
        self.port = Self.port(of: descriptor)
        wakeEnd = ends.writing
        listen(descriptor, 1024)
        Threads.start { [state, watched = [descriptor, ends.reading]] in
            while !state.with({ $0.isStopped }) {
                var requests = watched.map { pollfd(fd: $0, events: Int16(POLLIN), revents: 0) }
                guard poll(&requests, 2, 200) > 0, requests[0].revents != 0 else { continue }
                let accepted = accept(descriptor, nil, nil)
                if accepted < 0, errno == EMFILE { usleep(10_000) }
                if accepted >= 0 { Self.admit(accepted, state, identity, serve) }
            }
            // A child that is being started may hold a copy of the socket for a moment.
            shutdown(descriptor, Int32(SHUT_RDWR))
            for descriptor in watched { close(descriptor) }
            state.with { $0.isListening = false }
        }
    }

    deinit { stop() }

    private static func admit(
        _ descriptor: Int32, _ state: Locked<State>, _ identity: TLSIdentity?,
        _ serve: @escaping @Sendable (Connection) -> Void
    ) {
        SocketAddress.configure(descriptor)
        let connection = Connection(descriptor: descriptor)
        let hasRoom = state.with { state in
            guard !state.isStopped, state.open.count < maximumConnections else { return false }
            state.open[ObjectIdentifier(connection)] = connection
            return true
        }
        guard hasRoom else { return }
        Threads.start {
            defer { state.with { $0.open[ObjectIdentifier(connection)] = nil } }
            if let identity, (try? connection.acceptTLS(as: identity, until: Deadline(in: 10))) == nil { return }
            serve(connection)
        }
    }

    private static func port(of descriptor: Int32) -> Int {
        // The port is at the same offset in an IPv4 and an IPv6 address.
        var name = sockaddr_in6()
        var size = socklen_t(MemoryLayout<sockaddr_in6>.size)
        withUnsafeMutablePointer(to: &name) {
            $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { _ = getsockname(descriptor, $0, &size) }
        }
        return Int(UInt16(bigEndian: name.sin6_port))
    }

    /// Closes the port and every open connection.
    package func stop() {
        state.with { state in
            if !state.isStopped { close(wakeEnd) }
            state.isStopped = true
            for connection in state.open.values { connection.close() }
        }
        state.wait(until: Deadline(in: 1)) { !$0.isListening }
    }
}
