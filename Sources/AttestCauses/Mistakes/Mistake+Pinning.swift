// What a client that pins a CA can get wrong.

extension Mistake {
    static let pinning = [
        Mistake(
            .bypass,
            "Anyone on the network can pose as the server: the chain is not tied to the pinned CA.",
            shownBy: "tls/other-ca* tls/self-signed tls/pinned-ca-appended",
            explains: "C1 C3"),
        Mistake(
            .bypass,
            "Whoever has a certificate from a public CA can pose as the server.",
            fix: "Replace the system's roots with the pinned CA, and do not add it to them.",
            shownBy: "tls/system-root"),
        Mistake(
            .bypass,
            "A certificate is accepted outside its dates.",
            shownBy: "tls/expired tls/not-yet-valid"),
        Mistake(
            .bypass,
            "A chain that does not validate is accepted.",
            shownBy: "tls/leaf-as-issuer tls/missing-intermediate"),
        Mistake(
            .lockout,
            "The client refuses a valid chain under the pinned CA.",
            shownBy: "C2"),
        Mistake(
            .bypass,
            "Any certificate from the pinned CA passes for the server's, whatever host it names.",
            shownBy: "C3"),
    ]
}
