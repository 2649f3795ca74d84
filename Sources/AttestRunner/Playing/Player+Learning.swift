import AttestCoding
import AttestNet
import AttestProfile
import AttestScenario

// What the actors take from a reply, as real ones would.

extension Player {
    /// `step` is the request's own, or the race or the replay that it is a part of.
    func learn(from exchange: Exchange, in step: Step, sentAt start: Double) throws -> Exchange {
        // What a reply grants is known to be secret only once it has been read.
        let grants = exchange.sent.route.template.readsReply
        if !grants { stage.observer?(exchange) }
        defer { if grants { stage.observer?(exchange) } }
        // A server without its root may fail in any way, so long as it enrols nobody.
        if stage.server?.lacksRoot == true, exchange.outcome != .accepted { exchange.outcome = .refused }
        try settleDetour(of: exchange)
        try settleAdmission(of: exchange, in: step)
        if exchange.outcome != .accepted, passesOnError(exchange, since: start) {
            exchange.outcome = .accepted
            exchange.wasShownByPush = true
        }
        if findsNobody(exchange) {
            exchange.outcome = .accepted
            exchange.foundNobody = true
        }
        let route = exchange.sent.route.name
        if exchange.outcome == .throttled {
            throw stage.pacer.noteThrottling(exchange.reply, quoted: exchange.answer, on: route)
        }
        stage.pacer.noteAnswer(on: route)
        sockets.add(exchange, as: step.action == .together ? exchange.sent.step.actor : step.actor)
        try readReply(exchange)
        remember(exchange)
        if exchange.sent.route === profile.route(exchange.sent.step.action) {
            planner.note(exchange.sent.step, succeeded: exchange.outcome == .accepted)
        }
        return exchange
    }

    /// A relay may answer with whatever APNs told it, and any server may fail a publish whose push met trouble, or still
    /// be waiting for its push's reply. It has then accepted the publish all the same.
    private func passesOnError(_ exchange: Exchange, since start: Double) -> Bool {
        guard exchange.sent.route.effect == .publish else { return false }
        let own = inbox.pushes.filter { $0.arrival >= start && ["", exchange.sent.mark].contains($0.mark) }
        let isWaiting = exchange.reply == nil && exchange.failure == nil
        let isValid = exchange.sent.step.expectation?.verdict.isAboutRefusal != true && exchange.sent.changes.isEmpty
        let isRelayed = exchange.sent.route.namesDevice && exchange.reply != nil
        return own.contains { push in
            (isWaiting && push.isLate) || (isValid && push.answer.isTrouble && !push.hasExpiredToken)
                || (isRelayed && push.answer != .success && push.target.token == exchange.target.token)
        }
    }

    /// Whether a valid request was refused only because its address is not held, as calibration has seen this server do.
    private func findsNobody(_ exchange: Exchange) -> Bool {
        var step: Step { exchange.sent.step }
        guard exchange.outcome == .refused, [.setUp, .control, .accepted].contains(step.expectation?.verdict),
            exchange.reply?.status == stage.calibration.with({ $0.unheldStatuses[step.action] })
        else { return false }
        guard step.action == .publish else {
            return installs[step.actor]?.addresses.isDisjoint(with: step.addresses) ?? true
        }
        // Where the check is about the pushes, this says that they are missing.
        if step.expectation?.verdict == .setUp, step.expectation?.delivery?.focus != nil { return true }
        let named = step.addresses.map { Address($0.address, in: step.values[.credID]) }
        return installs.values.allSatisfy { $0.addresses.isDisjoint(with: named) }
    }

    private func readReply(_ exchange: Exchange) throws {
        guard let reply = exchange.reply else { return }
        var step: Step { exchange.sent.step }
        let template = exchange.sent.route.template
        let newCookies = exchange.newCookies
        if !newCookies.isEmpty, let jar = sessions[step.actor]?.cookies {
            sessions[step.actor]?.cookies = jar.adding(newCookies)
        }
        guard template.readsReply else { return }
        guard exchange.outcome == .accepted || (step.action == .setUp && exchange.outcome == .unclear) else {
            return try readGrants(ofRefusal: exchange, reply)
        }
        let cookies = exchange.sent.composer.inputs.cookies.adding(newCookies)
        exchange.captures = try exchange.sent.composer.read(reply, cookies: cookies)
        let required = template.grantedNames + (step.action == .publish ? [] : template.capturedNames)
        if !exchange.sent.mayClose, let missing = required.first(where: { exchange.captures[$0] == nil }) {
            throw PlayError.inconclusive(
                "the reply to \(exchange.requestLine) holds no '\(missing)' where the profile looks for it. Is this the right server? It was: \(exchange.answer)"
            )
        }
    }

    /// A forger keeps whatever a refusal holds (K2), but what it sent itself is no gift.
    private func readGrants(ofRefusal exchange: Exchange, _ reply: HTTPResponse) throws {
        let names = exchange.sent.route.template.grantedNames
        guard !names.isEmpty else { return }
        let found = try exchange.sent.composer.read(reply, cookies: exchange.newCookies)
        exchange.grantedAnyway = found.filter { name, value in
            names.contains(name) && !value.isEmpty && exchange.sent.request.bytes.find(value) == nil
        }
        for (name, value) in exchange.grantedAnyway { wallet.keep(value, ofRefusal: name) }
    }

    private func remember(_ exchange: Exchange) {
        var step: Step { exchange.sent.step }
        let route = exchange.sent.route
        for grant in route.givenNames.compactMap(profile.grant) {
            guard let value = exchange.captures[grant.name] else { continue }
            wallet.deposit(value, as: Claim(grant, by: step))
            if grant.isCredential { stage.keepSecret([value]) }
        }
        guard exchange.outcome == .accepted else { return }
        if route.isSigned, let counter = installs[step.actor]?.device.counter {
            installs[step.actor]?.device.counter = max(counter, exchange.sent.counter)
        }
        switch route.effect {
        case .enrol:
            if let term = step.values[.deviceID] { installs[step.actor]?.deviceID = term }
            sessions[step.actor]?.captures.merge(exchange.captures) { $1 }
        case .hold:
            installs[step.actor]?.target = exchange.target
            installs[step.actor]?.addresses.formUnion(step.listedAddresses)
            confidences.append((exchange.target.token.bytes, step.actor))
        case .release: installs[step.actor]?.addresses.subtract(step.addresses)
        case .claimSecret:
            // Where the server chooses the ID, a second registration makes another room, which no step names.
            if let scope = step.scope, assigned[scope.term] == nil {
                acknowledged[scope] = exchange.value(.secret)
                assigned[scope.term] = exchange.captures[scope.kind.field.rawValue]
                assigned[scope.secretTerm] = exchange.captures[Field.secret.rawValue]
            }
            confidences += ByteEncoding.allCases.map { ($0.encode(exchange.value(.secret) ?? []), nil) }
        default: break
        }
    }

    /// What a reply gives away (G5): a stored secret, or another install's token. Quoting the request is no leak.
    package func leak(in exchange: Exchange) -> String? {
        guard !confidences.isEmpty, exchange.captures[Field.secret.rawValue] == nil, let reply = exchange.reply else {
            return nil
        }
        let text = reply.body + reply.headers.fields.flatMap(\.value.bytes)
        let found = confidences.first { value, owner in
            owner != exchange.sent.step.actor && value.count >= 32 && text.find(value) != nil
                && exchange.sent.request.bytes.find(value) == nil
                && value != installs[exchange.sent.step.actor]?.target?.token.bytes
        }
        return found.map { $0.owner == nil ? "a stored secret" : "another install's device token" }
    }
}
