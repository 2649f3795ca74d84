import AttestChecks
import AttestCoding
import AttestFuzz
import AttestMint
import AttestNet
import AttestProfile
import AttestRunner
import AttestScenario
import AttestSystem
import AttestVerify
import Foundation

/// The libFuzzer targets: one for each parser that this project wrote. `PARSER` in the environment picks one.
enum Parser: String, CaseIterable {
    case json, cbor, asn1, text, term, http, websocket, profile, scenario, object

    static let chosen = Parser(rawValue: ProcessInfo.processInfo.environment["PARSER"] ?? "")

    func exercise(_ input: Bytes) {
        switch self {
        case .json:
            _ = try? JSON(parsing: input, json5: true)
            if let json = try? JSON(parsing: input) { precondition((try? JSON(parsing: json.pretty)) == json) }
        case .cbor:
            var reader = CBORReader(input[...])
            guard let item = try? reader.read() else { return }
            var again = CBORReader(item.serialized()[...])
            precondition((try? again.read()) == item)
        case .asn1:
            _ = (try? ASN1Node(parsing: input)).map { ($0.octets, $0.children.map(\.oid)) }
            _ = (CertificateFields(input)?.nonce, try? Receipt(input))
        case .text:
            _ = (
                try? PastedText.decode(input), PEM.decode(input.text), input.percentDecoded, input.withoutByteOrderMark,
                try? ServerURL(input.text)
            )
            _ = (
                CivilTime.seconds(iso8601: input.text), CivilTime.seconds(httpDate: input.text), input.text.inertLines,
                Glob(input.text).matches("room/connect/stale"), Censor(Secrets()).excerpt(ofReply: input)
            )
        case .term:
            _ = (try? Edit(input.text))?.apply(to: input)
            // An unknown name is compared with every known one, which would take most of the time.
            for name in ["edit:mac", "type:kind", "padded", "x5c", "category"] {
                _ = try? Change("\(name)=\(input.text)")
            }
            _ = Cast(seed: VectorMaker.goldenCast.seed, prefix: "").expand(input.text)
        case .http:
            _ = try? ByteReader(input).response(to: "GET", until: .never)
            let reader = ByteReader(input)
            _ = try? reader.requestBody(reader.requestHead(until: .never).request.headers, limit: 65536, until: .never)
        case .websocket:
            var (reader, assembler) = (ByteReader(input), MessageAssembler(limit: 65536))
            while let frame = try? Frame(from: reader, limit: 65536, until: .never) { _ = try? assembler.add(frame) }
        case .profile:
            _ = try? Profile(Document(parsing: input, file: "fuzz"))
        case .scenario:
            _ = (
                try? ScenarioFile(Document(parsing: input, file: "fuzz")),
                try? Vector.recipes(in: Document(parsing: input, file: "fuzz"))
            )
        case .object:
            _ = (
                (try? Inspection(of: input))?.lines, ObjectKind.allCases.map { $0.outline(of: input).refusal },
                LineAdapter.answer(input)
            )
        }
    }

    /// Valid inputs to start from.
    var seeds: [Bytes] {
        var device = FakeDevice(
            appID: "ABCDE12345.com.example.app", authority: TestAuthority(seed: 1), seed: 1, traits: [.ios27])
        let minted = Minting(device, []).attestation(clientDataHash: [], at: VectorMaker.goldenTime)
        let objects = [
            minted.object, minted.receipt, device.assert(clientDataHash: []), device.authority.root.certificate,
        ]
        let scenarios = Catalogue.checks.prefix(200).suffix(40).map {
            (["steps": .array($0.steps.prefix(4).map(\.json))] as JSON).compact
        }
        let request = HTTPRequest("POST", "/a?b=c", headers: ["Host": "x"], body: "{}".bytes)
        return switch self {
        case .json, .profile: [Profile.protocolText.bytes, SessionProfile.text.bytes]
        case .scenario: scenarios
        case .cbor, .asn1, .object: objects
        case .text:
            [
                device.authority.rootPEM, objects[2].base64, "https://[::1]:8/a", "2026-01-01T00:00:00.5+01:00",
                "Mon, 12 Oct 2026 06:20:12 GMT",
            ].map(\.bytes)
        case .term: ["overwrite:1:ff", "{a}{b^}{c*3}", "leaf,root", "[7]"].map(\.bytes)
        case .http:
            [
                request.serialized(), request.serialized(chunked: true), HTTPResponse(200, json: [:]).serialized(),
                "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n"
                    .bytes,
            ]
        case .websocket:
            [
                Frame(1, "ab".bytes, isFinal: false, isMasked: true).serialized + Frame(9, []).serialized
                    + Frame(0, Bytes(repeating: 1, count: 200)).serialized
            ]
        }
    }
}

@_cdecl("LLVMFuzzerTestOneInput")
public func testOneInput(_ start: UnsafePointer<UInt8>?, _ count: Int) -> CInt {
    guard let parser = Parser.chosen else { preconditionFailure("set PARSER to one of \(Parser.allCases)") }
    parser.exercise(Array(UnsafeBufferPointer(start: start, count: count)))
    return 0
}

#if !FUZZING
    /// Without libFuzzer: writes each parser's seeds below a folder, and replays whatever is there.
    @main
    enum Replay {
        static func main() throws {
            guard let folder = CommandLine.arguments.dropFirst().first else {
                return print("usage: ParserFuzzer FOLDER")
            }
            for parser in Parser.allCases {
                for (index, seed) in parser.seeds.enumerated() {
                    try OutputFile("\(folder)/\(parser)/seed-\(index)", kind: "seed") { _ in true }.write(seed)
                }
                for file in Files.list("\(folder)/\(parser)", suffix: "") { parser.exercise(try Files.read(file)) }
            }
        }
    }
#endif
