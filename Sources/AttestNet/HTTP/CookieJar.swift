import AttestCoding
import AttestSystem

/// The cookies that a device keeps, by RFC 6265. A server on loopback stands for its deployment, which has a name and
/// TLS, so `Domain` and `Secure` keep no cookie from it.
package struct CookieJar: Sendable {
    package struct Cookie: Sendable {
        package let name: String
        package let value: String
        fileprivate var domain: String
        fileprivate var includesSubdomains = false
        fileprivate var path: String
        fileprivate var expiry = Double.infinity
        fileprivate var isSecure = false
    }

    /// How many are kept. The oldest go first.
    private static let limit = 180

    /// In the order of their making. One that has expired still replaces its namesake, where jars are joined.
    private var cookies: [Cookie] = []

    package init() {}

    /// With the cookies that a reply sets. `path` is that of its request.
    package init(of reply: HTTPResponse, to path: String, at url: ServerURL) {
        add(reply.headers.all("Set-Cookie").compactMap { Cookie($0, setBy: path, at: url) })
    }

    package var isEmpty: Bool { cookies.isEmpty }
    package var live: [Cookie] { isEmpty ? [] : cookies.filter { $0.expiry > unixTime() } }

    /// The value of the newest cookie of this name, wherever it may be sent.
    package subscript(name: String) -> String? { live.last { $0.name == name }?.value }

    package func adding(_ newer: CookieJar) -> CookieJar {
        var jar = self
        jar.add(newer.cookies)
        return jar
    }

    private mutating func add(_ new: [Cookie]) {
        for cookie in new {
            let place = cookies.firstIndex {
                ($0.name, $0.domain, $0.path) == (cookie.name, cookie.domain, cookie.path)
            }
            if let place { cookies[place] = cookie } else { cookies = cookies.suffix(Self.limit - 1) + [cookie] }
        }
    }

    /// Those that go with a request, the ones with the longest path first.
    package func cookies(for path: String, at url: ServerURL) -> [Cookie] {
        live.filter { $0.isFor(host: url.cookieHost) && $0.isFor(path: path) }
            .filter { !$0.isSecure || url.isSecure || url.isLoopback }
            .sorted { $0.path.utf8.count > $1.path.utf8.count }
    }
}

extension ServerURL {
    fileprivate var cookieHost: String { isLoopback ? "localhost" : host.lowercased() }
}

extension CookieJar.Cookie {
    /// Nil for a header that sets no cookie, or one for another domain.
    fileprivate init?(_ header: String, setBy requestPath: String, at url: ServerURL) {
        let parts = header.split(separator: ";", omittingEmptySubsequences: false).map { $0.cut(at: "=") }
        guard case (let name, let value?) = parts[0], !name.trimmed.isEmpty else { return nil }
        func attribute(_ wanted: String) -> [String] {
            parts.dropFirst().filter { $0.head.trimmed.lowercased() == wanted }.map { $0.tail?.trimmed ?? "" }
        }
        let folder = String(requestPath[..<(requestPath.lastIndex(of: "/") ?? requestPath.startIndex)])
        self.init(name: name.trimmed, value: value.trimmed, domain: url.cookieHost, path: folder.isEmpty ? "/" : folder)

        if let given = attribute("path").last, given.hasPrefix("/") { path = given }
        isSecure = !attribute("secure").isEmpty
        if let date = attribute("expires").compactMap(CivilTime.seconds(httpDate:)).last { expiry = Double(date) }
        if let age = attribute("max-age").last(where: { String($0.trimmingPrefix("-")).isDigits }).flatMap(Double.init)
        {
            expiry = age > 0 ? unixTime() + age : 0
        }
        guard let given = attribute("domain").last(where: { !$0.isEmpty }), !url.isLoopback else { return }
        domain = String(given.lowercased().trimmingPrefix("."))
        includesSubdomains = !ServerURL.isAddress(url.host)
        guard isFor(host: url.cookieHost) else { return nil }
    }

    fileprivate func isFor(host: String) -> Bool {
        host == domain || (includesSubdomains && host.hasSuffix("." + domain))
    }

    fileprivate func isFor(path wanted: String) -> Bool {
        wanted == path || wanted.hasPrefix(path.hasSuffix("/") ? path : path + "/")
    }
}
