/// What a step of a check must come to.
package struct Expectation: Hashable, Sendable {
    package enum Verdict: String, CaseIterable, Sendable {
        /// Must be accepted, or the check says nothing.
        case setUp = "set-up"
        /// The same, for the valid twin of a refused step.
        case control
        case accepted, refused
        /// Left open: only a crash is wrong.
        case either
        /// Another check decides whether it must be refused. If it is, it must have no effect.
        case unapplied
        /// Of a race's requests, no two may be accepted.
        case atMostOne = "at-most-one"
        /// A challenge must differ from all that the play has seen, but for its caller's own unspent ones.
        case unseen

        /// Whether the step is there to be refused.
        package var isAboutRefusal: Bool { self == .refused || self == .unapplied }

        /// Whether a refusal of the step, or of a part of its race, is shown to have had no effect.
        package var isWitnessed: Bool { isAboutRefusal || self == .atMostOne }
    }

    package var verdict: Verdict
    /// The one status that a refusal may have.
    package var status: Int?
    /// Whether closing the connection counts as a refusal (G1).
    package var mayClose = false
    /// Whether the reply is searched for secrets and tokens (G5).
    package var isDiscreet = false
    /// Whether another check judges this very step. If it goes wrong, this one has nothing left to find, and is skipped.
    package var isPremise = false
    /// Whether a 101, or the frames that come, must be ones that a strict client takes (L4).
    package var isStrict = false
    package var delivery: Delivery?

    package init(_ verdict: Verdict) { self.verdict = verdict }
}

/// Who a publish must reach, and what about it the check is for. Anything else that is wrong leaves it inconclusive,
/// so that one fault does not show as several.
package struct Delivery: Hashable, Sendable {
    package enum Focus: String, CaseIterable, Sendable {
        /// Nobody else gets it.
        case scope
        /// It goes to the right host, with the right token.
        case destination
        /// Everybody gets it once, and `recipients` says so.
        case everything
        /// The same, where a silenced pair makes `recipients` open.
        case arrivals
        // The form of the pushes.
        case signature, claims, topic, content, headers, priority
        /// Whatever arrives, if anything does, is JSON that fits.
        case size
        case pushType = "push-type"
        case tokenReuse = "token-reuse"
        case connectionReuse = "connection-reuse"
    }

    /// Installs, each at the environment and token that it registered last.
    package var installs: [String]
    package var focus: Focus

    package init(_ installs: [String], focus: Focus) { (self.installs, self.focus) = (installs, focus) }
}

/// How a restarted server is left without its App Attest root (A17).
package enum MissingRoot: String, CaseIterable, Sendable {
    case unset, empty
    /// The setting names a file with a line end alone, as `echo "$UNSET"` writes it.
    case blankFile = "blank-file"
    /// The setting names a file that is not there.
    case noFile = "no-file"
}

/// A wait whose length follows from the server's windows.
package enum Pause: String, CaseIterable, Sendable {
    /// The second that D4 gives a server to act on a 410.
    case afterGone = "after-gone"
    /// The one that K5 gives it to act on a revocation.
    case afterRevocation = "after-revocation"
    case challengeAgeing = "challenge-ageing"
    case challengeExpired = "challenge-expired"
    /// From `challengeAgeing` to `challengeExpired`.
    case challengeRemainder = "challenge-remainder"
    /// Past one window from now, while `{newest}` is still fresh.
    case nonceRetention = "nonce-retention"
    case roomNearlyIdle = "room-nearly-idle"
    case roomIdle = "room-idle"
    /// Enough for a server to have read what its sockets were sent.
    case moment

    /// Whether it is too short for any credential to expire, or for a check to count as slow.
    package var isBrief: Bool { [.afterGone, .afterRevocation, .moment].contains(self) }
}
