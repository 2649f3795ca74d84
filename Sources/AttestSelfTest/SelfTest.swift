import AttestChecks
import AttestFaults
import AttestRunner
import AttestScenario
import AttestSystem

/// Proves that checks can fail: runs them against the reference server with one fault on.
package enum SelfTest {
    package struct Row: Sendable {
        package let fault: Fault
        /// The checks that name this fault.
        package let declared: [CheckResult]
        /// Other checks that failed or crashed, if all were run.
        package let others: [String]

        package var isProved: Bool { !declared.isEmpty && declared.allSatisfy(\.isFailure) }
    }

    package static func run(
        _ faults: [Fault], withEveryCheck: Bool, jobs: Int,
        progress: @escaping @Sendable (Int, Int) -> Void = { _, _ in }
    ) -> [Row] {
        let done = Locked(0)
        @Sendable func row(_ fault: Fault) -> Row {
            let declared = Catalogue.checks(naming: fault)
            let rest =
                withEveryCheck && !Interrupt.isRequested
                ? Catalogue.checks.filter { !$0.faults.contains(fault) && !$0.isSlow } : []
            let others = rest.isEmpty ? [] : playAll(rest, fault: fault).filter(\.isFailure).map(\.id)
            let results = declared.flatMap { play($0, faults: [fault]) }
            done.with {
                $0 += 1
                progress($0, faults.count)
            }
            return Row(fault: fault, declared: results, others: others)
        }
        // The faults that are waited for go first, and all at once.
        let sleepers = faults.filter { fault in
            !withEveryCheck && Catalogue.checks(naming: fault).contains(where: \.waitsOutWindow)
        }
        let rows = Threads.map([(sleepers, 32), (faults.filter { !sleepers.contains($0) }, jobs)], jobs: 2) {
            Threads.map($0.0, jobs: $0.1, row)
        }.joined()
        return faults.compactMap { fault in rows.first { $0.fault == fault } }
    }

    /// Plays checks against a fresh reference server in its usual form.
    private static func playAll(_ checks: [Check], fault: Fault) -> [CheckResult] {
        ReferenceSetting.usual.play(checks, faults: [fault], isSlow: false, grace: 0.3)
    }

    /// Plays a check against a fresh reference server, set up as the check needs it.
    package static func play(_ check: Check, faults: Set<Fault>) -> [CheckResult] {
        ReferenceSetting(for: check).play([check], faults: faults)
    }
}
