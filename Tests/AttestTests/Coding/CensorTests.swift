import AttestCoding
import Testing

@Suite struct Censoring {
    private let censor = Censor(Secrets())

    /// In each pair, `*` stands for the placeholder.
    @Test(arguments: [
        (#"{"password": "a b \" c", "n": 1}"#, #"{"password": "*", "n": 1}"#),
        (#"{"in":"{\"apiKey\":\"a \\\" b\",\"n\":1}"}"#, #"{"in":"{\"apiKey\":\"*\",\"n\":1}"}"#),
        (#"{"tokens":["a]", {"b":1}],"n":1}"#, #"{"tokens":*,"n":1}"#), (#"{"otp":1234}"#, #"{"otp":*}"#),
        ("{\"secret\":\n  \"cut sho", "{\"secret\":\n  \"*"),
        ("a=1&client_secret=x%20y&b=2", "a=1&client_secret=*&b=2"),
        ("/go?next=%2Fcb%3Ftoken%3Dabc&b=2", "/go?next=%2Fcb%3Ftoken%3D*&b=2"),
        ("{ dbPassword: 'a b', port: 1 }", "{ dbPassword: '*', port: 1 }"), ("['pass' => 'a']", "['pass' => '*']"),
        ("Cookie: a=1; b=2\nAccept: all", "Cookie: *\nAccept: all"), ("x-api-key: Token abc ok", "x-api-key: * ok"),
        ("API_KEY=$(cat key file) node app.js", "API_KEY=* node app.js"),
        ("API_KEY=abc node app.js", "API_KEY=* node app.js"), ("got Bearer abc1 twice", "got Bearer * twice"),
        ("postgres://app:p@ss@db:5432/x", "postgres://app:*@db:5432/x"), ("redis://:a/b@cache/0", "redis://:*@cache/0"),
        (#"amqp:\/\/u:p@q"#, #"amqp:\/\/u:*@q"#), ("https://abc@errors.example/1", "https://*@errors.example/1"),
    ])
    func whatStandsInASecretsPlaceIsHidden(text: String, shown: String) {
        #expect(censor.hiding(in: text) == shown.replacing("*", with: Secrets.placeholder))
        #expect(censor.hiding(in: censor.hiding(in: text)) == censor.hiding(in: text))
    }

    @Test func soIsTheValueOfAnOptionInACommand() {
        let command = "app --token abc --password 'a b' --api-key $KEY --no-auth --port 1"
        let shown = "app --token <hidden> --password '<hidden>' --api-key $KEY --no-auth --port 1"
        #expect(censor.hidingInCommand(command) == shown)
    }

    @Test(arguments: [
        "invalid token: expired", #"{"keyId":"a","publicKey":"b","token_type":"c","monkey":"d","token":null}"#,
        "KEY=$OTHER_KEY KEY_FILE=key.p8 TOKEN= node", "http://127.0.0.1:8787/users/a@b", "http://[::1]/a@b",
        "a Bearer token is missing",
    ])
    func whatOnlySpeaksOfSecretsIsShown(text: String) { #expect(censor.hiding(in: text) == text) }

    @Test func secretsThatOverlapLeaveNoPartOfEither() {
        #expect(Censor(Secrets(["open sesame".bytes])).hiding(in: "token=open sesame!") == "token=<hidden>!")
    }

    @Test func aSecretAtTheEndOfAnExcerptIsHiddenWhole() {
        for padding in 8150...8200 {
            let text = String(repeating: " ", count: padding) + "open sesame " + String(repeating: ".", count: 20000)
            #expect(!Censor(Secrets(["open sesame".bytes])).excerpt(of: text.bytes).contains("o"))
        }
    }

    @Test(arguments: [
        "::error::x", " \u{a0}::add-mask::x", "a ##[error]x", "##vso[task.complete]", "a\n  ::stop-commands::x",
    ])
    func noLineReadsAsAWorkflowCommand(text: String) {
        for line in text.inertLines.split(separator: "\n") {
            #expect(!line.trimmed.hasPrefix("::") && !line.contains("##[") && !line.contains("##vso["))
        }
    }

    @Test func aLineOfJSONKeepsItsValueAndCannotActOnATerminal() throws {
        let value: JSON = ["text": "\u{9b}31m \u{7f} \u{202e} \u{e0001} ##[error] é"]
        #expect(try JSON(parsing: value.inertLine) == value)
        #expect(value.inertLine.text.inert == value.inertLine.text)
    }
}
