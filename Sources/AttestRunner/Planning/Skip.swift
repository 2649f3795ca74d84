import AttestScenario

/// Why a check does not run.
package struct Skip: Sendable {
    /// What the skip means for the check's finding.
    package enum Bearing: Sendable {
        /// The finding is partial until the run is given more, such as an option or a sink.
        case gap
        /// The finding can hold, and says that it rests on this.
        case assumption
        /// The same, for a check that `--slow` would play.
        case slow
        /// The check does not apply to this design.
        case none
    }

    package let reason: String
    package let bearing: Bearing
    /// Whether the user has taken the check out, so that a guard may go untested for want of it.
    let isWaived: Bool

    package init(reason: String, bearing: Bearing = .none, isWaived: Bool = false) {
        self.reason = reason
        self.bearing = bearing
        self.isWaived = isWaived
    }

    /// For a check that found, as it was played, that it cannot be judged on this server.
    static func byServer(_ reason: String) -> Skip { Skip(reason: reason, bearing: .gap) }

    static let failedPremise = Skip(reason: "its plain case goes wrong already, which another check shows")

    func result(_ check: Check) -> CheckResult { CheckResult(check, ending: .skipped(self)) }
}

extension [Skip] {
    /// The one that a report should give for them all.
    var weightiest: Skip? { first { $0.bearing == .gap } ?? first { $0.bearing != .none } ?? first }
}
