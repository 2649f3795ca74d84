import AttestChecks
import AttestCoding
import AttestReport
import AttestRules
import AttestRunner
import AttestScenario
import AttestSystem

extension Option {
    static let selection = [
        Option("--only GLOB", "run only these checks; a rule (R6) or a finding (F4) works too", isRepeatable: true),
        Option("--skip GLOB", "leave these checks out", isRepeatable: true),
    ]

    static let reporting = [
        Option("--strict", "let should rules fail the run too"),
        Option(
            "--report FORMAT:PATH", "also write text, json, junit, markdown or html; - is standard output",
            isRepeatable: true),
        Option("--baseline FILE", "failures that are known, and do not fail the run"),
        Option("--write-baseline FILE", "record this run's failures as known"),
    ]

    static let require = Option("--require F1,F3", "exit with 3 unless these findings hold", isRepeatable: true)
}

extension Arguments {
    var selection: Selection { Selection(only: all("--only"), skip: all("--skip")) }

    /// Checks outputs before any work is done. None may be a file that another word of the command names, but for the
    /// options in `own`. An input that is named elsewhere is never empty or a report, and so is safe already.
    func requireUnshared(_ outputs: [OutputFile], besides own: [String]) throws {
        let values = options.filter { !own.contains($0.name) }.compactMap(\.value)
        let named = operands + trailing + values + values.compactMap { $0.cut(at: "=").tail }
        for (index, output) in outputs.enumerated() {
            let isInput = named.contains { Files.exists($0) && output.isSame(as: $0) }
            let others =
                outputs[..<index].map(\.path) + (own.contains("--write-baseline") ? [] : all("--write-baseline"))
            guard !isInput, !others.contains(where: output.isSame) else {
                throw InputError(
                    "\(output.path) is named twice in this command, and writing it would replace the other")
            }
            try output.check()
        }
    }

    /// A command to print, with these of the options. A secret is left for the user to fill in.
    func printedCommand(_ start: [String], options names: [String], _ end: [String] = [], on deployment: Deployment?)
        -> String
    {
        let kept = options.filter { names.contains($0.name) && !["--seed", "--verbose", "--jobs"].contains($0.name) }
        let words = kept.flatMap { name, value in
            let isSecret = Option.secretNames.contains(name) && value != "none"
            return [name, isSecret ? Secrets.placeholder : value].compactMap { $0 }
        }
        let shown = (start + words).map { deployment?.secrets.censor.hidingInCommand($0) ?? $0 }
        return (["attestcheck"] + shown + end).map(\.shellQuoted).joined(separator: " ")
    }
}

/// Where a command's results go. Everything that can be wrong with that is found before the run.
struct Reporting {
    static let baselineNotWritten = "The baseline was not written, because this run did not get through its work."

    private let arguments: Arguments
    private let files: [(format: ReportFormat, file: OutputFile)]
    /// The formats that go to standard output.
    private let piped: [ReportFormat]
    private let baselineFile: OutputFile?
    private let required: [Finding]
    let baseline: Baseline?

    init(_ arguments: Arguments) throws {
        self.arguments = arguments
        guard arguments["--write-baseline"] != "-" else {
            throw InputError("--write-baseline needs a file, which it updates")
        }
        let reports: [(format: ReportFormat, path: String)] = try arguments.all("--report").map { text in
            guard case (let name, let path?) = text.cut(at: ":"), !path.isEmpty else {
                throw InputError("--report needs FORMAT:PATH, such as json:report.json, not '\(text)'")
            }
            return (try ReportFormat("report format", named: name == "md" ? "markdown" : name), path)
        }
        files = reports.filter { $0.path != "-" }.map { ($0.format, ReportFormat.file(at: $0.path)) }
        piped = reports.filter { $0.path == "-" }.map(\.format)
        baselineFile = arguments["--write-baseline"].map {
            Baseline.file(at: $0, isKnown: BaselineComparison.namesAnyCheck)
        }
        try arguments.requireUnshared(files.map(\.file), besides: ["--report"])
        try arguments.requireUnshared([baselineFile].compactMap { $0 }, besides: ["--baseline", "--write-baseline"])
        guard !arguments.all("--require").contains(where: { $0.allSatisfy { $0 == "," || $0.isWhitespace } }) else {
            throw InputError("--require is empty. Is the variable that should hold it set?")
        }
        required = try arguments.list("--require").map { name in
            guard let finding = Finding(id: name) else {
                throw InputError.unknown("finding", name, among: Finding.allCases.map(\.id))
            }
            return finding
        }
        baseline = try arguments["--baseline"].map(Baseline.init(path:))
        _ = try baselineFile.map(Self.stored)
    }

