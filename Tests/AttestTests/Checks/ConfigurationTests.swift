import AttestCoding
import AttestProfile
import AttestRunner
import AttestSystem
import Testing

@Suite struct Configuration {
    @Test func isReadAsPeopleSaveIt() throws {
        let text =
            "\u{feff}// ours\r\n{\r\n  teamID: 'T', /* inline */\r\n  \"windows\": { maxSkewSeconds: 30, },\r\n}\r\n"
        for bytes in [text.bytes, text.utf16.flatMap { [UInt8($0 & 255), UInt8($0 >> 8)] }] {
            let config = try Config(Document(parsing: bytes, file: "config"))
            #expect(config.teamID == "T" && config.windows.maxSkew == 30)
        }
    }

    @Test func aLimitMayBeAMebibyte() throws {
        let config = try Config(document("{ limits: { bodyBytes: 1048576, messageBytes: 1048576 } }"))
        #expect([config.bodyLimit, config.messageLimit] == [1 << 20, 1 << 20])
    }

    @Test(arguments: [
        ("{ teamId: 'T' }", "test.json5: unknown key 'teamId'. Did you mean 'teamID'?"),
        ("{ windows: { maxSkewSeconds: '5' } }", "test.json5: windows.maxSkewSeconds: expected a whole number"),
        ("{ environment: 'prodution' }", "environment: unknown environment 'prodution'. Did you mean 'production'?"),
        ("{\n teamID: T }", "test.json5: line 2: expected a value; text needs quotes"),
        ("{ version: 2 }", "format version 2"), ("{ rate: 1, rate: 2 }", "'rate' is given twice"),
        ("{ inapplicable: { S66: 'x' } }", "Did you mean 'S6'?"),
    ])
    func aMistakeInAConfigIsPlaced(text: String, message: String) {
        #expect(complaint { try Config(document(text)) }.contains(message))
    }

    @Test(arguments: [
        ("operations: { enroll: {} }", "operations: unknown key 'enroll'. Did you mean 'enrol'?"),
        (
            "assertion: { clientData: '${bse64(body)}' }",
            "assertion.clientData: unknown function 'bse64'. Did you mean 'base64'?"
        ),
        ("assertion: { clientData: '${nounce}' }", "unknown name 'nounce'. Did you mean 'nonce'?"),
        ("routes: { a: { path: '/a', body: '${challenge}' } }", "add the operation 'requestChallenge'"),
        ("assertion: { clientData: '${hmac(body)}' }", "hmac takes 2 argument(s), not 1"),
        ("operations: { register: { body: { a: '${base64(assertion)}' } } }", "cannot be signed whole"),
        ("operations: { enrol: { body: { a: '${attestation}' } } }", "'attestation' is raw bytes: encode it"),
        ("assertion: { headers: { 'X-Key-ID': 'key ${keyID}' } }", "'keyID' is raw bytes: encode it"),
        ("operations: { challenge: { capture: null } }", "must capture 'challenge'"),
        ("assertion: { headers: { 'X-Assertion': null } }", "nothing in it sends the assertion"),
        ("headers: { A: '${env(\"ATTESTCHECK_UNSET\")}' }", "ATTESTCHECK_UNSET, which is not set"),
        ("headers: { A: '${command(deviceID, body)}' }", "a command must be a quoted text"),
        ("headers: { A: '${json(\"a\")}' }", "belongs under 'capture'"),
        ("headers: { A: 'x', A: 'y' }", "headers: 'A' is given twice"),
        ("values: { entries: { more: 1 } }", "'$each' must stand alone"),
        ("setUp: { install: { path: '/', capture: { token: '${reply}' } } }", "register: 'token' is one of this"),
    ])
    func aMistakeInAProfileIsPlaced(text: String, message: String) {
        let found = complaint { try Profile(document("{ extends: 'protocol', \(text) }")) }
        #expect(found.hasPrefix("test.json5: ") && found.contains(message), "\(found)")
    }

    @Test(arguments: [
        ("values: { nounce: 'x' }", "uses its value 'nounce'"),
        ("setUp: { run: { path: '/', capture: { nonce: '${reply}' } } }", "capture 'nonce' takes the place"),
        ("setUp: { run: { path: '/', capture: { roomText: '${reply}' } } }", "value 'roomText' hides the capture"),
    ])
    func whatIsUnusedOrHiddenInAProfileIsNoted(text: String, remark: String) throws {
        let remarks = try Profile(document("{ extends: 'protocol', \(text) }")).remarks
        #expect(remarks.count == 1 && remarks.joined().contains(remark), "\(remarks)")
    }

    @Test(arguments: [
        "'${" + String(repeating: "hex(", count: 30) + "nonce" + String(repeating: ")", count: 30) + "}'", "'${v0}'",
    ])
    func anExpressionThatKeepsDoublingMeetsALimit(_ header: String) throws {
        let values = (0..<28).map { "v\($0): '${v\($0 + 1)}${v\($0 + 1)}'" } + ["v28: 'aaaaaaaa'"]
        let profile =
            "{ extends: 'protocol', headers: { X: \(header) }, values: { \(values.joined(separator: ", ")) } }"
        #expect(complaint { try Profile(document(profile)) }.contains("come to more than 32 MiB"))
    }

    @Test func anInapplicableEntryThatMatchesNothingIsNoted() throws {
        let config = try Config(document("{ inapplicable: { 'reqest/unsigned': 'x', 'request/nonce': 'y' } }"))
        let notes = try run(reference(), only: ["room/connect/stale"], config: config).notes
        #expect(notes.count == 1 && notes[0].hasSuffix("Did you mean request/unsigned?"))
    }

    @Test func anyPathHasAFolder() {
        #expect(["o", "a/b/", "/a", "/", "", "../a"].map(Files.folder) == [".", "a", "/", "/", ".", ".."])
    }

    @Test func aWorkspaceOpensAsItWasMade() throws {
        let folder = try TemporaryFolder()
        defer { folder.remove() }
        var config = Config()
        try config.setAppID(appID)
        _ = try WorkspaceWriter(folder: folder.path).write(startingFrom: config)
        let workspace = try Workspace(configFile: folder.path)
        #expect(workspace.config.appID == appID && workspace.config.profile.keeps(.wire))
        #expect(try workspace.requiredKeys().authority.rootPEM.bytes == Files.read(folder.path + "/root.pem"))
        #expect(try workspace.requiredKeys().json.pretty == Files.read(folder.path + "/keys.json"))
    }
}
