import AttestMint
import AttestNet
import AttestProfile
import AttestScenario

/// All that a plan, or the reading of a reply, rests on. It never changes: a probe returns new facts.
package final class Facts: Sendable {
    /// What can be done to the server.
    package struct Reach: Sendable {
        /// Nil if there is no such half.
        var url: ServerURL?
        var roomURL: ServerURL?
        /// Whether it can be restarted, and given a decoy root.
        var controlsServer = true
        /// False where only forgeries may go to a route that writes.
        var allowsWrites = true
        /// Whether it may know the run's root: it is started with it, or the root is a stored one.
        var mayKnowRoot = true

        package init(url: ServerURL?, roomURL: ServerURL?) {
            self.url = url
            self.roomURL = roomURL
        }
    }

    package let config: Config
    package let habits: Habits
    let reach: Reach

    package convenience init(_ config: Config, reach: Reach) { self.init(config, reach: reach, habits: Habits()) }

    init(_ config: Config, reach: Reach, habits: Habits) {
        self.config = config
        self.reach = reach
        self.habits = habits
    }

    package var profile: Profile { config.profile }

    func knowing(_ habits: Habits) -> Facts { Facts(config, reach: reach, habits: habits) }

    func url(for action: Action) -> ServerURL? {
        switch action {
        case .registerRoom, .connect, .send: reach.roomURL
        case .message, .setUp, .route: reach.url ?? reach.roomURL
        default: reach.url
        }
    }

    /// Whether a probe has shown that this value guards nothing in this request.
    package func ignores(_ field: Field, in route: Route?) -> Bool {
        route.flatMap { habits.ignoredValues[$0.name] }?.contains(field) == true
    }

    /// What this request's object must have to get past a lockout.
    func variant(for action: Action) -> [Deviation] {
        guard !habits.variants.isEmpty else { return [] }
        return habits.variants[Area(of: profile.route(action)?.action ?? action)]?.deviations ?? []
    }

    /// How far inside or outside a window's edge a time must be for the protocol to decide it.
    /// A Date that is further off than the window is not the server's own clock, or no valid request would pass.
    package var margin: Int {
        let difference = abs(habits.clockDifference)
        return 5 + (difference < config.windows.maxSkew ? difference : 0)
    }

    /// How far ahead of the server's time `{newest}` is, the latest timestamp that must be accepted.
    var newestLead: Int { max(0, config.windows.future - margin) }

    /// Why a step cannot be played as it is meant. Nil if it can.
    package func skip(_ step: Step) -> Skip? { StepScreen(facts: self).skip(step) }
}
