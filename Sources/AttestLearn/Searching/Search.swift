import AttestCoding
import AttestCrypto
import AttestScenario
import AttestSystem

/// Finds the formulas that fit every attestation or assertion of each endpoint.
package struct Search {
    /// An endpoint, and one of the objects that it carries.
    struct Subject: Hashable {
        let endpoint: Endpoint
        let kind: Field
    }

    enum Finding {
        /// Each of these fits every request, and the first is the likeliest.
        case proved([Formula])
        case unproved(tried: [String], reason: String)
    }

    /// Subjects that share their formulas.
    private struct Family {
        var formulas: [Formula]
        var subjects: [Subject]
    }

    private static let candidatesBetweenLooks = 64

    private let literals: [String]
    private let deadline: Deadline
    private let showProgress: @Sendable (String) -> Void

    package init(
        literals: [String] = [], seconds: Double, showProgress: @escaping @Sendable (String) -> Void = { _ in }
    ) {
        self.literals = literals
        deadline = Deadline(in: seconds)
        self.showProgress = showProgress
    }

    func findings(for sightings: [Sighting]) -> [Subject: Finding] {
        var evidence: [Subject: [Sighting]] = [:]
        for sighting in sightings where sighting.exchange.isTestable {
            for kind in Set(sighting.endpoint.objects) {
                evidence[Subject(endpoint: sighting.endpoint, kind: kind), default: []].append(sighting)
            }
        }
        let samples = evidence.compactMapValues { $0.min { $0.plainness.lexicographicallyPrecedes($1.plainness) } }
        func rank(_ subject: Subject) -> [Int] {
            (samples[subject]?.plainness ?? []) + [subject.kind == .attestation ? 0 : 1]
        }
        let subjects = samples.keys.sorted { rank($0).lexicographicallyPrecedes(rank($1)) }
        var families: [Family] = []
        var findings: [Subject: Finding] = [:]
        func joinsFamily(_ subject: Subject) -> Bool {
            for index in families.indices where families[index].subjects[0].kind == subject.kind {
                let fitting = Self.narrow(families[index].formulas, to: evidence[subject] ?? [], subject.kind)
                guard !fitting.isEmpty else { continue }
                families[index] = Family(formulas: fitting, subjects: families[index].subjects + [subject])
                return true
            }
            return false
        }
        for subject in subjects where !joinsFamily(subject) {
            guard let sample = samples[subject], let proof = sample.exchange.proof(subject.kind) else { continue }
            // One formula that cannot be found must leave time for the others.
            let share = subject == subjects.last ? 1 : subject.kind == .attestation ? 0.25 : 0.8
            let limit = Deadline(in: deadline.remaining * share)
            let list = TermList(for: sample, proof: proof, literals: literals)
            let readings = readings(of: proof, in: list.terms, until: limit, named: subject.endpoint.label)
            let fitting = Self.narrow(readings, to: evidence[subject] ?? [], subject.kind)
            let reason =
                !readings.isEmpty
                ? "What fits request \(sample.entry.number) does not fit every other."
                : limit.hasPassed ? "The search ran out of time, which --time sets." : "Every formula was tried."
            findings[subject] = .unproved(tried: list.tried, reason: reason)
            if !fitting.isEmpty { families.append(Family(formulas: fitting, subjects: [subject])) }
        }
        for subject in subjects where !families.contains(where: { $0.subjects.contains(subject) }) {
            _ = joinsFamily(subject)
        }
        for family in families { for subject in family.subjects { findings[subject] = .proved(family.formulas) } }
        return findings
    }

    private static func narrow(_ formulas: [Formula], to sightings: [Sighting], _ kind: Field) -> [Formula] {
        sightings.reduce(formulas) { formulas, sighting in
            guard !formulas.isEmpty, let fits = sighting.exchange.proof(kind)?.makeTest() else { return formulas }
            let values = sighting.values
            let hashes = formulas.map { $0.hash(with: values) }
            guard let right = hashes.first(where: { $0.map(fits) == true }) else { return [] }
            return zip(formulas, hashes).filter { $1 == right }.map(\.0)
        }
    }

    private func readings(of proof: Proof, in terms: [Term], until limit: Deadline, named name: String) -> [Formula] {
        let fits = proof.makeTest()
        let unhashed = terms.filter { $0.mayBeHash && fits($0.bytes) }
        guard unhashed.isEmpty else {
            return unhashed.map { Formula(expression: $0.expression, isHash: true, cost: $0.cost) }
        }

        let found = Locked<Bytes?>(nil)
        let (jobs, start) = (Threads.cores, Deadline(in: 0))
        // Each thread goes through all the candidates, which costs little, and tests its own share.
        _ = Threads.map(Array(0..<jobs), jobs: jobs) { [showProgress] job in
            let fits = proof.makeTest()
            var count = 0
            var candidates = Candidates(of: terms) { text in
                count += 1
                if count % jobs == job, fits(sha256(text)) {
                    found.with { $0 = text }
                    return true
                }
                guard count % Self.candidatesBetweenLooks == 0 else { return false }
                if job == 0, start.elapsed > 2 {
                    showProgress(
                        "\(count / 1000) thousand formulas tried, \(Int(limit.remaining)) s left, for \(name.inert)")
                }
                return found.current != nil || limit.hasPassed
            }
            candidates.run()
        }
        return found.current.map { Formula.readings(of: $0, in: terms) } ?? []
    }
}

extension Sighting {
    /// The request that shows the most comes first: an empty body or query could stand anywhere in a formula.
    fileprivate var plainness: [Int] {
        let request = entry.request
        return [request.body.isEmpty ? 1 : 0, request.target == request.path ? 1 : 0, request.body.count >> 8, index]
    }
}
