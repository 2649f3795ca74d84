import AttestSystem

/// Tells whether the server is well, and brings it back if it is not. Checks, replays and the fuzzer share it.
package final class Supervisor: Sendable {
    private let testbed: Testbed
    private let resetCommand: String?
    private let notebook: Notebook
    private let restorations = Locked(0)

    /// `resetCommand` empties the server's database. The notebook is told what was done.
    package init(_ testbed: Testbed, resetCommand: String? = nil, notebook: Notebook) {
        self.testbed = testbed
        self.resetCommand = resetCommand
        self.notebook = notebook
    }

    /// Whether the server may have been reset, or started again.
    package var hasRestored: Bool { restorations.current > 0 }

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

    /// Starts a server again that trouble with APNs may have left silent. Returns false if that is not ours to do.
    @discardableResult
    package func mendDelivery() -> Bool {
        guard let server = testbed.deployment.server, !Interrupt.isRequested else { return false }
        restorations.with { $0 += 1 }
        return (try? server.restart()) != nil && (try? testbed.logIn()) != nil
    }

    /// Resets a full server, or starts a dead one again. Returns whether these areas work once more.
    package func restore(_ areas: [Area]) -> Bool {
        guard !Interrupt.isRequested else { return false }
        restorations.with { $0 += 1 }
        var isWell: Bool { (try? testbed.logIn()) != nil && symptom(in: areas) == nil }
        if let resetCommand {
            let process = try? ChildProcess(
                shell: resetCommand, environment: testbed.deployment.server?.settings ?? [:])
            let hasFailed = process?.finish(until: Deadline(in: 120))?.exitCode != 0
            notebook.add(
                "Valid requests stopped being accepted, so --reset was run\(hasFailed ? ", and it failed" : "").")
            if isWell { return true }
        }
        guard let server = testbed.deployment.server else { return false }
        // The output differs from one time to the next, and a note for each would bury the rest.
        let output = restorations.current <= 3 ? server.lastOutput : ""
        notebook.add("The server died, hung or stopped accepting valid requests, and was started again." + output)
        return (try? server.restart()) != nil && isWell
    }
}
