import AttestChecks
import AttestCoding
import AttestFaults
import AttestMint
import AttestProfile
import AttestScenario

extension Command {
    static let list = Command(
        name: "list", usage: "[OPTIONS]", summary: "List the checks, faults or deviations",
        example: "attestcheck list --only F4",
        options: Option.selection + [
            Option("--faults", "the reference server's faults"),
            Option("--deviations", "the deviations of `mint` and of scenario files"),
            Option("--profile", "print the built-in profile"),
            Option("--session-profile", "print a profile with routes and tokens, which `serve` also answers"),
            Option("--markdown", "the checks, as the manual's page"),
        ],
        dependencies: [
            .never(
                ["--only", "--skip", "--faults", "--deviations", "--markdown", "--profile"], with: "--session-profile"),
            .never(["--only", "--skip", "--faults", "--deviations", "--markdown"], with: "--profile"),
            .never(["--only", "--skip", "--faults", "--deviations"], with: "--markdown"),
            .never(["--only", "--skip", "--deviations"], with: "--faults"),
            .never(["--only", "--skip"], with: "--deviations"),
        ]
    ) { arguments in
        var lines: [String]
        if arguments.has("--profile") {
            lines = [Profile.protocolText]
        } else if arguments.has("--session-profile") {
            lines = [SessionProfile.text]
        } else if arguments.has("--markdown") {
            lines = [Manual.cataloguePage]
        } else if arguments.has("--faults") {
            lines = Fault.allCases.map {
                $0.name.padded(to: 38) + $0.rule.id.padded(to: 5) + $0.summary + ($0.isFuzzOnly ? " (fuzz-only)" : "")
            }
        } else if arguments.has("--deviations") {
            lines = deviations
        } else {
            let checks = try arguments.selection.split(Catalogue.checks).selected
            lines = checks.map {
                $0.id.padded(to: 46) + $0.rule.id.padded(to: 5) + $0.rule.level.rawValue.padded(to: 8) + $0.sentence
                    + ($0.isSlow ? " (--slow)" : "")
            }
        }
        Console.print(lines.joined(separator: "\n"))
        return 0
    }

    private static var deviations: [String] {
        let groups: [(String, ObjectKinds)] = [
            ("Attestations and assertions", .both), ("Attestations and their receipts", .attestation),
            ("Assertions", .assertion), ("Requests and frames, in scenario files only", []),
        ]
        var lines: [String] = []
        for (title, kinds) in groups {
            lines.append(title + ":")
            for entry in Deviation.listing + Change.listing where entry.kinds == kinds {
                lines.append("  " + "\(entry.name)\(entry.syntax)  ".padded(to: 34) + entry.summary)
            }
            lines.append("")
        }
        let fields = Field.allCases.map(\.rawValue).joined(separator: ", ")
        return lines + ["EDIT: \(Edit.syntax). A negative N counts from the end.", "FIELD: " + fields]
    }
}
