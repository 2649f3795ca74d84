import AttestCoding
import AttestProfile

/// A way in which an app writes bytes as text.
enum Spelling: CaseIterable {
    case base64, base64url, hex, capitalHex, unpaddedBase64, paddedBase64url

    func callAsFunction(_ value: Expression) -> Expression {
        switch self {
        case .base64: Function.base64(value)
        case .base64url: Function.base64url(value)
        case .hex: Function.hex(value)
        case .capitalHex: Function.upper(Function.hex(value))
        case .unpaddedBase64: Function.replace(Function.base64(value), "=", "")
        case .paddedBase64url: Function.replace(Function.replace(Function.base64(value), "+", "-"), "/", "_")
        }
    }

    /// The first that writes each of these texts. One text alone may have no character that tells two apart.
    static func of(_ texts: [Bytes]) -> Spelling? {
        allCases.first { spelling in
            texts.allSatisfy { text in text.decoded.flatMap { spelling(.literal($0)).evaluated() } == text }
        }
    }
}

extension Expression {
    /// Without an encoding that is decoded again, or a joining inside a joining.
    var simplified: Expression {
        guard case .call(let function, let own) = self else { return self }
        let arguments = own.map(\.simplified)
        if [.unbase64, .unbase64url, .unhex].contains(function), case .call(let inner, let content) = arguments[0],
            let encoding = inner.encoding, (encoding == .hex) == (function == .unhex)
        {
            return content[0]
        }
        guard function == .concat, arguments.count > 1 else { return .call(function, arguments) }
        var pieces: [Expression] = []
        for piece in arguments.flatMap({ if case .call(.concat, let inner) = $0 { inner } else { [$0] } }) {
            if case .literal(let more) = piece, case .literal(let start) = pieces.last {
                pieces[pieces.count - 1] = .literal(start + more)
            } else {
                pieces.append(piece)
            }
        }
        return pieces.count == 1 ? pieces[0] : .call(.concat, pieces)
    }
}
