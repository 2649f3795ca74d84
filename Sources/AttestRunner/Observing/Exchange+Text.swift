import AttestCoding
import AttestNet
import AttestSystem

// An exchange as reports show it. Secrets are hidden before text is cut, so that no half of one is left.

extension Exchange {
    /// The run's secrets, this request's own, and what the reply grants.
    var secrets: Secrets {
        let composer = sent.composer
        let isKept = [.enrol, .setUp].contains(sent.step.action)
        let granted = captures.filter { isKept || sent.route.template.grantedNames.contains($0.key) }.map(\.value)
        let headers = (reply?.headers.fields ?? []).prefix(Self.headerLimit).flatMap {
            Secrets.inferred(from: "\($0.name): \($0.value)".bytes)
        }
        let own =
            composer.inputs.secrets.values + composer.madeSecrets.values + granted + grantedAnyway.values + headers
        return testbed.deployment.secrets.all.adding(
            own + Secrets.inherited.values.filter { reply?.body.find($0) != nil })
    }

    private static let headerLimit = 40

    /// The method and the path.
    package var requestLine: String {
        "\(sent.request.http.method) \(censor.hiding(in: sent.request.http.path).shortened(to: 70))"
    }

    /// The reply in one line.
    package var answer: String {
        func excerpt(_ text: String, _ width: Int) -> String { fromServer(text.bytes).shortened(to: width) }
        guard let reply else { return excerpt(failure?.description ?? "nothing was sent", 200) }
        let body =
            compression.map { "(a body compressed with \(excerpt($0, 40)), which was not asked for)" }
            ?? fromServer(reply.body).trimmed.shortened(to: 160)
        let location =
            reply.status / 100 == 3
            ? reply.headers["Location"].map { "→ \(excerpt($0, 100)) (redirects are not followed)" } : nil
        let parts = ["\(reply.status)", excerpt(reply.reason, 40), location ?? body].filter { !$0.isEmpty }
        let sequel = if case .socket(let aftermath) = basis { aftermath } else { reply.breakage?.description }
        return parts.joined(separator: " ") + (sequel.map { ", and then " + $0 } ?? "")
    }

    /// Both messages and the signed strings, with each line cut at `width`.
    package func transcript(width: Int) -> String {
        (requestLines + replyLines).map { $0.shortened(to: width).inert }.joined(separator: "\n")
    }

    /// The request as a command. Nil where curl cannot send it, or where it is longer than a shell's word may be.
    var curlCommand: String? {
        let request = sent.request
        guard !sent.isMangled, request.firstMessage == nil, request.bytes.count <= 24 << 10 else { return nil }
        var http = HTTPRequest(
            request.http.method, censor.hiding(in: request.http.target), body: censor.hiding(in: request.http.body))
        for (name, value) in request.http.headers.fields {
            http.headers.add(name, isSecret(header: name) ? Secrets.placeholder : censor.hiding(in: value))
        }
        if sent.changes.has(framing: .chunked) { http.headers["Transfer-Encoding"] = "chunked" }
        return http.curlCommand(to: request.url)
    }

    private func isSecret(header name: String) -> Bool {
        FieldName(name.utf8).isTelling || testbed.profile.secretHeaders.contains(name.lowercased())
    }

    private var requestLines: [String] {
        let http = sent.request.http
        let message =
            [censor.excerpt(of: "\(http.method) \(http.target)".bytes)] + lines(http.headers, http.body, censor.excerpt)
        var output = message.map { "> " + $0 }
        if let first = sent.request.firstMessage { output.append("> first message: " + censor.excerpt(of: first)) }
        if sent.isMangled {
            // A secret that the edit has touched could not be found again.
            let holdsSecret = output.contains { $0.contains(Secrets.placeholder) }
            output.append("  as sent: " + (holdsSecret ? Secrets.placeholder : quoted(sent.request.bytes)))
        }
        if let minted = sent.minted {
            output += [
                sent.composer.signed("clientData").map { "  signed clientData: " + quoted($0) },
                "  clientDataHash: " + minted.clientDataHash.hex,
            ].compactMap { $0 }
        }
        return output + [sent.mac.map { "  HMAC over: " + quoted($0.message) }].compactMap { $0 }
    }

    private var replyLines: [String] {
        guard let reply else { return failure.map { ["< " + fromServer($0.description.bytes)] } ?? [] }
        // A login's reply may hold more secrets than the profile captures.
        let isLogin = sent.step.action == .setUp && sent.route.template.readsReply && reply.status < 400
        let body = compression == nil ? reply.body : "(compressed)".bytes
        let rest = isLogin ? [Secrets.placeholder] : lines(reply.headers, body, fromServer)
        return (["\(reply.status) \(fromServer(reply.reason.bytes))"] + rest).map { "< " + $0 }
    }

    private func fromServer(_ text: Bytes) -> String {
        censor.excerpt(ofReply: text) { word in
            let isHandshake = reply?.headers["Sec-WebSocket-Accept"]?.bytes.find(word) != nil
            return isHandshake || sent.request.bytes.find(word) != nil || captures["challenge"]?.find(word) != nil
        }
    }

    private func lines(_ headers: Headers, _ body: Bytes, _ excerpt: (Bytes) -> String) -> [String] {
        let fields = headers.fields.prefix(Self.headerLimit).map { name, value in
            "\(name): \(isSecret(header: name) ? Secrets.placeholder : excerpt(value.bytes))"
        }
        return fields + (body.isEmpty ? [] : ["", excerpt(body)])
    }

    /// Bytes that are no text are shown in hex, unless they hold a secret.
    private func quoted(_ bytes: Bytes) -> String {
        let text = censor.excerpt(of: bytes)
        return bytes.isUTF8 || text.contains(Secrets.placeholder)
            ? JSON.string(text).compact.text : "hex " + censor.excerpt(of: bytes.hex.bytes)
    }
}
