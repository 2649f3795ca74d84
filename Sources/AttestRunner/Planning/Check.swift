import AttestCoding
import AttestFaults
import AttestProfile
import AttestRules
import AttestScenario

/// A scenario that someone declared, with an ID, a rule and a sentence.
package struct Check: Sendable {
    /// What a check needs beyond what its steps show.
    package enum Need: Hashable, Sendable {
        /// It takes long, or restarts the server.
        case slow
        /// The protocol's own identifiers, limits or HTTP, which another wire need not have.
        case protocolWire
        /// A habit of the protocol that a sound server need not share. Without it there is nothing to check.
        case convention
        /// The same for what the protocol's rooms do with a message.
        case protocolRelay
        /// Its later cases rest on the earlier ones, so none may be left out.
        case everyCase
        case registeredRooms
        /// That the server can tell which install makes this request.
        case namedInstall(Action)
        case policy(Policy)
        /// That this request has the field on its wire.
        case carried(Field, by: Action)
        /// That a challenge is issued to someone in particular.
        case boundChallenge
        /// That each signed request answers a challenge.
        case requestChallenge
        /// That an enrolment spells its key ID out.
        case encodedKeyID
        /// That a device token is sent as the text that it is given.
        case tokenAsText
        /// That the case of this request's MAC matters.
        case casedMAC(Action)
        /// That this identifier may have any form.
        case freeIdentifier(Field)
        /// That a room can be forgotten while one of its nonces is still spent.
        case forgettableRoom
        /// That the server has games beside its rooms. Without them there is nothing to check.
        case pushHalf
        case leakedBearer, leakedKey
        /// A leaked key, where a finding can hold without one having been tried.
        case anyLeakedKey
        /// It is a vector for verifier libraries, and no server need get it right.
        case library
        /// It is played on each route that has some guard.
        case routes
        /// The same, where the guard or the socket is that of an app with logins.
        case logins
        /// That two installs are two users.
        case severalUsers
        /// That a signed request names its install by something that a step can change.
        case namesOtherInstall
        case allowedCategories, allowedBundleVersions, verifiedReceipts
    }

    /// A check's steps on a profile, with their set-up: one list, or one for each route that the check is about.
    package struct Declaration: Sendable {
        /// Why there is nothing to check, if there is no list.
        package let absence: String
        package let lists: @Sendable (Profile) -> [(route: String?, steps: [Step])]

        package init(absence: String = "", lists: @escaping @Sendable (Profile) -> [(route: String?, steps: [Step])]) {
            self.absence = absence
            self.lists = lists
        }
    }

    package var id: String
    package let rule: Rule
    package let sentence: String
    /// Where there is a declaration, these are an example: what it comes to on the reference server.
    package private(set) var steps: [Step]
    package var declaration: Declaration?
    /// Nil where its rule alone says what a failure means.
    package var defect: Defect?
    /// Set in each variant of a check that is played route by route.
    package private(set) var route: String?
    /// The traces that its refusals are searched for. Nil is all of them.
    package var witnessed: Set<Trace>?
    package private(set) var needs: [Need] = []
    /// The reference server's faults that this check is proved to detect.
    package var faults: [Fault] = []
    /// If its cases are golden vectors too: the reason for each refusal, of which the last repeats. Empty if they are valid.
    package var vectorReasons: [String]?
    /// Whether this is the plain request that all its neighbours rest on. It fails where they are inconclusive.
    package var isBaseline = false
    /// Whether it shows one of the worst holes in a few requests, and so is played first.
    package var isUrgent = false
    /// A finding that its rule does not decide, and that cannot hold if it fails.
    package var alsoBreaks: Finding?
    /// Whether it can run against a server that trusts none of our roots.
    package var needsNoEnrolment = false

    package init(id: String, rule: Rule, defect: Defect? = nil, sentence: String, steps: [Step]) {
        self.defect = defect
        self.id = id
        self.rule = rule
        self.sentence = sentence
        self.steps = steps
    }

    /// A vector's ID is its check's, perhaps with a number or `twin` after it.
    package static func id(ofVector id: String) -> String {
        id.split(separator: "/").prefix { !$0.isDigits && $0 != "twin" }.joined(separator: "/")
    }

    package func needing(_ more: Need...) -> Check { needing(more) }

    package func needing(_ more: [Need]) -> Check {
        var check = self
        check.needs += more
        return check
    }

    package func replacingSteps(_ steps: [Step]) -> Check {
        var check = self
        check.steps = steps
        check.declaration = nil
        return check
    }

    /// What is played on a profile. Steps that come from a file are given their grants, and no other set-up.
    package func variants(on profile: Profile) -> [Check] {
        let lists =
            declaration?.lists(profile) ?? [(route, SetUpPlanner.plan(steps, for: profile, adding: \.isGrant))]
        return lists.map { route, steps in
            var variant = replacingSteps(steps)
            variant.route = route
            return variant
        }
    }

    /// Why no variant is played, given why each is not. Nil if one is.
    func skip(among skips: [Skip?]) -> Skip? {
        let reasons = skips.compactMap { $0 }
        return reasons.count < skips.count ? nil : reasons.weightiest ?? Skip(reason: declaration?.absence ?? "")
    }

    /// The valid twin of a defective request: the control that follows it, or else itself without its deviations.
    package func control(of index: Int) -> Step? {
        var step = steps[index]
        guard step.action.isRequest else { return nil }
        if let control = steps[index...].first(where: { $0.expectation?.verdict == .control }),
            control.action == step.action, control.actor == step.actor, control.addresses == step.addresses
        {
            return control
        }
        guard !step.changes.isEmpty else { return nil }
        step.changes = []
        return step
    }

    /// Whether it has no control, and so is only for a server that must refuse every fake device.
    package var isForProduction: Bool {
        needsNoEnrolment && defect == .publicTestRoot && !steps.contains { $0.expectation?.verdict == .control }
    }

    /// False for a scenario that the fuzzer's model must judge.
    package var hasExpectations: Bool { steps.contains { $0.expectation != nil } }

    package var expectsPushes: Bool { steps.contains { $0.expectation?.delivery != nil } }

    package var claimsAnotherApp: Bool { steps.contains { $0.changes.has(framing: .claimed) } }

    package var isAboutPolicy: Bool { needs.contains { if case .policy = $0 { true } else { false } } }

    var judgesChallengesFirst: Bool {
        steps.prefix { ($0.steps.first ?? $0).action == .challenge }.contains { $0.expectation?.verdict == .unseen }
    }

    /// Whether a socket must receive a message that another has sent.
    var needsMessage: Bool {
        steps.contains { $0.action == .receive && $0.changes.opcode ?? 1 <= 2 && $0.expectation?.verdict != .either }
    }

    var hasPremise: Bool { steps.contains { $0.expectation?.isPremise == true } }

    package var hasRace: Bool { steps.contains { $0.action == .together } }

    package var restarts: Bool { steps.contains { $0.action == .restart } }

    /// Whether it waits out one of the server's windows.
    package var waitsOutWindow: Bool {
        steps.contains { $0.action == .wait && !$0.isBriefWait }
    }

    package var isSlow: Bool { needs.contains(.slow) || restarts || waitsOutWindow }
}
