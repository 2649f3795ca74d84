import AttestCoding
import AttestLearn
import AttestProfile
import AttestSystem

extension Command {
    static let learn = Command(
        name: "learn", usage: "CAPTURE.har (--out FILE | --profile FILE) [OPTIONS]",
        summary: "Write a profile from a capture of the app's own traffic, or check one against it",
        example: "attestcheck learn app.har --out profile.json5",
        options: [
            Option("--out FILE", "where to write the profile; it must not exist"),
            Option("--profile FILE", "write nothing, and check this profile's formulas against the capture"),
            Option("--host HOST", "the app's own host (default: the one that got the attestation)"),
            Option("--literal TEXT", "a text that the app signs and does not send", isRepeatable: true),
            Option("--time SECONDS", "when the search gives up (default: 60)"),
        ],
        dependencies: [.never(["--literal", "--time"], with: "--profile")],
        operands: 1...1
    ) { arguments in
        switch (arguments["--out"], arguments["--profile"]) {
        case (let out?, nil): try arguments.learn(into: out)
        case (nil, let profile?): try arguments.compare(with: profile)
        default: throw arguments.usageError("give either --out or --profile")
        }
    }
}

extension Arguments {
    private func capture() throws -> Capture { try Capture(path: operands[0], host: self["--host"]) }

    private func list(_ heading: String, _ lines: [String]) {
        guard !lines.isEmpty else { return }
        Console.print((["", heading] + lines.map { "  " + $0.inert }).joined(separator: "\n"))
    }

    fileprivate func learn(into path: String) throws -> Int32 {
        guard !Files.exists(path) || path.hasPrefix("/dev/") else {
            throw InputError("\(path) exists, and is not overwritten: move it, or give another --out")
        }
        let seconds = try positive("--time") ?? 60
        let capture = try capture()
        let file = OutputFile(path, kind: "profile") { _ in false }
        try file.check()
        let search = Search(
            literals: all("--literal").filter { !$0.isEmpty }, seconds: seconds, showProgress: Console.showLongWork)
        let lesson = Lesson(from: capture, search: search)
        try file.write(lesson.text.bytes)

        Console.print(
            "Wrote \(path), with \(lesson.routeCount) route\(lesson.routeCount == 1 ? "" : "s") of \(capture.host)."
                .inert)
        if let environment = capture.environment {
            Console.print(
                "The App ID is \(capture.appID ?? "not in the capture"), and the environment is \(environment).".inert)
        }
        list("Proved on every captured request:", lesson.proved)
        list("Worth a look:", lesson.doubts + capture.remarks)
        list("Not proved, so `run` refuses the profile:", lesson.gaps)
        guard lesson.gaps.isEmpty else { return 3 }
        let command =
            lesson.variables.map { "\($0)=…" } + [
                "attestcheck run --start 'YOUR SERVER' --intercept --profile", path.shellQuoted,
            ]
            + ["--app-id", capture.appID?.shellQuoted ?? "TEAM.BUNDLE", "--environment", capture.environment ?? ""]
        list("Next, with the command that starts your server:", [command.joined(separator: " ")])
        Console.print(
            "Outside Node, Deno, Bun and Python, give --copy FOLDER for --intercept. For a fixed port, add --port N.")
        return 0
    }

    fileprivate func compare(with path: String) throws -> Int32 {
        let profile = try Profile(Files.document(path), isPlayed: false)
        let capture = try capture()
        let comparison = Comparison(of: profile, with: capture)
        let total = comparison.fitCount + comparison.misfits.map(\.numbers.count).reduce(0, +)
        Console.print("The formulas of \(path) fit \(comparison.fitCount) of \(total) captured objects.".inert)
        list("Worth a look:", comparison.remarks + capture.remarks)
        list(
            "These do not fit. `attestcheck learn` with --out finds what the app signs:",
            comparison.misfits.map(\.description))
        return total == 0 ? 3 : comparison.misfits.isEmpty ? 0 : 1
    }
}
