import AttestCoding
import AttestRules
import AttestRunner
import AttestScenario

/// A failure, with its duplicates counted.
package struct Discovery: Sendable {
    package internal(set) var failure: Failure
    package let steps: Int
    /// Nil if it is in the baseline, or could not be written.
    package let file: String?
    package let isReproducible: Bool
    package var isKnown: Bool
    /// How far into the run it first showed.
    package let foundAfter: (seconds: Double, requests: Int)
    package var count = 1
}

package struct FuzzReport: Sendable {
    package static let version = 1

    package let seed: UInt64
    package let target: String
    package let isStrict: Bool
    package var seconds = 0.0
    package var cases = 0
    package var requests = 0
    /// Requests to routes that need a signature, and those of them whose signature, counter, time and nonce were sound.
    package var protected = 0
    package var authenticated = 0
    package var corpus = 0
    package var failures: [Discovery] = []
    package var notes: [String] = []
    /// Whether valid requests stopped being accepted, or never were.
    package var lostControls = false
    /// Whether a report or a baseline that was asked for could not be written.
    package var lostOutput = false
    /// Of all scenarios in their order: equal in two runs that played the same.
    package var digest = Bytes()

    package var counted: [Discovery] { failures.filter { !$0.isKnown && ($0.failure.rule.level == .must || isStrict) } }

    package var exitCode: Int32 {
        if !counted.isEmpty { return 1 }
        if lostControls { return 3 }
        return cases == 0 || lostOutput ? 2 : 0
    }

    /// Adds the failures that the baseline does not list yet. No entry is removed: the fuzzer may just have missed it.
    package func record(in baseline: inout Baseline) {
        for failure in failures.map(\.failure) where !baseline.fuzzSignatures.contains(where: failure.repeats) {
            baseline.add(Baseline.Entry(failure.signature), note: failure.kind, for: .fuzz)
        }
    }

    package var statusLine: String {
        let share = protected == 0 ? 0 : authenticated * 100 / protected
        return
            "\(Int(seconds)) s, \(Int(Double(requests) / max(seconds, 0.001))) requests/s, \(share)% past authentication, corpus \(corpus), \(failures.count) failures"
    }

    package var json: JSON {
        let listed: [JSON] = failures.map { found in
            let (failure, evidence) = (found.failure, found.failure.evidence)
            return [
                "rule": .string(failure.rule.id), "level": .string(failure.rule.level.rawValue),
                "kind": .string(failure.kind), "signature": .string(failure.signature),
                "steps": JSON(found.steps), "file": found.file.map(JSON.string) ?? .null, "count": JSON(found.count),
                "reproduced": .bool(found.isReproducible),
                "baselined": .bool(found.isKnown), "foundAfterSeconds": JSON(found.foundAfter.seconds),
                "foundAfterRequests": JSON(found.foundAfter.requests),
                "sent": .string(evidence.sent.inert), "expected": .string(evidence.expected.inert),
                "got": .string(evidence.got.inert), "output": evidence.output.map { .string($0.inertLines) },
            ]
        }
        return [
            "version": JSON(Self.version), "seed": JSON(seed), "target": .string(target), "seconds": JSON(seconds),
            "cases": JSON(cases), "requests": JSON(requests),
            "protected": JSON(protected), "authenticated": JSON(authenticated), "corpus": JSON(corpus),
            "scenarioDigest": .string(digest.hex),
            "exitCode": JSON(exitCode), "notes": JSON(notes.map(\.inertLines)), "failures": .array(listed),
        ]
    }

    /// The failures as checks, for the formats that `run` has. `again` gives the command that replays a file.
    package func asRun(again: (String) -> String) -> RunReport {
        let results = failures.map { found in
            let failure = found.failure
            let remark =
                "\(failure.kind), seen \(found.count) time\(found.count == 1 ? "" : "s"), in \(found.steps) step\(found.steps == 1 ? "" : "s")"
                + (found.isReproducible ? "" : "; it did not reproduce")
            var result = failure.result(id: failure.signature, sentence: failure.rule.text.demand, reason: remark)
            (result.isKnown, result.again) = (found.isKnown, found.file.map(again))
            return result
        }
        let controls = Check(
            id: "fuzz/controls", rule: .g1, sentence: "Valid requests were accepted to the end.", steps: [])
        var report = RunReport(
            seed: seed, target: target,
            checks: results + [
                CheckResult(
                    controls, lostControls ? .inconclusive : cases == 0 ? .skip : .pass,
                    reason: lostControls ? "the notes say why" : nil)
            ])
        report.notes = notes + ["\(cases) scenarios, \(requests) requests: \(statusLine)"]
        report.seconds = seconds
        report.isStrict = isStrict
        report.lostOutput = lostOutput
        return report
    }
}
