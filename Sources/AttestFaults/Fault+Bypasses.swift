// Ways round a guard that is itself sound, and what a server falls back on.

extension Fault {
    package static let pathFoldedAfterGuard = Fault(
        "path-folded-after-guard", .g6, "The guards match a path as it is spelled, and the router folds its spellings.")
    package static let methodFoldedAfterGuard = Fault(
        "method-folded-after-guard", .g6, "The router takes HEAD, lower case and overrides, which the guards do not.")
    package static let callerAsksForDevelopment = Fault(
        "caller-asks-for-development", .g6, "An enrolment that speaks of the environment may have either aaguid.")
    package static let callerOverridesApp = Fault(
        "caller-overrides-app", .g6, "A request that names a bundle ID is not held to the configured one.")
    package static let debugFlagSkipsChecks = Fault(
        "debug-flag-skips-checks", .g6, "A debug or simulator flag turns the chain's and the signatures' checks off.")
    package static let callerBringsExpectedValue = Fault(
        "caller-brings-expected-value", .g6, "A hash, a key or a counter in the request replaces the server's own.")
    package static let valueReadTwice = Fault(
        "value-read-twice", .g6, "Of a value that comes twice, one is verified and the other is used.")
    package static let objectReadTwice = Fault(
        "object-read-twice", .g6, "Of a CBOR key that comes twice, each check reads the value that passes it.")
    package static let queryOverridesBody = Fault(
        "query-overrides-body", .g6, "The query is merged over the signed body.")
    package static let callerNamesInstall = Fault(
        "caller-names-install", .g6, "A registration is stored for the deviceID in its query.")
    package static let bodyHashedAsText = Fault(
        "body-hashed-as-text", .s5, "The body is decoded as text, which mends it, before it is hashed.")
    package static let noRootFailsOpen = Fault(
        "no-root-fails-open", .a17, "With no root to be read, the server starts, and ties no chain to one.")
    package static let leakedKeySignsGames = Fault(
        "leaked-key-signs-games", .p2, "A key that an old build shipped signs for every game.")
    package static let leakedKeyIsFallback = Fault(
        "leaked-key-is-fallback", .r2, "A room with no secret has the key that an old build shipped.")
    package static let leakedKeyOpensRooms = Fault(
        "leaked-key-opens-rooms", .r3, "A key that an old build shipped works beside each room's secret.")

    static let bypasses: [Fault] = [
        pathFoldedAfterGuard, methodFoldedAfterGuard, callerAsksForDevelopment, callerOverridesApp,
        debugFlagSkipsChecks, callerBringsExpectedValue, valueReadTwice, objectReadTwice, queryOverridesBody,
        callerNamesInstall, bodyHashedAsText, noRootFailsOpen, leakedKeySignsGames, leakedKeyIsFallback,
        leakedKeyOpensRooms,
    ]
}
