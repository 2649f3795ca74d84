import AttestProfile
import AttestRunner
import AttestScenario

extension Catalogue {
    /// The longest that a late reply is held back. A server that waits for it with a lock held must still answer in time.
    private static let lateness = 1.5

    /// A push that meets trouble, between one that shows that pushes arrive and some that show that they still do.
    @Steps private static func delivery(despite trouble: PushAnswer) -> [Step] {
        Register(bob, home)
        Register(carol, away)
        Publish(alice, to: away).reachesAsPremise([carol])
        Step.apns(answers: trouble, for: bob)
        Publish(alice, to: home).reachesAsPremise([bob])
        // Where workers or connections take turns, it takes many pushes to come round to the one that had the trouble.
        for _ in 0..<16 { Publish(alice, to: away).reaches(carol, judging: .arrivals) }
        // A server may keep one token's pushes in order, and so hold them behind the one that has no answer.
        if trouble != .stall { Publish(alice, to: home).reaches(bob, judging: .arrivals) }
    }

    /// Each error goes to a token of its own, and all of those must get the next push.
    @Steps private static func pushes(despite errors: [APNsError]) -> [Step] {
        let installs = errors.map(\.rawValue)
        for error in errors {
            Register(error.rawValue, "{at \(error.rawValue)}")
            Step.apns(answers: .error(error), for: error.rawValue)
        }
        let publish = Publish(alice, toAll: installs.map { "{at \($0)}" })
        publish.reachesAsPremise(installs)
        Step.waiting(.afterGone)
        for install in installs { Step.apns(answers: .success, for: install) }
        publish.expecting(.setUp) { $0.delivery = Delivery(installs, focus: .arrivals) }
    }

    /// Bob registers while the 410 for his last push is still on its way.
    @Steps private static func lateGone(registering changes: [Change]) -> [Step] {
        Register(bob, home)
        Step.apns(answers: .error(.unregistered), for: bob, after: lateness)
        Publish(alice, to: home).reachesAsPremise([bob])
        Register(bob, home).expecting(.setUp).applying(changes)
        Step.apns(answers: .success, for: bob)
        Step.waiting(.afterGone)
        Publish(alice, to: home).reaches(bob, judging: .arrivals)
    }

    static let apnsTrouble: [Check] = [
        Check(
            "push/headers", .d7, for: .pushHeaders,
            "apns-id, the priority, the push type and the expiration are as APNs demands.",
            detects: .priorityOutOfRange, .pushIdWithoutHyphens, .expirationInMilliseconds
        ) { pushes(judging: .headers, on: $0) }.inAnyScope,
        Check(
            "push/headers/long-identifiers", .d7, for: .pushHeaders,
            "The longest kind, credID and address make no header too long.",
            detects: .collapseIdUnbounded
        ) {
            let longGame = game + "{a*104}"
            let longAddress = home + "{a*104}"
            RegisterGame(alice, longGame)
            Register(bob, longAddress, in: longGame)
            Publish(alice, to: longAddress, in: longGame, .set(.kind, "{k*128}")).reaches(bob, judging: .headers)
        }.needing(.convention, .freeIdentifier(.credID), .freeIdentifier(.address)),

        Check(
            "push/after/goaway", .d8, for: .endedConnection, "Pushes go on after APNs has sent GOAWAY.",
            detects: .goawayIgnored
        ) {
            delivery(despite: .goAway)
        },
        Check(
            "push/after/close", .d8, for: .endedConnection,
            "Pushes go on after APNs has closed a connection without a word.",
            detects: .closedConnectionKept
        ) { delivery(despite: .close) },
        Check(
            "push/after/stall", .d8, for: .stalledPush, "A push that APNs leaves unanswered holds up no later publish.",
            detects: .pushesWaitInLine
        ) { delivery(despite: .stall) },
        Check(
            "push/after/expired-jwt", .d11, for: .expiredJWT,
            "After ExpiredProviderToken, pushes carry a JWT with a new iat.",
            detects: .expiredJwtKept, .jwtKeepsIssueTime
        ) { delivery(despite: .error(.expiredProviderToken)) },

        Check(
            "push/error/does-not-silence", .d9, for: .errorOfRequest, "A 403 does not silence a token.",
            detects: .anyErrorSilences
        ) { pushes(despite: [.forbidden, .invalidProviderToken]) },
        Check(
            "push/error/passing", .d11, for: .passingError, "After a 429 or a 5xx, a token gets its next push.",
            detects: .passingErrorSilences
        ) { pushes(despite: [.tooManyRequests, .internalServerError, .shutdown]) },
        Check(
            "push/error/of-the-request", .d9, for: .errorOfRequest,
            "An error about the topic, a header or the size does not silence a token.",
            detects: .badRequestSilences
        ) {
            pushes(despite: [.badTopic, .topicDisallowed, .missingTopic, .badPriority, .badPath, .payloadTooLarge])
        },
        Check(
            "push/gone/late", .d9, for: .lateGone,
            "A late 410 does not silence a token that has been registered since its push.",
            detects: .lateGoneSilences
        ) { lateGone(registering: []) },
        Check(
            "push/gone/late-for-old-token", .d9, for: .lateGoneOfOldToken,
            "A late 410 for an install's old token does not silence its new one.",
            detects: .lateGoneSilencesNewToken
        ) { lateGone(registering: [.token(of: dave)]) }.needing(.namedInstall(.register)),
        Check(
            "push/gone/only-that-token", .d9, for: .goneBesideOthers,
            "A 410 silences none of the publish's other tokens, though it overtakes them.",
            detects: .goneSilencesFirstRecipient
        ) {
            let installs = [bob, carol, dave]
            for install in installs { Register(install, "{at \(install)}") }
            Step.apns(answers: .success, for: bob, after: 0.05)
            Step.apns(answers: .error(.unregistered), for: carol)
            Publish(alice, toAll: installs.map { "{at \($0)}" }).reachesAsPremise([bob, carol, dave])
            Step.waiting(.afterGone)
            Publish(alice, toAll: [bob, dave].map { "{at \($0)}" }).reaches(bob, dave, judging: .arrivals)
        },

        Check(
            "push/connections", .d10, "A hundred pushes do not leave a connection open for each.",
            detects: .connectionsLeaked
        ) {
            Register(bob, home)
            for _ in 1..<100 { Publish(alice, to: home) }
            Publish(alice, to: home).reaches(bob, judging: .connectionReuse)
        },
    ]
}
