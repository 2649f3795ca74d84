// The routes beside the protocol's: sessions, tickets, and requests with a MAC.

extension Fault {
    package static let credentialUnchecked = Fault(
        "credential-unchecked", .k1, "No route looks at its token, ticket or API key.")
    package static let accountUnguarded = Fault(
        "account-unguarded", .k1, "One of the routes that take a token does not look at it.")
    package static let tokenUnverified = Fault(
        "token-unverified", .k1, "A JWT's claims are believed without its signature.")
    package static let tokenAlgNone = Fault("token-alg-none", .k1, "A JWT that says alg: none needs no signature.")
    package static let apiKeyPrefixCompared = Fault(
        "api-key-prefix-compared", .k1, "An API key is compared only as far as the caller's goes.")
    package static let refreshTokenGivesAccess = Fault(
        "refresh-token-gives-access", .k1, "A refresh token works as an access token.")
    package static let refusedNoteKept = Fault(
        "refused-note-kept", .k1, "A note with a wrongly signed token is refused, and kept.")
    package static let refusalGrants = Fault(
        "refusal-grants", .k2, "A refusal holds the token or ticket that the request asked for.")
    package static let ticketOpensAnyRoom = Fault("ticket-opens-any-room", .k3, "A ticket works for every room.")
    package static let ticketReusable = Fault("ticket-reusable", .k4, "A ticket works again and again.")
    package static let ticketRace = Fault("ticket-race", .k4, "A ticket is looked up, and deleted a moment later.")
    package static let redeemUnguarded = Fault(
        "redeem-unguarded", .s1, "One of the app's own routes needs no assertion.")
    package static let ticketMACUnchecked = Fault(
        "ticket-mac-unchecked", .r3, "A room's ticket is issued whatever the request's MAC.")
    package static let ticketTimestampUnchecked = Fault(
        "ticket-timestamp-unchecked", .r5, "A room's ticket is issued whatever the request's timestamp.")
    package static let ticketNonceUnchecked = Fault(
        "ticket-nonce-unchecked", .r6, "A room's ticket is issued for a spent nonce.")
    package static let scoreMACUnchecked = Fault(
        "score-mac-unchecked", .p2, "A game's score is taken whatever the request's MAC.")
    package static let feedbackMACUnchecked = Fault(
        "feedback-mac-unchecked", .m1, "Feedback is taken whatever the request's MAC.")
    package static let routeMACReplayable = Fault(
        "route-mac-replayable", .m3, "Scores and feedback are taken whatever their nonce.")
    package static let routeTimestampUnchecked = Fault(
        "route-timestamp-unchecked", .m5, "Scores and feedback are taken whatever their timestamp.")
    package static let routeNanTimestampAccepted = Fault(
        "route-nan-timestamp-accepted", .m5, "Scores and feedback take a timestamp that is no number.")
    package static let ticketNanTimestampAccepted = Fault(
        "ticket-nan-timestamp-accepted", .r5, "A ticket is given for a timestamp that is no number.")

    /// They show only under the session profile.
    package static let routes: [Fault] = [
        credentialUnchecked, accountUnguarded, tokenUnverified, tokenAlgNone, apiKeyPrefixCompared,
        refreshTokenGivesAccess, refusedNoteKept, refusalGrants, ticketOpensAnyRoom, ticketReusable, ticketRace,
        redeemUnguarded, ticketMACUnchecked, ticketTimestampUnchecked, ticketNonceUnchecked, scoreMACUnchecked,
        feedbackMACUnchecked, routeMACReplayable, routeTimestampUnchecked, routeNanTimestampAccepted,
        ticketNanTimestampAccepted,
    ]
}
