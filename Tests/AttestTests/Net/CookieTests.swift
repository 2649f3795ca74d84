import AttestCoding
import AttestNet
import Testing

@Suite struct Cookies {
    /// The cookies that go to `target` after `/api/login` at `origin` has set these.
    private func sent(
        after headers: String..., to target: String = "/api/notes", from origin: String = "https://api.sample.test",
        at host: String? = nil
    ) throws -> String {
        let jar = try headers.reduce(CookieJar()) { jar, header in
            let reply = HTTPResponse(200, headers: ["Set-Cookie": header])
            return jar.adding(CookieJar(of: reply, to: "/api/login", at: try ServerURL(origin)))
        }
        return jar.cookies(for: target, at: try ServerURL(host ?? origin)).map { "\($0.name)=\($0.value)" }
            .joined(separator: " ")
    }

    @Test func keepToTheirPaths() throws {
        #expect(try sent(after: "a=1; Path=/", "a=2", "b=3; Path=/api/note", "c=4; path=/admin") == "a=2 a=1")
        #expect(try sent(after: "a=1; Path=/", "b=2", "c=3; Path=relative", to: "/apis") == "a=1")
    }

    @Test(arguments: [
        ("Max-Age=0", false), ("Max-Age=-5", false), ("Max-Age=soon", true), ("Expires=never", true),
        ("Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT", true), ("Expires=Friday, 01-Jan-99 00:00:01 GMT", false),
        ("Expires=Sun, 06-Nov-61 08:49:37 GMT", true), ("Expires=Sun Nov  6 08:49:37 1994", false),
        ("expires=Mon, 01 Jan 1601 00:00:00 GMT", false),
    ])
    func endWhenTheServerSays(attributes: String, stays: Bool) throws {
        #expect(try sent(after: "a=old", "a=new; " + attributes) == (stays ? "a=new" : ""))
    }

    @Test func keepToTheirHosts() throws {
        let rooms = "https://rooms.sample.test"
        #expect(try sent(after: "a=1", "b=2; Domain=.Sample.test", "c=3; Domain=rooms.sample.test", at: rooms) == "b=2")
        #expect(try sent(after: "a=1; Secure", "b=2", at: "http://api.sample.test") == "b=2")
    }

    @Test func loopbackStandsForTheDeployment() throws {
        #expect(try sent(after: "a=1; Secure; Domain=sample.test", from: "http://127.0.0.1:8787") == "a=1")
    }

    @Test func aHeaderWithoutANameSetsNothing() throws { #expect(try sent(after: "", "flag", "=1", "a=") == "a=") }
}
