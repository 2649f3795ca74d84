import AttestCoding
import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

extension Catalogue {
    /// Left out, and signed as each of the texts that a missing value turns into.
    static func omissions(_ field: Field) -> [Change] {
        ["", "undefined", "null", "None"].map { .omit(field, signing: $0) }
    }

    static let signedRequests: [Check] = [
        Check(
            "request/unsigned", .s1, for: .noAssertion, "A request with no assertion is refused.",
            detects: .unsignedFallsThrough,
            .unsignedRequestKeepsNonce
        ) {
            Request(alice).refused(each: [.unsigned, .omit(.assertion), .edit(.assertion, .empty)])
        }.alsoWithoutEnrolment,
        Check(
            "request/unsigned/every-route", .s1, for: .noAssertion, "No route is left outside the protection.",
            detects: .unregisterUnprotected, .redeemUnguarded, onEach: .anyAssertion
        ) { call in
            call.refused(each: [.unsigned, .omit(.assertion)])
        }.alsoWithoutEnrolment,
        Check(
            "request/unsigned/game-publish", .s1, for: .noAssertion,
            "A game's signature does not stand in for the assertion.",
            detects: .unsignedFallsThrough
        ) {
            Publish(alice, to: home, in: game, .omit(.assertion)).refused()
        },
        Check(
            "request/bearer", .s1, for: .leakedBearer, "The bearer secret that old builds shipped opens nothing.",
            detects: .legacyBearer
        ) {
            Request(alice, .leakedBearer).refused(each: [.unsigned, .omit(.assertion), .otherKey])
        }.needing(.leakedBearer).alsoWithoutEnrolment,
        Check(
            "request/bearer/every-route", .s1, for: .leakedBearer, "No route still takes the old bearer secret.",
            detects: .legacyBearer,
            onEach: .anyAssertion
        ) { call in
            call.refused(eachOf: [Change.unsigned, .omit(.assertion), .otherKey].map { [.leakedBearer, $0] })
        }.needing(.leakedBearer).alsoWithoutEnrolment,
        Check(
            "request/bearer/unset", .s1, for: .unsetBearer,
            "A bearer check whose secret is gone does not let everyone in.",
            detects: .unsetBearerMatches
        ) {
            Request(alice, .unsigned).refused(
                each: ["Bearer undefined", "Bearer", "Bearer null", "Bearer None", "Bearer {guess}"].map {
                    .header("Authorization", $0)
                })
        }.alsoWithoutEnrolment,
        Check(
            "request/missing/timestamp", .s1, for: .missingTimestamp, "A request without its timestamp is refused.",
            detects: .missingHeaderSkipsCheck
        ) {
            Request(alice).refused(each: omissions(.timestamp))
        },
        Check(
            "request/missing/nonce", .s1, for: .missingNonce,
            "A request without its nonce, or with an empty one, is refused.",
            detects: .missingHeaderSkipsCheck
        ) {
            Request(alice).refused(each: omissions(.nonce) + [.nonce("")])
        },
        Check(
            "request/missing/body-hash", .s1, for: .missingBodyHash, "A request without its body hash is refused.",
            detects: .missingHeaderSkipsCheck
        ) {
            Request(alice).refused(each: omissions(.bodyHash) + [.header("X-Body-SHA256", nil)])
        }.needing(.protocolWire),
        Check(
            "request/missing/install", .s1, for: .missingInstall,
            "A request that does not name both its device and its key is refused.",
            detects: .unsignedFallsThrough, .missingHeaderSignedAsText
        ) {
            Request(alice).refused(
                eachOf: (omissions(.deviceID) + omissions(.keyID)).map { [$0] } + [
                    [.omit(.deviceID), .omit(.keyID), .omit(.assertion)]
                ])
        },

        Check(
            "request/unknown-install", .s2, for: .unknownInstall, "A key that never enrolled is refused.",
            detects: .unknownInstallAccepted
        ) {
            Request(stranger).refusedAlone()
            Request(alice).control()
            Request(stranger, .device(of: alice), .counter(50)).refusedAlone()
            Request(alice).control()
        }.alsoWithoutEnrolment,
        Check(
            "request/other-device", .s2, for: .otherDevice, "An enrolled key is refused under another deviceID.",
            detects: .deviceIdNotMatched, vector: "install-unknown"
        ) {
            Enrol(bob)
            Request(alice).refused(each: [.device(of: bob), .device(of: stranger)])
        }.needing(.carried(.deviceID, by: .request)),
        Check(
            "request/other-install", .s2, for: .otherInstallsKey, "One install cannot sign in another's name.",
            detects: .signatureUnchecked
        ) {
            Enrol(bob)
            Request(alice, .device(of: bob), .set(.keyID, bob)).refused()
        },
        Check(
            "request/sibling-key", .s2, for: .otherInstallsKey,
            "A device's second key cannot sign under the first one's key ID.",
            detects: .anyKeyOfDevice
        ) {
            Enrol(alice)
            Enrol(bob, .device(of: alice))
            Request(bob, .set(.keyID, alice)).refused()
        },
        Check(
            "request/forged/every-route", .s2, for: .forgedAssertion,
            "Every route verifies the signature, also after a request that was right.",
            detects: .signatureUnchecked, .forgedDeletionApplied, .forgedGameSecretKept, onEach: .anyAssertion
        ) { call in
            call.earlier
            call.refused(each: [.otherKey])
        },
        Check(
            "request/moved/every-route", .s2, for: .movedAssertion, "An assertion for one route is refused on another.",
            detects: .signatureUnchecked,
            onEach: .assertion.that("signs its path, beside another that does") { !$0.signedForNeighbour.isEmpty }
        ) { call in
            call.refused(eachOf: [call.signedForNeighbour])
        },
        Check(
            "request/moved/method", .s2, for: .movedAssertion, "An assertion for another method is refused.",
            detects: .signatureUnchecked,
            vector: "signature-invalid"
        ) {
            Request(alice).refused(each: [.signedOver(.method, .text("DELETE")), .signedOver(.method)])
        },
        Check(
            "request/moved/path", .s2, for: .movedAssertion, "An assertion for another path is refused.",
            detects: .signatureUnchecked,
            vector: "signature-invalid"
        ) {
            Request(alice).refused(each: [.signedOver(.path, .text("/publish")), .signedOver(.path, .empty)])
        },
        Check(
            "request/moved/timestamp", .s2, for: .movedAssertion,
            "An old assertion beside a fresh timestamp is refused.",
            detects: .signatureUnchecked, vector: "signature-invalid"
        ) {
            Request(alice, .signedOver(.timestamp, .flip(-1))).refused()
        },
        Check(
            "request/moved/nonce", .s2, for: .movedAssertion, "An old assertion beside a fresh nonce is refused.",
            detects: .signatureUnchecked, vector: "signature-invalid"
        ) {
            Request(alice, .signedOver(.nonce)).refused()
        },
        Check(
            "request/moved/install", .s2, for: .movedAssertion,
            "An assertion that names another deviceID or key ID is refused.",
            detects: .signatureUnchecked, vector: "signature-invalid"
        ) {
            Request(alice).refused(each: [.signedOver(.deviceID), .signedOver(.keyID)])
        },
        Check(
            "request/moved/body-hash", .s2, for: .movedBodyHash, "A changed body with its own true hash is refused.",
            detects: .signatureUnchecked, vector: "signature-invalid"
        ) {
            Request(alice, .signedOver(.bodyHash)).refused()
        },
        Check(
            "request/moved/challenge", .s2, for: .movedAssertion,
            "An old assertion beside a fresh challenge is refused.",
            detects: .signatureUnchecked
        ) {
            Request(alice, .signedOver(.challenge)).refused()
        }.needing(.requestChallenge),

        Check(
            "request/body/changed", .s5, for: .changedBody, "A body that is not the one that was signed is refused.",
            detects: .bodyHashUnchecked, .changedBodyKeepsCounter, vector: "body-hash-mismatch"
        ) {
            Request(alice, .signedOver(.body)).refused()
        },
        Check(
            "request/body/changed/every-route", .s5, for: .changedBody,
            "Every route, DELETE too, compares the body with its hash.",
            detects: .bodyHashSkippedOnDelete,
            onEach: .anyAssertion.that("sends a body with an assertion") { $0.route.usage.carried.contains("body") }
        ) { call in
            call.refused(each: [.signedOver(.body)] + (call.route.template.hasBody ? [.signedOver(.body, .empty)] : []))
        },
        Check(
            "request/body/near-hash", .s5, "A body hash that is right only in part is refused, though it is signed.",
            detects: .bodyHashPrefixCompared, vector: "body-hash-mismatch"
        ) {
            Request(alice).refused(
                each: [Edit.flip(-1), .flip(0), .cut(18), .append([0, 0, 0])].map { .edit(.bodyHash, $0) })
        },
        Check(
            "request/body/hash-in-other-case", .s5, for: .bodyHashInOtherCase,
            "A body hash that is empty, or in another case, is refused.",
            detects: .bodyHashUnchecked
        ) {
            Request(alice).refused(each: [.encoded(.bodyHash, .swapCase), .edit(.bodyHash, .empty)])
        }.needing(.protocolWire),
        Check(
            "request/body/respaced-after-signing", .s5, for: .respacedAfterSigning,
            "The same JSON in other bytes is not the body that was signed.",
            detects: .reserialisedBodyAccepted, vector: "body-hash-mismatch"
        ) {
            Request(alice, .signedOver(.body, .compact)).with(.framing(.respaced)).refused()
        }.needing(.protocolWire),
        Check(
            "request/body/changed-as-text", .s5, for: .bodyChangedAsText,
            "Other bytes that decode to the same text are not the body that was signed.", detects: .bodyHashedAsText
        ) {
            let invalid = #"{"note":""#.bytes + [0xff]
            let replaced = invalid.text.bytes
            Request(alice, .signedOver(.body)).premise()
            Request(alice).refused(eachOf: [
                [.edit(.body, .insert(0, "\u{feff}".bytes)), .signedOver(.body, .skip(3))],
                [
                    .edit(.body, .skip(1)), .edit(.body, .insert(0, invalid + #"","#.bytes)),
                    .signedOver(.body, .skip(invalid.count)), .signedOver(.body, .insert(0, replaced)),
                ],
            ])
        }.needing(.convention),

        Check(
            "request/forged/spends-no-counter", .s8, for: .spendingForgery,
            "A forged request does not move the counter.",
            detects: .counterSpentBeforeVerifying
        ) {
            Request(alice, .otherKey, .counter(1000)).unapplied()
        },
        Check(
            "request/forged/spends-no-nonce", .s8, for: .spendingForgery, "A forged request does not spend its nonce.",
            detects: .nonceSpentBeforeVerifying
        ) {
            for defect in [Change.otherKey, .omit(.assertion)] { Request(alice, defect).unapplied() }
        },
        Check(
            "request/body/changed-spends-nothing", .s8, for: .spendingChangedBody,
            "A request with a changed body spends neither its counter nor its nonce.", detects: .bodyHashCheckedLast
        ) {
            Request(alice, .signedOver(.body), .counter(1000)).unapplied()
        },
        Check(
            "request/forged/registers-no-game", .s8, for: .spendingForgery, "A forged request registers no game.",
            detects: .routeRunsBeforeVerifying
        ) {
            for defect in [Change.otherKey, .signedOver(.body)] {
                RegisterGame(alice, game, defect).unapplied()
            }
        },
        Check(
            "request/forged/changes-no-address", .s8, for: .spendingForgery,
            "A forged request adds no address, removes none, and sends no push.", detects: .routeRunsBeforeVerifying
        ) {
            for defect in [Change.otherKey, .signedOver(.body)] {
                Publish(alice, to: home, defect).unapplied()
                Register(bob, away, defect).unapplied()
                Unregister(bob, home).with(defect).unapplied()
            }
        },
        Check(
            "request/refused-by-route/spends-counter", .s8, for: .refusedByRoute,
            "A sound request that its route refuses still spends its counter and its nonce.", detects: .refusalRollsBack
        ) {
            RegisterGame(alice, game)
            Register(alice, home, .omit(.token), .counter(10), .nonce("{n}")).refusedAlone()
            Register(alice, home, .counter(10)).refusedAlone()
            Register(alice, home, .counter(20), .nonce("{n}")).refusedAlone()

            Publish(alice, to: home, in: game, .otherSecret, .counter(50)).either()
            Publish(alice, to: home, in: game, .counter(50)).refusedAlone()
            Register(alice, home).with(.counter(60)).control()
        }.needing(.protocolWire, .everyCase),
    ]
}

extension Call {
    /// The changes that sign this request as one to the next signed route. Empty if no signature could tell them apart.
    fileprivate var signedForNeighbour: [Change] {
        let signed = profile.routes.filter(\.isSigned)
        let others = signed.drop { $0 !== route }.dropFirst() + signed.prefix { $0 !== route }
        guard route.usage.signed.contains("path"),
            let other = others.first(where: { ![nil, route.template.fixedPath].contains($0.template.fixedPath) })
        else { return [] }
        let method: [Change] =
            route.usage.signed.contains("method") ? [.signedOver(.method, .text(other.template.method))] : []
        return [.signedOver(.path, .text(other.template.fixedPath ?? ""))] + method
    }
}
