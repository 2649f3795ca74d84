import AttestCoding
import AttestNet
import AttestProfile
import AttestRunner
import Testing

/// A value in a user's file that is nearly right is read as meant, or refused by name.
@Suite struct NearlyRight {
    private func request(_ route: String) throws -> HTTPRequest {
        let profile = try Profile(document("{ routes: { a: { assertion: false, \(route) } } }"))
        let inputs = Composer.Inputs(url: ServerURL(loopbackPort: 1))
        return try Composer(profile, route: profile.routes[0], inputs: inputs, changes: []).request().http
    }

    @Test func aRequestIsSentAsMeant() throws {
        let sent = try request("method: 'put ', path: ' /my nötes ', headers: { 'X-Kind ': 'a' }, query: { n: [1, 2] }")
        #expect((sent.method, sent.target, sent.headers["X-Kind"]) == ("PUT", "/my%20n%C3%B6tes?n=1&n=2", "a"))
    }

    @Test(arguments: [
        ("method: 'POST /a'", "'POST /a' cannot be a method"), ("headers: { 'X-Key:': 'a' }", "'X-Key:'"),
    ])
    func whatCannotBeSentIsNamed(member: String, message: String) {
        #expect(complaint { try request("path: '/a', " + member) }.contains(message))
    }

    @Test func aConfigIsReadAsMeant() throws {
        let config = try Config(
            document("{ teamID: 'ABCDE12345 ', bundleID: ' com.example.app', leakedBearer: 'None' }"))
        #expect((config.appID, config.leakedBearer) == (appID, "none"))
    }
}
