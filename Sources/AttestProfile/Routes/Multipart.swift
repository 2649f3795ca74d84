import AttestCoding

/// What makes a form's fields the parts of a `multipart/form-data` body (RFC 7578).
struct Multipart: Sendable {
    struct File: Sendable {
        let name: Template?
        let type: Template?
    }

    /// It is the same in every request, so that two bodies differ only where their parts do.
    static let boundary = "attestcheck-Qm91bmRhcnkgb2YgcGFydHM"
    static let contentType = "multipart/form-data; boundary=" + boundary

    private(set) var fields: NamedTemplates = []
    /// One for each field.
    private(set) var files: [File] = []

    init(_ document: Document) throws {
        for (name, listed) in try document.members() {
            for part in listed.oneOrMany {
                let isFile = part.json.members != nil
                if isFile { try part.allow(["filename", "type", "content"]) }
                fields.append((name, try Template(isFile ? part.required("content") : part)))
                files.append(
                    File(name: try part["filename"].map(Template.init), type: try part["type"].map(Template.init)))
            }
        }
        guard !fields.isEmpty else { throw document.error("give it one part at least") }
    }

    var expressions: [Expression] { files.flatMap { [$0.name, $0.type] }.flatMap { $0?.expressions ?? [] } }

    /// A part whose content is absent is left out.
    func body(rendering render: (Template) throws -> Bytes?) rethrows -> Bytes {
        func quoted(_ text: Bytes) -> Bytes {
            "\"".bytes + text.flatMap { $0.isOne(of: "\"\r\n") ? [$0].percentEncoded : [$0] } + "\"".bytes
        }
        var body = Bytes()
        for (field, file) in zip(fields, files) {
            guard let content = try render(field.value) else { continue }
            body += "--\(Self.boundary)\r\nContent-Disposition: form-data; name=".bytes + quoted(field.key.bytes)
            if let name = try file.name.flatMap(render) { body += "; filename=".bytes + quoted(name) }
            if let type = try file.type.flatMap(render) { body += "\r\nContent-Type: ".bytes + type }
            body += "\r\n\r\n".bytes + content + "\r\n".bytes
        }
        return body + "--\(Self.boundary)--\r\n".bytes
    }
}
