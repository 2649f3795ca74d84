import AttestScenario
import AttestSystem

/// Plays the steps that change the world around the server: time, APNs and restarts.
package struct Surroundings {
    private let player: Player

    package init(of player: Player) { self.player = player }

    private var facts: Facts { player.testbed.facts }

    package func arrange(_ step: Step) throws {
        player.ledger.planner.note(step, succeeded: true)
        switch step.action {
        case .wait: player.sockets.idle(until: Deadline(in: seconds(step.values[.seconds] ?? "")))
        case .answerPush:
            let named = PushTarget(
                environment: step.values[.environment] ?? PushTarget.unnamedEnvironment,
                token: player.terms.cast.expand(step.values[.token] ?? "{\(step.actor)}", as: .token).text)
            let install = player.ledger.installs[step.actor]
            player.inbox.answer(
                install?.target ?? named, with: step.pushAnswer ?? .success,
                after: Double(step.values[.seconds] ?? "") ?? 0, former: install?.formerTarget)
        default:
            guard let server = player.testbed.deployment.server else {
                throw PlayError.inconclusive("only a server from --start can be restarted")
            }
            try server.restart(with: step.values[.root].flatMap(MissingRoot.init))
            player.sockets.forgetAll()
        }
    }

    private func seconds(_ text: String) -> Double {
        let windows = facts.config.windows
        return switch Pause(rawValue: text) {
        case .afterGone, .afterRevocation: 1.2
        case .moment: 0.1
        case .challengeAgeing: Double(windows.challengeLifetime - 5)
        case .challengeExpired: Double(windows.challengeLifetime + 3)
        case .challengeRemainder: 5 + 3
        case .nonceRetention: Double(windows.maxSkew - facts.margin + facts.newestLead)
        case .roomNearlyIdle: Double(windows.roomIdle - 3)
        case .roomIdle: Double(windows.roomIdle + 3)
        case nil: Double(text) ?? 0
        }
    }
}
