import AttestCoding
import AttestNet
import AttestSystem
import Foundation
import Testing

/// One run of each command, from the binary that is built with the tests. Tests/Interop goes deeper.
@Suite(.waits) struct Commands {
    private static let binary: String = {
        let tests = Bundle.allBundles.first { $0.bundlePath.hasSuffix(".xctest") }?.bundleURL
            .deletingLastPathComponent()
        return (tests ?? Bundle.main.bundleURL).appendingPathComponent("attestcheck").path
    }()

    private let folder: TemporaryFolder

    init() throws { folder = try TemporaryFolder() }

    /// In the script, `$AC` is the binary and `$ROOT` the project.
    private func start(_ script: String, _ more: [String: String] = [:]) throws -> ChildProcess {
        let variables = more.merging(["AC": Self.binary, "ROOT": projectRoot]) { $1 }
        return try ChildProcess(shell: "cd \(folder.path.shellQuoted) && \(script)", environment: variables)
    }

    @Test(arguments: [
        ("$AC demo", 0, "A caller without the game's secret is served"),
        ("$AC run --start \"$AC serve --fault counter-unchecked\" --only S4", 1, "The counter is not enforced"),
        ("$AC fuzz --start \"$AC serve\" --cases 20 --seed 1", 0, "20 scenarios"),
        (
            "$AC replay $ROOT/Corpus/regressions/cannot-return-to-sandbox.json"
                + " --start \"$AC serve --fault cannot-return-to-sandbox\"", 1, "wrong APNs environment"
        ),
        ("$AC selftest --fault legacy-bearer", 0, "request/bearer"),
        ("$AC harness -- $AC verify --lines", 0, "passed"),
        ("$AC pinning -- true {url} {ca}", 3, "tls/"),
        ("$AC vectors --out made && diff -r made $ROOT/Vectors && echo alike", 0, "alike"),
        ("$AC init && $AC mint attestation --challenge c > a && $AC inspect a", 0, "apple-appattest"),
        (
            "$AC init && $AC mint attestation --challenge c > a && $AC verify a --challenge other", 1,
            "nonce"
        ),
        ("$AC list | grep chain", 0, "attestation/chain/other-root"),
        ("$AC explain S4", 0, "counter"),
    ])
    func endsAsItShould(script: String, code: Int32, words: String) throws {
        let process = try start(script)
        #expect(process.finish(until: Deadline(in: 120))?.exitCode == code, "\(process.log)")
        #expect(process.log.contains(words), "\(process.log)")
    }

    @Test(arguments: [
        ("$AC serve --port $PORT", "/attest/challenge?deviceID=d", 200),
        ("$AC simulator --port $PORT", "/generateKey", 400),
        ("$AC sink --sink-listen 127.0.0.1:$PORT", "/sink/requests", 200),
    ])
    func answersUntilItIsEnded(script: String, path: String, status: Int) throws {
        let port = try SparePort().number
        let process = try start("$AC init && " + script, ["PORT": String(port)])
        defer { process.end(gracefully: true) }
        let deadline = Deadline(in: 30)
        var reply: HTTPResponse?
        while reply == nil, !deadline.hasPassed {
            Deadline(in: 0.05).sleep()
            reply = try? HTTPClient().get(path, at: ServerURL(loopbackPort: port), until: deadline)
        }
        #expect(reply?.status == status, "\(process.log)")
    }
}
