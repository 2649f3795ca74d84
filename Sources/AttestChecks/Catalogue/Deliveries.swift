import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

extension Catalogue {
    /// A game's push to production, and an account's to the sandbox.
    @Steps static func pushes(judging focus: Delivery.Focus, on profile: Profile) -> [Step] {
        Register(bob, home, in: game)
        Register(carol, away).expecting(.setUp).applying(profile.namesEnvironment ? [.inSandbox] : [])
        Publish(alice, to: home, in: game).reaches(bob, judging: focus)
        Publish(alice, to: away).reaches(carol, judging: focus)
    }

    @Steps private static func payloads(_ payloads: Change...) -> [Step] {
        Register(bob, all: [Address(home, in: game), Address(home)])
        for payload in payloads {
            Publish(alice, to: home, in: game, payload).expecting(.accepted) {
                $0.delivery = Delivery([bob], focus: .content)
            }
            Publish(alice, to: home, payload).reaches(bob, judging: .content)
        }
    }

    @Steps private static func afterGone(_ gone: String) -> [Step] {
        Step.apns(answers: .error(.unregistered), for: gone)
        Publish(alice, to: home).reaches(gone, carol, judging: .scope)
        Step.waiting(.afterGone)
        Step.apns(answers: .success, for: gone)
    }

