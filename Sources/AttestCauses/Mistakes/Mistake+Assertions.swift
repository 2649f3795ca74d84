// What a server can leave out of a signed request's checks.

extension Mistake {
    static let assertions = [
        anyone(
            "Anyone can use the route: a request with no assertion is served.",
            fix: "Refuse a request that lacks any signing value, in one middleware before every route.",
            shownBy: [.noAssertion],
            explains: .rules(.s1)
        ).onItsRoutes(),
        anyone(
            "Anyone can use the route: its assertion is not verified at all.",
            fix: """
                Verify the assertion in one middleware before every route, and refuse on any error. List the \
                exceptions, so that a new route is guarded unless it opts out.
                """,
            shownBy: [.forgedAssertion],
            and: [.noAssertion, .lowerCounter, .counterOnOtherRoute, .malformedAssertion],
            unlessPassed: [.lowerCounter, .counterOnOtherRoute],
            explains: [
                .malformedAssertion, .badAssertionMember, .undecodableAssertion, .deviceInOtherCase, .malformedNonce,
                .counterAfterRestart, .nonceAfterRestart, .forbiddenCategory, .forbiddenVersionInAssertion,
                .counterAfterEnrolment,
            ], .laxParsing, .requests, .rules(.a18), .applied(.counter)
        ).onItsRoutes(elsewhere: [.spentNonceOnOtherRoute, .counterOnOtherRoute], .applied(.key, .counter)),
        anyone(
            "The bearer secret that old builds shipped still opens the routes.",
            fix: "Delete the old bearer path. Anyone can read that secret out of an old build.",
            shownBy: [.leakedBearer]),
        anyone(
            "Anyone gets in with an empty or undefined bearer token.",
            fix: "Delete the old bearer path: with its secret unset, it matches anything that is as empty.",
            shownBy: [.unsetBearer],
            explains: [.leakedBearer, .unsetBearer]),
        user(
            "A signed request is served without one of its signed values.",
            fix: "Refuse a request that lacks a signing value or has an empty one, before any of them is used.",
            shownBy: [.missingTimestamp, .missingNonce, .missingBodyHash, .missingInstall],
            explains: [.bodyHashInOtherCase], .under(.s6, [.timestampNotANumber])),
        anyone(
            "Anyone can make requests in an install's name: the assertion's signature is not checked.",
            fix:
                "Verify the signature under the stored key, over clientData that the server builds, and use the result.",
            shownBy: [.forgedAssertion],
            explains: [
                .leakedBearer, .unsetBearer, .changedBody, .bodyChangedAsText, .spendingChangedBody,
                .respacedAfterSigning, .spendingForgery, .badAssertionMember, .detour,
            ], .rules(.s2, .s11), .applied(by: .rules(.s2))
        ).onItsRoutes(),
        anyone(
            "A key that never enrolled can make requests.",
            fix: "Refuse when the key ID is not found.",
            shownBy: [.unknownInstall],
            explains: [.otherDevice, .deviceInOtherCase], .applied(.key)),
        user(
            "An install can act in another's name.",
            fix: "Look up the deviceID and the key ID together, and verify under that one key.",
            shownBy: [.otherDevice, .otherInstallsKey],
            explains: [.deviceInOtherCase]),
        anyone(
            "A forger gets in with a signature that cannot be parsed.",
            fix: "Treat an error from the verifier as a refusal, and compare its result with true alone.",
            shownBy: [.unreadableSignature],
            explains: [.signatureNotDER, .badAssertionMember]),
        observer(
            "A captured assertion can be moved to another request: the server does not verify all that is signed.",
            fix: "Build clientData from the request as it arrived, and never take it, or its hash, from the client.",
            shownBy: [.movedAssertion, .movedBodyHash],
            explains: [
                .changedBody, .bodyChangedAsText, .spendingChangedBody, .respacedAfterSigning,
                .leakedBearer, .unsetBearer,
            ]),
        anyone(
            "A forged assertion is accepted if it has an extensions map.",
            fix: "Verify the signature over the whole authenticatorData, on every OS version.",
            shownBy: [.forgedAssertionOnOS27]),
        hardening(
            "An assertion's App ID is not checked in full, though an enrolled key signs only for its own app.",
            shownBy: .rules(.s3),
            explains: [.twoAppsInAssertion]),
        observer(
            "A captured assertion works under any challenge: the one in its client data is not compared.",
            fix:
                "Compare the challenge in the client data with the one that was issued, or tell callers that they must.",
            shownBy: [.otherChallengeInClientData]),
        observer(
            "A captured request can be sent again: the counter is not enforced.",
            fix: "Store one counter for each key, and on every route accept a request only where it raises that.",
            shownBy: [.lowerCounter, .counterOnOtherRoute],
            unlessPassed: [.lowerCounter],
            explains: [
                .racedCounter, .keyOfOtherDevice, .counterAfterEnrolment, .respelledKeyID, .refusedByRoute,
                .counterAfterRestart,
            ], .rules(.s4, .a18)
        ).unlessReplayIsStopped("The counter is not enforced"),
        observer(
            "The latest request can be sent again: a counter that equals the stored one is accepted.",
            fix: "Compare with greater than, and not with greater or equal.",
            shownBy: [.sameCounter],
            explains: [
                .zeroCounter, .wrappedCounter, .counterOnOtherRoute, .racedCounter,
                .replayedRequest, .refusedByRoute,
            ]
        ).unlessReplayIsStopped("A counter that equals the stored one is accepted"),
        observer(
            "A captured request can be sent again if its counter is at an edge, such as 0 or 2^31.",
            fix: "Compare and store all 32 bits, unsigned, and make no exception for 0.",
            shownBy: [.zeroCounter, .oldLargeCounter, .wrappedCounter]
        ).unlessReplayIsStopped("An old counter at an edge, such as 0 or 2^31, is accepted"),
        observer(
            "Requests that were skipped can be played later: the server stores another counter than the one it saw.",
            fix: "Store the assertion's own counter, and only for a request that was accepted.",
            shownBy: [.skippedCounter, .counterOfRefusal],
            explains: [.oldLargeCounter, .wrappedCounter, .racedCounter]
        ).unlessReplayIsStopped("The server stores another counter than the highest that it accepted"),
        observer(
            "A captured request works several times if its copies are sent at once.",
            shownBy: [.racedCounter],
            explains: .rules(.s9)
        ).unlessReplayIsStopped("Requests that come at once can share a counter"),
        lockout(
            "Installs lock each other out: they share a counter.",
            fix: "Store the counter by key ID.",
            shownBy: .refused([.counterOfOtherInstall]),
            explains: .refused([.secondKey], .requests, .pushRoutes, .general, .deliveries, .rules(.e1, .e2)),
            [
                .oldLargeCounter, .wrappedCounter, .counterAfterReplayedEnrolment, .counterOfRefusal,
                .counterOnOtherRoute, .counterOfOtherInstall, .racedCounter, .counterAfterEnrolment, .refusedByRoute,
            ], .applied(.counter)),
        observer(
            "A request that is sent again, byte for byte, is served again.",
            fix: "Make no exception for retries: a client that retries signs a new request.",
            shownBy: [.replayedRequest]),
        hardening(
            "A counter may rise by more than the config's bound.",
            fix: "Refuse a counter that exceeds the stored one by more than the bound.",
            shownBy: [.counterPastBound]),
        observer(
            "Whoever intercepts a request can change its body: the signed hash is not compared with it.",
            shownBy: [.changedBody],
            explains: [.missingBodyHash, .movedBodyHash], .rules(.s5)),
        observer("A body that is not quite the signed one is accepted.", shownBy: .rules(.s5)),
        observer(
            "A request that its route refuses can be sent again later: it spends no counter or nonce.",
            shownBy: [.refusedByRoute]),
        hardening(
            "A signature in a form that no device makes is accepted.",
            shownBy: [.nonceAsDigest, .signatureNotDER]),
    ]
}
