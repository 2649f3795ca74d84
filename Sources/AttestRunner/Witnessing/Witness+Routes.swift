import AttestCoding
import AttestPlatform
import AttestProfile
import AttestScenario

/// A refused request's mark, in the reply of its route's witness.
struct Sighting {
    let refusal: Refusal
    let seen: Exchange
}

extension Route {
    /// Whether any working credential gets a request through, and lives on after it.
    fileprivate var needsOnlyItsGrant: Bool { !isSigned && objects.isEmpty && template.revoked.isEmpty }
}

// What a refusal may leave on any route: a grant that works, or its mark.

extension Witness {
    /// Plays a step after its set-up. Returns nil if it cannot.
    typealias Play = (Step) throws -> Exchange?

    /// Whether the refusal could have held a grant, and holds none.
    func hasSearchedReply(of refusal: Refusal) -> Bool {
        let exchange = refusal.exchange
        guard !exchange.sent.route.template.grantedNames.isEmpty, exchange.grantedAnyway.isEmpty else { return false }
        if !exchange.isReadable { unseen.insert(.grant) }
        return exchange.isReadable && sight.sees(.grant)
    }

    /// Each grant in the refusal is tried on a route that it guards (K2).
    func grantLooks(_ refusal: Refusal, _ later: ArraySlice<Step>) -> [Look] {
        refusal.exchange.grantedAnyway.keys.sorted().compactMap { name in
            let guarded = profile.routes.filter { $0.has(.credential(name)) }
            guard let route = guarded.first(where: \.needsOnlyItsGrant) ?? guarded.first, sees(.grant),
                let step = request(to: route, after: refusal, before: later)
            else {
                unseen.insert(.grant)
                return nil
            }
            let use = step.applying([.credential(name, .fromRefusal)]).expecting(.refused)
            return Look(trace: .grant, step: use, sign: "the '\(name)' in its reply works")
        }
    }

    /// Looks at once, since the next request may overwrite what this one left.
    func findMark(of refusal: Refusal, before later: ArraySlice<Step> = [], playing play: Play) rethrows
        -> Sighting?
    {
        guard refusal.exchange.sent.route.template.witness != nil, sees(.mark) else { return nil }
        marked.append(refusal)
        guard !isReplay(refusal), let step = witnessRequest(after: refusal, before: later), let seen = try play(step)
        else { return nil }
        return count(of: refusal.exchange, in: seen) > 0 ? Sighting(refusal: refusal, seen: seen) : nil
    }

    /// Looks again after a valid request of its own. A witness that does not show that one has shown nothing.
    func findMarksAtEnd(playing play: Play) rethrows -> Sighting? {
        var open = marked
        while let first = open.first {
            let route = first.exchange.sent.route
            func isAlike(_ other: Refusal) -> Bool {
                other.step.action == first.step.action && other.step.keyOwner == first.step.keyOwner
                    && other.step.scope == first.step.scope
            }
            let refusals = open.filter(isAlike)
            open.removeAll(where: isAlike)
            // One that never enrolled, or names an unknown room, has no view of its own.
            guard let valid = request(to: route, after: first, before: []), let control = try play(valid),
                control.outcome == .accepted
            else { continue }
            guard let step = witnessRequest(after: first, before: []), let seen = try play(step),
                case let once = count(of: control, in: seen), once > 0
            else {
                unseen.insert(.mark)
                continue
            }
            // A replay has the mark of a request that was accepted.
            if let applied = refusals.first(where: { count(of: $0.exchange, in: seen) > (isReplay($0) ? once : 0) }) {
                return Sighting(refusal: applied, seen: seen)
            }
        }
        return nil
    }

    private func isReplay(_ refusal: Refusal) -> Bool { acceptedMarks.contains(refusal.exchange.sent.mark) }

    /// Either half of a mark counts, since the one that was signed may differ from the one that was sent.
    private func count(of request: Exchange, in seen: Exchange) -> Int {
        guard seen.outcome == .accepted, let text = seen.reply?.body.text.lowercased() else { return 0 }
        let mark = request.sent.mark
        return [mark.prefix(mark.count / 2), mark.suffix(mark.count / 2)].map {
            text.components(separatedBy: String($0)).count - 1
        }.max() ?? 0
    }

    private func witnessRequest(after refusal: Refusal, before later: ArraySlice<Step>) -> Step? {
        let name = refusal.exchange.sent.route.template.witness ?? ""
        return profile.route(.route(name)).flatMap { request(to: $0, after: refusal, before: later) }
    }

    /// A valid request by the install that a refusal named, in its room or game.
    private func request(to route: Route, after refusal: Refusal, before later: ArraySlice<Step>) -> Step? {
        let actor = refusal.step.action == .enrol ? refusal.step.actor : refusal.step.keyOwner
        let scope = refusal.step.scope.flatMap { $0.kind == route.scope ? $0.term : nil }
        var step = route.plainStep(by: actor, in: scope)
        guard route.isSigned, let install = installs[actor] else { return step }
        // A server that applied the refusal may have stored its counter too. Other looks may go first.
        let sent = Int(highest[actor] ?? 0)
        let lead = sent - Int(install.storedCounter) + 1
        guard sent + 4 <= UInt32.max, isSpare(sent + 4, of: actor, before: later) else { return nil }
        step.values[.counter] = "+\(max(1, lead))"
        return step
    }
}
