// Session tokens, tickets and keys.

extension Mistake {
    static let credentials = [
        anyone(
            "Anyone can use a route that asks for no credential.",
            fix: "Put the credential's middleware before every route, and refuse a request that has none.",
            shownBy: [.missingCredential],
            explains: .rules(.k1, .k3, .k4, .k5, .k6, .k7, .k8)
        ).onItsRoutes(),
        anyone(
            "Anyone can make up a credential: it is not verified.",
            fix: "Look the credential up, or verify its signature, before using anything in it.",
            shownBy: [.unissuedCredential, .changedClaims],
            explains: [
                .changedCredential, .credentialInOtherCase, .shortCredential, .swappedCredential, .unsignedJWT,
                .jwtUnderEmptyKey, .changedClaims, .leakedBearer, .jwtUnderGuessedKey, .jwtWithOwnKey,
                .revokedCredential, .credentialOfOtherUser,
            ]
        ).onItsRoutes(),
        anyone(
            "Anyone can make up a JWT, by saying that it needs no signature.",
            fix: "Give the JWT library the one algorithm that you sign with, and require a signature.",
            shownBy: [.unsignedJWT]),
        anyone(
            "Anyone can sign a JWT: the empty key is accepted.",
            fix: "Refuse to start when the signing key is not set.",
            shownBy: [.jwtUnderEmptyKey]),
        anyone(
            "Anyone can sign a JWT: its secret is one that anyone would guess.",
            fix: "Sign with 32 random bytes from a setting that has no default.", shownBy: [.jwtUnderGuessedKey]),
        anyone(
            "Anyone can sign a JWT: it is verified under the key that it brings along.",
            fix: "Verify under your own key, and ignore jwk, jku and x5c in a token's header.",
            shownBy: [.jwtWithOwnKey]),
        observer(
            "A credential that is only nearly right is accepted.",
            fix: "Compare the whole credential, by case and with its length, in constant time.",
            shownBy: [.changedCredential, .shortCredential, .credentialInOtherCase]),
        user(
            "One kind of credential opens the routes of another.",
            fix: "Store or sign each credential's kind, and require the right one.",
            shownBy: [.swappedCredential]),
        user("A credential for one room, game or address opens any other.", shownBy: .rules(.k3)),
        observer(
            "A token that was renewed still works after its successor has been used.",
            fix: "When a token is first used, delete the one that it was given for.", shownBy: [.supersededCredential]),
        observer("A one-time credential works more than once.", shownBy: .rules(.k4)),
        observer(
            "A credential still works after logging out.", shownBy: [.revokedCredential], explains: [.socketAfterLogout]
        ),
        lockout(
            "A user who logs in straight after logging out is given a credential that is dead.",
            fix: "Give each token a random ID and revoke by that, and not by its text or its second of issue.",
            shownBy: .refused([.loginAfterLogout])),
        hardening("A socket stays in its room after its user has logged out.", shownBy: [.socketAfterLogout]),
    ]
}
