import AttestCoding
import AttestProfile
import AttestRules
import AttestRunner

// Finds the fewest known mistakes that account for a set of failures. A failure that none accounts for stands with
// those of its own rule.

extension Cause {
    /// A mistake whose signs have shown, with the failures that it accounts for by itself.
    private struct Suspect {
        let mistake: Mistake
        /// In the order of the mistake's signs.
        let signs: [Int]
        let consequences: Set<Int>
    }

    /// Worst first. The profile shows which other guards stand beside a broken one.
    package static func all(in results: [CheckResult], on profile: Profile? = nil) -> [Cause] {
        let failures = results.filter(\.isFailure)
        let defences = Defences(of: profile, after: failures)
        var suspects = Mistake.all.compactMap { suspect($0, among: failures, of: results) }
        var open = Set(failures.indices)
        var causes: [Cause] = []
        while let (chosen, covered) = likeliest(of: suspects, for: open, of: failures) {
            let signs = chosen.signs.filter(open.contains)
            let checks = (signs + covered.subtracting(signs).sorted()).map { failures[$0] }
            causes.append(Cause(chosen.mistake, checks: checks, beside: defences))
            open.subtract(covered)
            suspects.removeAll { open.isDisjoint(with: $0.signs) }
        }
        causes += unexplained(open.sorted().map { failures[$0] }).map {
            Cause(Mistake(breaking: $0[0].rule, by: $0[0].breach), checks: $0, beside: defences)
        }
        return merged(causes).sorted { $0.rank.lexicographicallyPrecedes($1.rank) }
    }

    /// One diagnosis can stand for two mistakes, as when enrolments and requests are refused for one reason.
    private static func merged(_ causes: [Cause]) -> [Cause] {
        causes.reduce(into: []) { merged, cause in
            guard let index = merged.firstIndex(where: { $0.title == cause.title && $0.severity == cause.severity })
            else { return merged.append(cause) }
            merged[index].checks += cause.checks
        }
    }

    private var rank: [Int] {
        let gravity = Severity.allCases.prefix { $0 != severity }.count
        return [gravity, Who.allCases.prefix { $0 != who }.count, example.breach == .death ? 0 : 1]
    }

    private static func suspect(_ mistake: Mistake, among failures: [CheckResult], of results: [CheckResult])
        -> Suspect?
    {
        let signs = mistake.signs(among: failures)
        let routes = Set(signs.flatMap { failures[$0].routes })
        guard !signs.isEmpty, !mistake.isRuledOut(by: results, on: routes) else { return nil }
        let consequences = failures.indices.filter { mistake.explains(failures[$0], on: routes) }
        return Suspect(mistake: mistake, signs: signs, consequences: Set(consequences))
    }

    /// The suspect that accounts for most.
    private static func likeliest(of suspects: [Suspect], for open: Set<Int>, of failures: [CheckResult]) -> (
        Suspect, Set<Int>
    )? {
        let covers = suspects.map { suspect in
            cover(of: suspect, among: suspects, open: open).filter { suspect.mistake.mayAccount(for: failures[$0]) }
        }
        // `max` gives the first of equals, so the table's order settles ties.
        let best = suspects.indices.max { covers[$0].count < covers[$1].count }
        return best.map { (suspects[$0], covers[$0]) }
    }

    /// What a suspect accounts for, with the consequences of each mistake that it brings about.
    private static func cover(of suspect: Suspect, among suspects: [Suspect], open: Set<Int>) -> Set<Int> {
        var covered = suspect.consequences.union(suspect.signs)
        var count = 0
        while count < covered.count {
            count = covered.count
            for other in suspects where covered.isSuperset(of: other.signs) { covered.formUnion(other.consequences) }
        }
        return covered.intersection(open)
    }

    private init(_ mistake: Mistake, checks: [CheckResult], beside defences: Defences) {
        let harmless = mistake.flaw.flatMap { flaw in
            defences.replayStopper(despite: checks).map { "\(flaw), though \($0)." }
        }
        let isHardening = harmless != nil || (mistake.severity != .crash && !checks.contains(where: \.isMust))
        severity = isHardening ? .hardening : mistake.severity
        let takesUser = mistake.who == .anyone && defences.demandUser(before: checks)
        who = isHardening ? nil : takesUser ? .user : mistake.who
        let claim = takesUser ? mistake.title.substituting("Anyone ", with: "Any user ") : mistake.title
        title = checks[0].diagnosis?.title ?? harmless ?? claim
        fix = checks[0].diagnosis?.fix ?? mistake.fix ?? checks[0].rule.text.fix
        self.checks = checks
    }

    private static func unexplained(_ failures: [CheckResult]) -> [[CheckResult]] {
        var groups: [[CheckResult]] = []
        for failure in failures {
            let index = groups.firstIndex { $0[0].rule == failure.rule && $0[0].breach == failure.breach }
            if let index { groups[index].append(failure) } else { groups.append([failure]) }
        }
        return groups
    }
}

extension Mistake {
    /// All that can be said of a failure that fits no known mistake.
    fileprivate init(breaking rule: Rule, by breach: Breach?) {
        let (maker, what): (Maker, String) =
            switch breach {
            case .wrongAcceptance, .leak: (Self.anyone, "A request gets through that rule \(rule.id) forbids.")
            case .wrongRefusal: (Self.lockout, "A valid request is refused, against rule \(rule.id).")
            case .validCrash: (Self.lockout, "A valid request gets a 5xx or no answer, against rule \(rule.id).")
            case .wrongReply: (Self.hardening, "A reply is not as rule \(rule.id) demands.")
            case .wrongDelivery: (Self.delivery, "A push or a message is delivered against rule \(rule.id).")
            case .missingPush, .missingMessage: (Self.delivery, "A push or a message is lost, against rule \(rule.id).")
            case .crash, .hang, .death, nil:
                (Self.crash, "A request that tests rule \(rule.id) gets a 5xx or no answer.")
            }
        self = maker(what, fix: maker.severity == .crash ? Rule.g1.text.fix : nil, shownBy: [])
    }
}
