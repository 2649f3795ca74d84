import AttestCoding
import AttestMint

// A change as a report says it, after "with". The reader has the server's code at hand, and not the scenario.

extension [Change] {
    /// Several additions in one place are said together.
    package var words: [String] {
        let crowded = Dictionary(grouping: self) { $0.place?.noun }.filter { $0 != nil && $1.count > 2 }
        let together = crowded.map { noun, changes in
            let names = changes.compactMap { $0.name.cut(at: ":").tail }
            return "the added \(noun ?? "")s \(names.listed(atMost: 4))"
        }
        return filter { crowded[$0.place?.noun] == nil }.map(\.words) + together.sorted()
    }
}

extension Change.Place {
    fileprivate var noun: String { self == .query ? "query parameter" : isInBody ? "member" : "header" }
}

extension Change {
    fileprivate var words: String {
        switch self {
        case .mint(let deviation): deviation.words
        case .field(let field, let change): change.words(for: field)
        case .credential(let name, let change): change.words(for: name)
        case .extra(let place, let name, let term):
            term.map { "an added \(place.noun) '\(name)' = '\($0.shortened(to: 40))'" } ?? "no \(place.noun) '\(name)'"
        case .detour(let detour): detour.words
        case .macKey("{leaked-key}"): "a MAC under the leaked key"
        case .macKey(let term): term.hasPrefix("{") ? "a MAC under another key" : "a MAC under the key '\(term)'"
        case .framing(let framing): framing.words
        case .padded: "a padded body"
        case .bytes(let edit): "its bytes \(edit.words)"
        case .opcode(let code): "opcode \(code)"
        case .fragments(let count): "\(count) fragments"
        case .pause: "its last bytes sent later"
        }
    }
}

extension Deviation {
    fileprivate var words: String {
        switch kind {
        case .on(.otherKey): "a signature by another key"
        case .on(.nonceAsDigest): "a signature that takes the nonce as its digest, as in WebAuthn"
        case .on(let choice): choice.about.summary.withoutRemark
        case .part(let part, let edit): "\(part.about.summary.cut(at: ",").head) \(edit.words)"
        case .setting(.generation, let name): "the form that \(name) gives it"
        case .setting(.key, let shape): "a key of the shape \(shape)"
        case .setting(.category, _): "a validation category"
        case .setting(.bundleVersion, _): "a bundle version"
        case .setting(.chain, let names): "x5c = [\(names)]"
        case .setting(.without, let member): "no \(member)"
        case .setting(.retyped, let member): "\(member) of another CBOR type"
        case .setting(.item, let place): "a CBOR item of another type (\(place))"
        case .setting(.repeated, let member): "\(member) twice"
        case .setting(.decoyBefore, let member): "a sound \(member) before the true one"
        case .setting(.decoyAfter, let member): "a sound \(member) after the true one"
        case .setting(.oversized, let member): "a huge declared length on \(member)"
        }
    }
}

extension FieldChange {
    fileprivate func words(for field: Field) -> String {
        switch self {
        case .set: "another \(field)"
        case .edit(let edit): "the \(field) \(edit.words)"
        case .signedOver: "a proof that was made over another \(field)"
        case .macOver: "a MAC that was made over another \(field)"
        case .omit: "no \(field)"
        case .type(let json): "the \(field) as \(json?.compact.text.shortened(to: 30) ?? "a list")"
        case .encoded(let edit): "the text of the \(field) \(edit.words)"
        case .spelling(let encoding): "the \(field) in \(encoding.rawValue)"
        }
    }
}

extension CredentialChange {
    fileprivate func words(for name: String) -> String {
        let credential = "the credential '\(name)'"
        return switch self {
        case .forged(.missing): "\(credential) left out"
        case .forged(let forgery): "\(credential) forged (\(forgery.rawValue))"
        case .text(let value): "\(credential) made up as '\(value)'"
        case .again: "\(credential) used a second time"
        case .superseded: "\(credential) used again after its successor"
        case .revoked: "\(credential) used after it was revoked"
        case .heldBy: "another install's '\(name)'"
        case .guessed: "\(credential) signed with a secret that anyone would guess"
        case .fromRefusal: "\(credential) taken from a refusal"
        case .grantedFor: "\(credential) of another room, game or address"
        case .swapped(let other): "'\(other)' in the place of \(credential)"
        }
    }
}

extension Framing {
    fileprivate var words: String {
        switch self {
        case .unsigned: "no assertion"
        case .claimed: "the same app or environment named in the request"
        case .noUpgrade: "no upgrade headers"
        case .noFirstMessage: "no first message"
        case .unmasked: "no mask"
        case .reservedBits: "a reserved bit set"
        default: summary.withoutRemark
        }
    }
}

extension Edit {
    /// What follows the name of the thing that was edited.
    fileprivate var words: String {
        switch self {
        case .other, .overwrite: "changed"
        case .flip: "wrong in one bit"
        case .cut(0): "empty"
        case .cut, .skip, .truncated: "cut short"
        case .insert, .append, .extended: "lengthened"
        case .replace(let bytes) where bytes.allSatisfy({ (32...126).contains($0) }):
            "replaced by '\(bytes.text.shortened(to: 40))'"
        case .replace, .fill: "replaced"
        case .transpose: "changed by swapping two bytes"
        case .swapCase: "in the other case"
        case .compact: "without white space"
        case .decode(let encoding): "decoded from \(encoding.rawValue)"
        case .encode(let encoding): "encoded in \(encoding.rawValue)"
        case .hashed: "hashed"
        }
    }
}

extension String {
    /// A listing's summary without its "legal: " or "left open: ".
    fileprivate var withoutRemark: String { cut(at: ":").tail?.trimmed ?? self }
}

extension Step {
    /// What a step does, for a report that has no exchange to show for it.
    package var words: String {
        let subject =
            switch action {
            case .enrol: "an attestation"
            case .request: "an assertion"
            case .send: "a WebSocket message"
            case .publish: "a publish"
            default: "a request to \(action)"
            }
        let counter = values[.counter].flatMap { $0.isDigits ? "counter \($0)" : nil }
        return subject.with(changes.words + [counter].compactMap { $0 })
    }
}

extension String {
    /// This, and then what is unusual about it.
    package func with(_ oddities: [String]) -> String {
        oddities.isEmpty ? self : "\(self), with \(oddities.joined(separator: " and "))"
    }
}
