import AttestRules
import AttestScenario

/// How one check came out.
public struct CheckResult: Sendable, CustomStringConvertible {
    public enum Status: String, CaseIterable, Sendable {
        /// As the rule says, and the control was accepted.
        case pass
        /// Wrongly accepted, refused, delivered or withheld.
        case fail
        /// The server crashed on the case. It never counts as a refusal.
        case crash
        /// The set-up or the control failed, or throttling outlasted the retries.
        case inconclusive
        /// Refused, in a mode where no control can be accepted.
        case unconfirmed
        /// Not applicable, or not asked for.
        case skip
    }

    /// What a report shows of a check that did not pass. All of it may hold a server's text.
    package struct Evidence: Sendable {
        package var sent: String
        package var expected: String
        package var got: String
        package var exchange: String?
        /// The request as a shell command, where one request shows the failure.
        package var curl: String?
        /// The first lines that a started server printed after a request that it did not answer, or with a 5xx.
        package var output: String?
        /// The route of the request that it is about.
        var route: String?
        /// Its method and path alone.
        var requestLine: String?
        /// What the request left behind, if it was refused and yet applied.
        package var trace: Trace?

        package init(sent: String, expected: String, got: String, exchange: String? = nil, route: String? = nil) {
            self.sent = sent
            self.expected = expected
            self.got = got
            self.exchange = exchange
            self.route = route
        }
    }

    public let id: String
    public package(set) var status: Status
    package let rule: Rule
    package internal(set) var defect: Defect?
    package let sentence: String
    let alsoBreaks: Finding?
    /// Why it was skipped or inconclusive, and what would change that.
    public package(set) var reason: String?
    package var evidence: Evidence?
    /// The way in which it failed or crashed.
    package var breach: Breach?
    /// Set if trials have shown just what is wrong.
    package var diagnosis: Explanation?
    /// What it came to at each site, by the route's name. A pass is listed where it saw a defective request refused.
    package var sites: [String: Status] = [:]
    /// Whether it is played route by route.
    package var isPerRoute = false
    /// For a failure, the index of the step that was judged wrong.
    package var failedStep: Int?
    /// Why it was skipped, or for a pass, why a part of it was left out.
    package var skip: Skip?
    /// What its refusals may have left behind unseen.
    package var unseen = Set<Trace>()
    /// Whether the baseline lists this result.
    public package(set) var isKnown = false
    /// The command that runs it again.
    package var again: String?

    package init(_ check: Check, _ status: Status, reason: String? = nil, evidence: Evidence? = nil) {
        id = check.id
        rule = check.rule
        defect = check.defect
        sentence = check.sentence
        alsoBreaks = check.alsoBreaks
        self.status = status
        self.reason = reason
        self.evidence = evidence
        let site = isFailure ? evidence?.route ?? check.route : status == .inconclusive ? check.route : nil
        if let site { sites[site] = status }
    }

    /// The routes on which it failed or crashed, or else those on which it was inconclusive.
    public var routes: [String] { routes(with: isFailure ? [.fail, .crash] : [.inconclusive]) }

    func routes(with statuses: [Status]) -> [String] { sites.filter { statuses.contains($1) }.keys.sorted() }

    /// What has gone untested means this for its finding.
    package var bearing: Skip.Bearing { skip?.bearing ?? (status == .pass ? .none : .gap) }

    /// The rule's ID, such as `R6`.
    public var ruleID: String { rule.id }

    /// Whether the rule is a must; if not, it is hardening.
    public var isMust: Bool { rule.level == .must }

    package var isFailure: Bool { status == .fail || status == .crash }

    public var description: String {
        let details = [reason, evidence.map { "Sent \($0.sent); expected \($0.expected); got \($0.got)" }].compactMap {
            $0
        }
        return (["\(id) (\(rule.id), \(rule.level)): \(status). \(sentence)"] + details).joined(separator: " ").inert
    }
}
