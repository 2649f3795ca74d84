import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

/// The checks of a nonce, wherever one is signed: S7 beside an assertion, R6 in a room, and M3 beside any other MAC.
enum Nonces {
    private static let spent = Change.nonce("{n}")

    private static let reused = GuardCase(.spentNonce, "A nonce works once.") { call in
        call.with(.nonce(call.ownTerm))
        call.again().refused(each: [.nonce(call.ownTerm), .nonce(call.ownTerm)])
    }
    private static let replayed = GuardCase(.spentNonce, "A request that is sent again is refused, each time.") {
        call in
        call.with(spent).labelled("first")
        call
        for _ in 1...2 { Replay("first").refusedAlone() }
        call.control()
    }
    private static let otherTimestamp = GuardCase(
        .spentNonceInOtherRequest, "A spent nonce is refused with another timestamp."
    ) { call in
        call.with(.nonce(call.ownTerm), .timestamp("{now-3}"))
        call.again().refused(each: [.nonce(call.ownTerm)])
    }
    private static let race = GuardCase(.racedNonce, "Of concurrent requests with one nonce, one at most is accepted.")
    { call in
        for round in 1...4 {
            let nonce = Change.nonce("{n\(round) \(call.route.name)}")
            Race { call.again(as: "racer\(round)-\($0)").with(nonce) }.hasOneWinnerAtMost()
        }
        call.control()
    }

    private static let afterRestart = GuardCase(.nonceAfterRestart, "A nonce stays spent after a kill.") { call in
        call.with(spent)
        Step.restarting
        call.refused(each: [spent])
    }

    private static func after(_ count: Int, _ words: String) -> GuardCase {
        GuardCase(.forgottenNonce, "A nonce is still spent after \(words) later requests.") { call in
            // So many may take longer than a timestamp of now stays fresh.
            count > 100 ? call.with(spent, .timestamp("{newest}")) : call.with(spent)
            for _ in 1...count { call }
            call.refused(each: [spent])
        }
    }

    static let ofRequests: [Check] = [
        Check("restart/request-nonces", .t2, afterRestart, at: .request, detects: .noncesInMemory),
        Check(
            "request/nonce/reused", .s7, reused, at: .request, "A nonce works once, even with a higher counter.",
            detects: .requestNonceUnchecked, .spentNonceKeepsEnvironment),
        Check(
            "request/nonce/other-timestamp", .s7, otherTimestamp, at: .request,
            "A spent nonce is refused with another timestamp, however old its first one was.",
            detects: .nonceKeyedWithTimestamp),
        Check("request/nonce/after-many", .s7, after(40, "forty"), at: .request, detects: .nonceCacheSmall),
        Check("request/nonce/after-very-many", .s7, after(1030, "a thousand"), at: .request, detects: .nonceCacheSmall)
            .needing(.slow),
        Check(
            "request/nonce/every-route", .s7, reused, at: .each(.signedNonce),
            "Every route spends its nonce.", detects: .requestNonceUnchecked),
        Check(
            "request/nonce/other-timestamp/every-route", .s7, otherTimestamp, at: .each(.signedNonce.besideTimestamp),
            detects: .nonceKeyedWithTimestamp),
        Check(
            "request/nonce/other-route", .s7, for: .spentNonceOnOtherRoute,
            "A nonce that was spent on one route is refused on the others.",
            detects: .noncePerRoute
        ) {
            for (index, route) in Request.toEachOperation(alice).enumerated() {
                Request.toEachOperation(alice)[(index + 2) % 5].with(.nonce("{n\(index)}"))
                route.refused(each: [.nonce("{n\(index)}")])
            }
        },
        Check(
            "request/nonce/after-enrolling-again", .s7, for: .nonceAfterEnrolment,
            "Enrolling again does not revive an install's nonces.",
            detects: .enrolmentClearsNonces
        ) {
            Request(alice, .nonce("{n}"))
            Enrol(alice).either()
            Request(alice, .nonce("{n}")).refused()
        },
        Check(
            "request/nonce/retention", .s7, for: .forgottenNonce,
            "A nonce that came with a future timestamp stays spent until that timestamp is stale.",
            detects: .nonceExpiresFromArrival
        ) {
            Request(alice, .nonce("{n}"), .timestamp("{newest}"))
            Step.waiting(.nonceRetention)
            Request(alice)
            Request(alice, .nonce("{n}")).refused()
        },
    ]

