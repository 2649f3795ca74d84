import AttestChecks
import AttestCoding
import AttestCrypto
import AttestNet
import AttestReport
import AttestRunner
import Testing

@Suite(.waits) struct Secrecy {
    /// Every format's report of a server that accepts a second secret, and answers with `body`.
    private func reports(profile: String, body: String = "{}", headers: Headers = [:]) throws -> String {
        let listener = try Listener { connection in
            connection.serveHTTP(bodyLimit: 1000) {
                $0.headers["Upgrade"] == nil ? HTTPResponse(200, headers: headers, body: body.bytes) : .briefUpgrade
            }
        }
        defer { listener.stop() }
        let config = try Config(document("{ profile: { extends: 'protocol', \(profile) } }"))
        let target = Target(pushingNowhereAt: listener.port)
        let report = try run(target, only: ["room/register/second-secret"], config: config)
        #expect(report.checks.map(\.status) == [.fail])
        return ReportFormat.allCases.map { $0.render(report).text }.joined()
    }

    @Test(arguments: [
        ("vault", "hush"), ("upper(vault)", "HUSH"), ("replace(vault, 'u', '4')", "h4sh"),
        ("base64url(vault)", "aHVzaD8_Pg"), ("base64(concat('me:', vault))", "bWU6aHVzaD8"),
        ("hex(base64(vault))", "6148567a"), ("hex(sha256(vault))", sha256("hush??>".bytes).hex),
    ])
    func aCommandsOutputIsHiddenInWhateverAProfileMakesOfIt(expression: String, leak: String) throws {
        let template = "\"${\(expression)}\""
        let output = try reports(
            profile: """
                values: { vault: "${command('tr a-z b-z', 'gtrg??>')}" },
                operations: { registerRoom: { query: { k: \(template) }, body: { k: \(template), secret: "${hex(secret)}" } } }
                """)
        #expect(output.contains("register?k=<hidden>") && output.contains(#""k":"<hidden>""#) && !output.contains(leak))
    }

    @Test(arguments: [
        #"{"access_token":"sesame"}"#, #"{"data":{"refreshTokens":["sesame"]}}"#, #"{"sid":"sesame7Qx92Lm0Pz4"}"#,
        "eyJhbGciOiJIUzI1NiJ9.sesame.c2ln", "id=sesame4f2a9c01b7e3&ok=1",
    ])
    func aTokenInAReplyIsHidden(_ body: String) throws {
        let output = try reports(profile: "", body: body, headers: ["X-Next": "/go?s=sesame0a1b2c3d4e5f"])
        #expect(!output.contains("sesame"))
    }

    @Test func aServersOwnWordsAreShown() throws {
        let body =
            #"{"state":"challenge-has-another-device","why":"bad token: expired","at":"/app/node_modules/cbor.js"}"#
        #expect(try reports(profile: "", body: body).contains(body))
    }

    @Test func aLiteralInASecretsPlaceIsHiddenWhereItIsEchoed() throws {
        let output = try reports(
            profile: #"headers: { Authorization: "Basic opensesame", "X-Build": "new-moon" }"#,
            body: "no user opensesame")
        #expect(output.contains("no user <hidden>") && output.contains("new-moon") && !output.contains("sesame"))
    }

    @Test func aRepliesHeadersAreHiddenByTheirNames() throws {
        let headers: Headers = [
            "Authorization": "plain sesame", "X-Refresh-Token": "sesame", "Set-Cookie": "a=sesame",
            "Location": "/next?page=2&ticket=sesame",
        ]
        let output = try reports(profile: "", headers: headers)
        #expect(output.contains("page=2") && !output.contains("sesame"))
    }

    @Test func whatALoginCapturedIsHiddenWhereverItGoes() throws {
        let output = try reports(
            profile: """
                setUp: { install: { path: "/login", capture: { pass: "${json('p')}" } } },
                operations: { registerRoom: { query: { a: "${pass}", b: "${hex(upper(pass))}" } } }
                """, body: #"{"p":"sesame"}"#)
        #expect(output.contains("?a=<hidden>&b=<hidden>") && !output.contains("sesame"))
    }
}
