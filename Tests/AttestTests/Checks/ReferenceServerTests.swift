import AttestChecks
import AttestCoding
import AttestRunner
import AttestScenario
import AttestSystem
import Testing

@Suite(.waits) struct ReferenceServerUnderLoad {
    @Test func servesAThousandSocketsThatNeverRead() throws {
        var config = Config.reference
        config.timeout = 60
        let deployment = try Deployment(reference(), config: config, keys: testKeys)
        defer { deployment.close() }
        let player = Player(try deployment.open(), seed: .random())
        let steps =
            [Step(.registerRoom, "host", [.roomID: "{room}"])]
            + (0..<1000).map { Step(.connect, "peer \($0)", [.roomID: "{room}"]) }
        #expect(try steps.count { try player.exchange($0).first?.outcome == .accepted } == 1001)
        for round in 0..<5 {
            let send = Step(.send, "peer 0", [.text: "{message \(round)}{x*8000}"])
            try Speaker(for: player).transmit(send)
            let arrival = player.sockets.next(at: "peer 999", wanted: nil, until: Deadline(in: config.timeout))
            guard case .message(let frame) = arrival else {
                throw InputError("round \(round) did not arrive")
            }
            #expect(frame == Speaker(for: player).message(of: send))
        }
    }
}
