import AttestCoding
import AttestScenario

/// Sends nothing, and takes every reply to be as its step expects. Vectors and `--dry-run` are made with it.
struct Rehearsal: Transport {
    func greet(_ stage: Stage) {}

    func exchange(_ sent: Sent, as step: Step, by player: Player) -> Exchange {
        pretend(sent, isRefused: step.expectation?.verdict == .refused, by: player)
    }

    func race(_ rivals: [Sent], by player: Player) -> [Exchange] {
        rivals.enumerated().map { pretend($1, isRefused: $0 > 0, by: player) }
    }

    private func pretend(_ sent: Sent, isRefused: Bool, by player: Player) -> Exchange {
        let exchange = Exchange(sent, outcome: isRefused ? .refused : .accepted, stage: player.stage)
        let encoding: ByteEncoding = player.profile.keeps(.wire) ? .base64url : .hex
        for name in sent.route.template.capturedNames + (isRefused ? [] : sent.route.template.grantedNames) {
            exchange.captures[name] = encoding.encode(player.cast.seed[name].bytes(32))
        }
        return exchange
    }
}
