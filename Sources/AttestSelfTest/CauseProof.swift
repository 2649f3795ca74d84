import AttestCauses
import AttestChecks
import AttestCrypto
import AttestFaults
import AttestRunner
import AttestSystem

/// Shows how well causes are inferred: one fault must read as one cause, and two faults as two.
package enum CauseProof {
    package struct Row: Sendable {
        package let faults: [Fault]
        package let causes: [Cause]

        package var isRight: Bool { causes.count == faults.count }
    }

    /// Pairs of faults of different rules, which one server can have together.
    package static func pairs(_ count: Int, among faults: [Fault], seed: UInt64) -> [[Fault]] {
        func fault(_ number: Int, _ side: String) -> Fault {
            faults[Int(Seed(seed)["pair \(number) \(side)"].bytes(4).bigEndian) % faults.count]
        }
        let drawn = (0..<count * 20).lazy.map { [fault($0, "first"), fault($0, "second")] }
        return Array(drawn.filter { $0[0].rule != $0[1].rule && settings(for: $0).count <= 1 }.prefix(count))
    }

    package static func run(
        _ servers: [[Fault]], jobs: Int, progress: @escaping @Sendable (Int, Int) -> Void = { _, _ in }
    ) -> [Row] {
        let done = Locked(0)
        return Threads.map(servers, jobs: jobs) { faults in
            let results = Interrupt.isRequested ? [] : play(faults)
            done.with {
                $0 += 1
                progress($0, servers.count)
            }
            return Row(
                faults: faults, causes: Cause.all(in: results, on: (settings(for: faults).first ?? .usual).profile))
        }
    }

    /// The unusual settings without which these faults do not show.
    private static func settings(for faults: [Fault]) -> Set<ReferenceSetting> {
        let needed = faults.map { Catalogue.checks(naming: $0).map(ReferenceSetting.init) }.filter {
            !$0.contains(.usual)
        }
        return Set(needed.compactMap(\.first))
    }

    /// Plays the whole catalogue, and its slow checks too if a fault shows only there.
    private static func play(_ faults: [Fault]) -> [CheckResult] {
        let setting = settings(for: faults).first ?? .usual
        let isSlow = faults.contains { Catalogue.checks(naming: $0).allSatisfy(\.isSlow) }
        let played = Catalogue.checks.filter { !$0.waitsOutWindow || setting == .shortWindows }
        return setting.play(played, faults: Set(faults), isSlow: isSlow, grace: 0.3)
    }
}
