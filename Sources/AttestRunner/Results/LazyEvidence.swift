import AttestCoding
import AttestScenario
import AttestSystem

/// Evidence that is written only if it is asked for, as most never is.
package final class LazyEvidence: @unchecked Sendable {
    private let make: Locked<() -> CheckResult.Evidence>

    package init(_ make: @escaping () -> CheckResult.Evidence) { self.make = Locked(make) }

    package var value: CheckResult.Evidence {
        make.with { make in
            let evidence = make()
            make = { evidence }
            return evidence
        }
    }
}

extension Exchange {
    /// `step` is the scenario's, of which this exchange may be one part. By default `got` is the reply.
    package func evidence(of step: Step, expected: String, got: String? = nil) -> CheckResult.Evidence {
        CheckResult.Evidence(
            sent: "\(requestLine): \(stage.redacted(step.summary).shortened(to: 240))", expected: expected,
            got: got.map(secrets.hiding) ?? answer, exchange: transcript(width: 1000), route: sent.route.name)
    }
}
