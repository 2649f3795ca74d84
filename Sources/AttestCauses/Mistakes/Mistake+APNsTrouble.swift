// What APNs refuses, and what a server makes of its answers.

extension Mistake {
    static let apnsTrouble = [
        delivery("APNs would refuse pushes: one of their headers is not as it demands.", shownBy: [.pushHeaders]),
        delivery(
            "Pushes are lost once APNs has ended a connection.",
            fix: "Drop the connection on GOAWAY, on an error and on its close, and open a new one for the next push.",
            shownBy: [.endedConnection]),
        delivery(
            "One push that APNs does not answer holds up the later ones.",
            fix:
                "Send pushes side by side. A queue that gives up on a push after longer than --timeout fails this too.",
            shownBy: [.stalledPush]),
        hardening(
            "Once APNs calls the JWT expired, pushes are lost until the server renews it by the clock.",
            fix: "On ExpiredProviderToken, discard the cached JWT and sign one with the present time as iat.",
            shownBy: [.expiredJWT]),
        hardening(
            "After a 429 or a 5xx from APNs, a device does not get its next push.",
            fix: "Back off for that one push, and keep the token.",
            shownBy: [.passingError]),
        delivery(
            "A device loses its pushes for good after an APNs error that is not about its token.",
            fix: "Drop a token only on a 410 or BadDeviceToken. Read the reason, since most 400s are the server's own.",
            shownBy: [.errorOfRequest],
            explains: [.endedConnection, .stalledPush], .rules(.d11)),
        delivery(
            "A device that has just registered again loses its pushes to a 410 that was still on its way.",
            fix: "Drop the very token that was sent, and only if it was registered before the push.",
            shownBy: [.lateGone, .lateGoneOfOldToken]),
        delivery(
            "One device's 410 stops the pushes of another.",
            fix: "Keep each answer with its own token, and do not match them by position.",
            shownBy: [.goneBesideOthers],
            explains: .rules(.d4)),
        delivery(
            "After a 410, a device whose token is good gets no pushes.",
            fix: "Drop only the token that got the 410, and take it up again when it is registered.",
            shownBy: [.pushAfterGone]),
        hardening(
            "Each push leaves a connection to APNs open, until the server runs out of descriptors.",
            shownBy: .rules(.d10)),
    ]
}
