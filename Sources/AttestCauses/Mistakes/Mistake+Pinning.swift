// What a client that pins a CA can get wrong.

extension Mistake {
    static let pinning = [
        bypass(
            "Anyone on the network can pose as the server: the chain is not tied to the pinned CA.",
            shownBy: [.otherCA],
            explains: .rules(.c1, .c3)),
        bypass(
            "Whoever has a certificate from a public CA can pose as the server.",
            fix: "Replace the system's roots with the pinned CA, and do not add it to them.",
            shownBy: [.systemRoot]),
        bypass("A certificate is accepted outside its dates.", shownBy: [.outdatedServerCertificate]),
        bypass("A chain that does not validate is accepted.", shownBy: [.brokenServerChain]),
        lockout("The client refuses a valid chain under the pinned CA.", shownBy: .rules(.c2)),
        bypass(
            "Any certificate from the pinned CA passes for the server's, whatever host it names.",
            shownBy: .rules(.c3)),
    ]
}
