import AttestCoding
import AttestRunner

/// One mistake of a server, with the checks that fail because of it.
public struct Cause: Sendable {
    /// Worst first.
    public enum Severity: String, CaseIterable, Sendable {
        /// A forger or a replay gets in, or a secret gets out.
        case bypass
        /// A real device is refused.
        case lockout
        /// A push or a message is lost or misrouted.
        case delivery
        /// The process ends, or a request gets a 5xx or no answer.
        case crash
        case hardening
    }

    /// What it takes to use a bypass, the least first.
    public enum Who: String, CaseIterable, Sendable {
        /// Nothing but the network, and what ships in the app.
        case anyone
        /// A real device, with another app or a development build.
        case app
        /// An enrolled install of this app, or a login.
        case user
        /// A real request or credential of someone else's, seen earlier.
        case observer
    }

    public let severity: Severity
    /// Set for a bypass.
    public let who: Who?
    /// What a forger or a real device can do.
    public let title: String
    public let fix: String
    /// Never empty. Those that show the mistake itself come before those that follow from it.
    public internal(set) var checks: [CheckResult]

    /// Whether the baseline lists all of it.
    public var isKnown: Bool { checks.allSatisfy(\.isKnown) }

    /// The check whose request a report shows.
    package var example: CheckResult { checks.first { !$0.isKnown } ?? checks[0] }

    /// The routes on which it shows, if it was looked for route by route.
    public var routes: [String] { checks.contains(where: \.isPerRoute) ? Set(checks.flatMap(\.routes)).sorted() : [] }

    package var json: JSON {
        [
            "severity": .string(severity.rawValue), "who": who.map { .string($0.rawValue) },
            "title": .string(title.inert), "fix": .string(fix.inert),
            "curl": example.evidence?.curl.map(JSON.string) ?? .null,
            "checks": JSON(checks.map(\.id)), "example": .string(example.id), "baselined": isKnown ? .bool(true) : nil,
        ]
    }
}

extension RunReport {
    /// The server's mistakes, the worst first. Each failed or crashed check is in exactly one.
    public var causes: [Cause] { Cause.all(in: checks, on: profile) }
}
