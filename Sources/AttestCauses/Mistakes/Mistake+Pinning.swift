// What a client that pins a CA can get wrong.

extension Mistake {
    static let pinning = [
        anyone(
            "Anyone on the network can pose as the server: the chain is not tied to the pinned CA.",
            shownBy: [.otherCA],
            explains: .rules(.c1, .c3)),
        anyone(
            "Whoever has a certificate from a public CA can pose as the server.",
            fix: "Replace the system's roots with the pinned CA, and do not add it to them.",
            shownBy: [.systemRoot]),
        anyone("A certificate is accepted outside its dates.", shownBy: [.outdatedServerCertificate]),
        anyone("A chain that does not validate is accepted.", shownBy: [.brokenServerChain]),
        lockout("The client refuses a valid chain under the pinned CA.", shownBy: .rules(.c2)),
        anyone(
            "Any certificate from the pinned CA passes for the server's, whatever host it names.",
            shownBy: .rules(.c3)),
    ]
}
