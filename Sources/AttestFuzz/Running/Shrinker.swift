import AttestCoding
import AttestMint
import AttestScenario

/// Makes a failing scenario smaller, until no step can be dropped and no value made plainer. Each try is signed anew.
struct Shrinker {
    private var steps: [Step]
    private let stillFails: ([Step]) -> Bool

    static func shrink(_ steps: [Step], while stillFails: @escaping ([Step]) -> Bool) -> [Step] {
        var shrinker = Shrinker(steps: steps, stillFails: stillFails)
        shrinker.dropRuns()
        while shrinker.dropSteps() || shrinker.simplifyValues() {}
        return shrinker.steps
    }

    /// The same requests, one after another. Rivals that shared the next counter then repeat the last.
    static func withoutRaces(_ steps: [Step]) -> [Step] {
        steps.flatMap { step in
            step.action != .together
                ? [step]
                : step.steps.enumerated().map { index, rival in
                    index > 0 && rival.values[.counter] == "+1" ? rival.applying([.set(.counter, "+0")]) : rival
                }
        }
    }

    private mutating func attempt(_ candidate: [Step]) -> Bool {
        guard !candidate.isEmpty, stillFails(candidate) else { return false }
        steps = candidate
        return true
    }

    private mutating func drop(length: Int) -> Bool {
        var (start, isSmaller) = (steps.count - length, false)
        while start >= 0 {
            if attempt(Array(steps[..<start] + steps[(start + length)...])) { isSmaller = true }
            start = min(start, steps.count) - length
        }
        return isSmaller
    }

    private mutating func dropRuns() {
        for length in [32, 16, 8, 4] where length < steps.count { _ = drop(length: length) }
    }

    private mutating func dropSteps() -> Bool { drop(length: 1) }

    private mutating func simplifyValues() -> Bool {
        var isSimpler = false
        for index in steps.indices {
            while Self.simpler(steps[index]).contains(where: { attempt(steps[..<index] + [$0] + steps[(index + 1)...]) }
            ) { isSimpler = true }
        }
        return isSimpler
    }

    private static func simpler(_ step: Step) -> [Step] {
        func changed(_ change: (inout Step) -> Void) -> Step {
            var copy = step
            change(&copy)
            return copy
        }
        var options =
            step.steps.count > 2
            ? step.steps.indices.map { index in changed { $0.steps.remove(at: index) } } : step.steps
        options += step.changes.indices.map { index in changed { $0.changes.remove(at: index) } }
        // A step means nothing without these.
        let essential: [Field] = [.roomID, .credID, .role, .step, .seconds, .status]
        options += Field.allCases.filter { step.values[$0] != nil && !essential.contains($0) }.map { field in
            changed { $0.values[field] = nil }
        }
        // A counter that is relative needs none of the requests that led up to it.
        if step.values[.counter]?.isDigits == true { options.append(changed { $0.values[.counter] = "+0" }) }
        let count = step.addresses.count
        if count > 4 {
            options += [
                changed { $0.addresses.removeFirst(count / 2) }, changed { $0.addresses.removeLast(count / 2) },
            ]
        }
        if count > 1 {
            options += Set([0, 1, count - 1]).sorted().map { index in changed { $0.addresses.remove(at: index) } }
        }
        return options
            + step.steps.indices.flatMap { index in
                simpler(step.steps[index]).map { inner in changed { $0.steps[index] = inner } }
            }
    }
}
