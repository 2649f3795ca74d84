import AttestCoding

/// What a device signs for an attestation or an assertion, and where the result travels.
struct ProofTemplate: Sendable {
    /// The names of what is signed, and of its hash.
    private(set) var names = (data: "clientData", hash: "clientDataHash")
    private(set) var clientData: Template?
    private(set) var clientDataHash: Template?
    private(set) var headers: NamedTemplates

    /// A request's own section takes what it leaves out from the profile's.
    init(_ document: Document, inheriting base: ProofTemplate? = nil) throws {
        try document.allow(["clientData", "clientDataHash", "headers"])
        let inherited = document["clientData"] == nil && document["clientDataHash"] == nil ? base : nil
        clientData = try document["clientData"].map(Template.init) ?? inherited?.clientData
        clientDataHash = try document["clientDataHash"].map(Template.init) ?? inherited?.clientDataHash
        headers = document["headers"] == nil ? base?.headers ?? [] : try document.headerTemplates()
        guard clientData != nil || clientDataHash != nil else {
            throw document.error("give 'clientData', which is then hashed, or 'clientDataHash'")
        }
    }

    /// The same assertion in an enrolment, where `clientData` is the attestation's.
    var besideAttestation: ProofTemplate {
        var proof = self
        proof.names = (data: "assertionData", hash: "assertionDataHash")
        let renamed = [names.data: proof.names.data, names.hash: proof.names.hash]
        proof.clientDataHash = clientDataHash?.renaming(renamed)
        proof.headers = headers.map { ($0.key, $0.value.renaming(renamed)) }
        return proof
    }

    /// Nil if this is neither of its names, or if only the hash is given.
    func definition(of name: String) -> Template? {
        guard name == names.hash else { return name == names.data ? clientData : nil }
        return clientDataHash ?? .text(.call(.sha256, [.name(names.data)]))
    }
}
