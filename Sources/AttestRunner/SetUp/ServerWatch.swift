import AttestCoding
import AttestSystem

/// Follows the process of a started server: what it prints, and whether it ends by itself.
package final class ServerWatch: Sendable {
    package struct Death: Sendable {
        /// Such as "exited with 1".
        let ending: String
        /// What it printed after the last request that it answered.
        let lastWords: String?
    }

    private struct State {
        var server: (any RunningServer)?
        /// False until it is up, once its death has been noted, and when it is to be ended.
        var isMeantToLive = false
        var printedAtLastAnswer = 0
        var death: Death?
    }

    private let state = Locked(State())
    private let isListening: @Sendable () -> Bool

    /// A start command may exit and leave its server running, so `isListening` has the last word.
    init(isListening: @escaping @Sendable () -> Bool) { self.isListening = isListening }

    private var process: ChildProcess? { state.with(\.server)?.process }

    func follow(_ server: any RunningServer) { state.with { $0 = State(server: server, death: $0.death) } }

    func expectLife() { state.with { $0.isMeantToLive = true } }

    /// Is called before the server is killed.
    func expectEnd() {
        _ = hasDied()
        state.with { $0.isMeantToLive = false }
    }

    // MARK: Output

    /// How much it has printed, which marks a moment in its output.
    var printed: Int { process?.printed ?? 0 }

    func noteAnswer(toRequestAt mark: Int) { state.with { $0.printedAtLastAnswer = max($0.printedAtLastAnswer, mark) } }

    /// A server may log an error only after its reply. One that has never printed is not waited for.
    func awaitOutput(after mark: Int) {
        let deadline = Deadline(in: mark == 0 ? 0.01 : 0.05)
        repeat { Deadline(in: 0.005).sleep() } while printed == mark && !deadline.hasPassed
    }

    /// Nil if it has printed nothing since.
    func excerpt(after mark: Int) -> String? { process?.log(after: mark).excerpt }

    /// The end of what the server printed, to add to a message.
    package var lastOutput: String {
        guard let output = process?.log, !output.isEmpty else { return "" }
        return " Its last output:\n"
            + output.inertLines.split(separator: "\n").suffix(15).map { "    " + $0 }.joined(separator: "\n")
    }

    // MARK: Death

    /// Whether there is a death that has not been taken yet, even if the server has been started again since.
    package func hasDied(within seconds: Double = 0) -> Bool {
        let before = state.current
        // A second signal kills the server.
        guard before.death == nil, before.isMeantToLive, !Interrupt.isHurried else { return before.death != nil }
        if seconds > 0 { before.server?.process?.awaitEnd(until: Deadline(in: seconds)) }
        guard let ending = before.server?.ending else { return false }
        let lastWords = isListening() ? nil : Death(ending: ending, lastWords: lastWords())
        return state.with { state in
            if state.isMeantToLive { state.death = lastWords }
            state.isMeantToLive = false
            return state.death != nil
        }
    }

    private func lastWords() -> String? {
        process?.awaitEnd(until: Deadline(in: 0.2))
        return excerpt(after: state.with(\.printedAtLastAnswer))
    }

    package func takeDeath(within seconds: Double = 0) -> Death? {
        hasDied(within: seconds) ? state.with { $0.death.take() } : nil
    }
}
