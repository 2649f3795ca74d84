import AttestCoding
import AttestPlatform
import AttestSystem

/// One resolved address.
struct SocketAddress {
    enum Transport {
        case tcp, udp
    }

    private let family: Int32
    private let storage: [UInt8]

    static func resolve(_ host: String, port: Int) throws -> [SocketAddress] {
        var hints = addrinfo()
        hints.ai_protocol = Int32(IPPROTO_TCP)
        var list: UnsafeMutablePointer<addrinfo>?
        let status = getaddrinfo(host, String(port), &hints, &list)
        guard status == 0, let list else {
            throw NetError.unreachable("\(host): \(String(cString: gai_strerror(status)))")
        }
        defer { freeaddrinfo(list) }
        return sequence(first: list) { $0.pointee.ai_next }.map(\.pointee).map {
            SocketAddress(
                family: $0.ai_family,
                storage: Array(UnsafeRawBufferPointer(start: $0.ai_addr, count: Int($0.ai_addrlen))))
        }
    }

    /// A new socket that holds this address.
    static func bound(host: String, port: Int, over transport: Transport) throws -> Int32 {
        guard let address = try? resolve(host, port: port).first else {
            throw InputError("cannot listen on \(host): unknown address")
        }
        let descriptor = try address.makeSocket(over: transport)
        if transport == .tcp { enable(SO_REUSEADDR, level: SOL_SOCKET, on: descriptor) }
        guard address.apply(bind, to: descriptor) == 0 else {
            defer { close(descriptor) }
            throw InputError("cannot listen on \(host) port \(port): \(lastSystemError())")
        }
        return descriptor
    }

    /// A new non-blocking socket that a child process does not inherit.
    func makeSocket(over transport: Transport = .tcp) throws -> Int32 {
        let kind = transport == .tcp ? SOCK_STREAM : SOCK_DGRAM
        Interrupt.ignoreBrokenPipes
        _ = Self.raiseDescriptorLimit
        #if os(Linux)
            let descriptor = socket(family, Int32(kind.rawValue | SOCK_CLOEXEC.rawValue), 0)
        #else
            let descriptor = socket(family, kind, 0)
        #endif
        guard descriptor >= 0 else { throw NetError.unreachable(lastSystemError()) }
        Self.configure(descriptor)
        return descriptor
    }

    static func configure(_ descriptor: Int32) {
        _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC)
        _ = fcntl(descriptor, F_SETFL, O_NONBLOCK)
        enable(TCP_NODELAY, level: Int32(IPPROTO_TCP), on: descriptor)
    }

    private static func enable(_ option: Int32, level: Int32, on descriptor: Int32) {
        var yes: Int32 = 1
        setsockopt(descriptor, level, option, &yes, 4)
    }

    /// Calls `connect` or `bind` with this address.
    func apply(_ call: (Int32, UnsafePointer<sockaddr>?, socklen_t) -> Int32, to descriptor: Int32) -> Int32 {
        storage.withUnsafeBytes {
            call(descriptor, $0.baseAddress?.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
        }
    }

    /// The usual soft limit of 1,024 is too low for a thousand sockets.
    private static let raiseDescriptorLimit: Void = Files.allowManyDescriptors()
}
