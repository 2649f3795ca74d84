import AttestMint
import AttestScenario

/// Finds a server whose clock is off though its `Date` header is right, as when a gateway writes that.
///
/// Such a server's window has the right width, and lies to one side. A window that is too wide or too narrow is no
/// clock difference, and is left for the checks to find.
struct ClockProbe {
    let area: Area
    let testbed: Testbed

    /// Nil if the window is in its place, or has another width.
    func learn() -> Lesson? {
        // A window that the config itself puts to one side cannot be told from a clock that is off.
        guard testbed.config.windows.maxFuture == nil else { return nil }
        let window = testbed.config.windows.maxSkew
        // Two seconds nearer to the edge than the checks go, so that a second that ticks cannot decide one of them.
        let slack = testbed.facts.margin - 2
        let reach = window - slack
        guard reach > 0, testbed.facts.skip(step(at: 0)) == nil, !accepts(-reach, reach) else { return nil }
        // A clock that is ahead refuses the past side, and one that is behind the future side.
        let side = accepts(-reach) ? 1 : -1
        var (accepted, refused) = (0, reach)
        while refused - accepted > 1 {
            let middle = (accepted + refused) / 2
            if accepts(side * middle) { accepted = middle } else { refused = middle }
        }
        let offset = side * (accepted - window)
        let isWholeWindow = accepts(offset - side * reach) && !accepts(offset - side * (window + slack))
        guard isWholeWindow else { return nil }
        var habits = testbed.facts.habits
        habits.hiddenClockOffsets[area] = offset
        let distance = "\(abs(offset)) s \(offset > 0 ? "ahead of" : "behind")"
        let note =
            "\(area.subject): the server's clock is about \(distance) this machine's, so timestamps were moved to match."
        return Lesson(habits: habits, notes: [note])
    }

    /// Whether the server refuses a timestamp just outside the config's window, and so may be taken to know it.
    var keepsWindow: Bool {
        testbed.facts.skip(step(at: 0)) == nil && accepts(0)
            && !accepts(-testbed.config.windows.maxSkew - testbed.facts.margin)
    }

    private func step(at offset: Int) -> Step {
        let last = area.plainFlow(given: testbed.facts).last ?? Step(.request)
        return last.applying([.set(.timestamp, "{now\(offset < 0 ? "" : "+")\(offset)}")])
    }

    private func accepts(_ offsets: Int...) -> Bool {
        let steps = area.plainFlow(given: testbed.facts).dropLast() + offsets.map(step)
        return testbed.probe(Array(steps)).ending.isPass
    }
}
