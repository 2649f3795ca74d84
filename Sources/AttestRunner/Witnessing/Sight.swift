import AttestCrypto
import AttestProfile
import AttestScenario
import AttestSystem

/// Which traces can be seen on a server. Each was first seen after a valid request, so that a witness who finds
/// nothing has really looked.
package struct Sight: Sendable {
    package internal(set) var visible = Set<Trace>()
    /// Whether a publish with no credID reaches its addresses. If not, the witness keeps its own in a game.
    var reachesAccounts = true

    /// Sees nothing.
    package init() {}

    /// Tries those of the traces that the checks could leave.
    init(of wanted: Set<Trace>, on testbed: Testbed, seesPushes: Bool) {
        let prober = Prober(testbed: testbed, seesPushes: seesPushes)
        if !wanted.isDisjoint(with: [.address, .deletion, .token, .push]) {
            reachesAccounts = testbed.profile.hasAccountScope && prober.passes(prober.holding(in: nil))
        }
        let scope = reachesAccounts ? nil : Witness.game
        let results = Threads.map(Array(wanted), jobs: wanted.count) { ($0, prober.sees($0, in: scope)) }
        visible = Set(results.filter(\.1).map(\.0))
    }

    package func sees(_ trace: Trace) -> Bool { visible.contains(trace) }
}

private struct Prober: Sendable {
    let testbed: Testbed
    let seesPushes: Bool

    private var profile: Profile { testbed.profile }

    func passes(_ steps: [Step]) -> Bool {
        guard testbed.profile.withSetUp(steps).allSatisfy({ testbed.facts.skip($0) == nil }) else { return false }
        var attempt = testbed.probe(steps, Play.Manner(seesPushes: seesPushes))
        attempt.auditPushes()
        return attempt.ending.isPass
    }

    func sees(_ trace: Trace, in scope: String?) -> Bool {
        let countsRecipients = profile.route(.publish)?.template.capturedNames.contains("recipients") == true
        let seesHolders = seesPushes || countsRecipients
        switch trace {
        case .challenge, .grant, .data, .mark: return true
        case .ownEffect: return false
        case .counter: return passes([testbed.profile.plainRequest(by: "probe")])
        case .key:
            // Without the handle that an accepted enrolment returns, a request fails whether or not the key was kept.
            guard let request = profile.route(.request), let enrol = profile.route(.enrol) else { return false }
            return !enrol.template.capturedNames.contains(where: request.usage.names.contains)
                && request.needs.allSatisfy { !$0.source.isSigned && $0.source !== enrol }
                && passes([testbed.profile.plainRequest(by: "probe")])
        case .gameSecret: return isKeyedBySecret(.publish) && passes(Area.games.plainFlow(given: testbed.facts))
        case .roomSecret: return profile.proverOfRoomSecret != nil && passes(Area.rooms.plainFlow(given: testbed.facts))
        case .address: return seesHolders && !profile.assignsAddresses && passes(holding(in: scope))
        case .push: return seesPushes && passes(holding(in: scope))
        case .deletion:
            let release = Step(.unregister, "holder", to: [Address("{second}", in: scope), Address("{x}", in: scope)])
            return seesHolders
                && passes(holding(in: scope) + [release.expecting(.setUp), publish(in: scope, reaching: [])])
        case .token:
            let address = Address(profile.keeps(.addresses) ? "{third}" : "{second}", in: scope)
            let move = Step(.register, "holder", to: [address]).retargeted(1, in: profile)
            return seesPushes && passes(holding(in: scope) + [move, publish(in: scope, reaching: ["holder"])])
        case .socket:
            return profile.hasRooms && testbed.facts.habits.room?.relays ?? RoomProbe(testbed: testbed).relays()
        }
    }

    private func isKeyedBySecret(_ action: Action) -> Bool { profile.usage(of: action)?.uses(.secret) == true }

    /// An install holds two addresses, and a publish reaches it.
    func holding(in scope: String?) -> [Step] {
        let game = scope.map { [Step(.registerGame, "sender", [.credID: $0])] } ?? []
        let hold = Step(.register, "holder", to: [Address("{first}", in: scope), Address("{second}", in: scope)])
        return game + [hold, publish(in: scope, reaching: ["holder"])]
    }

    private func publish(in scope: String?, reaching installs: [String]) -> Step {
        var step = Step(.publish, "sender", to: [Address("{second}"), Address("{x}")])
        step.values[.credID] = scope
        return step.expecting(.setUp, reaching: installs)
    }
}
