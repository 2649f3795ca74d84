import AttestCoding
import AttestProfile
import AttestRules
import AttestScenario

/// Follows the marks of a play, and sees whether a request has reached what is not its own (K6), or another object
/// than it was signed for (G6). No status is evidence of that, so checks and the model both leave it to this judge.
struct TrespassJudge {
    /// One actor's plain request to one route, with the same grants each time.
    private struct View: Hashable {
        let actor: String
        let route: String
        let grants: [Bytes]
    }

    private struct Sight {
        /// Nil if the request was refused.
        let marks: Set<String>?
        /// Whether the reply before it showed the same, so that looking does not change it.
        let isSteady: Bool
        /// How many trespasses there had been.
        let age: Int
    }

    /// The actor that sent each mark.
    private var authors: [String: String] = [:]
    private var sights: [View: Sight] = [:]
    private var trespasses: [(exchange: Exchange, owner: String)] = []
    /// The requests that named another object in their query, with that object.
    private var overrides: [(exchange: Exchange, object: Bytes)] = []
    /// Whether an actor has been shown another's mark without asking for it, as in a public feed.
    private var isPublic = false

    /// Why an accepted trespass proves nothing either way. Nil if it does, or there was none.
    var blindSpot: String? {
        guard let accepted = trespasses.first(where: { $0.exchange.outcome == .accepted })?.exchange else { return nil }
        if isPublic { return "each install is shown the other's marks anyway" }
        let route = accepted.sent.route
        let mayEnd = route.template.method == "DELETE" || !route.template.revoked.isEmpty
        let couldSee = sights.values.contains { $0.marks.map { mayEnd || !$0.isEmpty } == true }
        return couldSee
            ? nil : "'\(route.name)' serves another install's object, and no reply has a ${mark} to show whose"
    }

    mutating func judge(_ exchange: Exchange, of step: Step) throws {
        let sent = exchange.sent
        guard sent.route.action.isOwnRoute, let reply = exchange.reply else { return }
        let text = authors.isEmpty ? [] : reply.body.text.lowercased().bytes
        let shown = Set(authors.keys.filter { text.find($0.bytes) != nil && sent.request.bytes.find($0.bytes) == nil })
        if !sent.mark.isEmpty { authors[sent.mark] = sent.step.actor }

        if let (name, owner) = step.borrowing, sent.route.guardsProperty(name) {
            trespasses.append((exchange, owner))
            if shown.contains(where: { authors[$0] == owner }) {
                try convict(exchange, "which holds its owner's mark", .leak)
            }
        } else if let object = sent.objectInQuery {
            overrides.append((exchange, object))
        } else if step.isPlain, step.action == sent.step.action {
            try compare(exchange, showing: shown)
        } else if sent.route.writes {
            sights = [:]
        }
    }

    private mutating func compare(_ look: Exchange, showing shown: Set<String>) throws {
        let sent = look.sent
        let actor = sent.step.actor
        let view = View(
            actor: actor, route: sent.route.name, grants: sent.grants.filter { !$0.grant.isOnce }.map(\.value))
        for (request, object) in overrides where shown.contains(request.sent.mark) && view.grants.contains(object) {
            let got = "\(request.answer), and then the object in the query has its mark"
            let evidence = request.evidence(
                of: request.sent.step, expected: "no effect but on the signed path", got: got)
            throw Failure(
                .g6, .wrongAcceptance, request.sent.step, cause: "object-in-query", defect: .overriddenObject,
                evidence: evidence)
        }
        for (trespass, owner) in trespasses where owner == actor && shown.contains(trespass.sent.mark) {
            try convict(trespass, "and then '\(view.route)' shows its mark to the owner")
        }
        isPublic = isPublic || shown.contains { authors[$0] != actor }

        let marks = look.outcome == .accepted ? shown : nil
        let before = sights[view]
        if let before, before.isSteady, let had = before.marks, marks?.isSuperset(of: had) != true,
            let trespass = trespasses.dropFirst(before.age).last(where: { $0.owner == actor })
        {
            try convict(trespass.exchange, "and then '\(view.route)' no longer gives the owner what it did")
        }
        // The owner's own writes explain whatever changes next.
        if sent.route.writes, sent.route.template.grantedNames.isEmpty {
            sights = sights.filter { $0.key.actor != actor }
        }
        sights[view] = Sight(marks: marks, isSteady: before?.marks == marks, age: trespasses.count)
    }

    private func convict(_ trespass: Exchange, _ sign: String, _ breach: Breach = .wrongAcceptance) throws {
        guard !isPublic else { return }
        let step = trespass.sent.step
        let evidence = trespass.evidence(
            of: step, expected: "nothing of the owner's shown or changed", got: "\(trespass.answer), \(sign)")
        throw Failure(.k6, breach, step, cause: "property-of-other", defect: .propertyOfOtherUser, evidence: evidence)
    }
}

extension Route {
    /// Whether this grant names something of its holder's that the route must keep from others.
    package func guardsProperty(_ name: String) -> Bool {
        let hasOtherProof = isSigned || needs.contains { $0.isPersonal && $0.name != name }
        let isRevoked = template.revoked.contains(name) && has(.credential(name)) && hasOtherProof
        return !template.isShared && (isRevoked || (showsUser && objects.contains { $0.name == name }))
    }
}

extension Sent {
    fileprivate var objectInQuery: Bytes? {
        changes.extras(in: .query).first { extra in route.objects.contains { $0.name == extra.name } }?.value?.bytes
    }
}

extension Step {
    fileprivate var isPlain: Bool { changes.isEmpty && values == values.keeping(.roomID, .credID) }
}
