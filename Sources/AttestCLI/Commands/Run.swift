import AttestChecks
import AttestCoding
import AttestRunner
import AttestScenario
import AttestSystem

extension Command {
    static let run = Command(
        name: "run", usage: "URL | --start COMMAND [OPTIONS]", summary: "Run the checks against a live server",
        example: "attestcheck run --start 'node server.js' --leaked-bearer none --report junit:attestcheck.xml",
        options: Option.target + Option.selection + Option.reporting + [
            .require, Option("--slow", "also wait out the windows, and restart a started server"),
            Option("--apple-root-only", "for production: fail if any fake device or unsigned request is accepted"),
            Option("--allow-writes", "with it, also send valid requests that write, and register rooms"),
            Option("--dry-run", "print the requests of the valid flows, or of --only, and send nothing"),
        ],
        dependencies: [
            .only("--wait", with: "--start"), .only("--allow-writes", with: "--apple-root-only"),
            .never((Option.reporting + [.require]).map(\.name), with: "--dry-run"),
        ],
        operands: 0...1
    ) { arguments in
        let reporting = try Reporting(arguments)
        var selected = try arguments.selection.split(Catalogue.checks).selected
        let (options, deployment) = (
            try arguments.runOptions(), try arguments.deployment(url: arguments.operands.first)
        )
        guard !arguments.has("--dry-run") else {
            if !arguments.has("--only") { selected = Area.plainFlows(given: deployment.facts) }
            let report = try Runner(deployment, options: options).rehearse(selected)
            for problem in report.notes + report.checks.filter({ $0.status == .inconclusive }).map(\.description) {
                Console.warn(problem)
            }
            for skipped in report.checks where skipped.status == .skip && arguments.has("--only") {
                Console.warn(skipped.description)
            }
            return report.checks.contains { $0.status == .inconclusive } ? 2 : 0
        }
        Interrupt.watch()
        return reporting.finish(
            try Catalogue.run(arguments.selection, on: deployment, options: options), of: .run, among: Catalogue.checks,
            on: deployment)
    }
}

extension Arguments {
    func runOptions() throws -> RunOptions {
        var options = RunOptions()
        (options.seed, options.jobs) = (try seed(), try int("--jobs", in: 1...256) ?? options.jobs)
        (options.isSlow, options.isAppleRootOnly) = (has("--slow"), has("--apple-root-only"))
        options.progress = { Console.showProgress($0, of: $1) }
        options.alert = Console.warn
        return options
    }
}
