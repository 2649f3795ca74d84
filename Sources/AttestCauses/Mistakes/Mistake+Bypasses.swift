// Ways round a guard that is itself sound, and what a server falls back on.

extension Mistake {
    static let bypasses = [
        anyone(
            "Anyone can go round a guard, by spelling the path or the method in another way.",
            fix: """
                Attach the guard to the route itself, or guard everything but a list of exact paths. Do not match \
                the URL's text or the method apart from the router.
                """,
            shownBy: [.detour]),
        app(
            "A development build can enrol, by asking for the development rules.",
            fix: "Take the environment from the server's settings, and never from the request.",
            shownBy: [.offeredEnvironment],
            explains: [.claimedEnvironment]),
        app(
            "Another app is served, by adding its name to the request.",
            fix: "Take the App ID from the server's settings, and never from the request.",
            shownBy: [.offeredApp],
            explains: [.claimedApp]),
        anyone(
            "Anyone can turn a check off, with a flag in the request.",
            fix: "Delete the exemption. Give a simulator a test server, whose settings make the difference.",
            shownBy: [.offeredExemption]),
        anyone(
            "A forger can supply the value that its proof is checked against.",
            fix: "Compute the hash on the server, and take the key and the last counter from the server's own store.",
            shownBy: [.offeredProofValue]),
        observer(
            "A value that is sent a second time, unsigned, wins over the signed one.",
            fix: """
                Read each value once, from the place that is signed, and use that for the check and for the work. \
                Do not merge the query, the headers and the body.
                """,
            shownBy: [.repeatedValue],
            explains: [.offeredInstall, .roomSecretInURL]),
        user(
            "One install can register in another's name, and take its pushes.",
            fix: "Store a registration under the install that the assertion proved, and not under one that it names.",
            shownBy: [.offeredInstall]),
        anyone(
            "A forged object is accepted if it holds a key twice: one value is checked, and the other is used.",
            fix: "Decode the object once, with a decoder that refuses a repeated key, and use that result throughout.",
            shownBy: [.twoAppsInAttestation, .twoChains, .twoAppsInAssertion],
            explains: [.repeatedMapKey]),
        observer(
            "A signed body can be changed: it is decoded as text before it is hashed.",
            fix: "Hash the bytes that arrived. A text decoder drops a byte order mark, and replaces invalid bytes.",
            shownBy: [.bodyChangedAsText]),
        anyone("Anyone can enrol a fake device once the root's setting is missing.", shownBy: .rules(.a17)),
        anyone(
            "The key that an old build shipped still signs for rooms or games.",
            fix: "Verify with the stored secret alone, and refuse where there is none. Anyone can read that key.",
            shownBy: [.leakedSecret]),
    ]
}
