import AttestCoding
import AttestCrypto
import AttestPlatform
import AttestSystem

/// The functions of a profile's expressions. They work on bytes.
package enum Function: String, CaseIterable, Sendable {
    case concat, join, sha256, sha512, hmac, mac
    case base64, base64url, hex, unbase64, unbase64url, unhex
    case url, jsonString, sortedJSON, escapeSlashes, upper, lower, replace, between, number, equals, millis
    case length, iso8601, bigEndian
    case env, cookie, json, header, command, credential, random

    static let maximumRandomSize = 1024

    var arity: ClosedRange<Int> {
        switch self {
        case .concat: 1...Int(Int16.max)
        case .join: 2...Int(Int16.max)
        case .hmac, .command, .equals, .bigEndian: 2...2
        case .replace, .between: 3...3
        default: 1...1
        }
    }

    /// The position of an argument that is a count of bytes, and the most that it may be.
    var sizeArgument: (index: Int, limit: Int)? {
        switch self {
        case .random: (0, Self.maximumRandomSize)
        case .bigEndian: (1, 8)
        default: nil
        }
    }

    var onlyJoins: Bool { self == .concat || self == .join }

    package var encoding: ByteEncoding? {
        switch self {
        case .base64: .base64
        case .base64url: .base64url
        case .hex: .hex
        default: nil
        }
    }

    /// The most bytes that the function can make of these arguments.
    func largestResult(of arguments: [Bytes]) -> Int {
        let total = arguments.reduce(0) { $0 + $1.count }
        switch self {
        case .join: return total + arguments[0].count * arguments.count
        case .replace: return total + arguments[0].count / max(1, arguments[1].count) * arguments[2].count
        case .hex, .base64, .base64url, .escapeSlashes: return total * 2
        case .url, .upper, .lower: return total * 3
        case .jsonString: return total * 6
        case .random: return Self.maximumRandomSize
        default: return total
        }
    }

    /// The functions that need nothing but their arguments.
    func apply(_ arguments: [Bytes]) throws -> Value {
        let first = arguments[0]
        switch self {
        case .join: return .bytes(Array(arguments.dropFirst().joined(separator: first)))
        case .sha256: return .bytes(Digest.sha256.hash(first))
        case .sha512: return .bytes(Digest.sha512.hash(first))
        case .hmac: return .bytes(Digest.sha256.hmac(key: first, arguments[1]))
        case .base64, .base64url, .hex: return .bytes(encoding?.encode(first) ?? first)
        case .unbase64, .unbase64url, .unhex:
            // A check may have put something undecodable here on purpose.
            return .bytes((self == .unhex ? ByteEncoding.hex : .base64).decode(first) ?? first)
        case .url: return .bytes(first.percentEncoded)
        case .jsonString: return .bytes(JSON.string(first.text).compact)
        case .sortedJSON:
            return .bytes(
                (try? JSON(parsing: first))?.reordered {
                    $0.sorted { $0.key.utf8.lexicographicallyPrecedes($1.key.utf8) }
                }.compact ?? first)
        case .escapeSlashes: return .bytes(first.flatMap { $0 == 47 ? [92, 47] : [$0] })
        case .upper: return .bytes(first.text.uppercased().bytes)
        case .lower: return .bytes(first.text.lowercased().bytes)
        case .replace:
            return .bytes(first.text.substituting(arguments[1].text, with: arguments[2].text).bytes)
        case .between:
            guard let start = first.find(arguments[1]), case let rest = Array(first[(start + arguments[1].count)...]),
                let end = rest.find(arguments[2])
            else { return .absent }
            return .bytes(Array(rest[..<end]))
        case .number:
            return first.text.isDigits && first.first != 48 || first == [48]
                ? .json(.number(first.text)) : .bytes(first)
        case .equals: return .json(.bool(first == arguments[1]))
        case .millis: return .bytes(first + "000".bytes)
        case .length: return .bytes(String(first.count).bytes)
        // What a check has put in the place of a number is sent as it is.
        case .iso8601:
            guard first.text.isDigits, first.count <= 11, let seconds = Int(first.text) else { return .bytes(first) }
            return .bytes(CivilTime(seconds).iso8601.bytes)
        case .bigEndian:
            return .bytes(UInt64(first.text).map { Bytes(bigEndian: $0, count: Int(arguments[1].text) ?? 8) } ?? first)
        case .env: return ProcessInfo.processInfo.environment[first.text].map { .bytes($0.bytes) } ?? .absent
        case .command: return .bytes(try Self.run(first.text, input: arguments[1]))
        default:
            var output = Bytes()
            for part in arguments { output += part }
            return .bytes(output)
        }
    }

    /// The input goes to standard input, so a server's text never reaches a shell.
    private static func run(_ command: String, input: Bytes) throws -> Bytes {
        let (process, deadline) = (try ChildProcess(shell: command), Deadline(in: 10))
        _ = process.send(input, until: deadline)
        guard let result = process.finish(until: deadline) else {
            throw InputError("the profile's command took over 10 s: \(command)")
        }
        guard result.exitCode == 0 else {
            throw InputError(
                "the profile's command exited with \(result.exitCode): \(command): \(process.errors)")
        }
        return result.output.last == 10 ? result.output.dropLast() : result.output
    }
}
