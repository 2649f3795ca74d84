import AttestChecks
import AttestFaults
import AttestReport
import AttestRunner
import AttestScenario
import AttestSelfTest
import AttestSystem

extension Command {
    static let demo = Command(
        name: "demo", usage: "",
        summary: "Run the checks against the reference server, as fixed and as before the audit",
        example: "attestcheck demo", options: [.seed]
    ) { arguments in
        Interrupt.watch()
        let forms: [(title: String, faults: Set<Fault>, expected: FindingResult.Status)] = [
            ("The reference server, as fixed", [], .holds),
            ("The same server, as it was before the audit", Fault.preAudit, .broken),
        ]
        var isAsExpected = true
        for form in forms where !Interrupt.isRequested {
            let deployment = try Deployment(
                Target(launcher: ReferenceLauncher(faults: form.faults)), config: .reference, keys: Keys())
            var options = RunOptions()
            options.seed = try arguments.seed()
            options.progress = { Console.showStatus("\($0) of \($1)") }
            let report = Runner(deployment, options: options).run(Catalogue.checks)
            Console.print(
                form.title + "\n\n" + TextReport(isColoured: Console.isColoured).renderBriefly(report))
            isAsExpected =
                isAsExpected
                && report.findings.allSatisfy {
                    $0.status == ($0.finding.coreRules.isEmpty ? .notChecked : form.expected)
                }
            if !isAsExpected { report.notes.forEach(Console.warn) }
        }
        Console.print(
            """
            Now try your own server, with a HAR capture of one session of your app:
              attestcheck learn app.har --out profile.json5
            """)
        return Interrupt.isRequested ? Interrupt.exitCode : isAsExpected ? 0 : 1
    }
}
