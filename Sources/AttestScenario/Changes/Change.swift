import AttestCoding
import AttestMint

/// One way in which a step differs from the valid one. Files and the manual call it a deviation.
package enum Change: Hashable, Sendable {
    /// Inside the attestation or the assertion.
    case mint(Deviation)
    case field(Field, FieldChange)
    /// With the credential's name.
    case credential(String, CredentialChange)
    /// A name and a term that the profile does not send. A header with no term is removed.
    case extra(Place, String, String?)
    case framing(Framing)
    case detour(Detour)
    /// The term whose text keys the HMAC, whatever the profile keys it with.
    case macKey(String)
    /// Pads the body to a size, which is a term.
    case padded(String)
    /// Edits the finished request or frame.
    case bytes(Edit)
    case opcode(Int)
    case fragments(Int)
    /// How many bytes of a message's frames are written at once. The rest wait until its socket next writes.
    case pause(Int)

    package enum Place: String, CaseIterable, Sendable {
        case header, query, member
        /// A member whose term is JSON, and not text.
        case json
        /// A member before the body's own.
        case firstMember = "first-member"

        package var isInBody: Bool { self != .header && self != .query }
    }

    package var field: Field? { if case .field(let field, _) = self { field } else { nil } }
    package var verb: FieldChange.Verb? { if case .field(_, let change) = self { change.verb } else { nil } }
    package var place: Place? { if case .extra(let place, _, _) = self { place } else { nil } }
    package var deviation: Deviation? { if case .mint(let deviation) = self { deviation } else { nil } }

    /// Whether it leaves a value or a credential out.
    package var isOmission: Bool { if case .credential(_, .forged(.missing)) = self { true } else { verb == .omit } }

    package var isAboutCredential: Bool { if case .credential = self { true } else { false } }

    /// Whether it asks for a new key of some shape, which is legal.
    package var shapesKey: Bool { if case .setting(.key, _) = deviation?.kind { true } else { false } }

    package var edit: Edit? {
        switch self {
        case .mint(let deviation): if case .part(_, let edit) = deviation.kind { edit } else { nil }
        case .field(_, let change): change.edit
        case .bytes(let edit): edit
        case .credential, .extra, .framing, .detour, .macKey, .padded, .opcode, .fragments, .pause: nil
        }
    }
}

// Short forms, for the checks and the generator.

extension Change {
    package static func set(_ field: Field, _ term: String) -> Change { .field(field, .set(term)) }
    package static func edit(_ field: Field, _ edit: Edit) -> Change { .field(field, .edit(edit)) }
    package static func signedOver(_ field: Field, _ edit: Edit = .other) -> Change { .field(field, .signedOver(edit)) }
    package static func macOver(_ field: Field, _ edit: Edit = .other) -> Change { .field(field, .macOver(edit)) }
    package static func omit(_ field: Field, signing text: String? = nil) -> Change { .field(field, .omit(text)) }
    package static func encoded(_ field: Field, _ edit: Edit) -> Change { .field(field, .encoded(edit)) }
    package static func spelling(_ field: Field, _ form: ByteEncoding) -> Change { .field(field, .spelling(form)) }

    /// `json` is JSON, or the word `list`.
    package static func type(_ field: Field, _ json: String) -> Change {
        .field(field, .type(try? JSON(parsing: json.bytes)))
    }

    package static func header(_ name: String, _ term: String?) -> Change { .extra(.header, name, term) }
    package static func query(_ name: String, _ term: String) -> Change { .extra(.query, name, term) }
    package static func member(_ name: String, _ term: String) -> Change { .extra(.member, name, term) }

    package static func on(_ choice: Switch) -> Change { .mint(.on(choice)) }
    package static func part(_ part: Part, _ edit: Edit) -> Change { .mint(.part(part, edit)) }
    package static func setting(_ setting: Setting, _ value: some CustomStringConvertible) -> Change {
        .mint(.setting(setting, value))
    }

    package static let ios27 = mint(.ios27)
    package static let otherApp = mint(.otherApp)
    package static let otherEnvironment = mint(.otherEnvironment)
    package static let otherKey = mint(.otherKey)
    package static let unsigned = framing(.unsigned)
    package static let claimed = framing(.claimed)
}

extension [Change] {
    package func has(_ choice: Switch) -> Bool { contains(.on(choice)) }
    package func has(framing: Framing) -> Bool { contains { if case .framing(framing) = $0 { true } else { false } } }
    package func has(_ verb: FieldChange.Verb, _ field: Field) -> Bool {
        contains { $0.verb == verb && $0.field == field }
    }

    /// What is sent in the place of a credential, if it is not the usual one.
    package func change(ofCredential name: String) -> CredentialChange? {
        for case .credential(name, let change) in reversed() { return change }
        return nil
    }

    /// Those that are the minter's.
    package var deviations: [Deviation] { compactMap(\.deviation) }

    package var byteEdits: [Edit] { compactMap { if case .bytes(let edit) = $0 { edit } else { nil } } }
    package var paddedSize: String? { compactMap { if case .padded(let term) = $0 { term } else { nil } }.last }
    package var detour: Detour? { compactMap { if case .detour(let detour) = $0 { detour } else { nil } }.last }
    package var macKey: String? { compactMap { if case .macKey(let term) = $0 { term } else { nil } }.last }
    package var opcode: Int? { compactMap { if case .opcode(let code) = $0 { code } else { nil } }.last }
    package var fragments: Int? { compactMap { if case .fragments(let count) = $0 { count } else { nil } }.last }
    package var pause: Int? { compactMap { if case .pause(let count) = $0 { count } else { nil } }.last }

    /// These bytes after every edit of this field.
    package func editing(_ field: Field, _ bytes: Bytes) -> Bytes {
        filter { $0.field == field && $0.verb == .edit }.compactMap(\.edit).reduce(bytes) { $1.apply(to: $0) }
    }

    package func extras(in place: Change.Place) -> [(name: String, value: String?)] {
        compactMap { if case .extra(place, let name, let value) = $0 { (name, value) } else { nil } }
    }
}
