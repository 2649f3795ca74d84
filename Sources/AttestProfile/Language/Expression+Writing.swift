import AttestCoding

extension Expression {
    /// Text with `${…}` in it, from which `init(template:)` reads an expression of the same value.
    package var template: String {
        switch self {
        case .literal(let bytes) where bytes.isUTF8 && bytes.last != UInt8(ascii: "$"):
            bytes.text.substituting("${", with: "$${")
        case .call(.concat, let parts) where parts.count > 1: parts.map(\.template).joined()
        default: "${\(source)}"
        }
    }

    /// As it stands between `${` and `}`.
    package var source: String {
        switch self {
        case .literal(let bytes):
            if bytes.text.isDigits { return bytes.text }
            let quote = ["'", "\""].first { bytes.isUTF8 && bytes.find($0.bytes) == nil }
            return quote.map { $0 + bytes.text + $0 } ?? "unhex('\(bytes.hex)')"
        case .name(let name): return name
        case .call(let function, let arguments):
            return "\(function.rawValue)(\(arguments.map(\.source).joined(separator: ", ")))"
        }
    }
}

extension Function {
    /// This function of these arguments, as an expression.
    package func callAsFunction(_ arguments: Expression...) -> Expression { .call(self, arguments) }
}

extension Expression: ExpressibleByStringLiteral {
    package init(stringLiteral text: String) { self = .literal(text.bytes) }
}
