import AttestCoding
import AttestCrypto
import AttestLearn
import AttestProfile
import Testing

@Suite(.waits) struct LessonTests {
    private var app = RecordedApp()

    /// The profile, which must be complete.
    private func learnt(literals: [String] = []) throws -> JSON {
        let lesson = try app.lesson(literals: literals)
        #expect(lesson.gaps == [], "\(lesson.text)")
        return try document(lesson.text).json
    }

    private mutating func post(_ path: String, _ body: String = #"{"a":1}"#, reply: JSON = [:]) {
        app.send(.init(target: path, body: body), signing: body.bytes, reply: reply)
    }

    @Test func theQuickTestAgreesWithVerifying() throws {
        try forEachSeed(20) { dice in
            let (key, digest) = (PrivateKey(.p256, seed: Seed(dice.next())), dice.bytes(32))
            let test = DigestTest(
                signature: key.sign(hash: digest).der, under: try #require(PublicKey(point: key.point)))
            #expect(test.fits(digest))
            #expect(!test.fits(dice.bytes(32)))
        }
    }

    @Test mutating func eachRouteKeepsItsOwnFormula() throws {
        app.enrol()
        post("/a")
        post("/b")
        app.send(.init(method: "GET", target: "/c?page=2"), signing: "GET /c?page=2".bytes)
        let profile = try learnt()
        #expect(profile["assertion"]?["clientData"] == "${body}")
        #expect(profile["routes"]?["c"]?["assertion"] == ["clientData": "${method} ${target}"])
    }

    @Test mutating func aFormulaThatFitsOnlySomeRequestsIsNotWritten() throws {
        app.enrol()
        post("/a")
        app.send(.init(target: "/a", body: #"{"a":2}"#), signing: "something else".bytes)
        let lesson = try app.lesson()
        #expect(lesson.gaps.count == 1)
        #expect(complaint { try Profile(document(lesson.text)) }.contains("TO_DO"))
    }

    @Test mutating func twoReadingsAreBothSaidUntilARequestTellsThemApart() throws {
        app.enrol()
        app.send(.init(target: "/a"), signing: "POST|/a".bytes)
        #expect(try app.lesson().doubts.contains { $0.contains("${method}|${target}") })
        app.send(.init(target: "/b?c=d"), signing: "POST|/b?c=d".bytes)
        #expect(try app.lesson().doubts == [])
        #expect(try learnt()["assertion"]?["clientData"] == "${method}|${target}")
    }

    @Test mutating func clientDataInBase64BecomesExpressions() throws {
        app.enrol()
        let data =
            (["challenge": .string(app.fetchChallenge()), "level": 3, "at": JSON(RecordedApp.now * 1000 + 17)] as JSON)
            .compact
        let body: JSON = [
            "id": .string(app.keyID), "data": .string(data.base64), "proof": .string(app.assertion(of: data).base64url),
        ]
        app.send(.init(target: "/unlock", body: body.compact.text))
        let profile = try learnt()
        #expect(
            profile["assertion"]?["clientData"] == [
                "challenge": "${challenge}", "level": 3, "at": "${number(millis(timestamp))}",
            ])
        #expect(profile["routes"]?["unlock"]?["body"]?["data"] == "${base64(clientData)}")
    }

    @Test mutating func repliesLeadToLaterRequestsAndNoSecretIsCopied() throws {
        let secrets = (0..<7).map { _ in app.token() }
        app.enrol()
        post("/session", reply: ["access": .string(secrets[0]), "refresh_token": .string(secrets[1])])
        let bearer = [("Authorization", "Bearer \(secrets[0])"), ("X-Client", secrets[2])]
        app.send(
            .init(
                target: "/notes", headers: bearer,
                body: #"{"title":"Milk","password":"hunter2","link":"https://a.example/?t=\#(secrets[3])"}"#),
            reply: ["id": 7])
        app.send(.init(method: "GET", target: "/notes/7?api_key=\(secrets[4])", headers: bearer))
        app.send(
            .init(target: "/refresh", body: #"{"refresh_token":"\#(secrets[1])"}"#),
            reply: ["refresh_token": .string(secrets[5])])
        app.send(.init(method: "GET", target: "/shared/\(secrets[6])"))
        let (lesson, routes) = (try app.lesson(), try learnt()["routes"])
        let everything = ([lesson.text] + lesson.doubts + lesson.proved).joined()
        #expect((secrets + ["hunter2"]).filter { everything.contains($0) } == [])
        #expect(lesson.variables == ["API_KEY", "PASSWORD", "SHARED_ID", "X_CLIENT"])
        #expect(routes?["session"]?["grants"] == ["access": "${json('access')}"])
        #expect(routes?["notes"]?["body"]?["title"] == "${mark}")
        #expect(routes?["session2"]?["once"] == .bool(true))
        #expect(routes?["notesById"]?["path"] == "/notes/${notesId}")
    }

    @Test mutating func onlyWhatOpensSomethingIsForged() throws {
        let (session, key) = (app.token(), app.token())
        app.send(
            .init(
                target: "/login", body: #"{"who":"a@b.example","word":"hunter","code":4711,"grant_type":"password"}"#),
            reply: ["token": .string(session)])
        app.enrol()
        app.send(.init(target: "/events", body: #"{"writeKey":"\#(key)","from":"a@b.example"}"#))
        app.send(.init(method: "DELETE", target: "/account", headers: [("Authorization", "Bearer \(session)")]))
        let routes = try learnt()["routes"]
        #expect(
            routes?["login"]?["body"] == [
                "who": "${env('WHO')}", "word": "${env('WORD')}", "code": "${number(credential(env('CODE')))}",
                "grant_type": "password",
            ])
        #expect(routes?["events"]?["body"] == ["writeKey": "${env('WRITEKEY')}", "from": "user@example.com"])
        #expect(routes?["account"] == nil)
    }

    @Test mutating func aSessionCookieIsAGrant() throws {
        app.enrol()
        let session = app.token()
        app.send(
            .init(target: "/login"), signing: "/login".bytes, headers: [("Set-Cookie", "sid=\(session); HttpOnly")])
        app.send(.init(method: "GET", target: "/me", headers: [("Cookie", "theme=dark; sid=\(session)")]))
        #expect(try learnt()["routes"]?["me"]?["headers"] == ["Cookie": "sid=${sid}"])
    }

    @Test mutating func aChallengeThatIsFetchedForABodySaysSo() throws {
        app.enrol()
        let (body, challenge) = (#"{"a":1}"#, app.token())
        app.send(
            .init(target: "/challenge", body: #"{"hash":"\#(sha256(body.bytes).hex)"}"#),
            reply: ["challenge": .string(challenge)])
        app.send(.init(target: "/a", body: body), signing: challenge.bytes)
        #expect(try learnt()["operations"]?["requestChallenge"]?["body"] == ["hash": "${hex(sha256(forBody))}"])
    }

    @Test(arguments: ["latin1", "surrogates", "content", "params"]) func aBodyIsReadAsItsToolSavedIt(habit: String)
        throws
    {
        var app = app
        app.enrol()
        let body: Bytes = habit == "params" ? "note=two+words".bytes : [0x89, 0xff, 0x41, 0xc3, 0xa9]
        let type = habit == "params" ? "application/x-www-form-urlencoded" : "application/octet-stream"
        app.send(
            .init(
                target: "/upload",
                headers: [("content-type", type), ("content-length", "\(body.count)"), (":path", "/upload")],
                body: "HERE"), signing: body)
        let saved = [
            "latin1": #""postData":{"text":"\u0089\u00ffA\u00c3\u00a9"}"#,
            "surrogates": #""postData":{"text":"\udc89\udcffA\u00e9"}"#,
            "content": #""_content":{"encoding":"base64","text":"\#(body.base64)"}"#,
            "params": #""postData":{"params":[{"name":"note","value":"two words"}]}"#,
        ]
        let har = "\u{feff}" + app.har.text.substituting(#""postData":{"text":"HERE"}"#, with: saved[habit] ?? "")
        let lesson = Lesson(from: try Capture(har: har.bytes, file: "app.har"), search: Search(seconds: 20))
        #expect(lesson.gaps == [])
        #expect(try document(lesson.text)["assertion"]?["clientData"]?.json == "${body}")
    }

    @Test mutating func aRequestWhoseBodyWasLostIsLeftOut() throws {
        app.enrol()
        post("/a")
        app.send(.init(method: "DELETE", target: "/b", headers: [("Content-Length", "7")]), signing: #"{"a":1}"#.bytes)
        #expect(try learnt()["routes"]?.members?.map(\.key) == ["a"])
    }

    @Test mutating func assertionsWithoutTheirAttestationProveNothing() throws {
        post("/a")
        #expect(try app.lesson().proved == [])
        #expect(try app.lesson().gaps.count == 2)
    }

    @Test mutating func aWrittenProfileIsTestedOnEveryRequest() throws {
        app.enrol()
        post("/a", #"{"b":1,"c":2}"#)
        post("/a", #"{"c":1,"b":2}"#)
        let text = try app.lesson().text
        #expect(try app.comparison(with: text).misfits.isEmpty)
        let wrong = try app.comparison(with: text.substituting("${body}", with: "${sortedJSON(body)}"))
        #expect(wrong.misfits.map(\.route) == ["a"])
        #expect(wrong.misfits.map(\.numbers) == [[4]])
        #expect(try app.comparison(with: text.substituting("X-Assertion", with: "X-Proof")).remarks.count == 1)
    }

    @Test func whatIsNoCaptureIsRefusedByName() {
        func refusal(_ text: String) -> String { complaint { try Capture(har: text.bytes, file: "app.har") } }
        #expect(refusal("[]").contains("no HAR"))
        #expect(refusal(String(repeating: "[", count: 600)).contains("500 deep"))
        #expect(refusal(#"{"log":{"entries":[1,{"request":{}}]}}"#).contains("no App Attest"))
    }
}
