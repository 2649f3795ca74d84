import AttestNet
import AttestProfile
import AttestScenario
import AttestSystem

/// A deployment that is open, with what is known of it.
package struct Testbed: Sendable {
    package let deployment: Deployment
    package let facts: Facts

    package var config: Config { facts.config }
    package var profile: Profile { facts.profile }

    func knowing(_ habits: Habits) -> Testbed { Testbed(deployment: deployment, facts: facts.knowing(habits)) }

    /// The time by which the server judges this action's timestamp, as far as that is known.
    package func serverTime(for action: Action) -> Int {
        Int(deployment.clock()) + facts.habits.hiddenClockOffsets[Area(of: action), default: 0]
    }

    /// Plays steps that are no check, with all of their set-up. One with no expectation must be accepted.
    func probe(_ steps: [Step], _ manner: Play.Manner = Play.Manner()) -> Attempt {
        attempt(Check(id: "probe", rule: .g1, sentence: "", steps: profile.withSetUp(steps)), manner)
    }

    func replyToUnknownPath(beside action: Action) -> HTTPResponse? {
        facts.url(for: action).flatMap {
            try? deployment.client.get("/attestcheck-no-such-route", at: $0, until: Deadline(in: config.timeout))
        }
    }

    /// Runs the profile's set-up, whose cookies and captures every play starts from.
    func logIn() throws {
        let session = try Pacer.retrying(on: deployment.pacer) { _ in
            try Player(self, seed: .random()).logIn(on: profile.runSetUp, as: "run")
        }
        deployment.session.with { $0 = session }
    }
}
