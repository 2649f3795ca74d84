import AttestChecks
import AttestCoding
import AttestReference
import AttestScenario
import AttestSystem

extension Command {
    static let selfTest = Command(
        name: "selftest", usage: "[OPTIONS]", summary: "Show which checks catch which of the reference server's faults",
        example: "attestcheck selftest --fault 'room-*' --all",
        options: [
            Option("--fault GLOB", "only these faults", isRepeatable: true),
            Option("--all", "run the whole catalogue against each fault, not only the checks that name it"),
            Option("--jobs N", "how many faults run at once (default: 8)"),
        ]
    ) { arguments in
        let globs = arguments.list("--fault").map(Glob.init)
        for glob in globs where !Fault.all.contains(where: { glob.matches($0.name) }) {
            _ = try Fault(named: glob.text)
        }
        let faults = Fault.all.filter { fault in
            !fault.isFuzzOnly && (globs.isEmpty || globs.contains { $0.matches(fault.name) })
        }
        guard !faults.isEmpty else { throw InputError("those faults are for the fuzzer alone, and have no check") }
        Interrupt.watch()
        let rows = SelfTest.run(
            faults, withEveryCheck: arguments.has("--all"), jobs: try arguments.int("--jobs", in: 1...64) ?? 8
        ) { Console.showProgress($0, of: $1) }
        for row in rows {
            let catchers =
                row.declared.map {
                    $0.isFailure
                        ? $0.id : "\($0.id) (MISSED: \($0.status.rawValue)\($0.reason.map { ", " + $0 } ?? ""))"
                } + row.others.map { "also " + $0 }
            Console.print(
                (row.fault.rule.id.padded(to: 5) + row.fault.name.padded(to: 38)
                    + (catchers.isEmpty ? "MISSED: no check names it" : catchers.joined(separator: ", "))).inert)
        }
        let proved = rows.count(where: \.isProved)
        Console.print("\n\(proved) of \(rows.count) faults are caught by every check that names them.")
        return Interrupt.isRequested ? Interrupt.exitCode : proved == rows.count ? 0 : 1
    }
}
