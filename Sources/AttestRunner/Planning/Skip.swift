import AttestScenario

/// Why a check does not run.
package struct Skip: Sendable {
    /// What the skip means for the check's finding.
    package enum Bearing: Sendable {
        /// The profile cannot play it. The finding is partial until the config declares the check inapplicable.
        case profileGap
        /// The finding is partial until the run is given more, such as an option or a sink.
        case runGap
        /// The finding can hold, and says that it rests on this.
        case assumption
        /// There is nothing to test on this server.
        case none

        var isGap: Bool { self == .profileGap || self == .runGap }
    }

    package let reason: String
    package var bearing = Bearing.profileGap

    /// For a check that found, as it was played, that it cannot be judged on this server.
    static func byServer(_ reason: String) -> Skip { Skip(reason: reason, bearing: .runGap) }

    static let failedPremise = Skip(
        reason: "its plain case goes wrong already, which another check shows", bearing: .none)

    func result(_ check: Check) -> CheckResult { CheckResult(check, ending: .skipped(self)) }
}
