import AttestCoding
import AttestCrypto
import AttestLearn
import Testing

/// Draws formulas from the space that the manual promises, plays each as an app would, and learns it back.
@Suite(.waits, .serialized) struct LearningProofs {
    private enum Source: CaseIterable {
        case literal, method, path, requestLine, body, challenge, header, parameter, member, unsent, timestamp, nonce

        /// Its name in the request or the reply.
        var name: String? {
            switch self {
            case .challenge: "challenge"
            case .member: "item"
            default: nil
            }
        }
    }

    private enum Form: CaseIterable {
        case plain, decoded, hash, hexHash, base64Hash, base64urlHash, sorted, object
    }

    private struct Design {
        var parts: [(source: Source, form: Form)]
        let separator: String

        /// Up to three values in any form, of which one at most is unusual, or else a long list of what is sent.
        init(_ dice: inout Dice) {
            separator = dice.pick(["", "\n", " ", "|", ".", ":"])
            guard dice.chance(80) else {
                let all: [Source] = [.literal, .method, .path, .challenge, .header, .timestamp, .nonce]
                parts = all.map { (dice.next(), $0) }.sorted { $0.0 < $1.0 }.prefix(dice.within(4...7)).map {
                    ($1, .plain)
                }
                return
            }
            parts = (0..<dice.within(1...3)).map { _ in (dice.pick(Source.allCases), .plain) }
            let odd = dice.below(parts.count)
            for (index, part) in parts.enumerated() where index == odd || part.source == .body {
                let forms = Form.allCases.filter { form in
                    switch form {
                    case .decoded: [.challenge, .unsent].contains(part.source)
                    case .sorted: part.source == .body
                    case .object: part.source.name != nil
                    default: true
                    }
                }
                parts[index].form = dice.pick(forms)
            }
        }

        func clientData(_ values: [Source: String], sortedBody: String) -> Bytes {
            let pieces: [Bytes] = parts.map { source, form in
                let text = values[source] ?? ""
                return switch form {
                case .plain: text.bytes
                case .decoded: Bytes(base64: text) ?? []
                case .hash: sha256(text.bytes)
                case .hexHash: sha256(text.bytes).hex.bytes
                case .base64Hash: sha256(text.bytes).base64.bytes
                case .base64urlHash: sha256(text.bytes).base64url.bytes
                case .sorted: sortedBody.bytes
                case .object: #"{"\#(source.name ?? "")":"\#(text)"}"#.bytes
                }
            }
            return Bytes(pieces.joined(separator: separator.bytes))
        }
    }

    private func session(of design: Design, seed: UInt64) -> RecordedApp {
        var app = RecordedApp(seed: seed)
        app.enrol()
        for (method, path) in [("POST", "/orders"), ("PUT", "/basket"), ("POST", "/orders")] {
            let (challenge, salt) = (app.dice.bytes(32).base64, app.dice.bytes(18).base64)
            app.send(
                .init(method: "GET", target: "/next"), reply: ["challenge": .string(challenge), "salt": .string(salt)])
            let (item, shelf, region) = ("pear\(app.dice.below(1000))", "s\(app.dice.below(1000))", "north\(seed)")
            let body = #"{"size":2,"item":"\#(item)"}"#
            let target = "\(path)?shelf=\(shelf)"
            let values: [Source: String] = [
                .literal: "label/1", .method: method, .path: path, .requestLine: "\(method) \(target)", .body: body,
                .challenge: challenge, .header: region, .parameter: shelf, .member: item, .unsent: salt,
                .timestamp: "\(RecordedApp.now + app.dice.below(9))", .nonce: app.dice.bytes(16).hex,
            ]
            let headers = [
                ("Challenge", Source.challenge), ("X-Region", .header), ("X-Time", .timestamp), ("X-Nonce", .nonce),
            ]
            app.send(
                .init(method: method, target: target, headers: headers.map { ($0, values[$1] ?? "") }, body: body),
                signing: design.clientData(values, sortedBody: #"{"item":"\#(item)","size":2}"#))
        }
        return app
    }

    @Test(arguments: 1...4) func aFormulaIsLearntAndFitsAnotherSession(seed: UInt64) throws {
        var dice = Dice(Seed(seed))
        let design = Design(&dice)
        let lesson = try session(of: design, seed: seed).lesson(literals: ["label/1"], seconds: 120)
        try #require(lesson.gaps == [], "\(design)")
        let comparison = try session(of: design, seed: seed + 1000).comparison(with: lesson.text)
        #expect(comparison.fitCount == 4, "\(design)\n\(lesson.text)")
        #expect(comparison.remarks == [])
    }
}
