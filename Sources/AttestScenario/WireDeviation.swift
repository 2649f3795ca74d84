import AttestCoding
import AttestMint

/// How a deviation changes one value of a request. Its text form is `verb:subject=value`.
package enum Verb: String, CaseIterable, Sendable {
    case set, edit
    case signedOver = "signed-over"
    case macOver = "mac-over"
    case omit, type, encoded, spelling, header, query, member

    package var syntax: (text: String, summary: String) {
        switch self {
        case .set: ("FIELD=TERM", "gives the field this value")
        case .edit: ("FIELD=EDIT", "changes the field, in what is signed and what is sent")
        case .signedOver:
            ("FIELD=EDIT", "makes the attestation or assertion over a changed field, and sends the true one")
        case .macOver: ("FIELD=EDIT", "the same for the HMAC")
        case .omit: ("FIELD[=TEXT]", "leaves the field out, and signs this text in its place")
        case .type: ("FIELD=JSON|list", "puts other JSON, or a list of the value, in the field's place")
        case .encoded: ("FIELD=EDIT", "changes the field's text, after it is encoded")
        case .spelling: ("FIELD=ENCODING", "encodes the field in another way")
        case .header: ("NAME[=TERM]", "sets a header, or removes it")
        case .query: ("NAME=TERM", "adds a query parameter")
        case .member: ("NAME=TERM", "adds a member to the JSON body")
        }
    }
}

/// A deviation of a whole request, or of a socket's frames.
package enum Framing: String, CaseIterable, Sendable {
    case unsigned, claimed, respaced, padded, chunked
    case lowerCaseHeaders = "lower-case-headers"
    case noUpgrade = "no-upgrade"
    case bytes
    case otherTimeUnit = "other-time-unit"
    case otherKeyForm = "other-key-form"
    case macAsArray = "mac-as-array"
    case opcode, fragments
    case pingBetween = "ping-between"
    case unmasked
    case reservedBits = "reserved-bits"

    package var syntax: (text: String, summary: String) {
        switch self {
        case .unsigned: ("", "sends no assertion, and none of its headers")
        case .claimed: ("", "the request names the same wrong app or environment as its object")
        case .respaced: ("", "legal: the JSON body indented, with its keys in reverse order")
        case .padded: ("=NUMBER", "pads the body with white space to this size")
        case .chunked: ("", "legal: the body in chunks")
        case .lowerCaseHeaders: ("", "legal: header names in lower case, as HTTP/2 has them")
        case .noUpgrade: ("", "a connect without the upgrade headers")
        case .bytes: ("=EDIT", "changes the finished request or frame")
        case .otherTimeUnit: ("", "milliseconds for seconds, or the reverse")
        case .otherKeyForm: ("", "the secret's text as the HMAC key for its bytes, or the reverse")
        case .macAsArray: ("", "the MAC's parameter as an empty PHP array: name[]=")
        case .opcode: ("=NUMBER", "a frame with this opcode: 2 is binary, 9 a ping")
        case .fragments: ("=NUMBER", "legal: a message in this many frames")
        case .pingBetween: ("", "legal: a ping frame between the fragments")
        case .unmasked: ("", "a frame with no mask")
        case .reservedBits: ("", "a frame with a reserved bit set")
        }
    }
}

extension Deviation {
    private init(_ verb: Verb, _ subject: String, _ value: String?) {
        self.init(name: "\(verb.rawValue):\(subject)", value: value)
    }

    package static func set(_ field: Field, _ term: String) -> Deviation { Deviation(.set, field.rawValue, term) }
    package static func edit(_ field: Field, _ edit: Edit) -> Deviation {
        Deviation(.edit, field.rawValue, edit.description)
    }
    package static func signedOver(_ field: Field, _ edit: Edit = .other) -> Deviation {
        Deviation(.signedOver, field.rawValue, edit.description)
    }
    package static func macOver(_ field: Field, _ edit: Edit = .other) -> Deviation {
        Deviation(.macOver, field.rawValue, edit.description)
    }
    package static func omit(_ field: Field, signing text: String? = nil) -> Deviation {
        Deviation(.omit, field.rawValue, text)
    }
    package static func type(_ field: Field, _ json: String) -> Deviation { Deviation(.type, field.rawValue, json) }
    package static func encoded(_ field: Field, _ edit: Edit) -> Deviation {
        Deviation(.encoded, field.rawValue, edit.description)
    }
    package static func spelling(_ field: Field, _ encoding: TextEncoding) -> Deviation {
        Deviation(.spelling, field.rawValue, encoding.rawValue)
    }
    package static func header(_ name: String, _ term: String?) -> Deviation { Deviation(.header, name, term) }
    package static func query(_ name: String, _ term: String) -> Deviation { Deviation(.query, name, term) }
    package static func member(_ name: String, _ term: String) -> Deviation { Deviation(.member, name, term) }
    package static func framing(_ framing: Framing, _ value: (any CustomStringConvertible)? = nil) -> Deviation {
        Deviation(name: framing.rawValue, value: value?.description)
    }

    package var verb: Verb? { parts.verb }
    package var subject: String { name.cut(at: ":").tail ?? "" }
    package var field: Field? { parts.field }
    package var framing: Framing? { parts.framing }

    /// Every name that has a fixed form, read once: a fuzzer asks about each deviation many times.
    private static let names: [String: (verb: Verb?, field: Field?, framing: Framing?)] = {
        var names: [String: (Verb?, Field?, Framing?)] = [:]
        for framing in Framing.allCases { names[framing.rawValue] = (nil, nil, framing) }
        for verb in Verb.allCases where verb.syntax.text.hasPrefix("FIELD") {
            for field in Field.allCases { names["\(verb.rawValue):\(field.rawValue)"] = (verb, field, nil) }
        }
        return names
    }()

    package var parts: (verb: Verb?, field: Field?, framing: Framing?) {
        Self.names[name] ?? (name.utf8.contains(58) ? Verb(rawValue: name.cut(at: ":").head) : nil, nil, nil)
    }

    /// Reads any deviation: of the wire, or of the minter.
    package init(scenarioText text: String) throws {
        let (name, value) = text.cut(at: "=")
        self.init(name: name, value: value)
        // A term, such as {body-limit}, is a number only once it is played.
        if value?.hasPrefix("{") == true, framing == .padded || name == Setting.category.rawValue { return }
        guard let syntax = verb?.syntax.text ?? framing?.syntax.text else {
            self = try Deviation(text)
            return
        }
        if syntax.hasPrefix("FIELD") { _ = try Field("field", named: subject) }
        if syntax.hasSuffix("EDIT") { _ = try Edit(value ?? "") }
        if syntax.hasSuffix("ENCODING") { _ = try TextEncoding("encoding", named: value ?? "") }
        if syntax.hasSuffix("list"), value != "list" { _ = try JSON(parsing: value?.bytes ?? []) }
        if syntax.hasSuffix("NUMBER"), !(0...Edit.maximumSize).contains(Int(value ?? "") ?? -1) {
            throw InputError("the deviation \(name) needs a number from 0 to \(Edit.maximumSize)")
        }
    }
}

extension [Deviation] {
    package func has(framing: Framing) -> Bool { contains { $0.name == framing.rawValue } }

    package func number(_ framing: Framing) -> Int? { last { $0.name == framing.rawValue }?.value.flatMap { Int($0) } }
}
