import AttestRules
import AttestScenario

extension Check {
    /// What fails if the started process ends, and no one check ends it again.
    package static let survival = Check(
        id: "server/stays-up", rule: .g1, sentence: "The server's process lasts to the end of the run.", steps: [])
}

extension Failure {
    private static let expectedLife = "a server that stays up"

    /// A death that no one request is known to cause.
    package init(_ death: ServerWatch.Death, hiding secrets: SecretKeeper) {
        let evidence = CheckResult.Evidence(
            sent: "the run's requests, of which none ended it again alone", expected: Self.expectedLife,
            got: "the process \(death.ending)")
        self.init(.g1, .death, Step(.request), cause: "death", evidence: evidence)
        output = death.lastWords.map(secrets.hiding)
    }

    /// A death that followed this step. `last` is the last request before it.
    init(_ death: ServerWatch.Death, after step: Step, _ last: Exchange?) {
        let ended = "the process \(death.ending)"
        // A step that met the death may have got no further than its set-up.
        let isOwn = step.action == .replay || [step].flattened.contains { $0.action == last?.sent.step.action }
        let own = isOwn ? last : nil
        let evidence =
            own.map { $0.evidence(of: step, expected: Self.expectedLife, got: "\($0.answer), and then \(ended)") }
            ?? CheckResult.Evidence(sent: step.words, expected: Self.expectedLife, got: ended)
        self.init(.g1, .death, own?.sent.step ?? step, evidence: evidence)
        lostContact = true
        printedBefore = last?.printedBefore ?? 0
    }
}
