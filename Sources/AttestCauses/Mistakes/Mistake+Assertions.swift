// What a server can leave out of a signed request's checks.

extension Mistake {
    static let assertions = [
        bypass(
            "Anyone can use the protected routes: a request with no assertion is served.",
            fix: "Refuse a request that lacks any signing value, in one middleware before every route.",
            shownBy: [.noAssertion],
            explains: .rules(.s1)),
        bypass(
            "Anyone can use the protected routes: the assertion is not looked at.",
            fix: "Verify the assertion in one middleware before every route, and refuse on any error.",
            shownBy: [.noAssertion],
            and: [.unknownInstall],
            unlessPassed: [.forgedAssertion, .lowerCounter],
            explains: [
                .malformedAssertion, .badAssertionMember, .undecodableAssertion, .deviceInOtherCase, .malformedNonce,
                .counterAfterRestart, .requestNonceAfterRestart, .forbiddenCategory, .forbiddenVersionInAssertion,
            ], .requests, .rules(.a12, .a13, .a18), .applied(.key)),
        bypass(
            "Anyone can use a route that was left without its guard.",
            fix: """
                Put the assertion's middleware before every route, and list the exceptions, so that a new route is \
                guarded unless it opts out.
                """,
            shownBy: [.noAssertionOnRoute],
            explains: .requests, .rules(.a18)
        ).onItsRoutes(elsewhere: [.spentNonceOnOtherRoute, .counterSpentOnOtherRoute]),
        bypass(
            "The bearer secret that old builds shipped still opens the routes.",
            fix: "Delete the old bearer path. Anyone can read that secret out of an old build.",
            shownBy: [.leakedBearer, .leakedBearerOnRoute]),
        bypass(
            "Anyone gets in with an empty or undefined bearer token.",
            fix: "Delete the old bearer path: with its secret unset, it matches anything that is as empty.",
            shownBy: [.unsetBearer],
            explains: [.leakedBearer, .leakedBearerOnRoute, .unsetBearer]),
        bypass(
            "A forger can skip a check by leaving out its value.",
            fix: "Refuse a request that lacks a signing value or has an empty one, before any of them is used.",
            shownBy: [.missingTimestamp, .missingNonce, .missingBodyHash, .missingInstall],
            explains: [.bodyHashInOtherCase], .under(.s6, [.timestampNotANumber])),
        bypass(
            "Anyone can make requests in an install's name: the assertion's signature is not checked.",
            fix: """
                Verify the signature under the stored key, over clientData that the server builds, and use the \
                result.
                """,
            shownBy: [.forgedAssertion],
            explains: [
                .leakedBearer, .leakedBearerOnRoute, .unsetBearer, .changedBody, .changedBodyOnRoute,
                .bodyChangedAsText, .spendingChangedBody, .respacedAfterSigning, .spendingForgery, .badAssertionMember,
            ], .rules(.s2, .s11), .applied(by: .rules(.s2))),
        bypass(
            "Anyone can use a route that does not verify its assertion's signature.",
            fix: "Verify the assertion on this route as on the others, in one shared middleware.",
            shownBy: [.forgedAssertionOnRoute],
            explains: [.leakedBearerOnRoute, .changedBodyOnRoute], .rules(.s2)
        ).onItsRoutes(),
        bypass(
            "A key that never enrolled can make requests.",
            fix: "Refuse when the key ID is not found.",
            shownBy: [.unknownInstall],
            explains: [.otherDevice, .deviceInOtherCase], .applied(.key)),
        bypass(
            "An install can act in another's name.",
            fix: "Look up the deviceID and the key ID together, and verify under that one key.",
            shownBy: [.otherDevice, .otherInstallsKey],
            explains: [.deviceInOtherCase]),
        bypass(
            "A forger gets in with a signature that cannot be parsed.",
            fix: "Treat an error from the verifier as a refusal, and compare its result with true alone.",
            shownBy: [.unreadableSignature],
            explains: [.signatureNotDER, .badAssertionMember]),
        bypass(
            "A captured assertion can be moved to another request: the server does not verify all that is signed.",
            fix: "Build clientData from the request as it arrived, and never take it, or its hash, from the client.",
            shownBy: [.movedAssertion, .movedBodyHash],
            explains: [
                .changedBody, .changedBodyOnRoute, .bodyChangedAsText, .spendingChangedBody, .respacedAfterSigning,
                .leakedBearer, .leakedBearerOnRoute, .unsetBearer,
            ]),
        bypass(
            "A forged assertion is accepted if it has an extensions map.",
            fix: "Verify the signature over the whole authenticatorData, on every OS version.",
            shownBy: [.forgedAssertionOnOS27]),
        bypass(
            "An assertion that another app made is accepted: its App ID is not checked in full.",
            shownBy: .rules(.s3),
            explains: [.twoAppsInAssertion]),
        bypass(
            "A captured assertion works under any challenge: the one in its client data is not compared.",
            fix:
                "Compare the challenge in the client data with the one that was issued, or tell callers that they must.",
            shownBy: [.otherChallengeInClientData]),
        bypass(
            "A captured request can be sent again: the counter is not enforced.",
            fix: "Store the counter for each key, and accept a request only where it raises the stored counter.",
            shownBy: [.lowerCounter],
            explains: [
                .racedCounter, .keyOfOtherDevice, .counterAfterEnrolment, .respelledKeyID, .refusedByRoute,
                .counterAfterRestart,
            ], .rules(.s4, .a18)),
        bypass(
            "The latest request can be sent again: a counter that equals the stored one is accepted.",
            fix: "Compare with greater than, and not with greater or equal.",
            shownBy: [.sameCounter],
            explains: [
                .zeroCounter, .wrappedCounter, .counterOnOtherRoute, .counterSpentOnOtherRoute, .racedCounter,
                .replayedRequest, .refusedByRoute,
            ]),
        bypass(
            "A forger can step around the counter with a value at its edge.",
            fix: "Compare and store all 32 bits, unsigned, and make no exception for 0.",
            shownBy: [.zeroCounter, .oldLargeCounter, .wrappedCounter]),
        bypass(
            "Requests that were skipped can be played later: the server stores another counter than the one it saw.",
            fix: "Store the assertion's own counter, and only for a request that was accepted.",
            shownBy: [.skippedCounter, .counterOfRefusal],
            explains: [.oldLargeCounter, .wrappedCounter, .racedCounter]),
        bypass(
            "A captured request can be sent again to a route that does not share the counter.",
            fix: "Check and store the install's one counter on every route.",
            shownBy: [.counterOnOtherRoute, .counterSpentOnOtherRoute],
            explains: [.replayedRequest, .refusedByRoute]),
        lockout(
            "Installs lock each other out: they share a counter.",
            fix: "Store the counter by key ID.",
            shownBy: .refused([.counterOfOtherInstall]),
            explains: .refused([.secondKey], .requests, .pushRoutes, .general, .deliveries, .rules(.e1, .e2)),
            [
                .oldLargeCounter, .wrappedCounter, .counterAfterReplayedEnrolment, .counterOfRefusal,
                .counterOnOtherRoute, .counterOfOtherInstall, .racedCounter, .counterAfterEnrolment, .refusedByRoute,
            ], .applied(.counter)),
        bypass(
            "A request that is sent again, byte for byte, is served again.",
            fix: "Make no exception for retries: a client that retries signs a new request.",
            shownBy: [.replayedRequest]),
        bypass(
            "A counter may rise by more than the config's bound.",
            fix: "Refuse a counter that exceeds the stored one by more than the bound.",
            shownBy: [.counterPastBound]),
        bypass("A captured request works several times if its copies are sent at once.", shownBy: .rules(.s9)),
        bypass(
            "Whoever intercepts a request can change its body: the signed hash is not compared with it.",
            shownBy: [.changedBody, .changedBodyOnRoute],
            explains: [.missingBodyHash, .movedBodyHash], .rules(.s5)),
        bypass("A body that is not quite the signed one is accepted.", shownBy: .rules(.s5)),
        bypass(
            "A request that its route refuses can be sent again later: it spends no counter or nonce.",
            shownBy: [.refusedByRoute]),
        hardening(
            "A signature in a form that no device makes is accepted.",
            shownBy: [.nonceAsDigest, .signatureNotDER]),
    ]
}
