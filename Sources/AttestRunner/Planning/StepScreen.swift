import AttestMint
import AttestProfile
import AttestScenario

/// Finds why a profile or a server cannot play a step as it is meant.
struct StepScreen {
    let facts: Facts

    private var config: Config { facts.config }
    private var controlsServer: Bool { facts.reach.controlsServer }

    func skip(_ step: Step) -> Skip? {
        if step.action == .restart, !controlsServer {
            return Skip(reason: "only a server from --start can be restarted", bearing: .gap)
        }
        if step.values[.role] == Seating.noSeat { return Skip(reason: "a room has only two seats") }
        if step.action == .send { return skip(message: step) }
        guard step.action.isRequest else { return nil }
        guard let route = config.profile.route(of: step) else {
            return Skip(reason: "the profile has no '\(step.action)'" + (step.action.isOwnRoute ? "" : " operation"))
        }
        let usage = route.usage
        guard facts.url(for: step.action) != nil else {
            return Skip(reason: "only --room-url was given", bearing: .gap, isWaived: true)
        }
        if step.changes.has(.systemRoot), !controlsServer {
            return Skip(
                reason: "the decoy root was not tried: only --start can put it among a server's system roots",
                bearing: .assumption)
        }
        let changes = step.changes
        if facts.variant(for: step.action).contains(where: { changes.deviations.contains(where: $0.masks) }) {
            return Skip(reason: "it cannot be tried until the lockout is mended", bearing: .assumption)
        }
        func isNamed(_ field: Field) -> Bool { step.values[field] != nil || changes.contains { $0.field == field } }
        let hasChallenge = route.challenge != nil || step.action == .challenge
        if isNamed(.challenge), !hasChallenge {
            return Skip(reason: "the profile fetches no challenge for '\(route.name)'")
        }
        for field in [Field.timestamp, .nonce]
        where isNamed(field) && !(step.values[field] == "{newest}" && usage.uses(.nonce)) {
            guard !usage.uses(field) || facts.ignores(field, in: route) else { continue }
            return Skip(
                reason: usage.uses(field)
                    ? "the server ignores the \(field) of '\(route.name)'"
                    : "the profile's '\(route.name)' has no \(field)")
        }
        for field in facts.habits.ignoredValues[route.name] ?? []
        where changes.contains(where: { $0.field == field }) || (field == .keyID && step.values[field] != nil) {
            return Skip(reason: "the server ignores the \(field) of '\(route.name)'")
        }
        if let skip = config.policies.skip(step) { return skip }
        if let kind = route.scope, route.assigns(kind.field), isNamed(.secret) {
            return Skip(reason: "the server chooses each \(kind.field), so none is registered twice")
        }
        if !route.hasProof, step.action != .challenge,
            step.values[.counter] != nil || changes.contains(where: { $0 == .unsigned || $0.deviation != nil })
        {
            return Skip(reason: "the profile's '\(route.name)' carries no assertion")
        }
        if let field = usage.captured.first(where: { step.values[$0] != nil }) {
            return Skip(reason: "the profile's '\(route.name)' takes its \(field) from a capture")
        }
        if let field = unsentField(of: step, on: route) {
            return Skip(reason: "the profile's '\(route.name)' does not send \(field)")
        }
        if step.changes.has(framing: .claimed), !AppClaim(of: step.changes, config: config).alters(usage) {
            return Skip(
                reason: "the profile's '\(route.name)' does not name the app or its environment")
        }
        let obstacle = changes.lazy.compactMap { self.obstacle(to: $0, on: route) }.first
        return obstacle.map { Skip(reason: "the profile's '\(route.name)' \($0)") }
    }

    /// A room that relays nothing at all is no reason to skip: its checks have no verdict.
    private func skip(message step: Step) -> Skip? {
        if step.isOddMessage { return nil }
        if config.profile.route(.connect)?.isRoomless == true { return Skip(reason: "the profile's socket is no room") }
        guard step.isMessage, facts.habits.room?.relays == true,
            let role = config.profile.roles.first(where: { $0.role == step.values[.role] }),
            !facts.habits.relays(from: role)
        else { return nil }
        return Skip(reason: "the messages of '\(role.name)' are not relayed")
    }

