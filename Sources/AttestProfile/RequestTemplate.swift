import AttestCoding
import AttestNet

typealias NamedTemplates = [(key: String, value: Template)]

extension Document {
    func templates(_ key: String) throws -> NamedTemplates {
        try self[key]?.members().map { ($0.key, try Template($0.value)) } ?? []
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
    let form: NamedTemplates
    let captures: NamedTemplates
    let outcomes: OutcomeRules

    init(_ document: Document) throws {
        try document.allow(["method", "path", "query", "headers", "body", "form", "capture", "outcomes"])
        place = document
        let pathText = try document.required("path")
        guard try pathText.string().hasPrefix("/") else {
            throw pathText.error("a path starts with /, and the host comes from the command line")
        }
        path = try Template(pathText)
        (query, headers) = (try document.templates("query"), try document.templates("headers"))
        (body, form) = (try document["body"].map(Template.init), try document.templates("form"))
        guard body == nil || form.isEmpty else { throw document.error("give 'body' or 'form', not both") }
        method = try document["method"]?.string().uppercased() ?? (body == nil && form.isEmpty ? "GET" : "POST")
        (captures, outcomes) = (try document.templates("capture"), try OutcomeRules(document["outcomes"]))
    }

    package var hasCaptures: Bool { !captures.isEmpty }
    package var capturedNames: [String] { captures.map(\.key) }
}

/// What a device signs for an attestation or an assertion, and where the result travels.
struct ProofTemplate: Sendable {
    let place: Document
    let clientData: Template?
    let clientDataHash: Template?
    let headers: NamedTemplates

    init(_ document: Document) throws {
        try document.allow(["clientData", "clientDataHash", "headers"])
        place = document
        (clientData, clientDataHash) = (
            try document["clientData"].map(Template.init), try document["clientDataHash"].map(Template.init)
        )
        guard clientData != nil || clientDataHash != nil else {
            throw document.error("give 'clientData', which is then hashed, or 'clientDataHash'")
        }
        headers = try document.templates("headers")
    }
}
