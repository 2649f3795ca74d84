import AttestCauses
import AttestChecks
import AttestCoding
import AttestFuzz
import AttestReport
import AttestRunner
import AttestSystem

private let optionsOfFuzzing =
    ["--report", "--write-baseline", "--time", "--cases", "--max-requests", "--out", "--shard"]

extension Command {
    static let fuzz = Command(
        name: "fuzz", usage: "URL | --start COMMAND [OPTIONS]",
        summary: "Play signed, mutated scenarios, and judge them by a model of the protocol",
        example: "attestcheck fuzz --start 'node server.js' --time 600 --corpus corpus --out failures",
        options: Option.target + Option.reporting + [
            Option("--time SECONDS", "stop after this long (default: 60, unless another limit is given)"),
            Option("--cases N", "stop after this many scenarios"),
            Option("--max-requests N", "start no scenario after this many requests"),
            Option("--corpus DIR", "start from these scenarios, and add new ones"),
            Option("--out DIR", "where reproducers go (default: fuzz-out)"),
            Option("--shard I/N", "be the I-th of N parallel jobs, from 1"),
            Option("--fail-fast", "stop at the first failure"),
            Option("--no-shrink", "save failures as they were found"),
            Option("--no-races", "run no steps concurrently"),
            Option("--reset COMMAND", "run this when valid requests stop being accepted, to empty the database"),
            Option("--prune", "do not fuzz: remove all but the smallest useful part from the corpus"),
            Option("--allow-remote", "fuzz a server that is not on loopback"),
        ],
        dependencies: [
            .only("--wait", with: "--start"), .never(["--fail-fast"], with: "--write-baseline"),
            .never(optionsOfFuzzing, with: "--prune"),
        ], operands: 0...1
    ) { arguments in
        let reporting = try Reporting(arguments)
        var options = try arguments.fuzzOptions()
        options.baseline = reporting.baseline ?? Baseline()
        let deployment = try arguments.deployment(url: arguments.operands.first)
        if let remote = deployment.urls.first(where: { !$0.isLoopback }),
            !arguments.has("--allow-remote")
        {
            throw InputError(
                "\(remote) is not on loopback. Fuzzing fills a database and may crash a server: if it is yours to test, add --allow-remote"
            )
        }
        Interrupt.watch()
        deployment.pacer.tell(Console.warn)
        if arguments.has("--prune") { return try arguments.prune(with: Fuzzer(deployment, options: options)) }
        var report = try Fuzzer(deployment, options: options).run()
        report.notes += arguments.remarks

        if arguments.has("--write-baseline"), report.lostControls {
            report.notes.append(Reporting.baselineNotWritten)
        } else if arguments.has("--write-baseline") {
            report.lostOutput = reporting.updateBaseline(report.record) == nil
            for index in report.failures.indices where !report.lostOutput { report.failures[index].isKnown = true }
        }
        let again: (String) -> String = { file in
            arguments.printedCommand(
                ["replay", file] + arguments.operands, options: Option.target.map(\.name), on: deployment)
        }
        func asRun(_ report: FuzzReport) -> RunReport {
            var run = report.asRun(again: again)
            run.profile = deployment.config.profile
            run.isVerbose = arguments.has("--verbose")
            return run
        }
        reporting.write(&report, markingLoss: \.lostOutput) { report, format in
            let run = asRun(report)
            guard format == .json else { return format.render(run) }
            return report.json.adding([
                "causes": .array(run.causes.map(\.json)), "weaknesses": .array(run.weaknesses.map(\.json)),
            ]).pretty
        } terminal: {
            TextReport(isColoured: Console.isColoured).renderCauses(asRun($0))
        }
        // For a fuzzer, Ctrl-C is an ordinary way to stop.
        return report.exitCode
    }
}

extension Arguments {
    /// Returns the exit code.
    fileprivate func prune(with fuzzer: Fuzzer) throws -> Int32 {
        guard let corpus = self["--corpus"] else { throw usageError("--prune needs --corpus") }
        let result = try fuzzer.prune(corpus)
        result.notes.forEach(Console.warn)
        for failure in result.failures {
            let evidence = failure.evidence
            Console.print(
                "\(failure.signature): \(evidence.sent) got \(evidence.got), and not \(evidence.expected)".inert)
        }
        let hasFailed = result.failures.contains { $0.rule.level == .must || has("--strict") }
        guard let kept = result.kept else {
            Console.warn("the pruning was cut short, so nothing was removed from \(corpus)")
            return Interrupt.isRequested ? Interrupt.exitCode : hasFailed ? 1 : 3
        }
        Console.print("kept \(kept) of \(result.stored) scenarios in \(corpus)")
        return hasFailed ? 1 : 0
    }

    fileprivate func fuzzOptions() throws -> FuzzOptions {
        var options = FuzzOptions()
        (options.seed, options.jobs) = (try seed(), try int("--jobs", in: 1...256) ?? options.jobs)
        (options.cases, options.maximumRequests) = (
            try int("--cases", in: 1...1 << 40), try int("--max-requests", in: 1...1 << 40)
        )
        options.seconds = try positive("--time") ?? (options.cases == nil && options.maximumRequests == nil ? 60 : nil)
        (options.corpusFolder, options.outFolder, options.resetCommand) = (
            self["--corpus"], self["--out"] ?? options.outFolder, self["--reset"]
        )
        options.dictionary = Catalogue.checks
        options.isStrict = has("--strict")
        // A baseline with the first failure alone would not pass the next run.
        options.failsFast = has("--fail-fast") && !has("--write-baseline")
        options.shrinks = !has("--no-shrink")
        options.allowsRaces = !has("--no-races")
        if let text = self["--shard"] {
            guard let index = Int(text.cut(at: "/").head), let count = Int(text.cut(at: "/").tail ?? ""), index >= 1,
                index <= count
            else {
                throw InputError("--shard needs I/N, with I from 1 to N, not '\(text)'")
            }
            options.shard = (index, count)
        }
        for folder in [self["--out"], options.corpusFolder].compactMap({ $0 }) {
            try Files.requireWritableFolder(folder)
        }
        options.progress = { report in Console.showStatus(report.statusLine) }
        return options
    }
}
