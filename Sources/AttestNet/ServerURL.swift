import AttestCoding

/// Where a server is: scheme, host, port and a path prefix.
package struct ServerURL: Hashable, Sendable, CustomStringConvertible {
    package let isSecure: Bool
    /// An IPv6 address has no brackets here.
    package let host: String
    package let port: Int
    /// Empty, or a path with a leading and no trailing slash.
    package let prefix: String
    /// The value of a `Host` header.
    package let authority: String
    /// Where a connection is tried, in turn.
    private(set) var addresses: [String]

    private init(isSecure: Bool, host: String, port: Int?, prefix: String) {
        let usualPort = isSecure ? 443 : 80
        self.isSecure = isSecure
        self.host = host
        self.port = port ?? usualPort
        self.prefix = prefix
        addresses = [host]
        authority = Self.bracketed(host) + (self.port == usualPort ? "" : ":\(self.port)")
    }

    /// A server that listens at "localhost" may have taken either of its addresses.
    package init(loopbackPort port: Int, isSecure: Bool = false) {
        self.init(isSecure: isSecure, host: "127.0.0.1", port: port, prefix: "")
        addresses.append("::1")
    }

    package init(_ text: String) throws {
        func invalid(_ cause: String) -> InputError { InputError("'\(text)' is not a usable URL: \(cause)") }
        let (scheme, rest) = text.trimmed.cut(at: ":")
        guard let rest, rest.hasPrefix("//"), ["http", "https", "ws", "wss"].contains(scheme.lowercased()) else {
            throw invalid("it must start with http://, https://, ws:// or wss://")
        }
        guard rest.utf8.allSatisfy({ (33...126).contains($0) && !$0.isOne(of: "?#") }) else {
            throw invalid("it may hold no query, fragment, space or non-ASCII character")
        }
        let isSecure = scheme.lowercased().hasSuffix("ps") || scheme.lowercased() == "wss"
        let (authority, path) = rest.dropFirst(2).cut(at: "/")
        guard !authority.contains("@") else { throw invalid("put credentials in a profile's headers, not in the URL") }
        guard let address = Self.split(authority) else { throw invalid("its host or port is malformed") }
        let prefix = (path ?? "").split(separator: "/").map { "/" + $0 }.joined()
        self.init(isSecure: isSecure, host: address.host, port: address.port, prefix: prefix)
    }

    /// Reads `host`, `host:port`, `[::1]` or `[::1]:port`.
    package static func split(_ authority: String) -> (host: String, port: Int?)? {
        var (host, port) = authority.cut(at: ":")
        if authority.hasPrefix("[") {
            let (address, rest) = authority.dropFirst().cut(at: "]")
            guard let rest, rest.isEmpty || rest.hasPrefix(":") else { return nil }
            (host, port) = (address, rest.cut(at: ":").tail)
        }
        guard !host.isEmpty else { return nil }
        guard let port else { return (host, nil) }
        return UInt16(port).flatMap { $0 > 0 ? (host, Int($0)) : nil }
    }

    /// A host as it stands in a URL: an IPv6 address gets brackets.
    package static func bracketed(_ host: String) -> String { host.utf8.contains(58) ? "[\(host)]" : host }

    /// The same host and port, over TLS.
    package var secured: ServerURL { ServerURL(isSecure: true, host: host, port: port, prefix: prefix) }

    package var description: String { (isSecure ? "https://" : "http://") + authority + prefix }

    package var isLoopback: Bool { Self.isLoopback(host) }

    package static func isLoopback(_ host: String) -> Bool {
        host.lowercased() == "localhost" || host == "::1" || (host.hasPrefix("127.") && isAddress(host))
    }

    /// Whether a host is an IP address, and no name.
    package static func isAddress(_ host: String) -> Bool {
        host.contains(":") || host.utf8.allSatisfy { $0.isDigit || $0.isOne(of: ".") }
    }
}
