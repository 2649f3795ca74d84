import AttestSystem

/// Tells whether the server is well, and brings it back if it is not. Checks, replays and the fuzzer share it.
package final class Supervisor: Sendable {
    private let testbed: Testbed
    private let resetCommand: String?
    private let notebook: Notebook
    private let restorations = Locked(0)
    private let lapses = Locked(0)

    /// `resetCommand` empties the server's database. The notebook is told what was done.
    package init(_ testbed: Testbed, resetCommand: String? = nil, notebook: Notebook) {
        self.testbed = testbed
        self.resetCommand = resetCommand
        self.notebook = notebook
    }

    /// Whether the server may have been reset, or started again.
    package var hasRestored: Bool { restorations.current > 0 }

    /// Whether a process that lived on had stopped serving, and was started again.
    package var hasLapsed: Bool { lapses.current > 0 }

    /// What the plain flows of these areas get at this moment, as a sentence. Nil if they work. With no area, any
    /// sign of life will do.
    package func symptom(in areas: [Area]) -> String? {
        guard !areas.isEmpty else {
            let deadline = Deadline(in: testbed.config.timeout)
            let isAlive = testbed.deployment.urls.first.flatMap {
                try? testbed.deployment.client.isAttended($0, until: deadline)
            }
            return isAlive == true ? nil : "It takes no connection."
        }
        for area in areas {
            let ending = testbed.probe(area.plainFlow(given: testbed.facts)).ending
            if !ending.isPass { return "A valid request got: \(ending.evidence?.got ?? ending.reason ?? "")." }
        }
        return nil
    }

    /// Returns false if that fails, or is not ours to do.
    @discardableResult
    package func restart() -> Bool {
        guard let server = testbed.deployment.server, !Interrupt.isRequested else { return false }
        restorations.with { $0 += 1 }
        return (try? server.restart()) != nil && (try? testbed.logIn()) != nil
    }

    /// Resets a full server, or starts a dead or hung one again. Returns whether these areas work once more.
    package func restore(_ areas: [Area]) -> Bool {
        guard !Interrupt.isRequested else { return false }
        if testbed.deployment.watch?.hasDied(within: Play.aftermath) == true {
            return restart() && symptom(in: areas) == nil
        }
        if let resetCommand {
            restorations.with { $0 += 1 }
            let process = try? ChildProcess(
                shell: testbed.deployment.target.placing(resetCommand),
                environment: testbed.deployment.server?.settings ?? [:])
            let hasFailed = process?.finish(until: Deadline(in: 120))?.exitCode != 0
            notebook.add(
                "Valid requests stopped being accepted, so --reset was run\(hasFailed ? ", and it failed" : "").")
            if (try? testbed.logIn()) != nil, symptom(in: areas) == nil { return true }
        }
        // Nobody restarts a server that answers 503 in production, so a restart here would only hide that.
        guard let watch = testbed.deployment.watch, !testbed.deployment.pacer.isUnavailable else { return false }
        lapses.with { $0 += 1 }
        // The output differs from one time to the next, and a note for each would bury the rest.
        let output = lapses.current <= 3 ? watch.lastOutput : ""
        notebook.add("The server hung or stopped accepting valid requests, and was started again." + output)
        return restart() && symptom(in: areas) == nil
    }

    /// Plays a scenario that may have ended the process, on a server that has just been started. `play` is told
    /// whether to wait for a death after each step, which takes long, and is done at once only for a likely one.
    ///
    /// Returns the play in which the process ended again. The server is running afterwards.
    package func inquest(isLikely: Bool, _ play: (_ awaitsDeath: Bool) -> Attempt) -> Attempt? {
        let watch = testbed.deployment.watch
        if !isLikely {
            _ = play(false)
            guard watch?.takeDeath(within: Play.aftermath) != nil, restart() else { return nil }
        }
        var attempt = play(true)
        guard attempt.ending.breach == .death else { return nil }
        attempt.quoteOutput(of: testbed.deployment)
        restart()
        return attempt
    }
}
