import AttestFaults
import AttestProfile
import AttestRules
import AttestRunner
import AttestScenario

/// One way to get a guard wrong, written once for every site that has the guard.
struct GuardCase: Sendable {
    let defect: Defect
    let sentence: String
    let steps: @Sendable (Call) -> [Step]

    init(_ defect: Defect, _ sentence: String, @Steps steps: @escaping @Sendable (Call) -> [Step]) {
        self.defect = defect
        self.sentence = sentence
        self.steps = steps
    }

    var twice: GuardCase { GuardCase(defect, sentence) { call in steps(call) + steps(call) } }
}

/// Where a family's check is played.
enum GuardSite {
    case one(Draft)
    case each(RouteChoice)

    static var enrolment: GuardSite { .one(Enrol(alice).draft) }
    static var request: GuardSite { .one(Request(alice).draft) }
    static var gamePublish: GuardSite { .one(Publish(alice, to: home, in: AttestChecks.game).draft) }
    static var game: GuardSite { .one(RegisterGame(alice, AttestChecks.game).draft) }
    static var room: GuardSite { .one(RegisterRoom(AttestChecks.room).draft) }
    static var connect: GuardSite { .one(Connect(alice, to: AttestChecks.room).draft) }
    static var message: GuardSite { .one(Message().draft) }
}

extension Check {
    /// A row of a family's table: one case at one site, with its ID and its rule there.
    init(
        _ id: String, _ rule: Rule, _ guardCase: GuardCase, at site: GuardSite, _ sentence: String? = nil,
        detects faults: Fault..., vector: String? = nil
    ) {
        let sentence = sentence ?? guardCase.sentence
        switch site {
        case .each(let routes):
            self.init(id, rule, guardCase.defect, sentence, faults: faults, onEach: routes, steps: guardCase.steps)
        case .one(let draft):
            self.init(id, rule, guardCase.defect, sentence, faults: faults, vector: vector) { profile in
                // Where the profile lacks the request, its plan says so.
                let route = profile.route(draft.step.action) ?? Profile.builtIn.route(draft.step.action)
                return route.map { guardCase.steps(Call($0, in: profile, as: draft.step)) } ?? []
            }
        }
    }
}

extension RouteChoice {
    static let signedTimestamp = assertion.that("signs a timestamp") { $0.route.has(.timestamp) }
    static let signedNonce = assertion.that("signs a nonce") { $0.route.has(.nonce) }

    static func provingSecret(of kind: Scope.Kind) -> RouteChoice {
        provingKey(that: "under `routes` proves a \(kind)'s secret") {
            $0.has(.secret) && ($0.action.isOwnRoute ? $0.scope == kind : $0.action == .publish && kind == .game)
        }
    }

    /// Any request whose MAC has no rule of a room's or a game's.
    static let otherMAC = route(that: "has a MAC under another key") {
        $0.has(.mac) && !$0.has(.secret) && $0.action != .connect
    }

    static func roomMAC(over field: Field) -> RouteChoice {
        provingSecret(of: .room).that("under `routes` has a room's MAC over a \(field)") {
            $0.route.hasOnlyMAC(over: field)
        }
    }

    static func otherMAC(over field: Field) -> RouteChoice {
        provingKey(that: "has a MAC over a \(field), outside a room") {
            $0.hasOnlyMAC(over: field) && $0.action != .connect && (!$0.has(.secret) || $0.scope != .room)
        }
    }

    /// A publish proves a secret only in a game.
    private static func provingKey(that trait: String, _ isChosen: @escaping @Sendable (Route) -> Bool) -> RouteChoice {
        RouteChoice(trait: trait) { profile in
            profile.routes.filter(isChosen).map { Call($0, in: profile, as: profile.guardedStep(to: $0, by: alice)) }
        }
    }

    var besideTimestamp: RouteChoice { that(trait + ", beside a timestamp") { $0.route.has(.timestamp) } }

    var exceptMessage: RouteChoice { that(trait + ", other than `message`") { $0.route.action != .message } }
}

extension Route {
    /// A signed route's timestamp and nonce are its assertion's. An enrolment's nonce is tried with a second key,
    /// which is no replay if the MAC says whose it is.
    fileprivate func hasOnlyMAC(over field: Field) -> Bool {
        let namesKey = !usage.authenticated.isDisjoint(with: ["deviceID", "keyID", "attestation", "body", "bodyHash"])
        return !isSigned && usage.authenticated.contains(field.rawValue)
            && !(field == .nonce && effect == .enrol && namesKey)
    }
}
