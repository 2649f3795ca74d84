import AttestChecks
import AttestCoding
import AttestCrypto
import AttestFaults
import AttestFuzz
import AttestMint
import AttestNet
import AttestReference
import AttestRunner
import AttestScenario
import AttestSelfTest
import AttestSystem
import Foundation

let projectRoot = URL(fileURLWithPath: #filePath).deletingLastPathComponent().appendingPathComponent("../..")
    .standardized.path
let variables = ProcessInfo.processInfo.environment
let testKeys = Keys(seed: Seed(1))
let appID = "ABCDE12345.com.example.app"

/// Runs `body` with each of a fixed series of generators.
func forEachSeed(_ count: UInt64 = 200, _ body: (inout Dice) throws -> Void) rethrows {
    for seed in 0..<count {
        var dice = Dice(Seed(seed))
        try body(&dice)
    }
}

func document(_ text: String) throws -> Document { try Document(parsing: text.bytes, file: "test.json5") }

/// The message of the error that `body` throws, or nothing.
func complaint(_ body: () throws -> Any) -> String {
    do {
        _ = try body()
        return ""
    } catch {
        return "\(error)"
    }
}

func run(_ target: Target, only: [String] = [], config: Config = .reference, slow: Bool = false) throws -> RunReport {
    var options = RunOptions()
    options.isSlow = slow
    return try Catalogue.run(
        Selection(only: only), on: Deployment(target, config: config, keys: testKeys), options: options)
}

func reference(_ faults: Fault..., lenient: Bool = false) -> Target {
    var launcher = ReferenceLauncher(faults: Set(faults))
    launcher.isLenient = lenient
    return Target(launcher: launcher)
}

/// A reference server that runs by itself, as one at a URL does.
func standalone(_ faults: Fault..., body: (Target) throws -> Void) throws { try standalone(faults, body: body) }

private func standalone(_ faults: [Fault], body: (Target) throws -> Void) throws {
    let environment = testKeys.settings(Config(), sinkPorts: nil).merging(["PORT": "0"]) { $1 }
    let server = try ReferenceServer(ReferenceSettings(environment: environment, faults: Set(faults)))
    defer { server.stop() }
    try body(Target(pushingNowhereAt: server.port))
}

/// The same behind a proxy that can answer in its place. `answer` is told each request, and its number from 1.
func behindProxy(
    faults: [Fault] = [], answer: @escaping @Sendable (Int, HTTPRequest) -> HTTPResponse?, body: (Target) throws -> Void
) throws {
    try standalone(faults) { target in
        guard let upstream = target.url else { throw InputError("the server has no URL") }
        let (client, total) = (HTTPClient(), Locked(0))
        let proxy = try Listener { connection in
            connection.serveHTTP(bodyLimit: 1 << 20) { request in
                let number = total.with { total in
                    total += 1
                    return total
                }
                return answer(number, request)
                    ?? (try? client.send(
                        request.serialized(), method: request.method, to: upstream, reusing: false,
                        until: Deadline(in: 5)))
            }
        }
        defer { proxy.stop() }
        try body(Target(pushingNowhereAt: proxy.port))
    }
}

/// Passes each request on over a connection of its own, and lets `change` alter the reply.
func relay(to url: ServerURL, change: @escaping @Sendable (inout HTTPResponse) -> Void) throws -> Listener {
    try Listener { connection in
        connection.serveHTTP(bodyLimit: 1 << 20) { request in
            guard
                var reply = try? HTTPClient().send(
                    request.serialized(), method: request.method, to: url, until: Deadline(in: 5))
            else { return nil }
            change(&reply)
            return reply
        }
    }
}

extension Target {
    /// A server on loopback that has no sink, and knows no host of Apple's.
    init(pushingNowhereAt port: Int) {
        self.init(url: ServerURL(loopbackPort: port))
        allowsUnseenPushes = true
    }
}

extension HTTPResponse {
    /// Admits a socket and ends it at once, so that no run waits to hear its room.
    static var briefUpgrade: HTTPResponse {
        var reply = HTTPResponse(101)
        reply.keepsAlive = false
        return reply
    }
}

extension RunReport {
    var wrong: [String] { checks.filter { $0.isFailure || $0.status == .inconclusive }.map(\.description) }
    var statuses: [FindingResult.Status] { findings.map(\.status) }
}

func replay(_ paths: [String], on target: Target) throws -> [CheckResult] {
    let deployment = try Deployment(target, config: .reference, keys: testKeys)
    defer { deployment.close() }
    let bench = Bench(try deployment.open(), notebook: Notebook(hiding: deployment.secrets))
    return try paths.map { bench.replay(try ScenarioFile(Files.document($0)), id: $0) }
}
