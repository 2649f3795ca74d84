import AttestChecks
import AttestCoding
import AttestNet
import AttestProfile
import AttestRunner
import AttestScenario
import Testing

@Suite struct WhoseThingsAre {
    private func profile(login: String, logout: String = "") throws -> Profile {
        try Profile(
            document(
                """
                { version: 1, routes: {
                  login: { method: "POST", path: "/login", assertion: false, grants: { token: "${json('token')}" }, \(login) },
                  leave: { path: "/leave", assertion: false, headers: { Authorization: "${token}" }, \(logout) },
                } }
                """))
    }

    @Test(arguments: [
        ("", true), (#"body: { device: "${deviceID}" }"#, true),
        (#"body: { email: "${hex(random(8))}@example.com", password: "p" }"#, true),
        (#"body: { email: "${deviceID}@example.com", password: "p" }"#, true),
        (#"body: { email: "a@example.com", password: "p", deviceId: "${deviceID}" }"#, false),
        (#"headers: { Authorization: "${credential('key-of-one-account')}" }"#, false),
    ])
    func installsAreUsersUnlessTheyShareALogin(login: String, areUsers: Bool) throws {
        #expect(try profile(login: login).hasSeveralUsers == areUsers)
    }

    @Test func anOddFirstMessageLeavesTheUpgradeAlone() throws {
        let profile = try Profile(
            document(#"{ version: 1, operations: { connect: { path: "/feed", first: { a: 1 } } } }"#))
        let inputs = Composer.Inputs(url: ServerURL(loopbackPort: 1))
        let connect = try #require(profile.route(.connect))
        let request = try Composer(profile, route: connect, inputs: inputs, changes: [.edit(.body, .text("null"))])
            .request()
        #expect(request.http.body == [] && request.firstMessage == "null".bytes)
    }

    @Test func onlyAGrantCanBeRevoked() throws {
        #expect(try profile(login: "", logout: #"revokes: "token""#).revokers(of: "token").map(\.name) == ["leave"])
        #expect(complaint { try profile(login: "", logout: #"revokes: ["tokn"]"#) }.contains("tokn"))
        #expect(complaint { try profile(login: #"once: "twice""#) }.contains("until-next"))
    }

    private static let sessions = """
        { version: 1, routes: {
          login: { method: "POST", path: "/login", assertion: false,
            grants: { access: "${json('a')}", refresh: "${json('r')}" }, once: ONCE },
          renew: { path: "/renew", assertion: false, body: { token: "${refresh}" },
            grants: { refresh: "${json('r')}" }, once: true },
          read: { path: "/read", assertion: false, headers: { Authorization: "${access}" } },
          leave: { path: "/leave", assertion: false, body: { token: "${refresh}" }, revokes: "refresh" },
        } }
        """

    private func sessions(once: String) throws -> Profile {
        try Profile(document(Self.sessions.substituting("ONCE", with: once)))
    }

    @Test func oneOfALoginsGrantsMayWorkOnceButNotAtItsLogout() throws {
        let reused = try #require(Catalogue.checks.first { $0.id == "credential/reused" })
        #expect(try reused.variants(on: sessions(once: "{ refresh: true }")).map(\.route) == ["renew"])
        #expect(try reused.variants(on: sessions(once: "true")).map(\.route) == ["renew", "read"])
        #expect(complaint { try sessions(once: "{ refrsh: true }") }.contains("refrsh"))
    }

    @Test(arguments: [("false", true), ("{ refresh: true }", false)])
    func aOnceThatDoesNotCountIsPointedOut(once: String, isIdle: Bool) throws {
        #expect(try sessions(once: once).remarks.joined().contains("`once` of 'renew' does not count") == isIdle)
    }

    @Test(arguments: [("", true), (#"Key: "${hex(keyID)}","#, false)])
    func aDeviceIDAloneProvesNoName(header: String, isWeak: Bool) throws {
        let text = """
            { version: 1, attestation: { clientData: "x" },
              assertion: { clientData: "${body}", headers: { \(header) Device: "${deviceID}", Proof: "${hex(assertion)}" } },
              operations: {
                enrol: { path: "/enrol", body: { device: "${deviceID}", key: "${hex(keyID)}", proof: "${hex(attestation)}" } },
                request: { path: "/work", body: { a: 1 } },
              } }
            """
        #expect(try Weakness.all(in: Profile(document(text))).contains { $0.id == "name-unproved" } == isWeak)
    }
}
