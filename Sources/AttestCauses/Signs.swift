import AttestRules
import AttestRunner

/// Some results that a mistake brings about, picked by their rule, their defect and how they went wrong. An array of
/// defects stands for the failures that have one of those.
struct Signs: ExpressibleByArrayLiteral, Sendable {
    private enum Manner: Sendable {
        /// In any way but a crash on a defect, or a refusal that took effect.
        case failed
        case refused, misreplied, crashed, died
        /// The request was refused, and yet left one of these traces. With none, any will do.
        case applied([Trace])
    }

    private struct Pattern: Sendable {
        /// With none, any will do.
        var rules: [Rule] = []
        var defect: Defect?
        var manner = Manner.failed
    }

    private let patterns: [Pattern]

    private init(_ patterns: [Pattern]) { self.patterns = patterns }

    init(arrayLiteral defects: Defect...) { patterns = defects.map { Pattern(defect: $0) } }

    init(_ parts: [Signs]) { patterns = parts.flatMap(\.patterns) }

    static func rules(_ rules: Rule...) -> Signs { Signs([Pattern(rules: rules)]) }

    /// For the defects of a family, whose rule tells its sites apart.
    static func under(_ rule: Rule, _ defects: [Defect]) -> Signs {
        Signs(defects.map { Pattern(rules: [rule], defect: $0) })
    }

    static let general = section(of: .g1)
    static let enrolments = section(of: .a1)
    static let requests = section(of: .s1)
    static let credentials = section(of: .k1)
    static let pushRoutes = section(of: .p1)
    static let deliveries = section(of: .d1)

    /// What no longer matters once anyone can forge a leaf.
    static let laxChain = Signs([[.emptyChain, .notACertificate, .twoChains], .rules(.a3, .a4)])

    /// The objects that are rightly signed, and that a strict parser refuses.
    static let laxParsing: Signs = [.overlongMember, .shortAuthData]

    /// The checks whose objects have the form that OS 27 gives them.
    static let onOS27: Signs = [
        .os27BetaAttestation, .os27Attestation, .macAttestation, .attestationWithCodeHash, .otherAppOnOS27,
        .longBundleVersion, .developmentSigned, .os27Assertion, .assertionWithCodeHash,
        .forgedAssertionOnOS27,
        .attestationWithUnknownExtension, .assertionWithUnknownExtension,
    ]

    private static func section(of rule: Rule) -> Signs {
        Signs([Pattern(rules: Rule.allCases.filter { $0.id.first == rule.id.first })])
    }

    static let died = Signs([Pattern(manner: .died)])

    /// Where something valid was refused, or got a 5xx.
    static func refused(_ parts: Signs...) -> Signs { Signs(parts).turned(.refused) }

    /// Where the verdict was right, and the reply was not.
    static func misreplied(_ parts: Signs...) -> Signs { Signs(parts).turned(.misreplied) }

    /// Where something invalid got a 5xx or no answer, and the server lived on.
    static func crashed(_ parts: Signs...) -> Signs { anyOr(parts).turned(.crashed) }

    /// Where a refused request has left one of these traces.
    static func applied(_ traces: Trace..., by parts: Signs...) -> Signs {
        anyOr(parts).turned(.applied(traces))
    }

    private static func anyOr(_ parts: [Signs]) -> Signs { parts.isEmpty ? Signs([Pattern()]) : Signs(parts) }

    private func turned(_ manner: Manner) -> Signs {
        Signs(patterns.map { Pattern(rules: $0.rules, defect: $0.defect, manner: manner) })
    }

    var isEmpty: Bool { patterns.isEmpty }

    var defects: [Defect] { patterns.compactMap(\.defect) }

    /// The indices of the results that are among these, in the order of the signs.
    func indices(in results: [CheckResult]) -> [Int] {
        patterns.flatMap { pattern in results.indices.filter { Self.fits(results[$0], pattern) } }
    }

    func include(_ result: CheckResult) -> Bool { patterns.contains { Self.fits(result, $0) } }

    private static func fits(_ result: CheckResult, _ pattern: Pattern) -> Bool {
        guard pattern.rules.isEmpty || pattern.rules.contains(result.rule),
            (pattern.defect ?? result.defect) == result.defect
        else { return false }
        let trace = result.evidence?.trace
        let isPlain = (result.status != .crash || result.breach == .validCrash) && trace == nil
        return switch pattern.manner {
        case .failed: isPlain
        case .refused: isPlain && [.wrongRefusal, .validCrash].contains(result.breach)
        case .misreplied: isPlain && result.breach == .wrongReply
        case .crashed: [.crash, .hang].contains(result.breach)
        case .died: result.breach == .death
        case .applied(let traces):
            result.status != .crash && trace.map { traces.isEmpty || traces.contains($0) } == true
        }
    }
}
