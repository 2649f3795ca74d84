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
    /// The values that a report names where a step has chosen them. The rest only tell its actors apart.
    private static let tellingFields: [Field] = [
        .deviceID, .keyID, .challenge, .counter, .timestamp, .nonce, .body, .bodyHash, .environment, .kind, .text,
    ]

    /// `step` is the scenario's, of which this exchange may be one part. By default `got` is the reply.
    package func evidence(of step: Step, expected: String, got: String? = nil) -> CheckResult.Evidence {
        var evidence = CheckResult.Evidence(
            sent: words(as: step), expected: expected, got: got.map(censor.hiding) ?? answer,
            exchange: transcript(width: 1000), route: sent.route.name)
        evidence.requestLine = requestLine
        evidence.trace = outlivesClose ? .socket : nil
        evidence.curl = step.action == .together ? nil : curlCommand
        return evidence
    }

    /// The request line, and what is unusual about the request.
    private func words(as step: Step) -> String {
        guard step.action != .replay else { return "\(requestLine), a second time, byte for byte" }
        let chosen = Self.tellingFields.filter { sent.step.values[$0] != nil }.compactMap { field -> String? in
            guard field != .counter else { return "counter \(sent.counter)" }
            return sent[field].map { value in
                "\(field) '\(censor.hidingKnown(in: value.isUTF8 ? value.text : value.base64).shortened(to: 40))'"
            }
        }
        let race = step.action == .together ? ", as one of \(step.steps.count) at once" : ""
        return censor.hidingKnown(in: (requestLine + race).with(sent.step.changes.words + chosen)).shortened(to: 300)
    }
}
