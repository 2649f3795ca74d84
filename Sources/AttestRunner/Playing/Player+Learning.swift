import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario

// What the actors take from a reply, as real ones would.

extension Player {
    /// `actor` is the request's own, or the one that replays it.
    func learn(from exchange: Exchange, as actor: String) throws -> Exchange {
        stage.observer?(exchange)
        if exchange.outcome == .throttled {
            if let seconds = exchange.reply?.retryAfter { stage.pacer.hold(for: seconds) }
            throw PlayError.throttled(retryAfter: exchange.reply?.retryAfter)
        }
        sockets.add(exchange, as: actor)
        try readCaptures(exchange)
        remember(exchange)
        return exchange
    }

    private func readCaptures(_ exchange: Exchange) throws {
        guard let reply = exchange.reply else { return }
        let step = exchange.sent.step
        let composer = exchange.sent.composer
        for (name, value) in reply.cookies { sessions[step.actor]?.cookies[name] = value }
        guard exchange.outcome == .accepted || (step.action == .setUp && exchange.outcome == .unclear),
            composer.template.hasCaptures
        else { return }
        exchange.captures = try composer.captures(from: reply, cookies: sessions[step.actor]?.cookies ?? [:])
        if step.action != .publish, !exchange.sent.mayClose,
            let missing = composer.template.capturedNames.first(where: { exchange.captures[$0] == nil })
        {
            throw PlayError.inconclusive(
                "the reply to \(exchange.route) holds no '\(missing)' where the profile looks for it. Is this the right server? It was: \(exchange.answer)"
            )
        }
    }

    private func remember(_ exchange: Exchange) {
        guard exchange.outcome == .accepted else { return }
        var step: Step { exchange.sent.step }
        if step.action.isSigned, let counter = installs[step.actor]?.device.counter {
            installs[step.actor]?.device.counter = max(counter, exchange.sent.counter)
        }
        switch profile.effectiveAction(of: step.action) {
        case .enrol:
            if let term = step.values[.deviceID] { installs[step.actor]?.deviceID = term }
            sessions[step.actor]?.captures.merge(exchange.captures) { $1 }
        case .register:
            let target = PushTarget(
                environment: exchange.value(.environment)?.text ?? "", token: exchange.value(.token)?.text ?? "")
            installs[step.actor]?.target = target
            confidences.append((target.token.bytes, step.actor))
        case .registerGame, .registerRoom:
            if let scope = step.scope { acknowledged[scope] = exchange.value(.secret) }
            confidences += TextEncoding.allCases.map { ($0.encode(exchange.value(.secret) ?? []), nil) }
        default: break
        }
    }

    /// What a reply gives away (G5): a stored secret, or another install's token. Quoting the request is no leak.
    package func leak(in exchange: Exchange) -> String? {
        guard !confidences.isEmpty, let reply = exchange.reply else { return nil }
        let text = reply.body + reply.headers.fields.flatMap(\.value.bytes)
        let found = confidences.first { value, owner in
            owner != exchange.sent.step.actor && value.count >= 32 && text.find(value) != nil
                && exchange.sent.request.bytes.find(value) == nil
                && value != installs[exchange.sent.step.actor]?.target?.token.bytes
        }
        return found.map { $0.owner == nil ? "a stored secret" : "another install's device token" }
    }
}
