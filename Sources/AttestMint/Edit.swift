import AttestCoding
import AttestCrypto

/// A change to a run of bytes. A negative position counts from the end.
package enum Edit: Hashable, Sendable, CustomStringConvertible {
    /// Another value of the same form: one letter or digit changed, one bit flipped, or one JSON member added.
    case other
    case flip(Int)
    /// Keeps this many bytes, or drops them from the end.
    case cut(Int)
    /// Removes this many bytes from the start.
    case skip(Int)
    case overwrite(Int, Bytes)
    case insert(Int, Bytes)
    case append(Bytes)
    case replace(Bytes)
    /// Replaces everything with this many copies of some bytes.
    case fill(Int, Bytes)
    /// Exchanges the first two bytes that differ, which keeps their sum and their XOR.
    case transpose
    case swapCase
    /// The same JSON with no white space.
    case compact
    case decode(ByteEncoding)
    case encode(ByteEncoding)
    /// Replaces everything with its SHA-256.
    case hashed
    /// A text with less in it, or more. Its padding alone would be no change, at whatever depth of base64.
    case truncated, extended

    package static let maximumSize = 1 << 20
    package static let empty = Edit.cut(0)
    package static func text(_ text: String) -> Edit { .replace(text.bytes) }
    package static func append(_ text: String) -> Edit { .append(text.bytes) }

    package static let syntax =
        "other, flip:N, cut:N, skip:N, overwrite:N:HEX, insert:N:HEX, append:HEX, hex:HEX, text:TEXT, fill:N:HEX, transpose, swap-case, compact, decode:ENCODING, encode:ENCODING, sha256, truncate, extend"

    package init(_ text: String) throws {
        let (name, argument) = text.cut(at: ":")
        let (first, second) = (argument ?? "").cut(at: ":")
        var invalid: InputError { InputError("'\(text.shortened(to: 40))' is not an edit. Edits: \(Self.syntax)") }
        func number() throws -> Int {
            guard let value = Int(first), value.magnitude <= Self.maximumSize else { throw invalid }
            return value
        }
        func hex(_ digits: String?) throws -> Bytes {
            guard let digits, let bytes = ByteEncoding.hex.decode(digits.bytes) else { throw invalid }
            return bytes
        }
        switch name {
        case "other": self = .other
        case "flip": self = .flip(try number())
        case "cut": self = .cut(try number())
        case "skip": self = .skip(abs(try number()))
        case "overwrite": self = .overwrite(try number(), try hex(second))
        case "insert": self = .insert(try number(), try hex(second))
        case "append": self = .append(try hex(argument))
        case "hex": self = .replace(try hex(argument))
        case "text": self = .text(argument ?? "")
        case "fill":
            let (count, unit) = (abs(try number()), try hex(second))
            guard count * unit.count <= Self.maximumSize else {
                throw InputError("an edit may make \(Self.maximumSize >> 10) KiB at most")
            }
            self = .fill(count, unit)
        case "transpose": self = .transpose
        case "swap-case": self = .swapCase
        case "compact": self = .compact
        case "decode": self = .decode(try ByteEncoding("encoding", named: first))
        case "encode": self = .encode(try ByteEncoding("encoding", named: first))
        case "sha256": self = .hashed
        case "truncate": self = .truncated
        case "extend": self = .extended
        default: throw invalid
        }
    }

    package var description: String {
        switch self {
        case .other: "other"
        case .flip(let index): "flip:\(index)"
        case .cut(let count): "cut:\(count)"
        case .skip(let count): "skip:\(count)"
        case .overwrite(let index, let bytes): "overwrite:\(index):\(bytes.hex)"
        case .insert(let index, let bytes): "insert:\(index):\(bytes.hex)"
        case .append(let bytes): "append:\(bytes.hex)"
        case .replace(let bytes):
            bytes.allSatisfy { (32...126).contains($0) } ? "text:\(bytes.text)" : "hex:\(bytes.hex)"
        case .fill(let count, let unit): "fill:\(count):\(unit.hex)"
        case .transpose: "transpose"
        case .swapCase: "swap-case"
        case .compact: "compact"
        case .hashed: "sha256"
        case .truncated: "truncate"
        case .extended: "extend"
        case .encode(let encoding): "encode:\(encoding.rawValue)"
        case .decode(let encoding): "decode:\(encoding.rawValue)"
        }
    }

    package func apply(to input: Bytes) -> Bytes {
        var bytes = input
        func position(_ index: Int) -> Int { input.isEmpty ? 0 : (index % input.count + input.count) % input.count }
        switch self {
        case .other: return Self.changingInnermost(input, Self.another)
        case .truncated: return Self.changingInnermost(input) { Self.unpadded($0).dropLast(4) }
        case .extended:
            return Self.changingInnermost(input) {
                Self.unpadded($0) + "AAAA".bytes + $0.dropFirst(Self.unpadded($0).count)
            }
        case .flip(let index): if !bytes.isEmpty { bytes[position(index)] ^= 1 }
        case .cut(let count): return count < 0 ? input.dropLast(-count) : Array(input.prefix(count))
        case .skip(let count): return Array(input.dropFirst(count))
        case .overwrite(let index, let patch):
            for (offset, byte) in zip(position(index)..<input.count, patch) { bytes[offset] = byte }
        case .insert(let index, let extra): bytes.insert(contentsOf: extra, at: position(index))
        case .append(let extra): bytes += extra
        case .replace(let other): return other
        case .fill(let count, let unit):
            let size = count * unit.count
            bytes = unit
            while bytes.count < size { bytes += bytes }
            bytes.removeLast(bytes.count - size)
        case .transpose: if let index = input.firstIndex(where: { $0 != input[0] }) { bytes.swapAt(0, index) }
        case .swapCase: return input.map { $0.isLetter ? $0 ^ 32 : $0 }
        case .compact: return (try? JSON(parsing: input))?.compact ?? input
        case .hashed: return sha256(input)
        case .encode(let encoding): return encoding.encode(input)
        case .decode(let encoding): return encoding.decode(input) ?? input
        }
        return bytes
    }

    /// What a text says, without its layers of base64 and without padding.
    package static func essence(of text: Bytes) -> Bytes {
        unwrapping(text).map { essence(of: $0.inner) } ?? unpadded(text)
    }

    private static func unpadded(_ text: Bytes) -> Bytes { text.dropLast(text.reversed().prefix { $0 == 61 }.count) }

    /// Set if a text is the base64 of another. Each layer is shorter, so there are few.
    private static func unwrapping(_ text: Bytes) -> (encoding: ByteEncoding, inner: Bytes)? {
        for encoding in [ByteEncoding.base64, .base64url] {
            guard let inner = encoding.decode(text), inner.count >= 16, inner.allSatisfy({ (32...126).contains($0) }),
                encoding.encode(inner) == text
            else { continue }
            return (encoding, inner)
        }
        return nil
    }

    /// A change to an outer layer would garble the inner one, in a way that depends on its value.
    private static func changingInnermost(_ text: Bytes, _ change: (Bytes) -> Bytes) -> Bytes {
        unwrapping(text).map { $0.encoding.encode(changingInnermost($0.inner, change)) } ?? change(text)
    }

    private static func another(_ input: Bytes) -> Bytes {
        if input.first == 123, let json = try? JSON(parsing: input) { return json.adding(["other": 1]).compact }
        guard !input.isEmpty else { return "x".bytes }
        var bytes = input
        guard input.allSatisfy({ (32...126).contains($0) }),
            let index = input[(input.count / 2)...].firstIndex(where: \.isAlphanumeric)
        else {
            bytes[input.count / 2] ^= 1
            return bytes
        }
        // Digits stay digits and letters stay hex letters of their case, so every encoding stays valid.
        let first: UInt8 = input[index].isDigit ? 48 : input[index] & 32 | 65
        bytes[index] = input[index] == first ? first + 1 : first
        return bytes
    }
}
