import AttestChecks
import AttestCoding
import AttestNet
import AttestProfile
import AttestRunner
import AttestScenario
import AttestSystem
import Testing

/// Answers each request by a function, and keeps them all.
private final class FakeTransport: Transport {
    let requests = Locked<[HTTPRequest]>([])
    /// For each request, whether it was allowed to go on a connection that had served another.
    let reuses = Locked<[Bool]>([])
    private let answer: @Sendable (HTTPRequest) -> HTTPResponse

    init(answer: @escaping @Sendable (HTTPRequest) -> HTTPResponse) { self.answer = answer }

    func greet(_ deployment: Deployment) -> Int { 0 }

    func send(_ sent: Sent, _ dispatch: Dispatch) -> Response {
        requests.with { $0.append(sent.request.http) }
        reuses.with { $0.append(dispatch.mayReuseConnections) }
        return .reply(answer(sent.request.http))
    }

    func race(_ rivals: [Sent], _ dispatch: Dispatch) -> [Response] { rivals.map { send($0, dispatch) } }
}

private func testbed(on transport: any Transport, config: Config = .reference) throws -> Testbed {
    try Deployment(Target(url: ServerURL(loopbackPort: 1)), config: config, keys: testKeys, standIn: transport).open()
}

@Suite struct Playing {
    private let server = FakeTransport { _ in
        HTTPResponse(200, json: ["challenge": "issued", "access_token": "token-one", "refresh_token": "token-two"])
    }

    private func play(_ steps: [Step], on transport: FakeTransport, config: Config = .reference) throws -> [Exchange] {
        let player = Player(try testbed(on: transport, config: config), seed: .random())
        return try steps.flatMap { try player.exchange($0) }
    }

    @Test func anEnrolmentAnswersTheChallengeThatWasFetchedForIt() throws {
        let exchanges = try play([Step(.enrol, "a")], on: server)
        #expect(server.requests.current.map(\.path) == ["/attest/challenge", "/attest/register"])
        #expect(exchanges.map { $0.sent[.challenge]?.text } == ["issued"])
    }

    @Test func aRefusedChallengeEndsItsStep() throws {
        let closed = FakeTransport { _ in HTTPResponse(403) }
        #expect(try play([Step(.enrol, "a")], on: closed).map(\.sent.step.action) == [.challenge])
    }

    @Test func eachInstallCountsForItself() throws {
        let exchanges = try play(["a", "a", "b", "a"].map { Step(.request, $0) }, on: server)
        #expect(exchanges.map(\.sent.counter) == [1, 2, 1, 3])
    }

    @Test func aReplaySendsTheSameBytes() throws {
        var first = Step(.request, "a")
        first.label = "first"
        let exchanges = try play([first, Step(.replay, "", [.step: "first"]), Step(.request, "a")], on: server)
        #expect(server.reuses.current == [true, false, true])
        let bytes = exchanges.map(\.sent.request.bytes)
        #expect(bytes[0] == bytes[1] && bytes[0] != bytes[2])
    }

    @Test func aGrantGoesWithTheRequestsThatNeedIt() throws {
        let steps = [Step(.route("session"), "a"), Step(.route("account"), "a")]
        _ = try play(steps, on: server, config: ReferenceSetting.sessions.config())
        #expect(server.requests.current.map { $0.headers["Authorization"] } == [nil, "Bearer token-one"])
    }

    @Test func noExpectationReachesTheRequest() throws {
        #expect(try play([Step(.request, "a").expecting(.refused)], on: server).map(\.sent.step.expectation) == [nil])
    }
}

@Suite struct Reading {
    private let rehearsal: Testbed

    init() throws { rehearsal = try testbed(on: Rehearsal()) }

    private func observation(of step: Step, _ response: Response) throws -> Observation {
        let sent = try #require(Player(rehearsal, seed: .random()).exchange(step).first).sent
        return Observation(sent, response, Handling())
    }

    @Test(arguments: [
        (200, Outcome.accepted), (204, .accepted), (302, .unclear), (401, .refused), (429, .throttled), (502, .crashed),
        (503, .throttled),
    ])
    func aStatus(status: Int, outcome: Outcome) throws {
        let seen = try observation(of: Step(.request, "a"), .reply(HTTPResponse(status)))
        #expect(seen.read(given: rehearsal.facts).outcome == outcome)
    }

    @Test(arguments: [([Change](), Outcome.crashed), ([.padded("{past-body-limit}")], .refused)])
    func aClosedConnectionRefusesOnlyWhatIsPastALimit(changes: [Change], outcome: Outcome) throws {
        let seen = try observation(of: Step(.request, "a").applying(changes), .failure(.closed))
        #expect(seen.read(given: rehearsal.facts).outcome == outcome)
    }

    @Test(arguments: [(404, Outcome.accepted), (200, .refused)])
    func aDetourIsServedOnlyIfItsDecoyIsNot(decoy: Int, outcome: Outcome) throws {
        var seen = try observation(
            of: Step(.request, "a").applying([.detour(.absoluteForm)]), .reply(HTTPResponse(200)))
        seen.decoyReply = HTTPResponse(decoy)
        #expect(seen.read(given: rehearsal.facts).outcome == outcome)
    }

    @Test(arguments: [
        (Presence.hears, Int?.some(1008), Outcome.accepted), (.absent, 1008, .refused), (.readsHistory, 1008, .refused),
        (.absent, nil, .accepted),
    ])
    func anUpgradeIsSettledByItsSocket(presence: Presence, closeCode: Int?, outcome: Outcome) throws {
        var seen = try observation(of: Step(.connect, "a", [.roomID: "{r}"]), .reply(HTTPResponse(101)))
        seen.presence = presence
        seen.closeCode = closeCode
        #expect(seen.read(given: rehearsal.facts).outcome == outcome)
    }
}
