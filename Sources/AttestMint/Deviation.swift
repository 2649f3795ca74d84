import AttestCoding

/// One way in which a minted object differs from an ordinary one: a defect, or a legal variant such as an iOS 27
/// device. Every layer around it is signed again, so that it is the only difference.
///
/// Its text form is `name` or `name=value`, as `attestcheck list --deviations` prints.
public struct Deviation: Hashable, Sendable, CustomStringConvertible {
    package let name: String
    package let value: String?

    package init(name: String, value: String? = nil) { (self.name, self.value) = (name, value) }

    /// Reads the text form. An unknown name throws, with a suggestion.
    public init(_ text: String) throws {
        let (name, value) = text.cut(at: "=")
        self.init(name: name, value: value)
        let known = Switch.allCases.map(\.rawValue) + Part.allCases.map(\.rawValue) + Setting.allCases.map(\.rawValue)
        guard known.contains(name) else { throw InputError.unknown("deviation", name, among: known) }
        if let setting = Setting(rawValue: name) {
            guard let value, setting.accepts(value) else {
                let problem = value.map { "cannot be '\($0.shortened(to: 40))'" } ?? "needs a value"
                throw InputError("the deviation \(name) \(problem): \(name)=\(setting.syntax)")
            }
        } else if Part(rawValue: name) != nil {
            guard let value else { throw InputError("the deviation \(name) needs an edit, such as \(name)=flip:0") }
            _ = try Edit(value)
        } else if value != nil {
            throw InputError("the deviation \(name) takes no value")
        }
    }

    public var description: String { value.map { "\(name)=\($0)" } ?? name }

    package static func on(_ choice: Switch) -> Deviation { Deviation(name: choice.rawValue) }
    package static func part(_ part: Part, _ edit: Edit) -> Deviation {
        Deviation(name: part.rawValue, value: edit.description)
    }
    package static func setting(_ setting: Setting, _ value: some CustomStringConvertible) -> Deviation {
        Deviation(name: setting.rawValue, value: value.description)
    }

    // Legal variants, which a verifier must accept.

    /// iOS 14.0: a leaf with the fewest extensions.
    public static let ios14 = setting(.generation, Generation.ios14.rawValue)
    /// iOS 26.2: a leaf with an access-control extension.
    public static let ios26 = setting(.generation, Generation.ios26.rawValue)
    /// iOS 27 before its release: an extensions map, with the ED flag clear.
    public static let ios27Beta = setting(.generation, Generation.ios27Beta.rawValue)
    /// iOS 27: an extensions map, with the ED flag set.
    public static let ios27 = setting(.generation, Generation.ios27.rawValue)
    /// macOS 27: an extensions map with the category alone.
    public static let macOS27 = setting(.generation, Generation.macOS27.rawValue)
    /// A signature whose s is in the upper half.
    public static let highS = on(.highS)

    // Defects, which it must refuse.

    /// The RP ID hash of another app of the same team.
    public static let otherApp = on(.otherBundle)
    /// The aaguid of the other environment.
    public static let otherEnvironment = on(.otherEnvironment)
    /// A chain under another root with the same name.
    public static let otherRoot = on(.otherRoot)
    /// A leaf whose validity has ended.
    public static let expiredLeaf = on(.leafExpired)
    /// A leaf whose nonce is for other data.
    public static let wrongNonce = part(.nonce, .other)
    /// An assertion that another key signed.
    public static let otherKey = on(.otherKey)
}

extension [Deviation] {
    package func has(_ choice: Switch) -> Bool { contains { $0.name == choice.rawValue } }

    package subscript(setting: Setting) -> String? { last { $0.name == setting.rawValue }?.value }

    package func edits(named name: String) -> [Edit] {
        compactMap { $0.name == name ? try? Edit($0.value ?? "") : nil }
    }
}
