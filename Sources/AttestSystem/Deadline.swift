import AttestPlatform

/// A moment on the monotonic clock.
package struct Deadline: Comparable, Sendable {
    private let uptime: Double

    package static let never = Deadline(in: 1e9)

    package init(in seconds: Double) { uptime = Self.now + seconds }

    private static var now: Double { Double(DispatchTime.now().uptimeNanoseconds) / 1e9 }

    package var remaining: Double { max(0, uptime - Self.now) }
    package var elapsed: Double { max(0, Self.now - uptime) }
    package var hasPassed: Bool { remaining == 0 }

    package static func < (left: Deadline, right: Deadline) -> Bool { left.uptime < right.uptime }

    /// Sleeps until this moment, or until the user interrupts.
    package func sleep() { Interrupt.requested.wait(until: self) { $0 } }

    /// The same for a wait that winding up needs. Only a second signal ends it.
    package func sleepUnlessHurried() { Interrupt.hurried.wait(until: self) { $0 } }
}

package func unixTime() -> Double { Date().timeIntervalSince1970 }
