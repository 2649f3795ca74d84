import AttestMint
import AttestRunner
import AttestScenario

extension Catalogue {
    static let freshness: [Check] = [
        Check(
            "request/timestamp/stale", .s6, "A timestamp just older than the window is refused.",
            detects: .windowDoubled, vector: "timestamp-not-fresh"
        ) {
            Request(alice, .timestamp("{stale}")).refused()
        },
        Check(
            "request/timestamp/future", .s6, "A timestamp just beyond the window's future side is refused.",
            detects: .futureTimestampAccepted, vector: "timestamp-not-fresh"
        ) {
            Request(alice, .timestamp("{early}")).refused()
        },
        Check(
            "request/timestamp/far", .s6, "Zero, milliseconds, negative and overflowing timestamps are refused.",
            detects: .timestampUnchecked
        ) {
            Request(alice).refused(each: Change.farTimes)
        },
        Check(
            "request/timestamp/not-a-number", .s6, "A timestamp that is no number is refused.",
            detects: .nanTimestampAccepted,
            vector: "malformed-timestamp malformed-timestamp malformed-timestamp header-missing"
        ) {
            Request(alice).refused(each: Change.notNumbers)
        },
        Check(
            "request/timestamp/trailing-text", .s6, "A fresh number with more after it is not a timestamp.",
            detects: .timestampParsedLoosely, vector: "malformed-timestamp"
        ) {
            Request(alice).refused(each: Change.notQuiteNumbers)
        }.needing(.protocolWire),
        Check(
            "request/timestamp/every-route", .s6, "Every route checks the timestamp.",
            detects: .timestampUnchecked, .staleRequestKeepsToken, onEach: .assertion
        ) { call in
            call.refused(each: [.timestamp("{stale}"), .timestamp("{early}")])
        },
        Check(
            "request/challenge/never-issued", .s6,
            "A request that answers a challenge which was never issued is refused.", detects: .requestChallengeUnchecked
        ) {
            Request(alice).refused(each: [.edit(.challenge, .other), .edit(.challenge, .text("constructor"))])
        }.needing(.requestChallenge),
        Check(
            "request/challenge/reused", .s7, "A request's challenge works once, even with a higher counter.",
            detects: .requestNonceUnchecked
        ) {
            Request(alice, .set(.challenge, "held"))
            Request(alice, .set(.challenge, "held")).refused()
        }.needing(.requestChallenge),
        Check(
            "request/challenge/never-issued/every-route", .s6, "Every route checks that its challenge was issued.",
            detects: .requestChallengeUnchecked, onEach: .challenge
        ) { call in
            call.refused(each: [.edit(.challenge, .other)])
        },
        Check(
            "request/challenge/reused/every-route", .s7, "Every route spends its challenge.",
            detects: .requestNonceUnchecked, onEach: .challenge
        ) { call in
            call.with(.set(.challenge, call.ownTerm))
            call.refused(each: [.set(.challenge, call.ownTerm)])
        },

        Check(
            "request/nonce/every-route", .s7, "Every route spends its nonce.", detects: .requestNonceUnchecked,
            onEach: .assertion.that("signs a nonce") { $0.route.has(.nonce) }
        ) { call in
            call.with(.nonce(call.ownTerm))
            call.refused(each: [.nonce(call.ownTerm)])
        },
        Check(
            "request/nonce/reused", .s7, "A nonce works once, even with a higher counter.",
            detects: .requestNonceUnchecked, .spentNonceKeepsEnvironment
        ) {
            Request(alice, .nonce("{n}"))
            Request(alice).refused(each: [.nonce("{n}"), .nonce("{n}")])
        },
        Check(
            "request/nonce/other-timestamp", .s7,
            "A spent nonce is refused with another timestamp, however old its first one was.",
            detects: .nonceKeyedWithTimestamp
        ) {
            Request(alice, .nonce("{n}"), .timestamp("{now-3}"))
            Request(alice, .nonce("{n}")).refused()
        },
        Check(
            "request/nonce/other-route", .s7, "A nonce that was spent on one route is refused on the others.",
            detects: .noncePerRoute
        ) {
            for (index, route) in Request.toEachOperation(alice).enumerated() {
                Request.toEachOperation(alice)[(index + 2) % 5].with(.nonce("{n\(index)}"))
                route.refused(each: [.nonce("{n\(index)}")])
            }
        },
        Check(
            "request/nonce/after-many", .s7, "A nonce is still spent after forty later requests.",
            detects: .nonceCacheSmall
        ) {
            Request(alice, .nonce("{n}"))
            for _ in 1...40 { Request(alice) }
            Request(alice, .nonce("{n}")).refused()
        },
        Check(
            "request/nonce/after-very-many", .s7, "A nonce is still spent after a thousand later requests.",
            detects: .nonceCacheSmall
        ) {
            Request(alice, .nonce("{n}"), .timestamp("{newest}"))
            for _ in 1...1030 { Request(alice) }
            Request(alice, .nonce("{n}")).refused()
        }.needing(.slow),
        Check(
            "request/nonce/after-enrolling-again", .s7, "Enrolling again does not revive an install's nonces.",
            detects: .enrolmentClearsNonces
        ) {
            Request(alice, .nonce("{n}"))
            Enrol(alice).either()
            Request(alice, .nonce("{n}")).refused()
        },
        Check(
            "request/nonce/retention", .s7,
            "A nonce that came with a future timestamp stays spent until that timestamp is stale.",
            detects: .nonceExpiresFromArrival
        ) {
            Request(alice, .nonce("{n}"), .timestamp("{newest}"))
            Step.waiting(.nonceRetention)
            Request(alice)
            Request(alice, .nonce("{n}")).refused()
        },
    ]
}
