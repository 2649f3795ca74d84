// Mistakes in talking to APNs: D7 to D11.

extension Fault {
    package static let priorityOutOfRange = Fault("priority-out-of-range", .d7, "An alert has apns-priority 9.")
    package static let pushIdWithoutHyphens = Fault("push-id-without-hyphens", .d7, "apns-id is 32 hex digits.")
    package static let expirationInMilliseconds = Fault(
        "expiration-in-milliseconds", .d7, "apns-expiration is in milliseconds.")
    package static let collapseIdUnbounded = Fault(
        "collapse-id-unbounded", .d7, "apns-collapse-id is the kind, however long that is.")
    package static let goawayIgnored = Fault("goaway-ignored", .d8, "A connection is used after its GOAWAY.")
    package static let closedConnectionKept = Fault(
        "closed-connection-kept", .d8, "A connection that has ended is never replaced.")
    package static let pushesWaitInLine = Fault(
        "pushes-wait-in-line", .d8, "Pushes go one at a time, and wait a minute for their answer.")
    package static let expiredJwtKept = Fault("expired-jwt-kept", .d11, "ExpiredProviderToken changes nothing.")
    package static let jwtKeepsIssueTime = Fault(
        "jwt-keeps-issue-time", .d11, "A JWT that replaces an expired one has the same iat.")
    package static let anyErrorSilences = Fault("any-error-silences", .d9, "Any error of APNs silences a token.")
    package static let passingErrorSilences = Fault("passing-error-silences", .d11, "A 429 or a 5xx silences a token.")
    package static let badRequestSilences = Fault(
        "bad-request-silences", .d9, "Any 400 silences a token, whatever its reason.")
    package static let lateGoneSilences = Fault(
        "late-gone-silences", .d9, "A 410 silences a token that was registered while the push was on its way.")
    package static let lateGoneSilencesNewToken = Fault(
        "late-gone-silences-new-token", .d9, "A 410 silences whatever token its install has by then.")
    package static let goneSilencesFirstRecipient = Fault(
        "gone-silences-first-recipient", .d9, "A 410 silences the publish's first token, whichever got it.")
    package static let connectionsLeaked = Fault(
        "connections-leaked", .d10, "Each push opens a connection, and leaves it open.")

    static let delivery: [Fault] = [
        priorityOutOfRange, pushIdWithoutHyphens, expirationInMilliseconds, collapseIdUnbounded, goawayIgnored,
        closedConnectionKept, pushesWaitInLine, expiredJwtKept, jwtKeepsIssueTime, anyErrorSilences, badRequestSilences,
        lateGoneSilences, lateGoneSilencesNewToken, goneSilencesFirstRecipient, connectionsLeaked, passingErrorSilences,
    ]
}
