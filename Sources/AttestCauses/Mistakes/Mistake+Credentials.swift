// Session tokens, tickets and keys.

extension Mistake {
    static let credentials = [
        anyone(
            "Anyone can use a route that asks for no credential.",
            fix: "Put the credential's middleware before every route, and refuse a request that has none.",
            shownBy: [.missingCredential],
            explains: .rules(.k1, .k3, .k4)
        ).onItsRoutes(),
        anyone(
            "Anyone can make up a credential: it is not verified.",
            fix: "Look the credential up, or verify its signature, before using anything in it.",
            shownBy: [.unissuedCredential, .changedClaims],
            explains: [
                .changedCredential, .credentialInOtherCase, .shortCredential, .swappedCredential, .unsignedJWT,
                .jwtUnderEmptyKey, .changedClaims, .leakedBearer,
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
        observer(
            "A credential that is only nearly right is accepted.",
            fix: "Compare the whole credential, by case and with its length, in constant time.",
            shownBy: [.changedCredential, .shortCredential, .credentialInOtherCase]),
        user(
            "One kind of credential opens the routes of another.",
            fix: "Store or sign each credential's kind, and require the right one.",
            shownBy: [.swappedCredential]),
        user("A credential for one room, game or address opens any other.", shownBy: .rules(.k3)),
        observer("A one-time credential works more than once.", shownBy: .rules(.k4)),
    ]
}
