import AttestCoding
import AttestNet

// An exchange as reports show it. Secrets are hidden before text is cut, so that no half of one is left.

extension Exchange {
    /// How much of a body is searched for secrets: far more than is shown, so that a long one is found whole.
    private static let lookAhead = 64 << 10

    /// The run's secrets, this request's own, and whatever the reply seems to grant.
    var secrets: Secrets {
        let (composer, request) = (sent.composer, sent.request.bytes)
        let headers = reply?.headers.fields.filter { $0.name.lowercased() != "sec-websocket-accept" } ?? []
        let texts = [Array(reply?.body.prefix(Self.lookAhead) ?? [])] + headers.map(\.value.bytes)
        let granted = texts.flatMap(Secrets.suspects).filter { suspect in
            request.find(suspect) == nil && captures["challenge"]?.find(suspect) == nil
        }
        let isKept = [.enrol, .setUp].contains(sent.step.action)
        let kept =
            captures.filter { isKept || sent.route.template.grantedNames.contains($0.key) }.map(\.value)
            + grantedAnyway.values
        return stage.secrets.current.adding(
            composer.inputs.secrets.values + composer.madeSecrets.values + granted + kept)
    }

    /// A login's reply holds secrets that are not known as such until it has been read.
    private var isLogin: Bool {
        sent.step.action == .setUp && sent.route.template.readsReply && reply?.status ?? 400 < 400
    }

    /// The method and the path.
    package var requestLine: String {
        "\(sent.request.http.method) \(secrets.hiding(in: sent.request.http.path).shortened(to: 70))"
    }

    /// The reply in one line.
    package var answer: String {
        let secrets = secrets
        func excerpt(_ text: String, _ width: Int) -> String { secrets.hiding(in: text).shortened(to: width) }
        guard let reply else { return excerpt(failure?.description ?? "nothing was sent", 200) }
        let body =
            compression.map { "(a body compressed with \(excerpt($0, 40)), which was not asked for)" }
            ?? excerpt(reply.body.prefix(Self.lookAhead).text.trimmed, 160)
        let location =
            reply.status / 100 == 3
            ? reply.headers["Location"].map { "→ \(excerpt($0, 100)) (redirects are not followed)" } : nil
        let parts = ["\(reply.status)", excerpt(reply.reason, 40), location ?? body].filter { !$0.isEmpty }
        let sequel = aftermath ?? reply.breakage?.description
        return parts.joined(separator: " ") + (sequel.map { ", and then " + $0 } ?? "")
    }

    /// Both messages and the signed strings, with each line cut at `width`.
    package func transcript(width: Int) -> String {
        let secrets = secrets
        let (http, composer) = (sent.request.http, sent.composer)
        var output = lines("\(http.method) \(http.target)", http.headers, http.body).map { "> " + $0 }
        if let first = sent.request.firstMessage { output.append("> first message: " + first.text) }
        if sent.isMangled {
            // A secret that the edit has touched could not be found again.
            let whole = http.serialized().text
            let holdsSecret = http.headers.fields.contains { isSecret($0.name) } || secrets.hiding(in: whole) != whole
            output.append("  as sent: " + (holdsSecret ? Secrets.placeholder : Self.quoted(sent.request.bytes)))
        }
        if let minted = sent.minted {
            output += [
                composer.signed("clientData").map { "  signed clientData: " + Self.quoted($0) },
                "  clientDataHash: " + minted.clientDataHash.hex,
            ].compactMap { $0 }
        }
        if let mac = composer.mac { output.append("  HMAC over: " + Self.quoted(mac.message)) }
        if let reply {
            let start = "\(reply.status) \(reply.reason)"
            let body = compression == nil ? reply.body : "(compressed)".bytes
            output += (isLogin ? [start, Secrets.placeholder] : lines(start, reply.headers, body)).map { "< " + $0 }
        } else if let failure {
            output.append("< \(failure)")
        }
        return secrets.hiding(inEach: output).map { $0.shortened(to: width).inert }.joined(separator: "\n")
    }

    private func isSecret(_ header: String) -> Bool { stage.config.profile.secretHeaders.contains(header.lowercased()) }

    private func lines(_ start: String, _ headers: Headers, _ body: Bytes) -> [String] {
        let fields = headers.fields.prefix(40).map {
            "\($0.name): \(isSecret($0.name) ? Secrets.placeholder : $0.value)"
        }
        return [start] + fields + (body.isEmpty ? [] : ["", body.prefix(Self.lookAhead).text])
    }

    private static func quoted(_ bytes: Bytes) -> String {
        let start = Array(bytes.prefix(lookAhead))
        return bytes.isUTF8 ? JSON.string(start.text).compact.text : "hex " + start.hex
    }
}
