import AttestCoding
import AttestNet

typealias NamedTemplates = [(key: String, value: Template)]

extension Document {
    func templates(_ key: String) throws -> NamedTemplates {
        try self[key]?.members().map { ($0.key, try Template($0.value)) } ?? []
    }

    /// Those of a query or a form. A list stands for its name, repeated.
    fileprivate func parameters(_ key: String) throws -> NamedTemplates {
        try self[key]?.members().flatMap { name, value in try value.oneOrMany.map { (name, try Template($0)) } } ?? []
    }

    func headerTemplates() throws -> NamedTemplates {
        try templates("headers").map { (try word($0.key, "a header's name"), $0.value) }
    }

    /// What HTTP calls a token, without the spaces around it.
    fileprivate func word(_ text: String, _ what: String) throws -> String {
        let word = text.trimmed
        guard !word.isEmpty, word.utf8.allSatisfy({ $0.isAlphanumeric || $0.isOne(of: "!#$%&'*+-.^_`|~") }) else {
            throw error("'\(text.shortened(to: 60))' cannot be \(what)")
        }
        return word
    }
}

extension Expression {
    /// As a device sends a path: with the spaces and non-ASCII characters of its fixed parts escaped.
    fileprivate var asPath: Expression {
        switch self {
        case .literal(let bytes): .literal(bytes.flatMap { (33...126).contains($0) ? [$0] : [$0].percentEncoded })
        case .call(.concat, let parts): .call(.concat, parts.map(\.asPath))
        default: self
        }
    }
}

/// How one operation looks on the wire, and how its reply is read.
package final class RequestTemplate: Sendable {
    let place: Document
    package let method: String
    let path: Template
    let query: NamedTemplates
    let headers: NamedTemplates
    let body: Template?
    /// The fields of its form, or of its multipart body.
    let form: NamedTemplates
    let multipart: Multipart?
    /// What a socket says first, in a room that authenticates there.
    let first: Template?
    let captures: NamedTemplates
    let grants: NamedTemplates
    /// Those of its grants that serve one use.
    let singleUses: [String: SingleUse]
    /// The grants that are dead once it has been served.
    package let revoked: [String]
    /// Whether it is meant to serve another install's objects.
    package let isShared: Bool
    /// The route whose reply shows the marks that took effect.
    package let witness: String?
    let outcomes: OutcomeRules
    /// For a room's message: whether it goes in a binary frame.
    package let isBinary: Bool

    /// `extraKeys` are those that only some kinds of request may have. A room's message has only a body.
    init(_ document: Document, allowing extraKeys: [String] = [], isMessage: Bool = false) throws {
        let bodies = ["body", "form", "multipart"]
        let keys = ["method", "path", "query", "headers"] + bodies + ["capture", "grants", "once", "outcomes"]
        try document.allow(isMessage ? ["body", "binary"] : keys + extraKeys)
        guard bodies.count(where: { document[$0] != nil }) <= 1 else {
            throw document.error("give only one of 'body', 'form' and 'multipart'")
        }
        place = document
        let pathText = isMessage ? Document("/", file: document.file) : try document.required("path")
        guard try pathText.string().trimmed.hasPrefix("/") else {
            throw pathText.error("a path starts with /, and the host comes from the command line")
        }
        path = .text(try pathText.reading { try Expression(template: pathText.string().trimmed).asPath })
        query = try document.parameters("query")
        headers = try document.headerTemplates()
        body = try document["body"].map(Template.init) ?? (isMessage ? .text(.name("text")) : nil)
        multipart = try document["multipart"].map(Multipart.init)
        form = try multipart?.fields ?? document.parameters("form")
        first = try document["first"].map(Template.init)
        isBinary = try document["binary"]?.bool() ?? false
        method =
            try document["method"].map { try $0.word($0.string(), "a method").uppercased() }
            ?? (body == nil && form.isEmpty ? "GET" : "POST")
        captures = try document.templates("capture")
        grants = try document.templates("grants")
        singleUses = try document["once"].map { [grants] in try SingleUse.all(in: $0, of: grants.map(\.key)) } ?? [:]
        revoked = try document["revokes"]?.oneOrMany.map { try $0.string() } ?? []
        isShared = try document["shared"]?.bool() ?? false
        witness = try document["witness"]?.string()
        outcomes = try OutcomeRules(document["outcomes"])
    }

    /// Whether its own headers ask for a WebSocket.
    var asksForSocket: Bool {
        headers.contains { name, value in
            guard name.lowercased() == "upgrade", case .text(.literal(let text)) = value else { return false }
            return text.text.lowercased() == "websocket"
        }
    }

    package var hasFirstMessage: Bool { first != nil }
    package var hasBody: Bool { body != nil || !form.isEmpty }

    /// Whether anything is read from its reply.
    package var readsReply: Bool { !captures.isEmpty || !grants.isEmpty }
    package var capturedNames: [String] { captures.map(\.key) }
    package var grantedNames: [String] { grants.map(\.key) }

    package func hasSamePath(as other: RequestTemplate) -> Bool {
        guard case .text(let own) = path, case .text(let others) = other.path else { return false }
        return own == others
    }

    /// Its path, if that is the same in every request.
    package var fixedPath: String? { if case .text(.literal(let bytes)) = path { bytes.text } else { nil } }
}
