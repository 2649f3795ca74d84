import AttestCoding
import AttestCrypto
import AttestMint
import AttestNet
import AttestScenario

/// A request that is ready to send.
package struct ComposedRequest: Sendable {
    package let url: ServerURL
    package let http: HTTPRequest
    package let bytes: Bytes
    /// What a socket says as soon as it is upgraded.
    package let firstMessage: Bytes?
}

extension Composer {
    package func request() throws -> ComposedRequest {
        // It may change a credential, which decides the cookies.
        let first = try firstMessage()
        let plain = try plainRequest()
        let http = changes.detour.map { taking($0, plain) } ?? plain
        let bytes = http.serialized(chunked: changes.has(framing: .chunked))
        return ComposedRequest(
            url: inputs.url, http: http,
            bytes: changes.byteEdits.reduce(bytes) { $1.apply(to: $0) }, firstMessage: first)
    }

    /// The request before any detour.
    func plainRequest() throws -> HTTPRequest {
        var headers = Headers()
        headers.add("Host", inputs.url.authority)
        headers.add("User-Agent", "attestcheck")
        headers.add("Accept", "*/*")
        headers.add("Accept-Encoding", "identity")
        if changes.has(framing: .manyHeaders) { for _ in 1...2000 { headers.add("x", "x") } }
        if !template.form.isEmpty {
            let isPlain = template.multipart == nil
            headers.add("Content-Type", isPlain ? "application/x-www-form-urlencoded" : Multipart.contentType)
        }
        if template.body != nil { headers.add("Content-Type", "application/json") }
        if action == .connect, !changes.has(framing: .noUpgrade) {
            let key = sha256(inputs.values["nonce"] ?? []).prefix(16)
            for (name, value) in [
                ("Connection", "Upgrade"), ("Upgrade", "websocket"), ("Sec-WebSocket-Version", "13"),
                ("Sec-WebSocket-Key", Array(key).base64),
            ] { headers.add(name, value) }
        }
        let proofs = [route.attestation, changes.has(framing: .unsigned) ? nil : route.assertion]
        let proofHeaders = proofs.flatMap { $0?.headers ?? [] }
        for (name, header) in profile.headers + proofHeaders + template.headers {
            // The app's own would get replies that cannot be read.
            guard name.lowercased() != "accept-encoding" else { continue }
            if let bytes = try render(header, .wire).bytes { headers[name] = Self.safe(bytes) }
        }
        let target = try target(.wire)
        let body = try value("body", .wire).bytes ?? []
        // Only now is it known which credentials were changed.
        if !inputs.cookies.isEmpty, headers["Cookie"] == nil { headers["Cookie"] = cookieHeader(for: target) }
        for (name, value) in changes.extras(in: .header) { headers[name] = value.map { Self.safe($0.bytes) } }
        if changes.has(framing: .lowerCaseHeaders) {
            for (name, value) in headers.fields { headers[name.lowercased()] = value }
        }
        return HTTPRequest(Self.safe(sent("method") ?? []), Self.safe(target), headers: headers, body: body)
    }

    /// What a step adds to a connect's query is added here too, and an edit of its body is an edit of this.
    private func firstMessage() throws -> Bytes? {
        guard let first = template.first, !changes.has(framing: .noFirstMessage) else { return nil }
        let rendered = try render(first, .wire)
        if changes.has(.edit, .body) { return changes.editing(.body, rendered.bytes ?? []) }
        guard case .json(let json) = rendered, json.members != nil else { return rendered.bytes }
        return json.adding(.object(changes.extras(in: .query).map { JSON.Member($0.name, .string($0.value ?? "")) }))
            .compact
    }

    /// A cookie that holds a credential which the step changes would let the request in, so it is left out.
    private func cookieHeader(for target: Bytes) -> String? {
        let withheld = (replacedCredentials.values + inputs.withheld).map { Bytes(Forgery.core(of: $0)) }
        let cookies = inputs.cookies.cookies(for: target.text.cut(at: "?").head, at: inputs.url).filter { cookie in
            let value = cookie.value.bytes.percentDecoded ?? cookie.value.bytes
            return !withheld.contains { !$0.isEmpty && value.find($0) != nil }
        }
        let text = cookies.map { "\($0.name)=\($0.value)" }.joined(separator: "; ")
        return cookies.isEmpty ? nil : Self.safe(text.bytes)
    }

    /// No value, whether a server's or the fuzzer's, can end a header line and start another.
    private static func safe(_ bytes: Bytes) -> String {
        func isControl(_ byte: UInt8) -> Bool { byte < 32 || byte == 127 }
        guard bytes.contains(where: isControl) else { return bytes.text }
        return bytes.flatMap { isControl($0) ? [$0].percentEncoded : [$0] }.text
    }

    func target(_ role: Role) throws -> Bytes {
        let extras = changes.extras(in: .query).map {
            ($0.name, Template.text(.literal($0.value?.bytes ?? [])))
        }
        let query = try pairs(extras.isEmpty ? template.query : template.query + extras)
        let path = try value("path", role).bytes ?? []
        return query.isEmpty ? path : path + "?".bytes + query
    }

    private func pairs(_ templates: NamedTemplates) throws -> Bytes {
        let pairs: [Bytes] = try templates.compactMap { name, template in
            if changes.has(framing: .macAsArray), name == usage.macParameter {
                return (name + "[]").bytes.percentEncoded + "=".bytes
            }
            return try render(template, .wire).bytes.map { name.bytes.percentEncoded + "=".bytes + $0.percentEncoded }
        }
        return Bytes(pairs.joined(separator: "&".bytes))
    }

    /// What the request for this one's challenge may say of it. That is as the device signs it.
    package func announcement() throws -> [String: Bytes] {
        try Route.announced.compactMapValues { field in
            let name = field == .body && !usage.signed.contains("body") ? usage.bodyStandIn : nil
            return try value(name ?? field.rawValue, .proof).bytes
        }
    }

    func body() throws -> Bytes {
        if let parts = template.multipart { return try parts.body { try render($0, .wire).bytes } }
        guard let template = template.body else { return try pairs(self.template.form) }
        let rendered = try render(template, .wire)
        var body = rendered.bytes ?? []
        if case .json(var json) = rendered, !changes.isEmpty {
            for case .extra(let place, let name, let term) in changes where place.isInBody {
                let value = place == .json ? try JSON(parsing: (term ?? "").bytes) : .string(term ?? "")
                let extra = JSON.object([JSON.Member(name, value)])
                json = place == .firstMember ? extra.adding(json) : json.adding(extra)
            }
            body = changes.has(framing: .respaced) ? json.reordered { $0.reversed() }.pretty : json.compact
        }
        // One byte more goes past the largest limit that a config can state.
        if let size = changes.paddedSize.flatMap({ Int($0) }).map({ min($0, Edit.maximumSize + 1) }), size > body.count
        {
            body.insert(contentsOf: Bytes(repeating: 32, count: size - body.count), at: min(1, body.count))
        }
        return body
    }
}
