import AttestSystem

/// Infers a limit that the server does not state, from how many requests it took and how long it then refused.
struct RateLimit: Sendable {
    /// A limit that is counted by the minute lets something through within this many seconds.
    private static let patience = 130.0
    private static let memory = 4096

    /// When the latest requests were answered.
    private var answers: [Deadline] = []
    /// Since when each route has refused. A limiter may guard some routes and not others.
    private var outages: [String: Deadline] = [:]
    private var lastRefusal: (at: Deadline, outage: Double)?

    var wasMet: Bool { lastRefusal != nil }

    /// Whether the server is refusing now. A route that is no longer tried does not count.
    var isRefusing: Bool { !outages.isEmpty && lastRefusal.map { $0.at.elapsed < 12 } == true }

    var isHopeless: Bool { lastRefusal.map { $0.outage > Self.patience } == true }

    /// How far apart requests go while it refuses. Some limiters count the refused ones too.
    var probingInterval: Double { isRefusing ? min(max((lastRefusal?.outage ?? 0) / 2, 0.25), 8) : 0 }

    /// Returns whether the route had been answering.
    mutating func noteRefusal(on route: String) -> Bool {
        if lastRefusal.map({ $0.at.elapsed > Self.patience }) == true { outages = [:] }
        let start = outages[route]
        outages[route] = start ?? Deadline(in: 0)
        lastRefusal = (Deadline(in: 0), start?.elapsed ?? 0)
        return start == nil
    }

    /// If this ends an outage, returns the interval that would have avoided it.
    mutating func noteAnswer(on route: String) -> Double? {
        defer {
            if answers.count >= 2 * Self.memory { answers.removeFirst(Self.memory) }
            answers.append(Deadline(in: 0))
        }
        guard !outages.isEmpty, let outage = outages.removeValue(forKey: route)?.elapsed else { return nil }
        // The limiter's window is at least as long as the outage, and these requests helped to fill it.
        let burst = answers.map(\.elapsed).filter { (outage...2 * outage).contains($0) }
        guard outage >= 0.2, let window = burst.max() else { return 0 }
        return min(1.1 * window / Double(burst.count), 10)
    }
}