    private static func stored(in file: OutputFile) throws -> Baseline {
        try file.check()
        return Files.exists(file.path) ? try Baseline(path: file.path) : Baseline()
    }

    /// Applies the baseline, writes the reports, and returns the exit code.
    func finish(_ played: RunReport, of command: Baseline.Command, among all: [Check], on deployment: Deployment? = nil)
        -> Int32
    {
        var report = played
        (report.isStrict, report.required) = (arguments.has("--strict"), required)
        for index in report.checks.indices where report.checks[index].evidence != nil {
            report.checks[index].again = again(report.checks[index].id, all, seed: report.seed, on: deployment)
        }
        report.isVerbose = arguments.has("--verbose")
        report.wasInterrupted = Interrupt.isRequested
        report.notes += arguments.remarks
        let comparison = BaselineComparison(command, among: all)
        var baseline = baseline
        if arguments.has("--write-baseline"),
            report.wasUnreachable || report.wasCutShort || report.stoppedPublishing || report.wasInterrupted
        {
            report.notes.append(Self.baselineNotWritten)
        } else if arguments.has("--write-baseline") {
            let written = updateBaseline { comparison.record(report, in: &$0) }
            report.lostOutput = written == nil
            baseline = written ?? baseline
        }
        if let baseline { comparison.apply(baseline, to: &report) }
        if report.wasInterrupted {
            report.notes.append("Interrupted: the checks that had not finished are inconclusive.")
        }
        let terminal = TextReport(isColoured: Console.isColoured)
        write(&report, markingLoss: \.lostOutput, as: { $1.render($0) }, terminal: terminal.render)
        return report.exitCode
    }

    /// Changes the file of `--write-baseline`. Returns nil, after a warning, if that fails.
    func updateBaseline(_ change: (inout Baseline) -> Void) -> Baseline? {
        guard let file = baselineFile else { return nil }
        do {
            // Another command may be writing its own entries to the same file.
            return try Files.locking(Files.folder(of: file.path)) {
                var baseline = try Self.stored(in: file)
                change(&baseline)
                try file.write(baseline.text.bytes)
                return baseline
            }
        } catch {
            Console.warn("\(error)")
            return nil
        }
    }

    /// Writes every report that it can. Losing one changes the exit code, so the others are then written again.
    func write<Report>(
        _ report: inout Report, markingLoss isLost: WritableKeyPath<Report, Bool>,
        as render: (Report, ReportFormat) -> Bytes, terminal: (Report) -> String
    ) {
        var failures: [String: any Error] = [:]
        func writeFiles(_ report: Report) {
            for (format, file) in files where failures[file.path] == nil {
                do { try file.write(render(report, format)) } catch { failures[file.path] = error }
            }
        }
        writeFiles(report)
        if !failures.isEmpty { report[keyPath: isLost] = true }
        Console.write(piped.isEmpty ? terminal(report).bytes : piped.flatMap { render(report, $0) })
        if !failures.isEmpty || Console.outputFailure != nil {
            report[keyPath: isLost] = true
            writeFiles(report)
        }
        for failure in failures.values { Console.warn("\(failure)") }
    }

    /// The command that runs one check again.
    private func again(_ id: String, _ all: [Check], seed: UInt64, on deployment: Deployment?) -> String {
        let check = all.first { $0.id == id }
        let needs = check?.needs ?? []
        let triesLeakedKey = needs.contains(.leakedKey) || needs.contains(.anyLeakedKey) || check?.defect == .defaultKey
        // What the whole run has shown takes the whole run to show again.
        let selection = check == nil ? [] : ["--only", id]
        let dropped =
            (check == nil ? [] : ["--only", "--skip"]) + ["--report", "--baseline", "--write-baseline", "--require"]
            + (needs.contains(.leakedBearer) ? [] : ["--leaked-bearer"])
            + (triesLeakedKey ? [] : ["--leaked-key"])
        let seeding = arguments.command.options.contains { $0.name == "--seed" } ? ["--seed", String(seed)] : []
        return arguments.printedCommand(
            [arguments.command.name] + arguments.operands,
            options: arguments.options.map(\.name).filter { !dropped.contains($0) },
            selection + seeding + (arguments.trailing.isEmpty ? [] : ["--"] + arguments.trailing), on: deployment)
    }
}
