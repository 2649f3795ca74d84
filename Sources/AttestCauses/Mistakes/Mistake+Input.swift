// Identifiers, limits, malformed input and what replies give away.

extension Mistake {
    static let input = [
        Mistake(
            .bypass,
            "A reply gives away a stored secret, or another device's token.",
            shownBy: "G5"),
        Mistake(
            .hardening,
            "A value of the wrong type is taken for text.",
            fix: "Require each field to be a string before using it.",
            shownBy: "input/*/wrong-type* input/push/list-for-text input/room/bad-secret fuzz/G1/*/wrong-type"),
        Mistake(
            .hardening,
            "A request that is malformed or incomplete is accepted.",
            fix: "Check that the body is a JSON object with each required field, and refuse what does not decode.",
            shownBy: "input/* fuzz/G1/*/malformed-json fuzz/G1/*/missing-* fuzz/G1/*/empty-* fuzz/G1/*/invalid-http"),
        Mistake(
            .bypass,
            "An attestation or assertion that is cut short or malformed is accepted.",
            fix: "Require each member with its type and its least length, and refuse on any parser error.",
            shownBy: """
                *tion/truncated *tion/hostile-cbor *tion/*-member *tion/short-auth-data attestation/wrong-type
                attestation/empty-x5c attestation/not-a-certificate fuzz/G1/*/truncated-* fuzz/G1/*/member-*
                fuzz/G1/*/short-auth-data fuzz/G1/*/no-object
                """),
        Mistake(
            .lockout,
            "Some valid identifiers are refused.",
            fix: "Allow 1 to 128 letters, digits, - and _, or give the identifiers' shapes in the profile.",
            shownBy: "identifiers/unusual/*",
            explains: "refused/G2"),
        Mistake(
            .lockout,
            "An identifier such as __proto__ is refused, or meets other state.",
            fix: "Keep state in a real map, and not in a plain object.",
            shownBy: "identifiers/object-members/*"),
        Mistake(
            .delivery,
            "Identifiers that differ in case share their state.",
            fix: "Compare identifiers by case, in the database's collation too.",
            shownBy: """
                identifiers/case/game identifiers/case/address identifiers/case/device identifiers/case/nonce
                identifiers/case/room
                """,
            explains: "unregister/only-named room/relay/similar-room publish/scope/near-address"),
        Mistake(
            .delivery,
            "Long identifiers that differ only at their end share their state.",
            fix: "Store identifiers whole: a column may be cutting them.",
            shownBy: "identifiers/long/push",
            explains: "identifiers/case/nonce identifiers/case/room"),
        Mistake(
            .delivery,
            "Different pairs of identifiers share their state, since they are joined into one key.",
            fix: "Keep the parts of a compound key apart.",
            shownBy: "identifiers/joined/*"),
        Mistake(
            .hardening,
            "A malformed identifier is accepted, and could move a boundary in a signed string.",
            shownBy: "G3",
            explains: "publish/account/empty-cred-id message/bar-in-nonce"),
        Mistake(
            .lockout,
            "A body that is within the limit is refused.",
            shownBy: "limits/body-at-limit"),
        Mistake(
            .hardening,
            "Anyone can fill the server's memory: a body over the limit is accepted.",
            shownBy: "limits/*-too-large limits/body-counted-in-bytes fuzz/G4/*"),
    ]
}
