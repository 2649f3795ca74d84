import AttestMint
import AttestProfile
import AttestRunner
import AttestScenario

/// The checks of a timestamp, wherever one is signed: S6 beside an assertion, R5 in a room, and M5 beside any other MAC.
enum Timestamps {
    private static let stale = GuardCase(.staleTimestamp, "A timestamp just older than the window is refused.") {
        call in
        call.refused(each: [.timestamp("{stale}")])
    }
    private static let future = GuardCase(
        .futureTimestamp, "A timestamp just beyond the window's future side is refused."
    ) { call in
        call.refused(each: [.timestamp("{early}")])
    }
    private static let outsideWindow = GuardCase(
        .staleTimestamp, "A timestamp just outside the window, on either side, is refused."
    ) { call in
        stale.steps(call).dropLast() + future.steps(call)
    }
    private static let far = GuardCase(
        .farTimestamp, "Zero, milliseconds, negative and overflowing timestamps are refused."
    ) { call in
        call.refused(each: ["0", "{now}000", "-{now}", "{now+4294967296}", "{9*30}", "Infinity"].map(Change.timestamp))
    }
    private static let notANumber = GuardCase(.timestampNotANumber, "A timestamp that is no number is refused.") {
        call in
        call.refused(each: ["NaN", "soon", "null", ""].map(Change.timestamp))
    }
    private static let trailingText = GuardCase(
        .timestampNotANumber, "A fresh number with more after it is not a timestamp."
    ) { call in
        call.refused(each: ["{now}abc", "{now}.5", "{now} 1", "{now},1"].map(Change.timestamp))
    }

    static let ofRequests: [Check] = [
        Check(
            "request/timestamp/stale", .s6, stale, at: .request, detects: .windowDoubled, vector: "timestamp-not-fresh"),
        Check(
            "request/timestamp/future", .s6, future, at: .request, detects: .futureTimestampAccepted,
            vector: "timestamp-not-fresh"),
        Check("request/timestamp/far", .s6, far, at: .request, detects: .timestampUnchecked),
        Check(
            "request/timestamp/not-a-number", .s6, notANumber, at: .request, detects: .nanTimestampAccepted,
            vector: "malformed-timestamp malformed-timestamp malformed-timestamp header-missing"),
        Check(
            "request/timestamp/trailing-text", .s6, trailingText, at: .request, detects: .timestampParsedLoosely,
            vector: "malformed-timestamp"
        ).needing(.protocolWire),
        Check(
            "request/timestamp/every-route", .s6, outsideWindow, at: .each(.assertion),
            "Every route checks the timestamp.", detects: .timestampUnchecked, .staleRequestKeepsToken),
        Check("request/timestamp/far/every-route", .s6, far, at: .each(.signedTimestamp), detects: .timestampUnchecked),
        Check(
            "request/timestamp/not-a-number/every-route", .s6, notANumber, at: .each(.signedTimestamp),
            detects: .nanTimestampAccepted, .emptyFreshnessSkipsCheck),
    ]

    static let ofRooms: [Check] = [
        Check(
            "room/connect/stale", .r5, stale, at: .connect, detects: .roomWindowDoubled, .staleConnectHears,
            vector: "timestamp-not-fresh"),
        Check(
            "room/connect/future", .r5, future, at: .connect, detects: .roomFutureTimestampAccepted,
            vector: "timestamp-not-fresh"),
        Check("room/connect/far-timestamp", .r5, far, at: .connect, detects: .roomTimestampUnchecked),
        Check(
            "room/connect/timestamp-not-a-number", .r5, notANumber, at: .connect, detects: .roomNanTimestampAccepted,
            vector: "malformed-timestamp"),
        Check(
            "room/connect/timestamp-trailing-text", .r5, trailingText, at: .connect,
            detects: .roomTimestampParsedLoosely, vector: "malformed-timestamp"
        ).needing(.convention),
        Check(
            "room/connect/clock-off", .r5, for: .connectClockOff,
            "A device whose clock is slow or fast, within the window, can connect.",
            detects: .roomWindowTooNarrow, vector: "valid"
        ) {
            for term in ["{oldest}", "{newest}", "{oldest}"] { Connect(alice, to: room, .timestamp(term)).accepted() }
        },
        Check(
            "route/room/stale", .r5, outsideWindow, at: .each(.roomMAC(over: .timestamp)),
            detects: .ticketTimestampUnchecked),
        Check(
            "route/room/far-timestamp", .r5, far, at: .each(.roomMAC(over: .timestamp)),
            detects: .ticketTimestampUnchecked),
        Check(
            "route/room/timestamp-not-a-number", .r5, notANumber, at: .each(.roomMAC(over: .timestamp)),
            detects: .ticketNanTimestampAccepted),
    ]

    static let ofMACs: [Check] = [
        Check(
            "route/mac/stale", .m5, outsideWindow, at: .each(.otherMAC(over: .timestamp)),
            detects: .routeTimestampUnchecked),
        Check(
            "route/mac/far-timestamp", .m5, far, at: .each(.otherMAC(over: .timestamp)),
            detects: .routeTimestampUnchecked),
        Check(
            "route/mac/timestamp-not-a-number", .m5, notANumber, at: .each(.otherMAC(over: .timestamp)),
            detects: .routeNanTimestampAccepted),
    ]
}