    static let delivery: [Check] = [
        Check(
            "push/jwt/signature", .d1, for: .jwtSignature,
            "A push carries a JWT that the APNs key signed, unless its connection has a client certificate.",
            detects: .jwtSignedByOtherKey
        ) { pushes(judging: .signature, on: $0) }.inAnyScope,
        Check(
            "push/jwt/claims", .d1, for: .jwtClaims,
            "The JWT has the right alg, kid and iss, and a recent iat in seconds.",
            detects: .jwtInMilliseconds
        ) { pushes(judging: .claims, on: $0) }.inAnyScope,
        Check("push/topic", .d1, for: .topic, "apns-topic is the bundle ID.", detects: .topicIsAppId) {
            pushes(judging: .topic, on: $0)
        }.inAnyScope,
        Check(
            "push/payload/unchanged", .d2, for: .payload,
            "kind and payload arrive as published, though the payload does not decode.",
            detects: .payloadDecodedAgain
        ) { profile in
            if profile.keeps(.payloads) {
                payloads(.set(.payload, "{mark}+/=+/A"), .set(.payload, "{mark}QQ=="))
            } else {
                Register(bob, home)
                Register(carol, away)
                Publish(alice, toAll: [home, away]).with(.set(.payload, "{mark}")).reaches(
                    bob, carol, judging: .content)
            }
        }.inAnyScope,
        Check(
            "push/payload/empty", .d2, for: .payload, "An empty payload arrives empty, and none arrives as none.",
            detects: .emptyPayloadDropped, .missingPayloadSentEmpty
        ) {
            payloads(.set(.payload, ""), .omit(.payload))
        }.needing(.convention),
        Check(
            "push/payload/largest", .d2, for: .payload, "A payload of 3,000 characters arrives whole, in 4,096 bytes.",
            detects: .payloadSentTwice, .payloadTruncated
        ) {
            payloads(.set(.payload, "{mark}{A*2984}"), .set(.payload, "{mark}{/*2984}"))
        }.needing(.convention),
        Check(
            "push/payload/too-long", .d2, for: .oversizedPush,
            "Text that is too long for a push, in bytes or once it is escaped, is refused or made to fit.",
            detects: .payloadLimitedAsText
        ) {
            Register(bob, home)
            for text in ["{A*4060}", "{A*5000}", "{€*1400}", "{😀*1020}", "{\"*2050}"] {
                Publish(alice, to: home, .set(.payload, "{mark}" + text)).expecting(.either) {
                    $0.delivery = Delivery([], focus: .size)
                }
            }
            Publish(alice, to: home).reachesAsPremise([bob])
        }.needing(.carried(.payload, by: .publish)),
        Check(
            "push/background-priority", .d12, for: .backgroundPriority, "A background push states priority 5.",
            detects: .priorityLeftOut
        ) {
            Register(bob, home)
            Publish(alice, to: home).reaches(bob, judging: .priority)
        },
        Check(
            "push/type/account", .d2, for: .pushType,
            "Both account kinds are background pushes of priority 5, with content-available alone.",
            detects: .accountKindsAsAlerts
        ) {
            Register(bob, home)
            for kind in ["accountJoined", "accountSeen"] {
                Publish(alice, to: home, .set(.kind, kind)).reaches(bob, judging: .pushType)
            }
        }.needing(.convention),
        Check("push/type/game", .d2, for: .pushType, "Every other kind is an alert.", detects: .gameKindsInBackground) {
            Register(bob, home, in: game)
            for kind in ["move", "accountLike"] {
                Publish(alice, to: home, in: game, .set(.kind, kind)).reaches(bob, judging: .pushType)
            }
        }.needing(.convention),
        Check(
            "push/jwt/reused", .d3, "A hundred pushes share their JWTs, and no connection gets new ones.",
            detects: .jwtForEachPush, .jwtAndConnectionForEachPush
        ) {
            Register(bob, home)
            for _ in 1..<100 { Publish(alice, to: home) }
            Publish(alice, to: home).reaches(bob, judging: .tokenReuse)
        },

        Check(
            "push/gone/silences", .d4, for: .goneToken,
            "After a 410 the token gets nothing more, in any scope, and the others still do.", detects: .goneIgnored
        ) {
            Register(bob, all: [Address(home), Address("{third}", in: game)])
            Register(dave, away, .token(of: bob))
            Register(carol, home)
            afterGone(bob)
            Register(carol, away)
            Unregister(bob, unknown)
            Publish(alice, toAll: [home, away]).reaches(carol, judging: .arrivals)
            Publish(alice, to: "{third}", in: game).reaches(judging: .arrivals)
        }.inAnyScope,
        Check(
            "push/gone/registered-again", .d4, for: .goneTokenAgain,
            "After a 410, pushes flow again once the install registers a new token, or the same one.",
            detects: .goneForEver
        ) {
            for install in [bob, carol] { Register(install, home) }
            afterGone(bob)
            Register(bob, home, .token(of: dave))
            Publish(alice, to: home).reaches(bob, carol)
            Register(bob, home)
            Publish(alice, to: home).reaches(bob, carol)
        }.needing(.namedInstall(.register)),
        Check(
            "push/gone/one-environment", .d4, for: .goneInOneEnvironment,
            "A 410 in one environment does not silence the same token in the other.",
            detects: .goneInBothEnvironments
        ) {
            for install in [bob, carol] { Register(install, home) }
            Register(dave, away, .token(of: bob), .inSandbox)
            afterGone(bob)
            Publish(alice, to: away).reaches(dave, judging: .arrivals)
        }.needing(.namedInstall(.register)),
        Check(
            "push/error/others-still-reached", .d5, for: .errorOfOneRecipient,
            "APNs errors for some recipients stop none of the others, and do not fail the publish.",
            detects: .errorStopsFanOut, .errorFailsPublish
        ) {
            let installs: [(String, PushAnswer)] = [
                ("gone", .error(.unregistered)), ("bad", .error(.badDeviceToken)), (bob, .success),
                ("busy", .error(.tooManyRequests)), (carol, .success), ("broken", .error(.internalServerError)),
            ]
            for (install, answer) in installs {
                Register(install, "{at \(install)}")
                Step.apns(answers: answer, for: install)
            }
            Publish(alice, toAll: installs.map { "{at \($0.0)}" }).expecting(.accepted) {
                $0.delivery = Delivery(installs.map(\.0), focus: .arrivals)
            }
        },
        Check(
            "push/error/other-holders", .d5, for: .errorOfOneRecipient,
            "An error for one holder of an address, the first or the last, stops no push to another.",
            detects: .errorStopsFanOut
        ) {
            for install in [bob, carol, dave] { Register(install, home) }
            for install in [bob, dave] { Step.apns(answers: .error(.unregistered), for: install) }
            Publish(alice, to: home).expecting(.setUp) { $0.delivery = Delivery([bob, carol, dave], focus: .arrivals) }
        },
        Check(
            "register/malformed-token", .d6, for: .malformedToken,
            "A token that is not hex, or has under 64 digits, is refused.",
            detects: .tokenUnchecked
        ) { profile in
            let notHex = ["{g*64}", "{alice}/../x", "../{alice}x", "{alice}?a"]
            // How short a token may be, and whether it is trimmed, are conventions.
            let tokens = profile.keeps(.identifiers) ? ["{a*62}"] + notHex + ["{alice}a\n", " {alice} ", ""] : notHex
            Register(alice, home).refused(each: tokens.map { .set(.token, $0) })
        }.needing(.tokenAsText),
        Check(
            "publish/malformed-payload", .d6, for: .malformedPayload,
            "A payload that is too long or has other characters is refused, and is not sent.",
            detects: .payloadUnchecked
        ) {
            Publish(alice, to: home, in: game).refused(
                each: ["{mark}{A*2985}", "{mark}\"}", "{mark}é", "{mark}!AAA", "{mark}*"].map { .set(.payload, $0) })
        }.needing(.convention),
    ]
}
