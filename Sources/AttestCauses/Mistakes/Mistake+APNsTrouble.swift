// What APNs refuses, and what a server makes of its answers.

extension Mistake {
    static let apnsTrouble = [
        Mistake(
            .delivery,
            "APNs would refuse pushes: one of their headers is not as it demands.",
            shownBy: "push/headers push/headers/* fuzz/D7/*"),
        Mistake(
            .delivery,
            "Pushes are lost once APNs has ended a connection.",
            fix: "Drop the connection on GOAWAY, on an error and on its close, and open a new one for the next push.",
            shownBy: "push/after/goaway push/after/close fuzz/D8/*/after-goaway fuzz/D8/*/after-close"),
        Mistake(
            .delivery,
            "One push that APNs does not answer holds up the later ones.",
            fix:
                "Send pushes side by side. A queue that gives up on a push after longer than --timeout fails this too.",
            shownBy: "push/after/stall fuzz/D8/*/after-stall"),
        Mistake(
            .hardening,
            "Once APNs calls the JWT expired, pushes are lost until the server renews it by the clock.",
            fix: "On ExpiredProviderToken, discard the cached JWT and sign one with the present time as iat.",
            shownBy: "push/after/expired-jwt fuzz/D11/*/after-expired-jwt"),
        Mistake(
            .hardening,
            "After a 429 or a 5xx from APNs, a device does not get its next push.",
            fix: "Back off for that one push, and keep the token.",
            shownBy: "push/error/passing fuzz/D11/*/after-passing-error"),
        Mistake(
            .delivery,
            "A device loses its pushes for good after an APNs error that is not about its token.",
            fix: "Drop a token only on a 410 or BadDeviceToken. Read the reason, since most 400s are the server's own.",
            shownBy: "push/error/does-not-silence push/error/of-the-request fuzz/D9/*/after-error",
            explains: "push/after/* D11"),
        Mistake(
            .delivery,
            "A device that has just registered again loses its pushes to a 410 that was still on its way.",
            fix: "Drop the very token that was sent, and only if it was registered before the push.",
            shownBy: "push/gone/late push/gone/late-for-old-token fuzz/D9/*/after-late-410"),
        Mistake(
            .delivery,
            "One device's 410 stops the pushes of another.",
            fix: "Keep each answer with its own token, and do not match them by position.",
            shownBy: "push/gone/only-that-token",
            explains: "D4"),
        Mistake(
            .delivery,
            "After a 410, a device whose token is good gets no pushes.",
            fix: "Drop only the token that got the 410, and take it up again when it is registered.",
            shownBy: "fuzz/D9/*/after-410"),
        Mistake(
            .hardening,
            "Each push leaves a connection to APNs open, until the server runs out of descriptors.",
            shownBy: "D10"),
    ]
}
