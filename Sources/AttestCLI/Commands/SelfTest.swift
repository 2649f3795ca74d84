import AttestChecks
import AttestCoding
import AttestFaults
import AttestScenario
import AttestSelfTest
import AttestSystem

extension Command {
    static let selfTest = Command(
        name: "selftest", usage: "[OPTIONS]", summary: "Show which checks catch which of the reference server's faults",
        example: "attestcheck selftest --fault 'room-*' --all",
        options: [
            Option("--fault GLOB", "only these faults", isRepeatable: true),
            Option("--all", "run the whole catalogue against each fault, not only the checks that name it"),
            Option(
                "--cases",
                "show instead that each case of each check fails under some fault, and name any that does not"),
            Option("--causes", "show instead how many faults read as one cause, and how many pairs of them as two"),
            Option("--jobs N", "how many faults run at once (default: 8)"),
        ],
        dependencies: [.never(["--fault", "--all"], with: "--cases"), .never(["--cases", "--all"], with: "--causes")]
    ) { arguments in
        let jobs = try arguments.int("--jobs", in: 1...64) ?? 8
        guard !arguments.has("--cases") else { return proveCases(jobs: jobs) }
        let globs = arguments.list("--fault").map(Glob.init)
        for glob in globs where !Fault.allCases.contains(where: { glob.matches($0.name) }) {
            _ = try Fault(named: glob.text)
        }
        let faults = Fault.allCases.filter { fault in
            !fault.isFuzzOnly && (globs.isEmpty || globs.contains { $0.matches(fault.name) })
        }
        guard !faults.isEmpty else { throw InputError("those faults are for the fuzzer alone, and have no check") }
        Interrupt.watch()
        guard !arguments.has("--causes") else { return proveCauses(of: faults, withPairs: globs.isEmpty, jobs: jobs) }
        let rows = SelfTest.run(
            faults, withEveryCheck: arguments.has("--all"), jobs: jobs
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

private func proveCases(jobs: Int) -> Int32 {
    Interrupt.watch()
    let cases = Catalogue.checks.flatMap(CheckCase.all)
    let proofs = CaseProof.run(cases, jobs: jobs)
    for item in cases where proofs[item.name]?.isOfOwnRule != true {
        let outcome = proofs[item.name]?.faults.map(\.name).sorted().joined(separator: " + ") ?? "MISSED"
        Console.print("\(item.name.padded(to: 46))\(outcome): \(item.step.summary.shortened(to: 80))".inert)
    }
    let own = proofs.values.count(where: \.isOfOwnRule)
    Console.print(
        "\n\(proofs.count) of \(cases.count) cases fail on some faulty server, \(own) under a fault of their own rule.")
    return Interrupt.isRequested ? Interrupt.exitCode : proofs.count == cases.count ? 0 : 1
}

private func proveCauses(of faults: [Fault], withPairs: Bool, jobs: Int) -> Int32 {
    /// Prints each server whose causes are not right, and then the figure. Returns whether that meets the goal.
    func prove(_ servers: [[Fault]], goal: Int, _ claim: String) -> Bool {
        let rows = CauseProof.run(servers, jobs: jobs) { Console.showProgress($0, of: $1) }
        guard !Interrupt.isRequested else { return false }
        for row in rows where !row.isRight {
            Console.print(row.faults.map(\.name).joined(separator: " + ") + (row.causes.isEmpty ? ": no cause" : ":"))
            for cause in row.causes { Console.print("    \(cause.title)  \(cause.checks.map(\.id).listed())".inert) }
        }
        let right = rows.count(where: \.isRight)
        Console.print("\n\(right) of \(rows.count) \(claim). The goal is \(goal)%.\n")
        return right * 100 >= rows.count * goal
    }
    // The pairs take less time, so their figure comes first.
    let arePairsRight =
        !withPairs
        || prove(CauseProof.pairs(100, among: faults, seed: 1), goal: 90, "pairs of faults read as exactly two causes")
    let areSinglesRight = prove(faults.map { [$0] }, goal: 95, "faults read as exactly one cause")
    return Interrupt.isRequested ? Interrupt.exitCode : arePairsRight && areSinglesRight ? 0 : 1
}
