import AttestCoding
import AttestPlatform
import AttestSystem

/// A TCP connection, with or without TLS. Every call has a deadline. One thread may read while another writes.
package final class Connection: @unchecked Sendable {
    /// What one attempt at non-blocking I/O came to.
    enum Progress {
        case moved(Int)
        case wants(Int32)
        case ended
    }

    private let descriptor: Int32
    private var tls: TLSSession?
    /// For the thread that reads.
    private let scratch = UnsafeMutableRawBufferPointer.allocate(byteCount: 16384, alignment: 1)
    package private(set) lazy var reader = ByteReader { [unowned self] in try read(until: $0) }

    init(descriptor: Int32) { self.descriptor = descriptor }

    deinit {
        AttestPlatform.close(descriptor)
        scratch.deallocate()
    }

    /// Connects, and for a secure URL completes a handshake that `trust` verifies.
    package static func open(
        _ url: ServerURL, trust: TLSTrust = .system, asksForHTTP2: Bool = false, until deadline: Deadline
    ) throws -> Connection {
        var cause: String?
        for address in try url.addresses.flatMap({ try SocketAddress.resolve($0, port: url.port) }) {
            guard let descriptor = try? address.makeSocket() else {
                cause = cause ?? lastSystemError()
                continue
            }
            let connection = Connection(descriptor: descriptor)
            var code = address.apply(connect, to: descriptor) == 0 ? 0 : errno
            if code == EINPROGRESS {
                var size: socklen_t = 4
                code = ETIMEDOUT
                if (try? connection.wait(for: POLLOUT, until: deadline)) != nil {
                    getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &code, &size)
                }
            }
            guard code == 0 else {
                cause = cause ?? String(cString: strerror(code))
                continue
            }
            if url.isSecure {
                let session = TLSSession(
                    client: trust, host: url.host, asksForHTTP2: asksForHTTP2, descriptor: descriptor)
                try connection.secure(session, until: deadline)
            }
            return connection
        }
        throw NetError.unreachable(cause ?? "no address")
    }

    /// Whether the peer's first byte starts a TLS handshake. The byte is left unread.
    package func beginsWithTLS(until deadline: Deadline) throws -> Bool {
        let handshakeRecord: UInt8 = 22
        var first: UInt8 = 0
        try wait(for: POLLIN, until: deadline)
        guard recv(descriptor, &first, 1, Int32(MSG_PEEK)) == 1 else { throw NetError.closed }
        return first == handshakeRecord
    }

    /// `orFor` may choose another identity, for the name that the client asks for.
    package func acceptTLS(
        as identity: TLSIdentity, until deadline: Deadline,
        orFor name: @escaping (String) -> TLSIdentity? = { _ in nil }
    ) throws {
        try secure(TLSSession(server: identity, orFor: name, descriptor: descriptor), until: deadline)
    }

    package var hasPeerCertificate: Bool { tls?.hasPeerCertificate == true }

    private func secure(_ session: TLSSession, until deadline: Deadline) throws {
        while let events = try session.handshake() {
            guard (try? wait(for: events, until: deadline)) != nil else { throw NetError.tls("the handshake stalled") }
        }
        tls = session
    }

    private func wait(for events: Int32, until deadline: Deadline) throws {
        var request = pollfd(fd: descriptor, events: Int16(events), revents: 0)
        while poll(&request, 1, Int32(min(deadline.remaining, 0.5) * 1000) + 1) <= 0 {
            if deadline.hasPassed || Interrupt.isHurried { throw NetError.timedOut }
        }
    }

    private func progress(_ count: Int, blockedOn events: Int32) -> Progress {
        count > 0 ? .moved(count) : count < 0 && (errno == EAGAIN || errno == EINTR) ? .wants(events) : .ended
    }

    private func receive(into buffer: UnsafeMutableRawBufferPointer) -> Progress {
        tls?.read(into: buffer) ?? progress(recv(descriptor, buffer.baseAddress, buffer.count, 0), blockedOn: POLLIN)
    }

    private func transmit(_ bytes: ArraySlice<UInt8>) -> Progress {
        bytes.withUnsafeBytes {
            tls?.write($0) ?? progress(send(descriptor, $0.baseAddress, $0.count, 0), blockedOn: POLLOUT)
        }
    }

    private func read(until deadline: Deadline) throws -> Bytes {
        while !deadline.hasPassed {
            switch receive(into: scratch) {
            case .moved(let count): return Array(scratch[..<count])
            case .wants(let events): try wait(for: events, until: deadline)
            case .ended: return []
            }
        }
        throw NetError.timedOut
    }

    package func write(_ bytes: Bytes, until deadline: Deadline) throws {
        var rest = bytes[...]
        while !rest.isEmpty {
            switch transmit(rest) {
            case .moved(let count): rest = rest.dropFirst(count)
            case .wants(let events): try wait(for: events, until: deadline)
            case .ended: throw NetError.closed
            }
        }
    }

    /// Writes what fits without waiting, and returns how much that was.
    func writeWithoutWaiting(_ bytes: Bytes) -> Int {
        if case .moved(let count) = transmit(bytes[...]) { count } else { 0 }
    }

    /// Waits for something to read, or for the connection's end.
    package func hasInput(until deadline: Deadline) -> Bool {
        do {
            _ = try reader.peek(1, until: deadline)
            return true
        } catch {
            return error as? NetError != .timedOut
        }
    }

    /// Whether a kept connection is still open, with nothing unread.
    package var isIdle: Bool {
        if reader.buffered == 0, case .wants = receive(into: scratch) { true } else { false }
    }

    /// Ends the connection, and wakes any thread that waits on it.
    package func close() { shutdown(descriptor, Int32(SHUT_RDWR)) }

    /// Tells the peer that nothing more will come.
    package func finishSending() { shutdown(descriptor, Int32(SHUT_WR)) }

    /// Stops sending, and reads on for a moment: closing with unread input would reset the peer before it has our reply.
    package func closeGently() {
        finishSending()
        let deadline = Deadline(in: 2)
        while (try? reader.some(until: deadline)) != nil {}
    }

    /// Makes the connection end with a reset when it is released, as a vanished peer's does.
    package func resetOnRelease() {
        var option = linger(l_onoff: 1, l_linger: 0)
        setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &option, socklen_t(MemoryLayout<linger>.size))
    }
}
