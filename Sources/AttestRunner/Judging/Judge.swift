import AttestScenario

/// Says whether what happens in a play is right: by a check's expectations, or by the fuzzer's model. It ends the play
/// by throwing a `Failure` or an `Ending`.
package protocol Judge: AnyObject {
    func handling(of step: Step) -> Handling

    /// Whether it knows beforehand that a step is to be refused, so that the witness can give that an effect to look for.
    func foreseesRefusal(of step: Step) -> Bool

    /// Judges a request, a replay or a whole race. Returns the refusals that must have had no effect.
    func judge(_ exchanges: [Exchange], of step: Step) throws -> [Refusal]

    /// Judges a request that the witness has added. One that is a look has the refusal that it would convict.
    func judge(aside exchanges: [Exchange], of step: Step, blame: Blame?) throws

    /// Plays a socket's step, and judges what is heard.
    func converse(_ step: Step) throws

    /// Is told of a wait, a restart or an answer of APNs.
    func note(_ step: Step)

    func finish() throws
}
