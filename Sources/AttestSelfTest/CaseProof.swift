import AttestChecks
import AttestFaults
import AttestRunner
import AttestScenario
import AttestSystem

/// Looks, for each case of each check, for a faulty server that fails that very case.
package enum CaseProof {
    package struct Proof: Sendable {
        /// The faults of the server that failed the case.
        package let faults: Set<Fault>
        /// Whether that is one fault, of the check's own rule.
        package let isOfOwnRule: Bool
    }

    private struct Batch: Hashable {
        let faults: Set<Fault>
        let setting: ReferenceSetting
    }

    /// For the cases that no fault of their own rule reaches: barriers, and defects that a second rule also stops.
    private static let blunt: [Set<Fault>] = [
        [.publishReachesEveryone], [.allToSandbox], [.messagesDropped], [.rootUnchecked, .aaguidUnchecked],
        [.unsignedFallsThrough, .legacyBearer, .publishUngated], [.missingHeaderSkipsCheck, .counterUnchecked],
        [.shortInputUnhandled, .missingFieldUnhandled],
    ]

    /// Returns each proof, by its case's name. The faults that a check names are tried first.
    package static func run(_ cases: [CheckCase], jobs: Int) -> [String: Proof] {
        // The cases that mostly sleep run all at once, beside the others.
        let lanes = [(cases.filter(\.check.waitsOutWindow), 32), (cases.filter { !$0.check.waitsOutWindow }, jobs)]
        return Threads.map(lanes, jobs: lanes.count) { search($0, jobs: $1) }.reduce(into: [:]) { $0.merge($1) { $1 } }
    }

    private static func search(_ cases: [CheckCase], jobs: Int) -> [String: Proof] {
        let candidates: [(Check) -> [Set<Fault>]] = [
            { check in check.faults.map { [$0] } },
            { check in Fault.allCases.filter { $0.rule == check.rule }.map { [$0] } },
            { _ in blunt },
        ]
        var proofs: [String: Proof] = [:]
        for (round, servers) in candidates.enumerated() {
            for keepsEarlierCases in [false, true] {
                var batches: [Batch: [Check]] = [:]
                for open in cases where proofs[open.name] == nil && !Interrupt.isRequested {
                    let alone = open.alone(keepingEarlierCases: keepsEarlierCases)
                    if keepsEarlierCases, alone.steps == open.alone(keepingEarlierCases: false).steps { continue }
                    for faults in servers(open.check) {
                        batches[Batch(faults: faults, setting: ReferenceSetting(for: open.check)), default: []].append(
                            alone)
                    }
                }
                for (name, faults) in play(batches, jobs: jobs, isSerial: round > 0) {
                    proofs[name] = Proof(faults: faults, isOfOwnRule: round < candidates.count - 1)
                }
            }
        }
        return proofs
    }

    /// With `isSerial`, the cases of a batch cannot disturb each other.
    private static func play(_ batches: [Batch: [Check]], jobs: Int, isSerial: Bool) -> [(String, Set<Fault>)] {
        Threads.map(batches.map { ($0, $1) }, jobs: jobs) { batch, checks in
            zip(checks, batch.setting.play(checks, faults: batch.faults, jobs: isSerial ? 1 : 8))
                .filter { check, result in result.isFailure && result.failedStep == check.steps.count - 1 }
                .map { check, _ in (check.id, batch.faults) }
        }.flatMap { $0 }
    }
}