    static let ofRooms: [Check] = [
        Check("restart/room-nonces", .t2, afterRestart, at: .connect, detects: .noncesInMemory),
        Check(
            "room/connect/nonce-reused", .r6, replayed, at: .connect,
            "A connect that is sent again is refused, each time.", detects: .roomNonceUnchecked, .replayedConnectIsHeard
        ),
        Check(
            "room/connect/nonce-with-other-timestamp", .r6, otherTimestamp, at: .connect,
            detects: .roomNonceKeyedWithTimestamp),
        Check("room/connect/nonce-after-many", .r6, after(20, "twenty"), at: .connect, detects: .roomNonceCacheSmall),
        Check(
            "room/connect/nonce-after-very-many", .r6, after(300, "three hundred"), at: .connect,
            detects: .roomNonceCacheSmall
        ).needing(.slow),
        Check(
            "room/connect/nonce-race", .r6, race, at: .connect,
            "Of concurrent connects with one nonce, one at most is accepted.", detects: .roomNonceRace),
        Check(
            "room/connect/nonce-after-close", .r6, for: .forgottenNonce,
            "A nonce stays spent after its socket, the room's last, has closed.",
            detects: .roomNonceFreedOnClose
        ) {
            Connect(alice, to: room, .nonce("{n}"))
            Step.closing(alice)
            RegisterRoom(otherRoom)
            Connect(alice, to: room, .nonce("{n}")).refused()
        },
        Check(
            "room/connect/nonce-of-other-peer", .r6, for: .spentNonceInOtherRequest,
            "A nonce is spent for every author and device of the room.",
            detects: .roomNoncePerPeer
        ) {
            Connect(alice, to: room, .nonce("{n}"))
            Connect(bob, to: room, .nonce("{n}")).refused()
        },
        Check(
            "room/connect/nonce-after-registering", .r6, for: .forgottenNonce,
            "Registering the room again does not clear its nonces.",
            detects: .registrationClearsNonces
        ) {
            Connect(alice, to: room, .nonce("{n}"))
            RegisterRoom(room, .otherSecret).either()
            RegisterRoom(room)
            Connect(alice, to: room, .nonce("{n}")).refused()
        },
        Check(
            "room/connect/nonce-retention", .r6, for: .forgottenNonce,
            "A nonce that came with a future timestamp stays spent until that timestamp is stale.",
            detects: .roomNonceExpiresFromArrival
        ) {
            Connect(alice, to: room, .nonce("{n}"), .timestamp("{newest}"))
            Step.waiting(.nonceRetention)
            RegisterRoom(room)
            Connect(bob, to: room)
            Connect(carol, to: room, .nonce("{n}")).refused()
        },
        Check(
            "room/connect/forged-spends-no-nonce", .r7, "A connect with a wrong signature does not spend its nonce.",
            detects: .roomNonceSpentFirst
        ) {
            Connect(alice, to: room, .otherSecret, .nonce("{n}")).either()
            Connect(alice, to: room, .nonce("{n}")).accepted()
        },
        Check("route/room/replayed", .r6, reused, at: .each(.roomMAC(over: .nonce)), detects: .ticketNonceUnchecked),
        Check(
            "route/room/nonce-with-other-timestamp", .r6, otherTimestamp,
            at: .each(.roomMAC(over: .nonce).besideTimestamp), detects: .ticketNonceUnchecked),
        Check("route/room/nonce-race", .r6, race, at: .each(.roomMAC(over: .nonce)), detects: .ticketNonceUnchecked),
    ]

    static let ofMACs: [Check] = [
        Check("restart/message-nonces", .t2, afterRestart, at: .message, detects: .noncesInMemory),
        Check(
            "message/replayed", .m3, replayed, at: .message, "A message that is sent again is refused.",
            detects: .messageNonceUnchecked),
        Check(
            "message/nonce-race", .m3, race, at: .message,
            "Of concurrent messages with one nonce, one at most is accepted.", detects: .messageNonceRace),
        Check(
            "message/nonce-with-other-text", .m3, for: .spentNonceInOtherRequest,
            "A spent nonce is refused with another message.",
            detects: .messageNonceKeyedWithText
        ) {
            Message("hello", .nonce("{n}"))
            Message("goodbye", .nonce("{n}")).refused()
        },
        Check(
            "message/forged-spends-no-nonce", .m4, "A message with a wrong or missing MAC does not spend its nonce.",
            detects: .messageNonceSpentFirst
        ) {
            Message("hello", .macOver(.text), .nonce("{n}")).premise()
            Message("hello", .omit(.mac), .nonce("{n}")).premise()
            Message("hello", .nonce("{n}")).accepted()
        },
        Check(
            "route/mac/forged-spends-no-nonce", .m4, "On any other request too, a wrong MAC does not spend its nonce.",
            detects: .routeNonceSpentFirst,
            onEach: .otherMAC(over: .nonce).that("has a nonce under a MAC of the app's key, other than `message`") {
                $0.route.action != .message && !$0.route.has(.secret) && !$0.route.hasProof
                    && !$0.route.needs.contains(where: \.isOnce)
            }
        ) { call in
            call.with(.nonce("{n}"), .macKey("{other key}")).premise()
            call.with(.nonce("{n}")).accepted()
        },
        Check(
            "route/mac/replayed", .m3, reused, at: .each(.otherMAC(over: .nonce).exceptMessage),
            detects: .routeMACReplayable),
        Check(
            "route/mac/nonce-with-other-timestamp", .m3, otherTimestamp,
            at: .each(.otherMAC(over: .nonce).besideTimestamp), detects: .routeMACReplayable),
        Check(
            "route/mac/nonce-race", .m3, race, at: .each(.otherMAC(over: .nonce).exceptMessage),
            detects: .routeMACReplayable),
    ]
}
