import AttestScenario

/// How a request comes by its reply: from a server, or made up.
protocol Transport: Sendable {
    /// Makes sure that the server answers, before anything is played.
    func greet(_ stage: Stage) throws

    /// `step` is the request's own, or the one that replays it.
    func exchange(_ sent: Sent, as step: Step, by player: Player) throws -> Exchange

    /// Releases requests at one moment.
    func race(_ rivals: [Sent], by player: Player) throws -> [Exchange]
}
