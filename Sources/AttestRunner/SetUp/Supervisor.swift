import AttestSystem

/// Tells whether the server is well, and brings it back if it is not. Checks, replays and the fuzzer share it.
package final class Supervisor: Sendable {
    private let stage: Stage
    private let seed: UInt64
    private let resetCommand: String?
    private let note: @Sendable (String) -> Void
    private let restorations = Locked(0)

    /// `resetCommand` empties the server's database. `note` is told what was done.
    package init(_ stage: Stage, seed: UInt64, resetCommand: String? = nil, note: @escaping @Sendable (String) -> Void)
    {
        self.stage = stage
        self.seed = seed
        self.resetCommand = resetCommand
        self.note = note
    }

    /// Whether the server may have been reset, or started again.
    package var hasRestored: Bool { restorations.current > 0 }

    /// What the plain flows of these areas get at this moment, as a sentence. Nil if they work. With no area, any
    /// sign of life will do.
    package func symptom(in areas: [Area]) -> String? {
        guard !areas.isEmpty else {
            let deadline = Deadline(in: stage.config.timeout)
            let isAlive = (stage.url ?? stage.roomURL).flatMap { try? stage.client.isAttended($0, until: deadline) }
            return isAlive == true ? nil : "It takes no connection."
        }
        for area in areas {
            let ending = Preflight.attempt(area.probe(on: stage), on: stage, seed: seed).ending
            if !ending.isPass { return "A valid request got: \(ending.evidence?.got ?? ending.reason ?? "")." }
        }
        return nil
    }

    /// Starts a server again that trouble with APNs may have left silent. Returns false if that is not ours to do.
    @discardableResult
    package func mendDelivery() -> Bool {
        guard let server = stage.server, !Interrupt.isRequested else { return false }
        restorations.with { $0 += 1 }
        return (try? server.restart()) != nil && (try? stage.runSetUp()) != nil
    }

    /// Resets a full server, or starts a dead one again. Returns whether these areas work once more.
    package func restore(_ areas: [Area]) -> Bool {
        guard !Interrupt.isRequested else { return false }
        restorations.with { $0 += 1 }
        var isWell: Bool { (try? stage.runSetUp()) != nil && symptom(in: areas) == nil }
        if let resetCommand {
            let process = try? ChildProcess(shell: resetCommand, environment: stage.server?.settings ?? [:])
            let hasFailed = process?.finish(until: Deadline(in: 120))?.exitCode != 0
            note("Valid requests stopped being accepted, so --reset was run\(hasFailed ? ", and it failed" : "").")
            if isWell { return true }
        }
        guard let server = stage.server else { return false }
        // The output differs from one time to the next, and a note for each would bury the rest.
        let output = restorations.current <= 3 ? server.lastOutput : ""
        note("The server died, hung or stopped accepting valid requests, and was started again." + output)
        return (try? server.restart()) != nil && isWell
    }
}
