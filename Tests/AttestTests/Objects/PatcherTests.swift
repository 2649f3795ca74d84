import AttestCoding
import AttestCopying
import AttestCrypto
import AttestMint
import AttestSystem
import Testing

/// A way in which a source or a binary may hold some bytes.
enum Embedding: CaseIterable {
    case raw, base64, base64url, pem, escapedPEM, joinedLines, pythonLines, wide, pemInBase64, hex, colons, escapes,
        hexList
    case decimalList, signedList

    func spelling(of bytes: Bytes) -> Bytes {
        let pem = PEM.encode(bytes)
        let lines = pem.split(separator: "\n")
        let text: String =
            switch self {
            case .raw, .wide, .pem: pem
            case .base64: bytes.base64
            case .base64url: bytes.base64url
            case .escapedPEM: lines.joined(separator: #"\r\n"#)
            case .joinedLines: lines.map { "\"\($0)\\n\"" }.joined(separator: "+\r\n\t\t")
            case .pythonLines: lines.map { "    b'\($0)'" }.joined(separator: "\n")
            case .pemInBase64: pem.bytes.base64
            case .hex: bytes.hex
            case .colons: bytes.map { [$0].hex.uppercased() }.joined(separator: ":")
            case .escapes: bytes.map { #"\x"# + [$0].hex }.joined()
            case .hexList: bytes.map { "0x" + [$0].hex }.joined(separator: ", ")
            case .decimalList: bytes.map { String($0) }.joined(separator: ",\n")
            case .signedList: bytes.map { String(Int8(bitPattern: $0)) }.joined(separator: ", ")
            }
        let middle = self == .raw ? bytes : self == .wide ? text.bytes.flatMap { [$0, 0] } : text.bytes
        return "let before = 1; let root = [".bytes + middle + "]; let after = 2".bytes
    }
}

@Suite struct Patching {
    private static let authority = TestAuthority(seed: Seed(1), isTwin: true)
    private let patcher = Patcher(trusting: authority, leading: ["api.push.apple.com": 4242])

    private func patched(_ content: Bytes) -> Bytes {
        var content = content
        _ = patcher.patch(&content)
        return content
    }

    /// Apple's certificate, but for its signature.
    private func withApplesKey(_ bytes: Bytes) throws -> Bytes {
        let start = try #require(bytes.find(Self.authority.root.key.point))
        return bytes[..<start] + AppleRoot.attestation.point + bytes[(start + 97)...]
    }

    @Test(arguments: Embedding.allCases) func aRootIsKnownByItsKey(_ embedding: Embedding) throws {
        let twin = Self.authority.root
        for form in [twin.certificate, twin.key.subjectPublicKeyInfo, twin.key.point] {
            guard embedding != .pemInBase64 || form == twin.certificate else { continue }
            #expect(try patched(embedding.spelling(of: withApplesKey(form))) == embedding.spelling(of: form))
        }
    }

    @Test(arguments: [Embedding.hex, .colons, .raw, .base64]) func aFingerprintFollowsItsRoot(_ embedding: Embedding) {
        let spelled = patched(embedding.spelling(of: AppleRoot.attestation.fingerprint))
        #expect(spelled == embedding.spelling(of: sha256(Self.authority.root.certificate)))
    }

    @Test(.enabled(if: variables["ATTESTCHECK_APPLE_SAMPLES"] != nil), arguments: Embedding.allCases)
    func applesOwnRootsBecomeTheirTwins(_ embedding: Embedding) throws {
        let names = ["apple-app-attestation-root-ca.pem", "apple-root-ca-g3.pem"]
        for (name, root) in zip(names, Self.authority.standIns) {
            let file = try Files.read(variables["ATTESTCHECK_APPLE_SAMPLES", default: ""] + "/" + name)
            let apples = try #require(PEM.decode(file.text).first)
            #expect(patched(embedding.spelling(of: apples)) == embedding.spelling(of: root.own.certificate))
        }
    }

    @Test func anEscapedSlashMayChangeTheLengthOfTextAlone() throws {
        let twin = Self.authority.root.certificate
        let escaped = try withApplesKey(twin).base64.replacing("/", with: #"\/"#)
        #expect(patched(escaped.bytes).text.replacing(#"\/"#, with: "/") == twin.base64)
        #expect(patched([0] + escaped.bytes).count == 1 + escaped.bytes.count)
    }

    @Test func aHostBecomesAPortOfLocalhostOfTheSameLength() {
        let urls = patched("https://api.push.apple.com/3 https://api.push.apple.com:443/3 www.apple.com".bytes)
        #expect(urls.text == "https://localhost:00004242/3 https://localhost:000000004242/3 www.apple.com")
    }

    @Test func aPieceOfARootIsLeftAlone() {
        let piece = Embedding.hex.spelling(of: Array(AppleRoot.attestation.point.prefix(30)))
        #expect(patched(piece) == piece)
    }
}
