import AttestCoding
import AttestPlatform
import AttestSystem

/// Accepts connections, and gives each a thread. It stops when it is released.
package final class Listener: Sendable {
    package static let maximumConnections = 4096
    private static let spare = 20000..<32768
    private static let lastGiven = Locked(Int.random(in: spare))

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
        let (descriptor, boundPort) = try Self.bound(host: host, port: port)
        let ends: (reading: Int32, writing: Int32)
        do { ends = try makePipe() } catch {
            close(descriptor)
            throw error
        }
        self.port = boundPort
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

    private static func bound(host: String, port: Int) throws -> (descriptor: Int32, port: Int) {
        guard let address = try? SocketAddress.resolve(host, port: port).first else {
            throw InputError("cannot listen on \(host): unknown address")
        }
        let descriptor = try address.makeSocket()
        SocketAddress.enable(SO_REUSEADDR, level: SOL_SOCKET, on: descriptor)
        guard address.apply(bind, to: descriptor) == 0 else {
            defer { close(descriptor) }
            throw InputError("cannot listen on \(host) port \(port): \(lastSystemError())")
        }
        // The port is at the same offset in an IPv4 and an IPv6 address.
        var name = sockaddr_in6()
        var size = socklen_t(MemoryLayout<sockaddr_in6>.size)
        withUnsafeMutablePointer(to: &name) {
            $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { _ = getsockname(descriptor, $0, &size) }
        }
        return (descriptor, Int(UInt16(bigEndian: name.sin6_port)))
    }

    /// A loopback port that is free now, for another process to take. It is below the range that the system hands
    /// to outgoing connections, so none of those can take it first. Ports are given in turn, since one that was given
    /// a moment ago may not be taken yet.
    package static func freePort() throws -> Int {
        for _ in 0..<100 {
            let candidate = lastGiven.with { last in
                last = spare.contains(last + 1) ? last + 1 : spare.lowerBound
                return last
            }
            guard let (descriptor, port) = try? bound(host: "127.0.0.1", port: candidate) else { continue }
            close(descriptor)
            return port
        }
        throw InputError("no free port was found on 127.0.0.1")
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
