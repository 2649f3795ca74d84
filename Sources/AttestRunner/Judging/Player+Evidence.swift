import AttestCoding
import AttestScenario

extension Player {
    package func evidence(_ step: Step, _ exchange: Exchange, expected: String, got: String? = nil)
        -> CheckResult.Evidence
    {
        let sent =
            "\(exchange.prepared.request.http.method) \(stage.redacted(exchange.prepared.request.http.path).shortened(to: 70)): \(step.summary.shortened(to: 240))"
        return CheckResult.Evidence(
            sent: stage.redacted(sent), expected: expected, got: got.map(stage.redacted) ?? exchange.answer,
            exchange: exchange.transcript(width: 1000))
    }
}