    /// A value that the step is about, and that would not reach the wire.
    private func unsentField(of step: Step, on route: Route) -> Field? {
        let usage = route.usage
        if step.values[.keyID] != nil, !usage.carried.contains("keyID") { return .keyID }
        if step.addresses.contains(where: { $0.credID != nil }), !usage.uses(.credID) { return .credID }
        // A ticket names its room, though the request may not.
        func isImplied(_ field: Field) -> Bool {
            field == .authorID || route.needs.contains { $0.source.scope?.field == field }
        }
        return step.action.inputs.first {
            step.values[$0] != nil && !usage.uses($0) && !isImplied($0) && ($0 == .secret || !route.assigns($0))
        }
    }

    private func obstacle(to change: Change, on route: Route) -> String? {
        let usage = route.usage
        return switch change {
        case .framing(.respaced), .padded: usage.hasJSONBody ? nil : "has no JSON body"
        case .extra(let place, _, _): usage.hasJSONBody || !place.isInBody ? nil : "has no JSON body"
        case .macKey: route.has(.mac) ? nil : "has no MAC"
        case .framing(.noFirstMessage): route.template.hasFirstMessage ? nil : "has no first message"
        case .framing(.macAsArray): usage.macParameter == nil ? "does not send the MAC in its query or form" : nil
        case .field(let field, let change): obstacle(to: change, of: field, on: route)
        case .credential(let name, let change): obstacle(to: change, ofCredential: name, on: route)
        case .mint, .framing, .detour, .bytes, .opcode, .fragments, .pause: nil
        }
    }

    private func obstacle(to change: CredentialChange, ofCredential name: String, on route: Route) -> String? {
        guard route.has(.credential(name)) || route.objects.contains(where: { $0.name == name }) else {
            return "sends no credential '\(name)'"
        }
        let grant = config.profile.grant(named: name)
        switch change {
        case .forged(.missing), .forged(.empty):
            return route.usage.inPath.contains(name) ? "would be another route without the '\(name)' in its path" : nil
        case .forged, .guessed, .text: return nil
        case .again, .superseded, .revoked, .heldBy, .fromRefusal:
            return grant == nil ? "is not granted its '\(name)'" : nil
        case .grantedFor:
            let isScoped = grant?.source.scope != nil || grant?.belongsToAddress == true
            return isScoped ? nil : "has a '\(name)' that is for no room, game or address"
        case .swapped(let other):
            return grant == nil || config.profile.grant(named: other) == nil ? "cannot swap in '\(other)'" : nil
        }
    }

    private func obstacle(to change: FieldChange, of field: Field, on route: Route) -> String? {
        let (name, usage, hasFirstMessage) = (field.rawValue, route.usage, route.template.hasFirstMessage)
        switch change {
        case .signedOver where field == .body:
            if usage.bodyStandIn == "body", !usage.signed.contains("body"), !usage.carried.contains("bodyHash") {
                return "does not sign its body, so whoever sees a request on its way can change that"
            }
            return usage.bodyStandIn == nil
                ? "has no body to change; if its body holds the assertion, name the app's own data 'content'" : nil
        case .signedOver: return usage.signed.contains(name) ? nil : "does not sign \(name)"
        case .macOver: return usage.authenticated.contains(name) ? nil : "has no MAC over \(name)"
        case .omit where usage.inPath.contains(name): return "would be another route without the \(name) in its path"
        case .omit: return usage.carried.contains(name) ? nil : "does not send \(name)"
        case .type: return usage.inBody.contains(name) && usage.hasJSONBody ? nil : "has no \(name) in a JSON body"
        case .encoded, .spelling: return usage.encodings[name] == nil ? "does not encode \(name)" : nil
        case .set, .edit:
            if field == .body { return usage.hasJSONBody || hasFirstMessage ? nil : "has no JSON body" }
            // A changed ID or hash proves something only if the server sees it.
            let isUsed =
                [.keyID, .bodyHash].contains(field)
                ? usage.carried.contains(name) : usage.uses(field) || field == .method
            return isUsed ? nil : "does not send \(name)"
        }
    }
}
