import AttestCoding
import AttestMint

// The text form of a change, `name` or `name=value`. It is read once, when its file is.

extension Change: CustomStringConvertible {
    /// The changes that are not the minter's.
    package static let listing: [DeviationEntry] =
        FieldChange.Verb.allCases.map { DeviationEntry($0.rawValue, ":FIELD" + $0.about.syntax, $0.about.summary) } + [
            DeviationEntry("credential", ":NAME=HOW", "sends another credential: " + CredentialChange.syntax),
            DeviationEntry("header", ":NAME[=TERM]", "sets a header, or removes it"),
            DeviationEntry("query", ":NAME=TERM", "adds a query parameter"),
            DeviationEntry("member", ":NAME=TERM", "adds a member to the JSON body"),
            DeviationEntry("first-member", ":NAME=TERM", "the same, before the body's own members"),
            DeviationEntry("json", ":NAME=JSON", "adds a member that is a number, true, false or null"),
            DeviationEntry(
                "detour", "=" + Detour.allCases.map(\.rawValue).joined(separator: "|"),
                "spells the path or the method in another way, after signing"),
            DeviationEntry("mac-key", "=TERM", "keys the HMAC with this text"),
            DeviationEntry("padded", "=NUMBER", "pads the body with white space to this size"),
            DeviationEntry("bytes", "=EDIT", "changes the finished request or frame"),
            DeviationEntry("opcode", "=NUMBER", "a frame with this opcode: 2 is binary, 9 a ping"),
            DeviationEntry("fragments", "=NUMBER", "legal: a message in this many frames"),
            DeviationEntry(
                "pause", "=NUMBER", "legal: a message stops after this many bytes, until its socket next writes"),
        ] + Framing.allCases.map { DeviationEntry($0.rawValue, "", $0.summary) }

    package init(_ text: String) throws {
        let (name, value) = text.cut(at: "=")
        func number(in range: ClosedRange<Int>) throws -> Int {
            guard let number = Int(value ?? ""), range.contains(number) else {
                throw InputError("the deviation \(name) needs a number from \(range.lowerBound) to \(range.upperBound)")
            }
            return number
        }
        // A term, such as {body-limit}, is a number only once it is played.
        let term = value?.hasPrefix("{") == true ? value : nil
        switch name.cut(at: ":") {
        case ("credential", let subject?): self = .credential(subject, try CredentialChange(value ?? ""))
        case (let head, let subject?):
            if let place = Place(rawValue: head) {
                if place == .json { _ = try JSON(parsing: (value ?? "").bytes) }
                self = .extra(place, subject, value)
            } else {
                let verb = try FieldChange.Verb("deviation", named: head)
                self = .field(try Field("field", named: subject), try FieldChange(verb, value: value))
            }
        case ("padded", _): self = .padded(try term ?? String(number(in: 0...Edit.maximumSize)))
        case ("detour", _): self = .detour(try Detour("detour", named: value ?? ""))
        case ("mac-key", _): self = .macKey(value ?? "")
        case ("bytes", _): self = .bytes(try Edit(value ?? ""))
        case ("opcode", _): self = .opcode(try number(in: 0...15))
        case ("fragments", _): self = .fragments(try number(in: 1...1000))
        case ("pause", _): self = .pause(try number(in: -1000...1000))
        case (Setting.category.rawValue, _) where term != nil: self = .setting(.category, term ?? "")
        default: self = try Framing(rawValue: name).map(Change.framing) ?? .mint(Deviation(text))
        }
    }

    package var name: String {
        switch self {
        case .mint(let deviation): deviation.name
        case .field(let field, let change): "\(change.verb.rawValue):\(field)"
        case .credential(let name, _): "credential:\(name)"
        case .extra(let place, let name, _): "\(place.rawValue):\(name)"
        case .framing(let framing): framing.rawValue
        case .detour: "detour"
        case .macKey: "mac-key"
        case .padded: "padded"
        case .bytes: "bytes"
        case .opcode: "opcode"
        case .fragments: "fragments"
        case .pause: "pause"
        }
    }

    package var description: String {
        func with(_ value: (any CustomStringConvertible)?) -> String { value.map { "\(name)=\($0)" } ?? name }
        return switch self {
        case .mint(let deviation): deviation.description
        case .field(_, let change): with(change.valueText)
        case .credential(_, let change): with(change)
        case .extra(_, _, let term): with(term)
        case .framing: name
        case .detour(let detour): with(detour.rawValue)
        case .macKey(let term), .padded(let term): with(term)
        case .bytes(let edit): with(edit)
        case .opcode(let number), .fragments(let number), .pause(let number): with(number)
        }
    }

    /// The terms in it, which a play fills in.
    package func mappingTerms(_ transform: (String) -> String) -> Change {
        switch self {
        case .extra(.json, _, _): return self
        case .extra(let place, let name, let term): return .extra(place, name, term.map(transform))
        case .credential(let name, .text(let term)): return .credential(name, .text(transform(term)))
        case .credential(let name, .guessed(let term)): return .credential(name, .guessed(transform(term)))
        case .macKey(let term): return .macKey(transform(term))
        case .padded(let term): return .padded(transform(term))
        case .field(let field, .macOver(.replace(let bytes))) where bytes.first == UInt8(ascii: "{") && bytes.isUTF8:
            return .macOver(field, .text(transform(bytes.text)))
        case .mint(let deviation):
            guard case .setting(let setting, let term) = deviation.kind,
                setting == .category || setting == .bundleVersion
            else { return self }
            return .setting(setting, transform(term))
        case .field, .credential, .framing, .detour, .bytes, .opcode, .fragments, .pause: return self
        }
    }
}
