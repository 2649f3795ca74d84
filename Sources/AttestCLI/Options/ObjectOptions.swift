import AttestCoding
import AttestCrypto
import AttestMint
import AttestSystem

extension Option {
    static let deviations = Option(
        "--with DEVIATION", "a defect or a variant; `attestcheck list --deviations` shows them", isRepeatable: true)

    /// The ways to say what a device hashed.
    static let clientData = [
        Option("--challenge TEXT", "the challenge, whose text is hashed"),
        Option("--client-data TEXT", "the same, by the name that assertions use"),
        Option("--client-data-file FILE", "the same, as a file's exact bytes"),
        Option("--client-data-base64 DATA", "the same, as base64"),
        Option("--client-data-hash DATA", "clientDataHash itself, in base64 or hex; it is not hashed again"),
    ]
}

extension PastedText {
    /// An object by itself, or the one in JSON such as `mint` prints or a request carries.
    static func object(in file: Bytes) throws -> Bytes {
        let content = file.withoutByteOrderMark
        if let certificate = PEM.decode(content.text).first, !content.contains(123) { return certificate }
        guard content.isUTF8, content.contains(123), content.contains(34) else { return try decode(file) }
        let json = try Document(parsing: content, file: "the input is neither base64, hex nor JSON").json
        let names = ["attestation", "assertion", "attestationObject", "assertionObject", "receipt"]
        guard let text = names.compactMap({ json[$0]?.string }).first else {
            throw InputError("the input is JSON, but has none of the members \(names.joined(separator: ", "))")
        }
        return try decode(text.bytes)
    }
}

extension Arguments {
    func deviations() throws -> [Deviation] { try all("--with").map { try Deviation($0) } }

    /// An option's base64, base64url or hex.
    func data(_ name: String) throws -> Bytes? {
        try self[name].map { text in
            do { return try PastedText.decode(text.bytes) } catch { throw InputError("\(name): \(error)") }
        }
    }

    /// The bytes are nil if only their hash was given.
    func clientData() throws -> (bytes: Bytes?, hash: Bytes) {
        let given = Option.clientData.map(\.name).filter(has)
        guard given.count == 1 else {
            throw usageError(
                "give \(given.isEmpty ? "" : "only ")one of " + Option.clientData.map(\.name).joined(separator: ", "))
        }
        if let hash = try data("--client-data-hash") { return (nil, hash) }
        let encoded = try self["--client-data-base64"].map { text in
            guard let bytes = Bytes(base64: text.trimmed) else {
                throw InputError("--client-data-base64 is not base64")
            }
            return bytes
        }
        let bytes = try encoded ?? self["--client-data-file"].map { try Files.read($0) } ?? self[given[0]]?.bytes ?? []
        return (bytes, sha256(bytes))
    }

    /// The object in the named file, or on standard input.
    func object() throws -> Bytes {
        let file = try Files.read(operands.first ?? "-", limit: 4 << 20)
        // A few bytes that happen to be text are better read as a truncated object.
        if file.count < 4 { return file }
        return try PastedText.object(in: file)
    }
}
